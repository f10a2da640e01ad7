"""Noticing, before it is loaded, that a layer will not fit in memory."""

from __future__ import annotations

from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet

from geoai_qgis.engine.layers.reader import GEOMETRY, field_names
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import LayerSpec
from geoai_qgis.protocol.text import tr

_GEOMETRY_OVERHEAD = 250  # bytes of a Shapely object and its GEOS geometry, besides the coordinates
_TEXT_GROWTH = 15  # bytes of memory for each byte of a text table, whose cells are all Python strings at first


class TooLarge(GeoAIError):
    """`finding` names the layer, so that the dock can offer a part of it."""

    def __init__(self, spec: LayerSpec, needed: float, allowed: float) -> None:
        message = tr(
            "{layer} needs about {needed} MB of memory, and {allowed} MB are allowed. "
            "Use only its selected features, the visible extent or a filter.",
            layer=spec.title,
            needed=round(needed / 2**20),
            allowed=round(allowed / 2**20),
        )
        super().__init__(message)
        self.finding = Finding("too_large", "doubt", message, layer_id=spec.selection_of or spec.id)


def allowed_bytes(memory_mb: int) -> float:
    return memory_mb * 2**20 or psutil.virtual_memory().total * 0.75


def check_whole_file(spec: LayerSpec) -> None:
    """For the formats of which no sample can be taken, since they are read all at once."""
    path = Path(spec.file)
    if path.suffix.lower().endswith("parquet"):
        footer = pyarrow.parquet.read_metadata(path)
        unpacked = sum(footer.row_group(number).total_byte_size for number in range(footer.num_row_groups))
        each_row = 8 * footer.num_columns + (_GEOMETRY_OVERHEAD if b"geo" in (footer.metadata or {}) else 0)
        needed = 2 * unpacked + footer.num_rows * each_row
    else:
        needed = _TEXT_GROWTH * path.stat().st_size
    if needed > allowed_bytes(0):
        raise TooLarge(spec, needed, allowed_bytes(0))


def row_bytes(sample: pa.Table) -> dict[str, float]:
    """What one row takes of each column once it is in a frame."""
    rows = max(sample.num_rows, 1)
    sizes = {name: 2 * sample[name].nbytes / rows for name in field_names(sample)}
    if GEOMETRY in sample.column_names:
        # The WKB itself, its copy as Python bytes, and GEOS's three numbers for every two.
        sizes[GEOMETRY] = _GEOMETRY_OVERHEAD + 3.5 * sample[GEOMETRY].nbytes / rows
    return sizes
