"""Operations that a request asks for by what it says of a field: that it exceeds another, repeats, or should go."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import BOUNDS, Cue, FieldMention, Scan

_SHARING = ("same", "share", "sharing", "reuse", "repeated", "duplicate", "duplicated")
_AFTER_A_SELECTION = ("discard", "highlight", "zoom", "duplicates", "dedupe", "count")
_DOING_WITHOUT = ("lose", "strip", "ditch", "omit", "exclude", "excluding", "except", "minus", "without", "not")


@dataclass(frozen=True)
class Contest:
    """Two fields, and how the first must compare with the second."""

    first: FieldMention
    second: FieldMention
    test: str
    at: range  # of the words that compare


def contests(grounding: Grounding) -> Iterator[Contest]:
    """ "Costs above the income", and "more guests than beds"."""
    scan, table = grounding.scan, grounding.scan.lexicon.before_number
    layers = {subject.head.at for subject in grounding.subjects if subject.head and subject.head.sure}
    for first, second in pairwise(m for m in grounding.field_mentions if m.at not in layers):
        stop = second.at.start - scan.plays(second.at.start - 1, "the")
        if stop == first.at.stop + 1 and scan.plays(first.at.stop, "than") and first.at.start:
            at = range(first.at.start - 1, first.at.start)
            tests = table.ending((scan.words[at.start], scan.words[first.at.stop]), 2)[1]
        else:
            length, tests = table.ending(scan.words, stop)
            at = range(stop - length, stop)
            tests = tests if at.start >= first.at.stop and scan.only(first.at.stop, at.start, "is", "filler") else ()
        if not (len(at) == 1 and scan.plays(at.start, "in")) and (
            test := next((test for test in tests if test in BOUNDS), "")
        ):
            yield Contest(first, second, test, at)


def cues_of_fields(grounding: Grounding) -> Iterator[Cue]:
    scan = grounding.scan
    for contest in contests(grounding):
        yield Cue(contest.at, scan.text(contest.at), ("compared",), True)
    orders = [cue for cue in grounding.cues if cue.firm]
    only_selects = all(not set(cue.intents).isdisjoint(_AFTER_A_SELECTION) for cue in orders)
    for mention in grounding.field_mentions:
        before = mention.at.start - 1 - scan.plays(mention.at.start - 1, "the", "one")
        at = range(before, before + 1)
        if only_selects and repeats(mention, scan):
            yield Cue(at, scan.text(at), ("dedupe" if grounding.cue("discard", "dedupe") else "duplicates",), True)
        before -= before > 0 and scan.words[before].key in ("need", "want")
        at = range(before, before + 1)
        if before >= 0 and scan.words[before].key in _DOING_WITHOUT and _are_columns(mention, grounding):
            yield Cue(at, scan.text(at), ("drop",), True)


def repeats(mention: FieldMention, scan: Scan) -> bool:
    """As in "wells that share a permit". Not in "the same owner as Elm Farm", nor in "same depth for the drains"."""
    before = mention.at.start - 1 - scan.plays(mention.at.start - 1, "the", "one")
    last = all(index < mention.at.stop for index in scan.taken)
    return before > 0 and scan.words[before].key in _SHARING and before not in scan.taken and last


def _are_columns(mention: FieldMention, grounding: Grounding) -> bool:
    """As in "the owner and phone columns". In "without an owner tag", the value is what is missing."""
    scan, stop = grounding.scan, mention.at.stop
    for later in grounding.field_mentions:
        stop = later.at.stop if later.at.start > stop and scan.only(stop, later.at.start, "and", "comma") else stop
    return scan.plays(stop, "field") and scan.words[stop].key != "tag" and not scan.plays(mention.at.start - 1, "one")
