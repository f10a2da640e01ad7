"""Columns of WKB, looked at without building a geometry for each row."""

from __future__ import annotations

import io
import json
import warnings
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio.raw
import shapely
from pyproj import CRS

from geoai_qgis.protocol.layers import Geometry

NULL, COLLECTION = 0, 7
KINDS: dict[Geometry, tuple[int, int]] = {"point": (1, 4), "line": (2, 5), "polygon": (3, 6)}  # single, multi
_NAME, _METADATA = b"ARROW:extension:name", b"ARROW:extension:metadata"


def codes(column: pa.ChunkedArray) -> np.ndarray:
    """Each row's ISO type code, such as 1003 for a polygon with Z; `NULL` where there is no geometry."""
    parts = [np.zeros(0, np.uint32)]
    for chunk in column.chunks:
        heads = pc.binary_slice(chunk, 0, 5).fill_null(bytes(5)).cast(pa.binary(5))
        raw = np.frombuffer(heads.buffers()[1] or b"", np.uint8, 5 * len(heads), 5 * heads.offset).reshape(-1, 5)
        code = raw[:, 1:].copy().view("<u4").ravel()
        code = np.where(raw[:, 0] == 1, code, code.byteswap())
        # Shapely and QGIS's 2.5D types flag Z and M in the high bits instead.
        parts.append((code & 0xFFFF) + 1000 * (code >> 31) + 2000 * ((code >> 30) & 1))
    return np.concatenate(parts)


def kind_of(column: pa.ChunkedArray) -> Geometry | None:
    """None where no row has a geometry to tell by."""
    present = set(np.unique(codes(column) % 1000).tolist()) - {NULL}
    if not present:
        return None
    return next((kind for kind, members in KINDS.items() if present <= set(members)), "mixed")


def shapes(column: pa.ChunkedArray) -> np.ndarray:
    return shapely.from_wkb(column.to_numpy(), on_invalid="fix")


def from_shapes(geometries: np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(shapely.to_wkb(geometries, flavor="iso"), pa.large_binary())])


def straightened(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, int]:
    """The column with curves made into segments, which is all that Shapely takes, and how many rows changed."""
    types = codes(column) % 1000
    if not (types >= COLLECTION).any():
        return column, 0
    values = column.to_numpy()
    curved = types > COLLECTION
    curved[types == COLLECTION] = [not _is_readable(value) for value in values[types == COLLECTION]]
    if not curved.any():
        return column, 0
    # GDAL does the work, and pyogrio offers it only while reading a file.
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        table = pa.table({"shape": pa.array(values[curved], pa.binary())})
        pyogrio.raw.write_arrow(
            table, file, driver="GPKG", geometry_name="shape", geometry_type="Unknown", SPATIAL_INDEX="NO"
        )
        values[curved] = pyogrio.raw.read(file)[2]
    return pa.chunked_array([pa.array(values, pa.large_binary())]), int(curved.sum())


def _is_readable(value: bytes) -> bool:
    try:
        return bool((shapely.get_type_id(shapely.get_parts(shapely.from_wkb(value))) <= COLLECTION).all())
    except (NotImplementedError, shapely.errors.ShapelyError):
        return False


def is_geometry(field: pa.Field) -> bool:
    return (field.metadata or {}).get(_NAME) in (b"geoarrow.wkb", b"ogc.wkb")


def geometry_field(name: str, kind: pa.DataType, crs: str) -> pa.Field:
    details = {"crs": parse_crs(crs).to_json_dict()} if crs else {}
    return pa.field(name, kind, metadata={_NAME: b"geoarrow.wkb", _METADATA: json.dumps(details).encode()})


def crs_of(field: pa.Field) -> CRS | None:
    crs = json.loads((field.metadata or {}).get(_METADATA) or "{}").get("crs")
    return parse_crs(crs if isinstance(crs, str) else json.dumps(crs)) if crs else None


@lru_cache(maxsize=64)
def parse_crs(text: str) -> CRS:
    return CRS.from_user_input(text)
