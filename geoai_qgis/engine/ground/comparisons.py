"""Filters made of a field and a number, a date or a blank."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from geoai_qgis.engine.ground.flags import yes_value
from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Mention, Quantity, Reading, Scan
from geoai_qgis.engine.ground.quantities import find_units
from geoai_qgis.engine.ground.value_index import RESPELLED
from geoai_qgis.engine.ground.words import keys, name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.plans import Condition

_DIMENSIONS = (
    "height",
    "elevation",
    "depth",
    "width",
    "diameter",
    "length",
    "len",
    "leng",
    "distance",
    "dist",
    "radius",
)
_KINDS_OF_VALUE = ("date", "year", "name", "code", "value", "number", "reading", "level", "entry")
_IDENTIFIERS = {"id", "num", "no", "number", "code", "nr"}


def is_numeric(field: FieldProfile) -> bool:
    return field.reads_as in ("integer", "decimal")


def is_date(field: FieldProfile) -> bool:
    return field.reads_as in ("date", "datetime")


def in_range(field: FieldProfile, quantity: Quantity) -> bool:
    if not quantity.test and field.type == "integer" and field.distinct == len(field.values) > 0:
        return quantity.numbers[0] in field.values
    bounds = (field.minimum, field.maximum)
    if field.type == "text" and (figures := [float(n) for v in field.values for n in re.findall(r"-?\d+\.?\d*", v)]):
        bounds = (min(figures), max(figures))
    return not all(isinstance(bound, int | float) for bound in bounds) or bounds[0] <= quantity.numbers[0] <= bounds[1]


def plain(number: float) -> float:
    return int(number) if number == int(number) else number


def comparison(field: str, quantity: Quantity, scale: float = 1.0) -> Condition:
    numbers = [plain(round(number * scale, 9)) for number in quantity.numbers]
    test = quantity.test or "="
    if len(numbers) == 2:
        return Condition(field, "between", numbers)
    return Condition(field, ">=" if test == "between" else test, numbers[0])  # type: ignore[arg-type]


def holds_a_length(field: str, lexicon: Lexicon) -> bool:
    meanings = {m for key in lexicon.parts(field) for m in (key, *lexicon.units.of(key), *lexicon.properties.of(key))}
    return not meanings.isdisjoint({*LENGTHS, *_DIMENSIONS})


def in_its_unit(field: str, quantity: Quantity) -> Condition:
    """The comparison, in the unit of length that the field's name ends in."""
    unit = "".join(name_keys(field)[-1:])
    scale = LENGTHS[quantity.unit] / LENGTHS[unit] if quantity.unit and unit in LENGTHS else 1.0
    return comparison(field, quantity, scale)


def _is_rate(scan: Scan, index: int) -> bool:
    """Do words such as "per hectare" and "for every 1,000" begin here?"""
    index += scan.plays(index, "link")
    divisor = index + 1 < len(scan.words) and (
        scan.words[index + 1].kind == "number" or scan.lexicon.units.starting(scan.words, index + 1)[0] > 0
    )
    a_distance = divisor and scan.words[index].key == "by" and scan.lexicon.units.starting(scan.words, index + 2)[0] > 0
    return scan.plays(index, "by", "one", "sign") and divisor and not a_distance


def _is_share(scan: Scan, quantity: Quantity, fields: Sequence[FieldMention]) -> bool:
    """ "Sheep over 20 % of the livestock" compares two fields."""
    stop = quantity.at.stop
    before = [mention for mention in fields if 0 <= quantity.at.start - mention.at.stop <= 2]
    of_field = scan.plays(stop + 1, "of") and any(1 < mention.at.start - stop <= 4 for mention in fields)
    return scan.plays(stop, "percent") and of_field and not any(_is_percentage(mention, scan) for mention in before)


def _is_percentage(mention: FieldMention, scan: Scan) -> bool:
    name = mention.fields[0][1]
    return scan.lexicon.says_percent(name) or not {"rate", "share"}.isdisjoint(name_keys(name))


def _is_dimension_after(scan: Scan, at: range, mention: FieldMention) -> bool:
    """As in "5 feet of depth"."""
    linked = mention.at.start == at.stop + 1 and scan.plays(at.stop, "of")
    return linked and not set(scan.lexicon.properties.of(scan.words[mention.at.start].key)).isdisjoint(_DIMENSIONS)


