"""Seeded layers for the benchmark. The area grows with the size, so ten times the features is ten times the work."""

from __future__ import annotations

import math

import geopandas as gpd
import numpy as np
import shapely

from benchmarks.workloads import WORKLOADS, data_file

_CORNER = np.array([480_000.0, 5_300_000.0])  # in UTM zone 33 north
_METRES_APART = 30


def write_missing(cases: list[tuple[str, int]]) -> None:
    for name, size in cases:
        for layer in WORKLOADS[name].layers:
            if not (path := data_file(layer, size)).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                random = np.random.default_rng([size, *layer.encode()])
                fields, shapes = _MAKERS[layer](size, math.sqrt(size) * _METRES_APART, random)
                draft = path.with_suffix(".draft.gpkg")
                draft.unlink(missing_ok=True)
                gpd.GeoDataFrame(fields, geometry=shapes, crs=32633).to_file(draft, layer=layer, use_arrow=True)
                draft.rename(path)


def _places(size, side, random):
    fields = {
        "code": np.arange(size),
        "kind": random.choice(["bakery", "garage", "library", "pharmacy", "workshop"], size),
        "visits": random.integers(0, 1000, size),
        "price": random.uniform(1, 500, size).round(2),
    }
    return fields, shapely.points(_CORNER + random.uniform(0, side, (size, 2)))


def _stops(size, side, random):
    return {"stop": np.arange(size // 50)}, shapely.points(_CORNER + random.uniform(0, side, (size // 50, 2)))


def _roads(size, side, random):
    count = size // 25
    vertices = _CORNER + random.uniform(0, side, (count, 1, 2)) + random.normal(0, 15, (count, 5, 2)).cumsum(axis=1)
    return {"category": random.choice(["arterial", "collector", "lane"], count)}, shapely.linestrings(vertices)


def _cells(count, side, random):
    """Uneven quadrilaterals that share their edges and cover the square."""
    rows = max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)
    shape = np.array([count // rows, rows])
    nodes = np.stack(np.meshgrid(*(np.arange(n + 1.0) for n in shape), indexing="ij"), axis=-1)
    nodes[1:-1, 1:-1] += random.uniform(-0.2, 0.2, (*(shape - 1), 2))
    nodes = _CORNER + nodes / shape * side
    rings = np.stack([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], axis=2)
    return shapely.polygons(rings.reshape(count, 4, 2))


def _zones(size, side, random):
    return {"zone": np.arange(size // 200)}, shapely.segmentize(_cells(size // 200, side, random), 40)


def _parcels(size, side, random):
    shapes = _cells(size, side, random)
    owners = shapely.STRtree(shapely.points(_CORNER + random.uniform(0, side, (size // 500, 2))))
    estate = owners.nearest(shapely.centroid(shapes))
    return {"code": np.arange(size), "estate": estate, "price": random.uniform(1, 500, size).round(2)}, shapes


def _county(size, side, random):
    """One polygon of 10,000 vertices over half of the square."""
    angles = np.linspace(0, 2 * np.pi, 10_000, endpoint=False)
    radius = side * (0.4 + sum(0.15 / n * np.sin(n * angles + random.uniform(0, 6)) for n in (3, 7, 23, 101, 457)))
    outline = _CORNER + side / 2 + radius[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return {"title": ["County"]}, [shapely.Polygon(outline)]


_MAKERS = {"places": _places, "stops": _stops, "roads": _roads, "zones": _zones, "parcels": _parcels, "county": _county}
