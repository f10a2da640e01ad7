"""From the words of a request to its mentions, with no two claiming the same word."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from geoai_qgis.engine.ground.comparisons import find_blanks, find_comparisons, find_numbered, find_periods
from geoai_qgis.engine.ground.cues import find_cues
from geoai_qgis.engine.ground.lexicon import lexicon_for
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Filter, LayerMention, Mention, Quantity, Scan
from geoai_qgis.engine.ground.names import SMALL, find_fields, find_layers
from geoai_qgis.engine.ground.overlaps import settle
from geoai_qgis.engine.ground.quantities import find_quantities, find_units
from geoai_qgis.engine.ground.subjects import join_filters
from geoai_qgis.engine.ground.values import find_values
from geoai_qgis.engine.ground.words import split
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.operations.units import LENGTHS

#: Such an aside changes nothing: blanks and no-data values are left out anyway.
_ASIDE = re.compile(
    r"(?i)(?<=[,(]) ?(?:but |and )?(?:ignor|skip|exclud|omit|leav)[^,.;)]*?"
    r"(?:-9999|unknown|unrated|missing|blank|null|no.?data)[^,.;)]*"
)


def scan_of(request: str) -> Scan:
    words = split(_ASIDE.sub(lambda aside: " " * len(aside[0]), request))
    literal = {index for index, word in enumerate(words) if word.kind in ("file", "crs")}
    return Scan(request, words, lexicon_for(words), literal)


def find_mentions(scan: Scan, profiles: Sequence[Profile], context: Collection[str]) -> list[Mention]:
    """Layers, filters, fields and quantities in reading order. Their words are marked as taken."""
    quantities = find_quantities(scan)
    scan.taken.update(index for q in quantities if q.unit for index in range(q.first, q.at.stop))
    layers, fields = find_layers(scan, profiles), find_fields(scan, profiles)
    amounts = [quantity for quantity in quantities if not _counts(quantity, layers, fields, scan)]
    candidates = [
        *layers,
        *find_periods(scan, profiles, fields),
        *find_comparisons(scan, profiles, amounts, _unshadowed(fields, layers, scan)),
        *find_values(scan, profiles, layers, fields),
        *find_numbered(scan, profiles, quantities, layers),
        *find_blanks(scan, profiles, fields),
        *fields,
        *quantities,
        *find_units(scan),
        *(cue for cue in find_cues(scan) if cue.firm),
    ]
    winners = _with_split_names(settle(scan, candidates, context), scan)
    areas = {profile.name for profile in profiles if profile.geometry == "polygon"}
    winners = [_with_generic_noun(winner, winners, scan, areas) for winner in winners]
    filters = join_filters(scan, profiles, winners)
    in_filters = {index for found in filters for index in found.at}
    scan.taken |= in_filters
    cues = find_cues(scan)
    others = [_sized(m, cues, scan) for m in winners if not isinstance(m, Filter) and m.at.start not in in_filters]
    return sorted((*others, *filters), key=lambda mention: mention.at.start)


def _unshadowed(fields: Sequence[FieldMention], layers: Sequence[LayerMention], scan: Scan) -> list[FieldMention]:
    """The field mentions that are not better read as a layer."""
    numbered = {index for index, word in enumerate(scan.words) if word.kind == "number"}
    return [
        f for f in fields if not any(f.at == m.at and (m.sure or not (f.sure or f.at.stop in numbered)) for m in layers)
    ]


def _counts(quantity: Quantity, layers: Sequence[LayerMention], fields: Sequence[FieldMention], scan: Scan) -> bool:
    """Is it a number of features, as in "at least two libraries"?"""
    named = any(field.at.start == quantity.at.stop for field in _unshadowed(fields, layers, scan))
    return not named and any(layer.at.start == quantity.at.stop for layer in layers)


def _with_split_names(mentions: list[Mention], scan: Scan) -> list[Mention]:
    """In "public middle schools", the first and last words are one layer's name."""
    for first, last in pairwise([mention for mention in mentions if isinstance(mention, LayerMention)]):
        close = last.at.start == first.at.stop + 1 and not scan.plays(first.at.stop, *SMALL, "comma")
        if close and not first.sure and set(first.layers) < set(last.layers):
            mentions = [replace(last, layers=first.layers) if m is last else m for m in mentions if m is not first]
    return mentions


def _with_generic_noun(mention: Mention, mentions: Sequence[Mention], scan: Scan, areas: Collection[str]) -> Mention:
    """In "flood areas" and "street segments", the last word only says that they are features."""
    noun = mention.at.stop
    if not isinstance(mention, LayerMention | Filter) or not scan.plays(noun, "generic") or noun in scan.taken:
        return mention
    quantities = [quantity for quantity in mentions if isinstance(quantity, Quantity)]
    measured = any(quantity.role == "unit" for quantity in quantities)  # "park area in acres"
    measured |= scan.plays(noun + 1, "by") and all(quantity.at.start != noun + 2 for quantity in quantities)
    made = any(q.role == "distance" and not q.test and 0 <= mention.at.start - q.at.stop <= 1 for q in quantities)
    if measured or made:  # "1 km school zones"
        return mention
    scan.taken.add(noun)
    if isinstance(mention, Filter) and scan.plays(noun, "ground"):  # "residential land" is no residential road
        mention = replace(mention, readings=tuple(r for r in mention.readings if r.layer in areas) or mention.readings)
    return replace(mention, at=range(mention.at.start, noun + 1))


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