def fields_near(scan: Scan, at: range, first: int, fields: Sequence[FieldMention]) -> Iterator[FieldMention]:
    """The field mentions that a number may belong to, likeliest first."""
    percent = scan.plays(at.stop, "percent")  # "over 9 % lorries" for PCT_LORRY
    following = [m for m in fields if m.at.start in (at.stop, at.stop + (percent and _is_percentage(m, scan)))]
    following += (m for m in fields if _is_dimension_after(scan, at, m))
    following = [mention for mention in following if not _is_rate(scan, mention.at.stop)]
    units = [m for m in following if scan.only(m.at.start, m.at.stop, "unit", "percent") and not m.sure]
    # "Gpm" names FLOW_GPM outright, where "inches" only suggest a diameter.
    units = [m for m in units if scan.plays(m.at.start, "percent") or m.text.lower() not in name_keys(m.fields[0][1])]
    yield from sorted((m for m in following if m not in units), key=lambda mention: -len(mention.at))
    for mention in sorted(fields, key=lambda m: (-m.at.stop, m.at.start)):
        between = range(mention.at.stop, at.start)
        linked = all(
            scan.plays(i, "is", "in", "link", "filler", "not", "one", "the", "during")
            or scan.words[i].key == ")"
            or (i == mention.at.stop and scan.is_new(i) and scan.words[i].key not in RESPELLED)
            for i in between
        )
        owner = scan.plays(mention.at.stop, "has") and scan.words[mention.at.stop - 1].raw.lower().endswith("s")
        linked &= not any(scan.words[i].raw.lower() in ("x", "times") for i in between)  # a product
        if mention.at.stop <= first and len(between) <= 3 and linked and not owner:  # not in "wards with 4 or more"
            yield mention
    yield from units
    # By its unit: "20 mph" for `speed_mph`. After a total or a ratio, it is that which is compared.
    worked_out = any(
        scan.plays(index, "sums") or scan.words[index].key in ("per", "total") for index in range(at.start)
    )
    clause = any(scan.plays(index, "and", "comma", "break") for index in range(at.start))
    if not (worked_out and clause) and not _is_rate(scan, at.stop):
        yield from (m for m in fields if first < m.at.start < at.stop)


def _is_about_groups(quantity: Quantity, mention: FieldMention, field: FieldProfile) -> bool:
    """ "Wards over 9,000" is not about the numbers in a field WARD."""
    plural = mention.text.lower() == f"{mention.fields[0][1].lower()}s" and mention.at.stop <= quantity.at.start
    return plural and is_numeric(field) and not in_range(field, quantity)


def _readings(
    quantity: Quantity, mention: FieldMention, by_name: dict[tuple[str, str], FieldProfile], lexicon: Lexicon
) -> list[Reading]:
    readings = []
    years = all(number == int(number) and 1000 <= number <= 2200 for number in quantity.numbers) and not quantity.unit
    for layer, name in mention.fields:
        field = by_name[layer, name]
        if quantity.unit and not holds_a_length(name, lexicon):
            continue
        if quantity.test not in ("", "=") and not mention.sure and name_keys(name)[-1:] == ("id",):
            continue  # "stops with over 300" is not about `stop_id`
        if _is_about_groups(quantity, mention, field):
            continue
        flag = yes_value(field) is not None and max(quantity.numbers) > 1
        if is_numeric(field) and (quantity.test or in_range(field, quantity)) and not flag:
            readings.append(Reading(layer, in_its_unit(name, quantity), 1 if in_range(field, quantity) else 0.8))
        elif is_date(field) and years:
            readings.append(Reading(layer, in_years(name, quantity)))
    return sorted(readings, key=lambda reading: -reading.score)


def is_timed(quantity: Quantity, scan: Scan) -> bool:
    """Does it open with a word such as "before" or "since"?"""
    return "time" in scan.lexicon.before_number.starting(scan.words, quantity.at.start)[1]


def may_hold_years(field: FieldProfile) -> bool:
    return not isinstance(field.maximum, int | float) or 1000 <= field.maximum <= 2200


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
        bounded = (
            quantity.test and "within" not in quantity.text.lower() and not scan.plays(quantity.at.stop, "from", "away")
        )
        bounded = bounded or quantity.role == "threshold"
        bounded = bounded or (quantity.test and any(_is_dimension_after(scan, quantity.at, m) for m in fields))
        if quantity.test == "=" and scan.plays(quantity.at.stop, "sign"):
            continue  # "tax = 2 * value" is a formula
        if _is_share(scan, quantity, fields):
            continue
        if quantity.role == "size" or (quantity.unit and not (bounded and quantity.unit in LENGTHS)):
            continue
        for mention in fields_near(scan, quantity.at, quantity.first, fields):
            intents = {i for word in mention.at for i in scan.lexicon.hints.of(scan.words[word].key)}
            ranks = any({"max", "min"} & set(scan.lexicon.cues.of(scan.words[i].key)) for i in mention.at)
            if ranks or (quantity.unit and "size" in intents) or _was_summed(mention, fields, scan):
                continue
            at = range(min(mention.at.start, quantity.at.start), max(mention.at.stop, quantity.at.stop))
            if scan.plays(at.stop, "percent") and not scan.plays(at.stop + 1, "of") and _is_percentage(mention, scan):
                at = range(at.start, at.stop + 1)
            length, after = scan.lexicon.after_number.starting(scan.words, at.stop)  # "3 lanes or more"
            tested = (
                replace(quantity, test=after[0]) if after and after[0] != "size" and not quantity.test else quantity
            )
            readings = _readings(tested, mention, by_name, scan.lexicon)
            if is_timed(quantity, scan) and all(1000 <= number <= 2200 for number in quantity.numbers):
                readings = [r for r in readings if may_hold_years(by_name[r.layer, r.condition.field])]
            if readings:
                at = range(at.start, at.stop + (length if tested is not quantity else 0))
                found.append(Filter(at, scan.text(at), tuple(readings), sure=bool(tested.test)))
                found[-1] = _with_listed(found[-1], quantities, scan)
                break
    return found


