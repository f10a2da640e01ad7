"""Moving geometries between CRSs without losing any on the way."""

from __future__ import annotations

import functools
from collections.abc import Callable

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from geoai_qgis.operations.account import name_of
from geoai_qgis.operations.antimeridian import cut_where_crossing
from geoai_qgis.operations.geometries import made_valid, only_points
from geoai_qgis.operations.threads import threaded
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

LONLAT = "EPSG:4326"
EARTH_RADIUS = 6_371_008.8
#: An edge that is straight in one CRS bends in another, by under a metre at this length.
LONGEST_EDGE = 5000.0


def crs_of(layer: gpd.GeoDataFrame) -> CRS:
    if layer.crs is None:
        raise GeoAIError(tr("{layer} has no CRS. Set the layer's CRS and ask again.", layer=name_of(layer)))
    return layer.crs


def crs_label(crs: CRS) -> str:
    identifier = crs.to_json_dict().get("id")
    return f"{identifier['authority']}:{identifier['code']}" if identifier else crs.name


def unit_metres(crs: CRS) -> float:
    """The length of the CRS's unit; for degrees, along the equator."""
    return float(crs.axis_info[0].unit_conversion_factor) * (EARTH_RADIUS if crs.is_geographic else 1)


def same_crs(first: CRS | None, second: CRS | None) -> bool:
    if first is None or second is None:
        return first is second
    return first is second or first.equals(second, ignore_axis_order=True)


@functools.lru_cache(maxsize=64)
def transformer_between(source: str, target: str) -> Transformer:
    try:
        return Transformer.from_crs(source, target, always_xy=True)
    except ProjError:
        raise GeoAIError(tr("There is no way between these layers' CRSs. Check each layer's CRS.")) from None


def moved(shapes: np.ndarray, transform: Callable[..., tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Apply a transform to x and y, keeping any z."""
    with_z = bool(shapely.has_z(shapes).any())
    coordinates = shapely.get_coordinates(shapes, include_z=with_z)
    coordinates[:, 0], coordinates[:, 1] = transform(coordinates[:, 0], coordinates[:, 1])
    if not np.isfinite(coordinates[:, :2]).all():
        raise GeoAIError(
            tr("Some coordinates lie outside what the CRS can hold. Check the layers' CRSs, or clip the layer first.")
        )
    return shapely.set_coordinates(shapes.copy(), coordinates)


def densified(shapes: np.ndarray, longest: float) -> np.ndarray:
    long = np.flatnonzero(shapely.length(shapes) > longest)
    if len(long):
        shapes = shapes.copy()
        shapes[long] = shapely.segmentize(shapes[long], longest)
    return shapes


def cut_by_antimeridian(shapes: np.ndarray, crs: CRS) -> np.ndarray:
    """Which geometries are so wide in a projected CRS that they may have been torn across the map."""
    bounds = shapely.bounds(shapes)
    return np.flatnonzero((bounds[:, 2] - bounds[:, 0]) * unit_metres(crs) > 2 * EARTH_RADIUS)


def projected(shapes: np.ndarray, source: CRS, target: CRS, densify: bool = True) -> np.ndarray:
    """`shapes` in another CRS. Long edges keep their course, and what crosses the map's edge at 180° is cut there."""
    if same_crs(source, target):
        return shapes
    transform = transformer_between(source.srs, target.srs).transform
    if only_points(shapes):
        return threaded(lambda chunk: moved(chunk, transform), shapes, smallest=20_000)
    if densify or not source.is_geographic:  # an edge of continental length would pass for one across 180°
        shapes = densified(shapes, (LONGEST_EDGE if densify else EARTH_RADIUS) / unit_metres(source))
    result = threaded(lambda chunk: moved(chunk, transform), shapes, smallest=5000)
    if target.is_geographic:
        return result if source.is_geographic else cut_where_crossing(result)
    if not source.is_geographic and len(torn := cut_by_antimeridian(result, target)):
        lonlat = projected(shapes[torn], source, CRS(LONLAT), densify=False)
        result[torn] = moved(lonlat, transformer_between(LONLAT, target.srs).transform)
    return result


def projected_valid(shapes: np.ndarray, source: CRS, target: CRS) -> np.ndarray:
    """As `projected`, for an overlay: rounding can make a polygon cross itself where it only touched."""
    return shapes if same_crs(source, target) else made_valid(projected(shapes, source, target))[0]
