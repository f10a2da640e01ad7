"""How well one filled phrase fits the wording. Costs narrow the menu and check the choice; the model chooses."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from geoai_qgis.engine.ground.mentions import Cue, Quantity, Subject
from geoai_qgis.engine.guided.clues import Clues, position_of
from geoai_qgis.engine.guided.phrases import Phrase
from geoai_qgis.engine.guided.slots import Context, Fill

STEP = 0.4
UNUSUAL = 0.7  # the wording usually means otherwise
UNCUED = 1.2  # no word of the request points to the phrase
AGAINST = 2.0  # the wording says otherwise


@dataclass(frozen=True)
class Fit:
    cost: float
    uses: frozenset[int]
    cued: bool


def fit(phrase: Phrase, context: Context, fills: Mapping[str, Fill]) -> Fit:
    layer, other = context.layer, context.other
    cues = context.clues.cued(*phrase.cues)
    quantity = fills["distance"].quantity if "distance" in fills else None
    turned, against = _sense(phrase, context, quantity)
    zoned = phrase.cuts and layer.zone  # a zone is a piece of ground: one cuts it, and does not select it
    implied = "{key}" in str(phrase.steps) and other is not None and not (other.subject and other.subject.head)
    cued = bool(cues) or not phrase.cues or zoned or implied or bool(turned - context.clues.negations)
    uses = {cue.at.start for cue in _explained(phrase, context)} | turned | layer.uses
    if other and phrase.steps[0][0] in ("spatial_join", "nearest", "join") and len(phrase.steps) == 1:
        brought = [m for m in context.clues.fields if other.subject and abs(m.at.start - other.subject.at.stop) <= 3]
        uses |= {m.at.start for m in brought if any(name in other.layers for name, _ in m.fields)}
    uses = uses.union(other.uses if other else (), *(fill.uses for fill in fills.values()))
    cost = STEP + phrase.cost + layer.cost + (other.cost if other else 0) + sum(fill.cost for fill in fills.values())
    cost += AGAINST * against + _roles(phrase, context) + _reach(context, cues)
    cost += _distance(phrase, context, quantity) if quantity else 0
    cost += UNUSUAL * (layer.zone and phrase.negative is not None and not phrase.cuts)
    cost += UNUSUAL * (not cued and phrase.rare)
    cost += STEP * (phrase.says.startswith("measure") and not context.clues.cued("each", "column"))
    cost += UNCUED if not cued else 0.2 * bool(phrase.cues and not any(c.firm or "inside" in c.intents for c in cues))
    return Fit(cost, frozenset(uses), cued)


def _explained(phrase: Phrase, context: Context) -> list[Cue]:
    cues = context.clues.cued(*phrase.cues, *phrase.explains)
    if "size" in (*phrase.cues, *phrase.explains):
        cues = [cue for cue in cues if not {"max", "min"} & set(cue.intents)]  # "biggest" wants more than a measure
    if re.search("{statistic}|{order}", phrase.says):  # such a cue is used by the slot that it fills
        cues = [
            cue
            for cue in cues
            if "count" in cue.intents or not {"total", "mean", "median", "max", "min"} & set(cue.intents)
        ]
    if not phrase.cuts:
        return cues
    # A length makes a clip likely without being accounted for by it, and an outright "buffer" wants its own step.
    meant = {*phrase.cues, *phrase.explains} - {"size"}
    return [cue for cue in cues if meant & set(cue.intents) - ({"buffer"} if cue.firm else set())]


def _sense(phrase: Phrase, context: Context, quantity: Quantity | None) -> tuple[set[int], bool]:
    """The words that turn the phrase around, and whether it goes against the wording all the same."""
    clues, layer, other = context.clues, context.layer, context.other
    beyond = quantity is not None and quantity.test.startswith(">")
    negated = bool(other and other.subject and other.subject.negated)
    if layer.subject and layer.subject.negated:
        return set(), True
    if phrase.negative is None:
        return set(), beyond or negated
    if phrase.negative == (beyond != negated):
        return set(), False
    verbs = clues.cued("erase", "discard") if phrase.cuts else clues.cued("discard")
    turned = sorted(clues.negations - context.used)[:1] or {cue.at.start for cue in verbs} - context.used
    return set(turned), not turned


def _distance(phrase: Phrase, context: Context, quantity: Quantity) -> float:
    """Is the distance measured from what the request measures it from?"""
    origin = (context.layer if context.other is None or "each {layer}" in phrase.says else context.other).subject
    # A bare distance is mostly the size of a zone, and one with "within" mostly a test.
    cost = UNUSUAL * (not quantity.test and phrase.negative is not None and not context.layer.zone)
    cost += UNUSUAL * bool(quantity.test and context.other is None and origin is None)
    if quantity.target is None:
        gap = max(origin.at.start - quantity.at.stop, quantity.at.start - origin.at.stop, 0) if origin else 0
        return cost + min(0.05 * max(gap - 1, 0), UNUSUAL)
    target = next(subject for subject in context.clues.grounding.subjects if subject.at.start == quantity.target)
    if origin is None:
        return cost if target.again or position_of(target) in context.used else AGAINST
    return cost if origin is target or position_of(target) in (context.other or context.layer).uses else AGAINST


def _oblique(subject: Subject, clues: Clues) -> bool:
    """Does it follow a preposition or a relation, and so serve as the yardstick and not as what is acted on?"""
    scan, before = clues.grounding.scan, subject.at.start - 1
    while scan.plays(before, "the", "one"):
        before -= 1
    return (
        subject.negated
        or any(quantity.target == subject.at.start for quantity in clues.grounding.quantities)
        or (scan.plays(before, "in", "to", "from", "by") and not scan.plays(before, "is"))
        or any(before in cue.at for cue in clues.cued("touch", "contain", "nearest", "outside"))
    )


def _roles(phrase: Phrase, context: Context) -> float:
    """Are the two layers the right way round?"""
    clues, layer, other = context.clues, context.layer, context.other
    if other is None:
        return 0
    if any(a.subject and not a.subject.head and a.layers <= b.layers for a, b in ((layer, other), (other, layer))):
        return UNCUED  # "the residential ones" narrows a layer, and is not a second one
    if "each {layer}" in phrase.says:
        grouped = [cue.at.stop for cue in clues.cued("each")]
        elsewhere = bool(grouped and layer.subject and layer.subject.at.start not in grouped)
        counted = other.subject is not None and other.subject.at.start in clues.counted
        swapped = elsewhere or (other.subject is not None and other.subject.at.start in grouped)
        return UNUSUAL * swapped + UNCUED * (not (grouped or counted or clues.cued("column")))
    pair = sorted((o.subject.at for o in (layer, other) if o.subject), key=lambda at: at.start)
    listed = (
        len(pair) == 2
        and pair[0].stop < pair[1].start
        and clues.grounding.scan.only(pair[0].stop, pair[1].start, "and", "or", "one", "the")
    )
    if listed and phrase.negative is not None and phrase.steps[0][0] != "intersect":
        return AGAINST  # "a lake and a road" are on the same side of a relation
    each = [cue.at.stop for cue in clues.cued("each")]
    if phrase.steps[0][0] == "spatial_join" and any(o.subject and o.subject.at.start in each for o in (layer, other)):
        return UNUSUAL * (not (layer.subject and layer.subject.at.start in each))
    if phrase.steps[0][0] == "nearest":
        sought = [cue.at.stop for cue in clues.cued("nearest") if "far" not in cue.intents]
        for_each = bool(clues.cued("each", "column", "far"))
        if any(o.subject and o.subject.at.start in sought for o in (layer, other)):
            wanted = other if len(phrase.steps) == 1 else layer
            swapped = not (wanted.subject and wanted.subject.at.start in sought)
            return UNUSUAL * (swapped + (for_each != (len(phrase.steps) == 1)))
        if for_each != (len(phrase.steps) == 1):
            return UNUSUAL * (1 + bool(layer.subject and _oblique(layer.subject, clues)))
    first, second = (layer, other) if phrase.says.index("{layer}") < phrase.says.index("{other}") else (other, layer)
    if first.subject and second.subject:
        oblique = [_oblique(subject, clues) for subject in (first.subject, second.subject)]
        return UNUSUAL * (oblique[0] if oblique[0] != oblique[1] else second.subject.at.start < first.subject.at.start)
    if first.subject:
        return UNUSUAL * _oblique(first.subject, clues)
    return UNUSUAL * bool(second.subject and not _oblique(second.subject, clues))


def _reach(context: Context, cues: list[Cue]) -> float:
    """Does the step reach past a verb or a subject that should come first?"""
    clues, cost = context.clues, 0.0
    subjects = [o.subject for o in (context.layer, context.other) if o and o.subject and o.subject.head]
    verb = next((cue.at.start for cue in cues if cue.firm and cue.at.start not in context.used), None)
    waiting = [cue.at.start for cue in clues.cues if cue.firm and cue not in cues and cue.at.start not in context.used]
    if verb is not None and context.other is None and clues.grounding.scan.plays(verb + 1, "pronoun"):
        cost += AGAINST * any(subject.at.start > verb + 2 for subject in subjects)  # "buffer them" looks back
    for subject in subjects:
        cost += UNUSUAL * (verb is not None and any(verb < at < subject.at.start - 2 for at in waiting))
    skipped = [
        s for s in clues.grounding.subjects if s.head and position_of(s) not in context.used and s not in subjects
    ]
    if subjects and skipped and skipped[0].at.start < min(subject.at.start for subject in subjects):
        cost += 0.3
    return cost
