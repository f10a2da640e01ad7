"""Dates and periods in filters. Relative ones are resolved each time that a program runs."""

from __future__ import annotations

import datetime as dt
import re

import pandas as pd

MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
PERIOD_CODES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
NAMED_DAYS = {"today": "this day", "now": "this day", "yesterday": "last day", "tomorrow": "next day"}


def period(value: object, today: dt.date | None = None) -> tuple[pd.Timestamp, pd.Timestamp] | None:
    """The start of a period and the first moment after it, or None if `value` names none.

    `last month` is the calendar month before this one; `last 30 days` ends with today; weeks start on Monday.
    """
    text = " ".join(str(value).lower().split()).removeprefix("the ")
    try:
        return relative_period(NAMED_DAYS.get(text, text), pd.Timestamp(today or dt.date.today())) or fixed_period(text)
    except (ValueError, OverflowError):
        return None


def span_of(whole: pd.Period) -> tuple[pd.Timestamp, pd.Timestamp]:
    return whole.start_time, (whole + 1).start_time


def relative_period(text: str, today: pd.Timestamp) -> tuple[pd.Timestamp, pd.Timestamp] | None:
    units = "(day|week|month|quarter|year)s?"
    day = pd.Timedelta(days=1)

    def offset(count: str | None, unit: str) -> pd.DateOffset:
        number = int(count or 1)
        return pd.DateOffset(months=3 * number) if unit == "quarter" else pd.DateOffset(**{f"{unit}s": number})

    if found := re.fullmatch(f"(this|last|previous|next) {units}", text):
        return span_of(today.to_period(PERIOD_CODES[found[2]]) + {"this": 0, "next": 1}.get(found[1], -1))
    if found := re.fullmatch(rf"(?:last|past|previous) (\d{{1,4}} )?{units}", text):
        return today + day - offset(found[1], found[2]), today + day
    if found := re.fullmatch(rf"next (\d{{1,4}}) {units}", text):
        return today, today + offset(found[1], found[2])
    if found := re.fullmatch(rf"(\d{{1,4}}) {units} ago", text):
        return today - offset(found[1], found[2]), today - offset(found[1], found[2]) + day
    return None


def fixed_period(text: str) -> tuple[pd.Timestamp, pd.Timestamp] | None:
    if (found := re.fullmatch(r"([a-z]{3})[a-z]* (\d{4})", text)) and found[1] in MONTH_NAMES:
        text = f"{found[2]}-{MONTH_NAMES.index(found[1]) + 1}"
    if found := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text):
        start = pd.Timestamp(int(found[1]), int(found[2] or 1), int(found[3] or 1))
        return span_of(start.to_period("D" if found[3] else "M" if found[2] else "Y"))
    if found := re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(:\d\d)?", text):
        start = pd.Timestamp(text.upper())
        return start, start + pd.Timedelta(seconds=1 if found[1] else 60)
    return None
