"""What a request asks for: its cues, and those that its units, its fields and users' operations imply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Cue
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.guided.field_cues import contests, cues_of_fields
from geoai_qgis.engine.guided.senses import in_context
from geoai_qgis.operations.definition import Operation
from geoai_qgis.operations.units import AREAS

_NOWHERE = range(-1, 0)


def intents_of(grounding: Grounding, custom: Sequence[Operation]) -> tuple[Cue, ...]:
    comparing = {index for contest in contests(grounding) for index in contest.at}  # "at least" ranks nothing
    spent = comparing.union(*(_spelled_out(operation, grounding) for operation in custom))
    return (
        *(in_context(cue, grounding) for cue in grounding.cues if cue.at.start not in spent),
        *_from_units(grounding),
        *_from_fields(grounding),
        *cues_of_fields(grounding),
        *_from_making(grounding),
        *_from_belonging(grounding),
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
    divisors = {q.at.start - 1 for q in grounding.quantities if q.role in ("number", "unit")}
    for subject in subjects:
        if subject.at.stop in divisors and (
            grounding.scan.plays(subject.at.stop, "grouped") or grounding.scan.words[subject.at.stop].key == "/"
        ):
            return frozenset([subject.at.start])  # "wells per 1,000 people"
    ranked = any(cue.at.stop <= first.at.start and {"max", "min"} & set(cue.intents) for cue in grounding.cues)
    if ranked and second.at.start == first.at.stop + 1 and grounding.scan.words[first.at.stop].key == "for":
        return frozenset([second.at.start])  # "the top 3 parishes for wells"
    ends = {quantity.at.stop for quantity in grounding.quantities if quantity.role == "threshold"}
    ends |= {cue.at.stop for cue in grounding.cues if "most" in cue.intents}
    ends |= {q.at.stop for q in grounding.quantities if q.role == "number" and q.at.start > first.at.start}
    return frozenset(subject.at.start for subject in subjects if subject.at.start in ends)


def _from_units(grounding: Grounding) -> Iterator[Cue]:
    scan = grounding.scan
    dividing = {cue.at.stop for cue in grounding.cues if "per" in cue.intents}
    for unit in (quantity for quantity in grounding.quantities if quantity.role == "unit"):
        rate = scan.plays(unit.at.start - 1, "one") and not scan.is_idle(unit.at.start - 2)  # "9 people an acre"
        # "Divide it by the area in acres"
        rate |= scan.plays(unit.at.start - 2, "size") and any(0 < unit.at.start - stop < 7 for stop in dividing)
        if unit.unit in AREAS and (rate or scan.plays(unit.at.start - 1, "by") or unit.at.start in dividing):
            yield Cue(unit.at, unit.text, ("density",), True)
            continue
        if unit.at.start in dividing and any(m.at.stop == unit.at.start - 1 for m in grounding.field_mentions):
            yield Cue(unit.at, unit.text, ("along",), True)  # "potholes per mile"
            continue
        if unit.unit not in AREAS and _asks_how_far(unit.at, grounding):
            yield Cue(unit.at, unit.text, ("nearest", "far"), False)
            continue
        yield Cue(unit.at, unit.text, ("size",), False)
        if scan.plays(unit.at.stop, "of") and not grounding.cue("total", "mean", "median", "each"):
            yield Cue(range(unit.at.stop, unit.at.stop + 1), unit.text, ("total", "amount"), False)  # "miles of road"


def _asks_how_far(unit: range, grounding: Grounding) -> bool:
    """ "How many metres each well is from a lake", and not "how many metres of road"."""
    scan = grounding.scan
    asked = scan.plays(unit.start - 1, "many") and not scan.plays(unit.stop, "of") and not grounding.cue("nearest")
    origins = (s.at.start - 1 - scan.plays(s.at.start - 1, "one", "the") for s in grounding.subjects)
    return asked and any(at >= unit.stop and scan.words[at].key in ("from", "to") for at in origins)


def _from_fields(grounding: Grounding) -> Iterator[Cue]:
    """In "the average daily flow of the wells", a field of that name has taken the word for the statistic."""
    scan = grounding.scan
    for mention in grounding.field_mentions:
        asked = scan.only(0, mention.at.start, "question", "is", "the") and scan.plays(0, "question")
        priced = any("price" in scan.lexicon.properties.of(scan.words[index].key) for index in mention.at)
        if asked and priced and not any(cue.firm or "each" in cue.intents for cue in grounding.cues):
            yield Cue(mention.at, mention.text, ("total",), False)  # "what's the bill for"
        intents = tuple(i for i in scan.lexicon.cues.of(scan.words[mention.at.start].key) if i in ("mean", "total"))
        if (
            intents
            and all(subject.at.start > mention.at.start for subject in grounding.subjects)
            and not any(cue.firm for cue in grounding.cues)
        ):
            yield Cue(mention.at, mention.text, intents, False)


def _from_making(grounding: Grounding) -> Iterator[Cue]:
    """ "Build the regions from the parishes" dissolves them by the field that holds the region."""
    scan, subjects = grounding.scan, grounding.subjects
    verbs = [index for index in range(len(scan.words)) if scan.plays(index, "builds")]
    if not verbs or len(subjects) != 1 or any(cue.firm for cue in grounding.cues):
        return
    source = subjects[0].at.start - 1 - scan.plays(subjects[0].at.start - 1, "the")
    made = (m for m in grounding.field_mentions if verbs[0] < m.at.start < source)
    if scan.plays(source, "source") and any(m.fields[0][0] in subjects[0].layers for m in made):
        yield Cue(range(source, source + 1), scan.words[source].raw, ("dissolve",), True)


def _from_belonging(grounding: Grounding) -> Iterator[Cue]:
    """ "The wells of Ashby parish" are those in it."""
    scan = grounding.scan
    for first, last in pairwise(grounding.subjects):
        if scan.plays(first.at.stop, "of") and scan.only(first.at.stop + 1, last.at.start, "the") and last.filters:
            yield Cue(range(first.at.stop, first.at.stop + 1), "of", ("inside",), False)


def _spelled_out(operation: Operation, grounding: Grounding) -> Iterator[int]:
    """The words of a user's operation, where all are said in a row. "Square buffer" then asks for no plain buffer."""
    name, said = name_keys(operation.name), tuple(word.key for word in grounding.scan.words)
    for start in (start for start in range(len(said)) if len(name) > 1 and said[start : start + len(name)] == name):
        yield from range(start, start + len(name))


def _from_name(operation: Operation, grounding: Grounding) -> Iterator[Cue]:
    scan = grounding.scan
    parts = set(name_keys(operation.name)) - scan.lexicon.common or set(name_keys(operation.name))
    hits = [index for index, word in enumerate(scan.words) if word.key in parts or word.raw == operation.name]
    if len(hits) * 2 >= len(parts) or any(scan.words[index].raw == operation.name for index in hits):
        yield from (Cue(range(index, index + 1), scan.words[index].raw, (operation.name,), True) for index in hits)
