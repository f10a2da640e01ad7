"""What is measured inside the QGIS desktop, with the plugin installed from its ZIP."""

from __future__ import annotations

import json
import os
import shutil
import time
from pathlib import Path

from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QModelIndex, Qt
from qgis.utils import iface, plugins

from benchmarks.workloads import LARGE, SMALL, WORKLOADS, data_file, equals, result_file, step
from tests.support.processes import descendants
from tests.support.waiting import pause, wait_until
from tools import desktop
from tools.environments import ROOT

CALGARY = ROOT.parent / "shared" / "data" / "calgary"
_CACHED_REPEATS = 7
_ELAPSED = Qt.ItemDataRole.UserRole + 3  # QgsRuntimeProfilerNode::Elapsed, which Python is not given


def measure(folder: str, cases: list[tuple[str, int]], measures: list[str]) -> None:
    """Writes `desktop.json` in the folder, and ends QGIS."""
    found = {"start": {"seconds": _load_time(QModelIndex()), "processes": len(descendants(os.getpid()))}}
    iface.mapCanvas().setRenderFlag(False)  # drawing is the same work whoever made the layer
    analyst = _analyst()
    found["at_rest"] = time.monotonic()
    largest = max(size for _, size in cases)
    found["geoai"] = [_workload(analyst, name, size, Path(folder)) for name, size in cases if "speed" in measures]
    others = {"second": _second_request, "stall": _stalls, "describe": _description, "cached": _cached_request}
    found |= {name: others[name](analyst, largest) for name in others if name in measures}
    if "native" in measures:
        from benchmarks import native

        QgsProject.instance().clear()
        found["native"] = native.measure(cases, Path(folder))
    Path(folder, "desktop.json").write_text(json.dumps(found))
    desktop.leave(0)


def _load_time(parent: QModelIndex) -> float:
    """What QGIS's own profiler recorded for importing the plugin and building its GUI."""
    profiler = QgsApplication.profiler()
    rows = [profiler.index(row, 0, parent) for row in range(profiler.rowCount(parent))]
    return sum(row.data(_ELAPSED) if row.data() in ("GeoAI Chat", desktop.PLUGIN) else _load_time(row) for row in rows)


def _analyst():
    """At an open dock that has answered one request, as the baselines have their libraries loaded."""
    from benchmarks.analyst import Analyst
    from geoai_qgis.plugin.preferences import change_settings
    from tests.support.model_server import ModelServer

    model = ModelServer()
    change_settings(profiles=(model.profile(),), active="scripted", review_prompt=False, use_cache=False)
    dock = plugins[desktop.PLUGIN].open()
    wait_until(lambda: dock.status.protection)
    if not dock.status.protection.confined:
        raise RuntimeError(f"The times would leave out the sandbox. {dock.status.protection.summary}")
    analyst = Analyst(dock, model)
    analyst.open([data_file("zones", SMALL)])
    analyst.ask("Buffer the zones by 1 m", [step("buffer", "zones", distance="1 m")])
    pause(1000)
    return analyst


def _workload(analyst, name: str, size: int, folder: Path) -> dict:
    workload = WORKLOADS[name]
    analyst.open(data_file(layer, size) for layer in workload.layers)
    run = analyst.ask(workload.request, workload.steps)
    shutil.copyfile(run["paths"][0], result_file(folder, "geoai", name, size))
    return {"workload": name, "size": size, **run}


def _second_request(analyst, largest: int) -> dict:
    size, first, second = min(largest, LARGE), WORKLOADS["join"], WORKLOADS["count"]
    analyst.open(data_file(layer, size) for layer in first.layers)
    analyst.ask(first.request, first.steps)
    return {"size": size, **analyst.ask(second.request, second.steps)}


def _stalls(analyst, largest: int) -> dict[str, float]:
    """The requests that keep the main thread busiest, besides the workloads."""
    size, within = min(largest, LARGE), WORKLOADS["within"]
    analyst.open((data_file(layer, size) for layer in within.layers), in_memory=True)
    stalls = {"memory layers": analyst.ask(within.request, within.steps)["stall"]}
    bakeries = step("filter", "places", "bakeries", where=equals("kind", "bakery"))
    on_the_map = {
        "labels": ("Label the places by kind", [step("label", "places", field="kind")]),
        "colours": ("Colour the places by price", [step("color_graduated", "places", field="price")]),
        "highlighting": ("Highlight the bakery places", [bakeries, step("highlight", "bakeries")]),
    }
    analyst.open([data_file("places", largest)])
    return stalls | {name: analyst.ask(*request)["stall"] for name, request in on_the_map.items()}


def _description(analyst, largest: int) -> dict:
    from geoai_qgis.plugin.preferences import change_settings

    change_settings(review_prompt=True)
    analyst.open([data_file("places", largest)])
    seen = analyst.see_prompt(WORKLOADS["buffer"].request)
    change_settings(review_prompt=False)
    return {"size": largest, **seen}


def _cached_request(analyst, largest: int) -> list[dict]:
    from geoai_qgis.plugin.preferences import change_settings

    if not CALGARY.is_dir():
        return []
    change_settings(use_cache=True)
    analyst.open(sorted(CALGARY.glob("*.gpkg")))
    steps = [
        step("filter", "schools", "elementary", where=equals("elem", "Y")),
        step("near", "elementary", other="major_roads", distance="500 m"),
    ]
    runs = []
    for _ in range(1 + _CACHED_REPEATS):
        plugins[desktop.PLUGIN].dock.conversation.chats.start_new()
        runs.append(analyst.ask("Select elementary schools within 500 m of major roads", steps))
    return runs[1:]
