"""Choosing the worked examples that are most like a request."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from geoai_qgis.engine.ground.words import split
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.protocol.home import resource_folder

#: In an example, [a layer], {a field} and <a quantity> are marked, so that only the wording around them is compared.
_MARKED = re.compile(r"\[(?P<layer>[^\]]*)\]|\{(?P<field>[^}]*)\}|<(?P<number>[^>]*)>")
_QUANTITY = re.compile(r"\b(?:DISTANCE|THRESHOLD|SIZE|UNIT|NUMBER)\b")


@dataclass(frozen=True)
class Example:
    request: str
    answer: str
    before: str  # the request that this one follows
    terms: frozenset[str]
    pattern: str


def _terms(masked: str) -> frozenset[str]:
    words = ["^", *(word.key for word in split(masked)), "$"]
    return frozenset([*words[1:-1], *(" ".join(pair) for pair in pairwise(words))])


def _pattern(sentence: str) -> str:
    """The fixed words of a sentence, which tell its operations."""
    return " ".join(
        word for word in re.findall(r"[a-z]+", _MARKED.sub("", sentence)) if word not in ("them", "of", "then")
    )


def _unmarked(text: str) -> str:
    return _MARKED.sub(lambda match: match[0][1:-1], text)


@cache
def _library() -> tuple[tuple[Example, ...], dict[str, float]]:
    rows = json.loads((resource_folder("templates") / "guided_examples.json").read_text(encoding="utf-8"))["examples"]
    examples = tuple(
        Example(
            _unmarked(request),
            _unmarked(answer),
            "".join(before),
            _terms(_MARKED.sub(lambda m: f" {m.lastgroup} ", request)),
            _pattern(answer),
        )
        for *before, request, answer in rows
    )
    counts = Counter(term for example in examples for term in example.terms)
    return examples, {term: math.log(1 + len(examples) / count) for term, count in counts.items()}


def nearest_examples(masked: str, options: Sequence[Option], follows: bool, count: int) -> list[Example]:
    """The closest in wording, favouring those that show a plan on the menu. The closest comes last."""
    examples, rarity = _library()
    terms = _terms(_QUANTITY.sub("number", masked))
    patterns: dict[str, float] = {}
    for option in options:
        patterns.setdefault(_pattern(" ".join(option.phrases)), option.cost)

    def likeness(example: Example) -> float:
        shared = sum(rarity[term] ** 2 for term in terms & example.terms)
        sizes = [sum(rarity.get(term, 0) ** 2 for term in side) or 1 for side in (terms, example.terms)]
        shown = 0.35 / (1 + patterns[example.pattern]) if example.pattern in patterns else 0
        return shared / math.sqrt(sizes[0] * sizes[1]) + shown

    ranked = sorted((example for example in examples if follows or not example.before), key=likeness, reverse=True)
    chosen: list[Example] = []
    for example in ranked:
        if len(chosen) < count and sum(other.pattern == example.pattern for other in chosen) < 2:
            chosen.append(example)
    return chosen[::-1]
