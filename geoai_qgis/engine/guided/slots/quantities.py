"""Slots for distances, units and numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from geoai_qgis.engine.ground.comparisons import plain
from geoai_qgis.engine.ground.mentions import Quantity
from geoai_qgis.engine.guided.clues import UNUSUAL
from geoai_qgis.engine.guided.operands import Operand
from geoai_qgis.engine.guided.slots.fill import Context, Fill, used_by
from geoai_qgis.operations.units import AREAS, LENGTHS

_UNIT_WORDS = {"m": "metres", "m2": "square metres", "km2": "square kilometres"}


def written(quantity: Quantity, number: float | None = None) -> str:
    return f"{plain(round(quantity.numbers[-1] if number is None else number, 6))} {quantity.unit}"


def _said(context: Context, quantity: Quantity) -> str:
    said = context.clues.grounding.scan.text(range(quantity.first, quantity.at.stop))
    return said if said[-1].isalpha() and quantity.first in quantity.at else written(quantity)


def distance(context: Context) -> Iterator[Fill]:
    for quantity in context.quantities("distance"):
        inward = [
            cue for cue in context.clues.cued("inward") if "inside" not in cue.intents and "parts" not in cue.intents
        ]
        if inward and context.other is None and "buffer" not in inward[0].intents and quantity.numbers[0] > 0:
            yield Fill(
                f"minus {_said(context, quantity)}",
                written(quantity, -quantity.numbers[0]),
                used_by(quantity),
                quantity=quantity,
            )
        elif len(quantity.numbers) == 1:
            yield Fill(_said(context, quantity), written(quantity), used_by(quantity), quantity=quantity)


def band(context: Context) -> Iterator[Fill]:
    for quantity in context.quantities("distance"):
        if len(quantity.numbers) == 2:
            inner, outer = (written(quantity, number) for number in sorted(quantity.numbers))
            yield Fill(quantity.text, outer, used_by(quantity), parts={"inner": inner})


def distances(context: Context) -> Iterator[Fill]:
    found = context.quantities("distance")
    listed = all(b.at.start - a.at.stop <= 2 and a.target is None and a.test[:1] != ">" for a, b in pairwise(found))
    if (
        len(found) > 1
        and listed
        and not any(q.at.start in context.used for q in context.clues.grounding.quantities if q.role == "distance")
    ):
        values = [written(quantity) for quantity in found]
        yield Fill(", ".join(values), values, frozenset(quantity.at.start for quantity in found))


def unit(context: Context, units: Iterable[str], default: str) -> Iterator[Fill]:
    asked = [quantity for quantity in context.quantities("unit") if quantity.unit in units]
    yield from (Fill(quantity.text, quantity.unit, used_by(quantity)) for quantity in asked)
    if not asked:  # a unit that an earlier step took holds for this one too
        spent = [q for q in context.clues.grounding.quantities if q.role == "unit" and q.unit in units]
        yield Fill(spent[-1].text, spent[-1].unit, cost=UNUSUAL) if spent else Fill(_UNIT_WORDS[default], default)


def size_unit(context: Context, operand: Operand | None) -> Iterator[Fill]:
    area = operand is not None and operand.shape.geometry == "polygon" and not context.clues.cued("perimeter")
    return unit(context, AREAS, "m2") if area else unit(context, LENGTHS, "m")


def numbers(context: Context, default: int | None) -> Iterator[Fill]:
    for quantity in context.quantities("number"):
        if default and context.clues.grounding.scan.plays(quantity.at.start - 1, "grouped"):
            continue  # "per 1,000" is no number of rows
        if not quantity.unit and (default is None or quantity.numbers[0] == int(quantity.numbers[0]) > 0):
            yield Fill(str(plain(quantity.numbers[0])), plain(quantity.numbers[0]), used_by(quantity))
    yield from [Fill(str(default), default, cost=0.2)] if default else []
