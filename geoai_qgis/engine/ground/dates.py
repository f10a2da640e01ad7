"""Filters on a date or a year, where the request need not name the field."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator, Sequence

from geoai_qgis.engine.ground.comparisons import (
    comparison,
    fields_near,
    in_range,
    in_years,
    is_date,
    is_numeric,
    is_timed,
)
from geoai_qgis.engine.ground.mentions import FieldMention, Filter, Quantity, Reading, Scan
from geoai_qgis.engine.ground.words import name_keys, without_year_range
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.plans import Condition

_NAMES = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
          "november", "december")  # fmt: skip
_MONTHS = {spelled: number for number, name in enumerate(_NAMES, 1) for spelled in (name, name[:3])}
_PERIOD = re.compile(
    r"\b(?:(?P<edge>(?:on or )?(?:before|after)|since|until|prior to)\s+)?(?:the\s+)?(?P<period>"
    r"(?:last|past|previous|this|next)\s+(?:\w+\s+)?(?:day|week|month|quarter|year)s?|today|yesterday"
    rf"|\d{{4}}-\d\d-\d\d|(?:(?P<day>\d\d?)(?:st|nd|rd|th)?\s+)?(?P<month>{'|'.join(_MONTHS)})\.?\s+"
    r"(?:(?P<later_day>\d\d?)(?:st|nd|rd|th)?,?\s+)?(?P<year>\d{4}))\b",
    re.IGNORECASE,
)
_MONTH = rf"(?:(\d\d?)(?:st|nd|rd|th)?\s+)?({'|'.join(_MONTHS)})\b\.?(?:\s+(\d\d?)(?:st|nd|rd|th)?\b)?"
_RANGE = re.compile(
    rf"(?i)\b(?:(?:between|from)\s+)?{_MONTH}(?:,?\s+(\d{{4}}))?\s+(?:and|to|through|thru|until)\s+{_MONTH},?\s+(\d{{4}})\b"
)
_EDGES = {
    "before": "<",
    "prior to": "<",
    "after": ">",
    "since": ">=",
    "until": "<=",
    "on or after": ">=",
    "on or before": "<=",
}
#: Dates of the record, not of the thing.
_BOOKKEEPING = {"edit", "edited", "modified", "updated", "update", "created", "create"}


def is_bookkeeping(field: str) -> bool:
    return not _BOOKKEEPING.isdisjoint(name_keys(field))


def find_periods(scan: Scan, profiles: Sequence[Profile], fields: Sequence[FieldMention]) -> list[Filter]:
    """Dates and relative periods: "inspected last month", "since 2020-03-01"."""
    dates = [(profile.name, field.name) for profile in profiles for field in profile.fields if is_date(field)]
    dates.sort(key=lambda field: is_bookkeeping(field[1]))
    found = []
    for (start, stop), test, value in _periods(scan):
        covered = [i for i, word in enumerate(scan.words) if start <= word.start < stop]
        if not covered:
            continue  # it stands in a remark
        at, candidates = range(covered[0], covered[-1] + 1), dates
        for mention in fields_near(scan, at, at.start, fields):
            if named := [field for field in mention.fields if field in dates]:
                at, candidates = range(min(at.start, mention.at.start), max(at.stop, mention.at.stop)), named
                break
        if candidates:
            readings = tuple(Reading(layer, Condition(name, test, value)) for layer, name in candidates)  # type: ignore[arg-type]
            found.append(Filter(at, scan.text(at), readings))
    return found


def _periods(scan: Scan) -> Iterator[tuple[tuple[int, int], str, str | list[str]]]:
    """Where each stands, with its test and its value."""
    for match in _RANGE.finditer(scan.request):
        if " and " not in match[0].lower() or match[0].lower().startswith("between"):
            yield match.span(), "between", _days(match)
    for match in _PERIOD.finditer(scan.request):
        period = f"{match['year']}-{_MONTHS[match['month'].lower()]:02}" if match["month"] else match["period"].lower()
        period += f"-{int(day):02}" if (day := match["day"] or match["later_day"]) else ""
        for word in period.split()[1:2]:
            period = period.replace(word, next(iter(scan.lexicon.numbers.of(word)), word))
        yield match.span(), _EDGES.get((match["edge"] or "").lower(), "during"), period


def _days(match: re.Match[str]) -> list[str]:
    """The first and last day of "March 1 to August 2023". "November to February 2023" begins in the year before."""
    first, last, year = _MONTHS[match[2].lower()], _MONTHS[match[6].lower()], int(match[8])
    start = (int(match[4] or year - (first > last)), first, int(match[1] or match[3] or 1))
    end = (year, last, int(match[5] or match[7] or calendar.monthrange(max(year, 1), last)[1]))
    return [f"{year:04}-{month:02}-{day:02}" for year, month, day in (start, end)]


def _tells_when(field: FieldProfile, scan: Scan) -> bool:
    years = is_numeric(field) and any("year" in scan.lexicon.properties.of(key) for key in name_keys(field.name))
    return (years or is_date(field)) and not is_bookkeeping(field.name)


def _is_title_without(profile: Profile, words: Sequence[str], year: str) -> bool:
    nouns = [key for key in name_keys(profile.title) if not key.isdigit()]
    return nouns[-1:] == list(words) and year not in without_year_range(profile.title)


def find_years(scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity]) -> list[Filter]:
    """ "The 2021 floods" and "wells from before 1950", for a layer with just one field that tells when."""
    found = []
    for quantity in quantities:
        said = scan.words[quantity.first].raw
        if quantity.unit or not said.isdigit() or not all(1500 <= number <= 2100 for number in quantity.numbers):
            continue
        timed = is_timed(quantity, scan)
        timed |= scan.plays(quantity.at.stop - 1, "onwards") or len(quantity.numbers) == 2
        timed |= not quantity.test and scan.plays(quantity.at.start - 1, "in", "source", "the", "last", "during")
        readings = []
        following = [word.key for word in scan.words[quantity.at.stop :][:1] if not quantity.test]  # "2021 floods"
        for profile in (p for p in profiles if timed or _is_title_without(p, following, said)):
            fields = [field for field in profile.fields if _tells_when(field, scan)]
            if len(fields) == 1 and is_date(fields[0]):
                readings.append(Reading(profile.name, in_years(fields[0].name, quantity), 0.8))
            elif len(fields) == 1 and in_range(fields[0], quantity):
                readings.append(Reading(profile.name, comparison(fields[0].name, quantity), 0.8))
        found += [Filter(quantity.at, quantity.text, tuple(readings), sure=False)] if readings else []
    return found
