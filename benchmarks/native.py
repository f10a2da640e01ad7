"""The workloads by QGIS's native algorithms, from indexed GeoPackages to a GeoPackage layer in the project."""

from __future__ import annotations

import time
import uuid
from pathlib import Path

import processing
from qgis.core import QgsProject, QgsVectorLayer

from benchmarks.workloads import WORKLOADS, data_file, result_file


def measure(cases: list[tuple[str, int]], folder: Path) -> list[dict]:
    runs, project = [], QgsProject.instance()
    for name, size in cases:
        layers = {layer: QgsVectorLayer(str(data_file(layer, size)), layer) for layer in WORKLOADS[name].layers}
        project.addMapLayers(list(layers.values()))
        start = time.monotonic()
        algorithm, parameters = _last_step(name, layers, folder)
        path = _run(algorithm, result_file(folder, "native", name, size), **parameters)
        project.addMapLayer(QgsVectorLayer(path, "answer"))
        runs.append({"workload": name, "size": size, "start": start, "end": time.monotonic()})
        project.removeAllMapLayers()
    return runs


def _last_step(name: str, layers: dict[str, QgsVectorLayer], folder: Path) -> tuple[str, dict]:
    places, roads, zones, parcels = map(layers.get, ("places", "roads", "zones", "parcels"))
    if name == "three_steps":
        # Temporary memory layers have no spatial index, without which the last step is far slower.
        places, roads = (
            _run("extractbyattribute", folder / f"{uuid.uuid4().hex}.gpkg", INPUT=layer, FIELD=field, VALUE=value)
            for layer, field, value in ((places, "kind", "bakery"), (roads, "category", "arterial"))
        )
    return {
        "buffer": ("buffer", {"INPUT": places, "DISTANCE": 10, "SEGMENTS": 16}),
        "within": ("extractwithindistance", {"INPUT": places, "REFERENCE": roads, "DISTANCE": 50}),
        "count": ("countpointsinpolygon", {"POLYGONS": zones, "POINTS": places, "FIELD": "count"}),
        "join": ("joinattributesbylocation", {"INPUT": places, "JOIN": zones, "JOIN_FIELDS": ["zone"], "METHOD": 1}),
        "clip": ("clip", {"INPUT": parcels, "OVERLAY": layers.get("county")}),
        "dissolve": ("dissolve", {"INPUT": parcels, "FIELD": ["estate"]}),
        "nearest": ("joinbynearest", {"INPUT": places, "INPUT_2": layers.get("stops"), "FIELDS_TO_COPY": ["stop"]}),
        "three_steps": ("extractwithindistance", {"INPUT": places, "REFERENCE": roads, "DISTANCE": 100}),
    }[name]


def _run(algorithm: str, target: Path, **parameters: object) -> str:
    return processing.run(f"native:{algorithm}", {**parameters, "OUTPUT": str(target)})["OUTPUT"]
