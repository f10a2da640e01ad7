"""Checking one argument of a step, and bringing it to its usual form."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyproj import CRS
from pyproj.exceptions import CRSError

from geoai_qgis.engine.layers.profile import FieldProfile
from geoai_qgis.engine.plans.refusal import refusal
from geoai_qgis.operations.conditions import as_number
from geoai_qgis.operations.definition import Parameter, Shape
from geoai_qgis.operations.files import export_path
from geoai_qgis.operations.grammar import parse_expression
from geoai_qgis.operations.units import canonical_unit, metres, split_distance
from geoai_qgis.protocol.text import mark

MOST_ITEMS = 1000
LONGEST_TEXT = 2000
_SPELLINGS = {
    "within": "inside", "average": "mean", "avg": "mean", "total": "sum", "minimum": "min", "maximum": "max",
    "center": "centre", "hex": "hexagon", "descending": "largest", "ascending": "smallest", "and": "all", "or": "any",
}  # fmt: skip


@dataclass(frozen=True)
class Known:
    """What is known of a layer or of a step's result."""

    name: str
    shape: Shape
    #: The fields that come unchanged from an input: its name, and their profile.
    sources: Mapping[str, tuple[str, FieldProfile]]


def only_match(given: str, names: Iterable[str]) -> str | None:
    """The name that is `given`, or the only one that differs from it in case and punctuation."""

    def bare(text: str) -> str:
        return re.sub(r"[\W_]+", "", text.casefold())

    names = list(names)
    alike = [given] if given in names else [name for name in names if bare(name) == bare(given) != ""]
    return alike[0] if len(alike) == 1 else None


def text(value: Any, parameter: Parameter) -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > LONGEST_TEXT or not is_storable(value):
        raise refusal(mark("{parameter} needs a short text."), parameter=parameter.name)
    return value


def is_storable(value: str) -> bool:
    return not re.search("[\0\ud800-\udfff]", value)


def listed(value: Any, parameter: Parameter) -> list[Any]:
    items = list(value) if isinstance(value, (list, tuple)) else [value]
    if not 0 < len(items) <= MOST_ITEMS:
        raise refusal(mark("{parameter} needs 1 to {most} items."), parameter=parameter.name, most=MOST_ITEMS)
    return items


def field(value: Any, parameter: Parameter, layer: Known) -> str:
    given, types = text(value, parameter), dict(layer.shape.fields)
    hidden = {name for name, (_, profile) in layer.sources.items() if profile.hidden}
    aliases = {profile.alias: name for name, (_, profile) in layer.sources.items() if profile.alias}
    name = given if given in types else only_match(given, types.keys() - hidden)
    name = name or aliases.get(only_match(given, aliases) or "")
    fitting = [n for n, kind in types.items() if n not in hidden and kind in (parameter.types or (kind,))]
    advice = f"Fields that fit: {', '.join(fitting[:60]) or 'none'}."
    if name is None:
        raise refusal(mark("{layer} has no field {field}."), advice, layer=layer.name, field=given)
    if parameter.types and types[name] not in parameter.types:
        raise refusal(
            mark("{field} holds the wrong type for {parameter}."), advice, field=name, parameter=parameter.name
        )
    return name


def _distance(value: Any, parameter: Parameter) -> str:
    number, unit = split_distance(value)
    return f"{number:.12g} {unit}"


def _distances(value: Any, parameter: Parameter) -> list[str]:
    distances = sorted({_distance(item, parameter) for item in listed(value, parameter)}, key=lambda d: (metres(d), d))
    if metres(distances[0]) <= 0:
        raise refusal(mark("{parameter} must be above zero."), parameter=parameter.name)
    return distances


def _choice(value: Any, parameter: Parameter) -> str:
    given = text(value, parameter)
    other = canonical_unit(given) if parameter.kind == "unit" else _SPELLINGS.get(given.lower())
    found = only_match(given, parameter.choices) or only_match(other or "", parameter.choices)
    if found is None:
        choices = ", ".join(parameter.choices)
        raise refusal(mark("{parameter} must be one of: {choices}."), parameter=parameter.name, choices=choices)
    return found


def _number(value: Any, parameter: Parameter) -> int | float:
    number = as_number(value)
    if number is None:
        raise refusal(mark("{parameter} needs a number."), parameter=parameter.name)
    return number


def _integer(value: Any, parameter: Parameter) -> int:
    number = _number(value, parameter)
    if not isinstance(number, int) or abs(number) >= 2**31:
        raise refusal(mark("{parameter} needs a whole number."), parameter=parameter.name)
    return number


def _expression(value: Any, parameter: Parameter) -> str:
    parse_expression(text(value, parameter))
    return str(value).strip()


def _crs(value: Any, parameter: Parameter) -> str:
    # Only codes and names: a PROJ string can name files.
    given = text(str(value) if isinstance(value, int) else value, parameter).strip()
    try:
        crs = CRS(f"EPSG:{given}" if given.isdigit() else given) if re.fullmatch(r"[\w :/().-]{3,80}", given) else None
    except CRSError:
        crs = None
    code = crs.to_authority() if crs and (crs.is_geographic or crs.is_projected) else None
    # PROJ takes any part of a name for a match, so a name must be whole.
    if crs is None or code is None or not (re.fullmatch(r"(\w+:)?\d+", given) or only_match(given, [crs.name])):
        raise refusal(mark("{crs} is not a known CRS. Give a code such as EPSG:4326."), crs=given)
    return ":".join(code)


#: The checks of the kinds of parameter that do not depend on a layer.
CHECKS: dict[str, Callable[[Any, Parameter], Any]] = {
    "distance": _distance,
    "distances": _distances,
    "unit": _choice,
    "choice": _choice,
    "number": _number,
    "integer": _integer,
    "expression": _expression,
    "text": lambda value, parameter: text(value, parameter).strip(),
    "crs": _crs,
    "file": lambda value, parameter: str(export_path(text(value, parameter))),
}
