"""Slots for the conditions of a filter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from geoai_qgis.engine.ground.comparisons import comparison, in_range, in_years, is_date, is_numeric
from geoai_qgis.engine.ground.mentions import OPPOSITE
from geoai_qgis.engine.ground.subjects import negate
from geoai_qgis.engine.guided.clues import is_id, position_of
from geoai_qgis.engine.guided.operands import where
from geoai_qgis.engine.guided.slots.fill import GUESS, Context, Fill, used_by
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.codec import encode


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
    layer = context.layer
    for quantity in context.quantities("threshold", "number", "distance", "size"):
        unit = layer.added.rpartition("_")[2]
        table = LENGTHS if quantity.unit in LENGTHS else AREAS
        if layer.added and (not quantity.unit or (unit in table and quantity.test)):
            scale = table[quantity.unit] / table[unit] if quantity.unit else 1
            yield Fill(
                quantity.text,
                [encode(comparison(layer.added, quantity, scale))],
                used_by(quantity),
                0 if quantity.test else 0.8,
            )
        elif quantity.role == "threshold":
            year = all(1000 <= number <= 2200 for number in quantity.numbers)
            for known in context.known_fields(layer):
                if is_numeric(known) and not is_id(known.name) and in_range(known, quantity):
                    condition = comparison(known.name, quantity)
                elif is_date(known) and year:
                    condition = in_years(known.name, quantity)
                else:
                    continue
                named = [m.at.start for m in context.clues.fields if any(name == known.name for _, name in m.fields)]
                text, guess = f"{known.name} {quantity.text}", "" if named else known.name
                yield Fill(
                    text,
                    [encode(condition)],
                    used_by(quantity) | set(named),
                    GUESS * all(abs(at - quantity.at.start) > 5 for at in named),
                    guess=guess,
                )


def unwanted_threshold(context: Context) -> Iterator[Fill]:
    for fill in threshold(context):
        if (test := fill.value[0]["test"]) in OPPOSITE:
            yield replace(fill, value=[fill.value[0] | {"test": OPPOSITE[test]}])


def size(context: Context) -> Iterator[Fill]:
    for quantity in context.quantities("size"):
        yield Fill(
            quantity.text, [encode(comparison("{added}", quantity))], used_by(quantity), parts={"unit": quantity.unit}
        )
