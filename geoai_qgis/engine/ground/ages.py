"""Fields that count the people of an age, so that "residents aged 65 and over" is a field and no comparison."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from geoai_qgis.engine.ground.mentions import FieldMention, Quantity, Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import Profile

_OLDEST = 100
_SIDES = {">": {"plus", "up", "over", "older", "above", "p"}, "<": {"under", "u", "below", "lt", "younger"}}


def _is_of(scan: Scan, index: int, *kinds: str) -> bool:
    return 0 <= index < len(scan.words) and not set(kinds).isdisjoint(scan.lexicon.properties.of(scan.words[index].key))


def find_age_bands(
    scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity], fields: Sequence[FieldMention]
) -> Iterator[FieldMention]:
    for quantity in quantities:
        if quantity.unit or len(quantity.numbers) != 1 or quantity.numbers[0] > _OLDEST:
            continue
        age, sides = f"{quantity.numbers[0]:g}", _SIDES.get(quantity.test[:1], set())
        bands = [
            (profile.name, field.name)
            for profile in profiles
            for field in profile.fields
            if field.reads_as in ("integer", "decimal")
            and age in (keys := name_keys(field.name))
            and (
                sides.intersection(keys) or (sides is _SIDES[">"] and _SIDES["<"].isdisjoint(keys) and keys[-1] == age)
            )
        ]
        start, stop = quantity.at.start, quantity.at.stop
        # "Over 65 beds" counts something else.
        if not bands or any(m.at.start == stop and not _is_of(scan, stop, "population", "age") for m in fields):
            continue
        start -= _is_of(scan, start - 1, "age")
        start -= _is_of(scan, start - 1, "population", "pupils")
        stop += _is_of(scan, stop, "population") or (stop < len(scan.words) and scan.words[stop].key == "s")
        shares = any(
            scan.plays(index, "percent") or scan.words[index].key in ("percentage", "share")
            for index in range(len(scan.words))
        )
        bands.sort(
            key=lambda band: shares != any("percent" in scan.lexicon.properties.of(k) for k in name_keys(band[1]))
        )
        yield FieldMention(range(start, stop), scan.text(range(start, stop)), tuple(bands), sure=True, whole=True)
