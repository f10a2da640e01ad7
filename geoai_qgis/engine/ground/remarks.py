"""What stands beside a request and is no part of it: "..., the vet is coming on Tuesday"."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from geoai_qgis.engine.ground.clause_content import Content
from geoai_qgis.engine.ground.clauses import Clause, Span, clause_at, clauses_of, is_a_seam
from geoai_qgis.engine.ground.small_talk import talk_in

if TYPE_CHECKING:
    from geoai_qgis.engine.ground.grounding import Grounding

#: So many words from an edge of the talk that no mark or joining word bounds, nothing may belong to the request.
_MARGIN = 4


def remarks_in(grounding: Grounding) -> list[Span]:
    """In reading order. They are the tagger's small talk, and the clauses whose content shows them to be remarks."""
    scan = grounding.scan
    if scan.lexicon.language != "en":
        return []
    clauses = list(clauses_of(scan))
    remarks = [clause.span for clause in clauses if len(clauses) > 1 and Content(grounding, clause).is_a_remark]
    remarks = remarks if len(remarks) < len(clauses) else []
    talk = (piece for span in talk_in(scan.request) for piece in _pieces(span, grounding))
    spans = _joined([*remarks, *(clause.span for clause in talk if Content(grounding, clause).is_dispensable)])
    # Of a follow-up, too, something has to be left that asks for anything.
    asking = scan.taken.union(grounding.unknown, *(cue.at for cue in grounding.cues if cue.firm))
    left = any(not any(start <= scan.words[index].start < stop for start, stop in spans) for index in asking)
    return spans if left else remarks


def _pieces(span: Span, grounding: Grounding) -> Iterator[Clause]:
    """The clauses of a stretch of talk. Where nothing bounds it, the tagger may have taken in some of the request."""
    scan, talk = grounding.scan, clause_at(grounding.scan, span)
    if talk is None:
        return
    meant = scan.taken | {index for cue in grounding.cues if cue.firm for index in cue.at}
    meant |= {index for index in talk.at if scan.plays(index, "not", "no")}
    marks = (index + 1 for index in talk.at[:-1] if scan.words[index].kind == "mark")
    for start, stop in pairwise((talk.at.start, *marks, talk.at.stop)):
        seams = [index for index in range(start, stop + 1) if is_a_seam(scan, index)]
        if start not in seams and not meant.isdisjoint(range(start, min(start + _MARGIN, *seams, stop))):
            start = min(seams, default=stop)
        if stop not in seams and not meant.isdisjoint(range(max(stop - _MARGIN, *seams, start), stop)):
            stop = max(seams, default=start)
        if start < stop:
            first = span[0] if start == talk.at.start else scan.words[start].start
            yield Clause(scan, (first, scan.words[stop - 1].end), range(start, stop))


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined
