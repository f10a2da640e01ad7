"""Units of length and area. A distance is always text with its unit, such as `500 m`."""

from __future__ import annotations

import re

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

LENGTHS = {"m": 1.0, "km": 1000.0, "ft": 0.3048, "mi": 1609.344, "yd": 0.9144, "cm": 0.01, "nmi": 1852.0}
AREAS = {"m2": 1.0, "ha": 1e4, "km2": 1e6, "acre": 4046.8564224, "ft2": 0.09290304, "mi2": 2589988.110336}

UNIT_WORDS = {
    "metre": "m", "meter": "m", "kilometre": "km", "kilometer": "km", "foot": "ft", "feet": "ft", "mile": "mi",
    "yard": "yd", "centimetre": "cm", "centimeter": "cm", "nautical mile": "nmi", "hectare": "ha", "ac": "acre",
}  # fmt: skip
HALF_THE_EQUATOR = 20_037_508.0


def canonical_unit(word: str) -> str | None:
    """The key of `LENGTHS` or `AREAS` for a spelling such as `Metres`, `km²` or `square miles`."""
    word = word.strip().lower().replace("_", " ").replace("²", "2").replace("^", "")
    squared = re.fullmatch(r"(?:square|sq\.?) ?(.+)", word)
    word = squared[1] if squared else word
    word = word.removesuffix("s")
    unit = UNIT_WORDS.get(word, word) + ("2" if squared else "")
    return unit if unit in LENGTHS or unit in AREAS else None


def split_distance(distance: object) -> tuple[float, str]:
    """The number and the canonical unit of a distance."""
    pattern = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?) *([a-z _]+)"
    found = re.fullmatch(pattern, distance.strip().lower()[:60]) if isinstance(distance, str) else None
    unit = canonical_unit(found[2]) if found else None
    if found is None or unit is None or unit not in LENGTHS:
        raise GeoAIError(tr("A distance needs a number and a unit, such as 500 m ({units}).", units=", ".join(LENGTHS)))
    if abs(float(found[1]) * LENGTHS[unit]) > HALF_THE_EQUATOR:
        raise GeoAIError(tr("That distance is more than half way round the Earth. Check its number and unit."))
    return float(found[1]), unit


def metres(distance: str) -> float:
    """A distance such as `150 ft` in metres."""
    number, unit = split_distance(distance)
    return number * LENGTHS[unit]
