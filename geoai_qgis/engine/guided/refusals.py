"""The requests that no plan on the menu can answer, and what to ask or say instead."""

from __future__ import annotations

from collections.abc import Sequence

from geoai_qgis.engine.ground.questions import compared_words, no_such_field, no_such_layer
from geoai_qgis.engine.guided.clues import grouped_by
from geoai_qgis.engine.guided.menu import Menu
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.text import tr


def refusal(menu: Menu, profiles: Sequence[Profile]) -> str:
    """Why no plan should be tried, if that is so."""
    clues, grounding = menu.clues, menu.clues.grounding
    scan = grounding.scan
    beyond = tr(
        "The catalogue has no operation for “{words}”, and this model may not write code. "
        "Ask in another way, or choose a model that may."
    )
    cue = grounding.cue("unsupported")
    if cue and not ("buffer" in cue.intents and grounding.cue("straight")):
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
    if not menu.options:
        layers = ", ".join(profile.title for profile in profiles[:20])
        return tr("Which layer do you mean, and what should be done with it? In use: {layers}.", layers=layers)
    if all(clues.missing(option.used) for option in menu.options):
        return beyond.format(words=clues.missing(menu.options[0].used)[0])
    return ""
