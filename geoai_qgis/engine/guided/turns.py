"""A request that gives several orders is carried out one order at a time."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from geoai_qgis.engine.ground.mentions import Cue, Scan

#: What these ask for is done when it can be, wherever it is said.
_UNTIMED = {"join", "parts", "total", "mean", "median", "density", "percent", "entirely"}
_UNTIMED |= {"highlight", "zoom", "color", "label"}
_NO_VERBS = ("touch", "max", "min", "nearest")


def turn_of_each_word(scan: Scan, cues: Sequence[Cue]) -> tuple[int, ...]:
    """A new order begins where a verb follows a comma, a full stop, "and" or "then"."""
    verbs = {cue.at.start for cue in cues if cue.firm and cue.intents[0] not in _NO_VERBS}
    turn, turns = 0, []
    for index, word in enumerate(scan.words):
        verb = (index in verbs and not word.key.endswith(("ed", "ing"))) or scan.plays(index, "asks", "keeps")
        verb |= index in verbs and word.key.endswith("ed") and scan.plays(index - 1, "comma")  # ", clipped to"
        turn += verb and scan.plays(index - 1, "and", "comma", "break")
        turns.append(turn)
    return tuple(turns)


def skips_an_order(turns: Sequence[int], cues: Sequence[Cue], drawn_on: Collection[int], used: Collection[int]) -> bool:
    """Does a step draw on these words while an order before them is still to be carried out?"""
    latest = max((turns[at] for at in drawn_on), default=0)
    waiting = (cue for cue in cues if cue.firm and cue.at.start not in used and not _UNTIMED.issuperset(cue.intents))
    return any(turns[cue.at.start] < latest for cue in waiting)
