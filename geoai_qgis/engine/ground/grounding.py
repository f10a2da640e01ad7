"""Matching the words of a request to layers, fields, values and numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any

from geoai_qgis.engine.ground.asides import blanked, occasions, reasons
from geoai_qgis.engine.ground.cues import find_cues, find_new_names
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Mention, Quantity, Scan, Subject
from geoai_qgis.engine.ground.quantities import find_quantities, find_units
from geoai_qgis.engine.ground.questions import question_about
from geoai_qgis.engine.ground.rewording import nouns_of_the_data, paraphrased, without_typos
from geoai_qgis.engine.ground.scanning import find_mentions, scan_of
from geoai_qgis.engine.ground.subjects import assemble
from geoai_qgis.engine.ground.value_index import words_in_values
from geoai_qgis.engine.ground.values import is_marked
from geoai_qgis.engine.ground.whole_area import is_whole_area
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Answer


@dataclass(frozen=True)
class Grounding:
    scan: Scan
    subjects: tuple[Subject, ...]
    quantities: tuple[Quantity, ...]  # those that are not part of a subject
    field_mentions: tuple[FieldMention, ...]  # the same
    cues: tuple[Cue, ...]
    new_names: tuple[Mention, ...]
    unknown: tuple[int, ...]  # the words that nothing explains
    in_data: frozenset[str]  # those of them that occur in some value
    context: tuple[str, ...] = ()  # the layers that the conversation is about
    background: tuple[str, ...] = ()  # clauses that only give a reason, and were not read
    units: tuple[str, ...] = ()  # of the whole conversation
    question: str = ""

    def cue(self, *intents: str) -> Cue | None:
        return next((cue for cue in self.cues if not set(intents).isdisjoint(cue.intents)), None)

    @property
    def needs_translating(self) -> bool:
        """Is it in another language than English, with words that the data does not share?"""
        return self.scan.lexicon.language != "en" and bool(self.unknown)

    @property
    def asks_for_those_that_touch(self) -> bool:
        """ "The tracts that touch the river" are whole tracts."""
        touching = (cue.at.start for cue in self.cues if cue.firm and "touch" in cue.intents)
        return any(self.scan.plays(start - back, "relative") for start in touching for back in (1, 2))

    @property
    def replaced_from(self) -> int:
        """Where the words begin that name what is being replaced, as in "300 m instead of 500 m"."""
        cue = self.cue("replaced")
        if cue and cue.at.start > 0:
            return cue.at.start
        words = len(self.scan.words)
        for new, old in pairwise(self.quantities):  # "miles, not km"
            contrast = self.scan.only(new.at.stop, old.at.start, "comma", "not") and self.scan.plays(
                old.at.start - 1, "not"
            )
            words = old.at.start - 1 if contrast and not old.test else words
        return words

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(layer for subject in self.subjects for layer in subject.layers))

    @property
    def fields(self) -> tuple[tuple[str, str], ...]:
        filtered = ((r.layer, r.condition.field) for s in self.subjects for f in s.filters for r in f.readings)
        return tuple(
            dict.fromkeys((*filtered, *(field for mention in self.field_mentions for field in mention.fields)))
        )

    @property
    def values(self) -> tuple[tuple[str, str, Any], ...]:
        """The values of text fields that the request names, as the data spells them."""
        readings = (reading for subject in self.subjects for found in subject.filters for reading in found.readings)
        return tuple(dict.fromkeys((r.layer, r.condition.field, value) for r in readings for value in r.named))

    @property
    def masked(self) -> str:
        """The request with its particulars blanked out, so that it can be compared with requests on other data."""
        labels: dict[int, str] = {}
        for label, mentions in (("FIELD", self.field_mentions), ("LAYER", self.subjects)):
            labels |= {index: label for mention in mentions for index in mention.at}
        for quantity in self.quantities:
            labels |= dict.fromkeys(
                range(max(quantity.first, quantity.at.start), quantity.at.stop), quantity.role.upper()
            )
        words = [labels.get(index, word.key) for index, word in enumerate(self.scan.words)]
        return " ".join(
            word for index, word in enumerate(words) if index not in labels or word != words[index - 1] or not index
        )


def ground(request: str, profiles: Sequence[Profile], history: Sequence[Answer] = ()) -> Grounding:
    last = next((answer.program for answer in reversed(history) if answer.program), None)
    grounding = read_request(request, profiles, [source.layer for source in last.inputs] if last else ())
    scans = [scan_of(text) for text in (request, *(answer.request for answer in reversed(history)))]
    units = (quantity.unit for scan in scans for quantity in (*find_quantities(scan), *find_units(scan)))
    grounding = replace(grounding, units=tuple(dict.fromkeys(filter(None, units))))
    return replace(grounding, question=question_about(grounding, profiles, history))


def read_request(request: str, profiles: Sequence[Profile], context: Collection[str] = ()) -> Grounding:
    """One request by itself. `context` names the layers that the conversation is about."""
    grounding = _read(request, profiles, context)
    spans = [span for span in reasons(request) if not _asks_something(grounding, span)]
    spans += [
        span
        for span in occasions(request)
        if _is_occasion(grounding, span) and all(span[1] <= start or stop <= span[0] for start, stop in spans)
    ]
    plain = reduce(blanked, spans, request)
    if spans and plain.strip(" .?!,") and ((rest := _read(plain, profiles, context)).subjects or context):
        return replace(
            rest, background=tuple(re.sub(r"^[, ]+|, so $|[ :.—–-]+$", "", request[slice(*span)]) for span in spans)
        )
    return grounding


def _asks_something(grounding: Grounding, span: tuple[int, int]) -> bool:
    """Does this stretch hold an order, a measure, a layer that the rest does not name, or a plain condition?"""
    scan = grounding.scan
    inside = {index for index, word in enumerate(scan.words) if span[0] <= word.start < span[1]}
    elsewhere = {layer for s in grounding.subjects if s.at.start not in inside for layer in s.layers}
    elsewhere.update(grounding.context)
    if any(
        cue.at.start in inside and cue.firm and {"count", "mean", "centroid", "buffer"} & set(cue.intents)
        for cue in grounding.cues
    ):
        return True
    if any(q.at.start in inside and (q.unit or q.test) for q in grounding.quantities):
        return True
    for subject in (subject for subject in grounding.subjects if not inside.isdisjoint(subject.at)):
        repeated = not elsewhere.isdisjoint(subject.layers)
        filters = [f for f in subject.filters if f.at.start in inside and f.readings[0].condition.test != "during"]
        named = subject.head and subject.head.sure and subject.head.at.start in inside
        marked = any(is_marked(scan, range(index, index + 1)) for found in filters for index in found.at)
        if (named and not repeated) or marked or (filters and (repeated or subject.head)):
            return True
    return False


def _is_occasion(grounding: Grounding, span: tuple[int, int]) -> bool:
    """Does this stretch have words from outside the data, and name nothing that the rest could need?"""
    scan = grounding.scan
    inside = {index for index, word in enumerate(scan.words) if span[0] <= word.start < span[1]}
    outside = [subject for subject in grounding.subjects if subject.at.start not in inside]
    unknown = inside.intersection(grounding.unknown)
    if not outside or _asks_something(grounding, span) or any(scan.words[i].key in grounding.in_data for i in unknown):
        return False
    ordered = any(cue.firm and cue.at.start in inside and cue.at.start <= min(inside) + 1 for cue in grounding.cues)
    named = any(m.sure and m.at.start in inside and not scan.is_idle(m.at.start) for m in grounding.field_mentions)
    numbered = any(scan.words[index].kind == "number" for index in inside) and span[1] < len(scan.request)
    # In "Find the otters. They must be near a lake", the first sentence has the subject.
    pointed = any(
        scan.plays(i, "pronoun") or scan.words[i].key == "they"
        for i in range(max(inside, default=0), outside[0].at.start)
    )
    layers = {
        layer for s in grounding.subjects if s.head and s.head.whole and s.at.start in inside for layer in s.layers
    }
    own = not layers <= {layer for subject in outside for layer in subject.layers}
    asks = scan.plays(min(inside, default=0), "asks", "which")
    misleads = len(unknown) > 1 or not inside.isdisjoint(scan.taken) or len(inside) > 4
    return misleads and not (ordered or named or numbered or pointed or own or asks)


def _glossed(scan: Scan) -> set[int]:
    """Words that the request itself translates into the data's, as "firs" in "firs (Abies)"."""
    opening = (index for index, word in enumerate(scan.words) if word.key == "(" and index + 1 in scan.taken)
    return {index - back for index in opening for back in (1, 2)}


