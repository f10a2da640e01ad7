"""Fields that count the people of an age, so that "residents aged 65 and over" is a field and no comparison."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from geoai_qgis.engine.ground.comparisons import is_numeric
from geoai_qgis.engine.ground.mentions import FieldMention, Quantity, Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import Profile

_AGES = range(4, 101)
_SIDES = {">": {"plus", "up", "over", "older", "above"}, "<": {"under", "u", "below", "lt", "younger"}}


def _is_of(scan: Scan, index: int, *kinds: str) -> bool:
    return 0 <= index < len(scan.words) and not set(kinds).isdisjoint(scan.lexicon.properties.of(scan.words[index].key))


def _counts_that_age(name: str, quantity: Quantity) -> bool:
    keys = name_keys(name)
    if len(quantity.numbers) == 2:  # AGE_0_15
        return tuple(int(key) for key in keys if key.isdigit()) == quantity.numbers
    return f"{quantity.numbers[0]:g}" in keys and not _SIDES.get(quantity.test[:1], set()).isdisjoint(keys)


def find_age_bands(
    scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity], fields: Sequence[FieldMention]
) -> Iterator[FieldMention]:
    for quantity in (q for q in quantities if not q.unit and q.numbers[-1] in _AGES):
        bands = [
            (p.name, f.name) for p in profiles for f in p.fields if is_numeric(f) and _counts_that_age(f.name, quantity)
        ]
        start, stop = quantity.at.start, quantity.at.stop
        # "Over 65 beds" and "a score over 65" are about something else.
        beside = [stop for m in fields if m.at.start == stop] + [start - 1 for m in fields if m.at.stop == start]
        others = (i for i in beside if not _is_of(scan, i, "population", "pupils", "age", "percent"))
        if not bands or next(others, None) is not None:
            continue
        start -= _is_of(scan, start - 1, "age")
        of = start - 2 - scan.plays(start - 2, "the")
        whole = scan.plays(of, "of") and scan.plays(of - 1, "percent")  # "a fifth of the people aged 65 or over"
        start -= _is_of(scan, start - 1, "population", "pupils") and not whole
        stop += _is_of(scan, stop, "population") or (stop < len(scan.words) and scan.words[stop].key == "s")
        bands.sort(key=lambda band: scan.lexicon.says_percent(band[1]) != scan.has_cue("percent"))
        yield FieldMention(range(start, stop), scan.text(range(start, stop)), tuple(bands), sure=True, whole=True)
