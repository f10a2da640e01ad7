"""Checking a plan before anything runs. Nothing in it is trusted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.engine.plans.arguments import CHECKS, Known, field, listed, only_match, text
from geoai_qgis.engine.plans.conditions import conditions
from geoai_qgis.engine.plans.names import identifier
from geoai_qgis.engine.plans.refusal import refusal
from geoai_qgis.operations.definition import Catalogue, Operation, Parameter, Shape
from geoai_qgis.operations.units import metres
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.plans import Plan, Step
from geoai_qgis.protocol.text import in_english, mark, tr

MOST_STEPS = 40


@dataclass(frozen=True)
class Checked:
    """A step in its usual form, with what it reads and what it gives."""

    step: Step
    operation: Operation
    layers: Mapping[str, Known]  # by parameter
    result: Known


def shape_of(profile: Profile) -> Shape:
    fields = tuple((item.name, item.reads_as) for item in profile.fields)
    return Shape("table" if profile.geometry == "none" else "layer", profile.geometry, fields)


def validate(plan: Plan, profiles: Sequence[Profile], catalogue: Catalogue) -> Plan:
    """The plan with exact names, canonical units and its defaults filled in. Raises `Rejected`."""
    return Plan(tuple(checked.step for checked in check_steps(plan, profiles, catalogue)))


def check_steps(plan: Plan, profiles: Sequence[Profile], catalogue: Catalogue) -> list[Checked]:
    if not 0 < len(plan.steps) <= MOST_STEPS:
        raise refusal(mark("A plan needs 1 to {most} steps."), most=MOST_STEPS)
    scope = {profile.name: _input(profile) for profile in profiles}
    titles = {profile.title: profile.name for profile in profiles}
    taken = [*scope, *(name for name, operation in catalogue.items() if operation.code)]
    checked = []
    for number, step in enumerate(plan.steps, 1):
        try:
            checked.append(_check(step, scope, titles, taken, catalogue))
        except GeoAIError as fault:
            op, advice = str(step.op)[:40], fault.advice if isinstance(fault, Rejected) else in_english(str(fault))
            message = tr("Step {number} ({op}) cannot run. {cause}", number=number, op=op, cause=fault)
            raise Rejected(message, f"Step {number} ({op}): {advice}") from None
        result = checked[-1].result
        taken.append(result.name)
        # A name that the model uses again means the latest result from there on.
        scope.setdefault(result.name, result)
        scope[str(step.name) or result.name] = result
    return checked


def _input(profile: Profile) -> Known:
    # A sample does not show every value that a field has.
    fields = [replace(item, distinct=None) for item in profile.fields] if profile.sampled else profile.fields
    return Known(profile.name, shape_of(profile), {item.name: (profile.name, item) for item in fields})


def _check(
    step: Step, scope: Mapping[str, Known], titles: Mapping[str, str], taken: Sequence[str], catalogue: Catalogue
) -> Checked:
    operation = catalogue.get(only_match(str(step.op), catalogue) or "")
    if operation is None:
        raise refusal(mark("There is no such operation."), f"The operations are: {', '.join(catalogue)}.")
    parameters = {parameter.name: parameter for parameter in operation.parameters}
    given = {key: value for key, value in step.args.items() if not _is_left_out(value, parameters.get(key))}
    advice = f"Its parameters are: {', '.join(parameters)}."
    if unknown := [key for key in given if key not in parameters]:
        raise refusal(mark("It has no parameter {parameter}."), advice, parameter=unknown[0])
    if missing := [name for name, parameter in parameters.items() if parameter.required and name not in given]:
        raise refusal(mark("It needs {parameter}."), advice, parameter=missing[0])
    layers = {
        name: _layer(given[name], parameter, scope, titles)
        for name, parameter in parameters.items()
        if parameter.kind == "layer"
    }
    args = {
        name: _argument(given.get(name, parameter.default), parameter, layers)
        for name, parameter in parameters.items()
        if given.get(name, parameter.default) is not None
    }
    shape = operation.gives({name: layer.shape for name, layer in layers.items()}, args)
    if operation.shades and "into" in parameters and operation.shades(args) != shape.fields[-1][0]:
        args["into"] = shape.fields[-1][0]  # its usual name is taken
    name = identifier(str(step.name) or operation.name, taken)
    return Checked(
        Step(operation.name, args, name),
        operation,
        layers,
        Known(name, shape, _sources(operation, args, layers, shape)),
    )


def _is_left_out(value: Any, parameter: Parameter | None) -> bool:
    """Strict schemas have no optional properties, so an empty value stands for none."""
    zero = parameter is not None and parameter.kind == "integer" and not (parameter.required or parameter.signed)
    return value is None or value in ("", []) or (zero and value == 0)


def _layer(value: Any, parameter: Parameter, scope: Mapping[str, Known], titles: Mapping[str, str]) -> Known:
    given = text(value, parameter)
    name = only_match(given, scope) or titles.get(only_match(given, titles) or "")
    if name is None:
        advice = f"The layers and earlier steps are: {', '.join(scope)}."
        raise refusal(mark("There is no layer or earlier step named {layer}."), advice, layer=given)
    shape = scope[name].shape
    if shape.kind not in ("layer", "table"):
        raise refusal(mark("{layer} is a {kind}, which no step can read."), layer=name, kind=shape.kind)
    if parameter.geometry and shape.geometry not in parameter.geometry:
        raise refusal(
            mark("{parameter} needs {wanted} geometry, and {layer} has {geometry}."),
            "Check which layer goes in which parameter.",
            parameter=parameter.name, layer=name, geometry=shape.geometry,
            wanted="/".join(kind for kind in parameter.geometry if kind != "mixed"),
        )  # fmt: skip
    return scope[name]


def _argument(value: Any, parameter: Parameter, layers: Mapping[str, Known]) -> Any:
    if parameter.kind == "layer":
        return layers[parameter.name].name
    if parameter.kind == "field":
        return field(value, parameter, layers[parameter.of])
    if parameter.kind == "fields":
        return list(dict.fromkeys(field(item, parameter, layers[parameter.of]) for item in listed(value, parameter)))
    if parameter.kind == "conditions":
        return conditions(value, parameter, layers[parameter.of])
    value = CHECKS[parameter.kind](value, parameter)
    size = value if parameter.kind == "integer" else metres(value) if parameter.kind == "distance" else 1
    if size <= 0 and not parameter.signed:
        raise refusal(mark("{parameter} must be above zero."), parameter=parameter.name)
    return value


def _sources(
    operation: Operation, args: Mapping[str, Any], layers: Mapping[str, Known], shape: Shape
) -> dict[str, tuple[str, FieldProfile]]:
    """The fields of a result that are still those of an input."""
    first = next(iter(layers.values()), None)
    if first is None or operation.name == "describe":
        return {}
    own = dict(first.shape.fields)
    sources = {name: item for layer in layers.values() for name, item in layer.sources.items() if name not in own}
    sources |= first.sources
    if operation.name == "merge" or operation.code:  # there may be other values now
        sources = {name: (source, replace(item, distinct=None)) for name, (source, item) in sources.items()}
    written = shape.fields[-1][0] if operation.name in ("calculate", "measure") else None
    return {name: sources[name] for name, _ in shape.fields if name in sources and name != written}
