"""From a plan to an `execute` function, one line a step. Values enter the code only as Python literals."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Sequence
from typing import Any

from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans.actions import output_names, subjects
from geoai_qgis.engine.plans.constants import Constants
from geoai_qgis.engine.plans.names import input_name, literal
from geoai_qgis.engine.plans.validator import Checked, check_steps
from geoai_qgis.operations.definition import IMPORT, Catalogue, Operation
from geoai_qgis.operations.wording import step_text
from geoai_qgis.protocol.answers import Input, Program
from geoai_qgis.protocol.plans import Plan

_LINE_LENGTH = 100
#: These keep whole features by where they lie, or cut them, and leave their fields as they were.
_PICKING = ("by_location", "spatial_join")
_CUTTING = ("clip", "erase", "intersect", "union", "symmetric_difference")
_KEEP_ROWS = ("filter", "top", "copy", "join", "calculate", "measure", "rename_field", "drop_fields", "reproject")


def compile_plan(plan: Plan, profiles: Sequence[Profile], catalogue: Catalogue) -> Program:
    """Raises `Rejected` as `validate` does."""
    steps = check_steps(plan, profiles, catalogue)
    plan = Plan(tuple(checked.step for checked in steps))
    by_name, shown = {profile.name: profile for profile in profiles}, subjects(plan, catalogue)
    read = dict.fromkeys(layer.name for checked in steps for layer in checked.layers.values() if layer.name in by_name)
    inputs = tuple(Input(input_name(name), name, by_name[name].title, geometry=by_name[name].geometry) for name in read)
    own = {checked.operation.name: checked.operation for checked in steps if checked.operation.code}
    constants = Constants(steps, [*(item.name for item in inputs), *(step.name for step in plan.steps), *own])

    def variable(name: str) -> str:
        return input_name(shown.get(name, name))

    body = []
    for checked in steps:
        step, operation = checked.step, checked.operation
        layers = [variable(layer.name) for layer in checked.layers.values()]
        if operation.acts_on_map:
            body.append(f"# On the map: {step.op}({layers[0]})")
            continue
        arguments = [*layers, *constants.keywords(checked)]
        if cut := _cut(checked, steps):
            arguments.append(f"cut=({', '.join(map(variable, cut))}{',' * (len(cut) == 1)})")
        call = f"{'' if operation.code else 'ops.'}{step.op}({', '.join(arguments)})"
        body.append(call if checked.result.shape.kind == "file" else f"{step.name} = {call}")
    files = [checked.step.name for checked in steps if checked.result.shape.kind == "file"]
    body.append(f"return {_returned([name for name in output_names(plan, catalogue) if name not in files])}")
    execute = _signature(inputs, constants) + "".join(f"\n    {line}" for line in body)
    code = "\n\n\n".join([IMPORT, *map(_inlined, own.values()), execute]) + "\n"
    texts = tuple(
        step_text(c.operation, c.step.args | {key: variable(layer.name) for key, layer in c.layers.items()})
        for c in steps
    )
    return Program(code, inputs, tuple(constants.found), plan, texts)


def _signature(inputs: Sequence[Input], constants: Constants) -> str:
    defaults = [f"{constant.name}={literal(constant.default)}" for constant in constants.found]
    parameters = [*(item.name for item in inputs), *(["*", *defaults] if defaults else [])]
    line = f"def execute({', '.join(parameters)}):"
    return line if len(line) <= _LINE_LENGTH else "def execute(\n" + "".join(f"    {p},\n" for p in parameters) + "):"


def _returned(names: Sequence[str]) -> str:
    if len(names) > 1:
        return "{" + ", ".join(f"{literal(name)}: {name}" for name in names) + "}"
    return names[0] if names else "None"


def _cut(checked: Checked, steps: Sequence[Checked]) -> tuple[str, ...]:
    """For a total over lines or polygons that were picked or cut: the layers by which the run can check it."""
    if checked.step.op not in ("summarize", "group") or checked.step.args["statistic"] != "sum":
        return ()
    by_name = {earlier.step.name: earlier for earlier in steps}
    layer, field = checked.layers["layer"], checked.step.args["field"]
    made = False  # whether the field was measured or calculated after the cut, and so may allow for it
    while (source := by_name.get(layer.name)) and (source.step.op in _KEEP_ROWS or source.operation.acts_on_map):
        made |= source.step.op in ("measure", "calculate") and source.result.shape.fields[-1][0] == field
        if source.step.op == "rename_field" and source.step.args["to"] == field:
            field = source.step.args["field"]
        layer = source.layers["layer"]
    if source is None or source.result.shape.geometry not in ("line", "polygon"):
        return ()
    if source.step.op in _PICKING and source.step.args.get("relation") not in ("disjoint", "touches", "contains"):
        first, other = source.layers.values()
        return (first.name, other.name) if other.shape.geometry == "polygon" else ()
    if source.step.op in _CUTTING and not made:
        first, other = source.layers.values()
        owner = other if field in dict(source.result.shape.fields[len(first.shape.fields) :]) else first
        return (owner.name,) if owner.shape.geometry == source.result.shape.geometry else ()
    return ()


def _inlined(operation: Operation) -> str:
    """A user's operation as one function, so that the program needs nothing else and no names clash."""
    statements: list[Any] = [s for s in ast.parse(operation.code).body if getattr(s, "module", "") != "__future__"]
    layers = [p.name for p in operation.parameters if p.kind == "layer"]
    others = [p.name for p in operation.parameters if p.kind != "layer"]
    # The code's own names are local here, so its arguments pass by under names that it cannot rebind.
    passed = ", ".join(
        [*(f"{name}=_layers[{place}]" for place, name in enumerate(layers)), *(["**_given"] if others else [])]
    )
    inner = ast.unparse(ast.Module([*statements, *ast.parse(f"return execute({passed})").body], []))
    return f"@ops.step\ndef {operation.name}(*_layers, **_given):\n{textwrap.indent(inner, '    ')}"
