"""How well one filled phrase fits the wording. Costs narrow the menu and check the choice; the model chooses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from geoai_qgis.engine.ground.mentions import Cue, Quantity, Scan
from geoai_qgis.engine.guided.clues import (
    AGAINST,
    FAINT,
    STEP,
    UNCUED,
    UNUSUAL,
    Clues,
    position_of,
    speaks_of_whole_features,
)
from geoai_qgis.engine.guided.operands import Operand
from geoai_qgis.engine.guided.phrases import Phrase
from geoai_qgis.engine.guided.roles import is_yardstick, main_subject, role_cost
from geoai_qgis.engine.guided.slots import Context, Fill


@dataclass(frozen=True)
class Fit:
    cost: float
    uses: frozenset[int]
    cued: bool


def fit(phrase: Phrase, context: Context, fills: Mapping[str, Fill]) -> Fit:
    clues, layer, other = context.clues, context.layer, context.other
    cues = [cue for cue in clues.cued(*phrase.cues) if _suits(cue, phrase, clues)]
    quantity = fills["distance"].quantity if "distance" in fills else None
    turned, against = _sense(phrase, context, quantity)
    parts: list[Operand | Fill] = [layer, *([other] if other else []), *fills.values()]
    explained = [cue for cue in _explained(phrase, context) if not _discards_elsewhere(cue, parts, clues)]
    against |= phrase.cues == ("discard",) and not any(cue in explained for cue in cues)
    uses = frozenset({cue.at.start for cue in explained} | turned | _brought(phrase, context))
    uses = uses.union(*(part.uses for part in parts))
    # A zone is a piece of ground: one cuts it, and does not select it.
    cued = bool(cues or not phrase.cues or turned - clues.negations) or (phrase.cuts and layer.zone)
    cost = STEP + phrase.cost + sum(part.cost for part in parts)
    if "key" in fills and other and other.shape.geometry == "none":
        # A table can only be joined, wherever the request names it. Narrowing it first would drop no feature.
        return Fit(cost + AGAINST * (against + bool(other.steps)), uses, cued=True)
    cost += AGAINST * against + _reach(context, cues) + _support(phrase, context, cues, cued)
    cost += role_cost(phrase, clues, layer, other) if other else 0
    cost += UNUSUAL * (not other and _is_group(phrase, context))
    cost += _distance(phrase, context, quantity) if quantity else 0
    return Fit(cost, uses, cued)


def _suits(cue: Cue, phrase: Phrase, clues: Clues) -> bool:
    """ "The total of the wells" is their number, while "the sum of" and "what length of" are not."""
    amount = clues.grounding.scan.plays(cue.at.start, "sums") or ("size" in cue.intents and len(cue.at) > 1)
    return not (phrase.says.startswith("count") and amount)


def _discards_elsewhere(cue: Cue, parts: Sequence[Operand | Fill], clues: Clues) -> bool:
    """In "Keep the deep ones. Drop the dry ones", each verb has its own sentence."""
    places = [at for part in parts[1:] for at in part.uses]
    apart = bool(places) and not any(clues.in_one_sentence(cue.at.start, at) for at in places)
    return apart and not {"discard", "drop"}.isdisjoint(cue.intents)


def _is_group(phrase: Phrase, context: Context) -> bool:
    """Is it one figure for a layer that the request goes through one by one, as in "how many in each parish"?"""
    subject = context.layer.subject
    each = subject and any(cue.at.stop == subject.at.start for cue in context.clues.cued("each"))
    return bool(each) and phrase.ops[-1:] == ("summarize",)


def _support(phrase: Phrase, context: Context, cues: list[Cue], cued: bool) -> float:
    """The cost of an operation that the words only hint at, or not even that."""
    firm = any(cue.firm or "inside" in cue.intents for cue in cues)
    cost = 0.2 * bool(phrase.cues and not firm) if cued else UNCUED + UNUSUAL * phrase.rare
    if not context.clues.cued("each", "column"):  # these two add a field to each feature
        cost += STEP * phrase.says.startswith("measure") + UNUSUAL * (phrase.says.startswith("tag") and not firm)
    scan = context.clues.grounding.scan
    a_column = any(scan.plays(c.at.start, "field") and scan.plays(c.at.start - 1, "one") for c in context.clues.cues)
    cost += UNCUED * (a_column and phrase.ops[-1:] == ("summarize",) and not context.clues.cued("count"))
    cost += STEP * (phrase.cuts and not firm and speaks_of_whole_features(context.clues))
    asks_which = context.layer.subject and context.clues.grounding.scan.plays(
        context.layer.subject.at.start - 1, "which"
    )
    cost += STEP * bool(phrase.cuts and asks_which and not any("parts" in cue.intents for cue in cues if cue.firm))
    cost += FAINT * (phrase.cuts and context.layer.shape.geometry == "point")  # selecting them gives the same
    return cost + UNUSUAL * (context.layer.zone and phrase.negative is not None and not phrase.cuts)


def _brought(phrase: Phrase, context: Context) -> set[int]:
    """The mentions of fields that a join brings along, as in "add the parish name"."""
    other = context.other
    if not (other and other.subject and phrase.ops in (("spatial_join",), ("nearest",), ("join",))):
        return set()
    beside = [mention for mention in context.clues.fields if abs(mention.at.start - other.subject.at.stop) <= 3]
    return {mention.at.start for mention in beside if any(layer in other.layers for layer, _ in mention.fields)}


def _explained(phrase: Phrase, context: Context) -> list[Cue]:
    cues = context.clues.cued(*phrase.cues, *phrase.explains)
    unasked = phrase.rare and phrase.cues and not context.clues.cued(*phrase.cues)
    if unasked and {"parts", "discard"} & set(phrase.explains):
        return []
    cues = [cue for cue in cues if _suits(cue, phrase, context.clues)]
    if "size" in (*phrase.cues, *phrase.explains):
        cues = [cue for cue in cues if not {"max", "min"} & set(cue.intents)]  # "biggest" wants more than a measure
    if "statistic" in phrase.slots or "order" in phrase.slots:  # such a cue is used by the slot that it fills
        cues = [
            cue
            for cue in cues
            if "count" in cue.intents or not {"total", "mean", "median", "max", "min"} & set(cue.intents)
        ]
    if not phrase.cuts:
        return cues
    erasing = {context.clues.turns[cue.at.start] for cue in context.clues.cued("erase") if cue.firm}
    if phrase.negative and erasing:  # in "clip it to A, and erase B", the clip is a step of its own
        cues = [cue for cue in cues if cue.intents != ("clip",) or context.clues.turns[cue.at.start] in erasing]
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
    if negated and other and other.subject and clues.grounding.scan.plays(other.subject.at.start - 1, "minus"):
        return {
            cue.at.start for cue in clues.cued("erase") if phrase.cuts
        }, not phrase.negative  # "difference: A minus B"
    if phrase.negative == (beyond != negated):
        return set(), False
    verbs = clues.cued("erase", "discard") if phrase.cuts else clues.cued("discard")
    verbs = [
        cue for cue in verbs if phrase.cuts or not (other and other.subject) or cue.at.start < other.subject.at.start
    ]
    verbs = [cue for cue in verbs if not (other and _discards_elsewhere(cue, [layer, other], clues))]
    turned = [at for at in sorted(clues.negations - context.used) if _reaches(at, context)][:1] or {
        cue.at.start for cue in verbs
    } - context.used
    return set(turned), not turned


def _reaches(negation: int, context: Context) -> bool:
    """A negation has no hold on a relation in another sentence."""
    subjects = [operand.subject for operand in (context.layer, context.other) if operand and operand.subject]
    if len(subjects) < 2:
        return True
    scan, last = context.clues.grounding.scan, max(subject.at.start for subject in subjects)
    if scan.has_break(last, negation) and (scan.plays(negation - 1, "has") or scan.plays(negation + 1, "the", "one")):
        return False  # ", with nothing else shown", ", not the hamlets"
    return not any(scan.words[index].key in ".?!)" for index in range(min(negation, last), max(negation, last)))


def _is_a_pronoun(index: int, scan: Scan) -> bool:
    alone = index + 1 == len(scan.words) or scan.plays(index + 1, "break", "comma", "pronoun")
    return scan.plays(index, "pronoun") or (alone and scan.plays(index, "by"))  # "around each"


def _distance(phrase: Phrase, context: Context, quantity: Quantity) -> float:
    """Is the distance measured from what the request measures it from?"""
    origin = (context.layer if context.other is None or "each {layer}" in phrase.says else context.other).subject
    # A bare distance is mostly the size of a zone, and one with "within" mostly a test.
    cost = UNUSUAL * (not quantity.test and phrase.negative is not None and not context.layer.zone)
    cost += UNUSUAL * bool(quantity.test and context.other is None and origin is None)
    scan, subjects = context.clues.grounding.scan, context.clues.grounding.subjects
    after = quantity.at.stop + any(
        cue.at.start == quantity.at.stop for cue in context.clues.cued("buffer") if not scan.plays(cue.at.start, "from")
    )
    if quantity.target is None and scan.plays(after, "from", "on") and _is_a_pronoun(after + 1, scan):
        # "80 m around them" is about the main subject. "Wells with a lake within 80 m of them" holds both ways.
        mutual = bool(quantity.test) and context.other is not None
        return cost + AGAINST * (not mutual and origin is not None and origin is not main_subject(context.clues))
    own = context.layer.subject
    if context.other and own and any(q.target == own.at.start and q.test for q in context.quantities("distance")):
        cost += UNUSUAL  # what another distance is measured from is not what is selected
    if quantity.target is None:
        gap = max(origin.at.start - quantity.at.stop, quantity.at.start - origin.at.stop, 0) if origin else 0
        # In "wells in the park, with 50 m around each", the park is only where the wells are.
        aside = origin and context.other is None and is_yardstick(origin, context.clues) and origin is not subjects[0]
        if (
            origin
            and aside
            and any(scan.plays(at, "comma", "break") for at in range(origin.at.stop, quantity.at.start))
        ):
            return cost + UNUSUAL
        return cost + min(0.05 * max(gap - 1, 0), UNUSUAL)
    target = next(subject for subject in context.clues.grounding.subjects if subject.at.start == quantity.target)
    if origin is None:
        same = not (context.other or context.layer).layers.isdisjoint(target.layers)
        return cost if target.again or (same and position_of(target) in context.used) else AGAINST
    return cost if origin is target or position_of(target) in (context.other or context.layer).uses else AGAINST


def _reach(context: Context, cues: list[Cue]) -> float:
    """Does the step reach past a verb or a subject that should come first?"""
    clues, cost = context.clues, 0.0
    subjects = [o.subject for o in (context.layer, context.other) if o and o.subject and o.subject.head]
    verb = next((cue.at.start for cue in cues if cue.firm and cue.at.start not in context.used), None)
    waiting = [cue.at.start for cue in clues.cues if cue.firm and cue not in cues and cue.at.start not in context.used]
    scan = clues.grounding.scan
    if verb is not None and (
        scan.plays(verb + 1, "pronoun") or (scan.plays(verb + 1, "in", "from") and scan.plays(verb + 2, "pronoun"))
    ):
        # "Buffer them" looks back, past a subject that is only the yardstick.
        own = context.layer.subject
        cost += AGAINST * bool(
            context.other is None
            and own
            and own.at.start not in (verb + 2, verb + 3)
            and own is not main_subject(clues)
        )
    for subject in clues.grounding.subjects if verb is not None and context.other is None else ():
        # "Repair the lakes" repairs nothing else.
        stop = next(cue.at.stop for cue in cues if cue.at.start == verb)
        its_object = scan.only(stop, subject.at.start, "the") and not subject.again
        its_object &= all(other.at.start != subject.at.stop for other in clues.grounding.subjects)
        cost += AGAINST * bool(its_object and context.layer.subject and context.layer.layers.isdisjoint(subject.layers))
    for subject in subjects:
        cost += UNUSUAL * (verb is not None and any(verb < at < subject.at.start - 2 for at in waiting))
    skipped = [
        s for s in clues.grounding.subjects if s.head and position_of(s) not in context.used and s not in subjects
    ]
    if subjects and skipped and skipped[0].at.start < min(subject.at.start for subject in subjects):
        cost += 0.3
    return cost
