"""The user's own operations: checking one, and making it an entry of the catalogue."""

from __future__ import annotations

import ast
import keyword
import re
from dataclasses import replace
from typing import Any, cast, get_args

from geoai_qgis.engine.plans.arguments import CHECKS
from geoai_qgis.operations.definition import SPATIAL, Operation, Parameter, Shape
from geoai_qgis.operations.display import MAP_ACTIONS
from geoai_qgis.operations.registry import BUILT_IN
from geoai_qgis.operations.shapes import Args, Shapes, setting
from geoai_qgis.protocol.answers import Answer, Output
from geoai_qgis.protocol.commands.operations import LAYER_KINDS, OwnOperation, OwnParameter
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import FieldType, Geometry
from geoai_qgis.protocol.text import tr

LONGEST_CODE = 50_000
STEP_KEYS = ("op", "name")  # a step has these beside its arguments
GEOMETRIES: dict[str, Geometry] = {"points": "point", "lines": "line", "polygons": "polygon"}


def as_operation(own: OwnOperation) -> Operation:
    """Raises `GeoAIError`, naming what to change, for one that could not run. None of its code runs here."""
    built_in = (*BUILT_IN, *(action.name for action in MAP_ACTIONS), "ops", "execute")
    if not re.fullmatch("[a-z][a-z0-9_]{0,59}", own.name) or keyword.iskeyword(own.name):
        raise GeoAIError(tr("Give the operation a name of small letters, digits and _, such as service_area."))
    if own.name in built_in:
        raise GeoAIError(tr("{name} is the name of a built-in operation. Choose another.", name=own.name))
    if not own.description.strip():
        raise GeoAIError(tr("Describe what the operation does. The model chooses it by that."))
    layers = [parameter.name for parameter in own.parameters if parameter.kind in LAYER_KINDS]
    if not layers:
        raise GeoAIError(tr("An operation needs at least one parameter that is a layer or a table."))
    parameters = tuple(_parameter(parameter, layers) for parameter in own.parameters)
    _check_code(own.code, [parameter.name for parameter in parameters])
    added = _added_fields(own.adds)

    def gives(shapes: Shapes, args: Args) -> Shape:
        if own.output in ("value", "figure"):
            return Shape("value" if own.output == "value" else "figure")
        first = shapes[layers[0]]
        geometry = GEOMETRIES.get(own.output) or (first.geometry if first.kind == "layer" else "mixed")
        shape = (
            Shape("table", fields=first.fields)
            if own.output == "table"
            else replace(first, kind="layer", geometry=geometry)
        )
        for name, kind in added:
            shape = setting(shape, name, kind)
        return shape

    says = f"{own.name}({', '.join(f'{{{parameter.name}}}' for parameter in parameters)})"
    summary = " ".join(own.description.split()) + (f" Adds {', '.join(name for name, _ in added)}." if added else "")
    return Operation(own.name, summary, says, parameters, " ".join(own.example.split()), gives, code=own.code)


def from_answer(answer: Answer) -> OwnOperation:
    """An answer's layers and constants become the parameters, and its request the description and the example."""
    program = answer.program
    if program is None or not answer.succeeded:
        raise GeoAIError(tr("Only an answer that gave a result can become an operation."))
    kinds: dict[str, Any] = {"none": "table", "mixed": "layer"} | {one: many for many, one in GEOMETRIES.items()}
    parameters = [OwnParameter(item.name, kinds[item.geometry]) for item in program.inputs]
    for constant in program.constants:
        if constant.kind not in ("list", "boolean") and constant.name not in STEP_KEYS:
            parameters.append(OwnParameter(constant.name, cast(Any, constant.kind), str(constant.default), constant.of))
    first = next((output for output in answer.outputs if output.kind != "file"), Output("", "value"))
    output = kinds[first.geometry] if first.kind == "layer" else "figure" if first.kind == "map" else first.kind
    name = "_".join(re.findall("[a-z][a-z0-9]*", (first.name or answer.request).lower()))[:50]
    name = name if name and name not in (*BUILT_IN, "result") else f"my_{name or 'operation'}"
    return OwnOperation(name, answer.request, tuple(parameters), answer.request, cast(Any, output), code=program.code)


def _parameter(own: OwnParameter, layers: list[str]) -> Parameter:
    if not own.name.isidentifier() or keyword.iskeyword(own.name) or own.name in STEP_KEYS:
        raise GeoAIError(
            tr("{name} cannot be a parameter's name. Choose another, with no spaces.", name=repr(own.name))
        )
    if own.kind in LAYER_KINDS:
        geometry = (GEOMETRIES[own.kind], "mixed") if own.kind in GEOMETRIES else SPATIAL if own.kind == "layer" else ()
        return Parameter(own.name, "layer", geometry=geometry)
    if own.of and own.of not in layers:
        raise GeoAIError(tr("The field {name} must belong to one of the layer parameters.", name=own.name))
    kind: Any = own.kind
    parameter = Parameter(own.name, kind, required=not own.default.strip(), of=own.of or layers[0], signed=True)
    if parameter.required:
        return parameter
    return replace(parameter, default=CHECKS.get(kind, CHECKS["text"])(own.default, parameter))


def _added_fields(text: str) -> list[tuple[str, FieldType]]:
    fields: list[Any] = []
    for item in filter(str.strip, text.split(",")):
        name, _, kind = (part.strip() for part in item.partition(":"))
        if not name or kind not in get_args(FieldType):
            types = ", ".join(get_args(FieldType))
            raise GeoAIError(tr("List added fields as name: type, with commas between. Types: {types}.", types=types))
        fields.append((name, kind))
    return fields


def _check_code(code: str, parameters: list[str]) -> None:
    if len(code) > LONGEST_CODE:
        raise GeoAIError(tr("The code is longer than {count} characters.", count=LONGEST_CODE))
    try:
        module = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise GeoAIError(tr("The code has an error in line {line}: {reason}.", line=line, reason=reason)) from None
    # A program holds the code inside a function, where these two would mean something else.
    if any(isinstance(n, ast.Global) or (isinstance(n, ast.alias) and n.name == "*") for n in ast.walk(module)):
        raise GeoAIError(tr("The code of an operation cannot use global or import *."))
    found = [node.args for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "execute"]
    if not found or not _takes(found[-1], parameters):
        raise GeoAIError(tr("The code must define execute({names}), with each name once.", names=", ".join(parameters)))


def _takes(arguments: ast.arguments, parameters: list[str]) -> bool:
    """Whether a function can be called with just these keywords."""
    defaults = [*[None] * (len(arguments.args) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    named = dict(zip((a.arg for a in (*arguments.args, *arguments.kwonlyargs)), defaults, strict=False))
    required = {name for name, default in named.items() if default is None}
    distinct = set(parameters)
    return not arguments.posonlyargs and len(distinct) == len(parameters) and required <= distinct <= named.keys()
