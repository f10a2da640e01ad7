"""Reading a layer's fields as what they mean, and adding to them."""

from __future__ import annotations

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.shapes import fresh_names
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr, trn

#: What exports write where a value is missing.
BLANK_TEXTS = ("", "<null>", "null")
MISSING_MARKERS = (-999, -9999, -99999, -999999)
#: A number and its unit in lower case, as in `45 mph`.
WITH_UNIT = r"^([-+]?\d+(?:\.\d+)?) ?(mph|km/h|kmh|kph|mm|cm|km|m|ft|mi|ha|acres|kg|kv|kw|mw|%)$"


def has_geometry(layer: pd.DataFrame) -> bool:
    return isinstance(layer, gpd.GeoDataFrame) and layer.active_geometry_name in layer.columns


def attributes(layer: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(layer.drop(columns=layer.active_geometry_name) if has_geometry(layer) else layer)


def column(layer: pd.DataFrame, field: str) -> pd.Series:
    """A field by its name, or by the only name that differs from it in case."""
    alike = [field] if field in layer.columns else [c for c in layer.columns if str(c).lower() == field.lower()]
    if len(alike) != 1:
        raise GeoAIError(tr("{layer} has no field {field}. Choose another field.", layer=name_of(layer), field=field))
    return layer[alike[0]]


def holds_text(values: pd.Series) -> bool:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.categories
    return pd.api.types.infer_dtype(values, skipna=True) == "string"


def folded(values: pd.Series) -> pd.Series:
    """Text without case and outer spaces."""
    return values.astype("string").str.strip().str.lower()


def truths(tested: pd.Series) -> np.ndarray:
    """A test's outcome for each row, where unknown is false."""
    return tested.to_numpy(dtype=bool, na_value=False)


def blanks(values: pd.Series) -> np.ndarray:
    missing = values.isna().to_numpy()
    return missing | truths(folded(values).isin(BLANK_TEXTS)) if holds_text(values) else missing


def parsed_numbers(values: pd.Series) -> pd.Series:
    if pd.api.types.is_bool_dtype(values):
        return values.astype("Int64")
    if pd.api.types.is_numeric_dtype(values):
        return values
    text = values.astype("string").str.strip()
    parsed = pd.to_numeric(text, errors="coerce")
    if parsed.isna().all():  # a unit is passed over only where every number has the same one
        amounts = text.str.lower().str.extract(WITH_UNIT)
        if amounts[1].nunique() == 1:
            return pd.to_numeric(amounts[0]).rename(values.name)
    return parsed


def numbers(values: pd.Series) -> pd.Series:
    """The values as numbers, also where they are stored as text."""
    parsed = parsed_numbers(values)
    if parsed is not values and (lost := int((parsed.isna().to_numpy() & ~blanks(values)).sum())):
        message = trn(
            "{count} value of {field} is not a number and was left out.",
            "{count} values of {field} are not numbers and were left out.",
            lost,
            field=values.name,
        )
        doubt("not_numbers", message)
    return parsed


def floats(values: pd.Series) -> np.ndarray:
    return numbers(values).to_numpy(dtype=float, na_value=np.nan)


def count_markers(values: pd.Series) -> int:
    """How many numbers look like a code for missing data: such as -9999, with no real value anywhere near."""
    marker = truths(values.isin(MISSING_MARKERS))
    real = values[~marker]
    return sum(int(count) for code, count in values[marker].value_counts().items() if not truths(real < code / 2).any())


def moments(values: pd.Series) -> pd.Series:
    """The values as dates and times on their own clock, also where they are stored as text with the year first."""
    if not pd.api.types.is_datetime64_any_dtype(values):
        text = values.astype("string").str.strip()
        text = text.str.replace(r"(:\d\d(?:\.\d+)?) ?(?:Z|[+-]\d\d(?::?\d\d)?)$", r"\1", regex=True)
        parsed = pd.to_datetime(text, errors="coerce", format="ISO8601")
        if (odd := truths(parsed.isna() & text.str.match(r"\d{4}\D"))).any():
            parsed[odd] = pd.to_datetime(text[odd], errors="coerce", format="mixed", utc=True).dt.tz_localize(None)
        if lost := int((parsed.isna().to_numpy() & ~blanks(values)).sum()):
            message = trn(
                "{count} value of {field} is not a date and was left out.",
                "{count} values of {field} are not dates and were left out.",
                lost,
                field=values.name,
            )
            doubt("not_dates", message)
        return parsed
    if isinstance(values.dtype, pd.ArrowDtype):
        values = pd.Series(values.array.__arrow_array__().to_pandas().array, values.index)
        values = pd.to_datetime(values)
    return values.dt.tz_localize(None)


def holds_dates(values: pd.Series) -> bool:
    if holds_text(values):
        first = values if blanks(values.head(100)).all() else values.head(100)
        filled = folded(first[~blanks(first)].head(100))
        return bool(truths(filled.str.match(r"\d{4}[-/]\d\d?[-/]\d\d?(?:[t ]|$)")).sum() > len(filled) / 2)
    return pd.api.types.infer_dtype(values, skipna=True) in ("date", "datetime", "datetime64")


def holds_days(values: pd.Series) -> bool:
    """Whether these are dates with no time of day. Such a field arrives as timestamps in whole seconds."""
    return bool(values.dtype == "datetime64[s]" and values.equals(values.dt.normalize()))


def sortable(values: pd.Series) -> pd.Series:
    """Text that holds numbers or dates sorts as those do: 9 before 10."""
    if not holds_text(values):
        return values
    blank, parsed = blanks(values), parsed_numbers(values)
    if parsed[~blank].notna().all():
        return parsed
    return moments(values) if holds_dates(values) else values.mask(blank)


def with_field(layer: pd.DataFrame, field: str, values: Any) -> pd.DataFrame:
    """`layer` with one more field. An existing one of that name stays, and the new one is numbered."""
    [fresh] = fresh_names([field], layer.columns)
    if fresh != field:
        note("field_renamed", tr("There is a field {field} already, so the new one is {new}.", field=field, new=fresh))
    result = layer.copy(deep=False)
    result[fresh] = values
    return result


def with_field_set(layer: pd.DataFrame, field: str, values: Any) -> pd.DataFrame:
    """`layer` with `field` as its last, in place of any of that name."""
    old = [name for name in attributes(layer).columns if str(name).lower() == field.lower()]
    if old:
        note("field_replaced", tr("In the result, {field} has new values in place of the old ones.", field=field))
    return with_field(layer.drop(columns=old), field, values)


def nullable(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with types that can take blanks, so that whole numbers and booleans stay what they are."""
    plain = [name for name, kind in table.dtypes.items() if isinstance(kind, np.dtype) and kind.kind in "iub"]
    return table.astype({name: table[name].iloc[:0].convert_dtypes().dtype for name in plain})


def rows_at(table: pd.DataFrame, positions: np.ndarray) -> pd.DataFrame:
    """The rows at `positions`, blank where that is -1. Whole numbers stay whole."""
    if (positions < 0).any():
        table = nullable(table)
    return table.reset_index(drop=True).reindex(positions).reset_index(drop=True)


def with_fields_of(layer: pd.DataFrame, table: pd.DataFrame, positions: np.ndarray) -> pd.DataFrame:
    """`layer` with the fields of one row of `table` for each of its own."""
    added = rows_at(table, positions)
    added.columns = fresh_names(table.columns, layer.columns)
    added.index = layer.index
    return pd.concat([layer, added], axis=1)
