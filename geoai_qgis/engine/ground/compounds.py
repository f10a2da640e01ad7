"""Mentions that stand side by side and mean one thing."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Mention, Quantity, Reading, Scan
from geoai_qgis.engine.ground.runs import SMALL
from geoai_qgis.engine.ground.words import keys, name_keys


def compounded(mentions: list[Mention], scan: Scan, areas: Collection[str]) -> list[Mention]:
    """`areas` names the layers of polygons."""
    rules = (
        _with_split_names,
        _with_listed_names,
        _with_layer_words_as_fields,
        _with_compound_layers,
        _with_compound_fields,
        _without_layer_counts,
        _without_verbs,
        _without_repeated_layers,
        _with_nouns_of_fields,
    )
    for rule in rules:
        mentions = rule(mentions, scan)
    mentions = _without_foreign_adjectives(mentions, scan, areas)
    mentions = mentions if scan.has_cue("percent") else _with_agreeing_fields(mentions)  # a share takes two fields
    return [_with_generic_noun(mention, mentions, scan, areas) for mention in mentions]


def _without_foreign_adjectives(mentions: list[Mention], scan: Scan, areas: Collection[str]) -> list[Mention]:
    """A word before a layer's name describes that layer. Another layer's field or value is chance, or a place."""
    heads = {mention.at.start: mention.layers for mention in mentions if isinstance(mention, LayerMention)}
    named = {layer for layers in heads.values() for layer in layers}

    def is_place(found: Filter, reading: Reading) -> bool:
        as_typed = keys(found.text)[:1] == (scan.words[found.at.start].key,)
        return reading.layer in areas and reading.score >= 1 and as_typed

    chance = [
        found
        for found in mentions
        if isinstance(found, Filter)
        and found.at.stop in heads
        and all(r.named and r.layer not in named and not is_place(found, r) for r in found.readings)
    ]
    foreign = [
        m
        for m in mentions
        if isinstance(m, FieldMention) and m.at.stop in heads and not m.sure and named.isdisjoint(dict(m.fields))
    ]
    kept = [mention for mention in mentions if mention not in (*chance, *foreign)]
    freed = {index for mention in (*chance, *foreign) for index in mention.at}
    scan.taken -= freed - {index for mention in kept for index in mention.at}  # so that they are reported as unknown
    return kept


def _with_split_names(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """In "public middle schools", the first and last words are one layer's name."""
    for first, last in pairwise([mention for mention in mentions if isinstance(mention, LayerMention)]):
        close = last.at.start == first.at.stop + 1 and not scan.plays(first.at.stop, *SMALL, "comma")
        if close and not first.sure and set(first.layers) < set(last.layers):
            mentions = [replace(last, layers=first.layers) if m is last else m for m in mentions if m is not first]
    return mentions


