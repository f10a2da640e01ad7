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
from geoai_qgis.engine.plans.totals import sources_of_total
from geoai_qgis.engine.plans.validator import check_steps
from geoai_qgis.operations.definition import IMPORT, Catalogue, Operation
from geoai_qgis.operations.wording import step_text
from geoai_qgis.protocol.answers import Input, Program
from geoai_qgis.protocol.plans import Plan

_LINE_LENGTH = 100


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
        for keyword, names in sources_of_total(checked, steps).items():
            arguments.append(f"{keyword}=({', '.join(map(variable, names))}{',' * (len(names) == 1)})")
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
