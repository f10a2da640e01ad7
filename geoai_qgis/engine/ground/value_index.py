"""The text values of the layers, looked up by their words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from geoai_qgis.engine.ground.words import keys, name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile

#: A word that happens to occur in such a field, as "high" does in `12 High St`, is no filter.
_CLERICAL = {"address", "addr", "user", "editor", "global", "guid", "url", "website", "email", "phone"}
_SUFFIXES = {"st": "street", "rd": "road", "ave": "avenue", "blvd": "boulevard", "dr": "drive",
             "ln": "lane", "sq": "square",
             "pkwy": "parkway", "hwy": "highway", "ct": "court", "pl": "place"}  # fmt: skip
_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west", "ne": "northeast", "nw": "northwest",
            "se": "southeast", "sw": "southwest"}  # fmt: skip
_DAYS = {day[:3]: day for day in ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")}
_JOINING = {"a", "an", "and", "by", "for", "in", "of", "or", "the", "to", "with"}
RESPELLED = _SUFFIXES | {long: short for short, long in _SUFFIXES.items()}
FEW = 30  # a field with no more values than this holds categories


@dataclass(frozen=True)
class ValueIndex:
    whole: dict[tuple[str, ...], list[str]]
    by_word: dict[str, list[tuple[str, ...]]]
    respelled: dict[tuple[str, ...], list[str]]  # "North School Street" for `N School St`, C2 for `C-2`
    unordered: dict[frozenset[str], list[str]]  # "outdoor seats" for `Seats - Outdoor`


@lru_cache(maxsize=20_000)
def _index(values: tuple[Any, ...]) -> ValueIndex:
    index = ValueIndex({}, {}, {}, {})
    for value in values:
        if isinstance(value, str) and len(value) <= 120 and (parts := keys(value)):
            index.whole.setdefault(parts, []).append(value)
    for parts in index.whole:
        for part in set(parts):
            index.by_word.setdefault(part, []).append(parts)
        index.respelled.update(dict.fromkeys(_respellings(parts, index), index.whole[parts]))
        if len(index.whole) <= FEW and 1 < len(words := frozenset(parts) - _JOINING) <= 4:
            index.unordered.setdefault(words, []).extend(index.whole[parts])
    return index


def _respellings(parts: tuple[str, ...], index: ValueIndex) -> set[tuple[str, ...]]:
    found: set[tuple[str, ...]]
    if len(parts) == 1:
        tables = (table for table in (_COMPASS, _DAYS) if sum((key,) in index.whole for key in table) > 2)
        found = {(table[parts[0]],) for table in tables if parts[0] in table}
        found |= {(short,) for short, long in _COMPASS.items() if long == parts[0] and len(short) == 2}
        return found | ({(RESPELLED[parts[0]],)} if parts[0] in ("ave", "blvd", "pkwy") else set())
    found = {("".join(parts),)} if len(parts) == 2 and parts[0].isalpha() and len(index.whole) <= FEW else set()
    if parts[-1] in RESPELLED or (parts[-1] in _COMPASS and parts[-2] in RESPELLED):
        suffix = len(parts) - 1 - (parts[-1] in _COMPASS)
        long = tuple(_COMPASS.get(part, part) for part in parts)
        found |= {long, *((*name[:suffix], RESPELLED[name[suffix]], *name[suffix + 1 :]) for name in (parts, long))}
    return found - {parts}


def text_fields(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, FieldProfile, ValueIndex]]:
    for profile in profiles:
        for field in profile.fields:
            if field.reads_as == "text" and len(field.values) + bool(field.nulls) > 1:
                yield profile, field, _index(field.values)


def is_clerical(field: FieldProfile) -> bool:
    return not _CLERICAL.isdisjoint(name_keys(field.name))


def category_phrases(profiles: Sequence[Profile]) -> Iterator[tuple[str, ...]]:
    for _, field, index in text_fields(profiles):
        yield from index.whole if len(field.values) <= 4 * FEW and not is_clerical(field) else ()


def words_in_values(profiles: Sequence[Profile], words: Sequence[str]) -> frozenset[str]:
    """Those of the words that occur in a field of categories."""
    return frozenset(words) & {word for phrase in category_phrases(profiles) for word in phrase}