def _read(request: str, profiles: Sequence[Profile], context: Collection[str]) -> Grounding:
    scan = scan_of(request)
    scan = scan_of(request, paraphrased(scan, profiles))
    scan.lexicon = scan.lexicon.with_nouns(nouns_of_the_data(scan, profiles))
    new_names = find_new_names(scan)
    scan.taken.update(name.at.start for name in new_names if scan.is_new(name.at.start))
    scan.words = without_typos(scan, profiles)
    mentions = find_mentions(scan, profiles, context)
    cues = find_cues(scan)
    fields = tuple(mention for mention in mentions if isinstance(mention, FieldMention))
    subjects, loose = assemble(
        scan, [mention for mention in mentions if mention not in fields], cues, context, profiles
    )
    in_cues = {index for cue in cues for index in cue.at}
    explained = in_cues | _glossed(scan) | {index for index in range(len(scan.words)) if is_whole_area(scan, index)}
    explained |= {index for index, word in enumerate(scan.words) if scan.lexicon.is_idle_form(word.key)}
    starts = {scan.words[index].start for index in scan.taken}  # the words of one paraphrase share their place
    explained |= {index for index, word in enumerate(scan.words) if word.start in starts}
    unknown = tuple(index for index in range(len(scan.words)) if scan.is_new(index) and index not in explained)
    in_data = words_in_values(profiles, [scan.words[index].key for index in unknown])
    return Grounding(
        scan, tuple(subjects), tuple(loose), fields, tuple(cues), tuple(new_names), unknown, in_data, tuple(context)
    )
