"""How an operation is declared. Prompts, schemas, the validator, the compiler and the docs derive from this."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from geoai_qgis.protocol.layers import FieldType, Geometry

Kind = Literal[
    "layer", "field", "fields", "distance", "distances", "unit", "number", "integer",
    "choice", "conditions", "expression", "text", "crs", "file",
]  # fmt: skip


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    required: bool = True
    default: Any = None
    geometry: tuple[Geometry, ...] = ()  # for a layer: the types it may have; empty: any, tables too
    of: str = "layer"  # for fields, conditions and expressions: the layer parameter that holds them
    types: tuple[FieldType, ...] = ()  # for fields: the types they may have; empty: any
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Shape:
    """What a step will give, known before it runs."""

    kind: Literal["layer", "table", "value", "figure", "file"]
    geometry: Geometry = "none"
    fields: tuple[tuple[str, FieldType], ...] = ()


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    says: str  # the step in plain words, with a placeholder for each parameter
    parameters: tuple[Parameter, ...]
    example: str  # a request that it answers
    #: The result's shape, from the shapes of the layer parameters and the other arguments.
    #: It raises `GeoAIError` for a combination that makes no sense.
    gives: Callable[[Mapping[str, Shape], Mapping[str, Any]], Shape]
    function: Callable[..., Any] | None = None  # None for a map action and for a user's operation
    code: str = ""  # of a user's operation


Catalogue = Mapping[str, Operation]
