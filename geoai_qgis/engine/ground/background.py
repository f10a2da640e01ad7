"""Which of the clauses that look like background really ask for nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from geoai_qgis.engine.ground.asides import occasions, reasons
from geoai_qgis.engine.ground.remarks import Span, remarks_in
from geoai_qgis.engine.ground.values import is_marked

if TYPE_CHECKING:
    from geoai_qgis.engine.ground.grounding import Grounding


def background_of(request: str, grounding: Grounding) -> list[Span]:
    spans = [span for span in reasons(request) if not _asks_something(grounding, _words_in(grounding, span))]
    for span in occasions(request):
        inside = _words_in(grounding, span)
        apart = all(span[1] <= start or stop <= span[0] for start, stop in spans)
        if inside and apart and not _asks_something(grounding, inside) and _is_occasion(grounding, inside):
            spans.append(span)
    for span in remarks_in(grounding):
        if not any(start <= span[0] + 1 and span[1] <= stop for start, stop in spans):
            spans = [other for other in spans if other[0] < span[0] - 2 or other[1] > span[1]] + [span]
    return sorted(spans)


def _words_in(grounding: Grounding, span: Span) -> set[int]:
    return {index for index, word in enumerate(grounding.scan.words) if span[0] <= word.start < span[1]}


def _asks_something(grounding: Grounding, inside: set[int]) -> bool:
    """Does this stretch hold an order, a measure, a layer that the rest does not name, or a plain condition?"""
    scan = grounding.scan
    elsewhere = {layer for s in grounding.subjects if s.at.start not in inside for layer in s.layers}
    elsewhere.update(grounding.context)
    if any(
        cue.at.start in inside and cue.firm and {"count", "mean", "centroid", "buffer"} & set(cue.intents)
        for cue in grounding.cues
    ):
        return True
    if any(q.at.start in inside and (q.unit or q.test) for q in grounding.quantities):
        return True
    outside = [f.readings[0].condition for s in grounding.subjects for f in s.filters if f.at.start not in inside]
    for subject in (subject for subject in grounding.subjects if not inside.isdisjoint(subject.at)):
        repeated = not elsewhere.isdisjoint(subject.layers)
        filters = [f for f in subject.filters if f.at.start in inside and f.readings[0].condition.test != "during"]
        named = subject.head and subject.head.sure and subject.head.at.start in inside
        filters = [found for found in filters if found.readings[0].condition not in outside]
        marked = any(is_marked(scan, range(index, index + 1)) for found in filters for index in found.at)
        if (named and not repeated) or marked or (filters and (repeated or subject.head)):
            return True
    return False


def _is_occasion(grounding: Grounding, inside: set[int]) -> bool:
    """Could these words mislead, while the rest of the request needs none of them?"""
    scan, unknown = grounding.scan, inside.intersection(grounding.unknown)
    rest = [subject for subject in grounding.subjects if subject.at.start not in inside]
    if not rest or (len(unknown) < 2 and inside.isdisjoint(scan.taken) and len(inside) < 5):
        return False
    if len(inside) <= 3 and any(s.filters and s.at.start == min(inside) for s in grounding.subjects):
        return False  # a heading that names the subject: "Potholes: how many in each ward?"
    cues = [cue for cue in grounding.cues if cue.at.start in inside]
    corrects = grounding.context and any({"instead", "afresh"} & set(cue.intents) for cue in cues)
    if corrects or any(cue.firm for cue in cues) or scan.plays(min(inside), "asks", "which"):
        return False
    whole = [s for s in grounding.subjects if s.head and s.head.whole and s.at.start in inside]
    return not (
        {layer for subject in whole for layer in subject.layers} - {layer for s in rest for layer in s.layers}
        or any(m.sure and m.at.start in inside and not scan.is_idle(m.at.start) for m in grounding.field_mentions)
        or any(scan.words[index].key in grounding.in_data for index in unknown)
        or (any(scan.words[index].kind == "number" for index in inside) and max(inside) < rest[-1].at.start)
        # In "We saw otters. They must be near a lake", the first sentence has the subject.
        or any(scan.plays(i, "pronoun") or scan.words[i].key == "they" for i in range(max(inside), rest[0].at.start))
    )
