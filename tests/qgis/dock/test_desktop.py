"""The ZIP in a clean profile of the real QGIS desktop, under Xvfb. One visit serves all of these tests."""

import json
import shutil

import pytest
from qgis.core import QgsApplication

from geoai_qgis import classFactory
from geoai_qgis.protocol.text import language, use_language
from tests.support.dock import COUNT_CODE, COUNT_REQUEST, code
from tests.support.model_server import ModelServer, Stall
from tests.support.processes import eventually, running
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS
from tools import desktop


@pytest.fixture(scope="module")
def seen(town_files, tmp_path_factory):
    if not (shutil.which("Xvfb") and shutil.which("qgis")):
        pytest.skip("it needs Xvfb and the qgis program")
    folder = tmp_path_factory.mktemp("desktop")
    desktop.make_profile(folder, {"app/askToSaveMemoryLayers": "false"})  # QGIS counts files under /tmp as such
    report = folder / "seen.json"
    with ModelServer() as server, desktop.virtual_display() as display:
        server.script(MAIN_PLAN, code(COUNT_CODE), Stall("The reply begins"), Stall("The reply begins"))
        environment = {**display, **server.environment, "GEOAI_HOME": str(folder / "home"), "PYTHONPATH": ""}
        arguments = map(str, (report, *town_files.values()))
        qgis = desktop.start(folder, "tests.support.desktop_visit:visit", *arguments, environment=environment)
        status = desktop.finish(qgis, 900)
        assert report.exists(), f"QGIS ended early, with status {status}"
        later = [folder / "second.json", folder / "third.json"]
        for path in later:
            qgis = desktop.start(folder, "tests.support.desktop_visit:come_back", str(path), environment=environment)
            assert desktop.finish(qgis, 300) == 0
    return {**json.loads(report.read_text()), "status": status, "later": [json.loads(p.read_text()) for p in later]}


def test_a_typed_request_passes_both_reviews_and_puts_the_right_layer_on_the_map(seen):
    assert "plugins" in seen["installed in"]
    assert seen["reviews"] == [["Send this to the model?", "Send"], ["Run this?", "Run"]]
    assert seen["on the map"] == [MAIN_SCHOOLS]
    assert "Save as Processing Script…" in seen["menu"]
    assert seen["heavy libraries"] == [] and seen["faults"] == []


def test_qgis_starts_without_the_dock_or_the_engine(seen):
    assert seen["at start"] == {"docks": 0, "actions": 1, "provider": True, "locator": 1, "processes": []}
    later = ("gui.dock", "plugin.client", "plugin.layers")
    assert [name for name in seen["modules at start"] if name.endswith(later)] == []


def test_the_context_menu_and_the_locator_lead_to_the_dock(seen):
    assert seen["from the context menu"] == "parks "
    assert seen["from the locator"] == 14


def test_unloading_in_the_middle_of_a_request_leaves_nothing_and_reloading_brings_the_chat_back(seen):
    assert seen["unloaded"] == {"docks": 0, "actions": 0, "provider": False, "locator": 0, "had processes": True}
    requests = [MAIN_REQUEST, COUNT_REQUEST]
    assert seen["reloaded"] == {"docks": 1, "actions": 1, "provider": True, "locator": 1, "requests": requests}


def test_starting_a_new_project_during_a_request_keeps_the_chat_and_the_request(seen):
    assert seen["after closing"] == {"typed": "Buffer the gardens by 10 m", "answers": 2, "layers": 0}


def test_qgis_quits_cleanly_while_the_model_is_replying(seen):
    assert seen["status"] == 0
    assert seen["running at exit"] and eventually(lambda: not any(map(running, seen["running at exit"])))


def test_the_dock_comes_back_as_it_was_left_and_starts_no_engine_by_itself(seen):
    place = {"on the left": True, "among the panels": True, "processes": []}
    assert seen["later"] == [{"shown": True, **place}, {"shown": False, **place}]


def test_without_a_window_the_plugin_gives_its_provider_in_the_language_of_qgis(qgis_app):
    before = len(QgsApplication.processingRegistry().providers())
    QgsApplication.setTranslation("fr")
    try:
        plugin = classFactory(None)
        assert language() == "fr"
    finally:
        QgsApplication.setTranslation("en")
        use_language("en")
    plugin.initProcessing()
    assert len(QgsApplication.processingRegistry().providers()) == before + 1
    plugin.unload()
    assert len(QgsApplication.processingRegistry().providers()) == before
