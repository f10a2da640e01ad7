"""Operations that give numbers and tables."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from geoai_qgis.operations.account import doubt, note
from geoai_qgis.operations.columns import (
    attributes,
    blanks,
    column,
    count_markers,
    holds_days,
    numbers,
    sortable,
    with_field,
)
from geoai_qgis.operations.definition import NUMERIC, ROWS, Parameter, Shape, choice
from geoai_qgis.operations.partial import Sources, check_total
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, plus
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import FieldType
from geoai_qgis.protocol.text import mark, tr, trn

STATISTICS = ("count", "sum", "mean", "min", "max", "median")
STATISTIC = choice("statistic", *STATISTICS)
MEASURED = Parameter("field", "field", required=False)


def statistic_name(statistic: str, field: str | None) -> str:
    return "count" if statistic == "count" else f"{statistic}_{field}"


def statistic_field(shape: Shape, args: Args) -> tuple[str, FieldType]:
    """The name and type of the field that holds a statistic of `shape`."""
    statistic, field = args.get("statistic") or "count", args.get("field")
    if statistic != "count" and dict(shape.fields).get(field or "") not in NUMERIC:
        raise GeoAIError(tr("The {statistic} needs a field that holds numbers.", statistic=statistic))
    return statistic_name(statistic, field), "integer" if statistic == "count" else "decimal"


def measured_values(layer: pd.DataFrame, statistic: str, field: str | None, rows: Any = slice(None)) -> pd.Series:
    """What a statistic is taken over, numbered from 0, with a finding for what it leaves out."""
    if not field:
        if statistic != "count":
            raise GeoAIError(tr("The {statistic} needs a field that holds numbers.", statistic=statistic))
        return pd.Series(np.ones(len(layer)))
    values = column(layer, field).iloc[rows].reset_index(drop=True)
    blank = blanks(values)
    if blank.any():
        note(
            "nulls",
            trn(
                "{count} row with no {field} was left out.",
                "{count} rows with no {field} were left out.",
                int(blank.sum()),
                field=field,
            ),
        )
    if statistic == "count":
        return pd.Series(np.where(blank, np.nan, 1))
    values = numbers(values)
    if markers := count_markers(values):
        message = trn(
            "{count} value of {field} looks like a marker for missing data, such as -9999, and was counted.",
            "{count} values of {field} look like a marker for missing data, such as -9999, and were counted.",
            markers,
            field=field,
        )
        doubt("missing_marker", message)
    return values


def _summarize_gives(shapes: Shapes, args: Args) -> Shape:
    statistic_field(shapes["layer"], args)
    return Shape("value")


@operation(
    ROWS, STATISTIC, MEASURED,
    summary="One number: the count of rows, or a statistic of a field.",
    says=mark("Take the {statistic}[ of {field}] over {layer}"),
    example="What is the average assessed value?",
    gives=_summarize_gives,
)  # fmt: skip
def summarize(
    layer: pd.DataFrame, statistic: str = "count", field: str | None = None, cut: Sources = (), copied: Sources = ()
) -> Any:
    values = measured_values(layer, statistic, field)
    check_total(layer, values, cut, copied)
    result = values.agg(statistic)
    if pd.isna(result) or (statistic == "sum" and len(values) and values.isna().all()):
        doubt("no_values", tr("There are no values of {field} to work with.", field=field))
        return None
    return int(result) if isinstance(result, (int, np.integer)) else float(result)


def _group_gives(shapes: Shapes, args: Args) -> Shape:
    key = [item for item in shapes["layer"].fields if item[0] == args["by"]]
    return plus(Shape("table", fields=tuple(key)), statistic_field(shapes["layer"], args))


@operation(
    ROWS, Parameter("by", "field"), STATISTIC, MEASURED,
    summary="A table with a row for each value of by, and count or <statistic>_<field>.",
    says=mark("Take the {statistic}[ of {field}] for each {by} in {layer}"),
    example="Total pipe length for each material",
    gives=_group_gives,
)  # fmt: skip
def group(
    layer: pd.DataFrame,
    by: str,
    statistic: str = "count",
    field: str | None = None,
    cut: Sources = (),
    copied: Sources = (),
) -> pd.DataFrame:
    keys, values = column(layer, by), measured_values(layer, statistic, field)
    check_total(layer, values, cut, copied)
    if blank := int(keys.isna().sum()):
        note(
            "null_keys",
            trn(
                "{count} row with no {field} forms a group of its own.",
                "{count} rows with no {field} form a group of their own.",
                blank,
                field=by,
            ),
        )
    codes, distinct = pd.factorize(keys, use_na_sentinel=False)
    groups = values.groupby(codes)
    results = groups.sum(min_count=1) if statistic == "sum" else groups.agg(statistic)
    table = with_field(pd.DataFrame({keys.name: distinct}), statistic_name(statistic, field), results.array)
    return table.iloc[sortable(table[keys.name]).sort_values(kind="stable").index].reset_index(drop=True)


DESCRIPTION: dict[str, FieldType] = {
    "field": "text", "type": "text", "filled": "integer", "blank": "integer", "distinct": "integer",
    "minimum": "text", "maximum": "text", "mean": "decimal", "commonest": "text",
}  # fmt: skip


@operation(
    ROWS,
    summary="A table about the fields: field, type, filled, blank, distinct, minimum, maximum, mean, commonest.",
    says=mark("Describe the fields of {layer}"),
    example="What is in this table, and how complete is it?",
    gives=lambda shapes, args: Shape("table", fields=tuple(DESCRIPTION.items())),
)  # fmt: skip
def describe(layer: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, values in attributes(layer).items():
        filled = (values.dt.date if holds_days(values) else values)[~blanks(values)]
        kind = pd.api.types.infer_dtype(filled)
        kind = {"string": "text", "floating": "decimal", "datetime64": "datetime"}.get(kind, kind)
        ordered = len(filled) > 0 and kind in ("integer", "decimal", "date", "datetime", "time")
        tally = (filled if ordered else filled.map(str)).value_counts()
        limits = [str(filled.min()), str(filled.max())] if ordered else [None, None]
        mean = float(filled.mean()) if ordered and kind in ("integer", "decimal") else np.nan
        commonest = str(tally.index[0]) if len(tally) else None
        rows.append([str(name), kind, len(filled), len(values) - len(filled), len(tally), *limits, mean, commonest])
    return pd.DataFrame(rows, columns=list(DESCRIPTION))
