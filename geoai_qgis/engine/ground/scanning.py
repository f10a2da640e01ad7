"""From the words of a request to its mentions, with no two claiming the same word."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from geoai_qgis.engine.ground.ages import find_age_bands
from geoai_qgis.engine.ground.asides import without_remarks
from geoai_qgis.engine.ground.comparisons import (
    find_blanks,
    find_comparisons,
    find_numbered,
    find_stated_sizes,
)
from geoai_qgis.engine.ground.compounds import compounded
from geoai_qgis.engine.ground.cues import find_cues
from geoai_qgis.engine.ground.dates import find_periods, find_years
from geoai_qgis.engine.ground.lexicon import lexicon_for
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Filter, LayerMention, Mention, Quantity, Scan
from geoai_qgis.engine.ground.names import find_fields, find_layers, with_remainders
from geoai_qgis.engine.ground.noun_phrases import coherent
from geoai_qgis.engine.ground.overlaps import settle
from geoai_qgis.engine.ground.quantities import find_quantities, find_units
from geoai_qgis.engine.ground.subjects import join_filters
from geoai_qgis.engine.ground.values import find_values
from geoai_qgis.engine.ground.words import Word, name_keys, split, without_year_range
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.operations.units import LENGTHS


def scan_of(request: str, words: tuple[Word, ...] = ()) -> Scan:
    words = words or split(without_remarks(request))
    literal = {index for index, word in enumerate(words) if word.kind in ("file", "crs")}
    return Scan(request, words, lexicon_for(words), literal)


def find_mentions(scan: Scan, profiles: Sequence[Profile], context: Collection[str]) -> list[Mention]:
    """Layers, filters, fields and quantities in reading order. Their words are marked as taken."""
    quantities = find_quantities(scan)
    scan.taken.update(index for q in quantities if q.unit for index in range(q.first, q.at.stop))
    layers, fields = find_layers(scan, profiles), find_fields(scan, profiles)
    fields = with_remainders(scan, fields, layers)
    for band in find_age_bands(scan, profiles, quantities, fields):
        fields = [band, *(field for field in fields if set(field.at).isdisjoint(band.at))]
        quantities = [quantity for quantity in quantities if quantity.first not in band.at]
    amounts = [quantity for quantity in quantities if not _counts(quantity, layers, fields, scan)]
    in_order = [layer for mention in sorted(layers, key=lambda m: m.at.start) for layer in mention.layers]
    named = [profile for layer in dict.fromkeys((*in_order, *context)) for profile in profiles if profile.name == layer]
    values = find_values(scan, profiles, layers, fields, context)
    valued = {found.readings[0].layer for found in values if found.sure}
    sized = named or [profile for profile in profiles if profile.name in valued]
    candidates = [
        *layers,
        *find_periods(scan, profiles, fields),
        *find_comparisons(scan, profiles, amounts, _unshadowed(fields, layers, scan)),
        *find_stated_sizes(scan, sized if all(p.geometry == "point" for p in sized[:1]) else (), quantities),
        *values,
        *find_years(scan, [*named, *(p for p in profiles if p.name in valued and p not in named)], quantities),
        *find_numbered(scan, profiles, quantities, layers),
        *find_blanks(scan, profiles, fields),
        *fields,
        *quantities,
        *find_units(scan),
        *(cue for cue in find_cues(scan) if cue.firm),
    ]
    geometries = {profile.name: profile.geometry for profile in profiles}
    areas = {name for name, geometry in geometries.items() if geometry == "polygon"}
    winners = compounded(settle(scan, coherent(scan, candidates, areas), context, geometries), scan, areas)
    filters = join_filters(scan, profiles, winners)
    in_filters = {index for found in filters for index in found.at}
    scan.taken |= in_filters
    cues = find_cues(scan)
    others = [_sized(m, cues, scan) for m in winners if not isinstance(m, Filter) and m.at.start not in in_filters]
    mentions = sorted((*others, *filters), key=lambda mention: mention.at.start)
    return [mention for mention in mentions if not _is_echo(mention, mentions, profiles, scan)]


def _is_echo(mention: Mention, mentions: Sequence[Mention], profiles: Sequence[Profile], scan: Scan) -> bool:
    """Does it only repeat something: "the 50 m line" after "within 50 m", or the year in a layer's or field's name?"""
    if isinstance(mention, FieldMention) and scan.words[mention.at.start - 1].key == "(":
        filters = (m for m in mentions if isinstance(m, Filter) and m.at.start < mention.at.start)
        return any((r.layer, r.condition.field) == mention.fields[0] for found in filters for r in found.readings[:1])
    if not isinstance(mention, Quantity) or mention.test:
        return False
    if mention.role == "distance":
        earlier = (m for m in mentions if isinstance(m, Quantity) and m.at.start < mention.at.start)
        same = any((m.numbers, m.unit) == (mention.numbers, mention.unit) for m in earlier)
        return same and scan.words[mention.at.start - 1].key in ("the", "that", "this")
    named = {layer for m in mentions if isinstance(m, LayerMention) for layer in m.layers}
    names = [without_year_range(profile.title) for profile in profiles if profile.name in named]
    names += [r.condition.field for m in mentions if isinstance(m, Filter) for r in m.readings[:1]]
    names += [m.fields[0][1] for m in mentions if isinstance(m, FieldMention)]
    return len(mention.text) == 4 and any(mention.text in name_keys(name) for name in names)


def _unshadowed(fields: Sequence[FieldMention], layers: Sequence[LayerMention], scan: Scan) -> list[FieldMention]:
    """The field mentions that are not better read as a layer."""
    numbered = {index for index, word in enumerate(scan.words) if word.kind == "number"}

    def shadows(layer: LayerMention, field: FieldMention) -> bool:
        compared = field.at.stop in numbered or (field.sure and scan.plays(field.at.stop, "equals"))
        if layer.at == field.at and compared and (not layer.whole or field.sure):
            return layer.sure and field.at.stop in numbered and any(name in layer.layers for name, _ in field.fields)
        named = any(other.sure and other.layers == layer.layers for other in layers)
        named |= any(other.at.stop < field.at.start and field.fields[0][0] in other.layers for other in layers)
        if layer.at == field.at and field.at.start - 1 in numbered and named and not layer.sure:
            return False  # "rail lines with over 25 trains"
        if layer.at == field.at:
            return layer.sure or not (field.sure or field.at.stop in numbered)
        if layer.sure and layer.at.start == field.at.start and layer.at.stop > field.at.stop and not field.sure:
            return True  # "five bus stops" are no `buses_per_hour`
        ends_its_name = layer.at.stop == field.at.stop and layer.at.start < field.at.start
        return layer.sure and ends_its_name and field.at.stop not in numbered

    return [field for field in fields if not any(shadows(layer, field) for layer in layers)]


def _counts(quantity: Quantity, layers: Sequence[LayerMention], fields: Sequence[FieldMention], scan: Scan) -> bool:
    """Is it a number of features, as in "at least two libraries"?"""
    owners = {layer for mention in layers if mention.at.stop <= quantity.first for layer in mention.layers}
    loose = not any(layer.sure for layer in layers if layer.at.start == quantity.at.stop)
    if loose and any(f.at.start == quantity.at.stop and owners.intersection(dict(f.fields)) for f in fields):
        return False  # "estates with over 50 lots", where they have NUM_LOTS
    fields = _unshadowed(fields, layers, scan)
    named = any(f.at.start == quantity.at.stop or (f.sure and f.at.stop == quantity.first) for f in fields)
    return (
        not named
        and not scan.plays(quantity.at.stop - 1, "unit")
        and any(layer.at.start == quantity.at.stop for layer in layers)
    )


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
