"""What a saved script declares. The engine writes these as literals, and the plugin reads them back.

Users keep such scripts for years: add fields with defaults, rename none, and raise `FORMAT` when an older plugin
would misread a new script.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from geoai_qgis.protocol.answers import Answer, Output

FORMAT = 1

#: The parts of a Shapefile that travel with its main file.
SIDECARS = (".shx", ".dbf", ".prj", ".cpg")

#: Not imported from `layers`: that module takes too long to load while QGIS starts.
Geometry = Literal["point", "line", "polygon", "mixed", "none"]
ResultKind = Literal["layer", "table", "figure", "map", "file", "number", "boolean", "text"]


@dataclass(frozen=True)
class SavedInput:
    name: str  # the parameter of `execute`
    title: str = ""
    geometry: Geometry = "none"
    fields: tuple[str, ...] = ()  # those that the code names; they explain a run that fails on other data


@dataclass(frozen=True)
class SavedParameter:
    name: str  # a keyword of `execute`, whose default stands in the code alone
    kind: Literal["distance", "field", "number", "integer", "text", "boolean", "list"]
    of: str = ""  # for a field: the input that holds it


@dataclass(frozen=True)
class SavedResult:
    name: str
    kind: ResultKind
    geometry: Geometry = "none"
    suffix: str = ""  # of a file


@dataclass(frozen=True)
class SavedScript:
    """The keys of the dictionaries are the names by which Processing knows the parameters and outputs."""

    code: str
    request: str = ""
    inputs: dict[str, SavedInput] = field(default_factory=dict)
    parameters: dict[str, SavedParameter] = field(default_factory=dict)
    results: dict[str, SavedResult] = field(default_factory=dict)


def script_name(title: str) -> str:
    """A title as an algorithm's id and a file's stem."""
    return re.sub(r"[\W_]+", "_", title.lower())[:80].strip("_")


def result_kind(output: Output) -> ResultKind:
    if output.kind != "value":
        return output.kind
    if isinstance(output.value, bool):
        return "boolean"
    return "number" if isinstance(output.value, (int, float)) else "text"


def results_of(answer: Answer) -> list[Output]:
    """The outputs that a script declares, the main one first."""
    outputs = [out for out in answer.outputs if not (out.kind == "file" and out.path.lower().endswith(SIDECARS))]
    return sorted(outputs, key=lambda output: output.kind != "layer")
