"""Matching the words of a request to layers, fields, values and numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any

from geoai_qgis.engine.ground.asides import blanked
from geoai_qgis.engine.ground.cues import find_cues, find_new_names
from geoai_qgis.engine.ground.mentions import BOUNDS, Cue, FieldMention, Mention, Quantity, Scan, Subject
from geoai_qgis.engine.ground.quantities import find_quantities, find_units
from geoai_qgis.engine.ground.questions import question_about
from geoai_qgis.engine.ground.remarks import remarks_in
from geoai_qgis.engine.ground.rewording import nouns_of_the_data, paraphrased, without_typos
from geoai_qgis.engine.ground.scanning import find_mentions, scan_of
from geoai_qgis.engine.ground.subjects import assemble
from geoai_qgis.engine.ground.value_index import words_in_values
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
    spans = remarks_in(grounding)
    plain = reduce(blanked, spans, request)
    if spans and plain.strip(" .?!,") and ((rest := _read(plain, profiles, context)).subjects or context):
        clauses = (re.sub(r"^[ ,.;:!?(—–-]+|(?:,? so|[ ,.;:)—–-])+$", "", request[slice(*span)]) for span in spans)
        return replace(rest, background=tuple(clauses))
    return grounding


def _glossed(scan: Scan) -> set[int]:
    """Words that the request itself translates into the data's, as "firs" in "firs (Abies)"."""
    opening = (index for index, word in enumerate(scan.words) if word.key == "(" and index + 1 in scan.taken)
    return {index - back for index in opening for back in (1, 2)}


def _adjectives(scan: Scan, subjects: Sequence[Subject], cues: Sequence[Cue]) -> dict[int, Subject]:
    """Everyday words that describe a layer's features: "green bins", but not "how long roads are" or a style."""
    if scan.has_cue("color", "chart", "highlight"):
        return {}
    phrased = {index for cue in cues if cue.firm or len(cue.at) > 1 for index in cue.at}
    before = {subject.at.start - 1: subject for subject in subjects if subject.head}
    return {
        index: subject
        for index, subject in before.items()
        if scan.plays(index, "limiting")
        and not scan.plays(index - 1, "question")
        and index not in phrased
        and scan.free(range(index - 1, index + 1))
    }


def _limits(scan: Scan, adjective: int, subject: Subject) -> bool:
    """Not if it is about something to be made ("a new parks layer"), or a number defines it ("big parks over 5 ha")."""
    made = scan.plays(adjective, "creates") and scan.plays(adjective - 2, "creates")
    tests = {found.readings[0].condition.test for found in subject.filters}
    numbered = bool(subject.sizes or tests.intersection(BOUNDS))
    return not (made or (numbered and scan.plays(adjective, "graded")))


def _read(request: str, profiles: Sequence[Profile], context: Collection[str]) -> Grounding:
    scan = scan_of(request)
    scan.words = without_typos(scan, profiles, spared=find_new_names(scan))
    scan = scan_of(request, paraphrased(scan, profiles))
    scan.lexicon = scan.lexicon.with_nouns(nouns_of_the_data(scan, profiles))
    new_names = find_new_names(scan)
    scan.taken.update(name.at.start for name in new_names if scan.is_new(name.at.start))
    mentions = find_mentions(scan, profiles, context)
    cues = find_cues(scan)
    fields = tuple(mention for mention in mentions if isinstance(mention, FieldMention))
    subjects, loose = assemble(
        scan, [mention for mention in mentions if mention not in fields], cues, context, profiles
    )
    adjectives = _adjectives(scan, subjects, cues)
    cues = [cue for cue in cues if cue.at.start not in adjectives]  # "large parks" asks for no measure
    in_cues = {index for cue in cues for index in cue.at}
    explained = in_cues | _glossed(scan) | {index for index in range(len(scan.words)) if is_whole_area(scan, index)}
    explained |= {index for index, word in enumerate(scan.words) if scan.lexicon.is_idle_form(word.key)}
    starts = {scan.words[index].start for index in scan.taken}  # the words of one paraphrase share their place
    explained |= {index for index, word in enumerate(scan.words) if word.start in starts}
    new = set(filter(scan.is_new, range(len(scan.words))))
    limiting = {index for index, subject in adjectives.items() if _limits(scan, index, subject)}
    unknown = tuple(sorted((new - explained) | limiting))
    in_data = words_in_values(profiles, [scan.words[index].key for index in unknown])
    return Grounding(
        scan, tuple(subjects), tuple(loose), fields, tuple(cues), tuple(new_names), unknown, in_data, tuple(context)
    )
