"""Operations that draw a chart."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from geoai_qgis.operations.account import note
from geoai_qgis.operations.columns import floats
from geoai_qgis.operations.definition import NUMERIC, ROWS, Parameter, Shape
from geoai_qgis.operations.partial import Sources
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes
from geoai_qgis.operations.statistics import MEASURED, STATISTICS, group, measured_values, statistic_field
from geoai_qgis.protocol.text import mark, tr

MOST_BARS = 40


def chart_axes(height: float) -> Any:
    from matplotlib.figure import Figure  # slow to import, and only charts need it

    axes = Figure(figsize=(7, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _bar_chart_gives(shapes: Shapes, args: Args) -> Shape:
    statistic_field(shapes["layer"], {"statistic": "sum" if args.get("field") else "count", **args})
    return Shape("figure")


@operation(
    ROWS, Parameter("by", "field"), MEASURED, Parameter("statistic", "choice", required=False, choices=STATISTICS),
    summary="A bar for each value of by: the count of rows, or a statistic of field (by default its sum).",
    says=mark("Chart {layer} by {by}[, showing {field}][ ({statistic})]"),
    example="Chart the number of permits of each type",
    gives=_bar_chart_gives,
)  # fmt: skip
def bar_chart(
    layer: pd.DataFrame,
    by: str,
    field: str | None = None,
    statistic: str | None = None,
    cut: Sources = (),
    copied: Sources = (),
) -> Any:
    table = group(layer, by, statistic or ("sum" if field else "count"), field, cut, copied)
    key, amount = table.columns
    if len(table) > MOST_BARS:
        note("bars", tr("The chart shows the largest {shown} of {count} bars.", shown=MOST_BARS, count=len(table)))
    if len(table) > MOST_BARS or not pd.api.types.is_numeric_dtype(table[key]):
        table = table.sort_values(amount, ascending=False, kind="stable").head(MOST_BARS)
    axes = chart_axes(1.5 + 0.25 * len(table))
    axes.bar_label(axes.barh(range(len(table)), floats(table[amount])), fmt="{:,.6g}", padding=3)
    labels = [tr("(blank)") if pd.isna(value) else str(value)[:50] for value in table[key]]
    axes.set_yticks(range(len(table)), labels, parse_math=False)
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.02)
    axes.set_xlabel(amount, parse_math=False)
    axes.set_ylabel(key, parse_math=False)
    return axes.figure


@operation(
    ROWS, Parameter("field", "field", types=NUMERIC), Parameter("bins", "integer", required=False),
    summary="A histogram of a field.",
    says=mark("Draw a histogram of {field} in {layer}[ with {bins} bins]"),
    example="How are the building heights distributed?",
    gives=lambda shapes, args: Shape("figure"),
)  # fmt: skip
def histogram(layer: pd.DataFrame, field: str, bins: int | None = None) -> Any:
    values = floats(measured_values(layer, "sum", field))
    values = values[np.isfinite(values)]
    axes = chart_axes(4)
    axes.hist(values, bins=min(bins, 1000) if bins else int(np.clip(np.sqrt(len(values)), 5, 40)), edgecolor="white")
    axes.set_xlabel(field, parse_math=False)
    axes.set_ylabel(tr("count"))
    return axes.figure
