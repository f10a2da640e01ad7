"""How an operation is declared. Prompts, schemas, the validator, the compiler and the docs derive from this."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from geoai_qgis.protocol.layers import FieldType, Geometry

#: How a program reaches the operations.
IMPORT = "from geoai_qgis import operations as ops"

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
    signed: bool = False  # for distances and integers: they may be zero or less


@dataclass(frozen=True)
class Shape:
    """What a step will give, known before it runs."""

    kind: Literal["layer", "table", "value", "figure", "file"]
    geometry: Geometry = "none"
    fields: tuple[tuple[str, FieldType], ...] = ()


Gives = Callable[[Mapping[str, Shape], Mapping[str, Any]], Shape]


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    says: str  # the step in plain words, with placeholders for parameters; [a part in brackets] is optional
    parameters: tuple[Parameter, ...]
    example: str  # a request that it answers
    #: The result's shape, from the shapes of the layer parameters and the other arguments.
    #: It raises `GeoAIError` for a combination that makes no sense.
    gives: Gives
    function: Callable[..., Any] | None = None  # None for a map action and for a user's operation
    code: str = ""  # of a user's operation
    #: From the arguments, the field that the result arrives shaded by; empty: none.
    shades: Callable[[Mapping[str, Any]], str] | None = None

    @property
    def acts_on_map(self) -> bool:
        return self.function is None and not self.code


Catalogue = Mapping[str, Operation]

SPATIAL: tuple[Geometry, ...] = ("point", "line", "polygon", "mixed")
NUMERIC: tuple[FieldType, ...] = ("integer", "decimal")

ROWS = Parameter("layer", "layer")
LAYER = Parameter("layer", "layer", geometry=SPATIAL)
OTHER = Parameter("other", "layer", geometry=SPATIAL)
POLYGONS = Parameter("layer", "layer", geometry=("polygon", "mixed"))
OTHER_POLYGONS = Parameter("other", "layer", geometry=("polygon", "mixed"))
DISTANCE = Parameter("distance", "distance")
INTO = Parameter("into", "text", required=False)  # the name of the field to add


def choice(name: str, *choices: str) -> Parameter:
    """One of a few words; the first is the default."""
    return Parameter(name, "choice", required=False, default=choices[0], choices=choices)
