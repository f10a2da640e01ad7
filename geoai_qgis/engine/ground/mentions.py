"""What a request mentions. Each mention knows which words it covers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.words import Word
from geoai_qgis.protocol.plans import Condition

OPPOSITE = {
    "=": "!=", ">": "<=", ">=": "<", "in": "not in", "contains": "not contains", "blank": "not blank",
    "!=": "=", "<=": ">", "<": ">=", "not in": "in", "not contains": "contains", "not blank": "blank",
}  # fmt: skip
BOUNDS = ("<", "<=", ">", ">=", "between")


@dataclass(frozen=True)
class Mention:
    at: range
    text: str


@dataclass(frozen=True)
class LayerMention(Mention):
    layers: tuple[str, ...]  # equally good matches
    sure: bool  # by its name, and not by a synonym or a lesser part of the name
    whole: bool = False  # every word of the name is there


@dataclass(frozen=True)
class FieldMention(Mention):
    fields: tuple[tuple[str, str], ...]  # (layer, field), best first
    sure: bool
    whole: bool = False  # several words, which match every word of the name, if only loosely


@dataclass(frozen=True)
class Quantity(Mention):
    numbers: tuple[float, ...]  # two for a range, none for a bare unit ("in hectares")
    unit: str = ""
    test: str = ""
    role: Literal["distance", "size", "threshold", "number", "unit"] = "number"
    first: int = 0  # where the number itself starts, after any comparison
    target: int | None = None  # where the subject starts that a distance is measured from


@dataclass(frozen=True)
class Reading:
    layer: str
    condition: Condition
    score: float = 1.0
    named: tuple[str, ...] = ()  # the text values that the words match


@dataclass(frozen=True)
class Filter(Mention):
    """Words that narrow a layer: a value, a comparison or a blank."""

    readings: tuple[Reading, ...]  # best first
    sure: bool = True


@dataclass(frozen=True)
class Cue(Mention):
    """Words that point to a kind of operation."""

    intents: tuple[str, ...]
    firm: bool


@dataclass(frozen=True)
class Subject(Mention):
    """A layer with whatever narrows it: "elementary schools", "Ward 7", "lakes over 5 ha"."""

    layers: tuple[str, ...]
    head: LayerMention | None = None  # None: the filters imply the layer
    filters: tuple[Filter, ...] = ()
    sizes: tuple[Quantity, ...] = ()
    either: bool = False  # one of the filters is enough
    negated: bool = False  # "outside the parks", "with no school"
    again: bool = False  # the request has named this layer before


@dataclass
class Scan:
    """A request while it is being read: its words, and which of them are accounted for."""

    request: str
    words: tuple[Word, ...]
    lexicon: Lexicon
    taken: set[int] = field(default_factory=set)

    def text(self, at: range) -> str:
        return self.request[self.words[at.start].start : self.words[at.stop - 1].end]

    def free(self, at: range) -> bool:
        return self.taken.isdisjoint(at)

    def plays(self, index: int, *roles: str) -> bool:
        return 0 <= index < len(self.words) and self.lexicon.plays(self.words[index], *roles)

    def only(self, start: int, stop: int, *roles: str) -> bool:
        """Do all the words from `start` up to `stop` play one of these roles?"""
        return start <= stop and all(self.plays(index, *roles) for index in range(start, stop))

    def lists(self, one: range, other: range) -> bool:
        """Does just "and" or "or" stand between them, with its articles?"""
        return self.plays(one.stop, "and", "or") and self.only(one.stop, other.start, "and", "or", "one", "the")

    def has_break(self, start: int, stop: int) -> bool:
        return any(self.plays(index, "break", "comma") for index in range(start, stop))

    def has_cue(self, *intents: str) -> bool:
        """Does any one word ask for such an operation?"""
        return any(not set(intents).isdisjoint(self.lexicon.cues.of(word.key)) for word in self.words)

    def is_idle(self, index: int) -> bool:
        """Is this a word of the language itself, which names nothing in the data?"""
        return 0 <= index < len(self.words) and self.words[index].key in self.lexicon.common

    def is_new(self, index: int) -> bool:
        """Is this a word that neither the language nor the data explains so far?"""
        if not 0 <= index < len(self.words) or index in self.taken:
            return False
        word = self.words[index]
        return word.kind in ("word", "quoted") and word.key not in self.lexicon.common
