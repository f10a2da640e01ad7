"""Which geometries meet which, through a spatial index."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from geoai_qgis.operations.geometries import only_points, own_sizes
from geoai_qgis.operations.strips import points_meeting
from geoai_qgis.operations.threads import over_chunks, threaded

#: A polygon with no more than this share of its area across a boundary is only there by imprecise drawing.
SLIVER = 0.01
MANY_POINTS = 2000
CONVERSES = {"covers": "covered_by", "covered_by": "covers"}


def meeting(
    ours: np.ndarray, theirs: np.ndarray, predicate: str = "intersects", distance: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all pairs for which `predicate(ours, theirs)` holds, in the order of `ours`, then `theirs`."""

    def search(sought: np.ndarray, indexed: np.ndarray, test: str) -> np.ndarray:
        if len(indexed) >= MANY_POINTS and test in ("intersects", "covers", "dwithin") and only_points(indexed):
            return points_meeting(sought, indexed, distance)
        tree = shapely.STRtree(indexed)

        def query(rows: slice) -> np.ndarray:
            found = tree.query(sought[rows], predicate=test, distance=distance)
            found[0] += rows.start
            return found

        return np.hstack(over_chunks(query, len(sought), smallest=1 if len(indexed) > 20_000 else 500))

    def detail(shapes: np.ndarray) -> float:
        sample = shapes[:: len(shapes) // 1000 + 1]
        return float(shapely.get_num_coordinates(sample).sum()) / max(len(sample), 1)

    # A query prepares the geometry that it looks with, which pays for the more detailed of the two.
    if (detail(ours), -len(ours)) >= (detail(theirs), -len(theirs)):
        left, right = search(ours, theirs, predicate)
    else:
        right, left = search(theirs, ours, CONVERSES.get(predicate, predicate))
    order = np.argsort(left * max(len(theirs), 1) + right)
    return left[order], right[order]


def grouped(keys: np.ndarray, items: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
    """Each distinct key with its items."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct, np.split(items[order], starts[1:]), strict=False)


def marked(count: int, positions: np.ndarray) -> np.ndarray:
    mask = np.zeros(count, dtype=bool)
    mask[positions] = True
    return mask


def covered_pairs(parts: np.ndarray, zones: np.ndarray, part: np.ndarray, zone: np.ndarray) -> np.ndarray:
    """For each pair of positions, whether the zone holds all of the part."""
    inner, outer = meeting(parts, zones, "covered_by")
    return np.isin(part * len(zones) + zone, inner * len(zones) + outer)


def common_parts(parts: np.ndarray, zones: np.ndarray, part: np.ndarray, zone: np.ndarray) -> np.ndarray:
    """The intersection of each pair that meets. Only the pairs that cross a boundary are computed."""
    common = parts[part]
    if not only_points(common):
        crossing = ~covered_pairs(parts, zones, part, zone)
        common[crossing] = threaded(shapely.intersection, common[crossing], zones[zone[crossing]], smallest=50)
    return common


def shares(parts: np.ndarray, zones: np.ndarray, part: np.ndarray, zone: np.ndarray) -> np.ndarray:
    """For each pair that meets, the share of the part's area or length that lies in the zone."""
    whole = own_sizes(parts[part])
    common = own_sizes(common_parts(parts, zones, part, zone), shapely.get_dimensions(parts[part]))
    return np.divide(common, whole, out=np.ones(len(part)), where=whole > 0)
