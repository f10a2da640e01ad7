"""A layer's geometries as an array that is safe to compute with."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.antimeridian import jumps_antimeridian, split_at_antimeridian
from geoai_qgis.operations.columns import has_geometry
from geoai_qgis.operations.threads import threaded
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr, trn


def stored_geometries(layer: pd.DataFrame) -> np.ndarray:
    """The layer's own array, which must not be changed."""
    if not has_geometry(layer):
        raise GeoAIError(tr("{layer} has no geometry. Choose a layer that has.", layer=name_of(layer)))
    return np.asarray(layer.geometry.array)


def present(shapes: np.ndarray) -> np.ndarray:
    return shapely.is_geometry(shapes) & ~shapely.is_empty(shapes)


def only_points(shapes: np.ndarray) -> bool:
    return not (shapely.get_type_id(shapes) > 0).any()


def kept_where(keep: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The geometries with None in place of those that are not to be kept."""
    return np.where(keep, shapes, np.array(None))


def dimension_of(shapes: np.ndarray) -> int:
    """0 for points, 1 for lines, 2 for polygons: the highest that there is."""
    return int(shapely.get_dimensions(shapes).max(initial=0))


def own_sizes(shapes: np.ndarray, dimensions: np.ndarray | None = None) -> np.ndarray:
    """The area of each polygon and the length of each line, or the size of each in the dimension given for it."""
    solid = (shapely.get_dimensions(shapes) if dimensions is None else dimensions) == 2
    sizes = np.empty(len(shapes))
    sizes[solid], sizes[~solid] = shapely.area(shapes[solid]), shapely.length(shapes[~solid])
    return sizes


def middles_of(shapes: np.ndarray) -> np.ndarray:
    """A point within each polygon, and the one half way along each line."""
    middles = threaded(shapely.point_on_surface, shapes)
    lines = shapely.get_dimensions(shapes) == 1
    middles[lines] = shapely.line_interpolate_point(shapes[lines], 0.5, normalized=True)
    return middles


def made_valid(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The geometries with invalid ones repaired in their own dimension, and the positions of those."""
    solid = np.flatnonzero(shapely.get_dimensions(shapes) == 2)
    broken = solid[~threaded(shapely.is_valid, shapes[solid])]
    if len(broken):
        shapes = shapes.copy()
        shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return shapes, broken


def sound_geometries(layer: gpd.GeoDataFrame) -> np.ndarray:
    """The layer's geometries, repaired where needed, with a finding for all that is odd. The layer stays as it is."""
    shapes, name = stored_geometries(layer), name_of(layer)
    if absent := int((~present(shapes)).sum()):
        note(
            "no_geometry",
            trn(
                "{count} feature of {layer} has no geometry.",
                "{count} features of {layer} have no geometry.",
                absent,
                layer=name,
            ),
        )
    if layer.crs is not None and layer.crs.is_geographic and len(crossing := jumps_antimeridian(shapes)):
        shapes = shapes.copy()
        shapes[crossing] = [split_at_antimeridian(shape) for shape in shapes[crossing]]
        message = trn(
            "{count} feature of {layer} was read as crossing 180°.",
            "{count} features of {layer} were read as crossing 180°.",
            len(crossing),
            layer=name,
        )
        note("antimeridian", message)
    shapes, broken = made_valid(shapes)
    report_repairs(shapes[broken], name)
    return shapes


def report_repairs(repaired: np.ndarray, name: str) -> None:
    if len(repaired):
        note(
            "repaired",
            trn(
                "{count} invalid geometry of {layer} was repaired.",
                "{count} invalid geometries of {layer} were repaired.",
                len(repaired),
                layer=name,
            ),
        )
    if lost := int(shapely.is_empty(repaired).sum()):
        doubt(
            "collapsed",
            trn(
                "{count} polygon of {layer} has no area once repaired.",
                "{count} polygons of {layer} have no area once repaired.",
                lost,
                layer=name,
            ),
        )


def with_geometries(layer: gpd.GeoDataFrame, shapes: np.ndarray, crs: object = None) -> gpd.GeoDataFrame:
    """The layer's rows with other geometries. The fields are shared, not copied."""
    name = layer.active_geometry_name
    table = pd.DataFrame(layer).drop(columns=name)
    table.insert(layer.columns.get_loc(name), name, gpd.array.GeometryArray(shapes, crs=crs or layer.crs))
    return gpd.GeoDataFrame(table, geometry=name, copy=False)


def new_layer(table: pd.DataFrame, shapes: np.ndarray, like: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    name = like.active_geometry_name
    return gpd.GeoDataFrame(table.assign(**{name: gpd.array.GeometryArray(shapes, crs=like.crs)}), geometry=name)


def in_dimension(shapes: np.ndarray, dimensions: np.ndarray | int) -> np.ndarray:
    """Drop the parts of a lower dimension that an overlay leaves where features only touch."""
    dimensions = np.broadcast_to(dimensions, shapes.shape)
    shapes = kept_where(shapely.get_dimensions(shapes) == dimensions, shapes)
    for position in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        parts = shapely.get_parts(shapes[position])
        shapes[position] = shapely.union_all(parts[shapely.get_dimensions(parts) == dimensions[position]])
    return shapes
