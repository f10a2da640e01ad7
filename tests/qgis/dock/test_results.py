"""Each kind of result in the dock, and the Boise flood walk-through."""

from dataclasses import replace

import pytest
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices, QImage
from qgis.PyQt.QtWidgets import QApplication

from geoai_qgis.plugin.chat.turns import Chat, Turn
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.gui.operations.dialog import OperationsDialog
from geoai_qgis.plugin.gui.reviews import OverwriteReview
from geoai_qgis.plugin.gui.table_view import TableView
from geoai_qgis.plugin.preferences import change_settings
from geoai_qgis.protocol.answers import Answer, Finding, Output
from geoai_qgis.protocol.commands.operations import DeleteOperation
from tests.support import boise
from tests.support.dialogs import answering
from tests.support.dock import code, main_plan_at, plan, results, schools_in
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS
from tests.support.waiting import wait_until
from tools.dock_driver import click, entries, shown_text


class Browser(QObject):
    def __init__(self):
        super().__init__()
        self.opened = []

    @pyqtSlot(QUrl)
    def open(self, url):
        self.opened.append(url.toLocalFile())


@pytest.fixture
def browser():
    stand_in = Browser()
    QDesktopServices.setUrlHandler("file", stand_in, "open")
    yield stand_in.opened
    QDesktopServices.unsetUrlHandler("file")


def show(user, answer):
    user.dock.conversation.chats.set_current(Chat((Turn("a", answer, result="a"),), "a"))
    return user.cards()[0]


def test_a_table_is_sorted_by_number_copied_and_added_to_the_project(user, tmp_path):
    path = tmp_path / "sums.csv"
    path.write_text('"name","total"\n"b",100\n"c",\n"a",9\n', encoding="utf-8-sig")
    card = show(user, Answer("Sum them", "ok", outputs=(Output("sums", "table", str(path), rows=3),)))
    card.findChild(TableView).sortByColumn(1, Qt.SortOrder.AscendingOrder)
    click(card, "Copy")
    assert QApplication.clipboard().text() == "name\ttotal\na\t9\nb\t100\nc\t\n"

    assert results() == []
    click(card, "Add to Project")
    assert [layer.featureCount() for layer in results()] == [3]


