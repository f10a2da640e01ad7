"""Columns of dates, in the ways that people and spreadsheets write them."""

from __future__ import annotations

import re

import pandas as pd
import pyarrow as pa

from geoai_qgis.engine.layers.columns import DATE, datetimes
from geoai_qgis.engine.layers.tables.sheet import Notes
from geoai_qgis.protocol.text import tr

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")
_SHAPE = re.compile(r"(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[- ][A-Za-z]+[- ]\d{4}|[A-Za-z]+ \d{1,2}, \d{4})( .*)?")
_PLAIN = ("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%d.%m.%Y")
_DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def as_dates(name: str, text: pa.Array, dayfirst: bool | None, notes: Notes) -> pa.Array | None:
    """None unless every value is a date, and only one date."""
    first = text.drop_null()[0].as_py()
    if _ISO.fullmatch(first):
        return _iso(name, text, notes)
    if not _SHAPE.fullmatch(first):
        return None
    values = text.to_pandas()
    if (plain := _parsed(values, _PLAIN)) is not None:
        return plain
    day_first = _parsed(values, _DAY_FIRST) if dayfirst is not False else None
    month_first = _parsed(values, _MONTH_FIRST) if dayfirst is not True else None
    if day_first is None or month_first is None or day_first.equals(month_first):
        return month_first if day_first is None else day_first
    message = tr(
        "{field} was read as text, because {value} could have the day or the month first. Write dates as 2024-12-31.",
        field=name,
        value=first,
    )
    notes.add("ambiguous_date", message)
    return None


def _iso(name: str, text: pa.Array, notes: Notes) -> pa.Array | None:
    try:
        return text.cast(pa.date32()).cast(DATE)
    except pa.ArrowInvalid:
        pass
    try:
        moments, findings = datetimes(notes.file, name, pa.chunked_array([text]))
    except pa.ArrowInvalid:
        return None
    notes.findings += findings
    return moments.combine_chunks()


def _parsed(values: pd.Series, formats: tuple[str, ...]) -> pa.Array | None:
    for day in formats:
        for time in _TIMES:
            try:
                moments = pd.to_datetime(values, format=day + time)
            except ValueError:
                continue
            return pa.array(moments).cast(pa.timestamp("ms") if time else DATE)
    return None
