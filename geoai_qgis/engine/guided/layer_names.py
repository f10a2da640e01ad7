"""Layers with names such as `MapPLUTO`. The model says what they hold, and the request shows which is meant.

It sees a layer's name and fields, but not the request, so it does not simply agree with what the user hopes to find.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from geoai_qgis.engine.context.privacy import without_locations
from geoai_qgis.engine.context.templates import render
from geoai_qgis.engine.form import Ask, Prompt
from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.likeness import abbreviates, likeness
from geoai_qgis.engine.ground.spelling import is_english
from geoai_qgis.engine.ground.words import keys, name_keys
from geoai_qgis.engine.guided.doubts import is_inferred
from geoai_qgis.engine.guided.reading import Reading, Swap
from geoai_qgis.engine.layers.profile import Profile

MOST_LAYERS = 3  # for one request; each costs a call
MOST_FIELDS = 6
LONGEST_REPLY = 12  # tokens
_ROW_NUMBERS = ("objectid", "fid", "globalid", "id")


def with_layer_names(reading: Reading, ask: Ask) -> tuple[Reading, list[Swap]]:
    """The request with the names of layers in place of the words that the model has for them."""
    asked: set[str] = set()
    swaps = []
    while len(asked) < MOST_LAYERS and (layer := next((p for p in _suspects(reading) if p.name not in asked), None)):
        asked.add(layer.name)
        scan = reading.grounding.scan
        if at := _called(reading, layer, names := _everyday_names(layer, ask)):
            title = layer.title if layer.title.isidentifier() else f'"{layer.title}"'
            start, end = scan.words[at.start].start, scan.words[at.stop - 1].end
            new = reading.of(reading.request[:start] + title + reading.request[end:])
            if layer.name in _surely_named(new.grounding) and len(new.troubles) <= len(reading.troubles):
                sure = _has_another_sign(reading.grounding, layer, at) or _opens_with(layer, names[0])
                swaps.append(Swap(scan.text(at), layer.title, sure))
                reading = new
    return reading, swaps


def _has_another_sign(grounding: Grounding, layer: Profile, at: range) -> bool:
    """The model also errs, as with "water mains" for SWLK_INV. So the request or the layer's words have to agree."""
    lexicon, said = grounding.scan.lexicon, [grounding.scan.words[index].key for index in at]
    elsewhere = (s for s in grounding.subjects if s.head or any(f.at.start not in at for f in s.filters))
    used = any(layer.name in subject.layers for subject in elsewhere)
    used |= any(m.sure and m.at.start not in at and layer.name in dict(m.fields) for m in grounding.field_mentions)
    parts = {part for name in (layer.title, *(field.name for field in layer.fields)) for part in lexicon.parts(name)}
    short = {part for part in lexicon.parts(layer.title) if len(part) > 2}
    echoed = any(likeness(word, part, lexicon) for word in said for part in parts)
    return (
        used or echoed or any(part.startswith(word[:3]) or abbreviates(part, word) for word in said for part in short)
    )


def _opens_with(layer: Profile, name: tuple[str, ...]) -> bool:
    """ST_CL opens with the first letters of "streets"."""
    first = "".join(name_keys(layer.title)[:1])
    return len(name) == 1 and len(first) > 1 and name[0].startswith(first)


def _everyday_names(layer: Profile, ask: Ask) -> list[tuple[str, ...]]:
    fields = [field.name for field in layer.fields if field.name.lower() not in _ROW_NUMBERS][:MOST_FIELDS]
    messages = render("layer_names", title=without_locations(layer.title), geometry=layer.geometry, fields=fields)
    reply = ask(Prompt(messages, max_tokens=LONGEST_REPLY, partial=True))
    return [name for name in map(keys, reply.split(",")[:2]) if name]  # further ones drift to the fields


def _surely_named(grounding: Grounding) -> set[str]:
    return {layer for s in grounding.subjects if s.head and s.head.sure for layer in s.layers}


