"""Between pandas frames and Arrow."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from geoai_qgis.engine.layers import wkb
from geoai_qgis.engine.layers.columns import assemble, json_column
from geoai_qgis.engine.layers.reader import Reader, Rows
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import ID_COLUMN, RowsWanted
from geoai_qgis.protocol.text import tr

_RANGES = (pd.IntervalIndex, pd.PeriodIndex)


def open_table(path: Path | str) -> pa.Table:
    """An Arrow file, mapped into memory and not copied."""
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def read_arrow(path: Path | str) -> pd.DataFrame:
    # Not mapped: the frame may outlive the file, and Windows cannot delete a mapped file.
    with pa.OSFile(str(path)) as file:
        return to_frame(pa.ipc.open_file(file).read_all())


def to_frame(table: pa.Table) -> pd.DataFrame:
    if ID_COLUMN in table.column_names:
        table = table.drop_columns(ID_COLUMN)
    columns = {field.name: _values(field, column) for field, column in zip(table.schema, table.columns, strict=True)}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)
    spatial = [field.name for field in table.schema if wkb.is_geometry(field)]
    return gpd.GeoDataFrame(frame, geometry=spatial[-1]) if spatial else frame


def _values(field: pa.Field, column: pa.ChunkedArray) -> Any:
    if wkb.is_geometry(field):
        return gpd.array.from_shapely(wkb.shapes(column), crs=wkb.crs_of(field))
    if isinstance(field.type, pa.JsonType):
        return column.cast(pa.string()).to_pandas()
    # With a NULL among them, pandas would make floats of integers and objects of booleans.
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()} if column.null_count else {}
    return column.to_pandas(types_mapper=nullable.get)


def _geometry_name(frame: pd.DataFrame) -> str | None:
    name = getattr(frame, "active_geometry_name", None) if isinstance(frame, gpd.GeoDataFrame) else None
    return name if name in frame.columns else None


def fingerprint(frame: pd.DataFrame) -> str:
    """Changes with the frame's content, since a frame can be changed in place between two requests."""
    digest = hashlib.sha256(repr((list(frame.columns), list(frame.dtypes), frame.index.names)).encode())
    digest.update(pd.util.hash_pandas_object(frame.index).to_numpy().tobytes())
    for name, column in frame.items():
        if isinstance(column.dtype, gpd.array.GeometryDtype):
            shapes = np.asarray(column.array)
            digest.update(repr((name == _geometry_name(frame), column.array.crs and column.array.crs.srs)).encode())
            digest.update(shapely.get_coordinates(shapes, include_z=True, include_m=True).tobytes())
            for measure in (shapely.get_type_id, shapely.get_num_coordinates, shapely.length):
                digest.update(measure(shapes).tobytes())
        else:
            values = column.map(repr) if column.dtype == object else column
            digest.update(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class FrameReader(Reader):
    title: str
    load: Callable[[], tuple[pd.DataFrame, Sequence[Finding]]]
    is_loaded: bool = False  # otherwise a sample would cost as much as all the rows, so it gives them all

    def read(self, wanted: RowsWanted, host: Host) -> Rows:
        frame, notes = self.load()
        if self.is_loaded and wanted.limit:
            frame = frame.iloc[np.sort(np.random.default_rng(0).choice(len(frame), wanted.limit, replace=False))]
        geometry = _geometry_name(frame)
        findings = list(notes)
        # A named index, as a dissolve leaves it, holds data.
        named = [(n, frame.index.get_level_values(n).to_series()) for n in frame.index.names if n and n not in frame]
        columns = [
            (str(name), self._column(str(name), column, findings))
            for name, column in [*named, *frame.items()]
            if geometry is None or name != geometry
        ]
        shapes = wkb.from_shapes(np.asarray(frame.geometry.array)) if geometry else None
        crs = frame.crs.to_wkt() if geometry and frame.crs else ""
        return assemble(self.title, columns, np.arange(len(frame)), shapes, crs, findings)

    def _column(self, name: str, column: pd.Series, findings: list[Finding]) -> pa.ChunkedArray:
        if column.dtype == object and isinstance(next(iter(column.dropna()), None), dict):
            return json_column(column.where(column.notna(), None))
        if isinstance(column.dtype, pd.CategoricalDtype) and isinstance(column.cat.categories, _RANGES):
            column = column.cat.rename_categories(str)  # as `pandas.cut` gives them
        try:
            values = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            message = tr("{field} of {layer} was read as text.", field=name, layer=self.title)
            findings.append(Finding("field_as_text", "note", message))
            values = pa.array([None if empty else str(v) for v, empty in zip(column, column.isna(), strict=True)])
        return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
