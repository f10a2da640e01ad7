"""A phrase with its slots filled: the sentence that it says, and the steps that it stands for."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from geoai_qgis.engine.guided.operands import Operand, Operands, fresh, shape_after
from geoai_qgis.engine.guided.phrases import SLOT, Phrase
from geoai_qgis.engine.guided.slots import Context, Fill
from geoai_qgis.operations.definition import NUMERIC
from geoai_qgis.protocol.plans import Step

#: Operations whose last fields are another layer's, and not ones that they worked out.
_BORROWING = ("join", "spatial_join", "intersect", "union", "merge", "symmetric_difference")


@dataclass(frozen=True)
class Move:
    phrase: Phrase
    context: Context
    fills: Mapping[str, Fill]

    @property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(filter(None, (self.context.layer, self.context.other)))

    @property
    def sentence(self) -> str:
        texts = {slot: fill.text for slot, fill in self.fills.items()}
        texts |= dict(zip(("layer", "other"), (operand.text for operand in self.operands), strict=False))
        return SLOT.sub(lambda match: texts[match[1]], self.phrase.says).replace("each them", "each of them")

    def made(self, earlier: Sequence[Step], builder: Operands) -> tuple[tuple[Step, ...], Operand] | None:
        """The plan after this move and its result, or None if the types do not fit."""
        phrase, layer, other = self.phrase, self.context.layer, self.context.other
        steps = [*earlier, *(step for operand in self.operands for step in operand.steps if step not in earlier)]
        shapes = {operand.name: operand.shape for operand in self.operands}
        values = self._values()
        wanted = phrase.name.format(layer=layer.stem, other=other.stem if other else "")

        def add(op: str, args: dict[str, Any], name: str) -> str:
            steps.append(Step(op, args, fresh(name, {*builder.taken, *(step.name for step in steps)})))
            return steps[-1].name

        overlapping = layer.zone and all(step.op != "dissolve" for step in steps)
        if phrase.ops == ("measure", "summarize") and overlapping:  # overlaps count once
            values["layer"] = add("dissolve", {"layer": layer.name}, f"{layer.stem}_merged")
            shapes[values["layer"]] = replace(layer.shape, fields=())
        for number, (op, template) in enumerate(phrase.steps, 1):
            args = _filled(template, values)
            shape = shape_after(op, args, shapes, builder.catalogue)
            if shape is None:
                return None
            source = other if other and args.get("layer") == other.name else layer
            values["it"] = add(op, args, wanted if number == len(phrase.steps) else f"{source.stem}_{op}")
            shapes[values["it"]] = shape
            gained = set(shape.fields[-1:]) - set(shapes[args["layer"]].fields if "layer" in args else ())
            if op not in _BORROWING:
                values["added"] = next((name for name, kind in gained if kind in NUMERIC), values["added"])

        shape = shapes[values["it"]]
        borrows = other and not {*_BORROWING, "nearest"}.isdisjoint(phrase.ops)
        layers = layer.layers | (other.layers if other and borrows else frozenset())
        added = values["added"] if values["added"] in dict(shape.fields) and not phrase.cuts else ""
        stem = wanted if "_by_" in phrase.name else layer.stem
        zone = phrase.ops[-1:] == ("buffer",) or (layer.zone and not added)
        return tuple(steps), Operand("them", values["it"], shape, layers, stem, added=added, zone=zone)

    def _values(self) -> dict[str, Any]:
        layer, other = self.context.layer, self.context.other
        values = {slot: fill.value for slot, fill in self.fills.items()}
        values |= {f"{slot}.{part}": value for slot, fill in self.fills.items() for part, value in fill.parts.items()}
        if new_names := self.context.clues.grounding.new_names:
            values["new"] = new_names[0].text
        return values | {
            "layer": layer.name,
            "other": other.name if other else "",
            "it": layer.name,
            "added": layer.added,
        }


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if isinstance(template, dict):
        return {key: _filled(item, values) if key != "value" else item for key, item in template.items()}
    if not isinstance(template, str):
        return template

    def value(match: re.Match[str]) -> Any:
        return values.get(match[1], match[3]) if match[2] == ":" else values.get(match[0][1:-1], match[0])

    if whole := SLOT.fullmatch(template):
        return _filled(value(whole), {"added": values["added"]}) if isinstance(value(whole), list) else value(whole)
    return SLOT.sub(lambda match: str(value(match)), template)
