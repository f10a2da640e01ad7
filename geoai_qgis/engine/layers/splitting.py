"""A result of mixed geometry as one part for each kind, since a QGIS layer draws only one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from geoai_qgis.engine.layers import wkb
from geoai_qgis.protocol.layers import Geometry

_GATHER = {"point": shapely.multipoints, "line": shapely.multilinestrings, "polygon": shapely.multipolygons}


class Part(NamedTuple):
    kind: Geometry
    table: pa.Table
    shapes: pa.ChunkedArray


def by_geometry(table: pa.Table, shapes: pa.ChunkedArray, expected: Geometry) -> list[Part]:
    """The largest part comes first, and it has the rows without a geometry."""
    kind = wkb.kind_of(shapes) or (expected if expected in wkb.KINDS else "point")
    if kind != "mixed":
        return [Part(kind, table, shapes)]
    geometries, types = wkb.shapes(shapes), wkb.codes(shapes) % 1000
    blank = shapely.is_missing(geometries) | shapely.is_empty(geometries)
    pieces = {row: _pieces(geometries[row]) for row in np.flatnonzero((types == wkb.COLLECTION) & ~blank)}
    columns: dict[Geometry, np.ndarray] = {}
    for dimension, (name, members) in enumerate(wkb.KINDS.items()):
        column = geometries.copy()
        column[blank | ~np.isin(types, members)] = None
        for row, parts in pieces.items():
            if len(own := parts[shapely.get_dimensions(parts) == dimension]):
                column[row] = _GATHER[name](own)
        columns[name] = column
    split: list[Part] = []
    for name, column in sorted(columns.items(), key=lambda item: -shapely.is_geometry(item[1]).sum()):
        rows = shapely.is_geometry(column) | (blank & (not split))
        if rows.any():
            split.append(Part(name, table.filter(rows) if table.num_columns else table, wkb.from_shapes(column[rows])))
    return split


def _pieces(collection: shapely.Geometry) -> np.ndarray:
    parts = shapely.get_parts(collection)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]
