"""Choosing the CRS in which to measure, or to compare two layers."""

from __future__ import annotations

from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS, Geod

from geoai_qgis.operations.account import name_of, note
from geoai_qgis.operations.antimeridian import jumps_antimeridian, split_at_antimeridian
from geoai_qgis.operations.geometries import present, sound_geometries, stored_geometries
from geoai_qgis.operations.projection import (
    LONLAT,
    crs_label,
    crs_of,
    projected,
    projected_valid,
    same_crs,
    transformer_between,
    unit_metres,
)
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

ELLIPSOID = Geod(ellps="WGS84")
#: A plane is used where it distorts lengths by no more than this, which keeps a buffer's area within 0.3 %.
PLANE_TOLERANCE = 0.0007


@dataclass(frozen=True)
class Plane:
    crs: CRS
    unit: float  # in metres


def outposts(layer: gpd.GeoDataFrame) -> np.ndarray:
    """Longitudes and latitudes that stake out a layer: its outermost points and some of those between."""
    crs, shapes = crs_of(layer), stored_geometries(layer)
    bounds = shapely.bounds(shapes)
    known = np.flatnonzero(~np.isnan(bounds[:, 0]))
    if not len(known):
        return np.empty((0, 2))
    # A layer on both sides of 180° ends at the features that are nearest to the middle of its extent.
    across = np.nan_to_num(bounds[:, 0] - (np.nanmin(bounds[:, 0]) + np.nanmax(bounds[:, 0])) / 2, nan=np.inf)
    innermost = [np.where(across >= 0, across, np.inf).argmin(), np.where(across < 0, across, -np.inf).argmax()]
    outermost = [*np.nanargmin(bounds[:, :2], axis=0), *np.nanargmax(bounds[:, 2:], axis=0)]
    sample = shapes[np.unique([*outermost, *innermost, *known[:: max(1, len(known) // 100)]])]
    sample = sample[present(sample)]
    if crs.is_geographic and len(crossing := jumps_antimeridian(sample)):
        sample[crossing] = [split_at_antimeridian(shape) for shape in sample[crossing]]
    # Of a large feature, the corners are not enough: its edges and its inside count too.
    long = 200_000 / unit_metres(crs)
    large = sample[(shapely.length(sample) > long) & (shapely.length(sample) < 1e4 * long)]
    points = shapely.get_coordinates([*sample, *shapely.segmentize(large, long), *shapely.point_on_surface(large)])
    points = points[[*points.argmin(axis=0), *points.argmax(axis=0), *range(0, len(points), len(points) // 200 + 1)]]
    lonlat = np.column_stack(transformer_between(crs.srs, LONLAT).transform(*points.T))
    if not np.isfinite(lonlat).all() or (np.abs(lonlat) > (360.001, 90.001)).any():
        raise GeoAIError(
            tr("The coordinates of {layer} do not fit its CRS, {crs}. Set the right CRS and ask again.",
               layer=name_of(layer), crs=crs_label(crs))
        )  # fmt: skip
    return lonlat


def unit_vectors(lonlat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lonlat).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def middle_of(lonlat: np.ndarray) -> tuple[float, float]:
    vectors = unit_vectors(lonlat)
    x, y, z = vectors.min(axis=0) + vectors.max(axis=0)
    return float(np.degrees(np.arctan2(y, x))), float(np.degrees(np.arctan2(z, np.hypot(x, y))))


def stepped(lonlat: np.ndarray, azimuth: float, length: float) -> np.ndarray:
    ones = np.ones(len(lonlat))
    return np.column_stack(ELLIPSOID.fwd(lonlat[:, 0], lonlat[:, 1], azimuth * ones, length * ones)[:2])


def distortion(crs: CRS, lonlat: np.ndarray) -> float:
    """The largest error in length, found by laying out 100 m in several directions at each place."""
    if not crs.is_projected:
        return np.inf
    transform = transformer_between(LONLAT, crs.srs).transform
    with np.errstate(invalid="ignore"):
        start = np.array(transform(*lonlat.T))
        steps = [np.hypot(*(transform(*stepped(lonlat, azimuth, 100).T) - start)) for azimuth in (0, 45, 90, 135)]
        errors = np.abs(np.array(steps) * unit_metres(crs) / 100 - 1)
    return float(np.nan_to_num(errors, nan=np.inf).max(initial=0))


def local_crs(lon: float, lat: float) -> CRS:
    return CRS(f"+proj=aeqd +lat_0={lat:.3f} +lon_0={lon:.3f} +datum=WGS84 +units=m +type=crs")


def plane_for(*layers: gpd.GeoDataFrame, reach: float = 0.0, tolerance: float = PLANE_TOLERANCE) -> Plane | None:
    """A CRS that is true to scale over the layers and `reach` metres around them; None if they spread too far.

    A layer's own CRS comes first, since it saves a transformation; then UTM; then a projection made for the place.
    """
    if not layers[0].crs or not layers[0].crs.is_engineering:
        places = np.vstack([outposts(layer) for layer in layers])
    elif all(same_crs(layer.crs, layers[0].crs) for layer in layers):  # a site grid is flat by definition
        return Plane(layers[0].crs, unit_metres(layers[0].crs))
    else:
        raise GeoAIError(tr("There is no way between these layers' CRSs. Check each layer's CRS."))
    lon, lat = middle_of(places) if len(places) else (0.0, 0.0)
    if abs(reach) > 1000:
        places = np.vstack([places, *(stepped(places, azimuth, abs(reach)) for azimuth in (0, 90, 180, 270))])
    own = [layer.crs for layer in sorted(layers, key=len, reverse=True)]
    utm = CRS.from_epsg((32601 if lat >= 0 else 32701) + int((lon + 180) // 6) % 60)
    crs = next((crs for crs in (*own, utm) if distortion(crs, places) <= tolerance), None)
    label = crs_label(crs) if crs else tr("an equidistant projection around {lat:.2f}°, {lon:.2f}°", lat=lat, lon=lon)
    if crs is None:
        crs = local_crs(lon, lat)
        if distortion(crs, places) > tolerance:
            return None
    for layer in [layer for layer in layers if not same_crs(layer.crs, crs)] or layers[:1]:
        note_measuring(layer, crs, label)
    return Plane(crs, unit_metres(crs))


def plane_between(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> Plane | None:
    """Searching the ellipsoid is slow, so for distances between layers a plane that is true to 0.3 % will do."""
    return plane_for(layer, other) or plane_for(layer, other, tolerance=0.003)


def in_plane(layer: gpd.GeoDataFrame, plane: Plane, valid: bool = False) -> np.ndarray:
    return (projected_valid if valid else projected)(sound_geometries(layer), layer.crs, plane.crs)


def note_measuring(layer: gpd.GeoDataFrame, crs: CRS, label: str) -> None:
    if same_crs(layer.crs, crs):
        note("measured", tr("Measured in {crs}.", crs=label))
    elif layer.crs.is_geographic:
        note("reprojected", tr("Measured in {crs}; {layer} is in degrees.", crs=label, layer=name_of(layer)))
    else:
        own = crs_label(layer.crs)
        note("reprojected", tr("Measured in {crs}; {layer} is in {own}.", crs=label, layer=name_of(layer), own=own))


def spreads_widely(layer: gpd.GeoDataFrame) -> bool:
    """Whether a layer may reach beyond where a regional CRS works."""
    vectors = unit_vectors(outposts(layer))
    west, _, east, _ = layer.total_bounds
    return bool((vectors @ vectors.T).min(initial=1) < 0.95 or (layer.crs.is_geographic and east - west > 180))


def in_crs_of(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, shapes: np.ndarray) -> np.ndarray:
    """Geometries of `other` in the CRS of `layer`."""
    if same_crs(layer.crs, other.crs):
        return shapes
    source, target = crs_of(other), crs_of(layer)
    message = tr(
        "{other} was transformed from {source} to {target}, the CRS of {layer}.",
        other=name_of(other), source=crs_label(source), target=crs_label(target), layer=name_of(layer),
    )  # fmt: skip
    note("reprojected", message)
    return projected_valid(shapes, source, target)


def comparable(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The sound geometries of two layers in one CRS: one that holds both, at the least cost."""
    ours, theirs = sound_geometries(layer), sound_geometries(other)
    if same_crs(layer.crs, other.crs):
        return ours, theirs

    def claim(frame: gpd.GeoDataFrame, shapes: np.ndarray) -> tuple[bool, bool, int]:
        wide = spreads_widely(frame)
        return wide, wide and frame.crs.is_geographic, int(shapely.get_num_coordinates(shapes).sum())

    if claim(layer, ours) >= claim(other, theirs):
        return ours, in_crs_of(layer, other, theirs)
    return in_crs_of(other, layer, ours), theirs


def overlaid(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The sound geometries of two layers in the first one's CRS. What is far from the first may be cut away."""
    ours, theirs = sound_geometries(layer), sound_geometries(other)
    if not same_crs(layer.crs, other.crs) and len(outposts(layer)) and spreads_widely(other):
        # A regional CRS turns the far side of the world into nonsense.
        west, south, east, north = layer.total_bounds
        margin = max(east - west, north - south) / 100 + 1000 / unit_metres(layer.crs)
        window = np.array([shapely.box(west - margin, south - margin, east + margin, north + margin)])
        if not spreads_widely(layer):
            theirs = shapely.intersection(theirs, projected_valid(window, layer.crs, other.crs)[0])
    return ours, in_crs_of(layer, other, theirs)
