"""Chats in the project file, their result files, and code that came from someone else."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication

from geoai_qgis.plugin.chat import PROJECT_ENTRY
from geoai_qgis.plugin.chat.scratch import Scratch
from geoai_qgis.plugin.chat.turns import Chat, Turn
from geoai_qgis.plugin.gui.answer_menu import StoredCodeDialog
from geoai_qgis.plugin.gui.reviews import RunReview
from geoai_qgis.protocol.answers import Answer, Output
from tests.support.dialogs import answering
from tests.support.dock import code, main_plan_at, results, schools_in
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS
from tools.dock_driver import click, entries, shown_text

VERSION_1 = (Path(__file__).parent / "chats_version_1.json").read_text()


def open_with(project, folder, chats):
    """Open a project file that holds this text as its chats."""
    path = folder / "given.qgs"
    project.write(str(path))
    entry = f'<properties><geoai><chats type="QString"><![CDATA[{chats}]]></chats></geoai>'
    path.write_text(path.read_text(encoding="utf-8").replace("<properties>", entry, 1), encoding="utf-8")
    assert project.read(str(path))


@pytest.fixture
def stored(town, user, project, tmp_path):
    """The card of an answer from a project file, whose code does not do what its plan says."""
    open_with(project, tmp_path, VERSION_1.replace("SCHOOLS_ID", town["schools"].id()))
    return user.cards()[0]


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")


def test_a_chat_and_its_results_survive_saving_and_moving_the_folder(
    user, model_server, project, town_files, tmp_path, geoai_home
):
    folder = tmp_path / "first place"
    folder.mkdir()
    for name in ("roads", "schools"):
        project.addMapLayer(QgsVectorLayer(str(shutil.copy(town_files[name], folder)), name))
    model_server.script(MAIN_PLAN, main_plan_at("300 m", "corrects"), main_plan_at("100 m", "corrects"))
    user.ask(MAIN_REQUEST)
    user.ask("Make it 300 m")
    assert files_in(geoai_home / "unsaved")
    assert project.write(str(folder / "town.qgz"))
    assert files_in(geoai_home / "unsaved") == []
    with zipfile.ZipFile(folder / "town.qgz") as archive:
        saved = archive.read("town.qgs").decode()
    assert model_server.requests[0].json["messages"][0]["content"][:40] not in saved
    assert str(geoai_home) not in saved

    project.clear()
    assert user.cards() == []
    project.read(str(folder.rename(tmp_path / "élsewhere") / "town.qgz"))
    first, second = user.cards()
    assert model_server.calls == 2 and not user.dock.conversation.busy and not project.isDirty()
    assert "300 m" in shown_text(second) and "def execute" in second.turn.answer.program.code
    assert results()[0].featureCount() > 5 and "Make it 300 m" in results()[0].metadata().abstract()

    click(first, "Bring It Back")
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]
    click(user.cards()[0], "Select in Source Layer")
    assert project.mapLayersByName("schools")[0].selectedFeatureCount() == 5
    user.ask("Make it 100 m")
    (layer,) = results()
    assert set(schools_in(layer)) < set(MAIN_SCHOOLS) and "élsewhere" in layer.source()


def test_version_1_is_still_read(stored, user):
    assert {"14", "Count schools", "One row was blank."} < set(shown_text(stored).splitlines())
    assert "Buffer it" in entries(user.dock.toolbar.chats_menu)


@pytest.mark.parametrize(
    ("chats", "reason"),
    [(json.dumps({"version": 2, "threads": []}), "newer"), (VERSION_1[:200], "damaged"), ("[1]", "damaged")],
)
def test_unreadable_chats_are_refused_and_left_as_they_are(user, project, tmp_path, chats, reason):
    open_with(project, tmp_path, chats)
    assert reason in shown_text(user.dock.notice)
    user.dock.conversation.chats.set_current(Chat((Turn("a", Answer("Hello", "unclear", "What?")),), "a"))
    project.write()
    assert project.readEntry(*PROJECT_ENTRY)[0] == chats


def test_every_way_to_keep_or_run_stored_code_shows_it_first(stored, user):
    shown, timer, verdict = [], QTimer(), ["reject"]

    def look():
        if dialog := QApplication.activeModalWidget():
            shown.append(dialog.code.toPlainText() if isinstance(dialog, StoredCodeDialog) else dialog)
            getattr(dialog, verdict[0])()

    timer.timeout.connect(look)
    timer.start(10)
    QApplication.clipboard().setText("untouched")
    actions = entries(stored.menu)
    guarded = [text for text in actions if text not in ("Ask Again", "Continue from Here", "Edit and Run…")]
    for text in guarded:
        actions[text].trigger()
    assert len(guarded) >= 7 and shown == [stored.turn.answer.program.code] * len(guarded)
    assert QApplication.clipboard().text() == "untouched"

    verdict[0] = "accept"
    copy = next(action for text, action in actions.items() if text.startswith("Copy"))
    copy.trigger()
    copy.trigger()
    timer.stop()
    assert len(shown) == len(guarded) + 1 and "+ 1000" in QApplication.clipboard().text()


def test_running_stored_code_shows_it_without_its_claimed_steps_although_reviews_are_off(stored, user):
    entries(stored.menu)["Edit and Run…"].trigger()
    review = user.review()
    assert "+ 1000" in review.code.toPlainText() and "Harmlessly" not in shown_text(review)
    assert user.finish().turn.answer.outputs[0].value == 1014


def test_a_follow_up_that_could_repeat_stored_code_is_reviewed_although_reviews_are_off(stored, user, model_server):
    model_server.script(code(stored.turn.answer.program.code))
    user.send("Count the schools once more")
    assert isinstance(user.review(), RunReview)


def test_saving_never_copies_a_file_that_the_project_merely_names(user, project, tmp_path):
    (tmp_path / "private.csv").write_text("secret")
    answer = Answer("List", "ok", outputs=(Output("list", "table", str(tmp_path / "private.csv")),))
    user.dock.conversation.chats.set_current(Chat((Turn("a", answer),), "a"))
    (tmp_path / "shared").mkdir()
    project.write(str(tmp_path / "shared" / "project.qgs"))
    assert "private.csv" not in files_in(tmp_path / "shared")


def test_results_of_a_project_that_was_never_saved_are_cleaned_up(town, user, model_server, project, geoai_home):
    model_server.script(MAIN_PLAN)
    user.ask(MAIN_REQUEST)
    user.dock.conversation.chats.delete_all()
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]
    assert any(name.endswith(".gpkg") for name in files_in(geoai_home / "unsaved"))
    project.clear()
    assert files_in(geoai_home / "unsaved") == []


def test_the_clean_up_spares_another_running_qgis_and_pinned_files(geoai_home):
    running, gone = Scratch(), Scratch()
    for path in (running.folder() / "in_use.gpkg", gone.folder() / "left.gpkg", gone.folder() / "saved.gpkg"):
        path.touch()
    gone.pin([gone.folder() / "saved.gpkg"])
    gone.release()
    Scratch().sweep([])
    assert files_in(geoai_home / "unsaved") == ["in_use.gpkg", "saved.gpkg", "saved.gpkg.keep"]


def test_unused_result_files_are_deleted_on_request_except_those_of_a_project_beside(
    town, user, model_server, project, tmp_path
):
    def delete_unused(*replies):
        with answering(*replies):
            entries(user.dock.toolbar.chats_menu)["Delete Unused Result Files…"].trigger()
        return [name for name in files_in(tmp_path / "geoai_results") if name.endswith((".gpkg", ".txt"))]

    def forget():
        user.dock.conversation.chats.delete_all()
        project.removeMapLayers([layer.id() for layer in results()])

    model_server.default = MAIN_PLAN
    user.ask(MAIN_REQUEST)
    project.write(str(tmp_path / "first.qgz"))
    forget()
    project.write(str(tmp_path / "second.qgs"))
    (tmp_path / "geoai_results" / "notes.txt").touch()
    user.ask(MAIN_REQUEST)
    everything = ["near_arterials.gpkg", "near_arterials_2.gpkg", "notes.txt"]
    assert delete_unused() == everything

    forget()
    assert delete_unused(False) == everything
    assert delete_unused(True) == ["near_arterials.gpkg", "notes.txt"]
