"""What is known about a layer without running anything on it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from geoai_qgis.operations.columns import BLANK_TEXTS, WITH_UNIT
from geoai_qgis.operations.conditions import as_number
from geoai_qgis.protocol.layers import Extent, FieldType, Geometry

#: A field keeps this many of its values for grounding. The privacy level decides which of them a model sees.
MOST_VALUES = 5000


@dataclass(frozen=True)
class FieldProfile:
    name: str
    type: FieldType
    alias: str = ""
    comment: str = ""
    hidden: bool = False
    nulls: int | None = None
    distinct: int | None = None
    unique: bool | None = None
    minimum: Any = None  # a number, or ISO text for dates
    maximum: Any = None
    mean: float | None = None
    variance: float | None = None
    values: tuple[Any, ...] = ()  # of text, integer and boolean fields, commonest first
    holds: FieldType | None = None  # of a text field whose values are all numbers or ISO dates

    @cached_property
    def reads_as(self) -> FieldType:
        """The type that operations take it for: text counts as numbers also beside `<Null>`, or with one unit."""
        if self.type == "text" and not self.holds:
            texts = (text for value in self.values if (text := str(value).strip().lower()) not in BLANK_TEXTS)
            units = map(_unit_of, texts)
            if (first := next(units, None)) is not None and all(unit == first for unit in units):
                return "decimal"
        return self.holds or self.type


def _unit_of(text: str) -> str | None:
    """Empty for a bare number, and None for what is no number."""
    amount = re.match(WITH_UNIT, text)
    return amount[2] if amount else "" if as_number(text) is not None else None


@dataclass(frozen=True)
class Profile:
    name: str  # a Python identifier, unique in the conversation
    title: str
    geometry: Geometry
    count: int
    fields: tuple[FieldProfile, ...]
    crs: str = ""
    crs_unit: str = ""
    extent: Extent | None = None
    description: str = ""
    selection_of: str = ""  # the name of the layer whose selected features these are
    sampled: bool = False  # the statistics and values come from a sample
    rows: tuple[dict[str, Any], ...] = ()  # a few real rows, without geometry
