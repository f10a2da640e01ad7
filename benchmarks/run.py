"""`make bench`: GeoAI against QGIS's native algorithms and plain GeoPandas. See docs/performance.md. Linux only."""

from __future__ import annotations

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.memory import MemoryMeter
from benchmarks.report import report
from benchmarks.workloads import LARGE, SIZES, SMALL, WORKLOADS
from tools import desktop
from tools.environments import ROOT

MEASURES = ("speed", "native", "plain", "second", "cached", "stall", "describe")
_CALL = "import json, {0}; print(json.dumps({0}.{1}(*{2!r})))"


def main() -> int:
    options = _options()
    sizes, measures = sorted(options.sizes), set(options.measures)
    if measures & {"native", "plain"}:
        measures.add("speed")
    cases = [(name, size) for size in sizes for name in options.workloads if size <= WORKLOADS[name].largest]
    if not cases:
        sys.exit("None of these workloads is run at that size. Choose within or count, or a smaller size.")
    for_other_measures = [
        (name, size) for name in ("count", "within") for size in (SMALL, min(sizes[-1], LARGE), sizes[-1])
    ]
    _in_engine("Generating any missing data", "benchmarks.data", "write_missing", cases + for_other_measures)
    with tempfile.TemporaryDirectory(prefix="geoai-bench-") as folder:
        found = _in_desktop(Path(folder), cases, sorted(measures))
        if "plain" in measures:
            found["plain"], meter = _in_engine("Plain GeoPandas", "benchmarks.plain", "measure", cases, folder)
            for run in found["plain"]:
                run["mb"] = meter.peak(run["start"], run["end"]) - meter.at(run["start"])
        print(report(found), flush=True)
        if not measures & {"native", "plain"}:
            return 0
        differences, _ = _in_engine("Comparing results", "benchmarks.compare", "differences", cases, folder)
    print("\n" + "\n".join(differences or ["All results are equal."]))
    return 1 if differences else 0


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--sizes", nargs="+", type=int, choices=SIZES, default=SIZES)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    return parser.parse_args()


def _in_desktop(folder: Path, cases: list[tuple[str, int]], measures: list[str]) -> dict:
    print("GeoAI and the native algorithms, in QGIS", file=sys.stderr)
    desktop.make_profile(folder)
    compileall.compile_dir(folder / "profiles", quiet=2)  # as after the first start
    environment = {"GEOAI_HOME": str(folder / "home"), "GEOAI_MODEL": "", "GEOAI_API_BASE": ""}
    entry = "benchmarks.in_desktop:measure"
    with desktop.virtual_display() as display:
        qgis = desktop.start(folder, entry, str(folder), cases, measures, environment=environment | display)
        meter = MemoryMeter(qgis.pid)
        if desktop.finish(qgis):
            sys.exit("The benchmark failed inside QGIS.")
    found = json.loads((folder / "desktop.json").read_text())
    # Counted from the first rest, so memory that the engine keeps from earlier requests counts against it.
    found["resting_mb"] = meter.at(found["at_rest"])
    for run in found["geoai"]:
        run["mb"] = meter.peak(run["sent"], run["end"]) - found["resting_mb"]
    return found


def _in_engine(doing: str, module: str, function: str, *arguments: object) -> tuple[list, MemoryMeter]:
    """Call a function in the Python that has GeoPandas, which must not be pointed at QGIS's libraries."""
    print(doing, file=sys.stderr)
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PROJ_", "GDAL_"))}
    command = [os.environ["GEOAI_PYTHON"], "-c", _CALL.format(module, function, arguments)]
    with subprocess.Popen(command, env=clean, cwd=ROOT, stdout=subprocess.PIPE) as process:
        meter = MemoryMeter(process.pid)
        reply, _ = process.communicate()
    if process.returncode:
        sys.exit(f"The benchmark failed in {module}.")
    return json.loads(reply), meter


if __name__ == "__main__":
    sys.exit(main())
