"""Filters made of a field and a number, a date or a blank."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from geoai_qgis.engine.ground.flags import yes_value
from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Quantity, Reading, Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.operations.units import LENGTHS
from geoai_qgis.protocol.plans import Condition

_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
_PERIOD = re.compile(
    r"\b(?:(?P<edge>before|after|since|until|prior to)\s+)?(?:the\s+)?(?P<period>"
    r"(?:last|past|previous|this|next)\s+(?:\w+\s+)?(?:day|week|month|quarter|year)s?|today|yesterday"
    rf"|\d{{4}}-\d\d-\d\d|(?P<month>{'|'.join(_MONTHS)})\s+(?P<year>\d{{4}}))\b",
    re.IGNORECASE,
)
_EDGES = {"before": "<", "prior to": "<", "after": ">", "since": ">=", "until": "<="}
_IDENTIFIERS = {"id", "num", "no", "number", "code", "nr"}


def is_numeric(field: FieldProfile) -> bool:
    return (field.holds or field.type) in ("integer", "decimal")


def is_date(field: FieldProfile) -> bool:
    return (field.holds or field.type) in ("date", "datetime")


def in_range(field: FieldProfile, quantity: Quantity) -> bool:
    if not quantity.test and field.type == "integer" and field.distinct == len(field.values) > 0:
        return quantity.numbers[0] in field.values
    bounds = (field.minimum, field.maximum)
    return not all(isinstance(bound, int | float) for bound in bounds) or bounds[0] <= quantity.numbers[0] <= bounds[1]


def plain(number: float) -> float:
    return int(number) if number == int(number) else number


def comparison(field: str, quantity: Quantity, scale: float = 1.0) -> Condition:
    numbers = [plain(round(number * scale, 9)) for number in quantity.numbers]
    test = quantity.test or "="
    if len(numbers) == 2:
        return Condition(field, "between", numbers)
    return Condition(field, ">=" if test == "between" else test, numbers[0])  # type: ignore[arg-type]


def _fields_near(scan: Scan, at: range, first: int, fields: Sequence[FieldMention]) -> Iterator[FieldMention]:
    """The field mentions that a number may belong to, likeliest first."""
    yield from (m for m in fields if m.at.start == at.stop and not scan.plays(m.at.stop, "by"))
    for mention in sorted(fields, key=lambda m: (-m.at.stop, m.at.start)):
        between = range(mention.at.stop, at.start)
        linked = all(
            scan.plays(i, "is", "in", "link", "filler", "not", "one", "the")
            or scan.words[i].key == ")"
            or (i == mention.at.stop and scan.is_new(i))
            for i in between
        )
        if mention.at.stop <= first and len(between) <= 3 and linked:
            yield mention


def _readings(quantity: Quantity, mention: FieldMention, by_name: dict[tuple[str, str], FieldProfile]) -> list[Reading]:
    readings = []
    years = all(number == int(number) and 1000 <= number <= 2200 for number in quantity.numbers) and not quantity.unit
    for layer, name in mention.fields:
        field = by_name[layer, name]
        if is_numeric(field) and (quantity.test or in_range(field, quantity)):
            unit = name_keys(name)[-1]
            scale = LENGTHS[quantity.unit] / LENGTHS[unit] if quantity.unit and unit in LENGTHS else 1.0
            readings.append(Reading(layer, comparison(name, quantity, scale), 1 if in_range(field, quantity) else 0.8))
        elif is_date(field) and years:
            readings.append(Reading(layer, in_years(name, quantity)))
    return sorted(readings, key=lambda reading: -reading.score)


def in_years(field: str, quantity: Quantity) -> Condition:
    years = [str(int(number)) for number in quantity.numbers]
    if len(years) == 2:
        return Condition(field, "between", [f"{years[0]}-01-01", f"{years[1]}-12-31"])
    if quantity.test in ("", "="):
        return Condition(field, "during", years[0])
    day = "-12-31" if quantity.test in (">", "<=") else "-01-01"
    return Condition(field, quantity.test, years[0] + day)  # type: ignore[arg-type]


def find_comparisons(
    scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity], fields: Sequence[FieldMention]
) -> list[Filter]:
    """Numbers beside the name of a field: "speed over 50", "at least 3 floors", "built in 1990"."""
    by_name = {(profile.name, field.name): field for profile in profiles for field in profile.fields}
    found = []
    for quantity in quantities:
        bounded = quantity.test and "within" not in quantity.text.lower() and not scan.plays(quantity.at.stop, "from")
        if quantity.test == "=" and scan.plays(quantity.at.stop, "sign"):
            continue  # "tax = 2 * value" is a formula
        if quantity.role == "size" or (quantity.unit and not (bounded and quantity.unit in LENGTHS)):
            continue
        for mention in _fields_near(scan, quantity.at, quantity.first, fields):
            intents = {i for word in mention.at for i in scan.lexicon.hints.of(scan.words[word].key)}
            ranks = any({"max", "min"} & set(scan.lexicon.cues.of(scan.words[i].key)) for i in mention.at)
            if ranks or (quantity.unit and "size" in intents):
                continue
            at = range(min(mention.at.start, quantity.at.start), max(mention.at.stop, quantity.at.stop))
            length, after = scan.lexicon.after_number.starting(scan.words, at.stop)  # "3 lanes or more"
            tested = (
                replace(quantity, test=after[0]) if after and after[0] != "size" and not quantity.test else quantity
            )
            if readings := _readings(tested, mention, by_name):
                at = range(at.start, at.stop + (length if tested is not quantity else 0))
                found.append(Filter(at, scan.text(at), tuple(readings), sure=bool(tested.test)))
                break
    return found


def find_numbered(
    scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity], layers: Sequence[LayerMention]
) -> list[Filter]:
    """Features called by their number: "district 3", "wards 7, 8 and 9"."""
    bare = {quantity.at.start: quantity for quantity in quantities if quantity.role == "number" and not quantity.unit}
    found = []
    for mention in layers:
        numbers, at, stop = [], mention.at.stop + scan.plays(mention.at.stop, "numbered"), mention.at.stop
        while at in bare:
            numbers.append(plain(bare[at].numbers[0]))
            at = stop = bare[at].at.stop
            while scan.plays(at, "and", "or", "comma"):
                at += 1
        readings = []
        for profile in (profile for profile in profiles if profile.name in mention.layers and numbers):
            for field in filter(is_numeric, profile.fields):
                parts = set(name_keys(field.name))
                score = bool(parts & set(name_keys(profile.name))) + 0.5 * bool(parts & _IDENTIFIERS)
                values = [str(number) if field.type == "text" else number for number in numbers]
                if score:
                    test = (
                        Condition(field.name, "in", values)
                        if len(values) > 1
                        else Condition(field.name, "=", values[0])
                    )
                    readings.append(Reading(profile.name, test, score))
        if readings:
            span = range(mention.at.start, stop)
            found.append(Filter(span, scan.text(span), (max(readings, key=lambda reading: reading.score),)))
    return found


def find_periods(scan: Scan, profiles: Sequence[Profile], fields: Sequence[FieldMention]) -> list[Filter]:
    """Dates and relative periods: "inspected last month", "since 2020-03-01"."""
    dates = [(profile.name, field.name) for profile in profiles for field in profile.fields if is_date(field)]
    found = []
    for match in _PERIOD.finditer(scan.request):
        covered = [i for i, word in enumerate(scan.words) if match.start() <= word.start < match.end()]
        at, candidates = range(covered[0], covered[-1] + 1), dates
        for mention in _fields_near(scan, at, at.start, fields):
            if named := [field for field in mention.fields if field in dates]:
                at, candidates = range(min(at.start, mention.at.start), max(at.stop, mention.at.stop)), named
                break
        period = f"{match['year']}-{_MONTHS[match['month'].lower()]:02}" if match["month"] else match["period"].lower()
        for word in period.split()[1:2]:
            period = period.replace(word, next(iter(scan.lexicon.numbers.of(word)), word))
        test = _EDGES.get((match["edge"] or "").lower(), "during")
        if candidates:
            readings = tuple(Reading(layer, Condition(name, test, period)) for layer, name in candidates)  # type: ignore[arg-type]
            found.append(Filter(at, scan.text(at), readings))
    return found


def find_blanks(scan: Scan, profiles: Sequence[Profile], fields: Sequence[FieldMention]) -> list[Filter]:
    """ "With no name", "where the owner is blank", "whose date is not empty"."""
    flags = {(profile.name, field.name) for profile in profiles for field in profile.fields if yes_value(field)}
    found = []
    for mention in fields:
        start, stop, test = mention.at.start - scan.plays(mention.at.start - 1, "one", "the"), mention.at.stop, "blank"
        after = stop
        while scan.plays(after, "is", "not", "field"):
            test, after = "not blank" if scan.plays(after, "not") else test, after + 1
        if scan.plays(after, "blank"):
            at = range(mention.at.start, after + 1)
        elif scan.plays(start - 1, "blank") or (scan.plays(start - 1, "no") and mention.fields[0] not in flags):
            at, test = range(start - 1, stop), "blank"
        else:
            continue
        readings = tuple(Reading(layer, Condition(name, test)) for layer, name in mention.fields)  # type: ignore[arg-type]
        found.append(Filter(at, scan.text(at), readings, sure=mention.sure))
    return found
