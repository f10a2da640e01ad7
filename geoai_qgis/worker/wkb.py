"""Geometries to WKB.

Shapely holds the interpreter lock while it reads or writes WKB, so threads gain nothing. But plain points, of which
the largest layers are made, are records of one size, and numpy writes those several times faster.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import shapely

_POINT = np.dtype([("byte_order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])
_RECORD = pa.binary(_POINT.itemsize)
_LITTLE_ENDIAN = _WKB_POINT = 1


def encode(shapes: np.ndarray) -> pa.Array | pa.ChunkedArray:
    if len(shapes) and (shapely.get_type_id(shapes) == shapely.GeometryType.POINT).all():
        xy = shapely.get_coordinates(shapes)  # an empty point has none
        if len(xy) == len(shapes) and (shapely.get_coordinate_dimension(shapes) == 2).all():
            points = np.empty(len(shapes), _POINT)
            points["byte_order"], points["type"], points["xy"] = _LITTLE_ENDIAN, _WKB_POINT, xy
            return pa.Array.from_buffers(_RECORD, len(points), [None, pa.py_buffer(points)]).cast(pa.large_binary())
    return pa.array(shapely.to_wkb(shapes, flavor="iso"), pa.large_binary())
