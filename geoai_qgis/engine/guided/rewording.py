"""What a small model does before it chooses a plan: it puts a request into words that the data shares."""

from __future__ import annotations

from collections.abc import Iterator

from geoai_qgis.engine.form import Ask
from geoai_qgis.engine.guided.doubts import unmatched
from geoai_qgis.engine.guided.layer_names import with_layer_names
from geoai_qgis.engine.guided.reading import Reading, Swap
from geoai_qgis.engine.guided.synonyms import with_synonyms
from geoai_qgis.engine.guided.translation import Translation, in_english, is_foreign
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr


def reworded(reading: Reading, ask: Ask, synonyms: bool = True) -> tuple[str, tuple[Finding, ...]]:
    """The request as it is to be planned, and what the user should know of that. A clear request costs no call."""
    findings = []
    foreign = is_foreign(reading.grounding)
    if foreign and _gaps(reading) and (translation := in_english(reading, ask)):
        english = reading.of(translation.text)
        if english.request.lower() != reading.request.lower() and _gaps(english) <= _gaps(reading):
            reading, findings = english, list(_about(translation))
    for reword in (with_layer_names, with_synonyms) if synonyms else (with_layer_names,):
        if reading.grounding.scan.lexicon.language == "en":
            reading, swaps = reword(reading, ask)
            findings += map(_finding, swaps)
    if foreign:  # chatter can be told from a condition only by its place in an English sentence, as someone wrote it
        findings += (unmatched(reading.grounding.scan.words[index].raw) for index in reading.grounding.unknown)
    return reading.request, tuple(findings)


def _about(translation: Translation) -> Iterator[Finding]:
    yield Finding("translated", "note", tr("The request was read in English, as: {english}", english=translation.text))
    if not translation.sure:
        yield Finding("guessed_word", "doubt", tr("The translation may have changed a unit or left something out."))


def _finding(swap: Swap) -> Finding:
    message = tr("“{words}” was read as “{other}”.", words=swap.word, other=swap.other)
    return Finding("read_as", "note", message) if swap.sure else Finding("guessed_word", "doubt", message)


def _gaps(reading: Reading) -> int:
    return len(reading.troubles) + len(reading.grounding.unknown)
