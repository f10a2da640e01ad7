"""Which of two layers is acted on, and which is the yardstick: the cost of having them one way round."""

from __future__ import annotations

from itertools import takewhile

from geoai_qgis.engine.ground.mentions import Cue, Subject
from geoai_qgis.engine.ground.runs import SMALL
from geoai_qgis.engine.guided.clues import AGAINST, STEP, UNCUED, UNUSUAL, Clues
from geoai_qgis.engine.guided.operands import Operand
from geoai_qgis.engine.guided.phrases import Phrase

_BOUNDS = ("<", "<=", ">", ">=", "blank", "not blank")


def role_cost(phrase: Phrase, clues: Clues, layer: Operand, other: Operand) -> float:
    op, pair = phrase.steps[0][0], (layer, other)
    starts = {_start(operand) for operand in pair}
    numbers = {quantity.at.start for quantity in clues.grounding.quantities if quantity.role == "number"}
    after_each = {cue.at.stop for cue in clues.cued("each")} - numbers  # not "for every 1,000"
    removed = [_object_of(cue, clues) for cue in clues.cued("erase", "discard") if cue.firm][:1]
    kinds = [
        {r.condition.field for f in o.subject.filters for r in f.readings[:1]} if o.subject else set() for o in pair
    ]
    narrows = any(a.subject and not a.subject.head and a.layers <= b.layers for a, b in (pair, pair[::-1]))
    narrows &= not (layer.zone and any(quantity.target == _start(other) for quantity in clues.grounding.quantities))
    if op == "merge" and (layer.shape.geometry != other.shape.geometry or starts & after_each):
        return AGAINST
    if narrows and not (kinds[0] & kinds[1] or (all(kinds) and clues.grounding.quantities)):
        return UNCUED  # "the residential ones" narrows a layer, and is not a second one
    if op != "join" and any(_is_a_condition(operand, clues) for operand in pair):
        return UNCUED
    for role, wrong in (("input", other), ("overlay", layer)):
        if called := [operand for operand in pair if _is_called(operand, role, clues)]:
            return AGAINST * (wrong in called)
    if "area_weighted_sum" in phrase.ops and phrase.negative is None:
        # One figure is wanted, unless the request goes through the areas one by one.
        totals = any(clues.grounding.scan.plays(at, "many") for at in range(len(clues.grounding.scan.words)))
        unwanted = (totals and _start(layer) not in after_each) != (phrase.ops[-1] == "summarize")
        return STEP * unwanted + UNUSUAL * _out_of_order(other.subject, layer.subject, clues)
    if "each {layer}" in phrase.says:
        swapped = _start(other) in after_each or bool(after_each and layer.subject and _start(layer) not in after_each)
        return UNUSUAL * swapped + UNCUED * (not (after_each or _start(other) in clues.counted or clues.cued("column")))
    if phrase.negative is not None and op != "intersect" and _listed(layer, other, clues):
        return AGAINST  # "a lake and a road" are on the same side of a relation
    if layer.zone and phrase.negative is not None and _qualifies_earlier_subject(other, clues):
        return AGAINST  # "50 m around the wells that are in a park" selects the wells, and does not cut their zones
    if layer.zone and phrase.cuts and other.subject and len(phrase.steps) == 2 and not layer.subject:
        return 0.0  # a zone that is narrowed by a second distance
    if op == "clip" and (masks := [operand for operand in pair if _is_called_mask(operand, clues)]):
        return AGAINST * (layer in masks)
    if op == "spatial_join" and starts & after_each:
        return UNUSUAL * (_start(layer) not in after_each)
    if op == "spatial_join" and {layer.shape.geometry, other.shape.geometry} == {"point", "polygon"}:
        return UNUSUAL * (layer.shape.geometry == "polygon")  # a point lies in one polygon, which holds many points
    if op == "spatial_join" and other.subject and _follows(other.subject, clues, "onto"):
        return UNUSUAL
    if op == "spatial_join" and layer.subject and _follows(layer.subject, clues, "onto"):
        return 0.0
    source = _taken_from(clues) if removed and phrase.negative else None
    if source in starts:
        return AGAINST * (_start(layer) != source) + STEP * (op == "by_location")  # one takes ground from it
    if op == "erase" and starts.isdisjoint(removed) and any(s.at.start in removed for s in clues.grounding.subjects):
        return UNCUED  # the verb has another object
    if op == "erase" and starts.intersection(removed):
        return UNCUED * (_start(other) not in removed)  # what follows "take out" is what goes
    if op == "nearest":
        return _nearest(clues, layer, other, adds=len(phrase.steps) == 1)
    if op in ("near", "by_location") and (wanted := _asked_for(clues)):
        ours, theirs = (_is(operand, wanted) for operand in pair)
        if ours != theirs:
            return UNUSUAL * theirs
    first, second = pair if op == "erase" or phrase.says.index("{layer}") < phrase.says.index("{other}") else pair[::-1]
    return UNUSUAL * _out_of_order(first.subject, second.subject, clues)


