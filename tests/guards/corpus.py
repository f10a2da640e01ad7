"""A corpus of wrong and sound programs, and the data they run on. `python -m tests.guards.corpus` prints the rates."""

import ast
import re
import tempfile
import textwrap
import tomllib
import warnings
from functools import cache
from pathlib import Path

import geopandas as gpd
import matplotlib
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.engine.sample import write_town
from geoai_qgis.operations.account import recording
from geoai_qgis.worker.guards import watching

matplotlib.use("agg")

IMPORTS = "import geopandas as gpd\nimport numpy as np\nimport pandas as pd\nimport shapely\n"
UTM = "EPSG:32614"


def programs(batch):
    """The programs of a file by name. A wrong one has `wrong`, the code of the doubt that it deserves."""
    return tomllib.loads((Path(__file__).parent / "programs" / f"{batch}.toml").read_text(encoding="utf-8"))


@cache
def layers():
    """The sample town, at 40° north in four CRSs, and some layers with traps in them."""
    with tempfile.TemporaryDirectory() as folder:
        paths = write_town(folder)
        town = {path.stem: gpd.read_file(path) if path.suffix == ".gpkg" else pd.read_csv(path) for path in paths}
    random = np.random.RandomState(1)
    west, south = 538_000, 4_463_600
    corners = [(west + 500 * column, south + 400 * row) for column in range(8) for row in range(7)]
    tracts = gpd.GeoDataFrame(
        {
            "tract": [f"{number:03}" for number in range(1, 57)],
            "people": random.choice(np.arange(200, 900), 56, replace=False),
            "sector": [None if number % 9 == 0 else "NS"[number % 2] for number in range(56)],
        },
        geometry=[shapely.box(x, y, x + 500, y + 400) for x, y in corners],
        crs=UTM,
    )
    bow_tie = shapely.Polygon([(west, south), (west + 100, south + 100), (west + 100, south), (west, south + 100)])
    plots = [bow_tie, shapely.box(west + 200, south, west + 300, south + 100)]
    spots = town["schools"].geometry
    countries = [shapely.box(10, 0, 20, 10), shapely.box(10, 65, 24, 75), shapely.box(-70, -40, -60, -30)]
    return town | {
        "tracts": tracts,
        "tracts_lonlat": tracts.to_crs(4326),
        "tract_jobs": pd.DataFrame({"tract": np.arange(1, 57), "jobs": random.choice(999, 56, replace=False) + 1}),
        "inspections": pd.DataFrame({"school": town["schools"].school.repeat(2).to_numpy(), "score": range(28)}),
        "clinics": gpd.GeoDataFrame({"clinic": range(14)}, geometry=spots.translate(0.004, 0).array[::-1]),
        "plots": gpd.GeoDataFrame({"plot": ["a", "b"]}, geometry=plots, crs=UTM),
        "gauges": pd.DataFrame({"lon": spots.x, "lat": spots.y, "depth": [-9999.0, *range(13)]}),
        "countries": gpd.GeoDataFrame({"country": ["Equatoria", "Borealia", "Austra"]}, geometry=countries, crs=4326),
        "unplaced": town["schools"].set_crs(None, allow_override=True),
        "mislabelled": town["schools"].set_crs(UTM, allow_override=True),
    }


def run(body, request="", units=(), frames=None):
    """Run the body of an `execute` on the layers that it names, as the worker does. Returns result and findings."""
    if frames is None:
        frames = {name: frame.copy() for name, frame in layers().items() if re.search(rf"(?<![.'\"])\b{name}\b", body)}
    code = f"{IMPORTS}def execute({', '.join(frames)}):\n{textwrap.indent(body, '    ')}\n"
    with (
        warnings.catch_warnings(action="ignore"),
        recording() as account,
        watching(frames, filename="<answer>", code=code, units=units, request=request) as watch,
    ):
        namespace = {}
        exec(compile(watch.instrument(ast.parse(code), namespace), "<answer>", "exec"), namespace)
        result = namespace["execute"](**frames)
        watch.inspect(result)
    return result, list(account.findings)


def doubts(program):
    _, findings = run(program["code"], program["request"], program.get("units", ()))
    return [finding for finding in findings if finding.severity == "doubt"]


if __name__ == "__main__":
    for path in sorted((Path(__file__).parent / "programs").glob("*.toml")):
        tally = {True: [], False: []}
        for name, program in programs(path.stem).items():
            codes = [finding.code for finding in doubts(program)]
            tally["wrong" in program].append(bool(codes))
            if program.get("wrong") not in (codes or [None]):
                print(f"  {name}: expected {program.get('wrong', 'no doubt')}, got {codes}")
        caught, alarms = (f"{sum(tally[wrong])} of {len(tally[wrong])}" for wrong in (True, False))
        print(f"{path.stem}: wrong programs caught {caught}, false alarms {alarms}")
