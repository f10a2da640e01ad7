"""What a program reads of each input, so that no more than that has to be loaded."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import Any

from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans.totals import SOURCES
from geoai_qgis.operations.definition import IMPORT
from geoai_qgis.operations.grammar import fields_in, parse_expression
from geoai_qgis.operations.periods import period
from geoai_qgis.operations.registry import BUILT_IN
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Needs
from geoai_qgis.protocol.plans import Condition, Step

#: These read of `layer` only the fields that they name, and pass on no others.
_SUMMING = ("summarize", "group", "dissolve", "bar_chart", "histogram", "grid")
#: These read of `other` only its geometry and the fields that they name.
_LOOKING = ("by_location", "near", "clip", "erase", "count_in", "summarize_in", "area_weighted_sum")
#: What these give does not depend on which other fields `layer` has.
_PASSING = (
    "filter", "top", "copy", "by_location", "near", "clip", "erase", "buffer", "centroids", "simplify", "explode",
    "repair", "reproject", "measure", "calculate", "voronoi", "convex_hull", "bounding_box", "points", "by_validity",
)  # fmt: skip


def needs(
    program: Program, profiles: Sequence[Profile], constants: Mapping[str, Any] | None = None
) -> dict[str, Needs]:
    """By input name. It is read from the code, with the `constants` of this run; other code needs everything."""
    by_name = {profile.name: profile for profile in profiles}
    found = {item.name: Needs() for item in program.inputs}
    try:
        steps, outputs = _steps_of(program.code, constants or {})
        for item in program.inputs:
            if item.layer in by_name:
                wanted = _fields(item.name, steps, outputs)
                names = [field.name for field in by_name[item.layer].fields]
                fields = None if wanted is None else tuple(name for name in names if name.lower() in wanted)
                found[item.name] = Needs(fields, _where(item.name, steps, outputs))
    except (GeoAIError, SyntaxError, ValueError, LookupError, TypeError, AttributeError):
        return dict.fromkeys(found, Needs())
    return found


def _steps_of(code: str, constants: Mapping[str, Any]) -> tuple[list[Step], set[str]]:
    """The steps of code in just the form that the compiler writes, and its outputs. Anything else raises."""
    module: Any = ast.parse(code)
    first, execute = module.body
    if ast.unparse(first) != IMPORT or execute.decorator_list:
        raise ValueError(code)
    defaults = zip(execute.args.kwonlyargs, execute.args.kw_defaults, strict=True)
    values = {name.arg: constants.get(name.arg, ast.literal_eval(default)) for name, default in defaults}
    variables = {name.arg for name in execute.args.args}

    def value(node: Any) -> Any:
        if isinstance(node, (ast.List, ast.Tuple)):
            return [value(item) for item in node.elts]
        return values[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)

    steps, outputs = [], set()
    *lines, last = execute.body
    for line in lines:
        call, [name] = line.value, [target.id for target in getattr(line, "targets", ())] or [""]
        if call.func.value.id != "ops" or name in variables or name in values:
            raise ValueError(name)
        layers = [p.name for p in BUILT_IN[call.func.attr].parameters if p.kind == "layer"]
        args = dict(zip(layers, (node.id for node in call.args), strict=True))
        for keyword in call.keywords:
            if keyword.arg in SOURCES:
                args.setdefault("sources", []).extend(node.id for node in keyword.value.elts)
            else:
                args[keyword.arg] = value(keyword.value)
        steps.append(Step(call.func.attr, args, name))
        variables.add(name or "_")
    outputs = {node.id for node in ast.walk(last) if isinstance(node, ast.Name)}
    return steps, outputs


def _fields(name: str, steps: Sequence[Step], outputs: set[str]) -> set[str] | None:
    """In lower case, the fields of a layer or result that matter; None for all."""
    wanted: dict[str, set[str] | None] = dict.fromkeys(outputs)
    for step in reversed(steps):
        for role in ("layer", "other"):
            if role in step.args:
                passed = None
                if step.op in (_SUMMING if role == "layer" else _LOOKING):
                    passed = set[str]()
                elif role == "layer" and step.op in _PASSING:
                    passed = wanted.get(step.name, set())
                so_far = wanted.get(step.args[role], set())
                wanted[step.args[role]] = (
                    None if passed is None or so_far is None else so_far | passed | _named(step, role)
                )
    return wanted.get(name, set())


def _named(step: Step, role: str) -> set[str]:
    names: list[str] = []
    for parameter in BUILT_IN[step.op].parameters:
        value = step.args.get(parameter.name)
        if value and parameter.of == role:
            if parameter.kind == "conditions":
                names += [condition[0] for condition in value]
            elif parameter.kind == "expression":
                names += fields_in(parse_expression(value))
            elif parameter.kind == "field":
                names.append(value)
    return {name.lower() for name in names}


def _where(name: str, steps: Sequence[Step], outputs: set[str]) -> tuple[Condition, ...]:
    """The conditions of a filter that is all that reads the layer."""
    readers = [
        step
        for step in steps
        if name in (step.args.get("layer"), step.args.get("other"), *step.args.get("sources", ()))
    ]
    if name in outputs or len(readers) != 1 or readers[0].op != "filter":
        return ()
    where = readers[0].args["where"]
    if readers[0].args.get("match") == "any" and len(where) > 1:
        return ()
    conditions = [
        Condition(field, test, *(tuple(v) if isinstance(v, list) else v for v in value))
        for field, test, *value in where
    ]
    return tuple(condition for condition in conditions if not _names_a_period(condition.value))


def _names_a_period(value: Any) -> bool:
    """A database would take `last month` for text to look for."""
    return any(isinstance(item, str) and period(item) for item in (value if isinstance(value, tuple) else [value]))
