"""What a program makes use of, in the same terms for a plan and for code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from geoai_qgis.operations.units import LENGTHS
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.plans import Plan

_DISTANCE = re.compile(rf"(-?[\d.]+(?:e[+-]?\d+)?) ?({'|'.join(LENGTHS)})")


@dataclass(frozen=True)
class RowTest:
    fields: frozenset[str]  # the names on the tested side
    test: str
    values: tuple[Any, ...]
    selects: bool = True  # it chooses rows, and does not merely colour or label them


@dataclass(frozen=True)
class Junction:
    """Two tests joined by `&` or `|`, each as the names and constants behind it."""

    left: frozenset[object]
    right: frozenset[object]
    either: bool


@dataclass
class Usage:
    layers: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)  # names of fields are among them
    numbers: set[float] = field(default_factory=set)
    metres: set[float] = field(default_factory=set)  # distances that carry their unit
    tests: list[RowTest] = field(default_factory=list)
    junctions: list[Junction] = field(default_factory=list)
    reaches: list[tuple[float, set[str]]] = field(default_factory=list)  # (a distance, the layers it is taken on)
    statistics: set[str] = field(default_factory=set)  # `total` and `mean`, where the code may work them out
    senses: list[tuple[float, bool]] = field(default_factory=list)  # (metres, keeps what lies beyond)
    excludes: bool = False  # it surely keeps what does not meet another layer
    negates: bool = False  # it may do so
    kept_ends: set[str] = field(default_factory=set)  # it keeps only the `largest`, the `smallest` or `any` few rows
    result_of: str = ""  # the layer whose features the result is made from, where that is plain
    shrinks: bool = False  # every buffer in it is negative
    is_plan: bool = False


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def note_constant(usage: Usage, value: Any) -> None:
    if isinstance(value, str):
        usage.texts.add(value)
        usage.numbers.update(abs(float(number)) for number in re.findall(r"(?<![\w.])\d+(?:\.\d+)?", value))
        if distance := _DISTANCE.fullmatch(value.strip()):
            usage.metres.add(abs(float(distance[1])) * LENGTHS[distance[2]])
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
        usage.numbers.add(abs(float(value)))


def plan_usage(program: Program, plan: Plan) -> Usage:
    usage = Usage(layers={source.layer for source in program.inputs}, is_plan=True)
    roots: dict[str, str] = {}
    buffers = [str(step.args["distance"]) for step in plan.steps if step.op == "buffer"]
    usage.shrinks = bool(buffers) and all(distance.startswith("-") for distance in buffers)
    for step in plan.steps:
        source = str(step.args.get("layer", ""))
        usage.result_of = roots[step.name] = roots.get(source, source)
        for value in _leaves([value for key, value in step.args.items() if key not in ("layer", "other")]):
            note_constant(usage, value)
        usage.texts.update(re.findall(r'"([^"]+)"', str(step.args.get("expression", ""))))
        for condition in step.args.get("where", ()):
            values = tuple(_leaves(condition.get("value")))
            usage.tests.append(RowTest(frozenset([condition["field"]]), condition["test"], values))
            usage.negates |= condition["test"] not in ("=", "in", "contains", "during") or values == (0,)
        if step.op == "top" and step.args.get("count"):
            usage.kept_ends.add(step.args.get("order", "largest"))
        beyond = step.args.get("keep") == "beyond"
        usage.excludes |= beyond or step.op == "erase" or step.args.get("relation") == "disjoint"
        usage.negates |= usage.excludes or step.op == "symmetric_difference"
        if step.op == "near" and (distance := _DISTANCE.fullmatch(str(step.args["distance"]))):
            usage.senses.append((float(distance[1]) * LENGTHS[distance[2]], beyond))
    return usage
