"""Slots for the conditions of a filter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from geoai_qgis.engine.ground.comparisons import (
    comparison,
    holds_a_length,
    in_its_unit,
    in_range,
    in_years,
    is_date,
    is_numeric,
    is_timed,
    may_hold_years,
)
from geoai_qgis.engine.ground.dates import is_bookkeeping
from geoai_qgis.engine.ground.mentions import OPPOSITE, Quantity, Scan
from geoai_qgis.engine.ground.subjects import negate
from geoai_qgis.engine.guided.clues import UNCUED, UNUSUAL, is_id, position_of
from geoai_qgis.engine.guided.operands import where
from geoai_qgis.engine.guided.slots.fill import GUESS, Context, Fill, numbers_its_features, used_by
from geoai_qgis.engine.layers.profile import FieldProfile
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.plans import Condition


def filters(context: Context, unwanted: bool) -> Iterator[Fill]:
    layer = context.layer
    for subject in context.clues.grounding.subjects:
        if not subject.filters or subject.sizes or subject.either or position_of(subject) in context.used | layer.uses:
            continue
        if subject.at.start >= context.clues.grounding.replaced_from:
            continue
        flip = unwanted != subject.negated
        if flip and len(subject.filters) > 1:
            continue
        conditions = where([negate(found) if flip else found for found in subject.filters], layer.layers)
        if conditions and all(condition["field"] in dict(layer.shape.fields) for condition in conditions):
            text = ("not " if subject.negated else "") + " and ".join(found.text for found in subject.filters)
            text += ")" * (text.count("(") - text.count(")"))
            yield Fill(text, conditions, frozenset([position_of(subject)]))


def threshold(context: Context) -> Iterator[Fill]:
    layer, scan = context.layer, context.clues.grounding.scan
    starts = [subject.at.start for subject in context.clues.grounding.subjects[1:]]
    for index in context.clues.negations - context.used if layer.added else ():
        if scan.plays(index, "no") and index == max(i for i, word in enumerate(scan.words) if word.kind != "mark"):
            yield Fill("none", [encode(Condition(layer.added, "=", 0))], frozenset([index]))
    for quantity in context.quantities("threshold", "number", "distance", "size"):
        if not quantity.test and scan.plays(quantity.at.start - 1, "grouped"):
            continue  # "per 1,000" is no limit
        unit = layer.added.rpartition("_")[2]
        counting = any(0 <= start - quantity.at.stop <= scan.is_new(quantity.at.stop) for start in starts)
        if counting and not quantity.unit and not layer.added.startswith(("count", "rate", "density")):
            continue  # "three or more wells" is about their number
        if layer.added.startswith("count") and any(scan.plays(quantity.at.stop - back, "unit") for back in (0, 1)):
            continue  # "over 9 tonnes" is no count
        table = LENGTHS if quantity.unit in LENGTHS else AREAS
        if layer.added and (not quantity.unit or (unit in table and quantity.test)):
            scale = table[quantity.unit] / table[unit] if quantity.unit else 1
            if layer.added == "percent" and scan.words[quantity.first].kind == "word" and quantity.numbers[0] < 1:
                scale = 100  # "more than half"
            yield Fill(
                quantity.text,
                [encode(comparison(layer.added, quantity, scale))],
                used_by(quantity),
                (0 if quantity.test or scan.plays(quantity.at.start - 1, "is", "has") else 0.8)
                + UNUSUAL * any(scan.plays(index, "unit") for index in quantity.at),
            )
        elif quantity.role == "threshold":
            owners = (s for s in context.clues.grounding.subjects if s.at.stop == quantity.at.start)
            astray = any(layer.layers.isdisjoint(owner.layers) for owner in owners)  # "... of a pipe over 9 inches"
            year = all(1000 <= number <= 2200 for number in quantity.numbers)
            for known in context.known_fields(layer):
                if (
                    is_numeric(known)
                    and not is_id(known.name)
                    and not numbers_its_features(known, context)
                    and in_range(known, quantity)
                    and _suits(known, quantity, scan)
                ):
                    condition = in_its_unit(known.name, quantity)
                elif is_date(known) and year and not is_bookkeeping(known.name):
                    condition = in_years(known.name, quantity)
                else:
                    continue
                named = [m.at.start for m in context.clues.fields if any(name == known.name for _, name in m.fields)]
                text, guess = f"{known.name} {quantity.text}", "" if named else known.name
                yield Fill(
                    text,
                    [encode(condition)],
                    used_by(quantity)
                    | set(named)
                    | ({quantity.at.stop} if scan.plays(quantity.at.stop, "percent") else set()),
                    GUESS * all(abs(at - quantity.at.start) > 5 for at in named) + UNCUED * astray,
                    guess=guess,
                )


def _suits(field: FieldProfile, quantity: Quantity, scan: Scan) -> bool:
    """ "Before 1950" is about years, and "over 15 %" about a percentage."""
    if is_timed(quantity, scan):
        return may_hold_years(field)
    if scan.plays(quantity.at.stop, "percent"):
        return scan.lexicon.says_percent(field.name)
    return not quantity.unit or holds_a_length(field.name, scan.lexicon)


def opposites(fills: Iterable[Fill]) -> Iterator[Fill]:
    for fill in fills:
        if (test := fill.value[0]["test"]) in OPPOSITE:
            yield replace(fill, value=[fill.value[0] | {"test": OPPOSITE[test]}])


def size(context: Context) -> Iterator[Fill]:
    for quantity in context.quantities("size"):
        yield Fill(
            quantity.text, [encode(comparison("{added}", quantity))], used_by(quantity), parts={"unit": quantity.unit}
        )
