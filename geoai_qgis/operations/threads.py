"""Running Shapely and PROJ on all cores. Both release the GIL, so threads over chunks are enough."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

SMALLEST_CHUNK = 500
LARGEST_CHUNK = 50_000  # bounds the memory that intermediate results take


def core_count() -> int:
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def over_chunks(
    work: Callable[[slice], Any], count: int, smallest: int = SMALLEST_CHUNK, largest: int = LARGEST_CHUNK
) -> list[Any]:
    """The results of `work` on consecutive slices of `count` rows. It must share no prepared geometry."""
    size = min(max(smallest, -(-count // (4 * core_count()))), largest)
    chunks = [slice(start, start + size) for start in range(0, max(count, 1), size)]
    if len(chunks) == 1:
        return [work(chunks[0])]
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(work, chunks))


def threaded(function: Callable[..., Any], *arrays: np.ndarray, smallest: int = SMALLEST_CHUNK) -> np.ndarray:
    """`function(*arrays)`, for a function that works row by row."""
    return np.concatenate(over_chunks(lambda rows: function(*(a[rows] for a in arrays)), len(arrays[0]), smallest))
