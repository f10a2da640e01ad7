"""Finding many points in or near other geometries. Sorting them into strips is much faster than building a tree."""

from __future__ import annotations

import numpy as np
import shapely

from geoai_qgis.operations.threads import over_chunks

BATCH_POINTS = 100_000


def counted_up(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges that begin at `starts` and have `counts` items, one after the other."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def strip_runs(x: np.ndarray, y: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, ...]:
    """An order for the points, and the runs in it that hold all that lie in a box: each run's box, start and length."""
    west, east, south, north = x.min(), x.max(), y.min(), y.max()
    box = np.flatnonzero((boxes[:, :2] <= (east, north)).all(axis=1) & (boxes[:, 2:] >= (west, south)).all(axis=1))
    left, bottom, right, top = np.clip(boxes[box], (west, south) * 2, (east, north) * 2).T
    height = max(float(np.mean(top - bottom)) / 3 if len(box) else 0.0, (north - south) / np.sqrt(len(x))) or 1.0

    def strip_of(northing: np.ndarray) -> np.ndarray:
        return ((northing - south) / height).astype(int)

    def key(strip: np.ndarray, easting: np.ndarray) -> np.ndarray:
        return 2.0 * strip + (easting - west) / (east - west or 1.0)

    keys = key(strip_of(y), x)
    order = np.argsort(keys)
    counts = strip_of(top) - strip_of(bottom) + 1
    strips, keys = counted_up(strip_of(bottom), counts), keys[order]
    starts = np.searchsorted(keys, key(strips, np.repeat(left, counts)), "left")
    ends = np.searchsorted(keys, key(strips, np.repeat(right, counts)), "right")
    return order, np.repeat(box, counts), starts, ends - starts


def points_meeting(shapes: np.ndarray, points: np.ndarray, distance: float | None) -> np.ndarray:
    """The positions of each geometry and each point that lies on it, or within `distance` of it."""
    coordinates, place = shapely.get_coordinates(points, return_index=True)
    finite = np.isfinite(coordinates[:, 0] + coordinates[:, 1])
    x, y, place = coordinates[finite, 0], coordinates[finite, 1], place[finite]
    if not len(place):
        return np.empty((2, 0), dtype=int)
    boxes = shapely.bounds(shapes) + np.array([-1, -1, 1, 1]) * (distance or 0) * (1 + 1e-9)
    order, owner, starts, lengths = strip_runs(x, y, boxes)
    x, y, place = x[order], y[order], place[order]
    batches = np.split(np.arange(len(owner)), np.flatnonzero(np.diff(np.cumsum(lengths) // BATCH_POINTS)) + 1)

    def test(which: slice) -> np.ndarray:
        runs = np.concatenate(batches[which])
        runs = runs[lengths[runs] > 0]
        used, local = np.unique(owner[runs], return_inverse=True)
        local, point = np.repeat(local, lengths[runs]), counted_up(starts[runs], lengths[runs])
        level = (y[point] >= boxes[used, 1][local]) & (y[point] <= boxes[used, 3][local])
        local, point = local[level], point[level]
        # Each thread prepares copies of its own: a prepared geometry cannot be shared.
        own = shapely.transform(shapes[used], lambda same: same)
        shapely.prepare(own[shapely.get_num_coordinates(own) > (0 if distance is None else 30)])
        if distance is None:
            hit = shapely.intersects_xy(own[local], x[point], y[point])
        else:
            hit = shapely.dwithin(own[local], points[place[point]], distance)
        return np.array([used[local[hit]], place[point[hit]]])

    return np.hstack(over_chunks(test, len(batches), smallest=1, largest=1))
