"""The nearest of many points on the ellipsoid. It is sought in space, where no meridian or pole is in the way."""

from __future__ import annotations

import numpy as np

from geoai_qgis.operations.planes import ELLIPSOID, unit_vectors

MOST_COMPARED = 20_000


def in_space(lonlat: np.ndarray) -> np.ndarray:
    vectors = unit_vectors(lonlat)
    radii = ELLIPSOID.a / np.sqrt(1 - ELLIPSOID.es * vectors[:, 2:] ** 2)
    return vectors * radii * (1, 1, 1 - ELLIPSOID.es)


def closest_points(ours: np.ndarray, theirs: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """For each longitude and latitude of `ours`, the position of the nearest of two or more `theirs` but `barred`."""
    here, there = in_space(ours), in_space(theirs)
    found = np.zeros(len(here), dtype=int)
    groups = [(np.arange(len(here)), np.arange(len(there)))] if len(here) else []
    while groups:
        rows, candidates = groups.pop()
        low, high = here[rows].min(axis=0), here[rows].max(axis=0)
        apart = np.linalg.norm(there[candidates] - (low + high) / 2, axis=1)
        # One of the two that are nearest to the group's middle is open to each member. These could beat it.
        candidates = candidates[apart <= np.partition(apart, 1)[1] + np.linalg.norm(high - low) + 1e-6]
        if len(rows) > 1 and len(rows) * len(candidates) > MOST_COMPARED:
            order = np.argpartition(here[rows, (high - low).argmax()], len(rows) // 2)
            groups += [(rows[half], candidates) for half in np.split(order, [len(rows) // 2])]
        else:
            squares = sum((here[rows, axis, None] - there[candidates, axis]) ** 2 for axis in range(3))
            found[rows] = candidates[np.where(barred[rows, None] == candidates, np.inf, squares).argmin(axis=1)]
    return found
