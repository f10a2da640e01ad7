"""Saving an answer to the toolbox, and running it there."""

import json
from pathlib import Path

import pytest
from qgis import processing
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsProcessing,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsVectorLayer,
)

from geoai_qgis.plugin.export.toolbox import install, script_path
from geoai_qgis.plugin.processing.parameters import defaults_of
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS

REPORT = """
import matplotlib.pyplot as plt

def execute(schools, *, least=600, levels=["Middle", "High"], sort=True):
    large = schools[(schools["pupils"] > least).fillna(False) & schools["level"].isin(levels)]
    table = large[["school", "opened"]].sort_values("school", ascending=sort)
    figure, axes = plt.subplots()
    large.plot(ax=axes)
    large[["school", "geometry"]].to_file("large.shp")
    return {"count": len(large), "names": sorted(large["school"]), "large": large, "table": table, "chart": figure}
"""


def algorithm(name):
    return QgsApplication.processingRegistry().algorithmById(f"script:{name}")


def run(name="near", feedback=None, **values):
    return processing.run(f"script:{name}", {"OUTPUT": "TEMPORARY_OUTPUT", **values}, feedback=feedback)


def names(layer):
    return sorted(feature["school"] for feature in layer.getFeatures())


def native(name, **values):
    return processing.run(f"native:{name}", {"OUTPUT": "TEMPORARY_OUTPUT", **values})["OUTPUT"]


@pytest.fixture
def answer(ask):
    return ask(MAIN_REQUEST, MAIN_PLAN)


@pytest.fixture
def saved(answer, perform):
    _, message = perform(answer, "save_script", "Near")
    assert "gave the same result" in message
    return script_path("Near")


def test_its_layers_distances_fields_and_values_are_parameters(saved, town):
    near = algorithm("near")
    defaults = {item.name(): item.defaultValue() for item in near.parameterDefinitions()}
    assert MAIN_REQUEST in near.shortHelpString()
    assert near.parameterDefinition("SCHOOLS").dataTypes() == [QgsProcessing.SourceType.TypeVectorPoint]
    assert near.parameterDefinition("ROADS").dataTypes() == [QgsProcessing.SourceType.TypeVectorLine]
    assert {"200 m", "level", "Elementary", "category", "Arterial"} <= set(defaults.values())

    feedback = QgsProcessingFeedback()
    assert names(run(feedback=feedback)["OUTPUT"]) == MAIN_SCHOOLS
    assert "(14 → 8)" in feedback.textLog()
    assert names(run(DISTANCE=70)["OUTPUT"]) == ["Bluestem School"]
    level = next(key for key, value in defaults.items() if value == "Elementary")
    assert names(run(DISTANCE="400 ft", **{level: "High"})["OUTPUT"]) == ["Riverside School"]

    town["schools"].selectByExpression("school in ('Heron School', 'Prairie School')")
    assert names(run(SCHOOLS=QgsProcessingFeatureSourceDefinition(town["schools"].id(), True))["OUTPUT"]) == [
        "Heron School"
    ]


def test_it_is_right_on_other_data_in_other_crss_and_names_what_does_not_fit(saved, town):
    mercator, feet = map(QgsCoordinateReferenceSystem, ("EPSG:3857", "EPSG:32664"))
    schools = native("reprojectlayer", INPUT=town["schools"], TARGET_CRS=mercator)
    schools = native("renametablefield", INPUT=schools, FIELD="level", NEW_NAME="stage")
    others = {"SCHOOLS": schools, "ROADS": native("reprojectlayer", INPUT=town["roads"], TARGET_CRS=feet)}
    field = next(item.name() for item in algorithm("near").parameterDefinitions() if item.defaultValue() == "level")

    result = run(**others, **{field: "stage"}, DISTANCE=125)["OUTPUT"]

    assert (names(result), result.crs()) == (MAIN_SCHOOLS, mercator)
    with pytest.raises(QgsProcessingException, match="SCHOOLS has no field “level”"):
        run(**others)
    with pytest.raises(QgsProcessingException, match="needs a layer of points"):
        run(SCHOOLS=town["districts"])
    with pytest.raises(QgsProcessingException, match="needs a distance"):
        run(DISTANCE="1,500")