def _is_called_mask(operand: Operand, clues: Clues) -> bool:
    """ "Use the lakes as a stencil"."""
    after = operand.subject.at.stop if operand.subject else -2
    return clues.grounding.scan.plays(after, "as") and any(cue.at.start - after in (1, 2) for cue in clues.cued("clip"))


def _is_a_condition(operand: Operand, clues: Clues) -> bool:
    """ "Over 500 people", or "with no roof" after its layer was named, narrows something and is no place."""
    subject = operand.subject
    if subject is None or subject.head or not subject.filters or any(f.readings[0].named for f in subject.filters):
        return False
    named = any(
        s.head and s.layers == subject.layers and s.at.start < subject.at.start for s in clues.grounding.subjects
    )
    measured = any(quantity.target == subject.at.start for quantity in clues.grounding.quantities)
    return not measured and (named or all(f.readings[0].condition.test in _BOUNDS for f in subject.filters))


def _is_called(operand: Operand, role: str, clues: Clues) -> bool:
    """ "With the parishes as the input"."""
    scan, after = clues.grounding.scan, operand.subject.at.stop if operand.subject else -2
    return scan.plays(after, "as") and scan.plays(after + 1 + scan.plays(after + 1, "the"), role)


def _asked_for(clues: Clues) -> Subject | None:
    """What a question or a late order points at: "Along the river, which wells ...", "...; list those wells"."""
    scan, subjects = clues.grounding.scan, clues.grounding.subjects
    for subject in reversed(subjects):
        before = _before(subject, clues)
        opens = before <= 0 or scan.plays(before - 1, "break", "comma", "sign", "is", "filler", "in")
        # "Take the 3 deepest lakes and find the wells within 50 m of them"
        verbs = takewhile(lambda at: not scan.plays(at, "and", "then", "comma", "break"), range(before, -1, -1))
        said = list(verbs)
        ordered = 0 < len(said) <= 3 and said[-1] > 0 and not any(scan.plays(at, *SMALL, "has") for at in said)
        pronoun = any(
            q.at.start >= subject.at.stop and scan.plays(q.at.stop, "from") and scan.plays(q.at.stop + 1, "pronoun")
            for q in clues.grounding.quantities
        )
        if pronoun and subject is not subjects[0] and ordered:
            return subject
        if (
            opens
            and not subject.negated
            and (scan.plays(before, "which") or (subject.again and scan.plays(before, "asks")))
        ):
            return subject
    return None


def _is(operand: Operand, subject: Subject) -> bool:
    if operand.subject and not subject.again:
        return operand.subject is subject
    return not operand.layers.isdisjoint(subject.layers)


def _taken_from(clues: Clues) -> int | str | None:
    """What follows "from" in "remove ... from the parishes", or `them` for a pronoun."""
    scan, grounding = clues.grounding.scan, clues.grounding
    verb = min(cue.at.start for cue in clues.cued("erase", "discard") if cue.firm)
    measured = {quantity.target for quantity in grounding.quantities}
    for subject in grounding.subjects:
        out_of = _follows(subject, clues, "of") and scan.plays(_before(subject, clues) - 1, "out")
        source = out_of or _follows(subject, clues, "source") or scan.words[_before(subject, clues)].key == "off"
        if subject.at.start > verb and subject.at.start not in measured and source:
            return subject.at.start
        if any(
            cue.firm and verb < cue.at.start and scan.only(cue.at.stop, subject.at.start, "of", "the")
            for cue in clues.cued("parts")
        ):
            return subject.at.start  # "remove the parts of the parishes that flood"
    ends = (at for at in range(verb, len(scan.words)) if scan.plays(at, "source") and scan.plays(at + 1, "pronoun"))
    return "them" if any(all(q.at.stop != at for q in grounding.quantities) for at in ends) else None


def _nearest(clues: Clues, layer: Operand, other: Operand, adds: bool) -> float:
    """ "The nearest lake to each well" adds a distance to the wells; "the well nearest the lake" picks a well."""
    sought = {cue.at.stop for cue in clues.cued("nearest") if "far" not in cue.intents}
    each = {cue.at.stop for cue in clues.cued("each")} & {_start(layer), _start(other)}
    if adds and len(each) == 1:
        return AGAINST * (_start(layer) not in each)
    if sought & {_start(layer), _start(other)}:
        swapped = _start(other if adds else layer) not in sought
    else:
        swapped = _out_of_order(layer.subject, other.subject, clues)
    return UNUSUAL * (swapped + (adds != bool(clues.cued("each", "column", "far"))))


