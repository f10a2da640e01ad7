"""The keyword defaults of a saved script's `execute`, as Processing parameters."""

from __future__ import annotations

import ast
import contextlib
import csv
import io
import re
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterField,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from geoai_qgis.plugin.processing.base import Values
from geoai_qgis.plugin.processing.labels import label
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import SavedParameter, SavedScript
from geoai_qgis.protocol.text import tr

_DISTANCE = re.compile(r"(-?[\d.]+) *([a-z]*)")


def defaults_of(code: str) -> dict[str, Any]:
    """Only the signature is parsed: QGIS's Python may be too old for the rest of the code."""
    signature = ""
    for line in ("\n" + code).rpartition("\ndef execute")[2].split("\n"):
        signature += line + "\n"
        for body in ("", " pass"):
            with contextlib.suppress(SyntaxError, ValueError):
                function: Any = ast.parse(f"def execute{signature}{body}").body[0]
                return _plain_defaults(function.args)
    return {}


def _plain_defaults(arguments: ast.arguments) -> dict[str, Any]:
    pairs = [*zip(arguments.args[::-1], arguments.defaults[::-1]), *zip(arguments.kwonlyargs, arguments.kw_defaults)]
    found = {}
    for argument, default in pairs:
        with contextlib.suppress(ValueError, TypeError):
            found[argument.arg] = ast.literal_eval(default or ast.Name(""))
    return found


def declare(algorithm: QgsProcessingAlgorithm, script: SavedScript) -> None:
    defaults = defaults_of(script.code)
    holders = {item.name: key for key, item in script.inputs.items()}
    for key, item in script.parameters.items():
        if item.name in defaults:  # an edit of the code may have removed it
            algorithm.addParameter(_definition(key, item, defaults[item.name], holders.get(item.of, "")))


def _definition(key: str, item: SavedParameter, default: Any, holder: str) -> QgsProcessingParameterDefinition:
    text, number = label(item.name), QgsProcessingParameterNumber
    if item.kind in ("number", "integer"):
        # A whole default is no promise of whole values: `radius=500` may well be given 2.5.
        return number(key, text, number.Type.Double, default)
    if item.kind == "boolean":
        return QgsProcessingParameterBoolean(key, text, default)
    if item.kind == "field" and holder:
        return QgsProcessingParameterField(key, text, default, holder)
    if item.kind == "distance":
        # Text, since Processing's own distance is in the layer's unit, which may be degrees.
        text = tr("{name} (in {unit}, or with another unit)", name=text, unit=_unit(default))
    elif item.kind == "list":
        text, default = tr("{name} (separated by commas)", name=text), _joined(default)
    return QgsProcessingParameterString(key, text, default, optional=not default)


def read(
    algorithm: QgsProcessingAlgorithm, script: SavedScript, values: Values, context: QgsProcessingContext
) -> dict[str, Any]:
    """The keyword arguments of this run."""
    defaults, constants = defaults_of(script.code), {}
    for key, item in script.parameters.items():
        if item.name not in defaults:
            continue
        default, value = defaults[item.name], values.get(key)
        if item.kind in ("number", "integer"):
            value = algorithm.parameterAsDouble(values, key, context)
            value = int(value) if item.kind == "integer" and value.is_integer() else value
        elif item.kind == "boolean":
            value = algorithm.parameterAsBoolean(values, key, context)
        elif item.kind == "list" and isinstance(value, (list, tuple)):
            value = _items(key, _joined(value), default)
        elif item.kind == "list":
            value = _items(key, algorithm.parameterAsString(values, key, context), default)
        elif item.kind == "distance":
            value = _distance(key, algorithm.parameterAsString(values, key, context), default)
        else:
            value = algorithm.parameterAsString(values, key, context)
        constants[item.name] = value
    return constants


def _unit(distance: Any) -> str:
    return str(distance).rpartition(" ")[2]


def _distance(key: str, text: str, default: Any) -> str:
    found = _DISTANCE.fullmatch(text.strip().lower())
    if not found:  # "1,500" is refused too: it is one and a half in much of the world
        raise GeoAIError(tr("{name} needs a distance such as 200 m or 0.5 km, and not “{text}”.", name=key, text=text))
    return f"{found[1]} {found[2] or _unit(default)}"


def _joined(items: Any) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(items if isinstance(items, (list, tuple)) else [items])
    return text.getvalue().removesuffix("\r\n")


def _items(key: str, text: str, default: Any) -> list[Any]:
    """A list of the same kind of thing as the default."""
    default = list(default) if isinstance(default, (list, tuple)) else [default]
    if text == _joined(default):
        return default
    items = [item.strip() for row in csv.reader(io.StringIO(text), skipinitialspace=True) for item in row]
    if default and all(isinstance(item, bool) for item in default):
        return [item.lower() in ("true", "yes", "1") for item in items]
    if default and all(isinstance(item, (int, float)) for item in default):
        try:
            return [int(item) if item.lstrip("-").isdigit() else float(item) for item in items]
        except ValueError:
            raise GeoAIError(tr("{name} needs numbers, and not “{text}”.", name=key, text=text)) from None
    if default and all(re.fullmatch(r"[\d.]+ (m|km|ft|mi|yd|cm|nmi)", str(item)) for item in default):
        return [_distance(key, item, default[0]) for item in items]
    return items
