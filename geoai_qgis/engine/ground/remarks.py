"""Clauses that stand beside a request and are no part of it: "..., the vet is coming on Tuesday".

Their words match the data or an operation now and then, but loosely, and among words that match nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from geoai_qgis.engine.ground.mentions import Filter, Subject
from geoai_qgis.engine.ground.values import is_marked

if TYPE_CHECKING:
    from geoai_qgis.engine.ground.grounding import Grounding

Span = tuple[int, int]

_BREAK = re.compile(
    r"""(?ix) [.!?]+(?=\s|$) | [,;:](?!\d) | [()—–] | \ -\ 
      | (?=\ (?:because|cos|cuz|coz|in\ case|so\ (?:that\ )?(?:I|we|they|nobody|people))\b)
      | (?:(?<=\ asking)|(?<=\ asked)|(?<=\ to\ know)|\ so)(?=\ (?:what|which|how|where|can|could)\b)
      | (?<=\w)(?<!\bits)(?<!\bis)(?<!['’]s)(?=\ for\ (?:the|an?|my|our|some)\ [^.!?,;:]+[.!?]?$)"""
)
#: A clause that opens so is a reason whatever follows.
_REASON = re.compile(
    r"(?i)(?:because|cos|cuz|coz|in case|so (?:that )?(?:I|we) can|(?:it|this|that)(?:['’]?s| is) for)\b"
)
#: Words that tie a clause to the features that are asked for.
_TIES = re.compile(
    r"""(?ix)
      ^(?:only|just|except|exclud\w*|ignor\w*|skip\w*|without|minus|not|none|nothing|no|unless|if|provided|preferably
         |ideally|specifically|i\.e|namely|make\ sure|must|should|has\ to|have\ to|needs?\ to\ be|they|each|all|any\w*
         |every\w*|those|these|with|whose|where|which|that\ (?:are|have|has|is)|by|per|as|in|inside|within|or|from|using|find|show|select|list|take|get|give)\b
    | \b(?:ones|I\ mean|I\ meant)\b | \b(?:only|too|instead|as\ well)$
    | \b(?:I|we)\ (?:only|just)\b | \b(?:I|we)(?:['’]m|['’]re|\ am|\ are)\ (?:only|just|after|looking|interested)\b
    """
)
#: Tells what other people do or want, or why something will not do.
_GOSSIP = re.compile(
    r"""(?ix)\b(?: asking | asked | boss | manager | client | waiting | gonna | gotta | ugh | sorry | thinking
      | (?:ca|wo|need)n['’]?t | (?<=\w\ )(?<!\bI\ )(?<!\bwe\ )(?<!you\ )(?<!just\ )(?<!only\ )(?:wants?|says?) )\b"""
)
_SPEAKS = re.compile(r"(?i) (?:wants?|says?|asked|(?:is |are )?asking)\b")
_POINTS_BACK = re.compile(r"(?i)(?<!are )(?<!is )\bthere\b|\bin (?:his|her|that)\b")
_LEAD = re.compile(r"(?i)(?:(?:and|but|so|then|oh|ok|okay|also|well|like|please)\b ?)*")
#: Says that something is of no concern.
_WAIVER = re.compile(
    r"(?i)\b(?:(?:do(?:es)?n['’]?t|do(?:es)? not) (?:matter|ask|worry)|(?:is|are) (?:fine|ok|okay)|no (?:worries|pressure))\b"
)


def remarks_in(grounding: Grounding) -> list[Span]:
    clauses = list(_clauses(grounding))
    remarks = [clause for clause in clauses if clause.is_remark]
    return [clause.span for clause in remarks] if len(remarks) < len(clauses) else []


def _clauses(grounding: Grounding) -> Iterator[_Clause]:
    scan, start = grounding.scan, 0
    within = {at for word in scan.words if word.kind != "mark" for at in range(word.start + 1, word.end)}
    breaks = [match.span() for match in _BREAK.finditer(scan.request) if match.start() not in within]
    for stop, after in (*breaks, (len(scan.request), 0)):
        if at := [index for index, word in enumerate(scan.words) if start <= word.start < stop]:
            yield _Clause(grounding, (start, stop), range(at[0], at[-1] + 1))
        start = after


@dataclass(frozen=True)
class _Clause:
    grounding: Grounding
    span: Span
    at: range

    @cached_property
    def is_remark(self) -> bool:
        scan = self.grounding.scan
        text = scan.request[slice(*self.span)].strip()
        if self._is_a_contrast:
            return True
        if len(self.at) < 2 or self._has_a_measure or self._has_a_subject or self._corrects:
            return False
        if _REASON.match(text):
            return True
        if (
            self._has_an_order
            or self._has_a_field
            or any(scan.words[i].key in self.grounding.in_data for i in self._foreign)
        ):
            return False
        if _WAIVER.search(text):
            return True
        tied = _TIES.search(text[_LEAD.match(text).end() :])  # type: ignore[union-attr]
        return bool(self._foreign) and not tied and not self._is_mid_phrase

    @cached_property
    def _foreign(self) -> list[int]:
        """Words that have no part in a request: unknown ones, loose likenesses and gossip."""
        grounding, scan = self.grounding, self.grounding.scan
        loose = [m.at.start for m in grounding.field_mentions if len(m.at) == 1 and not m.sure]
        loose = [index for index in loose if not scan.is_idle(index)]
        said = (match.start() for match in _GOSSIP.finditer(scan.request))
        told = {index for at in said for index in self.at if scan.words[index].start == at}
        return sorted(set(self.at).intersection((*grounding.unknown, *told, *(loose if len(self.at) > 3 else ()))))

    @property
    def _is_a_contrast(self) -> bool:
        """In "the oaks (not the elms)", it only rules out what is ruled out already."""
        grounding = self.grounding
        ours = [subject for subject in grounding.subjects if subject.at.start in self.at]
        wanted = [
            reading
            for subject in grounding.subjects
            for found in (subject.filters if subject.at.start < self.at.start and not subject.negated else ())
            for reading in found.readings[:1]
            if found.at.stop <= self.at.start and reading.condition.test in ("=", "in")
        ]
        fields = {(reading.layer, reading.condition.field) for reading in wanted}
        values = {value for reading in wanted for value in reading.named}
        others = [found.readings[0] for subject in ours for found in subject.filters]
        return (
            grounding.scan.words[self.at.start].raw.lower() == "not"
            and bool(ours)
            and all(s.filters and grounding.scan.only(self.at.start + 1, s.at.start, "the") for s in ours)
            and all((r.layer, r.condition.field) in fields and r.named and values.isdisjoint(r.named) for r in others)
            and not (self._has_a_measure or self._foreign)
        )

    @property
    def _is_mid_phrase(self) -> bool:
        """The words before it break off, as in "wells that are, frankly speaking, dry"."""
        scan, before = self.grounding.scan, self.at.start - 1
        return scan.plays(before, "comma") and scan.plays(before - 1, "is", "the", "one", "in", "from", "has", "and")

    @property
    def _corrects(self) -> bool:
        cues = (cue for cue in self.grounding.cues if cue.at.start in self.at)
        changes = any({"instead", "afresh", "reverse", "widen"} & set(cue.intents) for cue in cues)
        return bool(self.grounding.context) and changes

    @property
    def _has_a_measure(self) -> bool:
        grounding, scan = self.grounding, self.grounding.scan
        others = [q for q in grounding.quantities if q.at.start not in self.at]
        for quantity in (*grounding.quantities, *(size for s in grounding.subjects for size in s.sizes)):
            if quantity.at.start not in self.at:
                continue
            denied = any(scan.plays(index, "not") for index in self.at)
            if quantity.role == "unit" and denied and any(other.role == "unit" for other in others):
                continue
            if (
                quantity.role == "unit"
                and quantity.at.start - 1 in grounding.unknown
                and not quantity.text.endswith("s")
            ):
                continue  # "a staging yard"
            timed = scan.words[quantity.at.start - 1].key in ("at", "by", "in") and quantity.at.stop == self.at.stop
            if quantity.unit or quantity.test or not (self._foreign and (timed or len(self._foreign) > 1)):
                return True
        return False

    @property
    def _has_a_subject(self) -> bool:
        subjects = self.grounding.subjects
        heads = (s for s in subjects if s.head and s.head.at.start in self.at)
        filters = (found for s in subjects for found in s.filters if found.at.start in self.at)
        named = any(self._names_a_layer(s) and not self._speaks(s.at) for s in heads)
        return named or any(self._is_a_condition(found) and not self._speaks(found.at) for found in filters)

    def _speaks(self, at: range) -> bool:
        """As "the county" does in "the county wants to know"."""
        following = self.grounding.scan.request[self.grounding.scan.words[at.stop - 1].end :]
        return bool(_SPEAKS.match(following)) and not self.grounding.scan.plays(at.start - 1, "link", "in", "from")

    def _names_a_layer(self, subject: Subject) -> bool:
        head, grounding = subject.head or subject, self.grounding
        elsewhere = {layer for s in grounding.subjects if s.at.start not in self.at for layer in s.layers}
        plural = grounding.scan.words[head.at.stop - 1].raw.lower().endswith("s")
        if head.at.stop in self._foreign and not plural:
            return False  # "the tree officer"
        if not elsewhere.isdisjoint(subject.layers):
            return len(self._foreign) < 2 or subject.at.start - 1 in self._foreign
        return (
            not elsewhere
            or len(self._foreign) < 2
            or bool(subject.head and (subject.head.whole or (subject.head.sure and plural)))
        )

    def _is_a_condition(self, found: Filter) -> bool:
        grounding, best = self.grounding, found.readings[0]
        outside = (f for s in grounding.subjects for f in s.filters if f.at.start not in self.at)
        if any(f.readings[0].condition == best.condition for f in outside):
            return False
        marked = any(is_marked(grounding.scan, range(index, index + 1)) for index in found.at)
        marked |= bool(_POINTS_BACK.search(grounding.scan.request, self.span[1]))
        if not self._foreign or (marked and found.sure):
            return True
        relative = best.condition.test == "during" and not str(best.condition.value)[:1].isdigit()
        if relative:
            return len(self._foreign) < 2
        return found.sure and (found.at.stop not in self._foreign or len(found.at) > 1)

    @property
    def _has_an_order(self) -> bool:
        scan = self.grounding.scan
        for cue in (cue for cue in self.grounding.cues if cue.at.start in self.at and cue.firm):
            opens = all(scan.plays(i, "filler", "and", "then", "break") for i in range(self.at.start, cue.at.start))
            a_noun = scan.words[cue.at.start].raw.lower() != scan.words[cue.at.start].key
            plain = {"count", "mean", "centroid", "buffer", "total", "nearest", "unsupported"} & set(cue.intents)
            plain = plain or any(
                q.at.stop == cue.at.start or q.at.start == cue.at.stop for q in self.grounding.quantities
            )
            if plain or not self._foreign or (opens and not a_noun) or scan.plays(cue.at.stop, "pronoun"):
                return True
        # "..., then zap them": an unknown verb of the last result
        verb = next((i for i in self.at if not scan.plays(i, "filler", "and", "then", "break")), self.at.start)
        if scan.plays(self.at.start + scan.plays(self.at.start, "and", "then"), "creates", "asks", "keeps"):
            return True
        return verb > self.at.start and scan.plays(self.at.start, "and", "then") and verb in self._foreign

    @property
    def _has_a_field(self) -> bool:
        scan = self.grounding.scan
        fields = (m for m in self.grounding.field_mentions if m.at.start in self.at and not scan.is_idle(m.at.start))
        return any(scan.plays(m.at.start - 1, "by") or "_" in m.text or (m.sure and not self._foreign) for m in fields)
