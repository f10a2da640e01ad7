"""A step in plain words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from geoai_qgis.operations.definition import Operation, Parameter
from geoai_qgis.protocol.text import mark, tr

#: How choices and tests read within a sentence. Others read as they are.
WORDS = {
    "intersects": mark("intersect"), "inside": mark("lie inside"), "contains": mark("contain"),
    "disjoint": mark("do not meet"), "touches": mark("touch the edge of"), "within": mark("within"),
    "beyond": mark("beyond"), "count": mark("count"), "sum": mark("sum"), "mean": mark("mean"),
    "min": mark("minimum"), "max": mark("maximum"), "median": mark("median"), "largest": mark("largest"),
    "smallest": mark("smallest"), "square": mark("square"), "hexagon": mark("hexagon"),
    "centre": mark("by their middle"), "overlap": mark("by any overlap"),
    "one": mark("the best match"), "every": mark("every match"),
    "each": mark("around each"), "all": mark("around all"), "invalid": mark("invalid"), "valid": mark("valid"),
}  # fmt: skip
TESTS = {
    "between": mark("is between"), "in": mark("is one of"), "not in": mark("is none of"),
    "contains": mark("contains"), "not contains": mark("does not contain"), "starts with": mark("starts with"),
    "blank": mark("is blank"), "not blank": mark("is not blank"), "during": mark("is during"),
}  # fmt: skip


def step_text(operation: Operation, args: Mapping[str, Any]) -> str:
    """Fill in `operation.says`. Layers are given by name. A part in brackets is left out if its value is."""
    given = {parameter.name: args.get(parameter.name, parameter.default) for parameter in operation.parameters}
    words = {p.name: _words(p, given[p.name], given) for p in operation.parameters if given[p.name] is not None}

    def optional(part: re.Match[str]) -> str:
        return part[1] if all(name in words for name in re.findall(r"\{(\w+)\}", part[1])) else ""

    template = re.sub(r"\[([^\]]*)\]", optional, tr(operation.says))
    return re.sub(r"\{(\w+)\}", lambda placeholder: words.get(placeholder[1], "…"), template)


def _words(parameter: Parameter, value: Any, args: Mapping[str, Any]) -> str:
    if parameter.kind == "conditions":
        joint = tr("or") if args.get("match") == "any" else tr("and")
        return f" {joint} ".join(_condition(*(c.values() if isinstance(c, dict) else c)) for c in value)
    if parameter.kind == "choice":
        return tr(WORDS.get(value, value))
    return _listed(value)


def _condition(field: str, test: str, value: Any = None) -> str:
    shown = _listed(value, f" {tr('and')} " if test == "between" else ", ")
    return f"{field} {tr(TESTS.get(test, test))}" + ("" if value is None else f" {shown}")


def _listed(value: Any, joint: str = ", ") -> str:
    return joint.join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