def test_a_very_long_table_says_that_only_its_start_is_shown(user, tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("n\n" + "1\n" * 50_000)
    card = show(user, Answer("List", "ok", outputs=(Output("long", "table", str(path), rows=50_000),)))
    assert "These are the first" in shown_text(card)


def test_a_stored_web_map_that_is_really_a_program_cannot_be_opened(user, tmp_path):
    path = tmp_path / "map.sh"
    path.write_text("")
    card = show(user, Answer("Map it", "ok", outputs=(Output("map", "map", str(path)),)))
    with pytest.raises(ValueError):
        click(card, "Open in Browser")


def test_several_layers_come_back_at_once(town, user, model_server):
    centres = {"op": "centroids", "layer": "districts", "name": "centres"}
    model_server.default = plan(centres, {"op": "buffer", "layer": "schools", "distance": "90 m", "name": "zones"})
    user.ask("Give the centroids of the districts, and buffer the schools by 90 m")
    assert [(layer.name(), layer.featureCount()) for layer in results()] == [("Centres", 8), ("Zones", 14)]


def test_an_export_replaces_a_file_only_with_consent(town, user, model_server, tmp_path):
    change_settings(workspace=str(tmp_path))
    (tmp_path / "schools.csv").write_text("mine")
    model_server.default = code(
        'def execute(schools) -> None:\n    schools.drop(columns="geometry").to_csv("schools.csv", index=False)'
    )
    user.send("Export the schools to schools.csv")
    assert isinstance(user.review(), OverwriteReview)
    click(user.review(), "Keep Both")
    assert str(tmp_path) in shown_text(user.finish())
    assert (tmp_path / "schools.csv").read_text() == "mine" and len(list(tmp_path.glob("*.csv"))) == 2

    user.send("Export the schools to schools.csv")
    click(user.review(), "Replace")
    user.finish()
    assert MAIN_SCHOOLS[0] in (tmp_path / "schools.csv").read_text(encoding="utf-8-sig")


def test_a_doubt_is_prominent_and_the_other_reading_replaces_the_result(town, user, model_server):
    model_server.script(MAIN_PLAN, main_plan_at("300 m", "new"))
    answer = user.ask(MAIN_REQUEST).turn.answer
    other = Finding("reading", "doubt", "Read as 200 m.", follow_up=MAIN_REQUEST.replace("200", "300"))
    card = show(user, replace(answer, status="needs_review", findings=(other,)))
    assert "Check this result" in shown_text(card) and "Read as 200 m." in shown_text(card)

    click(card, "Use the Other Reading")
    assert user.finish().turn.answer.request == other.follow_up
    (layer,) = results()
    assert set(schools_in(layer)) > set(MAIN_SCHOOLS)


def test_on_calgary_the_other_reading_of_elementary_is_one_click_away(user, model_server, shared_data, project):
    def near_roads(field, value, relation):
        where = [{"field": field, "test": "=", "value": value}]
        near = {"op": "near", "layer": "elementary", "other": "major_roads", "distance": "500 m", "name": "near_roads"}
        return plan({"op": "filter", "layer": "schools", "where": where, "name": "elementary"}, near, relation=relation)

    for name in ("schools", "major_roads"):
        project.addMapLayer(QgsVectorLayer(str(shared_data / "calgary" / f"{name}.gpkg"), name))
    model_server.script(near_roads("grades", "Elementary", "new"), near_roads("elem", "Y", "corrects"))
    card = user.ask("Select elementary schools within 500 metres of major roads")
    assert [layer.featureCount() for layer in results()] == [213]

    click(card, "Use the Other Reading")
    assert user.finish().turn.answer.status == "ok"
    assert "elem = 'Y'" in model_server.requests[-1].text
    assert [layer.featureCount() for layer in results()] == [367]


def test_an_answer_turns_into_an_operation_that_the_model_is_then_offered(town, user, model_server):
    model_server.default = MAIN_PLAN
    entries(user.ask(MAIN_REQUEST).menu)["Turn into an Operation…"].trigger()
    editor = user.dock.findChild(OperationsDialog)
    wait_until(editor.form.name.text)
    editor.form.name.setText("noisy_places")
    for button, said in ((editor.test_button, "a layer of 5 features"), (editor.save_button, "is saved")):
        button.click()
        wait_until(lambda: not editor.library.busy)
        assert said in shown_text(editor.status)
    editor.reject()
    user.new_chat()
    user.ask(MAIN_REQUEST)
    assert "noisy_places" in model_server.requests[-1].text
    shared_client().call(DeleteOperation("noisy_places"))  # the engine outlives this test


def test_the_boise_walk_through_and_then_all_of_it_with_no_model_call(
    user, model_server, shared_data, project, tmp_path, browser
):
    change_settings(workspace=str(tmp_path), use_cache=True)
    for name, file in boise.FILES.items():
        project.addMapLayer(QgsVectorLayer(str(shared_data / "boise" / file), name))
    model_server.script(*(turn.reply for turn in boise.TURNS))

    def check(turn, card):
        answer = card.turn.answer
        assert answer.status == "ok", (turn.request, answer.message, answer.findings)
        if turn is boise.FLOOD_BOUNDS:
            assert answer.outputs[0].value == pytest.approx(boise.BOUNDS, abs=1e-4)
            assert "-116.516" in shown_text(card)
        elif turn is boise.UNIQUE_AMENITIES:
            assert set(shown_text(card).splitlines()) > boise.AMENITIES
        elif turn in (boise.FLOOD_PLOT, boise.FACILITIES_FIGURE):
            (tmp_path / "figure.png").unlink(missing_ok=True)
            with answering(tmp_path / "figure.png"):
                click(card, "Save As…")
            assert QImage(str(tmp_path / "figure.png")).width() > 100
        elif turn is boise.SCROLLING_LEGEND:
            click(card, "Open in Browser")
            with open(browser.pop(), encoding="utf-8") as page:
                assert "overflow-y:auto" in page.read()
        elif turn is boise.FLOODED_COLUMN:
            flooded = [feature["Flooded"] for feature in results()[0].getFeatures()]
            assert (len(flooded), sum(flooded)) == (boise.FACILITIES, boise.FLOODED)
            inject = next(action for text, action in entries(card.menu).items() if "Inject" in text)
            with answering("flooded", tmp_path / "ai.py"):
                inject.trigger()
            assert "def flooded(" in (tmp_path / "ai.py").read_text()
        elif turn is boise.EXPORT_FLOODED:
            assert "floodedSchools.gpkg" in shown_text(card)
            assert QgsVectorLayer(str(tmp_path / "Out" / "floodedSchools.gpkg")).featureCount() == boise.FLOODED
        elif turn is boise.WHOLE_MAP:
            assert all(name in (tmp_path / "map.html").read_text() for name in ("Flood", "Roads", "Facilities"))

    for _round in range(2):
        for turn in boise.TURNS:
            if not turn.follows:
                user.new_chat()
            check(turn, user.ask(turn.request))
        assert model_server.calls == len(boise.TURNS)
        assert browser == []
        (tmp_path / "ai.py").unlink()
