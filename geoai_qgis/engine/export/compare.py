"""Did a saved script give what the conversation gave?"""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd

from geoai_qgis.protocol.answers import Output
from geoai_qgis.protocol.text import tr, trn


def first_difference(expected: Sequence[Output], actual: Sequence[Output]) -> str:
    """In words, or empty. Pictures, web maps and exported files hold dates and random ids: they only have to exist."""
    for before, after in zip(expected, actual, strict=True):
        if before.kind == "value":
            if not _same_value(before.value, after.value):
                return tr("{name} is {now}, and was {then}.", name=before.name, now=after.value, then=before.value)
        elif not Path(after.path).is_file():
            return tr("The script gave no {name}.", name=before.name)
        elif before.kind in ("layer", "table") and (difference := _table_difference(before, after)):
            return difference
    return ""


def _same_value(before: Any, after: Any) -> bool:
    if isinstance(before, float) and isinstance(after, int | float):
        return math.isclose(before, after, rel_tol=1e-9)
    return bool(before == after)


def _table_difference(before: Output, after: Output) -> str:
    if not Path(before.path).is_file():
        return tr("The file of {name} is gone, so there is nothing to compare with.", name=before.name)
    then, now = (gpd.read_file(output.path, use_arrow=True) for output in (before, after))
    if len(then) != len(now):
        return trn(
            "{name} has {now} row, and had {then}.",
            "{name} has {now} rows, and had {then}.",
            len(now),
            name=before.name,
            now=len(now),
            then=len(then),
        )
    for column in then.columns:
        if column not in now.columns or not _same_column(then[column], now[column]):
            return tr("{name} differs in “{field}”.", name=before.name, field=column)
    return ""


def _same_column(then: pd.Series, now: pd.Series) -> bool:
    if isinstance(then, gpd.GeoSeries):
        if then.crs != now.crs:
            return False
        return bool((then.geom_equals_identical(now) | (then.isna() & now.isna())).all())
    try:
        pd.testing.assert_series_equal(then, now, check_dtype=False, rtol=1e-9, atol=0)
    except AssertionError:
        return False
    return True
