"""Coordinate systems that a request calls by name."""

from __future__ import annotations

import re

import pyproj

_CODES = {"wgs ?84": 4326, "(?:web|pseudo)[ -]?mercator": 3857, "british national grid": 27700, "nad ?83": 4269}
_DATUMS = {"wgs84": "WGS 84", "nad83": "NAD83", "nad27": "NAD27", "etrs89": "ETRS89"}
_UTM = r"(?:(?P<datum>wgs ?84|nad ?83|nad ?27|etrs ?89)[ /]+)?utm(?: zone)? ?(?P<zone>\d\d?) ?(?P<half>n|s|north|south)"
_TARGET = re.compile(
    r"(?i)\b(?:re-?project|project|transform|convert|crs|projection|coordinate system)\w*\b.* (?:to|into) (?:the )?"
    rf"(?P<name>{_UTM}|{'|'.join(_CODES)})(?=\s*(?:[,.!?]|$)| and\b| then\b| please\b)"
)


def named_crs(request: str) -> tuple[range, int] | None:
    """Where the request names the system to convert to, as in "project it to Web Mercator", and its EPSG code."""
    if not (match := _TARGET.search(request)):
        return None
    if match["zone"]:
        datum = _DATUMS[(match["datum"] or "wgs84").lower().replace(" ", "")]
        code = _code_of(f"{datum} / UTM zone {int(match['zone'])}{match['half'][0].upper()}")
    else:
        code = next(code for name, code in _CODES.items() if re.fullmatch(name, match["name"], re.IGNORECASE))
    return (range(*match.span("name")), code) if code else None


def _code_of(name: str) -> int | None:
    try:
        crs = pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        return None
    return crs.to_epsg() if crs.name == name else None  # PROJ also takes a name that is only similar
