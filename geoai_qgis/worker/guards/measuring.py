"""Distances, lengths and areas taken in degrees, in a CRS that distorts them, or in the wrong unit."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from geopandas.array import GeometryArray
from geopandas.base import GeoPandasBase
from geopandas.sindex import SpatialIndex
from shapely.geometry.base import BaseGeometry

from geoai_qgis.operations.projection import unit_metres
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import Place, sample_vertices
from geoai_qgis.worker.guards.ground import crs_name, scale_at
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene
from geoai_qgis.worker.guards.source import Use

TOLERANCE = 0.01
#: A buffer this thin, about a metre, only closes gaps between neighbours.
_HAIRLINE_DEGREES = 1e-5

_REPROJECT = (
    "Reproject every layer involved with to_crs(layer.estimate_utm_crs()), measure there in metres, and convert the "
    "result back. For data wider than a few hundred kilometres use pyproj.Geod, or an equal-area CRS for areas."
)
_COORDINATES = (
    (GeometryArray, "x"), (GeometryArray, "bounds"), (GeometryArray, "total_bounds"),
    (GeoPandasBase, "get_coordinates"), (shapely.Point, "x"), (BaseGeometry, "bounds"), (BaseGeometry, "coords"),
    (shapely, "get_coordinates"), (shapely, "get_x"),
)  # fmt: skip


@dataclass(frozen=True)
class _Measurement:
    site: Site
    place: Place
    power: int = 1
    distance: float | None = None  # given to the call, as to a buffer; None: the call gives the number
    use: Use | None = None  # None: read it from the code


class Measuring:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._measurements: list[_Measurement] = []
        self._coordinates: list[_Measurement] = []
        for owner in (GeometryArray, BaseGeometry, shapely):
            watch: Callable[..., None] = partial(patches.after, owner)
            watch("area", partial(self._measured, 2))
            for name in ("length", "distance", "hausdorff_distance"):
                watch(name, partial(self._measured, 1))
            watch("buffer", self._offset)
            watch("dwithin", self._within)
            for name in ("simplify", "segmentize"):
                watch(name, self._tolerance)
        for owner in (GeometryArray, shapely.LineString, shapely):
            patches.after(owner, "offset_curve", self._offset)
        for owner in (GeometryArray, BaseGeometry):
            patches.after(owner, "interpolate", self._along)
        patches.after(shapely, "line_interpolate_point", self._along)
        if scene.quantities.fixes_the_degree or scene.quantities.takes_a_plane:
            for reader, name in _COORDINATES:
                patches.after(reader, name, self._coordinates_read)
        patches.after(GeometryArray, "translate", self._moved)
        patches.after(SpatialIndex, "query", self._queried)
        patches.after(shapely.STRtree, "query", self._queried)
        patches.after(SpatialIndex, "nearest", self._nearest_in_index)
        patches.after(shapely.STRtree, "nearest", self._nearest_in_index)
        patches.after(shapely.STRtree, "query_nearest", self._nearest_in_index)
        for module in (gpd, gpd.tools):
            patches.after(module, "sjoin", self._joined)
            patches.after(module, "sjoin_nearest", self._joined_nearest)

    def _add(self, site: Site, operand: Any, power: int = 1, distance: Any = None, use: Use | None = None) -> None:
        place = self._scene.locate(site, operand)
        if distance is not None:
            distance = float(np.nanmax(np.abs(np.asarray(distance, dtype=float)), initial=0))
        if place and distance != 0:
            place = Place(place.crs, np.concatenate([place.points, sample_vertices(operand)]))
            self._measurements.append(_Measurement(site, place, power, distance, use))

    def _measured(self, power: int, site: Site, _: Any, operand: Any, *__: Any, **___: Any) -> None:
        self._add(site, operand, power)

    def _coordinates_read(self, site: Site, _: Any, operand: Any, *__: Any, **___: Any) -> None:
        if place := self._scene.atlas.locate(operand):
            self._coordinates.append(_Measurement(site, place, use=Use.ABSOLUTE))

    def _measured_by_hand(self) -> list[_Measurement]:
        """The coordinates that the code's own arithmetic measures with."""
        in_degrees = [each for each in self._coordinates if each.place.crs.is_geographic]
        projected = [each for each in self._coordinates if not each.place.crs.is_geographic]
        if self._scene.quantities.fixes_the_degree:
            return in_degrees
        # Code that also measures in another way reads longitudes to report them, or to find a UTM zone.
        return projected or ([] if self._measurements else in_degrees)

    def _offset(self, site: Site, _: Any, operand: Any, distance: Any, *__: Any, **___: Any) -> None:
        self._add(site, operand, distance=distance)

    def _within(self, site: Site, _: Any, operand: Any, other: Any, distance: Any, **__: Any) -> None:
        self._add(site, operand, distance=distance)

    def _along(self, site: Site, _: Any, operand: Any, distance: Any, normalized: bool = False, **__: Any) -> None:
        if not normalized:
            self._add(site, operand, distance=distance)

    def _moved(self, site: Site, _: Any, operand: Any, xoff: float = 0, yoff: float = 0, *__: Any, **___: Any) -> None:
        self._add(site, operand, distance=(xoff, yoff))

    def _tolerance(self, site: Site, _: Any, operand: Any, *args: Any, **kwargs: Any) -> None:
        """A tolerance of the code's own choosing, as for a lighter web map, need not be exact."""
        tolerance = args[0] if args else kwargs.get("tolerance", kwargs.get("max_segment_length"))
        if isinstance(tolerance, int | float) and self._scene.quantities.mentions(tolerance):
            self._add(site, operand, distance=tolerance)

    def _queried(self, site: Site, _: Any, index: Any, *args: Any, distance: Any = None, **__: Any) -> None:
        if distance is not None:
            self._add(site, index.geometries, distance=distance)

    def _nearest_in_index(
        self,
        site: Site,
        _: Any,
        index: Any,
        *__: Any,
        max_distance: Any = None,
        return_distance: Any = False,
        **___: Any,
    ) -> None:
        self._nearest(site, index.geometries, max_distance, return_distance)

    def _joined(self, site: Site, _: Any, left_df: Any, *__: Any, distance: Any = None, **___: Any) -> None:
        if distance is not None:
            self._add(site, left_df, distance=distance)

    def _joined_nearest(
        self, site: Site, _: Any, left_df: Any, *__: Any, max_distance: Any = None, distance_col: Any = None, **___: Any
    ) -> None:
        self._nearest(site, left_df, max_distance, distance_col)

    def _nearest(self, site: Site, operand: Any, limit: Any, gives_distance: Any) -> None:
        self._add(site, operand, use=Use.ABSOLUTE if gives_distance else Use.RELATIVE)
        if limit is not None:
            self._add(site, operand, distance=limit)

    def conclude(self, kept: Collection[object] | None) -> None:
        """Judge the measurements, now that the columns `kept` in the result are known."""
        for measurement in (*self._measurements, *self._measured_by_hand()):
            use = Use.ABSOLUTE if measurement.distance else measurement.use
            use = use or self._scene.source.use(measurement.site, kept)
            if use == Use.ABSOLUTE or (use == Use.RELATIVE and not self._is_even(measurement)):
                self._judge(measurement)
            elif use == Use.RELATIVE and measurement.place.crs.is_projected:
                self._note_crs(measurement.place)

    def _is_even(self, measurement: _Measurement) -> bool:
        """Is the scale the same all over the data, so that rankings and ratios hold whatever it is?"""
        place = measurement.place
        factors = scale_at(self._scene.atlas.surroundings(place), place.crs).factors(measurement.power)
        return not len(factors) or bool(factors.max() <= factors.min() * (1 + 2 * TOLERANCE))

    def _judge(self, measurement: _Measurement) -> None:
        site, crs, power, distance = measurement.site, measurement.place.crs, measurement.power, measurement.distance
        log, quantities = self._scene.log, self._scene.quantities
        what = "an area" if power == 2 else "a distance or length"
        if crs.is_geographic:
            if not quantities.in_degrees and not (distance and distance <= _HAIRLINE_DEGREES):
                message = tr("This measures in degrees, which are no fixed length on the ground.")
                log.doubt("degrees", site, message, f"this takes {what} in degrees. {_REPROJECT}")
            return
        unit = unit_metres(crs)
        factors = scale_at(measurement.place.points, crs).factors(power) / unit**power
        worst = float(factors[np.abs(factors - 1).argmax()]) if len(factors) else 1.0
        if abs(worst - 1) > TOLERANCE and not (distance and quantities.asks_for(distance * unit * worst)):
            message = tr(
                "This measures in {crs}, where the true size is {percent} % of the measured one.",
                crs=crs_name(crs),
                percent=f"{100 * worst:.0f}",
            )
            advice = f"this takes {what} in a CRS that distorts it by more than 1 % where the data lies. {_REPROJECT}"
            log.doubt("distorted", site, message, advice)
        elif (
            quantities.unconverted_distance(distance, unit) if distance else quantities.unconverted_measure(power, unit)
        ):
            unit_name = crs.axis_info[0].unit_name
            message = tr(
                "This measures in the unit of {crs} ({unit}), which is not the one asked for.",
                crs=crs_name(crs),
                unit=unit_name,
            )
            advice = (
                f"the unit of this CRS is the {unit_name}, which is not the request's unit, and {what} is not "
                "converted. Measure in a CRS in metres and convert explicitly (1 ft = 0.3048 m, 1 mi = 1609.344 m)."
            )
            log.doubt("wrong_unit", site, message, advice)
        else:
            self._note_crs(measurement.place)

    def _note_crs(self, place: Place) -> None:
        name = crs_name(place.crs)
        others = [
            tr("{layer} is in degrees", layer=layer)
            if frame.crs.is_geographic
            else tr("{layer} is in {crs}", layer=layer, crs=crs_name(frame.crs))
            for layer, frame in self._scene.layers.items()
            if frame.crs != place.crs
        ]
        if others:
            self._scene.log.note("reprojected", tr("Measured in {crs}; {layers}.", crs=name, layers=", ".join(others)))
        else:
            self._scene.log.note("measured", tr("Measured in {crs}.", crs=name))
