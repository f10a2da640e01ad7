"""A layer's polygons and their values, and the zones that the code has tested them against."""

from __future__ import annotations

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pandas.api.types import is_numeric_dtype

from geoai_qgis.worker.guards.atlas import Place, geometries, spread
from geoai_qgis.worker.guards.ground import transform
from geoai_qgis.worker.guards.scene import Scene


def field_of(scene: Scene, layer: gpd.GeoDataFrame, name: Any) -> pd.Series | None:
    """The field for each of a layer's polygons: its own, or that of a table which shares a key with it."""
    if not any(name in frame for frame in scene.frames.values()) or not are_polygons(layer):
        return None
    if name in layer:
        return layer[name]
    for table in scene.frames.values():
        keys = table.columns.intersection(layer.columns) if name in table else ()
        for key in keys if not isinstance(table, gpd.GeoDataFrame) else ():
            if table[key].is_unique:
                return layer[key].map(table.set_index(key)[name])
    return None


def numbers_read(scene: Scene, layer: gpd.GeoDataFrame) -> dict[str, pd.Series]:
    """The numeric fields of a layer's polygons that the code names."""
    fields = {word: field_of(scene, layer, word) for word in sorted(scene.source.words)}
    return {word: field for word, field in fields.items() if field is not None and is_numeric_dtype(field)}


def zones_over(scene: Scene, layer: gpd.GeoDataFrame, zones: Any) -> np.ndarray:
    """The zones in the layer's CRS. There are none if they are its own features, or cannot be placed."""
    place, areas = scene.atlas.locate(zones), geometries(zones)
    if place is None or _is_drawn_from(areas, place, layer):
        return areas[:0]
    if place.crs == layer.crs:
        return areas
    return np.asarray(shapely.transform(areas, lambda points: transform(points, place.crs, layer.crs)))


def are_polygons(operand: Any) -> bool:
    shapes = geometries(operand)
    shapes = shapes[spread(len(shapes))]
    return bool((shapely.get_dimensions(shapes[shapely.is_geometry(shapes)]) == 2).any())


def _is_drawn_from(shapes: np.ndarray, place: Place, layer: gpd.GeoDataFrame) -> bool:
    """Are these the layer's own polygons, in whatever CRS, rather than the zones that it was tested against?"""
    sample = shapely.transform(shapes[spread(len(shapes), 4)], lambda points: transform(points, place.crs, layer.crs))
    theirs = shapely.bounds(geometries(layer))
    boxes = shapely.bounds(sample[~shapely.is_missing(sample) & ~shapely.is_empty(sample)])
    return all((np.abs(theirs - box).max(axis=1) < 1e-4 * (box[2] - box[0])).any() for box in boxes)
