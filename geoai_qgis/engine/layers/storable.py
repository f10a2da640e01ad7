"""A result's columns, made fit for a GeoPackage or a CSV file."""

from __future__ import annotations

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import shapely
from pyproj import CRS

from geoai_qgis.engine.layers import wkb
from geoai_qgis.engine.layers.columns import DATE, as_json, free_name, is_text, json_column
from geoai_qgis.engine.layers.reader import GEOMETRY
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.layers import GEOMETRY_FIELD, ID_COLUMN
from geoai_qgis.protocol.text import tr


class Storable(NamedTuple):
    fields: pa.Table
    shapes: pa.ChunkedArray | None
    crs: CRS | None
    findings: list[Finding]


def storable(table: pa.Table, title: str, *, spatial: bool) -> Storable:
    candidates = [index for index, field in enumerate(table.schema) if spatial and wkb.is_geometry(field)]
    main = min(candidates, key=lambda index: table.field(index).name != GEOMETRY, default=None)
    findings: list[Finding] = []
    columns: dict[str, pa.ChunkedArray] = {}
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        if index == main or field.name == ID_COLUMN:
            continue
        name = GEOMETRY if field.name == GEOMETRY_FIELD else field.name or "field"
        new = free_name(name, columns)
        if new != name:
            new = free_name(name, [*columns, *table.column_names])
            message = tr(
                "The field {field} of {layer} is saved as {new}, since a file cannot tell names apart by case.",
                field=name,
                layer=title,
                new=new,
            )
            findings.append(Finding("field_renamed", "note", message))
        kept = None if wkb.is_geometry(field) else _kept(column)
        if kept is None:
            message = tr("The field {field} of {layer} is saved as text.", field=name, layer=title)
            findings.append(Finding("field_as_text", "note", message))
            values = shapely.to_wkt(wkb.shapes(column), -1) if wkb.is_geometry(field) else column.to_pandas()
            missing = column.is_null().to_pylist()
            kept = pa.chunked_array(
                [[None if m else str(v) for v, m in zip(values, missing, strict=True)]], pa.string()
            )
        columns[new] = kept
    if main is None:
        return Storable(pa.table(columns), None, None, findings)
    return Storable(pa.table(columns), table.column(main), wkb.crs_of(table.field(main)), findings)


def _kept(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The column in a type that files have, or None if there is none."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _kept(column.cast(kind.value_type))
    if types.is_null(kind):
        return column.cast(pa.string())
    if is_text(kind):
        return column.cast(pa.large_string())
    if isinstance(kind, pa.JsonType):
        return as_json(column)
    if types.is_integer(kind):
        return column.cast(pa.int64()) if (pc.max(column).as_py() or 0) < 2**63 else None
    if types.is_floating(kind) or types.is_decimal(kind):
        return column if kind == pa.float32() else column.cast(pa.float64())
    if kind == DATE and pc.all(pc.equal(pc.floor_temporal(column, unit="day"), column), min_count=0).as_py():
        return column.cast(pa.date32())
    if types.is_timestamp(kind):
        return column.cast(pa.timestamp("ms", kind.tz), safe=False)
    if types.is_nested(kind):
        return json_column(column.to_pylist())
    plain = (types.is_boolean, types.is_date32, types.is_binary, types.is_large_binary)
    return column if any(test(kind) for test in plain) else None
