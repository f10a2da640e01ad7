"""Testing a field's values. Text is compared without regard to case and outer spaces."""

from __future__ import annotations

import math
import operator
import re
from typing import Any

import numpy as np
import pandas as pd

from geoai_qgis.operations.account import note
from geoai_qgis.operations.columns import (
    BLANK_TEXTS,
    blanks,
    folded,
    holds_dates,
    moments,
    numbers,
    parsed_numbers,
    truths,
)
from geoai_qgis.operations.periods import fixed_period, period
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr, trn

OPPOSITES = {"!=": "=", "not in": "in", "not contains": "contains", "not blank": "blank"}
ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
TRUTH_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def as_number(value: Any) -> int | float | None:
    """`value` as a finite number, whole where it can be; None if it is none."""
    try:
        number = float(value)
        if isinstance(value, bool) or not math.isfinite(number):
            return None
        whole = isinstance(value, int) or (isinstance(value, str) and value.strip().lstrip("+-").isdigit())
        return int(value) if whole else int(number) if number.is_integer() and abs(number) < 2**53 else number
    except (TypeError, ValueError, OverflowError):
        return None


def passing(values: pd.Series, test: str, value: Any = None) -> np.ndarray:
    """Which rows pass. A negative test passes exactly the rows that its opposite fails, blank ones included."""
    if test in OPPOSITES:
        if test != "not blank" and (count := int(blanks(values).sum())):
            note(
                "blanks_kept",
                trn(
                    "{count} row with no {field} passes the test too.",
                    "{count} rows with no {field} pass the test too.",
                    count,
                    field=values.name,
                ),
            )
        return ~passing(values, OPPOSITES[test], value)
    if test == "blank":
        return blanks(values)
    wanted = list(value) if isinstance(value, (list, tuple)) else [value]
    if test in ("contains", "starts with"):
        text, parts = folded(values), [str(part).lower() for part in wanted]
        found = [text.str.contains(p, regex=False) if test == "contains" else text.str.startswith(p) for p in parts]
        return np.any([truths(item) for item in found], axis=0) & ~truths(text.isin(BLANK_TEXTS))
    if values.isna().all():
        return np.zeros(len(values), dtype=bool)
    if test == "during" or holds_dates(values):
        return passing_dates(values, test, wanted)
    if timed := pd.api.types.infer_dtype(values, skipna=True) == "time":
        values, wanted = values.astype("string"), [required_time(item) for item in wanted]
    if test in ("=", "in"):
        return equal_to_any(values, wanted)
    if not timed:
        values, wanted = numbers(values), [required_number(item, values) for item in wanted]
    if test == "between":
        return truths(values.between(min(wanted), max(wanted)))
    return truths(ORDERINGS[test](values, wanted[0]))


def as_time(value: Any) -> str | None:
    """`value` as a time of day in the form 08:30:00, which sorts as text; None if it is none."""
    found = re.fullmatch(r"([01]?\d|2[0-4]):([0-5]\d)(:[0-5]\d)?", str(value).strip())
    return f"{found[1]:0>2}:{found[2]}{found[3] or ':00'}" if found else None


def required_time(value: Any) -> str:
    time = as_time(value)
    if time is None:
        raise GeoAIError(tr("{value} is not a time such as 08:30.", value=value))
    return time


def required_number(value: Any, values: pd.Series) -> Any:
    number = as_number(value)
    if number is None:
        raise GeoAIError(tr("{field} can only be compared with a number. Give one.", field=values.name))
    return number


def equal_to_any(values: pd.Series, wanted: list[Any]) -> np.ndarray:
    if pd.api.types.infer_dtype(values, skipna=True) == "boolean":
        return truths(values.isin([TRUTH_WORDS.get(str(item).strip().lower(), 2) for item in wanted]))
    if pd.api.types.is_numeric_dtype(values):
        return np.any([truths(values == required_number(item, values)) for item in wanted], axis=0)
    codes, distinct = pd.factorize(values)  # each distinct text is read once
    distinct = pd.Series(distinct)
    equal = truths(folded(distinct).isin([str(item).strip().lower() for item in wanted]))
    if figures := [item for item in wanted if isinstance(item, (int, float))]:
        equal = equal | truths(parsed_numbers(distinct).isin(figures))
    return np.append(equal, False)[codes]


def passing_dates(values: pd.Series, test: str, wanted: list[Any]) -> np.ndarray:
    spans = [resolved_period(item) for item in wanted]
    if pd.api.types.is_numeric_dtype(values):  # a field of years
        values = values.round().astype("Int64").astype("string")
    times = moments(values)
    if test == "between":
        spans = [(min(start for start, _ in spans), max(end for _, end in spans))]
    start, end = spans[0]
    if test in ORDERINGS:
        return truths({">": times >= end, ">=": times >= start, "<": times < start, "<=": times < end}[test])
    return np.any([truths((times >= start) & (times < end)) for start, end in spans], axis=0)


def resolved_period(value: Any) -> tuple[pd.Timestamp, pd.Timestamp]:
    span = period(value)
    if span is None:
        raise GeoAIError(tr("Give a date as 2024-05-31, 2024-05 or 2024, or a period such as last month."))
    if fixed_period(str(value).strip().lower()) is None:
        first, last = span[0].date(), (span[1] - pd.Timedelta(days=1)).date()
        days = first if first == last else tr("{first} to {last}", first=first, last=last)
        note("period", tr("In this run, {period} is {days}.", period=value, days=days))
    return span
