"""Requests that get a question instead of a guess. These stop a capable model too, so they fire only when sure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from geoai_qgis.engine.ground.comparisons import is_date, is_numeric
from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.engine.ground.grounding import Grounding


def no_such_layer(word: str, profiles: Sequence[Profile]) -> str:
    layers = ", ".join(profile.title for profile in profiles[:20])
    return tr(
        "No layer in use matches “{word}”. Which do you mean, or can you add it? In use: {layers}.",
        word=word,
        layers=layers,
    )


def no_such_field(word: str, profiles: Sequence[Profile]) -> str:
    fields = ", ".join([field.name for profile in profiles for field in profile.fields if not field.hidden][:30])
    return tr("No field matches “{word}”. Which do you mean? The fields are: {fields}.", word=word, fields=fields)


def compared_words(grounding: Grounding) -> list[int]:
    """Unknown words that stand where a field should: "with a rent over 900", "more than 40 tenants"."""
    scan, thresholds = (
        grounding.scan,
        [quantity.at for quantity in grounding.quantities if quantity.role == "threshold"],
    )
    return [
        index
        for index in grounding.unknown
        for at in thresholds
        if index == at.stop or (scan.only(index + 1, at.start, "is") and scan.plays(index - 1, "one", "the", "has"))
    ]


def _says_what_it_holds(title: str, lexicon: Lexicon) -> bool:
    kinds = {kind for key in name_keys(title) for kind in lexicon.things.of(key)}
    return "facility" not in kinds and bool(kinds or re.fullmatch("[a-z]{4,}s", title.lower()))


def question_about(grounding: Grounding, profiles: Sequence[Profile], history: Sequence[Answer]) -> str:
    scan = grounding.scan
    named = [profile for profile in profiles if profile.name in grounding.layers] or profiles
    earlier = " ".join(answer.program.code for answer in history if answer.program).lower()
    descriptions = {key for profile in profiles for key in name_keys(profile.description)}
    # A layer with a name such as `tl_2020_rd` could hold anything, and then the model's guess is worth having.
    all_understood = all(
        profile.name in grounding.layers
        or profile.geometry == "none"
        or _says_what_it_holds(profile.title, scan.lexicon)
        for profile in profiles
    )
    for index in grounding.unknown:
        word = scan.words[index]
        if word.key in descriptions or word.raw.lower() in earlier or word.key in grounding.in_data:
            continue
        made = any(scan.plays(before, "creates") for before in range(index))
        a_name = word.kind == "quoted" or "_" in word.raw
        if not made and (
            "_" in word.raw
            or (scan.plays(index + 1, "field") and scan.plays(index - 1, "the", "by"))
            or (scan.plays(index - 1, "field") and (a_name or scan.plays(index - 2, "the", "by")))
        ):
            is_layer = scan.plays(index + 1, "layer") or not grounding.layers
            return no_such_layer(word.raw, profiles) if is_layer else no_such_field(word.raw, named)
        countless = grounding.layers and not any(
            is_numeric(field) or is_date(field) for profile in named for field in profile.fields
        )
        if (
            index in compared_words(grounding)
            and countless
            and all_understood
            and not earlier
            and len(grounding.subjects) == 1
        ):
            return no_such_field(word.raw, named)
        describes = any(subject.at.start == index + 1 for subject in grounding.subjects)
        compound = any(subject.at.start < index <= subject.at.stop for subject in grounding.subjects) or scan.plays(
            index + 1, "field"
        )
        a_thing = bool(set(scan.lexicon.things.of(word.key)) - {"facility"}) and not scan.lexicon.properties.of(
            word.key
        )
        a_thing &= not scan.plays(index + 1, "the")  # "dump the rest into a layer"
        called_layer = scan.plays(index + 1, "layer") and scan.plays(index - 1, "the") and not made
        if (a_thing or called_layer) and all_understood and not describes and not compound:
            return no_such_layer(word.raw, profiles)
    near = grounding.cue("near")
    distances = grounding.units or any(quantity.numbers for quantity in grounding.quantities)
    if near and not distances and not grounding.cue("nearest", "unsupported", "min", "max"):
        return tr("What distance does “{word}” stand for? Give a distance, such as “within 500 m”.", word=near.text)
    return ""
