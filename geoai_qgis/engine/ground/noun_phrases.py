"""Words that stand side by side are about one layer: "plane trees" have nothing to do with a layer `plan_zones`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from geoai_qgis.engine.ground.likeness import abbreviates
from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Mention, Scan
from geoai_qgis.engine.ground.words import keys


def coherent(scan: Scan, candidates: Sequence[Mention], areas: Collection[str]) -> list[Mention]:
    """The candidates, without those that would take a word from the layer that explains most of its phrase.

    `areas` names the layers of polygons, whose values are places and can describe anything: "Ashby wells".
    """
    naming = [c for c in candidates if isinstance(c, LayerMention) or (isinstance(c, Filter) and c.readings[0].named)]
    sure_fields = [c for c in candidates if isinstance(c, FieldMention) and _follows_a_value(c, naming)]
    strays: list[Mention] = []
    for value in (mention for mention in naming if isinstance(mention, Filter) and mention.readings[0].score >= 1):
        if scan.lexicon.things.of(scan.words[value.at.stop - 1].key) and value.readings[0].layer not in areas:
            # The "stations" of "fire stations" are no stops.
            nouns = (m for m in naming if isinstance(m, LayerMention) and m.at.start == value.at.stop and not m.sure)
            strays += (m for m in nouns if keys(m.text) == ("station",) and not _layers_of(m) & _layers_of(value))
    for phrase in _phrases(scan, [*naming, *sure_fields]):
        inside = [mention for mention in (*naming, *sure_fields) if phrase.issuperset(mention.at)]
        explained = {layer: _words_of(layer, inside) for mention in inside for layer in _layers_of(mention)}
        most = max(map(len, explained.values()), default=0)
        best = [layer for layer, words in explained.items() if len(words) == most]
        if most > 1 and len(best) == 1:
            own = [mention for mention in inside if best[0] in _layers_of(mention)]
            others = (mention for mention in inside if mention not in own and mention in naming)
            strays += (mention for mention in others if _gives_way(mention, own, best[0], areas))
    return [_without_value(candidate, naming, scan) for candidate in candidates if candidate not in strays]


def _without_value(mention: Mention, naming: Sequence[Mention], scan: Scan) -> Mention:
    """ "Bus stops" could be all of `transit_stops`, but are only some if the layer has a value `Bus`."""
    if not isinstance(mention, LayerMention) or len(mention.at) < 2:
        return mention
    word = scan.words[mention.at.start].key
    titled = any(abbreviates(key, word) or key == word for layer in mention.layers for key in scan.lexicon.parts(layer))
    values = (found for found in naming if isinstance(found, Filter) and found.at == mention.at[:1])
    readings = (reading for found in values for reading in found.readings if reading.layer in mention.layers)
    if titled or not any(reading.score >= 1 for reading in readings):
        return mention
    return replace(mention, at=mention.at[1:], text=scan.text(mention.at[1:]))


def _follows_a_value(mention: FieldMention, naming: Sequence[Mention]) -> bool:
    """As "class" does in "the district class"."""
    values = (found for found in naming if isinstance(found, Filter) and found.at.stop == mention.at.start)
    fields = ((reading.layer, reading.condition.field) for found in values for reading in found.readings)
    return any(field in mention.fields for field in fields)


def _phrases(scan: Scan, mentions: Sequence[Mention]) -> Iterator[set[int]]:
    covered = {index for mention in mentions for index in mention.at}
    runs = groupby(range(len(scan.words)), covered.__contains__)
    return (set(run) for is_covered, run in runs if is_covered)


def _layers_of(mention: Mention) -> set[str]:
    if isinstance(mention, LayerMention):
        return set(mention.layers)
    if isinstance(mention, Filter):
        return {reading.layer for reading in mention.readings}
    return set(dict(mention.fields)) if isinstance(mention, FieldMention) else set()


def _words_of(layer: str, mentions: Sequence[Mention]) -> set[int]:
    return {index for mention in mentions if layer in _layers_of(mention) for index in mention.at}


def _gives_way(mention: Mention, own: Sequence[Mention], layer: str, areas: Collection[str]) -> bool:
    """A loose match does. A sure one does only to a value that is spelled in full, and describes what follows."""
    if isinstance(mention, Filter):
        best = mention.readings[0]
        return best.score < 0.9 and best.layer not in areas
    if isinstance(mention, LayerMention) and not mention.sure:
        return len(mention.at) == 1
    values = (found for found in own if isinstance(found, Filter) and set(mention.at) <= set(found.at))
    described = any(other.at.start == mention.at.stop for other in own)
    return described and any(r.layer == layer and r.score >= 1 for found in values for r in found.readings)
