"""Arithmetic that a request spells out: "tax = 2% of value", "stock / hectares", "depth in feet"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from geoai_qgis.engine.ground.comparisons import plain
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.guided.clues import Clues
from geoai_qgis.engine.guided.operands import Operand
from geoai_qgis.operations.definition import NUMERIC
from geoai_qgis.operations.units import LENGTHS

_SIGNS = {"+": "+", "-": "-", "*": "*", "/": "/", "time": "*", "plus": "+", "minus": "-", "x": "*",
          "multiplied by": "*", "divided by": "/", "% of": "/ 100 *", "percent of": "/ 100 *"}  # fmt: skip


@dataclass(frozen=True)
class Formula:
    at: range
    expression: str
    name: str = ""


def quoted(field: str) -> str:
    return '"' + field.replace('"', '""') + '"'


def _numeric_fields(clues: Clues, layer: Operand) -> Iterator[tuple[range, str]]:
    kinds = dict(layer.shape.fields)
    for mention in clues.fields:
        names = [name for source, name in mention.fields if source in layer.layers and kinds.get(name) in NUMERIC]
        yield from [(mention.at, names[0])] if names else []


def formulas(clues: Clues, layer: Operand) -> Iterator[Formula]:
    scan = clues.grounding.scan
    numbers = [q for q in clues.grounding.quantities if q.numbers and not q.unit and q.test in ("", "=")]
    terms = {q.first: (q.at.stop, str(plain(q.numbers[0]))) for q in numbers}
    terms |= {at.start: (at.stop, quoted(name)) for at, name in _numeric_fields(clues, layer)}
    reach = 0
    for start in (start for start in sorted(terms) if start >= reach):
        stop, expression = terms[start]
        while True:
            said = [" ".join(word.key for word in scan.words[stop : stop + length]) for length in (2, 1)]
            sign = next((text for text in said if text in _SIGNS), None)
            following = stop + len(sign.split()) if sign else stop
            following += scan.plays(following, "the")
            if sign is None or following not in terms:
                break
            stop, expression = terms[following][0], f"{expression} {_SIGNS[sign]} {terms[following][1]}"
        reach = stop
        if stop > terms[start][0] and '"' in expression:
            named = start >= 2 and scan.words[start - 1].key == "="
            yield Formula(range(start - 2 * named, stop), expression, scan.words[start - 2].raw if named else "")


def conversions(clues: Clues, layer: Operand) -> Iterator[Formula]:
    """A field whose name ends in a unit, asked for in another."""
    for at, name in _numeric_fields(clues, layer):
        *stem, unit = name_keys(name)
        for asked in clues.grounding.quantities:
            if (
                asked.role == "unit"
                and unit in LENGTHS
                and asked.unit in LENGTHS
                and 0 <= asked.at.start - at.stop <= 2
            ):
                factor = round(LENGTHS[unit] / LENGTHS[asked.unit], 9)
                yield Formula(
                    range(at.start, asked.at.stop), f"{quoted(name)} * {factor}", "_".join([*stem, asked.unit])
                )