def test_it_is_right_on_a_real_city_with_other_fields(saved, shared_data):
    schools, roads = (str(shared_data / "cambridge" / f"{name}.geojson") for name in ("public_schools", "major_roads"))
    key = {item.defaultValue(): item.name() for item in algorithm("near").parameterDefinitions()}
    theirs = {"level": "SHELTER", "Elementary": "YES", "category": "ST_TYPE", "Arterial": "Ave", "200 m": "900 ft"}
    feet = QgsCoordinateReferenceSystem("EPSG:2249")
    shelters, avenues = (
        native("reprojectlayer", INPUT=native("extractbyexpression", INPUT=path, EXPRESSION=test), TARGET_CRS=feet)
        for path, test in ((schools, "SHELTER = 'YES'"), (roads, "ST_TYPE = 'Ave'"))
    )
    expected = native("extractwithindistance", INPUT=shelters, REFERENCE=avenues, DISTANCE=900)

    with pytest.raises(QgsProcessingException, match="SCHOOLS has no field “level”"):
        run(SCHOOLS=schools, ROADS=roads)
    found = run(SCHOOLS=schools, ROADS=roads, **{key[ours]: value for ours, value in theirs.items()})["OUTPUT"]

    assert 0 < expected.featureCount() < shelters.featureCount()
    ids = [sorted(feature["GlobalID"] for feature in layer.getFeatures()) for layer in (found, expected)]
    assert ids[0] == ids[1]


def test_nothing_is_replaced_or_saved_in_doubt_without_asking(saved, answer, perform, town):
    saved.write_text(saved.read_text() + "# my edit\n")
    asked, _ = perform(answer, "save_script", "near", False)
    assert "Replace it?" in asked[1]
    assert "# my edit" in saved.read_text()

    town["schools"].setSubsetString("school != 'Heron School'")
    asked, _ = perform(answer, "save_script", "Later", False)
    assert "has 4 rows, and had 5" in asked[1]
    assert algorithm("later") is None
    assert [path.name for path in saved.parent.glob("*.*")] == ["near.py"]


def test_an_edited_default_counts_and_the_guards_watch_edited_code(saved):
    text = saved.read_text()
    install(text.replace('"200 m"', '"100 m"'), saved)
    assert names(run()["OUTPUT"]) == ["Bluestem School"]

    body = "    return schools.set_geometry(schools.buffer(0.01))\n    elementary ="
    install(text.replace("    elementary =", body, 1), saved)
    feedback = QgsProcessingFeedback()
    assert run(feedback=feedback)["STATUS"] == "needs_review"
    assert "degrees" in feedback.textLog()


def test_cancelling_ends_a_run_that_would_never_end(saved):
    install(saved.read_text().replace("    elementary =", "    while True: pass\n    elementary =", 1), saved)
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda percent: percent >= 20 and feedback.cancel())
    assert not run(feedback=feedback).get("STATUS")


@pytest.mark.parametrize(
    ("old", "new", "reason"), [("format = 1", "format = 2", "newer"), ('"point"', '"blob"', "damaged")]
)
def test_a_newer_or_damaged_script_loads_but_refuses_to_run(saved, old, new, reason):
    install(saved.read_text().replace(old, new), saved)
    able, why = algorithm("near").canExecute()
    assert not able
    assert reason in why


def test_code_gives_every_kind_of_output(ask, perform, town, tmp_path):
    _, message = perform(ask("Report on the large schools", REPORT), "save_script", "Report <b>")
    assert "any layers and values were the same" in message
    expected = names(native("extractbyexpression", INPUT=town["schools"], EXPRESSION="pupils > 300 and level='High'"))
    files = {"OUTPUT_CHART": "a.png", "OUTPUT_LARGE_SHP": "b.shp", "OUTPUT_TABLE": "c.gpkg"}

    made = run("report_b", LEAST=300.5, LEVELS="High", SORT=False, **{k: str(tmp_path / v) for k, v in files.items()})

    assert len(expected) == 2
    assert (made["OUTPUT_COUNT"], json.loads(made["OUTPUT_NAMES"]), names(made["OUTPUT"])) == (2, expected, expected)
    assert [row["school"] for row in QgsVectorLayer(made["OUTPUT_TABLE"]).getFeatures()] == expected[::-1]
    assert names(QgsVectorLayer(str(tmp_path / "b.shp"))) == expected
    assert Path(made["OUTPUT_CHART"]).read_bytes().startswith(b"\x89PNG")
    with pytest.raises(QgsProcessingException, match="SCHOOLS has no field “pupils”, “opened”"):
        run("report_b", SCHOOLS=native("deletecolumn", INPUT=town["schools"], COLUMN=["pupils", "opened"]))


@pytest.mark.parametrize(
    "code",
    [
        "def execute(a, b=2, *, c='x:', d=len):\n    return f'{a['k']}' ?",
        "import x\ndef execute(\n    a,  # a layer\n    b: int = 2,\n    *,\n    c='x:',\n) -> int:\n    ?",
        "def execute(a, b=2, *, e, c='x:'): return a",
    ],
)
def test_defaults_are_read_even_where_this_python_cannot_parse_the_body(code):
    assert defaults_of(code) == {"b": 2, "c": "x:"}
