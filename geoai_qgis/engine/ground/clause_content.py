"""Whether what a clause holds makes it part of the request.

The words of a remark match the data or an operation now and then, but loosely, and among words that match nothing.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from geoai_qgis.engine.ground.clauses import JOINING, Clause
from geoai_qgis.engine.ground.mentions import BOUNDS, Cue, Filter, Quantity, Subject
from geoai_qgis.engine.ground.spelling import is_english
from geoai_qgis.engine.ground.values import is_marked

if TYPE_CHECKING:
    from geoai_qgis.engine.ground.grounding import Grounding

#: Hardly ever said in passing.
_PLAIN_ORDERS = frozenset(["count", "mean", "centroid", "buffer", "total", "nearest", "unsupported"])
_STEPS = _PLAIN_ORDERS - {"unsupported"} | {"dissolve", "clip", "erase", "intersect", "join"}
_OPENERS = ("filler", "and", "then", "break")


class Content:
    """What grounding found in one clause, and in the rest of the request."""

    def __init__(self, grounding: Grounding, clause: Clause) -> None:
        self.grounding, self.scan, self.clause, self.at = grounding, grounding.scan, clause, clause.at
        self.subjects = [subject for subject in grounding.subjects if subject.at.start in self.at]
        self.others = [subject for subject in grounding.subjects if subject.at.start not in self.at]
        self.cues = [cue for cue in grounding.cues if cue.at.start in self.at]

    @property
    def is_a_remark(self) -> bool:
        clause = self.clause
        if len(self.at) < 2 or self._has_a_measure or self._corrects or not self._is_english:
            return False
        if self._is_a_contrast or self._adds_nothing or self._is_a_preamble:
            return True
        if self._has_a_subject:
            return False
        if clause.is_a_reason:
            return True
        in_data = any(self.scan.words[index].key in self.grounding.in_data for index in self._foreign)
        if self._has_an_order or self._has_a_field or in_data:
            return False
        return clause.is_a_waiver or (bool(self._foreign) and not clause.is_tied)

    @property
    def is_dispensable(self) -> bool:
        """Whatever its wording suggests, a measure or a condition stays, and so does what a later word stands for."""
        scan, at = self.scan, self.at
        measured = any(self._measures(q) for q in self._quantities if q.unit or q.test or not self._foreign)
        if measured or self._corrects or not self._is_english or self._may_narrow or self._groups:
            return False
        words = sum(scan.words[index].kind != "mark" for index in at)
        if words < 2 or self.clause.is_tied or self._has_a_step or self._opens_with_an_unknown_verb:
            return False
        if self.subjects:
            alone = not (self.others or self.grounding.context)
            return bool(self._foreign) and not (alone or self.clause.is_pointed_to)
        return bool(self._foreign or self.cues) or any(i in scan.taken or scan.plays(i, "not", "no") for i in at)

    @property
    def _may_narrow(self) -> bool:
        elsewhere = {layer for other in self.others for layer in other.layers}
        for subject in self.grounding.subjects:
            for found in (found for found in subject.filters if found.at.start in self.at and found.sure):
                again = subject in self.subjects and subject.head and not elsewhere.isdisjoint(subject.layers)
                spelled_out = len(found.at) > 1 and found.readings[0].condition.test != "during"
                if again or spelled_out or found.text.isupper():
                    return True
        return False

    @property
    def _has_a_step(self) -> bool:
        steps = (cue for cue in self.cues if cue.firm and not _STEPS.isdisjoint(cue.intents))
        return any(len(cue.at) > 1 or self.scan.only(self.at.start, cue.at.start, *_OPENERS) for cue in steps)

    @property
    def _groups(self) -> bool:
        before = (mention.at.start - 1 for mention in (*self.subjects, *self.grounding.field_mentions))
        return any(index in self.at and self.scan.words[index].key in ("each", "every", "per") for index in before)

    @cached_property
    def _foreign(self) -> set[int]:
        """Words that have no part in a request: unknown ones, loose likenesses and gossip."""
        fields = (m.at.start for m in self.grounding.field_mentions if len(m.at) == 1 and not m.sure)
        loose = (index for index in fields if len(self.at) > 3 and not self.scan.is_idle(index))
        return set(self.at).intersection((*self.grounding.unknown, *self.clause.gossip, *loose))

    @property
    def _is_english(self) -> bool:
        """In another language, every clause looks like chatter."""
        unknown = [self.scan.words[index].raw for index in self.grounding.unknown if index in self.at]
        return len(unknown) < 2 or sum(not is_english(word) for word in unknown) < len(self.at) / 2

    @property
    def _is_a_contrast(self) -> bool:
        """In "the oaks (not the elms)", it only rules out what is ruled out already."""
        scan, start = self.scan, self.at.start
        earlier = (s for s in self.others if s.at.start < start and not s.negated)
        wanted = [f.readings[0] for s in earlier for f in s.filters if f.at.stop <= start]
        fields = {(r.layer, r.condition.field) for r in wanted if r.condition.test in ("=", "in")}
        values = {value for reading in wanted for value in reading.named}
        denied = [found.readings[0] for subject in self.subjects for found in subject.filters]
        denied = denied or [f.readings[0] for s in self.others for f in s.filters if f.at.start in self.at]
        leads = all(subject.filters and scan.only(start + 1, subject.at.start, "the") for subject in self.subjects)
        return (
            ((scan.words[start].raw.lower() == "not" and leads) or self.clause.is_an_exception)
            and bool(denied)
            and not self._foreign
            and all((r.layer, r.condition.field) in fields and r.named and values.isdisjoint(r.named) for r in denied)
        )

    @property
    def _adds_nothing(self) -> bool:
        """In "count the wells, dry ones too", nothing had ruled the dry ones out."""
        readings = [(f.at.start in self.at, f.readings[0]) for s in self.grounding.subjects for f in s.filters]
        own, others = ({(r.layer, r.condition.field) for here, r in readings if here == side} for side in (True, False))
        earlier = {layer for s in self.grounding.subjects if s.at.start < self.at.start for layer in s.layers}
        moot = bool(own) and own.isdisjoint(others) and earlier.issuperset(layer for layer, _ in own)
        return moot and self.clause.is_an_inclusion

    @property
    def _is_a_preamble(self) -> bool:
        wanted = any(subject.head and subject.head.whole and subject.filters for subject in self.subjects)
        idle = len(self._foreign) > 1 and not (wanted or self._has_an_order or self.clause.is_tied)
        return self.clause.is_a_preamble and bool(self.others) and idle

    @property
    def _corrects(self) -> bool:
        changes = any({"instead", "afresh", "reverse", "widen"} & set(cue.intents) for cue in self.cues)
        return bool(self.grounding.context) and changes

    @property
    def _has_a_measure(self) -> bool:
        return any(map(self._measures, self._quantities))

    @property
    def _quantities(self) -> list[Quantity]:
        quantities = (*self.grounding.quantities, *(size for s in self.grounding.subjects for size in s.sizes))
        return [quantity for quantity in quantities if quantity.at.start in self.at]

    def _measures(self, quantity: Quantity) -> bool:
        """Not in "a staging yard", "they won't take acres" or "a meeting at 3"."""
        scan, before = self.scan, quantity.at.start - 1
        if quantity.role == "unit":
            another = any(q.role == "unit" and q.at.start not in self.at for q in self.grounding.quantities)
            a_noun = before in self.grounding.unknown and not quantity.text.endswith(("s", "feet"))
            return not (a_noun or (another and any(scan.plays(index, "not") for index in self.at)))
        timed = scan.words[before].key in ("at", "by", "in") and quantity.at.stop == self.at.stop
        idle = self.clause.is_a_reason or len(self._foreign) > (0 if timed else 1)
        return bool(quantity.unit or quantity.test or not idle)

    @property
    def _has_a_subject(self) -> bool:
        subjects, speaks = self.grounding.subjects, self.clause.is_spoken_by
        heads = (s for s in subjects if s.head and s.head.at.start in self.at and not speaks(s.at))
        filters = (f for s in subjects for f in s.filters if f.at.start in self.at and not speaks(f.at))
        return any(map(self._names_a_layer, heads)) or any(map(self._is_a_condition, filters))

    def _names_a_layer(self, subject: Subject) -> bool:
        head, elsewhere = subject.head, {layer for other in self.others for layer in other.layers}
        plural = head is not None and head.text.lower().endswith("s")
        if head is None or (head.at.stop in self._foreign and not plural):
            return False  # "the tree officer"
        if len(self._foreign) < 2 or not elsewhere:
            return True
        if not elsewhere.isdisjoint(subject.layers):
            return subject.at.start - 1 in self._foreign  # "the brackish wells"
        return head.whole or (head.sure and plural)

    def _is_a_condition(self, found: Filter) -> bool:
        scan, condition = self.scan, found.readings[0].condition
        outside = (f for s in self.grounding.subjects for f in s.filters if f.at.start not in self.at)
        if any(other.readings[0].condition == condition for other in outside):
            return False
        marked = self.clause.is_pointed_to or any(is_marked(scan, range(index, index + 1)) for index in found.at)
        marked &= found.sure or isinstance(condition.value, int)  # "ward 3"
        if not self._foreign or marked or condition.test in BOUNDS:
            return True
        if condition.test == "during" and not str(condition.value)[:1].isdigit():
            return len(self._foreign) < 2  # "next week"
        describes = found.at.stop in self._foreign and len(found.at) == 1 and not scan.plays(found.at.start - 1, "has")
        return found.sure and not describes

    @property
    def _has_an_order(self) -> bool:
        first = self.at.start + self.scan.plays(self.at.start, "and", "then")
        asks = self.scan.plays(first, "creates", "asks", "keeps")
        ordered = self._has_a_step or any(self._orders(cue) for cue in self.cues if cue.firm)
        return asks or ordered or self._opens_with_an_unknown_verb

    @property
    def _opens_with_an_unknown_verb(self) -> bool:
        """As "..., then zap" and "..., smoothen the edges" do."""
        scan = self.scan
        first = self.at.start + scan.plays(self.at.start, "and", "then")
        verb = next((index for index in self.at if not scan.plays(index, *_OPENERS)), first)
        placed = first > self.at.start or (scan.plays(verb + 1, "the", "pronoun") and verb == first)
        word = scan.words[verb].key if placed else ""
        return placed and verb in self.grounding.unknown and not (word.endswith("ing") or word in JOINING)

    def _orders(self, cue: Cue) -> bool:
        scan, word = self.scan, self.scan.words[cue.at.start]
        opens = scan.only(self.at.start, cue.at.start, *_OPENERS) and word.raw.lower() == word.key
        numbered = any(cue.at.start == q.at.stop or cue.at.stop == q.at.start for q in self.grounding.quantities)
        plain = not self._foreign or not _PLAIN_ORDERS.isdisjoint(cue.intents)
        return plain or opens or numbered or scan.plays(cue.at.stop, "pronoun")

    @property
    def _has_a_field(self) -> bool:
        scan = self.scan
        fields = (m for m in self.grounding.field_mentions if m.at.start in self.at and not scan.is_idle(m.at.start))
        return any(scan.plays(m.at.start - 1, "by") or "_" in m.text or (m.sure and not self._foreign) for m in fields)
