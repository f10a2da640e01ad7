"""Which of a plan's results are shown, and what is done with them on the map."""

from __future__ import annotations

from typing import Any, cast

from geoai_qgis.engine.plans.names import input_name
from geoai_qgis.operations.definition import Catalogue
from geoai_qgis.protocol.answers import MapAction
from geoai_qgis.protocol.plans import Plan, Step

#: A result of these is still shaded by the field that their layer was shaded by.
_KEEP_SHADING = ("filter", "top", "copy", "near", "by_location", "measure", "calculate", "join", "reproject")


def subjects(plan: Plan, catalogue: Catalogue) -> dict[str, str]:
    """A map action gives what it was given. This is that, by the action's name."""
    found: dict[str, str] = {}
    for step in plan.steps:
        if catalogue[step.op].acts_on_map:
            found[step.name] = found.get(step.args["layer"], step.args["layer"])
    return found


def output_names(plan: Plan, catalogue: Catalogue) -> list[str]:
    """The results that no later step reads, and those that a map action needs."""
    shown = subjects(plan, catalogue)
    steps = [step for step in plan.steps if step.name not in shown]
    read = {step.args[p.name] for step in steps for p in catalogue[step.op].parameters if p.kind == "layer"}
    return [step.name for step in steps if step.name not in read or step.name in shown.values()]


def map_actions(plan: Plan, catalogue: Catalogue) -> tuple[MapAction, ...]:
    """What a validated plan asks of the map. A count or a density is shaded unless the plan colours it itself."""
    shown, outputs = subjects(plan, catalogue), output_names(plan, catalogue)
    asked = [_action(step, shown[step.name], outputs) for step in plan.steps if step.name in shown]
    shading: dict[str, str] = {}
    for step in plan.steps:
        shades = catalogue[step.op].shades
        inherited = shading.get(step.args["layer"], "") if step.op in _KEEP_SHADING or step.name in shown else ""
        shading[step.name] = (shades(step.args) if shades else "") or inherited
    coloured = {action.output for action in asked if action.kind.startswith("color")}
    shaded = [name for name in outputs if shading[name] and name not in coloured]
    return (*(MapAction("color_graduated", output=name, field=shading[name]) for name in shaded), *asked)


def _action(step: Step, subject: str, outputs: list[str]) -> MapAction:
    where = {"output": subject} if subject in outputs else {"input": input_name(subject)}
    return MapAction(cast(Any, step.op), field=step.args.get("field", ""), classes=step.args.get("classes", 5), **where)