def _out_of_order(first: Subject | None, second: Subject | None, clues: Clues) -> bool:
    """None stands for the result so far."""
    if first and second:
        if is_yardstick(first, clues) == is_yardstick(second, clues):
            return second.at.start < first.at.start
        return is_yardstick(first, clues)
    return is_yardstick(first, clues) if first else bool(second and not is_yardstick(second, clues))


def _qualifies_earlier_subject(operand: Operand, clues: Clues) -> bool:
    subjects, scan = clues.grounding.subjects, clues.grounding.scan
    earlier = [subject for subject in subjects if operand.subject and subject.at.start < operand.subject.at.start]
    if not (operand.subject and earlier) or earlier[-1].again:
        return False
    between = range(earlier[-1].at.stop, operand.subject.at.start)
    zones = [q.at.start for q in clues.grounding.quantities if not q.test]
    verbs = [cue.at.start for cue in clues.cues if cue.firm and "touch" not in cue.intents]
    return not any(scan.plays(index, "break", "comma", "and") or index in (*zones, *verbs) for index in between)


def _listed(one: Operand, other: Operand, clues: Clues) -> bool:
    if not (one.subject and other.subject):
        return False
    left, right = sorted((one.subject.at, other.subject.at), key=lambda at: at.start)
    return clues.grounding.scan.lists(left, right)


def _before(subject: Subject, clues: Clues) -> int:
    """The word before a subject and its articles."""
    before = subject.at.start - 1
    while clues.grounding.scan.plays(before, "the", "one"):
        before -= 1
    return before


def _follows(subject: Subject, clues: Clues, *roles: str) -> bool:
    return clues.grounding.scan.plays(_before(subject, clues), *roles)


def is_yardstick(subject: Subject, clues: Clues) -> bool:
    """Does it follow a preposition or a relation, and so serve as the yardstick?"""
    grounding = clues.grounding
    trailing = {q.at.start for q in grounding.quantities if q.role == "distance" and q.test and q.target is None}
    return (
        subject.negated
        or (bool(subject.filters) and any(o.at.start == subject.at.stop for o in grounding.subjects))  # "Soho pubs"
        or any(cue.at.start == _before(subject, clues) and cue.text == "of" for cue in clues.cued("inside"))
        or (not subject.head and any(_is_the_place_of(subject, other, clues) for other in grounding.subjects))
        or _is_pointed_back_to(subject, clues)
        or any(quantity.target == subject.at.start for quantity in grounding.quantities)
        or (subject.at.stop in trailing and subject is not grounding.subjects[0])  # "..., a road within 50 m"
        or (_follows(subject, clues, "in", "to", "from", "by") and not _follows(subject, clues, "is"))
        or any(_before(subject, clues) in cue.at for cue in clues.cued("touch", "contain", "nearest", "outside"))
    )


def _is_pointed_back_to(subject: Subject, clues: Clues) -> bool:
    """ "I'm off to Ashby, so list the wells in there"."""
    scan, subjects = clues.grounding.scan, clues.grounding.subjects
    later = range(subjects[-1].at.stop, len(scan.words))
    there = any(scan.words[at].key == "there" and not scan.plays(at - 1, "is") for at in later)
    there |= any(scan.plays(at - 1, "in") and scan.words[at].key in ("his", "her", "my", "that") for at in later)
    return there and len(subjects) == 2 and subject is subjects[0] and not subject.head


def _is_the_place_of(owner: Subject, place: Subject, clues: Clues) -> bool:
    """ "Ada Moss wants the wells in her parish"."""
    scan, before = clues.grounding.scan, place.at.start - 1
    owned = scan.words[before].key in ("his", "her", "their", "that", "this") and scan.plays(before - 1, "in")
    return owned and place.layers == owner.layers and owner.at.start < before and not place.filters


def main_subject(clues: Clues) -> Subject:
    """What "them" stands for: the wells, also in "in the park, find the wells and buffer them"."""
    subjects = clues.grounding.subjects
    return next((subject for subject in subjects if not is_yardstick(subject, clues)), subjects[0])


def _start(operand: Operand) -> int | str:
    return operand.subject.at.start if operand.subject else "them"


def _object_of(verb: Cue, clues: Clues) -> int | str:
    """Where the verb's object starts, or `them` for a pronoun."""
    scan, after = clues.grounding.scan, verb.at.stop
    if scan.plays(after, "pronoun") and after + 1 not in scan.taken:
        return "them"
    subjects = clues.grounding.subjects
    following = next((subject.at.start for subject in subjects if subject.at.start >= after), after)
    if all(subject.at.start < after for subject in subjects) and len(subjects) > 1:
        return subjects[-1].at.start  # "the parishes, with the lakes cut away"
    if (
        scan.plays(following - 1 - scan.plays(following - 1, "the"), "source")
        and following > after + 1
        and not scan.plays(after, "from")
    ):
        return "them"  # "erase the result from the parishes"
    return following if scan.only(after, following, "the", "one", "out", "filler", "link", "is", "in") else after
