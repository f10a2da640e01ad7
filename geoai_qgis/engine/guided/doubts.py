"""What a guided answer guessed or left out, and the requests that no plan can answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from geoai_qgis.engine.ground.questions import compared_words, no_such_field, no_such_layer
from geoai_qgis.engine.ground.values import is_marked
from geoai_qgis.engine.ground.words import fold
from geoai_qgis.engine.guided.clues import FIRM, grouped_by
from geoai_qgis.engine.guided.menu import Menu
from geoai_qgis.engine.guided.search import Option
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr


def refusal(menu: Menu, profiles: Sequence[Profile]) -> str:
    """Why no plan should be tried, if that is so."""
    clues, grounding = menu.clues, menu.clues.grounding
    scan = grounding.scan
    beyond = tr(
        "The catalogue has no operation for “{words}”, and this model may not write code. "
        "Ask in another way, or choose a model that may."
    )
    if cue := grounding.cue("unsupported"):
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


def _unlike(words: str, layers: Sequence[str]) -> bool:
    return not any(fold(words)[:5] in fold(layer) for layer in layers)


def doubts(option: Option, menu: Menu) -> Iterator[Finding]:
    clues, grounding = menu.clues, menu.clues.grounding
    scan = grounding.scan
    for words in clues.missing(option.used, FIRM):
        yield Finding(
            "unused_words", "doubt", tr("The request says “{words}”, but the answer does not use it.", words=words)
        )
    for subject in grounding.subjects:
        if (
            subject.head
            and not subject.head.sure
            and not subject.again
            and subject.head.at.start in option.used
            and _unlike(subject.head.text, subject.layers)
        ):
            message = tr("“{words}” was read as {layer}.", words=subject.head.text, layer=", ".join(subject.layers))
            yield Finding("read_as", "note", message)
    if (
        "select {layer} in {other}" in option.phrases
        and option.result
        and option.result.shape.geometry in ("line", "polygon")
    ):
        message = tr("Features that lie only partly inside are included.")
        yield Finding("two_readings", "note", message, follow_up="Only those entirely inside")
    rivals = {field for other in menu.options if other.cost <= option.cost + 0.3 for field in other.guesses}
    for field in option.guesses:
        message = tr("The request names no field for this, so {field} was taken.", field=field)
        yield Finding("guessed_field", "doubt" if len(rivals) > 1 or grounding.unknown else "note", message)
    for index in grounding.unknown:
        word = scan.words[index]
        describes = any(subject.at.start == index + 1 for subject in grounding.subjects)
        describes = describes and scan.plays(index - 1, "the", "one", "from", "in", "no")
        names = is_marked(scan, range(index, index + 1)) or bool(set(scan.lexicon.things.of(word.key)) - {"facility"})
        compound = any(subject.at.stop == index for subject in grounding.subjects)
        if (describes or (names and not compound) or option.phrases == ("copy {layer}",)) and index not in option.used:
            message = tr(
                "Nothing in the data matches “{word}”, so the answer leaves it out.", word=scan.words[index].raw
            )
            yield Finding("unused_words", "doubt", message)
    if option.uncued and any(
        other.uncued and other.cost <= option.cost + 0.3 and other.steps[-1].op != option.steps[-1].op
        for other in menu.options
    ):
        message = tr("The wording leaves open which operation is meant. Check that the steps are the ones you want.")
        yield Finding("guessed_operation", "doubt", message)
