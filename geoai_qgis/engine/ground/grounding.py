"""Matching the words of a request to layers, fields, values and numbers."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from geoai_qgis.engine.ground.comparisons import find_blanks, find_comparisons, find_numbered, find_periods
from geoai_qgis.engine.ground.cues import find_cues, find_new_names
from geoai_qgis.engine.ground.lexicon import lexicon_for
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Filter, LayerMention, Mention, Quantity, Scan, Subject
from geoai_qgis.engine.ground.names import find_fields, find_layers, mend_typos
from geoai_qgis.engine.ground.overlaps import settle
from geoai_qgis.engine.ground.quantities import find_quantities, find_units
from geoai_qgis.engine.ground.questions import question_about
from geoai_qgis.engine.ground.subjects import assemble, join_filters
from geoai_qgis.engine.ground.values import category_words, find_values, words_in_values
from geoai_qgis.engine.ground.words import split
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.operations.units import LENGTHS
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
    units: tuple[str, ...] = ()  # of the whole conversation
    question: str = ""

    def cue(self, *intents: str) -> Cue | None:
        return next((cue for cue in self.cues if not set(intents).isdisjoint(cue.intents)), None)

    @property
    def replaced_from(self) -> int:
        """Where the words begin that name what is being replaced, as in "300 m instead of 500 m"."""
        cue = self.cue("replaced")
        return cue.at.start if cue and cue.at.start > 0 else len(self.scan.words)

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
    scans = [_scan(text) for text in (request, *(answer.request for answer in reversed(history)))]
    units = (quantity.unit for scan in scans for quantity in (*find_quantities(scan), *find_units(scan)))
    grounding = replace(grounding, units=tuple(dict.fromkeys(filter(None, units))))
    return replace(grounding, question=question_about(grounding, profiles, history))


def _scan(request: str) -> Scan:
    words = split(request)
    literal = {index for index, word in enumerate(words) if word.kind in ("file", "crs")}
    return Scan(request, words, lexicon_for(words), literal)


def read_request(request: str, profiles: Sequence[Profile], context: Collection[str] = ()) -> Grounding:
    """One request by itself. `context` names the layers that the conversation is about."""
    scan = _scan(request)
    new_names = find_new_names(scan)
    scan.taken.update(name.at.start for name in new_names if scan.is_new(name.at.start))
    scan.words = mend_typos(scan, profiles, category_words(profiles))
    quantities = find_quantities(scan)
    scan.taken.update(index for q in quantities if q.unit for index in range(q.first, q.at.stop))
    units = find_units(scan)
    layers, fields = find_layers(scan, profiles), find_fields(scan, profiles)
    filters = [
        *find_periods(scan, profiles, fields),
        *find_comparisons(
            scan, profiles, [q for q in quantities if not _counts(q, layers, fields)], _unshadowed(fields, layers)
        ),
        *find_values(scan, profiles, layers, fields),
        *find_numbered(scan, profiles, quantities, layers),
        *find_blanks(scan, fields),
    ]
    firm = [cue for cue in find_cues(scan) if cue.firm]
    mentions = settle(scan, [*layers, *filters, *fields, *quantities, *units, *firm], context)
    mentions = _absorb_generic_nouns(scan, mentions)
    filters = join_filters(scan, profiles, mentions)
    scan.taken.update(index for found in filters for index in found.at)
    field_mentions = [
        m for m in mentions if isinstance(m, FieldMention) and all(m.at.start not in f.at for f in filters)
    ]
    cues = find_cues(scan)
    rest = [_sized(m, cues, scan) for m in mentions if not isinstance(m, Filter | FieldMention)]
    subjects, loose = assemble(scan, sorted((*rest, *filters), key=lambda m: m.at.start), cues, context)
    in_cues = {index for cue in cues for index in cue.at}
    unknown = tuple(index for index in range(len(scan.words)) if scan.is_new(index) and index not in in_cues)
    in_data = words_in_values(profiles, [scan.words[index].key for index in unknown])
    return Grounding(
        scan, tuple(subjects), tuple(loose), tuple(field_mentions), tuple(cues), tuple(new_names), unknown, in_data
    )


def _unshadowed(fields: Sequence[FieldMention], layers: Sequence[LayerMention]) -> list[FieldMention]:
    return [f for f in fields if not any(f.at == layer.at and (layer.sure or not f.sure) for layer in layers)]


def _counts(quantity: Quantity, layers: Sequence[LayerMention], fields: Sequence[FieldMention]) -> bool:
    """Is it a number of features, as in "at least two libraries"?"""
    named = any(field.at.start == quantity.at.stop for field in _unshadowed(fields, layers))
    return not named and any(layer.at.start == quantity.at.stop for layer in layers)


def _absorb_generic_nouns(scan: Scan, mentions: Sequence[Mention]) -> list[Mention]:
    """In "flood areas" and "street segments", the last word only says that they are features."""
    longer = []
    for mention in mentions:
        after = range(mention.at.stop, mention.at.stop + 1)
        asks = any(q.role == "unit" for q in mentions if isinstance(q, Quantity))
        asks |= scan.plays(after.stop, "by") and not any(
            m.at.start == after.stop + 1 for m in mentions if isinstance(m, Quantity)
        )
        if (
            isinstance(mention, LayerMention | Filter)
            and scan.plays(after.start, "generic")
            and scan.free(after)
            and not asks
        ):
            scan.taken.update(after)
            mention = replace(mention, at=range(mention.at.start, after.stop))
        longer.append(mention)
    return longer


def _sized(mention: Mention, cues: Sequence[Cue], scan: Scan) -> Mention:
    """In "a length over 2 km", the quantity is a size and not a distance."""
    if isinstance(mention, Quantity) and mention.unit in LENGTHS and mention.test not in ("", "<="):
        after_word = any(
            "size" in c.intents and "buffer" not in c.intents and scan.only(c.at.stop, mention.at.start, "is")
            for c in cues
        )
        if after_word and not scan.plays(mention.at.stop, "from"):
            return replace(mention, role="size")
    return mention
