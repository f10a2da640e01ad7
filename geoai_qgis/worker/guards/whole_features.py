"""A number in the result that is the total of every feature touching a zone, however the code added it up."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from geopandas.array import GeometryArray
from geopandas.sindex import SpatialIndex
from shapely.geometry.base import BaseGeometry
from shapely.prepared import PreparedGeometry

from geoai_qgis.operations.pairs import SLIVER
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import geometries, spread
from geoai_qgis.worker.guards.cover import are_polygons, numbers_read, zones_over
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene
from geoai_qgis.worker.guards.totals import doubt_counted_whole

#: "The roads that cross the park" are whole roads, and "the roads within 50 m" may be. "The roads in the park" are not.
_WHOLE_WANTED = re.compile(
    r"\b(that|which|whose|qui|que|welche|inters|cross|touch|meet|overlap|near|within|schneid|berühr)|, die\b", re.I
)
_OTHER_RULES = {"clip", "overlay", "intersection", "difference", "centroid", "representative_point"}
_MOST_FEATURES = 200


class WholeFeatures:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._zones: deque[Any] = deque(maxlen=8)
        for owner in (GeometryArray, BaseGeometry, PreparedGeometry, shapely):
            patches.after(owner, "intersects", self._tested)
        for owner in (GeometryArray, BaseGeometry, shapely):
            patches.after(owner, "intersection", self._tested)
        for index in (SpatialIndex, shapely.STRtree):
            patches.after(index, "query", self._tested)
        for module in (gpd, gpd.tools):
            for name in ("sjoin", "overlay", "clip"):
                patches.after(module, name, self._tested)

    def _tested(self, site: Site, _: Any, *args: Any, **kwargs: Any) -> None:
        for operand in (*args, *kwargs.values())[:2]:
            if are_polygons(operand) and not any(operand is known for known in self._zones):
                self._zones.append(operand)

    def conclude(self, parts: Sequence[Any]) -> None:
        numbers = np.array([part for part in parts if isinstance(part, Real) and part], dtype=float)
        tables = [part for part in parts if isinstance(part, pd.DataFrame)]
        for name, layer in self._scene.layers.items() if len(numbers) or tables else ():
            fields, power = numbers_read(self._scene, layer), self._size_measured(layer)
            if power and any(self._sizes_by_zone(layer, power, table) for table in tables):
                self._doubt_size(name)
            for touching, areas in self._cut_by_zones(layer) if len(numbers) and (fields or power) else ():
                for word, field in fields.items():
                    total = field.iloc[touching].sum()
                    if total != field.sum() and np.isclose(numbers, total, rtol=1e-6).any():
                        doubt_counted_whole(self._scene, None, word)
                if power and _is_whole_size(numbers, layer.geometry.iloc[touching], areas, power):
                    self._doubt_size(name)

    def _doubt_size(self, name: str) -> None:
        message = tr("The total includes the parts of {layer} that lie outside.", layer=name)
        advice = "features that lie partly outside are measured whole. Cut them with geopandas.clip or overlay first."
        self._scene.log.doubt("partly_covered", None, message, advice)

    def _sizes_by_zone(self, layer: gpd.GeoDataFrame, power: int, table: pd.DataFrame) -> bool:
        """Does a column with a row for each zone add up to the size of every feature, once for each zone it meets?"""
        shapes, totals = geometries(layer), table.select_dtypes("floating").sum().to_numpy(dtype=float)
        for zones in self._zones if len(totals) else ():
            areas = zones_over(self._scene, layer, zones)
            if 1 < len(table) <= len(areas):
                met = shapely.STRtree(shapes).query(areas, predicate="intersects")[1]
                sizes = _sizes(geometries(layer.geometry.to_crs(layer.estimate_utm_crs())), power)
                repeated = sizes[met].sum() > (1 + SLIVER) * sizes[np.unique(met)].sum()
                if repeated and _in_some_unit(totals, sizes[met].sum(), power):
                    return True
        return False

    def _size_measured(self, layer: gpd.GeoDataFrame) -> int:
        """2 for the areas of uncut features, 1 for their lengths, and 0 for neither."""
        words = self._scene.source.words
        if _OTHER_RULES & words or _WHOLE_WANTED.search(self._scene.request):
            return 0
        power = int(shapely.get_dimensions(geometries(layer)).max(initial=0))
        return power if {1: "length", 2: "area"}.get(power) in words else 0

    def _cut_by_zones(self, layer: gpd.GeoDataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows that touch each set of zones, and those zones, if some of the rows reach outside."""
        shapes = geometries(layer)
        for zones in self._zones:
            if len(areas := zones_over(self._scene, layer, zones)):
                touching = np.unique(shapely.STRtree(shapes).query(areas, predicate="intersects")[1])
                if len(touching) and _shares(shapes[touching], areas).min() < 1 - SLIVER:
                    yield touching, areas


def _sizes(shapes: np.ndarray, power: int) -> np.ndarray:
    return np.asarray(shapely.area(shapes) if power == 2 else shapely.length(shapes))


def _shares(shapes: np.ndarray, areas: np.ndarray) -> np.ndarray:
    shapes, tree = shapes[spread(len(shapes), _MOST_FEATURES)], shapely.STRtree(areas)
    power = int(shapely.get_dimensions(shapes).max())
    inside = [shapely.union_all(shapely.intersection(areas[tree.query(shape)], shape)) for shape in shapes]
    whole = _sizes(shapes, power)
    return np.divide(_sizes(np.array(inside), power), whole, out=np.ones(len(whole)), where=whole > 0)


def _in_some_unit(numbers: np.ndarray, size: float, power: int) -> bool:
    sizes = size / np.array(list((AREAS if power == 2 else LENGTHS).values()))
    return bool(np.isclose(numbers[:, None], sizes, rtol=0.005).any())


def _is_whole_size(numbers: np.ndarray, features: gpd.GeoSeries, areas: np.ndarray, power: int) -> bool:
    """Is one of the numbers their total size, in some unit, and is that over 1 % more than what lies inside?"""
    sizes = _sizes(geometries(features.to_crs(features.estimate_utm_crs())), power)
    if not _in_some_unit(numbers, sizes.sum(), power):
        return False
    weights = sizes[spread(len(sizes), _MOST_FEATURES)]
    return bool(np.average(_shares(geometries(features), areas), weights=weights) < 1 - SLIVER)
