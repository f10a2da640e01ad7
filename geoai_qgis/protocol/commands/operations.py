"""The user's own operations."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.commands.base import Command, Done
from geoai_qgis.protocol.layers import LayerSpec, Project
from geoai_qgis.protocol.settings import Settings

OwnKind = Literal["layer", "points", "lines", "polygons", "table", "field", "distance", "number", "integer", "text"]
OwnOutput = Literal["layer", "points", "lines", "polygons", "table", "value", "figure"]
LAYER_KINDS = ("layer", "points", "lines", "polygons", "table")


@dataclass(frozen=True)
class OwnParameter:
    name: str
    kind: OwnKind
    default: str = ""  # as typed; empty: a plan must give a value
    of: str = ""  # for a field: the layer parameter that holds it; empty: the first


@dataclass(frozen=True)
class OwnOperation:
    """The stored form, and that of an exported file: add fields with defaults, and rename none."""

    name: str
    description: str = ""
    parameters: tuple[OwnParameter, ...] = ()
    example: str = ""
    output: OwnOutput = "layer"  # `layer`: with the geometry type of the first layer
    adds: str = ""  # the fields that it adds, which later steps may use: `score: decimal, grade: text`
    code: str = ""  # defines `execute`, with one argument for each parameter
    enabled: bool = True


@dataclass(frozen=True)
class OwnOperations:
    operations: tuple[OwnOperation, ...] = ()
    problems: tuple[str, ...] = ()  # one for each stored file that cannot be used


@dataclass(frozen=True)
class ListOperations(Command[OwnOperations]):
    pass


@dataclass(frozen=True)
class SaveOperation(Command[OwnOperations]):
    operation: OwnOperation
    replaces: str = ""  # the name that it was stored under; empty: it is new


@dataclass(frozen=True)
class DeleteOperation(Command[OwnOperations]):
    name: str


@dataclass(frozen=True)
class ReadOperation(Command[OwnOperation]):
    """Read an exported file. It is stored only once the user has seen it and saves it."""

    path: str


@dataclass(frozen=True)
class ExportOperation(Command[Done]):
    operation: OwnOperation
    path: str


@dataclass(frozen=True)
class DraftOperation(Command[OwnOperation]):
    """An operation that does what an answer did, for the user to finish."""

    answer: Answer


@dataclass(frozen=True)
class TryOperation(Command[Answer]):
    """Run an operation, saved or not, as a plan of one step. `layers` pairs with its layer parameters, in order."""

    operation: OwnOperation
    layers: tuple[LayerSpec, ...]
    project: Project
    settings: Settings
    values: dict[str, str] = field(default_factory=dict)
