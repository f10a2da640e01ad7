"""The requests that no plan on the menu can answer, and what to ask or say instead."""

from __future__ import annotations

from collections.abc import Sequence

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Quantity
from geoai_qgis.engine.ground.questions import compared_words, no_such_field, no_such_layer
from geoai_qgis.engine.guided.clues import grouped_by
from geoai_qgis.engine.guided.menu import Menu
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.text import tr


def _unmatched_yardstick(distance: Quantity, grounding: Grounding) -> str:
    """What follows "within 50 m of a", where it is no layer although each word is an everyday one."""
    scan, start = grounding.scan, distance.at.stop + 2
    if not (scan.plays(start - 2, "from") and scan.plays(start - 1, "one") and start < len(scan.words)):
        return ""
    ends = (at for at in range(start + 1, len(scan.words)) if scan.plays(at, "break", "comma", "and", "link"))
    at = range(start, next(ends, len(scan.words)))
    return scan.text(at) if scan.free(at) else ""


def refusal(menu: Menu, profiles: Sequence[Profile]) -> str:
    """Why no plan should be tried, if that is so."""
    clues, grounding = menu.clues, menu.clues.grounding
    scan = grounding.scan
    beyond = tr(
        "The catalogue has no operation for “{words}”, and this model may not write code. "
        "Ask in another way, or choose a model that may."
    )
    cue = grounding.cue("unsupported")
    plain = grounding.cue("straight") or any(
        "rings" in other.intents or (other.firm and other.intents[0] == "buffer") for other in clues.cues
    )
    if cue and not ("buffer" in cue.intents and plain):
        return beyond.format(words=cue.text)
    named = [profile for profile in profiles if profile.name in grounding.layers] or profiles
    for index in grouped_by(grounding):
        if not any(index in option.used for option in menu.options):
            return no_such_field(scan.words[index].raw, named)
    for index in grounding.unknown:
        word, before = scan.words[index], index - 1
        while scan.plays(before, "the", "one"):
            before -= 1
        if index in compared_words(grounding) and not (
            menu.options and menu.options[0].result and menu.options[0].result.added
        ):
            return no_such_field(word.raw, named)
        measured_from = any(
            q.role == "distance" and q.at.stop == before and q.target is None for q in grounding.quantities
        )
        if (measured_from and scan.plays(before, "from")) or not (grounding.subjects or menu.options):
            return no_such_layer(word.raw, profiles)
    for quantity in (q for q in grounding.quantities if q.role == "distance" and q.test and q.target is None):
        if words := _unmatched_yardstick(quantity, grounding):
            return no_such_layer(words, profiles)
    if not menu.options:
        layers = ", ".join(profile.title for profile in profiles[:20])
        return tr("Which layer do you mean, and what should be done with it? In use: {layers}.", layers=layers)
    if all(clues.missing(option.used) for option in menu.options):
        return beyond.format(words=clues.missing(menu.options[0].used)[0])
    return ""
