"""The file in which the plugin hands over rows that no source file holds.

QGIS's Python has no Arrow, and every format that QGIS writes changes something: a field's name, a time, a zone or a
Z value. So rows travel in batches of one JSON line, followed by the batch's geometries as WKB.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

#: Binary values are written as {BYTES: their base 64 text}.
BYTES = "geoai:bytes"
_HEADER = b"geoai rows 1\n"


@dataclass(frozen=True)
class Batch:
    ids: Sequence[int]
    columns: dict[str, Sequence[Any]]  # dates and times are ISO text
    shapes: Sequence[bytes] = ()  # empty bytes: the feature has no geometry


def write_batches(file: BinaryIO, batches: Iterator[Batch], plain: Callable[[Any], Any]) -> None:
    """`plain` turns a value that JSON does not know into one that it does."""
    file.write(_HEADER)
    for batch in batches:
        head = {"ids": batch.ids, "columns": batch.columns, "sizes": [len(shape) for shape in batch.shapes]}
        file.write(json.dumps(head, default=plain, separators=(",", ":")).encode("ascii") + b"\n")
        file.write(b"".join(batch.shapes))


def read_batches(file: BinaryIO) -> Iterator[Batch]:
    if file.readline() != _HEADER:
        raise GeoAIError(tr("The plugin and its engine are of different versions. Repair the engine in the options."))
    for line in file:
        head = json.loads(line)
        yield Batch(head["ids"], head["columns"], [file.read(size) for size in head["sizes"]])
