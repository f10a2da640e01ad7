"""Finding the field values that a request names, whole or in part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from geoai_qgis.engine.ground.flags import find_flags
from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Reading, Scan
from geoai_qgis.engine.ground.names import SMALL
from geoai_qgis.engine.ground.words import keys, name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.plans import Condition

#: A word that happens to occur in such a field, as "high" does in `12 High St`, is no filter.
_CLERICAL = {"address", "addr", "user", "editor", "global", "guid", "url", "website", "email", "phone"}
_SUFFIXES = {"st": "street", "rd": "road", "ave": "avenue", "blvd": "boulevard", "dr": "drive",
             "ln": "lane", "sq": "square",
             "pkwy": "parkway", "hwy": "highway", "ct": "court", "pl": "place"}  # fmt: skip
_RESPELLED = _SUFFIXES | {long: short for short, long in _SUFFIXES.items()}
FEW = 30  # a field with no more values than this holds categories


@dataclass(frozen=True)
class ValueIndex:
    whole: dict[tuple[str, ...], list[str]]
    by_word: dict[str, list[tuple[str, ...]]]
    respelled: dict[tuple[str, ...], list[str]]  # "School Street" for `School St`


@lru_cache(maxsize=20_000)
def _index(values: tuple[Any, ...]) -> ValueIndex:
    index = ValueIndex({}, {}, {})
    for value in values:
        if isinstance(value, str) and len(value) <= 120 and (parts := keys(value)):
            index.whole.setdefault(parts, []).append(value)
    for parts in index.whole:
        for part in set(parts):
            index.by_word.setdefault(part, []).append(parts)
        if parts[-1] in _RESPELLED and (len(parts) > 1 or parts[0] in ("ave", "blvd", "pkwy")):
            index.respelled[(*parts[:-1], _RESPELLED[parts[-1]])] = index.whole[parts]
    return index


def _texts(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, FieldProfile, ValueIndex]]:
    for profile in profiles:
        for field in profile.fields:
            if field.type == "text" and field.holds is None and len(field.values) + bool(field.nulls) > 1:
                yield profile, field, _index(field.values)


def category_words(profiles: Sequence[Profile]) -> set[str]:
    return {word for _, field, index in _texts(profiles) if len(field.values) <= 4 * FEW for word in index.by_word}


def words_in_values(profiles: Sequence[Profile], words: Sequence[str]) -> frozenset[str]:
    """Those of the words that occur in a field of categories."""
    return frozenset(words) & category_words(profiles)


def _spans(scan: Scan) -> Iterator[tuple[range, tuple[str, ...]]]:
    words = scan.words
    for start, first in enumerate(words):
        parts: tuple[str, ...] = ()
        for stop in range(start, min(start + 10, len(words)) if first.kind != "mark" else start):
            if stop in scan.taken or words[stop].key in (",", ";"):
                break
            if words[stop].kind != "mark":
                parts += (words[stop].key,) if words[stop].raw.isalpha() else keys(words[stop].raw)
                yield range(start, stop + 1), parts


def _one_of(field: str, values: list[str]) -> Condition:
    return Condition(field, "=", values[0]) if len(values) == 1 else Condition(field, "in", values)


def is_marked(scan: Scan, at: range) -> bool:
    """Is it quoted, or capitalised in mid-sentence?"""
    first = scan.words[at.start]
    opens = at.start == 0 or scan.words[at.start - 1].key in (".", "?", "!", ":")
    titled = sum(word.raw[0].isupper() for word in scan.words) > 0.7 * len(scan.words)
    return first.kind == "quoted" or (first.raw[0].isupper() and not opens and not titled and first.raw != "I")


@dataclass(frozen=True)
class _Place:
    """Some words of the request, tried against one field."""

    scan: Scan
    at: range
    parts: tuple[str, ...]
    profile: Profile
    field: FieldProfile
    index: ValueIndex
    layers: Sequence[LayerMention]
    fields: Sequence[FieldMention]

    @property
    def few(self) -> bool:
        return len(self.field.values) <= FEW

    @property
    def beside_field(self) -> bool:
        links = ("is", "not", "one", "the", "contains")
        return any(
            (self.profile.name, self.field.name) in mention.fields
            and (self.at.stop == mention.at.start or self.scan.only(mention.at.stop, self.at.start, *links))
            for mention in self.fields
        )

    @property
    def before_layer(self) -> bool:
        return any(self.profile.name in mention.layers and mention.at.start == self.at.stop for mention in self.layers)

    @property
    def names_layer(self) -> bool:
        return any(mention.sure and set(mention.at) & set(self.at) for mention in self.layers)

    @property
    def support(self) -> float:
        """How much the surroundings speak for this field."""
        named = any(self.profile.name in mention.layers for mention in self.layers)
        located = self.profile.geometry == "polygon" and self.scan.plays(self.at.start - 1, "in")
        return 0.1 * located + 0.5 * self.beside_field + 0.2 * self.before_layer + 0.1 * self.few + 0.05 * named

    def is_plain(self, part: str) -> bool:
        return part in self.scan.lexicon.common or part.isdigit() or len(part) < 2


def _spelled(place: _Place) -> list[str]:
    """The values that the words spell in full, by a synonym, or as what a code stands for."""
    index, lexicon, (word, *rest) = place.index, place.scan.lexicon, place.parts
    if (
        exact := index.whole.get(place.parts)
        or index.respelled.get(place.parts)
        or (len(rest) == 1 and index.whole.get((word + rest[0],)))
    ):
        return exact
    if rest or not place.few or word in index.by_word:
        return []
    singles = {whole[0]: values for whole, values in index.whole.items() if len(whole) == 1}
    alike = [
        values
        for key, values in singles.items()
        if len(key) > 3 and lexicon.properties.of(word) and lexicon.alike(word, key)
    ]
    if word in lexicon.common or len(alike) == 1:
        return alike[0] if len(alike) == 1 else []
    if lexicon.things.of(word):  # RIV-STR for "rivers"
        short = [key for key in index.by_word if len(key) >= 3 and word.startswith(key) and key not in lexicon.common]
        return [value for key in short for whole in index.by_word[key] for value in index.whole[whole]]
    codes = [values for key, values in singles.items() if 3 <= len(key) < len(word) - 1 and word.startswith(key)]
    return codes[0] if len(codes) == 1 and codes[0][0].isupper() and not place.names_layer else []  # RES


def _whole(place: _Place, values: list[str]) -> Reading | None:
    """A value that is also an ordinary word, such as NORTH or A, needs some sign that it is meant."""
    scan, at = place.scan, place.at
    if all(map(place.is_plain, place.parts)) or (len("".join(place.parts)) <= 3 and not place.few):
        marked, beside = is_marked(scan, at), place.beside_field
        small = all(
            scan.words[i].kind == "number" or set(scan.lexicon.grammar.of(scan.words[i].key)) - {"filler"} for i in at
        )
        as_spelled = marked and place.few and scan.text(at) in values
        if not (
            as_spelled
            or (beside and marked)
            or (not small and (beside or marked or (place.before_layer and place.few)))
        ):
            return None
    score = place.support + (1.0 if place.parts in place.index.whole or place.parts in place.index.respelled else 0.8)
    return Reading(place.profile.name, _one_of(place.field.name, values), score, tuple(values))


def _partial(place: _Place) -> Reading | None:
    scan, at, parts, field, index = place.scan, place.at, place.parts, place.field, place.index
    small = any(scan.plays(edge, *SMALL) for edge in (at.start, at.stop - 1))
    if small or place.names_layer or scan.words[at.stop - 1].kind == "number":
        return None
    if not place.beside_field and (all(map(place.is_plain, parts)) or not _CLERICAL.isdisjoint(name_keys(field.name))):
        return None
    meant = place.beside_field or place.before_layer or is_marked(scan, at) or scan.plays(at.start - 1, "contains")
    holders = [whole for whole in index.by_word[parts[0]] if _holds(whole, parts)]
    if not (meant or len(field.values) <= 4 * FEW) or len(holders) in (0, len(index.whole)):
        return None
    values = [value for whole in holders for value in index.whole[whole]]
    text = " ".join(scan.words[i].raw for i in at)
    condition = _one_of(field.name, values)
    if all(text.lower() in value.lower() for value in values):
        condition = Condition(field.name, "starts with" if scan.plays(at.start - 2, "starts") else "contains", text)
    category = len(field.values) < place.profile.count / 2 and not field.unique
    return Reading(
        place.profile.name, condition, place.support + 0.3 + 0.2 * category, tuple(values[:3]) if category else ()
    )


def _possible_words(scan: Scan, spans: Sequence[tuple[str, ...]]) -> set[str]:
    """A value that matches holds one of these, so most fields of a large project need no closer look."""
    words = {part for parts in spans for part in parts}
    properties = scan.lexicon.properties
    kinds = {kind for word in words for kind in properties.of(word)}
    synonyms = {phrase[0] for phrase, meanings in properties.meanings.items() if not kinds.isdisjoint(meanings)}
    codes = {word[:length] for word in words for length in range(3, len(word))}
    codes |= {_RESPELLED[word] for word in words if word in _RESPELLED}
    return words | synonyms | codes | {"".join(parts) for parts in spans if len(parts) == 2}


def find_values(
    scan: Scan, profiles: Sequence[Profile], layers: Sequence[LayerMention], fields: Sequence[FieldMention]
) -> list[Filter]:
    """Candidates, which may overlap each other and other mentions."""
    spans = [(at, parts) for at, parts in _spans(scan) if parts and not scan.plays(at.stop, "equals")]
    found: dict[range, list[Reading]] = {}
    said = _possible_words(scan, [parts for _, parts in spans])
    for profile, field, index in _texts(profiles):
        if said.isdisjoint(index.by_word):
            continue
        for at, parts in (span for span in spans if len(span[1]) <= 2 or span[1][0] in index.by_word):
            place = _Place(scan, at, parts, profile, field, index, layers, fields)
            values = _spelled(place)
            if reading := _whole(place, values) if values else parts[0] in index.by_word and _partial(place):
                found.setdefault(at, []).append(reading)
    stated = {reading.condition.field for readings in found.values() for reading in readings}
    for at, reading in find_flags(scan, profiles, layers, fields):
        if reading.condition.field not in stated:
            found.setdefault(at, []).append(reading)
    ranked = {at: sorted(readings, key=lambda reading: -reading.score) for at, readings in found.items()}
    return [Filter(at, scan.text(at), tuple(readings), readings[0].score >= 0.7) for at, readings in ranked.items()]


def _holds(whole: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    return any(whole[start : start + len(parts)] == parts for start in range(len(whole)))
