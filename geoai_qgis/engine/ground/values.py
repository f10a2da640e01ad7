"""Finding the field values that a request names, whole or in part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Reading, Scan
from geoai_qgis.engine.ground.words import keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.plans import Condition

FEW = 30  # a field with no more values than this holds categories
_YES = ("y", "yes", "true", "t", "1")
_NO = ("n", "no", "false", "f", "0")


@dataclass(frozen=True)
class ValueIndex:
    whole: dict[tuple[str, ...], list[str]]
    by_word: dict[str, list[tuple[str, ...]]]


@lru_cache(maxsize=4096)
def _index(values: tuple[Any, ...]) -> ValueIndex:
    index = ValueIndex({}, {})
    for value in values:
        if isinstance(value, str) and len(value) <= 120 and (parts := keys(value)):
            index.whole.setdefault(parts, []).append(value)
    for parts in index.whole:
        for part in set(parts):
            index.by_word.setdefault(part, []).append(parts)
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


def yes_value(field: FieldProfile) -> Any:
    """The value that means yes, if the field is a flag."""
    if field.type == "boolean":
        return True
    if 0 < len(field.values) <= 2 and all(str(value).lower() in _YES + _NO for value in field.values):
        return next((value for value in field.values if str(value).lower() in _YES), None)
    return None


def _spans(scan: Scan) -> Iterator[tuple[range, tuple[str, ...]]]:
    words = scan.words
    for start, first in enumerate(words):
        parts: tuple[str, ...] = ()
        for stop in range(start, min(start + 10, len(words)) if first.kind != "mark" else start):
            if stop in scan.taken or words[stop].key in (",", ";"):
                break
            if words[stop].kind != "mark":
                parts += tuple(words[stop].key.split()) if words[stop].kind != "number" else keys(words[stop].raw)
                yield range(start, stop + 1), parts


def _one_of(field: str, values: list[str]) -> Condition:
    return Condition(field, "=", values[0]) if len(values) == 1 else Condition(field, "in", values)


def is_marked(scan: Scan, at: range) -> bool:
    """Is it quoted, or capitalised in mid-sentence?"""
    first = scan.words[at.start]
    opens = at.start == 0 or scan.words[at.start - 1].key in (".", "?", "!", ":")
    titled = sum(word.raw[0].isupper() for word in scan.words) > 0.7 * len(scan.words)
    return first.kind == "quoted" or (first.raw[0].isupper() and not opens and not titled and first.raw != "I")


def _beside_field(scan: Scan, at: range, fields: Sequence[FieldMention], layer: str, field: str) -> bool:
    return any(
        (layer, field) in mention.fields
        and (at.stop == mention.at.start or scan.only(mention.at.stop, at.start, "is", "not", "one", "the", "contains"))
        for mention in fields
    )


def _before_layer(at: range, layers: Sequence[LayerMention], layer: str) -> bool:
    return any(layer in mention.layers and mention.at.start == at.stop for mention in layers)


def find_values(
    scan: Scan, profiles: Sequence[Profile], layers: Sequence[LayerMention], fields: Sequence[FieldMention]
) -> list[Filter]:
    """Candidates, which may overlap each other and other mentions."""
    spans, lexicon = list(_spans(scan)), scan.lexicon
    layer_words = {index for mention in layers if mention.sure for index in mention.at}
    named = {layer for mention in layers for layer in mention.layers}
    found: dict[range, list[Reading]] = {}
    for profile, field, index in _texts(profiles):
        few = len(field.values) <= FEW
        for at, parts in spans:
            exact = index.whole.get(parts)
            if not exact and parts and few and len(parts) == 1 and lexicon.properties.of(parts[0]):
                alike = [whole for whole in index.whole if len(whole) == 1 and lexicon.alike(parts[0], whole[0])]
                exact = index.whole[alike[0]] if len(alike) == 1 else None
            if not exact and len(parts) == 1 and few and lexicon.things.of(parts[0]) and parts[0] not in index.by_word:
                short = [w for w in index.by_word if len(w) >= 3 and parts[0].startswith(w) and w not in lexicon.common]
                exact = [value for word in short for whole in index.by_word[word] for value in index.whole[whole]]
            if not exact and len(parts) == 2:
                exact = index.whole.get(("".join(parts),))
            if not parts or scan.plays(at.stop, "equals") or (not exact and parts[0] not in index.by_word):
                continue
            beside = _beside_field(scan, at, fields, profile.name, field.name)
            adjective = _before_layer(at, layers, profile.name)
            marked = is_marked(scan, at)
            plain = [part in lexicon.common or part.isdigit() or len(part) < 2 for part in parts]
            score = 0.5 * beside + 0.2 * adjective + 0.1 * few + 0.05 * (profile.name in named)
            if exact:
                coded = len(parts) == 1 and len(parts[0]) <= 3 and not few
                small = all(scan.words[i].kind == "number" or lexicon.grammar.of(scan.words[i].key) for i in at)
                doubtful = all(plain) or coded
                if (
                    not doubtful
                    or (beside and (marked or not small))
                    or (not small and (marked or (adjective and few)))
                ):
                    score += 1.0 if parts in index.whole else 0.8
                    found.setdefault(at, []).append(
                        Reading(profile.name, _one_of(field.name, exact), score, tuple(exact))
                    )
            elif not (plain[0] or plain[-1] or layer_words & set(at)) and (
                beside or adjective or marked or scan.plays(at.start - 1, "contains") or len(field.values) <= 4 * FEW
            ):
                holders = [whole for whole in index.by_word[parts[0]] if _holds(whole, parts)]
                if holders and len(holders) < len(index.whole):
                    values = [value for whole in holders for value in index.whole[whole]]
                    text = " ".join(scan.words[i].raw for i in at)
                    literal = all(text.lower() in value.lower() for value in values)
                    test = Condition(field.name, "contains", text) if literal else _one_of(field.name, values)
                    if scan.plays(at.start - 2, "starts") and literal:
                        test = Condition(field.name, "starts with", text)
                    repeated = len(field.values) < profile.count / 2 and not field.unique
                    reading = Reading(
                        profile.name, test, score + 0.3 + 0.2 * repeated, tuple(values[:3]) if repeated else ()
                    )
                    found.setdefault(at, []).append(reading)
    by_name = {(profile.name, field.name): field for profile in profiles for field in profile.fields}
    for mention in fields:
        for layer, name in mention.fields:
            yes = yes_value(by_name[layer, name])
            stated = any(r.condition.field == name for at in found if at != mention.at for r in found[at])
            if yes is not None and not stated and not scan.plays(mention.at.start - 1, "by"):
                score = 0.9 + 0.2 * _before_layer(mention.at, layers, layer)
                found.setdefault(mention.at, []).append(Reading(layer, Condition(name, "=", yes), score))
    filters = []
    for at, readings in found.items():
        readings.sort(key=lambda reading: -reading.score)
        filters.append(Filter(at, scan.text(at), tuple(readings), sure=readings[0].score >= 0.7))
    return filters


def _holds(whole: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    return any(whole[start : start + len(parts)] == parts for start in range(len(whole)))
