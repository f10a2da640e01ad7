"""What the cues of a request ask for, once their neighbours are taken into account."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Cue
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.operations.definition import Operation
from geoai_qgis.operations.units import AREAS

_NOWHERE = range(-1, 0)
_PASSIVE = re.compile("covered|crossed|touched|hit|affected|served|flooded|burn(t|ed)|occupied|overlapped|intersected")


def intents_of(grounding: Grounding, custom: Sequence[Operation]) -> tuple[Cue, ...]:
    return (
        *(_in_context(cue, grounding) for cue in grounding.cues),
        *_from_units(grounding),
        *_from_fields(grounding),
        *([Cue(_NOWHERE, "", ("count",), False)] if counted(grounding) else []),
        *(cue for operation in custom for cue in _from_name(operation, grounding)),
    )


def counted(grounding: Grounding) -> frozenset[int]:
    """The subjects whose number matters: "over 3 schools", "the most trees", "trees per block"."""
    subjects = grounding.subjects
    if len(subjects) < 2:
        return frozenset()
    first, second = subjects[:2]
    if grounding.scan.plays(first.at.stop, "grouped") and second.at.start == first.at.stop + 1:
        return frozenset([first.at.start])
    ends = {quantity.at.stop for quantity in grounding.quantities if quantity.role == "threshold"}
    ends |= {cue.at.stop for cue in grounding.cues if "most" in cue.intents}
    ends |= {q.at.stop for q in grounding.quantities if q.role == "number" and q.at.start > first.at.start}
    return frozenset(subject.at.start for subject in subjects if subject.at.start in ends)


def _distributes(each: Cue, grounding: Grounding) -> bool:
    """Not in "2 km from every school", nor in "covered by"."""
    scan = grounding.scan
    beyond = any(q.target == each.at.stop and q.test.startswith(">") for q in grounding.quantities)
    passive = scan.words[each.at.start].key == "by" and bool(_PASSIVE.fullmatch(scan.words[each.at.start - 1].key))
    return not (beyond or passive)


def _in_context(cue: Cue, grounding: Grounding) -> Cue:
    scan, quantities = grounding.scan, grounding.quantities
    subject_follows = any(subject.at.start == cue.at.stop for subject in grounding.subjects)
    amounts = (*(quantity for quantity in quantities if quantity.role == "unit"), *grounding.field_mentions)
    if "count" in cue.intents and not subject_follows and any(m.at.start == cue.at.stop for m in amounts):
        each = any("each" in other.intents and _distributes(other, grounding) for other in grounding.cues)
        return replace(cue, intents=("total",), firm=not (each or grounding.cue("nearest")))  # "how many miles"
    if scan.plays(cue.at.start, "link") and "parts" in cue.intents and cue.at.start - 1 in scan.taken:
        return replace(cue, intents=())  # "the parks where" asks for no ground
    if cue.intents == ("parts",) and len(grounding.subjects) < 2 and not grounding.context and not quantities:
        return replace(cue, firm=False)  # there is nothing to cut by
    if "drop" in cue.intents and any(
        s.filters and scan.only(cue.at.stop, s.at.start, "the") for s in grounding.subjects
    ):
        return replace(cue, intents=(*cue.intents, "discard"), firm=True)
    a_field = any(m.at == cue.at and m.sure and m.fields[0][0] in grounding.layers for m in grounding.field_mentions)
    if a_field and scan.plays(cue.at.start - 1, "by") and not cue.firm and not scan.plays(cue.at.start, "size"):
        return replace(cue, intents=())  # "by surface"
    if (
        {"erase", "discard"} & set(cue.intents)
        and "buffer" in cue.intents
        and scan.plays(cue.at.start - 1, "the", "one", "pronoun")
    ):
        return replace(cue, intents=("buffer",), firm=False)  # "that strip"
    if "few" in cue.intents and grounding.cue("sort") and any(q.at.start == cue.at.stop for q in quantities):
        return replace(
            cue, intents=("min" if grounding.cue("ascending") else "max",)
        )  # "sort ... and keep the first 5"
    if "each" in cue.intents and not _distributes(cue, grounding):
        return replace(cue, intents=())
    if "color" in cue.intents and quantities and not any(scan.plays(i, "grouped") for i in range(len(scan.words))):
        return replace(cue, intents=("buffer",), firm=False)  # "shade everything within 50 m"
    distance = next((q for q in quantities if q.role == "distance" and q.at.stop == cue.at.start), None)
    stops = {s.at.start: s.at.stop for s in grounding.subjects}
    if (
        "buffer" in cue.intents
        and len(stops) > 1
        and any(q.target == q.at.stop and stops[q.at.stop] == cue.at.start for q in quantities)
    ):
        return replace(cue, firm=False)  # "outside a 50 m lake buffer"
    if "buffer" in cue.intents and distance:  # "a 50 m strip" is a noun; "within a 50 m buffer of" needs no buffer
        firm = cue.firm and cue.intents[0] == "buffer" and not distance.test
        return replace(cue, intents=("buffer", "rings"), firm=firm)
    if scan.plays(cue.at.start, "field") and cue.at.start - 1 in scan.taken:
        return replace(cue, intents=(), firm=False)  # "the surface tag" is a noun
    if (
        "dissolve" in cue.intents
        and scan.plays(cue.at.stop, "pronoun")
        and not scan.plays(cue.at.stop + 1, "to", "has", "in")
    ):
        return replace(cue, intents=("dissolve",))  # "merge them" has no second layer
    if "nearest" in cue.intents and any(quantity.target == cue.at.stop and quantity.test for quantity in quantities):
        return replace(cue, intents=("inside",), firm=False)  # "over 1 km from the nearest" is just "from any"
    if "intersect" in cue.intents and (cue.at.start == 0 or scan.plays(cue.at.start - 1, "break", "comma")):
        return replace(cue, intents=("intersect",))  # as an order, it is the overlay and not the test
    return cue


def _from_units(grounding: Grounding) -> Iterator[Cue]:
    scan = grounding.scan
    dividing = {cue.at.stop for cue in grounding.cues if "per" in cue.intents}
    for unit in (quantity for quantity in grounding.quantities if quantity.role == "unit"):
        if unit.unit in AREAS and (scan.plays(unit.at.start - 1, "by", "one") or unit.at.start in dividing):
            yield Cue(unit.at, unit.text, ("density",), True)
            continue
        yield Cue(unit.at, unit.text, ("size",), False)
        if scan.plays(unit.at.stop, "of") and not grounding.cue("total", "mean", "median", "each"):
            yield Cue(range(unit.at.stop, unit.at.stop + 1), unit.text, ("total", "amount"), False)  # "miles of road"


def _from_fields(grounding: Grounding) -> Iterator[Cue]:
    """In "the average daily flow of the wells", a field of that name has taken the word for the statistic."""
    scan = grounding.scan
    for mention in grounding.field_mentions:
        intents = tuple(i for i in scan.lexicon.cues.of(scan.words[mention.at.start].key) if i in ("mean", "total"))
        if (
            intents
            and all(subject.at.start > mention.at.start for subject in grounding.subjects)
            and not any(cue.firm for cue in grounding.cues)
        ):
            yield Cue(mention.at, mention.text, intents, False)


def _from_name(operation: Operation, grounding: Grounding) -> Iterator[Cue]:
    scan = grounding.scan
    parts = set(name_keys(operation.name)) - scan.lexicon.common or set(name_keys(operation.name))
    hits = [index for index, word in enumerate(scan.words) if word.key in parts or word.raw == operation.name]
    if len(hits) * 2 >= len(parts) or any(scan.words[index].raw == operation.name for index in hits):
        yield from (Cue(range(index, index + 1), scan.words[index].raw, (operation.name,), True) for index in hits)