def _with_listed_names(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """ "Lakes or ponds" name `lakes_and_ponds` once."""
    for first, last in pairwise([mention for mention in mentions if isinstance(mention, LayerMention)]):
        joint = last.at.start == first.at.stop + 1 and scan.plays(first.at.stop, "and", "or")
        if joint and first in mentions and first.layers == last.layers and first.text.lower() != last.text.lower():
            at = range(first.at.start, last.at.stop)
            both = replace(last, at=at, text=scan.text(at), sure=first.sure or last.sure)
            scan.taken.update(at)
            mentions = [both if m is first else m for m in mentions if m is first or m.at.start not in at]
    return mentions


def _without_layer_counts(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """The "two" of "the two park layers" and of "the overlap of the two" only says how many layers are meant."""
    sizes = {m.at.start: len(m.layers) for m in mentions if isinstance(m, LayerMention)}

    def counts_layers(mention: Mention) -> bool:
        two = isinstance(mention, Quantity) and mention.role == "number" and mention.numbers == (2,)
        alone = mention.at.stop == len(scan.words) or scan.plays(mention.at.stop, "break", "comma", "layer", "result")
        both = sizes.get(mention.at.stop) == 2 or (alone and scan.plays(mention.at.start - 1, "the"))
        return two and both and mention.text.isalpha() and not scan.has_cue("max", "min", "nearest", "farthest")

    return [mention for mention in mentions if not counts_layers(mention)]


def _without_verbs(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """In "fires that burned in May", the verb does not name their layer again."""
    layers = [mention for mention in mentions if isinstance(mention, LayerMention)]
    verbs = [
        last.at
        for first, last in pairwise(layers)
        if first.layers == last.layers
        and last.text.lower().endswith("ed")
        and scan.only(first.at.stop, last.at.start, "relative", "is")
    ]
    return [mention for mention in mentions if mention.at not in verbs]


def _without_repeated_layers(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """In "wells with an inspection score over 9", a second word of `well_inspections` only describes the field."""
    layers = [mention for mention in mentions if isinstance(mention, LayerMention)]
    tests = {(m.at.start, m.readings[0].layer) for m in mentions if isinstance(m, Filter) and not m.readings[0].named}
    repeated = [
        last.at
        for first, last in pairwise(layers)
        if first.layers == last.layers and (last.at.stop, last.layers[0]) in tests and not last.text.endswith("s")
    ]
    return [mention for mention in mentions if mention.at not in repeated]


def _with_nouns_of_fields(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """ "Ferry services" are the features of `ferries`, if its fields are SVC_NAME, SVC_TYPE and so on."""
    for layer in [mention for mention in mentions if isinstance(mention, LayerMention)]:
        noun = next((m for m in mentions if isinstance(m, FieldMention) and m.at.start == layer.at.stop), None)
        own = [name for owner, name in noun.fields if owner in layer.layers] if noun and len(noun.at) == 1 else []
        if noun and not noun.sure and len(own) > 2 and len({name_keys(name)[0] for name in own}) == 1:
            at = range(layer.at.start, noun.at.stop)
            mentions = [replace(m, at=at, text=scan.text(at)) if m is layer else m for m in mentions if m is not noun]
    return mentions


def _with_compound_layers(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """ "Sewer pipes" are one layer, although either word could name one: the surer, or else the first."""
    for first, last in pairwise([mention for mention in mentions if isinstance(mention, LayerMention)]):
        if first.at.stop == last.at.start and first in mentions and not (first.sure and last.sure):
            at = range(first.at.start, last.at.stop)
            both = replace(last if last.sure else first, at=at, text=scan.text(at))
            mentions = [both if m is first else m for m in mentions if m is first or m.at.start not in at]
    return mentions


def _with_layer_words_as_fields(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """Once a layer is named, its word more likely belongs to a field: "roads by highway type", "per street name"."""
    fields = {m.at.start: m for m in mentions if isinstance(m, FieldMention)}
    named: set[str] = set()
    for layer in [mention for mention in mentions if isinstance(mention, LayerMention)]:
        own, following = fields.get(layer.at.start), fields.get(layer.at.stop)
        grouped = scan.plays(layer.at.start - 1 - scan.plays(layer.at.start - 1, "the"), "by", "on")
        into = bool(own) and scan.plays(layer.at.start - 1 - scan.plays(layer.at.start - 1, "the"), "into")
        kind = fields.get(layer.at.start - 2) if scan.plays(layer.at.start - 1, "of") else None
        if own and own.sure and kind and _says_kind(kind, scan):  # "each kind of amenity"
            mentions = [replace(own, at=kind.at) if m is kind else m for m in mentions]
        elif into and not layer.sure and named & set(layer.layers):  # "blocks into their tracts"
            mentions = [mention for mention in mentions if mention is not layer]
        elif grouped and named & set(layer.layers) and (following or (own and (own.sure or not layer.sure))):
            field = own if own and (not following or (own.sure and _says_kind(following, scan))) else following
            at = range(layer.at.start, (following or layer).at.stop)
            both = replace(field or layer, at=at, text=scan.text(at))
            mentions = [both if m is layer else m for m in mentions if m is layer or m.at.start not in at]
        named.update(layer.layers)
    return mentions


def _says_kind(mention: FieldMention, scan: Scan) -> bool:
    return not mention.sure and "type" in scan.lexicon.properties.of(scan.words[mention.at.start].key)


def _with_agreeing_fields(mentions: list[Mention]) -> list[Mention]:
    """A word that could be several fields is the one that the request also names outright."""
    named = {m.fields[0] for m in mentions if isinstance(m, FieldMention) and m.sure}
    return [
        replace(m, fields=tuple(sorted(m.fields, key=lambda f: f not in named)))
        if isinstance(m, FieldMention) and not m.sure
        else m
        for m in mentions
    ]


def _with_compound_fields(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """ "Surface type" and "absentee ballots" are one field each: the surer of the two, or else the first."""
    heads = {mention.at.start for mention in mentions if isinstance(mention, LayerMention)}
    fields = [m for m in mentions if isinstance(m, FieldMention) and m.at.start not in heads]
    for first, last in pairwise(fields):
        kind_of = last.at.start == first.at.stop + 1 and scan.plays(first.at.stop, "of") and _says_kind(first, scan)
        foreign = kind_of and dict(first.fields).keys().isdisjoint(dict(last.fields))
        if (
            (first.at.stop == last.at.start or (kind_of and last.sure) or foreign)
            and first in mentions
            and (first.sure or not scan.is_idle(first.at.start))
            and not scan.plays(first.at.start, "qualifies")
        ):
            at = range(first.at.start, last.at.stop)
            both = replace(last if foreign or (last.sure and not first.sure) else first, at=at, text=scan.text(at))
            scan.taken.update(at)
            mentions = [both if m is first else m for m in mentions if m is not last]
    return mentions


def _names_a_place(scan: Scan, index: int) -> bool:
    """ "Day care centres" asks for no centroids."""
    centre = index < len(scan.words) and scan.words[index].key in ("centre", "center") and index not in scan.taken
    return centre and scan.lexicon.cues.starting(scan.words, index)[0] == 1 and not scan.plays(index + 1, "shape")


def _with_generic_noun(mention: Mention, mentions: Sequence[Mention], scan: Scan, areas: Collection[str]) -> Mention:
    """In "flood areas" and "street segments", the last word only says that they are features."""
    noun = mention.at.stop
    layers = mention.layers if isinstance(mention, LayerMention) else ()
    layers = (mention.readings[0].layer,) if isinstance(mention, Filter) and mention.readings[0].named else layers
    if layers and set(layers).isdisjoint(areas) and _names_a_place(scan, noun):
        scan.taken.add(noun)
        return replace(mention, at=range(mention.at.start, noun + 1))
    if not isinstance(mention, LayerMention | Filter) or not scan.plays(noun, "generic") or noun in scan.taken:
        return mention
    quantities = [quantity for quantity in mentions if isinstance(quantity, Quantity)]
    measured = any(quantity.role == "unit" for quantity in quantities)  # "park area in acres"
    measured |= scan.plays(noun + 1, "by") and all(quantity.at.start != noun + 2 for quantity in quantities)
    made = any(q.role == "distance" and not q.test and 0 <= mention.at.start - q.at.stop <= 1 for q in quantities)
    cut = scan.words[noun].raw.lower() == "land" and any(q.role == "distance" and q.test for q in quantities)
    if measured or made or (cut and isinstance(mention, LayerMention)):  # "1 km school zones", "park land within 1 km"
        return mention
    scan.taken.add(noun)
    if isinstance(mention, Filter) and scan.plays(noun, "ground"):  # "residential land" is no residential road
        mention = replace(mention, readings=tuple(r for r in mention.readings if r.layer in areas) or mention.readings)
    return replace(mention, at=range(mention.at.start, noun + 1))
