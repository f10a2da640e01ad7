"""Whether a result is features of an input, unchanged but for added or dropped fields; and which ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.worker.frames import Loaded

_FIRST_LOOK = 20
#: A trip to another CRS and back moves a vertex by far less than these, in degrees and in metres or feet.
_DEGREES, _MAP_UNITS = 1e-7, 1e-2


@dataclass(frozen=True)
class Subset:
    input: str
    rows: np.ndarray  # for each row of the result, its place in the input
    same_shapes: bool  # the very same geometries, so their WKB can be used again


def find_subset(result: pd.DataFrame, inputs: Mapping[str, Loaded]) -> Subset | None:
    if result.empty or not result.columns.is_unique:
        return None
    found = None
    for name, loaded in inputs.items():
        source = loaded.frame
        spatial = isinstance(source, gpd.GeoDataFrame)
        if loaded.ids is None or len(result) > len(source) or spatial != isinstance(result, gpd.GeoDataFrame):
            continue
        if spatial and (rows := _rows_by_identity(result, source)) is not None:
            return Subset(name, rows, same_shapes=True) if _same_values(result, source, rows) else None
        if found is None and (rows := _rows_by_label(result, source)) is not None:
            few = result.iloc[:_FIRST_LOOK], source, rows[:_FIRST_LOOK]
            if _same_features(*few) and _same_features(result, source, rows):
                found = Subset(name, rows, same_shapes=False)
    return found


def _rows_by_identity(result: gpd.GeoDataFrame, source: gpd.GeoDataFrame) -> np.ndarray | None:
    """Filtering, sorting and joining pass the geometry objects on, whatever becomes of the index."""
    ours, theirs = _addresses(result), _addresses(source)
    if result.crs != source.crs or not (theirs == ours[0]).any():
        return None
    rows = _rows_by_label(result, source)
    if rows is not None and np.array_equal(theirs[rows], ours) and (ours != id(None)).any():
        return rows
    present = np.flatnonzero(theirs != id(None))
    places = pd.Index(theirs[present]).get_indexer(ours)
    return present[places] if (places >= 0).all() and pd.Index(places).is_unique else None


def _addresses(frame: gpd.GeoDataFrame) -> np.ndarray:
    return np.frombuffer(frame.geometry.to_numpy().tobytes(), dtype=np.intp)


def _rows_by_label(result: pd.DataFrame, source: pd.DataFrame) -> np.ndarray | None:
    """An input's index is its row numbers."""
    index = result.index
    if not pd.api.types.is_integer_dtype(index) or index.name is not None or index.hasnans or not index.is_unique:
        return None
    return index.to_numpy(np.intp) if index.min() >= 0 and index.max() < len(source) else None


def _same_features(result: pd.DataFrame, source: pd.DataFrame, rows: np.ndarray) -> bool:
    if not isinstance(source, gpd.GeoDataFrame):  # only its values tell a table's rows apart
        return set(source.columns) <= set(result.columns) and _same_values(result, source, rows)
    if not _same_values(result, source, rows) or (result.crs is None) != (source.crs is None):
        return False
    shapes = result.geometry.to_crs(source.crs) if result.crs != source.crs else result.geometry
    ours, theirs = shapes.to_numpy(), source.geometry.to_numpy()[rows]
    tolerance = 0.0 if source.crs is None else _DEGREES if source.crs.is_geographic else _MAP_UNITS
    both_missing = shapely.is_missing(ours) & shapely.is_missing(theirs)
    return bool((shapely.equals_exact(ours, theirs, tolerance) | both_missing).all())


def _same_values(result: pd.DataFrame, source: pd.DataFrame, rows: np.ndarray) -> bool:
    ours = {name: column.array for name, column in result.items()}
    return all(
        ours[name].equals(column.array.take(rows))
        for name, column in source.items()
        if name in ours and not isinstance(column.dtype, gpd.array.GeometryDtype)
    )
