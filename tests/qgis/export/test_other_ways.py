"""The console, the clipboard, files for plain Python, and "Ask GeoAI"."""

import pytest
from qgis import processing
from qgis.core import QgsApplication, QgsProcessingException
from qgis.PyQt.QtWidgets import QApplication

from geoai_qgis.plugin import scripting
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.processing import Provider
from geoai_qgis.protocol.commands.export import ConsoleScript
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS

COUNT = "def execute(layer):\n    return len(layer)"


def names(layer):
    return sorted(feature["school"] for feature in layer.getFeatures())


def test_an_edited_console_script_adds_its_layer_also_after_a_rename(ask, town, project, capsys):
    script = shared_client().call(ConsoleScript(ask(MAIN_REQUEST, MAIN_PLAN))).text
    town["roads"].setName("Streets")
    scope = {}

    exec(script.replace('"200 m"', '"100 m"'), scope)

    assert names(scope["result"]) == ["Bluestem School"]
    assert project.mapLayer(scope["result"].id())
    printed = capsys.readouterr().out
    assert "“Streets” is used" in printed
    assert "Doubt" not in printed


def test_a_console_result_follows_the_project_when_that_is_first_saved(town, project, tmp_path, geoai_home):
    result = scripting.run("def execute(layer):\n    return layer.head(3)", {"layer": town["schools"]})
    project.write(str(tmp_path / "town.qgz"))

    assert result.source().startswith(str(tmp_path / "geoai_results")) and result.featureCount() == 3
    assert list(geoai_home.rglob("*.gpkg")) == []


def test_the_console_finds_layers_and_selections_by_name(town):
    selection = {"layer": scripting.layer("schools (selected)")}
    with pytest.raises(GeoAIError, match="Nothing is selected"):
        scripting.run(COUNT, selection)
    with pytest.raises(GeoAIError, match="no vector layer named “rails”"):
        scripting.run(COUNT, {"layer": scripting.layer("rails")})
    town["schools"].selectByIds([1, 2])

    assert scripting.run(COUNT, selection) == 2
    assert scripting.run(COUNT, {"layer": scripting.layer("districts", id=town["schools"].id())}) == 8
    assert scripting.run(COUNT, {"layer": town["schools"]}) == 14


def test_code_is_copied_injected_and_exported(ask, perform, tmp_path):
    answer = ask("How many schools are there?", "def execute(schools):\n    return len(schools)")

    perform(answer, "copy_code")
    perform(answer, "export_script", tmp_path / "count")
    perform(answer, "inject", "count", tmp_path / "ai.py")
    asked, _ = perform(answer, "inject", "count", tmp_path / "ai.py", False)

    assert QApplication.clipboard().text() == answer.program.code
    assert "return len(schools)" in (tmp_path / "count.py").read_text()
    scope = {}
    exec((tmp_path / "ai.py").read_text(), scope)
    assert scope["count"]("abc") == 3
    assert "Replace it?" in asked[-1]


@pytest.fixture
def ask_geoai(town, model_server):
    provider = Provider()
    QgsApplication.processingRegistry().addProvider(provider)
    yield lambda request: processing.run(
        "geoai:ask", {"LAYERS": [town["schools"], town["roads"]], "REQUEST": request, "OUTPUT": "memory:"}
    )
    QgsApplication.processingRegistry().removeProvider(provider)


def test_ask_geoai_gives_a_layer_a_value_or_the_models_question(ask_geoai, model_server):
    count = {"steps": [{"op": "summarize", "layer": "schools", "statistic": "count", "name": "schools_in_all"}]}
    model_server.script(MAIN_PLAN, {**MAIN_PLAN, **count}, {**MAIN_PLAN, "steps": [], "question": "Best in what?"})

    assert names(ask_geoai(MAIN_REQUEST)["OUTPUT"]) == MAIN_SCHOOLS
    counted = ask_geoai("How many schools are there?")
    assert (counted["VALUE"], [row["value"] for row in counted["OUTPUT"].getFeatures()]) == ("14", ["14"])
    with pytest.raises(QgsProcessingException, match="Best in what"):
        ask_geoai("Which schools are best?")