def _was_summed(mention: FieldMention, fields: Sequence[FieldMention], scan: Scan) -> bool:
    """In "total the stock by parish and keep those with over 900 stock", it is the total that is compared."""
    for first in (m for m in fields if m.at.stop < mention.at.start and m.fields[0] == mention.fields[0]):
        verbs = {
            i
            for at in range(max(first.at.start - 3, 0), first.at.start)
            for i in scan.lexicon.cues.of(scan.words[at].key)
        }
        between = range(first.at.stop, mention.at.start)
        grouped, then = (any(scan.plays(at, *roles) for at in between) for roles in (["by"], ["keeps", "asks"]))
        if verbs & {"total", "mean"} and grouped and then:
            return True
    return False


def _with_listed(found: Filter, quantities: Sequence[Quantity], scan: Scan) -> Filter:
    """ "Class 1, 2 or 3"."""
    for more in (q for q in quantities if q.role == "number" and not q.unit and q.at.start > found.at.stop):
        equal = all(r.condition.test in ("=", "in") for r in found.readings)
        if (
            equal
            and scan.only(found.at.stop, more.at.start, "or", "and", "comma")
            and more.at.start - found.at.stop < 3
        ):
            at, number = range(found.at.start, more.at.stop), plain(more.numbers[0])
            readings = tuple(replace(r, condition=_or_equal(r.condition, number)) for r in found.readings)
            found = Filter(at, scan.text(at), readings)
    return found


def _or_equal(condition: Condition, value: float) -> Condition:
    return Condition(
        condition.field, "in", [*(condition.value if condition.test == "in" else [condition.value]), value]
    )


def find_stated_sizes(scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity]) -> list[Mention]:
    """A point has no area to measure, but may have a field named after the unit: "over 900 sq ft" for `SQFT`."""
    found: list[Mention] = []
    for size in (quantity for quantity in quantities if quantity.role == "size"):
        readings = tuple(
            Reading(profile.name, comparison(field.name, size))
            for profile in profiles
            for field in filter(is_numeric, profile.fields if profile.geometry == "point" else ())
            if _is_in(size.unit, field, scan.lexicon)
        )
        found += [Filter(size.at, size.text, readings)] if readings else []
    for unit in (unit for unit in find_units(scan) if unit.unit in AREAS):
        points = (profile for profile in profiles if profile.geometry == "point")
        fields = tuple((p.name, f.name) for p in points for f in p.fields if _is_in(unit.unit, f, scan.lexicon))
        found += [FieldMention(unit.at, unit.text, fields, sure=True)] if fields else []
    return found


def _is_in(unit: str, field: FieldProfile, lexicon: Lexicon) -> bool:
    parts = tuple("sqft" if key == "sf" else key for key in name_keys(field.name))
    named = any(unit in lexicon.units.of(key) for key in (*parts, field.name.lower()))
    return is_numeric(field) and (named or unit in lexicon.units.meanings.get(parts[-2:], ()))


