"""The values of a plan that become keyword defaults of `execute`, and so parameters of a saved script."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from geoai_qgis.engine.plans.arguments import Known
from geoai_qgis.engine.plans.names import identifier, input_name, literal
from geoai_qgis.engine.plans.validator import Checked
from geoai_qgis.operations.definition import Parameter
from geoai_qgis.protocol.answers import Constant

_KINDS: dict[type, Any] = {bool: "boolean", int: "number", float: "number", str: "text", list: "list"}


class Constants:
    def __init__(self, steps: Sequence[Checked], taken: Sequence[str]) -> None:
        self.found: list[Constant] = []
        self._taken = list(taken)
        self._steps = steps

    def keywords(self, checked: Checked) -> list[str]:
        """The keyword arguments of a step's call, as source."""
        args = checked.step.args
        return [
            f"{parameter.name}={self._source(args[parameter.name], parameter, checked)}"
            for parameter in checked.operation.parameters
            if parameter.kind != "layer" and parameter.name in args
            # A default that only repeats what the function does anyway is noise; a statistic is never that.
            if parameter.name == "statistic" or parameter.kind != "choice" or args[parameter.name] != parameter.default
        ]

    def _source(self, value: Any, parameter: Parameter, checked: Checked) -> str:
        if parameter.kind == "conditions":
            return f"[{', '.join(self._condition(item, checked.layers[parameter.of]) for item in value)}]"
        if parameter.kind == "field":
            return self._field(value, checked.layers[parameter.of])
        if parameter.kind in ("distance", "number", "integer"):
            return self._add(parameter.name, parameter.kind, value)
        if parameter.kind == "distances" or (parameter.kind == "text" and checked.operation.code):
            return self._add(parameter.name, _KINDS[type(value)], value)
        return literal(value)

    def _condition(self, condition: dict[str, Any], layer: Known) -> str:
        name, value = condition["field"], condition["value"]
        parts = [self._field(name, layer), literal(condition["test"])]
        if value is not None:
            parts.append(self._add(f"{name.lower()}_value", _KINDS[type(value)], value))
        return f"({', '.join(parts)})"

    def _field(self, name: str, layer: Known) -> str:
        if name not in layer.sources or self._is_spelled_out(name):
            return literal(name)
        of = input_name(layer.sources[name][0])
        same = (c.name for c in self.found if (c.kind, c.default, c.of) == ("field", name, of))
        return next(same, "") or self._add(f"{name.lower()}_field", "field", name, of)

    def _is_spelled_out(self, name: str) -> bool:
        """Whether a step names the field where a change would not reach: in an expression, or as sum_<name>."""
        for checked in self._steps:
            for parameter in checked.operation.parameters:
                value = checked.step.args.get(parameter.name) or ()
                if parameter.kind in ("expression", "fields") and name in value:
                    return True
                used = [item["field"] for item in value] if parameter.kind == "conditions" else [value]
                if parameter.kind in ("field", "conditions") and any(
                    field and field not in checked.layers[parameter.of].sources and field.endswith(f"_{name}")
                    for field in used
                ):
                    return True
        return False

    def _add(self, wanted: str, kind: Any, value: Any, of: str = "") -> str:
        name = identifier(wanted, self._taken, "value")
        self._taken.append(name)
        self.found.append(Constant(name, kind, value, of))
        return name
