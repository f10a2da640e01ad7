"""Writing one layer as a GeoPackage, from Arrow to GDAL with no geometry objects in between."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio.raw
from pyproj import CRS

from geoai_qgis.engine.layers import wkb
from geoai_qgis.engine.layers.columns import free_name
from geoai_qgis.protocol.layers import Geometry

_NAMES = {1: "Point", 2: "LineString", 3: "Polygon", 4: "MultiPoint", 5: "MultiLineString", 6: "MultiPolygon"}
_DIMENSIONS = {0: "{}", 1: "{} Z", 2: "Measured {}", 3: "Measured 3D {}"}
_MANY_ROWS = 20_000
#: The spatial index is filled in no order, which thrashes SQLite's cache of 2 MB. Larger pages waste less room.
_PRAGMAS = "OGR_SQLITE_PRAGMA", "page_size=16384,cache_size=-64000"


def write_geopackage(
    fields: pa.Table, shapes: pa.ChunkedArray, kind: Geometry, crs: CRS | None, name: str, path: Path
) -> None:
    codes = wkb.codes(shapes)
    single, multi = wkb.KINDS[kind]
    is_multi = bool((codes % 1000 == multi).any())
    if is_multi:
        shapes = _promoted(shapes, codes, single)
    dimensions = int(np.bitwise_or.reduce(codes // 1000))
    geometry_type = _DIMENSIONS[dimensions].format(_NAMES[multi if is_multi else single])
    geometry_name = free_name("geom", fields.column_names)
    columns = dict(zip(fields.column_names, fields.columns, strict=True))
    key = _key(fields)
    if key in columns:
        # GDAL writes the ids back into this column, which crashes the process if it is a read-only mapped file.
        columns[key] = pa.array(columns[key].to_numpy().copy())
    with warnings.catch_warnings(), _tuned_for(len(shapes)):
        warnings.filterwarnings("ignore", "'crs' was not provided")
        pyogrio.raw.write_arrow(
            pa.table({**columns, geometry_name: shapes}),
            path,
            layer=re.sub(r"(?i)^(?=gpkg|sqlite_|rtree_|\W|$)", "layer_", name),
            driver="GPKG",
            geometry_name=geometry_name,
            geometry_type="PointM" if geometry_type == "Measured Point" else geometry_type,
            crs=crs.to_wkt() if crs else None,
            layer_options={"FID": key, "GEOMETRY_NAME": geometry_name},
        )


@contextmanager
def _tuned_for(rows: int) -> Iterator[None]:
    """GDAL's options hold for the whole process. These change only speed, and give way to the user's own."""
    option, value = _PRAGMAS
    if rows < _MANY_ROWS or pyogrio.get_gdal_config_option(option):
        yield
        return
    pyogrio.set_gdal_config_options({option: value})
    try:
        yield
    finally:
        pyogrio.set_gdal_config_options({option: None})


def _key(fields: pa.Table) -> str:
    """A field `fid` can be the file's key only if that changes neither its values nor the order of the rows."""
    if "fid" in fields.column_names and fields["fid"].type == pa.int64() and not fields["fid"].null_count:
        values = fields["fid"].to_numpy()
        if (values[:1] > 0).all() and (values[1:] > values[:-1]).all():
            return "fid"
    return free_name("fid", fields.column_names)


def _promoted(shapes: pa.ChunkedArray, codes: np.ndarray, single: int) -> pa.ChunkedArray:
    """Single geometries as collections of one part, by putting a header before their WKB."""
    singles = codes % 1000 == single
    if not singles.any():
        return shapes
    kinds, positions = np.unique(np.where(singles, codes, 0), return_inverse=True)
    headers = [b"\1" + int(code + 3).to_bytes(4, "little") + b"\1\0\0\0" if code else b"" for code in kinds]
    return pc.binary_join_element_wise(
        pa.array(headers, shapes.type).take(positions), shapes, pa.scalar(b"", shapes.type)
    )
