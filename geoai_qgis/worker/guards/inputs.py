"""Checks on layers as they go into a run and come out of it."""

from __future__ import annotations

from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import geometries, sample_points
from geoai_qgis.worker.guards.ground import crs_name, on_earth, to_lonlat

#: A CRS is often used somewhat beyond its stated area, as when one UTM zone serves a whole country.
_MARGIN_DEGREES = 15


def has_geometry(value: Any) -> bool:
    return isinstance(value, gpd.GeoSeries) or (
        isinstance(value, gpd.GeoDataFrame) and value.active_geometry_name in value.columns
    )


def check_input(name: str, layer: gpd.GeoDataFrame) -> Finding | None:
    """A doubt about where a layer is. It has no advice, since only the user can put it right."""
    points = sample_points(layer)
    if _is_infinite(layer):
        message = tr("{layer} has infinite coordinates. Remove or correct those features.", layer=name)
        return Finding("infinite_coordinates", "doubt", message)
    if len(points) and layer.crs is None:
        message = tr("{layer} has no CRS, so its place and its units are unknown. Set its CRS.", layer=name)
        return Finding("no_crs", "doubt", message)
    if len(points) and _contradicts(points, layer.crs):
        message = tr(
            "The coordinates of {layer} do not fit its CRS, {crs}. Set the CRS that they are really in.",
            layer=name,
            crs=crs_name(layer.crs),
        )
        return Finding("crs_contradicted", "doubt", message)
    return None


def check_output(layer: Any) -> Finding | None:
    """The same doubts about a result, which a retry can put right."""
    points = sample_points(layer)
    if _is_infinite(layer):
        advice = "The result has infinite coordinates. Transform only to a CRS that covers the data."
        return Finding("infinite_coordinates", "doubt", tr("The result has infinite coordinates."), advice)
    if len(points) and layer.crs is None:
        advice = "The result has no CRS. Build it with crs= set to the CRS that its coordinates are in."
        return Finding("no_crs", "doubt", tr("The result has no CRS, so it cannot be placed on the map."), advice)
    if len(points) and _contradicts(points, layer.crs):
        message = tr("The result's coordinates do not fit its CRS, {crs}.", crs=crs_name(layer.crs))
        advice = (
            "The result's coordinates do not fit its CRS. Use to_crs, not set_crs, to change a CRS, "
            "and give points as x = longitude, y = latitude."
        )
        return Finding("crs_contradicted", "doubt", message, advice)
    return None


def _is_infinite(layer: Any) -> bool:
    return bool(np.isinf(shapely.bounds(geometries(layer))).any())


def _contradicts(points: np.ndarray, crs: CRS) -> bool:
    if not on_earth(crs):
        return False
    fits_degrees = bool((np.abs(points) <= (360, 90.001)).all())
    if crs.is_geographic:
        return not fits_degrees
    region = crs.area_of_use
    if region is None:
        return False
    # A drawing in metres near the origin has round coordinates or a wide spread; a town in degrees has neither.
    measured = not np.allclose(points, points.round(1), rtol=0, atol=1e-9)
    if fits_degrees and measured and (np.ptp(points, axis=0).max() < 5 or points[:, 0].min() < -60):
        return True
    longitude, latitude = to_lonlat(points, crs).T
    width = (region.east - region.west) % 360 or 360
    with np.errstate(invalid="ignore"):
        east_of_west = (longitude - region.west + _MARGIN_DEGREES) % 360
    inside = (east_of_west <= width + 2 * _MARGIN_DEGREES) & (
        np.abs(latitude - (region.north + region.south) / 2) <= (region.north - region.south) / 2 + _MARGIN_DEGREES
    )
    return not inside.any()