def find_numbered(
    scan: Scan, profiles: Sequence[Profile], quantities: Sequence[Quantity], layers: Sequence[LayerMention]
) -> list[Filter]:
    """Features called by their number: "district 3", "wards 7, 8 and 9"."""
    bare = {quantity.at.start: quantity for quantity in quantities if quantity.role == "number" and not quantity.unit}
    found = []
    for mention in layers:
        numbers, at, stop = [], mention.at.stop + scan.plays(mention.at.stop, "numbered"), mention.at.stop
        first = at
        while at in bare:
            numbers.append(plain(bare[at].numbers[0]))
            at = stop = bare[at].at.stop
            while scan.plays(at, "and", "or", "comma"):
                at += 1
        start = mention.at.start
        if not numbers and start - 1 in bare and re.fullmatch(r"(?i)\d+(st|nd|rd|th)", scan.words[start - 1].raw):
            first = start = start - 1  # "the 7th ward"
            numbers, stop = [plain(bare[first].numbers[0])], mention.at.stop
        readings = []
        for profile in (profile for profile in profiles if profile.name in mention.layers and numbers):
            for field in filter(is_numeric, profile.fields):
                parts = set(name_keys(field.name))
                score = bool(parts & set(name_keys(profile.name))) + 0.5 * bool(parts & _IDENTIFIERS)
                values = [str(number) if field.type == "text" else number for number in numbers]
                score += 2 * (name_keys(field.name)[:1] == (scan.words[mention.at.stop - 1].key,))
                said = scan.words[mention.at.stop - 1].key
                score = score or 0.5 * any(len(part) > 2 and said.startswith(part) for part in parts)  # SUP_DIST
                score = score or 0.5 * any(scan.lexicon.alike(said, part) for part in parts)
                score = score or 0.5 * any(field.name.lower().startswith(key) for key in name_keys(profile.name))
                if score and in_range(field, replace(bare[first], numbers=(numbers[0],))):
                    test = (
                        Condition(field.name, "in", values)
                        if len(values) > 1
                        else Condition(field.name, "=", values[0])
                    )
                    readings.append(Reading(profile.name, test, score))
        if readings:
            span = range(start, stop)
            found.append(Filter(span, scan.text(span), (max(readings, key=lambda reading: reading.score),)))
    return found


def _nothing_in(field: FieldProfile) -> str | int | None:
    """The value that says there is none, which is not the same as a blank."""
    nothing = {("none",), ("neither",), ("absent",), ("no",), *(("no", key) for key in name_keys(field.name))}
    return 0 if field.minimum == 0 else next((v for v in field.values[:12] if keys(str(v)) in nothing), None)


def _is_a_column(scan: Scan, index: int) -> bool:
    last = index + 1 == len(scan.words) or scan.plays(index + 1, "break", "comma", "and")
    return last and scan.plays(index, "field") and scan.words[index].key != "tag"


def find_blanks(scan: Scan, profiles: Sequence[Profile], fields: Sequence[FieldMention]) -> list[Filter]:
    """ "With no name", "where the owner is blank", "whose date is not empty"."""
    by_name = {(profile.name, field.name): field for profile in profiles for field in profile.fields}
    flags = {name for name, field in by_name.items() if yes_value(field)}
    filled = {name for name, field in by_name.items() if field.unique and field.nulls == 0}
    found = []
    for mention in (mention for mention in fields if mention.sure or not filled.issuperset(mention.fields)):
        start, stop, test = mention.at.start - scan.plays(mention.at.start - 1, "one", "the"), mention.at.stop, "blank"
        after = stop + (stop < len(scan.words) and scan.words[stop].key in _KINDS_OF_VALUE)  # "the survey date"
        while scan.plays(after, "is", "not", "field", "left", "still") or (
            scan.plays(after, "has") and scan.plays(after + 1, "is")
        ):
            test, after = "not blank" if scan.plays(after, "not") else test, after + 1
        if scan.plays(after, "blank") and not scan.plays(after + 1, "one"):  # not in "are missing a roof"
            at = range(mention.at.start, after + 1)
        elif scan.plays(start - 1, "minus") or (scan.words[start].key == "the" and _is_a_column(scan, stop)):
            continue  # "without the owner column" is about no value
        elif mention.fields[0] in flags and start < mention.at.start:
            continue  # "missing a roof" says no, and does not mean that nothing is recorded
        elif scan.plays(start - 1, "has") and scan.plays(start - 2, "not") and start < mention.at.start:
            at, test = range(start - 2, stop), "blank"  # "that don't have a name"
        elif scan.plays(start - 1, "blank") or (scan.plays(start - 1, "no") and mention.fields[0] not in flags):
            at, test = range(start - 1, stop), "blank"
        else:
            continue
        if any(other.at.start < start and other.at.stop >= stop for other in fields):
            continue  # "no car" is a part of HH_NO_CAR
        none = scan.plays(start - 1, "no") and not scan.plays(start - 1, "blank") and at.stop == stop
        none |= scan.plays(start - 2, "not") and at.start == start - 2
        nothing = {field: _nothing_in(by_name[field]) if none else None for field in mention.fields}
        readings = tuple(
            Reading(layer, Condition(name, test) if value is None else Condition(name, "=", value))  # type: ignore[arg-type]
            for (layer, name), value in nothing.items()
        )
        found.append(Filter(at, scan.text(at), readings, sure=mention.sure))
    return found
