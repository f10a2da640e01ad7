"""What is known about a layer without running anything on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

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
