"""Writing a result into the worker's folder, as data and never as objects."""

from __future__ import annotations

import ast
import dataclasses
import itertools
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from geoai_qgis.operations.account import doubt
from geoai_qgis.protocol.answers import Origin, Output
from geoai_qgis.protocol.jobs import MOST_OUTPUTS, Job, result_file
from geoai_qgis.protocol.layers import GEOMETRY_KIND, Geometry
from geoai_qgis.protocol.text import tr
from geoai_qgis.protocol.wire import MEGABYTE
from geoai_qgis.worker.frames import Loaded, to_tables
from geoai_qgis.worker.origins import find_subset
from geoai_qgis.worker.results import WrongResult, parts_of, type_of

MOST_VALUE_BYTES = 4 * MEGABYTE
_FIGURE_DPI = 150
_BY_TYPE_ID: tuple[Geometry, ...] = ("point", "line", "line", "polygon", "point", "line", "polygon", "mixed")
_NAMELESS = {"Figure": "figure", "Map": "map"}


def write_outputs(result: Any, job: Job, inputs: Mapping[str, Loaded]) -> tuple[Output, ...]:
    if result is None:
        return ()
    parts = list(_named_parts(result, _returned(job.code), "result"))
    if len(parts) > MOST_OUTPUTS:
        raise WrongResult(
            tr("The code returned {count} results; the limit is {most}.", count=len(parts), most=MOST_OUTPUTS),
            f"execute returned more than {MOST_OUTPUTS} results. Combine them into one frame.",
        )
    return tuple(_write(name, part, number, job.scratch.results, inputs) for number, (name, part) in enumerate(parts))


def _returned(code: str) -> ast.expr | None:
    """The expression of `execute`'s last line. Results are named after its variables."""
    functions = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef) and node.name == "execute"]
    last = functions[-1].body[-1] if functions else None
    return last.value if isinstance(last, ast.Return) else None


def _named_parts(value: Any, node: ast.expr | None, name: str) -> Iterator[tuple[str, Any]]:
    parts = parts_of(value)
    if isinstance(node, ast.Name):
        name = node.id
    if not parts:
        yield _NAMELESS.get(type_of(value), name) if name in ("result", "m", "fig", "ax") else name, value
    elif isinstance(value, dict):
        for key, part in value.items():
            if part is not None:
                yield from _named_parts(part, None, key)
    else:
        nodes = node.elts if isinstance(node, (ast.Tuple, ast.List)) and len(node.elts) == len(parts) else None
        for place, part in enumerate(parts):
            if part is not None:
                yield from _named_parts(part, nodes[place] if nodes else None, f"{name}_{place + 1}")


def _write(name: str, value: Any, number: int, folder: Path, inputs: Mapping[str, Loaded]) -> Output:
    if isinstance(value, pd.DataFrame):
        return _write_rows(name, value, number, folder, inputs)
    if type_of(value) == "Figure":
        value.savefig(folder / result_file(number, "figure"), dpi=_FIGURE_DPI, bbox_inches="tight")
        return Output(name, "figure")
    if type_of(value) == "Map":
        value.save(str(folder / result_file(number, "map")))
        return Output(name, "map")
    return Output(name, "value", value=_json_value(value))


def _write_rows(name: str, frame: pd.DataFrame, number: int, folder: Path, inputs: Mapping[str, Loaded]) -> Output:
    output = Output(name, "table", rows=len(frame))
    if isinstance(frame, gpd.GeoDataFrame):
        output = Output(name, "layer", rows=len(frame), geometry=_geometry(frame, inputs))
    wkb = None
    if subset := find_subset(frame, inputs):
        source = inputs[subset.input]
        ids = np.asarray(source.ids, np.int64)[subset.rows]
        (folder / result_file(number, "origin")).write_bytes(ids.tobytes())
        output = dataclasses.replace(output, origin=Origin(subset.input, ""))
        if subset.same_shapes:
            wkb = source.table[source.frame.active_geometry_name].take(subset.rows)
    came_as = {field.name: field.type for loaded in inputs.values() for field in loaded.table.schema}
    tables = to_tables(frame, came_as, wkb)
    first = next(tables)
    with pa.ipc.new_file(str(folder / result_file(number, output.kind)), first.schema) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)
    return output


def _geometry(result: gpd.GeoDataFrame, inputs: Mapping[str, Loaded]) -> Geometry:
    """A result with no geometry to tell by takes the type of the input whose fields it has."""
    kinds = _kinds(result)
    layers = [loaded for loaded in inputs.values() if isinstance(loaded.frame, gpd.GeoDataFrame)]
    if not kinds and layers:
        alike = max(layers, key=lambda loaded: len(set(loaded.frame.columns) & set(result.columns)))
        declared = (alike.table.schema.metadata or {}).get(GEOMETRY_KIND, b"")
        kinds = _kinds(alike.frame) or {kind for kind in _BY_TYPE_ID if kind.encode() == declared}
    return kinds.pop() if len(kinds) == 1 else "mixed"


def _kinds(frame: gpd.GeoDataFrame) -> set[Geometry]:
    return {_BY_TYPE_ID[kind] for kind in pd.unique(shapely.get_type_id(frame.geometry.to_numpy())) if kind >= 0}


def _json_value(value: Any) -> Any:
    """JSON has no NaN and no infinity: they become null."""
    if isinstance(value, float) and not math.isfinite(value):
        message = tr("The result is not a number: there may be no rows to compute it from, or a division by zero.")
        doubt("not_a_number", message)
    text = json.dumps(value)
    if len(text) > MOST_VALUE_BYTES:
        raise WrongResult(
            tr("The result is over the limit of {size} MB for a text or list.", size=MOST_VALUE_BYTES // MEGABYTE),
            "The returned value is too large. Return a DataFrame or a GeoDataFrame instead.",
        )
    return json.loads(text, parse_constant=lambda _: None)
