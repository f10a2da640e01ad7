"""What a request comes to. Conversations are stored in this form: add fields with defaults, and rename none."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Optional

from geoai_qgis.protocol.layers import Geometry
from geoai_qgis.protocol.plans import Plan

Status = Literal["ok", "needs_review", "unclear", "failed"]
Relation = Literal["new", "corrects", "extends"]
ResultType = Literal[
    "int", "float", "str", "bool", "list", "dict", "DataFrame", "GeoDataFrame", "Figure", "Map", "None"
]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Literal["note", "doubt"]  # a doubt rules out the status `ok`
    message: str  # for the user, translated; it may quote the data
    advice: str = ""  # for the model's retry, in English, with no value from the data; empty: a retry cannot help
    follow_up: str = ""  # a request that takes the other reading, offered in one click
    layer_id: str = ""  # the layer that it is about, where the dock can offer a way out


@dataclass(frozen=True)
class Input:
    """A layer that a program reads."""

    name: str  # the parameter of `execute`
    layer: str  # the layer's Python name in the conversation
    title: str = ""
    layer_id: str = ""
    geometry: Geometry = "none"


@dataclass(frozen=True)
class Constant:
    """A keyword default of `execute`, which a saved script offers as a parameter."""

    name: str
    kind: Literal["distance", "field", "number", "integer", "text", "boolean", "list"]
    default: Any
    of: str = ""  # for a field: the input that holds it


@dataclass(frozen=True)
class Program:
    """An `execute` function. It always starts from the input layers, also in a follow-up."""

    code: str
    inputs: tuple[Input, ...] = ()
    constants: tuple[Constant, ...] = ()
    plan: Optional[Plan] = None  # set only while `code` is exactly what the plan compiles to
    step_texts: tuple[str, ...] = ()  # the plan's steps in plain words


@dataclass(frozen=True)
class StepAccount:
    text: str
    rows_in: Optional[int] = None
    rows_out: Optional[int] = None


@dataclass(frozen=True)
class Origin:
    """The features of an input layer that a result holds unchanged."""

    input: str  # an `Input.name`
    ids_path: str  # a JSON list of their feature ids


@dataclass(frozen=True)
class Output:
    name: str
    kind: Literal["layer", "table", "figure", "map", "file", "value"]
    path: str = ""
    value: Any = None
    rows: Optional[int] = None
    geometry: Geometry = "none"
    origin: Optional[Origin] = None


@dataclass(frozen=True)
class MapAction:
    """Something for the plugin to do on the map. Only a validated plan gives these, never code."""

    kind: Literal["highlight", "zoom", "color_categories", "color_graduated", "label"]
    output: str = ""  # the name of the output it applies to, or
    input: str = ""  # the name of the input
    field: str = ""
    classes: int = 5


@dataclass(frozen=True)
class Exchange:
    """One model call, exactly as it went out."""

    model: str
    destination: str
    sent: str
    reply: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0.0
    cost: Optional[float] = None  # US dollars, where known


@dataclass(frozen=True)
class Answer:
    request: str
    status: Status
    message: str = ""  # the question when `unclear`, the error when `failed`
    program: Optional[Program] = None  # when `failed`, the last one tried
    outputs: tuple[Output, ...] = ()
    steps: tuple[StepAccount, ...] = ()
    findings: tuple[Finding, ...] = ()
    actions: tuple[MapAction, ...] = ()
    relation: Relation = "new"  # to the answer before it
    model: str = ""
    cached: bool = False
    exchanges: tuple[Exchange, ...] = field(default=(), repr=False)
    result_type: Optional[ResultType] = None  # of what `execute` returned
    read_as: str = ""  # the request as a small model reworded it, if it did

    @property
    def succeeded(self) -> bool:
        """It has a result, doubted or not."""
        return self.status in ("ok", "needs_review")
