"""The plain GeoPandas scripts, as someone who knows the library and this data would write them. They check nothing."""

from __future__ import annotations

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

from benchmarks.workloads import SMALL, data_file, result_file


def buffer(read):
    places = read("places")
    return places.set_geometry(places.buffer(10, 16))


def within(read):
    return _near(read("places"), read("roads", columns=[]), 50)


def count(read):
    zones, places = read("zones"), read("places", columns=[])
    zone, _ = places.sindex.query(zones.geometry, predicate="intersects")
    return zones.assign(count=np.bincount(zone, minlength=len(zones)))


def join(read):
    return read("places").sjoin(read("zones"), how="left", predicate="within").drop(columns="index_right")


def clip(read):
    """`GeoDataFrame.clip` would also intersect the parcels that lie wholly inside, which takes minutes."""
    county = read("county").geometry[0]
    shapely.prepare(county)
    parcels = read("parcels")
    parcels = parcels[shapely.intersects(county, parcels.geometry.array)]
    crossing = ~shapely.covers(county, parcels.geometry.array)
    parcels.loc[crossing, "geometry"] = parcels[crossing].intersection(county)
    return parcels


def dissolve(read):
    return read("parcels", columns=["estate"]).dissolve("estate", as_index=False, method="coverage")


def nearest(read):
    return read("places").sjoin_nearest(read("stops"), distance_col="distance").drop(columns="index_right")


def three_steps(read):
    return _near(read("places", where="kind = 'bakery'"), read("roads", where="category = 'arterial'"), 100)


def _near(places, roads, distance):
    _, close = places.sindex.query(roads.geometry, predicate="dwithin", distance=distance)
    return places.iloc[np.unique(close)]


def measure(cases: list[tuple[str, int]], folder: str) -> list[dict]:
    """Each script runs in a fork of its own, with the libraries loaded and used once."""
    runs = []
    for name, size in cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
            runs.append(process.submit(_timed, name, size, Path(folder)).result())
    return runs


def _timed(name: str, size: int, folder: Path) -> dict:
    rehearsal = gpd.read_file(data_file("places", SMALL), rows=10, use_arrow=True)
    rehearsal.to_file(result_file(folder, "rehearsal", name, size), use_arrow=True)
    time.sleep(0.3)  # for the memory meter to find this process at rest
    start = time.monotonic()
    result = globals()[name](lambda layer, **options: gpd.read_file(data_file(layer, size), use_arrow=True, **options))
    result.to_file(result_file(folder, "plain", name, size), index=False, use_arrow=True)
    return {"workload": name, "size": size, "start": start, "end": time.monotonic()}
