"""A run's results, from the worker's Arrow files to files that users keep."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyogrio.errors

from geoai_qgis.engine.layers.frames import open_table
from geoai_qgis.engine.layers.geopackage import write_geopackage
from geoai_qgis.engine.layers.splitting import by_geometry
from geoai_qgis.engine.layers.spreadsheet import write_csv
from geoai_qgis.engine.layers.storable import storable
from geoai_qgis.protocol.answers import Finding, Output
from geoai_qgis.protocol.drafts import drafts_in
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

_DEVICES = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # not file names on Windows
_FAULTS = (OSError, pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, pa.ArrowException)


def store_output(output: Output, folder: Path) -> tuple[tuple[Output, ...], tuple[Finding, ...]]:
    """Put an output in `folder`: all of it or nothing, and never in the place of another file."""
    if output.kind == "value":
        return (output,), ()
    stored: list[Output] = []
    findings: list[Finding] = []
    try:
        with drafts_in(Path(folder)) as drafts:
            publish = partial(_publish, drafts, Path(folder))
            if output.origin:
                path = publish(output.name, ".ids.json", partial(shutil.copyfile, output.origin.ids_path))
                output = replace(output, origin=replace(output.origin, ids_path=path))
            if output.kind not in ("layer", "table"):
                path = publish(output.name, Path(output.path).suffix, partial(shutil.copyfile, output.path))
                return (replace(output, path=path),), ()
            table, shapes, crs, notes = storable(open_table(output.path), output.name, spatial=output.kind == "layer")
            findings += notes
            if shapes is None:
                path = publish(output.name, ".csv", partial(write_csv, table))
                return (replace(output, kind="table", path=path, rows=table.num_rows),), tuple(findings)
            parts = by_geometry(table, shapes, output.geometry)
            for part in parts:
                name = output.name if len(parts) == 1 else f"{output.name}_{part.kind}s"
                path = publish(name, ".gpkg", partial(write_geopackage, part.table, part.shapes, part.kind, crs, name))
                stored.append(replace(output, name=name, path=path, rows=len(part.shapes), geometry=part.kind))
    except _FAULTS as error:
        for part_output in stored:
            Path(part_output.path).unlink(missing_ok=True)
        message = tr(
            "The result cannot be written in {folder}: {reason}. Free some space or choose another workspace.",
            folder=folder,
            reason=getattr(error, "strerror", None) or str(error).rpartition("failed: ")[2],  # GDAL quotes its SQL
        )
        raise GeoAIError(message) from error
    if len(stored) > 1:
        message = tr(
            "{name} holds several kinds of geometry, so it was split into {count} layers.",
            name=output.name,
            count=len(stored),
        )
        findings.append(Finding("geometry_split", "note", message))
    return tuple(stored), tuple(findings)


def _publish(drafts: Path, folder: Path, name: str, suffix: str, write: Callable[[Path], object]) -> str:
    stem = re.sub(r"[^\w-]+", "_", name.removesuffix(suffix))[:60].strip("_-") or "result"
    stem += "_" if _DEVICES.fullmatch(stem) else ""
    draft = drafts / f"{stem}{suffix}"
    write(draft)
    number = 1
    while True:
        path = folder / (f"{stem}{suffix}" if number == 1 else f"{stem}_{number}{suffix}")
        try:
            path.touch(exist_ok=False)  # claims the name, also against another process
        except FileExistsError:
            number += 1
            continue
        os.replace(draft, path)
        return str(path)
