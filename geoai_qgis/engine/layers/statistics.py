"""A profile worked out from a layer's rows, or from a sample of them."""

from __future__ import annotations

import datetime
import math
import warnings
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from pyproj import CRS

from geoai_qgis.engine.layers import wkb
from geoai_qgis.engine.layers.columns import engine_name, field_type
from geoai_qgis.engine.layers.profile import MOST_VALUES, FieldProfile, Profile
from geoai_qgis.engine.layers.reader import GEOMETRY, field_names
from geoai_qgis.protocol.layers import Extent, FieldType, LayerSpec

_ROWS = 5
_NUMBER = r"^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$"
_HOLDS: tuple[tuple[FieldType, str], ...] = (
    ("integer", r"^\s*[-+]?\d+\s*$"),
    ("decimal", _NUMBER),
    ("date", r"^\d{4}-[01]\d-[0-3]\d$"),
    ("datetime", r"^\d{4}-[01]\d-[0-3]\d([T ]\d\d:\d\d.*)?$"),
)


def describe(spec: LayerSpec, table: pa.Table, *, sampled: bool) -> Profile:
    """Names and what the user wrote about the layer are left for the caller, as they change without the rows."""
    declared = {engine_name(field.name): field.type for field in spec.fields}
    fields = tuple(_field(name, table[name], declared.get(name), sampled) for name in field_names(table))
    head = table.slice(0, _ROWS)
    values = {field.name: [_plain(value, field.type) for value in head[field.name].to_pylist()] for field in fields}
    profile = Profile(
        name="",
        title="",
        geometry="none",
        count=max(spec.count, table.num_rows) if sampled else table.num_rows,
        fields=fields,
        sampled=sampled,
        rows=tuple({name: column[row] for name, column in values.items()} for row in range(head.num_rows)),
    )
    if GEOMETRY not in table.column_names:
        return profile
    crs = wkb.crs_of(table.schema.field(GEOMETRY))
    declared_kind = "mixed" if spec.geometry == "none" else spec.geometry
    return replace(
        profile,
        geometry=wkb.kind_of(table[GEOMETRY]) or declared_kind,
        crs=_crs_text(crs) if crs else "",
        crs_unit=crs.axis_info[0].unit_name if crs and crs.axis_info else "",
        # What a file says of its extent may be from before its last edit, so it counts only beside a sample.
        extent=(_finite(spec.extent) if sampled else None) or _extent(table[GEOMETRY]),
    )


@lru_cache(maxsize=64)
def _crs_text(crs: CRS) -> str:
    """A code, or for a custom CRS the shortest text that pyproj can read back."""
    if code := crs.to_authority(min_confidence=90):
        return ":".join(code)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return crs.to_proj4() if crs.is_projected or crs.is_geographic else crs.to_wkt()


def _finite(extent: Any) -> Extent | None:
    if extent is None or not np.isfinite(extent).all():
        return None
    return float(extent[0]), float(extent[1]), float(extent[2]), float(extent[3])


def _extent(column: pa.ChunkedArray) -> Extent | None:
    bounds = shapely.bounds(wkb.shapes(column))
    bounds = bounds[np.isfinite(bounds).all(axis=1)]
    return _finite([*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)]) if len(bounds) else None


def _field(name: str, column: pa.ChunkedArray, declared: FieldType | None, sampled: bool) -> FieldProfile:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = "other" if declared == "other" else field_type(column.type)
    present = column.filter(pc.invert(pc.is_null(column, nan_is_null=True)))
    profile = FieldProfile(name, kind, nulls=len(column) - len(present))
    if kind == "other":
        return profile
    counts = pc.value_counts(present)
    unique = len(counts) == len(present) > 0
    profile = replace(profile, distinct=len(counts), unique=None if unique and sampled else unique)
    if kind in ("text", "integer", "boolean"):
        commonest = pc.array_sort_indices(counts.field("counts"), order="descending")[:MOST_VALUES]
        profile = replace(profile, values=tuple(counts.field("values").take(commonest).to_pylist()))
    if kind == "text":
        return replace(profile, holds=_holds(counts.field("values")))
    if kind == "decimal":
        present = present.filter(pc.is_finite(present))
    if kind == "boolean" or not len(present):
        return profile
    ends = pc.min_max(present).as_py()
    profile = replace(profile, minimum=_plain(ends["min"], kind), maximum=_plain(ends["max"], kind))
    if kind not in ("integer", "decimal"):
        return profile
    numbers = present.cast(pa.float64(), safe=False)
    mean, variance = pc.mean(numbers).as_py(), pc.variance(numbers, ddof=1).as_py()
    return replace(profile, mean=_plain(mean, kind), variance=_plain(variance, kind))


def _holds(values: pa.Array) -> FieldType | None:
    filled = values.filter(pc.not_equal(pc.utf8_trim_whitespace(values), ""))
    for kind, pattern in _HOLDS:
        if all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (filled[:20], filled)):
            return kind
    return None


def _plain(value: Any, kind: FieldType) -> Any:
    """A value that JSON can hold."""
    if isinstance(value, datetime.datetime) and kind == "date":
        value = value.date()
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, (str, int, float)) else str(value)[:200]
