"""One form for a layer's columns, wherever they came from."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geoai_qgis.engine.layers import wkb
from geoai_qgis.engine.layers.reader import GEOMETRY, Rows
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.layers import GEOMETRY_FIELD, ID_COLUMN, FieldType
from geoai_qgis.protocol.text import tr, trn

#: pandas has no date type that compares and filters well, so a date is a timestamp in seconds, and a datetime is finer.
DATE = pa.timestamp("s")
_ZONE = r"(?P<zone>Z|[+-]\d\d(?::?\d\d)?)$"


def engine_name(name: str) -> str:
    return GEOMETRY_FIELD if name == GEOMETRY else name


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or `name_2` and so on where it is taken, whatever the case."""
    used = {other.casefold() for other in taken}
    candidate, number = name, 1
    while candidate.casefold() in used:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def as_json(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return text.cast(pa.string()).cast(pa.json_())


def json_column(values: Iterable[Any]) -> pa.ChunkedArray:
    texts = [None if value is None else json.dumps(value, ensure_ascii=False, default=str) for value in values]
    return as_json(pa.chunked_array([texts], pa.string()))


def field_type(kind: pa.DataType) -> FieldType:
    if pa.types.is_dictionary(kind):
        return field_type(kind.value_type)
    tests: tuple[tuple[bool, FieldType], ...] = (
        (is_text(kind) or pa.types.is_null(kind), "text"),
        (pa.types.is_integer(kind), "integer"),
        (pa.types.is_floating(kind) or pa.types.is_decimal(kind), "decimal"),
        (pa.types.is_boolean(kind), "boolean"),
        (kind == DATE or pa.types.is_date(kind), "date"),
        (pa.types.is_timestamp(kind), "datetime"),
        (pa.types.is_time(kind), "time"),
    )
    return next((name for matches, name in tests if matches), "other")


def assemble(
    title: str,
    columns: Iterable[tuple[str, pa.ChunkedArray]],
    ids: pa.ChunkedArray | np.ndarray,
    shapes: pa.ChunkedArray | None,
    crs: str,
    findings: Iterable[Finding] = (),
) -> Rows:
    notes = list(findings)
    named: dict[str, pa.ChunkedArray] = {}
    for name, column in columns:
        new = engine_name(name)
        if new in named or new == ID_COLUMN:
            new = free_name(new, [*named, ID_COLUMN])
            message = tr("The field {field} of {layer} is called {new} here.", field=name, layer=title, new=new)
            notes.append(Finding("field_renamed", "note", message))
        named[new] = _widened(column)
    table = pa.table({**named, ID_COLUMN: ids})
    if shapes is not None:
        shapes, curves = wkb.straightened(shapes)
        if curves:
            message = trn(
                "Curves in {count} feature of {layer} were made into segments.",
                "Curves in {count} features of {layer} were made into segments.",
                curves,
                layer=title,
            )
            notes.append(Finding("curves_segmented", "note", message))
        if (wkb.codes(shapes) >= 2000).any():
            message = tr("{layer} has M values. Steps that make new geometries do not keep them.", layer=title)
            notes.append(Finding("m_values", "note", message))
        table = table.append_column(wkb.geometry_field(GEOMETRY, shapes.type, crs), shapes)
    return Rows(table, tuple(notes))


def _widened(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Narrow integers overflow without a word when code multiplies them."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType) and not isinstance(kind, pa.JsonType):
        return column.cast(kind.storage_type)
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return column.cast(pa.int64())
    if pa.types.is_date(kind):
        return column.cast(DATE)
    if pa.types.is_decimal(kind) or pa.types.is_float16(kind):
        return column.cast(pa.float64())
    if pa.types.is_null(kind):
        return column.cast(pa.string())
    return column


def datetimes(title: str, name: str, text: pa.ChunkedArray) -> tuple[pa.ChunkedArray, list[Finding]]:
    """ISO text as timestamps: without a zone if none has one, in their zone if they share one, and else in UTC."""
    zones = pc.struct_field(pc.extract_regex(text, r"[T ][\d:.]+" + _ZONE), "zone")
    zoned, names = pc.is_valid(zones), pc.unique(zones).drop_null().to_pylist()
    if not names:
        return text.cast(pa.timestamp("ms")), []
    complete = pc.if_else(zoned, text, pc.binary_join_element_wise(text, "Z", ""))
    moments = complete.cast(pa.timestamp("ms", "UTC"))
    if zones.null_count > text.null_count:
        message = tr(
            "{field} of {layer} has times with and without a zone. Those without were taken as UTC.",
            field=name,
            layer=title,
        )
    elif len(names) > 1:
        message = tr("{field} of {layer} has times in several zones. They are given in UTC.", field=name, layer=title)
    else:
        digits = names[0].replace(":", "").ljust(5, "0")
        return moments if names == ["Z"] else moments.cast(pa.timestamp("ms", f"{digits[:3]}:{digits[3:]}")), []
    return moments, [Finding("time_zones", "note", message)]
