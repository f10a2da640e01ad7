"""How well a word of a request matches a word of the data."""

from __future__ import annotations

import re

from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.spelling import is_english
from geoai_qgis.engine.ground.words import stem_of

SAME, INFLECTED, PART, SYNONYM = 1.0, 0.8, 0.7, 0.6
_ENDINGS = ("", "e", "y", "ed", "en", "ing", "al", "ial", "ly", "ness", "ized", "ised", "ce", "tial")


def contracts(short: str, word: str) -> bool:
    """Is it the word with its vowels left out, as in SPD and BLDG, or with a few letters, as in PLAYGRND?"""
    if not max(3, 0.4 * len(word.removesuffix("ing"))) <= len(short) < len(word) or short[0] != word[0]:
        return False
    bare = not set(short[1:]) & set("aeiou") and short[1] in re.sub("[aeiou]", "", word[1:])[:1]
    close = len(short) >= 6 and short[:3] == word[:3] and short[-1] == word[-1]
    close |= len(short) >= 4 and short[:3] == word[:3] and not set(short[3:]) & set("aeiou")  # SUPV
    return (bare or close) and bool(re.match(".*".join(map(re.escape, short)), word))


def abbreviates(short: str, word: str) -> bool:
    """Could it be the word cut short, or some of its letters? This is true of too much to count by itself."""
    if not 2 <= len(short) < len(word) or short[0] != word[0]:
        return False
    consonants = not set(short[1:].removesuffix("e" * (len(short) > 2))) & set("aeiou")
    consonants = consonants and bool(re.match(".*".join(map(re.escape, short)), word))
    return consonants or (len(short) >= 3 and word.startswith(short.removesuffix("e")))


def _roots(word: str) -> set[str]:
    stems = {word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)}
    return {re.sub(r"(.)\1$", r"\1", stem) for stem in stems if len(stem) >= 4} | {word}


def shares_root(one: str, other: str) -> bool:
    """As "wooden" and "wood" do, or "removal" and "remove"."""
    return one[:4] == other[:4] and not _roots(one).isdisjoint(_roots(other))


def likeness(word: str, part: str, lexicon: Lexicon) -> float:
    if word == part:
        return SAME
    if word in lexicon.common and not (lexicon.properties.of(word) or "statistics" in lexicon.things.of(word)):
        return 0.0
    short, long = sorted((word, part), key=len)
    root = short.removesuffix("e")
    inflected = len(short) >= 4 and long.startswith(root) and long.endswith(("ed", "ing", "ment"))
    inflected &= len(root) >= 4 or long.removeprefix(root) in ("ed", "ing")  # "tree" is no form of TREATED
    inflected |= shares_root(word, part) and long.endswith(("ized", "ised"))
    if (inflected and not lexicon.things.of(long)) or stem_of(word) == stem_of(part):
        return INFLECTED
    if (
        len(short) >= 7 and long.startswith(short[: max(7, len(long) - 4)]) and len(short) >= len(long) - 4
    ):  # "electricity" and ELECTRIFIED
        return PART
    if lexicon.alike(word, part):
        return SYNONYM
    if word in lexicon.common:
        return 0.0
    a_word = part in lexicon.common or lexicon.things.of(part)
    shortened = len(part) >= 3 and word.startswith(part) and not a_word
    clash = len(word) == 3 and lexicon.things.of(word) and lexicon.things.of(part)  # a bus is no bushfire
    compound = (len(word) >= 3 and part.startswith(word) and not clash) or (len(word) >= 4 and part.endswith(word))
    compound |= len(word) >= 5 and word in part[2:-2] and not is_english(part)  # CASEPRIORITYDESC
    headless = len(word) - 2 > len(part) >= 5 and word[0] == part[0] and word.endswith(part[1:])  # HHOLD
    if shortened or compound or (headless and not a_word) or contracts(part, word):
        return PART
    synonyms = (text for kind in lexicon.things.of(word) for text in lexicon.things.listed[kind])
    return SYNONYM if len(part) > 4 and not a_word and any(contracts(part, text) for text in synonyms) else 0.0
