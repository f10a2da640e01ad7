"""From the ZIP in a clean profile: ask in the dock, keep the answer, restart with no model, and rerun it."""

import json
import os
import subprocess

import pytest
from qgis import processing
from qgis.core import QgsCoordinateReferenceSystem, QgsVectorLayer

from tests.support.keeping import SCRIPT, places
from tests.support.town import MAIN_PLAN, MAIN_REQUEST
from tools import desktop

CALGARY_PLAN = {
    **MAIN_PLAN,
    "steps": [
        {**MAIN_PLAN["steps"][0], "where": [{"field": "grades", "test": "=", "value": "Elementary"}]},
        {"op": "near", "layer": "elementary", "other": "major_roads", "distance": "500 m", "name": "near_roads"},
    ],
}


class Town:
    request, plan, roads, crs = MAIN_REQUEST, MAIN_PLAN, "roads", "EPSG:32614"
    filters, metres, nearer, count = ("level = 'Elementary'", "category = 'Arterial'"), 200, 100, 5


class Calgary:
    request = "Select elementary schools within 500 metres of major roads"
    plan, roads, crs = CALGARY_PLAN, "major_roads", "EPSG:32611"
    filters, metres, nearer, count = ("grades = 'Elementary'", "true"), 500, 200, 213


def by_qgis_alone(place, paths, metres):
    def native(name, **values):
        return processing.run(f"native:{name}", {"OUTPUT": "memory:", **values})["OUTPUT"]

    schools, roads = (native("extractbyexpression", INPUT=path, EXPRESSION=e) for path, e in zip(paths, place.filters))
    flat = [
        native("reprojectlayer", INPUT=layer, TARGET_CRS=QgsCoordinateReferenceSystem(place.crs))
        for layer in (schools, roads)
    ]
    near = native("extractwithindistance", INPUT=flat[0], REFERENCE=flat[1], DISTANCE=metres)
    return places(native("reprojectlayer", INPUT=near, TARGET_CRS=schools.crs()))


def sitting(folder, function, *arguments, environment):
    process = desktop.start(folder, f"tests.support.keeping:{function}", *arguments, environment=environment)
    assert desktop.finish(process, 400) == 0
    return json.loads((folder / "report.json").read_text())


def qgis_process(folder, algorithm, *values):
    target = folder / f"{len(list(folder.glob('*.gpkg')))}.gpkg"
    command = ["qgis_process", "run", algorithm, "--", *values, f"OUTPUT={target}"]
    environment = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(folder)}
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return places(QgsVectorLayer(str(target)))


@pytest.fixture
def city(request):
    """Calgary, or the sample town where its data is absent: QGIS starts too slowly to do both."""
    try:
        return Calgary, request.getfixturevalue("shared_data") / "calgary"
    except pytest.skip.Exception:
        return Town, request.getfixturevalue("town_files")["schools"].parent


def test_a_saved_answer_gives_the_same_schools_everywhere_with_no_model(city, request, tmp_path, monkeypatch):
    place, data = city
    paths = [str(data / f"{name}.gpkg") for name in ("schools", place.roads)]
    expected, nearer = (by_qgis_alone(place, paths, metres) for metres in (place.metres, place.nearer))
    assert 0 < len(nearer) < len(expected) == place.count
    server = request.getfixturevalue("model_server")
    server.default = place.plan
    # The checkout must not stand in for the ZIP.
    others = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path != str(desktop.ROOT)]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, others)))
    desktop.make_profile(tmp_path)
    script = tmp_path / "Near roads.py"

    with desktop.virtual_display() as display:
        kept = sitting(tmp_path, "keep", place.request, *paths, environment=display)
        arguments = ["ask", place.request, *paths, "--out", str(tmp_path / "out"), "--save-script", str(script)]
        desktop.run_in_engine("-m", "geoai_qgis.cli", *arguments, check=True)
        asked = qgis_process(tmp_path, "geoai:ask", f"REQUEST={place.request}", *(f"LAYERS={path}" for path in paths))
        for name in server.environment:
            monkeypatch.delenv(name)
        calls = server.calls
        again = sitting(tmp_path, "rerun", str(place.nearer), environment=display)
    inputs = f"SCHOOLS={paths[0]}", f"{place.roads.upper()}={paths[1]}"

    assert (kept["chat"], kept["listed"], asked) == (expected, True, expected)
    assert "gave the same result" in kept["message"]
    assert "def execute(" in kept["editor"]
    assert script.read_text() == next(tmp_path.rglob("processing/scripts/near_roads.py")).read_text()
    assert again == {"toolbox": expected, "model": expected, "console": expected, "batch": [expected, nearer]}
    assert qgis_process(tmp_path, SCRIPT, *inputs) == expected
    assert qgis_process(tmp_path, str(script), *inputs, f"DISTANCE={place.nearer} m") == nearer
    assert server.calls == calls
