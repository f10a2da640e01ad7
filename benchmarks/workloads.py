"""The eight workloads: what is asked, the model-written plan for it, and the fields that all results must agree on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tools.environments import CACHE

SMALL, LARGE, HUGE = SIZES = (50_000, 500_000, 5_000_000)
_DATA_VERSION = 1  # raise it when data.py makes other data


@dataclass(frozen=True)
class Workload:
    request: str
    layers: tuple[str, ...]
    steps: tuple[dict, ...]
    fields: tuple[str, ...] = ("code", "kind", "visits", "price")  # the first identifies a row
    largest: int = LARGE


def step(op: str, layer: str, name: str = "answer", **arguments: object) -> dict:
    return {"op": op, "layer": layer, **arguments, "name": name}


def equals(field: str, value: str) -> list[dict]:
    return [{"field": field, "test": "=", "value": value}]


WORKLOADS = {
    "buffer": Workload("Buffer the places by 10 m", ("places",), (step("buffer", "places", distance="10 m"),)),
    "within": Workload(
        "Select the places within 50 m of roads",
        ("places", "roads"),
        (step("near", "places", other="roads", distance="50 m"),),
        largest=HUGE,
    ),
    "count": Workload(
        "Count the places in each of the zones",
        ("zones", "places"),
        (step("count_in", "zones", other="places"),),
        ("zone", "count"),
        largest=HUGE,
    ),
    "join": Workload(
        "Join the zones to the places by location",
        ("places", "zones"),
        (step("spatial_join", "places", other="zones"),),
        ("code", "kind", "visits", "price", "zone"),
    ),
    "clip": Workload(
        "Clip the parcels to the county",
        ("parcels", "county"),
        (step("clip", "parcels", other="county"),),
        ("code", "estate", "price"),
    ),
    "dissolve": Workload(
        "Dissolve the parcels by estate", ("parcels",), (step("dissolve", "parcels", by="estate"),), ("estate",)
    ),
    "nearest": Workload(
        "Find the nearest of the stops to each of the places",
        ("places", "stops"),
        (step("nearest", "places", other="stops", into="distance"),),
        ("code", "kind", "visits", "price", "stop", "distance"),
    ),
    "three_steps": Workload(
        "Select the bakery places within 100 m of arterial roads",
        ("places", "roads"),
        (
            step("filter", "places", "bakeries", where=equals("kind", "bakery")),
            step("filter", "roads", "arterials", where=equals("category", "arterial")),
            step("near", "bakeries", other="arterials", distance="100 m"),
        ),
    ),
}


def data_file(layer: str, size: int) -> Path:
    return CACHE / f"benchmark-data-{_DATA_VERSION}" / str(size) / f"{layer}.gpkg"


def result_file(folder: Path, contender: str, workload: str, size: int) -> Path:
    return folder / f"{contender}-{workload}-{size}.gpkg"
