"""A plan as JSON, and the schema of a capable model's reply.

The schema keeps to what the structured-output modes of OpenAI, Anthropic and Gemini all take: every property is
required, objects are closed, the only union is `anyOf`, and there is no `const`, `$ref`, null or limit on a value.
"""

from __future__ import annotations

from typing import Any, get_args

from geoai_qgis.engine.plans.refusal import refusal
from geoai_qgis.operations.definition import Catalogue, Parameter
from geoai_qgis.protocol.answers import Relation
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.plans import Plan, Step, Test
from geoai_qgis.protocol.text import mark


def read_plan(value: Any) -> Plan:
    """A plan from a list of steps, or from an object with `steps`. Only its outline is checked here."""
    steps = value.get("steps") if isinstance(value, dict) else value
    if not isinstance(steps, list) or not all(isinstance(s, dict) and isinstance(s.get("op"), str) for s in steps):
        raise refusal(mark("The reply has no list of steps that each name an operation."), 'Each step needs "op".')
    return Plan(
        tuple(
            Step(step["op"], {k: v for k, v in step.items() if k not in ("op", "name")}, str(step.get("name") or ""))
            for step in steps
        )
    )


def write_plan(plan: Plan) -> dict[str, Any]:
    return {"steps": [{"op": step.op, **encode(step.args), "name": step.name} for step in plan.steps]}


def plan_schema(catalogue: Catalogue, *, code: bool) -> dict[str, Any]:
    """It holds nothing of the data, so a provider compiles it once. Layers and fields are free text."""
    # Operations with the same parameters share a branch, which keeps the providers' grammars small.
    branches: list[tuple[list[str], dict[str, Any]]] = []
    for operation in catalogue.values():
        properties = {parameter.name: _property(parameter) for parameter in operation.parameters}
        names = next((names for names, known in branches if list(known.items()) == list(properties.items())), None)
        if names is None:
            branches.append((names := [], properties))
        names.append(operation.name)
    steps = [_object(op=_text(*names), **properties, name=_text()) for names, properties in branches]
    return _object(
        relation=_text(*get_args(Relation)),
        steps={**_list({"anyOf": steps}), "description": "The whole plan, starting from the user's layers"},
        **({"code": _text()} if code else {}),
        question=_text(),
    )


def _property(parameter: Parameter) -> dict[str, Any]:
    if parameter.kind == "conditions":
        value = {"anyOf": [_text(), {"type": "number"}, _list({"anyOf": [_text(), {"type": "number"}]})]}
        return _list(_object(field=_text(), test=_text(*get_args(Test)), value=value))
    if parameter.kind in ("fields", "distances"):
        return _list(_text())
    if parameter.kind in ("number", "integer") and (parameter.required or not parameter.signed):
        return {"type": parameter.kind}
    # Gemini refuses an empty text in an enum, so a choice that may be left out is free text.
    return _text(*parameter.choices) if parameter.required or parameter.default else _text()


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _text(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)} if choices else {"type": "string"}
