"""Small parts of large layers, all from the same place, for trying a program before it runs on everything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS, Transformer

from geoai_qgis.engine.layers import converted, wkb
from geoai_qgis.engine.layers.frames import open_table
from geoai_qgis.engine.layers.layer import Layer
from geoai_qgis.engine.layers.reader import GEOMETRY, Rows
from geoai_qgis.protocol.host import Host

#: With no layer above this many features, a trial would cost about as much as the run.
LARGE = 50_000
EXCERPT = 2_000
_PROBES = 200


def excerpts(layers: Sequence[Layer], host: Host, *, memory_mb: int = 0) -> dict[str, Path] | None:
    """Arrow files by layer name, or None if the layers are small enough to run whole."""
    if all(layer.profile(host).count <= LARGE for layer in layers):
        return None
    paths = {layer.name: layer.arrow(host, memory_mb=memory_mb) for layer in layers}
    version = " ".join(sorted(path.stem for path in paths.values()))
    tables = {name: open_table(path) for name, path in paths.items()}
    large = [layer for layer in layers if tables[layer.name].num_rows > EXCERPT]
    kept = {layer.name: converted.find((layer.id, "excerpt"), version, ()) for layer in large}
    if not all(kept.values()):
        boxes = _boxes(tables, host)
        centre = _meeting_point(list(boxes.values()))
        for layer in large:
            rows = np.arange(EXCERPT)
            if layer.name in boxes and centre is not None:
                rows = np.sort(np.argpartition(_distances(boxes[layer.name], centre), EXCERPT)[:EXCERPT])
            kept[layer.name] = [converted.keep((layer.id, "excerpt"), version, (), Rows(tables[layer.name].take(rows)))]
    return paths | {name: found[0].path for name, found in kept.items()}


def _boxes(tables: Mapping[str, pa.Table], host: Host) -> dict[str, np.ndarray]:
    """Each feature's bounds, in one CRS for all layers."""
    boxes: dict[str, np.ndarray] = {}
    common: CRS | None = None
    for name, table in sorted(tables.items(), key=lambda item: -item[1].num_rows):
        if GEOMETRY not in table.column_names or not table.num_rows:
            continue
        parts = []
        for start in range(0, table.num_rows, LARGE):
            host.check_stop()
            parts.append(shapely.bounds(wkb.shapes(table[GEOMETRY].slice(start, LARGE))))
        box = np.concatenate(parts)
        crs = wkb.crs_of(table.schema.field(GEOMETRY))
        common = common or crs
        if crs and common and crs != common:
            x, y = Transformer.from_crs(crs, common, always_xy=True).transform(box[:, [0, 2]], box[:, [1, 3]])
            box = np.column_stack([x.min(axis=1), y.min(axis=1), x.max(axis=1), y.max(axis=1)])
        if np.isfinite(box).all(axis=1).any():
            boxes[name] = box
    return boxes


def _distances(boxes: np.ndarray, point: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        gaps = np.maximum(np.maximum(boxes[:, :2] - point, point - boxes[:, 2:]), 0)
    return np.nan_to_num(np.hypot(gaps[:, 0], gaps[:, 1]), nan=np.inf)


def _meeting_point(layers: list[np.ndarray]) -> np.ndarray | None:
    """Among some features of each layer, the one that has all the layers closest to it."""
    if not layers:
        return None
    usable = [boxes[np.isfinite(boxes).all(axis=1)] for boxes in layers]
    probes = np.concatenate([_spread(boxes, _PROBES) for boxes in usable])
    points = (probes[:, :2] + probes[:, 2:]) / 2
    thinned = [_spread(boxes, EXCERPT * 2) for boxes in usable]
    return min(points, key=lambda point: max(_distances(boxes, point).min() for boxes in thinned))


def _spread(boxes: np.ndarray, most: int) -> np.ndarray:
    return boxes[:: len(boxes) // most + 1]
