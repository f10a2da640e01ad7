"""Layers combined in different CRSs or row by row, and transformations that went wrong."""

from __future__ import annotations

from typing import Any

import geopandas as gpd
import geopandas.base
import numpy as np
import pandas as pd
import shapely
import shapely.ops
from geopandas.array import GeometryArray
from geopandas.plotting import GeoplotAccessor
from geopandas.sindex import SpatialIndex
from shapely.geometry.base import BaseGeometry
from shapely.prepared import PreparedGeometry

from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import Place, geometries, spread
from geoai_qgis.worker.guards.ground import crs_name, interchangeable, transform
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene

BINARY = (
    "intersects", "within", "contains", "contains_properly", "covers", "covered_by", "crosses", "overlaps", "touches",
    "disjoint", "dwithin", "distance", "intersection", "difference", "symmetric_difference", "union",
    "hausdorff_distance",
)  # fmt: skip
#: The first turns of a loop that are observed. In a loop over two layers in step, they are rows of both.
_TURNS_SEEN = np.array([0, 1, 3, 7])


class Combining:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._plotted: dict[Any, Any] = {}
        self._pairs: dict[Site, list[tuple[Any, Any]]] = {}
        for owner in (GeometryArray, BaseGeometry, shapely):
            for name in BINARY:
                patches.after(owner, name, self._paired)
        for name in filter(vars(PreparedGeometry).get, BINARY):
            patches.after(PreparedGeometry, name, self._paired)
        for owner in (GeometryArray, shapely):
            patches.after(owner, "shortest_line", self._paired)
        for name in ("nearest_points", "snap", "split"):
            patches.after(shapely.ops, name, self._paired)
        patches.before(geopandas.base, "_delegate_binary_method", self._aligned)
        for module in (gpd, gpd.tools):
            for name in ("sjoin", "sjoin_nearest", "overlay", "clip"):
                patches.after(module, name, self._combined)
        for name in ("query", "nearest"):
            patches.after(SpatialIndex, name, self._queried)
        for name in ("query", "nearest", "query_nearest"):
            patches.after(shapely.STRtree, name, self._queried)
        patches.after(GeometryArray, "to_crs", self._transformed)
        patches.after(GeoplotAccessor, "__call__", self._frame_plotted)
        patches.after(gpd.GeoSeries, "plot", self._drawn)

    def _combined(self, site: Site, _: Any, *args: Any, **kwargs: Any) -> None:
        operands = (each for each in (*args, *kwargs.values()) if not isinstance(each, str | bool | None))
        self._compare(site, next(operands), next(operands))

    def _queried(self, site: Site, _: Any, index: Any, geometry: Any, *__: Any, **___: Any) -> None:
        self._compare(site, index.geometries, geometry)

    def _frame_plotted(self, site: Site, axes: Any, accessor: Any, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("kind", "geo") == "geo":
            self._drawn(site, axes, accessor._parent)

    def _drawn(self, site: Site, axes: Any, layer: Any, *_: Any, **__: Any) -> None:
        self._compare(site, self._plotted.setdefault(axes, layer.geometry), layer)

    def _compare(self, site: Site, one: Any, other: Any) -> tuple[Place, Place] | None:
        first, second = self._scene.locate(site, one), self._scene.locate(site, other)
        if not first or not second:
            return None
        if interchangeable(first.points, first.crs, second.crs):
            return first, second
        message = tr(
            "This combines geometries in {one} with geometries in {other}.",
            one=crs_name(first.crs),
            other=crs_name(second.crs),
        )
        advice = "the two sides are in different CRSs. Bring both into one CRS with to_crs before combining them."
        self._scene.log.doubt("crs_mismatch", site, message, advice)
        return None

    def _transformed(self, site: Site, result: GeometryArray, source: GeometryArray, *_: Any, **__: Any) -> None:
        if np.isinf(shapely.bounds(geometries(result))).any():
            message = tr("Transforming to {crs} gave infinite coordinates.", crs=crs_name(result.crs))
            advice = (
                "to_crs gave infinite coordinates: the data lies outside this CRS, or x and y are swapped "
                "(x is the longitude). Choose a CRS that covers the data."
            )
            self._scene.log.doubt("infinite_coordinates", site, message, advice)
        elif self._scene.locate(site, source):
            self._scene.atlas.add(result)

    def _aligned(self, site: Site, op: str, this: Any, other: Any, align: bool | None, *_: Any, **__: Any) -> None:
        """Indexes that differ leave rows unpaired, unless they are keys that were set for the purpose."""
        if align is False or not isinstance(other, pd.Series | pd.DataFrame):
            return
        keyed = this.index.name is not None and this.index.name == other.index.name
        if not keyed and not (len(this) == len(other) and this.index.isin(other.index).all()):
            self._row_by_row(site)

    def _paired(self, site: Site, _: Any, *args: Any, **kwargs: Any) -> None:
        one, other = (*args, *kwargs.values())[:2]
        places = self._compare(site, one, other)
        rows = None
        if isinstance(one, BaseGeometry) and isinstance(other, BaseGeometry):
            pairs = self._pairs.setdefault(site, [])
            pairs.append((one, other))
            if len(pairs) == len(_TURNS_SEEN):
                (one, other), rows = zip(*pairs, strict=True), _TURNS_SEEN
        if places and np.ndim(one) == np.ndim(other) == 1 and len(one) == len(other) > 1:
            first, second = (
                layers_followed(self._scene, one, places[0], rows),
                layers_followed(self._scene, other, places[1], rows),
            )
            if first and second and not first & second:
                self._row_by_row(site)

    def _row_by_row(self, site: Site) -> None:
        message = tr("This compares two layers row by row: the first with the first, the second with the second.")
        advice = (
            "a predicate or distance between two layers pairs row i with row i only. To test against all of the "
            "other layer use geopandas.sjoin or sjoin_nearest, or other.union_all() as the argument."
        )
        self._scene.log.doubt("row_aligned", site, message, advice)


def layers_followed(scene: Scene, operand: Any, place: Place, rows: np.ndarray | None = None) -> set[str]:
    """The inputs whose features lie, row for row, where these geometries do. One may have been cut to length."""
    shapes, followed = geometries(operand), set()
    if rows is None:
        rows = spread(len(shapes))
        shapes = shapes[rows]
    for name, layer in scene.layers.items():
        if len(layer) > rows[-1]:
            corners = shapely.bounds(geometries(layer)[rows]).reshape(-1, 2)
            theirs = transform(corners, layer.crs, place.crs).reshape(-1, 4)
            ours = shapely.bounds(shapes)
            if _centred_in(ours, theirs, place):
                followed.add(name)
    return followed


def _centred_in(boxes: np.ndarray, around: np.ndarray, place: Place) -> bool:
    """Does the middle of each box lie in the box of the same row?"""
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    slack = 1e-5 if place.crs.is_geographic else 1.0
    return not ((middles < around[:, :2] - slack) | (middles > around[:, 2:] + slack)).any()
