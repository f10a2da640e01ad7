"""Telling a slip of the fingers from a word of its own: "baseball" is no misspelt "basketball"."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection
from functools import cache

from spellchecker import SpellChecker

_BRITISH = {"our": "or", "re$": "er", "is(?=e|at|ing)": "iz", "ll": "l", "ae": "e", "ce$": "se", "ey": "ay"}


@cache
def _english() -> SpellChecker:
    return SpellChecker(distance=1)


def is_english(word: str) -> bool:
    return word.lower() in _english()


def in_one_spelling(word: str) -> str:
    """The same for "harbour" and "harbor"."""
    for british, american in _BRITISH.items():
        word = re.sub(british, american, word)
    return word


def closest(key: str, words: Collection[str], preferred: Collection[str]) -> str:
    """The word that it nearly spells, if any."""
    slack = 1 + (len(key) >= 8)
    near = sorted(w for w in words if w[0] == key[0] and len(w) > 3 and abs(len(w) - len(key)) <= slack)
    close = [other for other in near if sorted(other) == sorted(key)] or difflib.get_close_matches(key, near, 3, 0.85)
    return max(close, key=preferred.__contains__, default="")
