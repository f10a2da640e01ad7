"""The operations that plans may use, and how a model is told of them."""

from __future__ import annotations

import hashlib
from typing import get_args

from geoai_qgis.engine.plans.own import as_operation
from geoai_qgis.engine.plans.store import stored_operations
from geoai_qgis.operations.definition import SPATIAL, Catalogue, Operation, Parameter
from geoai_qgis.operations.display import MAP_ACTIONS
from geoai_qgis.operations.evaluation import FUNCTIONS
from geoai_qgis.operations.registry import BUILT_IN
from geoai_qgis.operations.units import LENGTHS
from geoai_qgis.protocol.plans import Test

_NOTATION = f"""\
A step is {{"op": ..., its parameters, "name": a short snake_case name for its result}}. ? marks an optional \
parameter: leave it out, or give "" (0 for an integer). layer and other take a layer's name or an earlier step's name. \
Every step that no later step reads is a result. Operations handle CRSs and invalid geometries themselves.
A distance is text with its unit, such as "500 m" ({", ".join(LENGTHS)}). into names the field that a step adds. \
An added field whose name is taken gets _2.
where is a list of {{"field", "test", "value"}}. Tests: {", ".join(get_args(Test))}. between, in and not in take a \
list. Text matches in any case. A date is 2024-05-31, 2024-05, 2024, today, 3 years ago, last month, this year or \
last 30 days: keep relative dates as words.
An expression has "fields" in double quotes, 'text' in single quotes, + - * / % ^ || = != < <= > >= and \
{", ".join(name for name in FUNCTIONS if name[0].isalpha())}. total("f") is the sum over all rows."""


#: The modules whose operations are listed first, since they are asked for most.
_FIRST = ("selecting", "proximity", "overlays", "joins", "zones", "fields", "statistics", "reshaping", "tessellation")


def built_in() -> dict[str, Operation]:
    def topic(operation: Operation) -> tuple[int, str]:
        module = operation.function.__module__.rpartition(".")[2]
        return _FIRST.index(module) if module in _FIRST else len(_FIRST), module

    by_topic = sorted(BUILT_IN.values(), key=topic)
    return {operation.name: operation for operation in (*by_topic, *MAP_ACTIONS)}


def load_catalogue() -> Catalogue:
    """The built-in operations, and the user's own that are switched on."""
    catalogue = built_in()
    own = [as_operation(stored) for stored in stored_operations().operations if stored.enabled]
    return catalogue | {operation.name: operation for operation in own}


def catalogue_text(catalogue: Catalogue) -> str:
    return "\n".join([_NOTATION, *map(_entry, catalogue.values())])


def _entry(operation: Operation) -> str:
    line = f"- {signature(operation)}: {operation.summary}"
    if operation.code:
        # The cache is keyed by this text, so an edit of the code must change it.
        revision = hashlib.sha256(operation.code.encode()).hexdigest()[:6]
        line += f' For example: "{operation.example}" (revision {revision})'
    return line


def signature(operation: Operation) -> str:
    return f"{operation.name}({', '.join(map(_parameter, operation.parameters))})"


def _parameter(parameter: Parameter) -> str:
    name = parameter.name + ("" if parameter.required else "?")
    if parameter.choices:
        return f"{name}: {'|'.join(parameter.choices)}"
    if parameter.kind == "layer":
        kinds = [kind for kind in parameter.geometry if kind != "mixed"]
        return f"{name}: {'|'.join(kinds)}" if parameter.geometry not in ((), SPATIAL) else name
    if parameter.kind == "field" and parameter.of != "layer":
        return f"{name}: field of {parameter.of}"
    return name if parameter.name in (parameter.kind, "into", "where") else f"{name}: {parameter.kind}"
