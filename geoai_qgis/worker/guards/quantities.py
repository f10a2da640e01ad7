"""Whether code converts between the request's units and those of the CRS it measures in."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.worker.guards.source import Source, word_of

_SIZES = {1: LENGTHS, 2: AREAS}
#: Numbers that requests spell out, as in "half a mile".
_SPELT = (0.25, 0.5, 0.75, 1.0)
#: How the name of a variable or column can end, beyond the units' own symbols.
_SUFFIXES = {"sqm": "m2", "sqkm": "km2", "acres": "acre", "hectares": "ha", "miles": "mi", "feet": "ft"}
_DEGREE_LENGTHS = (111.2, 111_200.0, 69.1)  # in kilometres, metres and miles
_PLANAR = {"hypot", "norm", "dist", "cdist", "pdist", "distance_matrix", "KDTree", "cKDTree", "DBSCAN"}
_SPHERICAL = {"cos", "radians", "deg2rad", "haversine", "Geod", "Proj", "Transformer"}
_DEGREES = re.compile(r"\d\s*(°|(decimal )?(degr|grad(os)?\b))|(in|square) degrees", re.I)


def _close(one: float, other: float, tolerance: float = 0.01) -> bool:
    return math.isclose(one, other, rel_tol=tolerance)


class Quantities:
    def __init__(self, request: str, units: Sequence[str], source: Source) -> None:
        self._source = source
        self._units = tuple(units)
        self._numbers = set(_numbers_in(request))
        endings = {word.rpartition("_")[2].lower() for word in source.words if "_" in word}
        self._named_units = tuple(_SUFFIXES.get(ending, ending) for ending in endings)
        self.in_degrees = not units and bool(_DEGREES.search(request))
        #: The code takes a degree for a fixed length, with no allowance for the latitude.
        self.fixes_the_degree = "cos" not in source.words and any(
            _close(number, degree, 0.005) for number in source.numbers - self._numbers for degree in _DEGREE_LENGTHS
        )
        called = {word_of(node.func) for node in source.nodes if isinstance(node, ast.Call)}
        planar = bool(_PLANAR & called) or any(map(_adds_squares, source.nodes))
        #: The code works out distances from bare coordinates, as on a plane.
        self.takes_a_plane = planar and not _SPHERICAL & source.words

    def asks_for(self, metres: float) -> bool:
        """Is this ground distance one of the request's numbers in one of its units?"""
        sizes = [LENGTHS[unit] for unit in self._units if unit in LENGTHS]
        return any(_close(metres, number * size) for number in (*self._numbers, *_SPELT) for size in sizes)

    def mentions(self, number: float) -> bool:
        return number in self._numbers

    def unconverted_distance(self, distance: float, crs_unit: float) -> bool:
        """Was a number from the request used as a distance in another unit than the request's?"""
        sizes = [LENGTHS[unit] for unit in self._units if unit in LENGTHS]
        if not sizes or self.asks_for(distance * crs_unit):
            return False
        return self.mentions(distance) or self.asks_for(distance) or self.asks_for(distance * LENGTHS["ft"])

    def unconverted_measure(self, power: int, crs_unit: float) -> bool:
        """Is there no sign of a conversion from the CRS's unit to one that the request, or else the code, names?"""
        if "unit_conversion_factor" in self._source.words:
            return False
        sizes = self._sizes(self._units, power) or self._sizes(self._named_units, power)
        # With the request's number in it, the factor may have been multiplied out: 150 ft as 45.72.
        numbers = (*self._numbers, *_SPELT)
        factors = [size / crs_unit**power for size in sizes]
        return bool(factors) and not any(self._can_make(factor, numbers) for factor in factors)

    def _sizes(self, units: Iterable[str], power: int) -> list[float]:
        own = [_SIZES[power][unit] for unit in units if unit in _SIZES[power]]
        return own or [LENGTHS[unit] ** 2 for unit in units if unit in LENGTHS and power == 2 and not self._numbers]

    def _can_make(self, factor: float, numbers: Sequence[float]) -> bool:
        if _close(factor, 1):
            return True
        constants = sorted(self._source.numbers)[-40:]
        if any(_close(constant, number * factor, 0.004) for constant in constants for number in numbers):
            return True
        powers = {constant**exponent for constant in constants for exponent in (1, -1)}
        powers |= {10.0**exponent for exponent in constants if 10 in constants and exponent in range(2, 7)}
        once = {constant**exponent for constant in self._source.used_once for exponent in (1, -1)} - {1}
        choices = combinations_with_replacement([1.0, *powers], 3)
        products = (
            math.prod(chosen) for chosen in choices if all(chosen.count(each) == 1 for each in once & {*chosen})
        )
        return any(_close(product, factor, 0.002) for product in products)


def _adds_squares(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(op=ast.Add(), left=ast.BinOp(op=ast.Pow()), right=ast.BinOp(op=ast.Pow())):
            return True
    return False


def _numbers_in(text: str) -> Iterable[float]:
    """Both readings of a comma: between thousands, and before decimals."""
    for found in re.findall(r"\d+(?:[.,]\d+)*", text):
        for reading in (found.replace(",", ""), found.replace(",", ".")):
            if reading.count(".") < 2 and float(reading):
                yield float(reading)
