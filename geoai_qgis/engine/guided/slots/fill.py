"""A value for a slot, and the situation in which a slot is filled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from geoai_qgis.engine.ground.mentions import Quantity
from geoai_qgis.engine.ground.words import keys, name_keys
from geoai_qgis.engine.guided.clues import Clues
from geoai_qgis.engine.guided.operands import Operand
from geoai_qgis.engine.layers.profile import FieldProfile, Profile

GUESS = 1.0  # the cost of a field that the request does not name


@dataclass(frozen=True)
class Fill:
    text: str
    value: Any
    uses: frozenset[int] = frozenset()
    cost: float = 0.0
    parts: Mapping[str, Any] = field(default_factory=dict)  # what `{slot.part}` stands for
    quantity: Quantity | None = None
    guess: str = ""  # the field that was guessed


@dataclass(frozen=True)
class Context:
    clues: Clues
    profiles: Mapping[str, Profile]
    used: frozenset[int]
    layer: Operand
    other: Operand | None

    def quantities(self, *roles: str) -> list[Quantity]:
        grounding = self.clues.grounding
        return [
            q
            for q in grounding.quantities
            if q.role in roles and q.at.start not in self.used and q.at.start < grounding.replaced_from
        ]

    def known_fields(self, operand: Operand) -> list[FieldProfile]:
        names = dict(operand.shape.fields)
        return [f for layer in sorted(operand.layers) for f in self.profiles[layer].fields if f.name in names]


def used_by(quantity: Quantity) -> frozenset[int]:
    return frozenset([quantity.at.start])


def numbers_its_features(known: FieldProfile, context: Context) -> bool:
    """A field WARD beside a layer of wards holds no amount."""
    heads = (subject.head for subject in context.clues.grounding.subjects if subject.head and subject.head.sure)
    named = any(keys(head.text)[-1:] == name_keys(known.name)[:1] for head in heads)
    return named and len(name_keys(known.name)) == 1 and known.reads_as == "integer"
