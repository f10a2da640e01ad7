"""Which CRS some geometries are really in. Shapely's carry none, and a frame's may have been set wrongly."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from geopandas.array import GeometryArray
from geopandas.base import GeoPandasBase
from geopandas.sindex import SpatialIndex
from pyproj import CRS
from shapely.prepared import PreparedGeometry

from geoai_qgis.worker.guards.ground import LONLAT, interchangeable, on_earth, transform

SAMPLE = 32
#: Code reaches these through pyproj or by typing coordinates, with no `to_crs` to show for it.
_COMMON = (LONLAT, CRS.from_epsg(3857))


@dataclass(frozen=True, eq=False)
class Place:
    """Some points of a set of geometries, and their CRS."""

    crs: CRS
    points: np.ndarray

    def reach(self) -> float:
        """How far from these points other coordinates still look like theirs."""
        size = float(np.ptp(self.points, axis=0).max())
        return max(min(size, 20), 0.5) if self.crs.is_geographic else max(size, 50_000)

    def holds(self, points: np.ndarray) -> bool:
        middle, reach = np.median(points, axis=0), self.reach()
        return bool(((self.points.min(axis=0) - reach <= middle) & (middle <= self.points.max(axis=0) + reach)).all())


def geometries(operand: Any) -> np.ndarray:
    """The geometries of a frame, series, array, index, list or single geometry, without a copy where possible."""
    if isinstance(operand, GeoPandasBase):
        operand = operand.geometry.array
    elif isinstance(operand, SpatialIndex | shapely.STRtree):
        operand = operand.geometries
    elif isinstance(operand, PreparedGeometry):
        operand = operand.context
    return np.asarray(operand, dtype=object).reshape(-1)


def spread(count: int, size: int = SAMPLE) -> np.ndarray:
    """Up to `size` positions, evenly among `count`."""
    return np.linspace(0, count - 1, min(count, size)).astype(int)


def sample_points(operand: Any) -> np.ndarray:
    """The centres of a few of the geometries' boxes."""
    shapes = geometries(operand)
    shapes = shapes[spread(len(shapes), 8 * SAMPLE)]
    bounds = shapely.bounds(shapes[shapely.is_geometry(shapes)])
    bounds = bounds[np.isfinite(bounds).all(axis=1)]
    bounds = bounds[spread(len(bounds))]
    return (bounds[:, :2] + bounds[:, 2:]) / 2


def sample_vertices(operand: Any) -> np.ndarray:
    """Points on the outlines of a few of the geometries: one wide geometry is not all where its centre is."""
    shapes = geometries(operand)
    shapes = shapes[spread(len(shapes), 4)]
    vertices = shapely.get_coordinates(shapes[shapely.is_geometry(shapes)])
    return vertices[spread(len(vertices))]


def label_of(operand: Any) -> CRS | None:
    return operand.crs if isinstance(operand, GeoPandasBase | GeometryArray) else None


class Atlas:
    """Where the run's data lies, in each CRS that it has been seen in."""

    def __init__(self, layers: Iterable[Any]) -> None:
        self._places: list[Place] = []
        for layer in layers:
            self.add(layer)
        self._inputs = tuple(self._places)

    def add(self, operand: Any) -> None:
        crs, points = label_of(operand), sample_points(operand)
        if crs is not None and on_earth(crs) and len(points):
            self._places.append(Place(crs, points))

    def locate(self, operand: Any) -> Place | None:
        """Bare geometries are in the CRS in which the data has such coordinates. None: there is no telling."""
        crs, points = label_of(operand), sample_points(operand)
        if not len(points):
            return None
        if crs is None and np.abs(points).max() > 1e-6:  # a shape drawn around the origin is waiting to be placed
            crs = self._crs_of(points)
        return Place(crs, points) if crs is not None and on_earth(crs) else None

    def surroundings(self, place: Place) -> np.ndarray:
        """The points of a place, and those of the data around it."""
        near = [known.points for known in self._places if known.crs == place.crs and known.holds(place.points)]
        return np.concatenate([place.points, *near])

    def holds_lonlat(self, points: np.ndarray) -> bool:
        """Do these longitudes and latitudes lie where some of the data does?"""
        return any(place.holds(points) for place in self._inputs_in(LONLAT))

    def true_crs(self, place: Place) -> CRS | None:
        """The CRS that labelled coordinates really have, if their label puts them far from all the data."""
        if any(known.crs == place.crs and known.holds(place.points) for known in self._places):
            return None
        if any(there.holds(place.points) for there in self._inputs_in(place.crs)):
            return None
        crs = self._crs_of(place.points)
        return None if crs is None or interchangeable(place.points, crs, place.crs) else crs

    def _crs_of(self, points: np.ndarray) -> CRS | None:
        places = [place for place in self._places if place.holds(points)]
        places = places or [place for crs in _COMMON for place in self._inputs_in(crs) if place.holds(points)]
        middle = np.median(points, axis=0)
        nearest = min(places, key=lambda place: np.abs(place.points - middle).sum(axis=1).min(), default=None)
        return nearest.crs if nearest else None

    def _inputs_in(self, crs: CRS) -> list[Place]:
        moved = (transform(place.points, place.crs, crs) for place in self._inputs)
        return [Place(crs, points) for points in moved if np.isfinite(points).all()]
