"""Frames from and to Arrow, the only form in which rows enter and leave a worker."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from geoai_qgis.operations.account import doubt
from geoai_qgis.protocol.layers import ID_COLUMN
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker import wkb

_EXTENSION, _DETAILS = b"ARROW:extension:name", b"ARROW:extension:metadata"
_WKB = b"geoarrow.wkb"
PART_ROWS = 8192


@dataclass(frozen=True)
class Loaded:
    """An input as it arrived. Code gets a copy, so this one can tell afterwards what was left unchanged."""

    table: pa.Table
    frame: pd.DataFrame
    ids: np.ndarray | None

    def own_copy(self) -> pd.DataFrame:
        frame = self.frame.copy(deep=False)  # pandas copies a column on its first change
        if isinstance(frame, gpd.GeoDataFrame):  # but not its CRS
            frame[frame.active_geometry_name] = frame.geometry.array.copy()
        return frame


def load(name: str, path: str) -> Loaded:
    table = pa.ipc.open_file(pa.memory_map(path)).read_all()
    ids = None
    if ID_COLUMN in table.column_names:
        ids, table = table[ID_COLUMN].to_numpy(), table.drop_columns(ID_COLUMN)
    frame = to_frame(table)
    if isinstance(frame, gpd.GeoDataFrame):
        lost = int(frame.geometry.isna().sum()) - table[frame.active_geometry_name].null_count
        if lost:
            message = tr(
                "Features of {layer} whose geometry is too damaged to read, and so counts as missing: {count}.",
                layer=name,
                count=lost,
            )
            doubt("unreadable_geometry", message)
    return Loaded(table, frame, ids)


def to_frame(table: pa.Table) -> pd.DataFrame:
    shapes = [field.name for field in table.schema if _holds_shapes(field)]
    columns = {field.name: _column(field, column) for field, column in zip(table.schema, table.columns, strict=True)}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(table)), copy=False)
    return gpd.GeoDataFrame(frame, geometry=shapes[-1]) if shapes else frame


def to_tables(
    frame: pd.DataFrame, came_as: Mapping[str, pa.DataType], encoded: pa.ChunkedArray | None = None
) -> Iterator[pa.Table]:
    """The rows in one or more parts, so that the WKB of a large result is never in memory all at once.

    `came_as` has the types of the inputs' fields. `encoded` is the geometry's WKB, if it is at hand.
    """
    frame = _flat(frame)
    active = frame.active_geometry_name if isinstance(frame, gpd.GeoDataFrame) else None
    fields, arrays = [], []
    for name, column in frame.items():
        if name == active:
            array = pa.nulls(len(frame), pa.large_binary()) if encoded is None else encoded
            details = {"crs": column.crs.to_json_dict(), "crs_type": "projjson"} if column.crs else {}
            fields.append(pa.field(name, array.type, metadata={_EXTENSION: _WKB, _DETAILS: json.dumps(details)}))
        else:
            array = _as_before(_array(column), came_as.get(name))
            fields.append(pa.field(name, array.type))
        arrays.append(array)
    table = pa.table(arrays, schema=pa.schema(fields))
    if active is None or encoded is not None:
        yield table
        return
    place, shapes = frame.columns.get_loc(active), np.asarray(frame.geometry.array)
    for start in range(0, max(len(frame), 1), PART_ROWS):
        part = wkb.encode(shapes[start : start + PART_ROWS])
        yield table.slice(start, PART_ROWS).set_column(place, table.field(place), part)


def _holds_shapes(field: pa.Field) -> bool:
    return (field.metadata or {}).get(_EXTENSION) == _WKB


def _column(field: pa.Field, column: pa.ChunkedArray) -> Any:
    if _holds_shapes(field):
        crs = json.loads(field.metadata.get(_DETAILS) or "{}").get("crs")
        return gpd.array.GeometryArray(shapely.from_wkb(column.to_numpy(), on_invalid="fix"), crs=crs)
    if isinstance(field.type, pa.JsonType):
        return column.cast(pa.large_string()).to_pandas()
    if column.null_count and pa.types.is_integer(field.type):  # as floats they would lose digits
        return column.to_pandas(types_mapper=lambda _: pd.UInt64Dtype() if field.type == "uint64" else pd.Int64Dtype())
    if column.null_count and pa.types.is_boolean(field.type):
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    return column.to_pandas(date_as_object=False)


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """Unique text names, and an index that means something (after a groupby, say) as columns."""
    if any(name is not None for name in frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        repeated = [name for name in frame.index.names if name is not None and name in frame.columns]
        if len(repeated) < frame.index.nlevels and (len(frame) or any(frame.index.names)):
            frame = frame.droplevel(repeated) if repeated else frame
            frame = frame.reset_index(allow_duplicates=True)
    names: list[str] = []
    for label in frame.columns:
        name = stem = "_".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem}_{copy}"
        names.append(name)
    return frame if names == list(frame.columns) else frame.set_axis(names, axis="columns")


def _array(column: pd.Series) -> Any:
    if isinstance(column.dtype, gpd.array.GeometryDtype):  # a layer has one geometry; further ones become text
        return pa.array(shapely.to_wkt(column.to_numpy(), rounding_precision=-1), pa.string())
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _array(column.astype(object))
    if not isinstance(column.dtype, (pd.PeriodDtype, pd.IntervalDtype)):
        try:
            array = pa.array(column, from_pandas=True)
            if not isinstance(array.type, pa.BaseExtensionType):
                return array
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
            pass
    values = zip(column, column.isna(), strict=True)  # of mixed or unusual types
    return pa.array([None if missing else str(value) for value, missing in values], pa.string())


def _as_before(array: Any, before: pa.DataType | None) -> Any:
    """pandas knows no JSON, and can forget the type of a column that holds only nulls."""
    if before is not None and pa.types.is_null(array.type):
        return pa.nulls(len(array), before)
    if isinstance(before, pa.JsonType) and array.type in (pa.string(), pa.large_string()):
        return array.cast(before.storage_type).cast(before)
    return array