def _inferred(grounding: Grounding) -> dict[int, str]:
    """Words that alone stand for a layer, and only as a synonym of one of its values: "streets" for `ARTERIAL`."""
    headed = {layer for subject in grounding.subjects if subject.head for layer in subject.layers}
    filters = (found for subject in grounding.subjects if not subject.head for found in subject.filters)
    loose = (found for found in filters if is_inferred(found) and found.readings[0].layer not in headed)
    return {index: found.readings[0].layer for found in loose for index in found.at}


def _in_doubt(reading: Reading) -> set[int]:
    """The words that may yet name a layer, if the request is in doubt."""
    grounding = reading.grounding
    if not reading.troubles:
        return set()
    heads = (subject.head.at for subject in grounding.subjects if subject.head and not subject.head.sure)
    fields = (mention.at for mention in grounding.field_mentions if not mention.sure)
    refused = (cue.at for cue in grounding.cues if "unsupported" in cue.intents)  # "the watersheds"
    sure = {index for s in grounding.subjects if s.head and s.head.sure for index in s.head.at}
    return {*grounding.unknown, *(index for at in (*heads, *fields, *refused) for index in at)} - sure


def _suspects(reading: Reading) -> Iterator[Profile]:
    """The layers that are worth a call, likeliest first."""
    grounding = reading.grounding
    layers = {p.name: p for p in reading.profiles if p.geometry != "none" and not p.selection_of}
    doubted = _in_doubt(reading)
    names = list(_inferred(grounding).values())
    # "Bus" may be true of all the stops.
    described = (s for s in grounding.subjects if s.head and s.head.at.start - 1 in doubted & set(grounding.unknown))
    names += (name for s in described for name in s.layers if name in layers and _has_an_acronym(layers[name]))
    if any(_is_a_noun(grounding, index) for index in doubted):
        hinted, named = {layer for layer, _ in grounding.fields}, _surely_named(grounding)
        unnamed = (p for p in layers.values() if p.name not in named)
        cryptic = (p.name for p in unnamed if not _says_what_it_holds(p, grounding))
        names += sorted(cryptic, key=lambda name: name not in hinted)
    return (layers[name] for name in names if name in layers)


def _has_an_acronym(layer: Profile) -> bool:
    """Of a layer that is just called `parks`, the model can only invent that they are national parks."""
    return any(part.isalpha() and not is_english(part) for part in name_keys(layer.title))


def _is_a_noun(grounding: Grounding, index: int) -> bool:
    scan, word = grounding.scan, grounding.scan.words[index]
    describes = any(
        subject.head and subject.head.sure and subject.at.start == index + 1 for subject in grounding.subjects
    )
    counted = word.raw.lower() != word.key or scan.plays(index - 1, "the", "one", "by", "no")
    return not describes and (counted or bool(scan.lexicon.things.of(word.key)))


def _says_what_it_holds(layer: Profile, grounding: Grounding) -> bool:
    lexicon = grounding.scan.lexicon
    things = [part for part in lexicon.parts(layer.title) if set(lexicon.things.of(part)) - {"facility", "institution"}]
    last = [part for part in lexicon.parts(layer.title) if part.isalpha()][-1:]
    plural = layer.title.lower().endswith("s") and all(is_english(part) and part not in lexicon.common for part in last)
    return plural or any(part in last or "generic" in lexicon.grammar.of("".join(last)) for part in things)


def _called(reading: Reading, layer: Profile, names: Collection[tuple[str, ...]]) -> range | None:
    """The words of the request that are one of these names, or its end."""
    grounding, scan = reading.grounding, reading.grounding.scan
    own = {index for s in grounding.subjects if s.head and layer.name in s.layers for index in s.head.at}
    open_words = _in_doubt(reading) | {index for index, name in _inferred(grounding).items() if name == layer.name}
    usable = open_words | own | {index for index in range(len(scan.words)) if scan.plays(index, "generic")}
    said = {key for name in names for key in name}
    for stop in (index + 1 for index in sorted(usable) if any(scan.words[index].key == name[-1] for name in names)):
        start = stop - 1
        while start - 1 in usable and scan.words[start - 1].key in said:
            start -= 1
        at = range(start, stop)
        if any(index in open_words and not scan.plays(index, "generic") for index in at) and not own.issuperset(at):
            return at
    return None
