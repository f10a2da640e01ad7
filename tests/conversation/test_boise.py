import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import pytest
from matplotlib.figure import Figure

from geoai_qgis import GeoDataFrameAI, configure, read_file
from tests.support import boise

PNG = b"\x89PNG"


def walk_through(folder):
    flood, roads, facilities = (read_file(folder / file, name=name) for name, file in boise.FILES.items())

    assert flood.chat(boise.FLOOD_BOUNDS.request).value == pytest.approx(boise.BOUNDS, abs=1e-4)
    assert set(facilities.chat(boise.UNIQUE_AMENITIES.request).value) == boise.AMENITIES
    assert flood.chat(boise.FLOOD_PLOT.request)._repr_png_().startswith(PNG)

    legend = roads.chat(boise.ROAD_MAP.request).improve(boise.ROAD_LEGEND.request)
    scrolling = legend.improve(boise.SCROLLING_LEGEND.request).value.html
    assert "overflow-y:auto" in scrolling and "overflow-y:auto" not in legend.value.html
    assert all(f">{name}</div>" in scrolling for name in roads["name"].dropna())

    assert facilities.chat(boise.FACILITIES_FIGURE.request, return_type=Figure).value.png.startswith(PNG)

    flooded = facilities.chat(boise.FLOODED_COLUMN.request, flood)
    assert isinstance(flooded.value, GeoDataFrameAI) and "Flooded" not in facilities
    assert (len(flooded.value), flooded.value["Flooded"].sum()) == (boise.FACILITIES, boise.FLOODED)

    assert facilities.improve(boise.EXPORT_FLOODED.request).value is None
    assert list(gpd.read_file("Out/floodedSchools.gpkg")["Flooded"]) == [True] * boise.FLOODED

    facilities.chat(boise.WHOLE_MAP.request, roads, flood)
    assert Path("map.html").read_text(encoding="utf-8").count("L.geoJson(") == 3

    flooded.inject("flooded")


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_walk_through_and_then_all_of_it_again_with_no_model_call(library, shared_data):
    configure(overwrite=True)
    library.script(*(turn.reply for turn in boise.TURNS))
    walk_through(shared_data / "boise")
    assert library.calls == len(boise.TURNS)

    Path("map.html").unlink()
    Path("Out/floodedSchools.gpkg").unlink()
    walk_through(shared_data / "boise")
    assert library.calls == len(boise.TURNS)

    without_the_package = """
import sys
sys.modules["geoai_qgis"] = None
import geopandas
from ai import flooded
print(flooded(*map(geopandas.read_file, sys.argv[1:]))["Flooded"].sum())
"""
    files = [shared_data / "boise" / boise.FILES[name] for name in ("facilities", "flood")]
    assert int(subprocess.check_output([sys.executable, "-c", without_the_package, *files])) == boise.FLOODED
