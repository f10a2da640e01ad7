"""Whether a result is the known answer. Nothing here is shared with the operations that made the result."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import geopandas as gpd
import pandas as pd
import shapely
from pyproj import Geod

from geoai_qgis.engine.evaluation.suite import Reading
from geoai_qgis.protocol.answers import Output

TOLERANCE = 0.01


def is_right(outputs: Sequence[Output], accept: Sequence[Reading]) -> bool:
    """Does one of the outputs meet every measure of one of the readings?"""
    for output in outputs:
        if output.kind == "value":
            numbers = output.value.values() if isinstance(output.value, dict) else [output.value]
            if any(reading == Reading(value=reading.value) and _has(numbers, reading.value) for reading in accept):
                return True
        elif output.kind in ("layer", "table"):
            frame = gpd.read_file(output.path) if output.kind == "layer" else pd.read_csv(output.path)
            if any(_meets(frame, reading) for reading in accept):
                return True
    return False


def _meets(frame: pd.DataFrame, reading: Reading) -> bool:
    sums = frame.select_dtypes("number").sum().tolist()
    if reading.rows is not None and not reading.rows[0] <= len(frame) <= reading.rows[1]:
        return False
    if reading.column_sum is not None and not _has(sums, reading.column_sum):
        return False
    if reading.value is not None and not (len(frame) == 1 and _has(sums, reading.value)):
        return False
    if reading.geometry is None and reading.area_m2 is None and reading.length_m is None:
        return True
    if not isinstance(frame, gpd.GeoDataFrame) or frame.crs is None:
        return False
    if reading.geometry is not None and not (frame.geom_type == reading.geometry).all():
        return False
    shapes = frame.geometry[frame.geometry.notna() & ~frame.is_empty].to_crs(4326)
    return (reading.area_m2 is None or _has([_ground_area(shapes)], reading.area_m2)) and (
        reading.length_m is None or _has([_ground_length(shapes)], reading.length_m)
    )


def _has(numbers: Iterable[Any], expected: float | None) -> bool:
    return expected is not None and any(
        type(number) in (int, float) and abs(number - expected) <= TOLERANCE * abs(expected) for number in numbers
    )


def _ground_area(shapes: gpd.GeoSeries) -> float:
    if shapes.empty:
        return 0.0
    longitude, latitude = shapely.get_coordinates(shapes.iloc[0])[0]
    flat = shapes.to_crs(f"+proj=laea +lon_0={longitude} +lat_0={latitude} +datum=WGS84")
    return float(flat.make_valid().union_all().area) if math.isfinite(flat.total_bounds.sum()) else math.nan


def _ground_length(shapes: gpd.GeoSeries) -> float:
    geod = Geod(ellps="WGS84")
    return float(sum(geod.geometry_length(shape) for shape in shapes))
