"""From a typed request to the map: reviews, corrections, Stop and faults."""

import os
import signal

from qgis.core import QgsFeatureRequest
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest

from geoai_qgis.plugin.chat.task import Task
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.gui.layer_notes import LayerNotes
from geoai_qgis.plugin.gui.log_dialog import LogDialog
from geoai_qgis.plugin.gui.reviews import RunReview, SendReview, UnconfinedReview
from geoai_qgis.plugin.preferences import change_settings, current_settings
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.host import Proposal
from tests.support.dock import COUNT_CODE, COUNT_REQUEST, code, main_plan_at, plan, results, schools_in
from tests.support.model_server import Fault, Stall
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS
from tests.support.waiting import pause, wait_until
from tools.dock_driver import click, entries, shown_text


def test_nothing_is_sent_before_send_and_nothing_runs_before_run(town, user, model_server):
    change_settings(review_prompt=True, review_program=True)
    model_server.script(MAIN_PLAN)
    user.send(MAIN_REQUEST)

    sending = user.review()
    assert isinstance(sending, SendReview)
    assert model_server.calls == 0
    assert "127.0.0.1" in shown_text(sending) and "retries" in shown_text(sending)
    shown = sending.text.toPlainText()
    click(sending, "Send")

    running = user.review()
    assert isinstance(running, RunReview)
    assert all(message["content"] in shown for message in model_server.requests[0].json["messages"])
    assert "def execute(" in running.code.toPlainText() and "200 m" in shown_text(running)
    assert results() == []
    click(running, "Run")

    card = user.finish()
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]
    assert "5 features" in shown_text(card) and "14 → " in shown_text(card)
    click(card, "Select in Source Layer")
    assert sorted(feature["school"] for feature in town["schools"].selectedFeatures()) == MAIN_SCHOOLS


def test_edited_code_is_what_runs_and_a_review_can_be_switched_off_in_place(town, user, model_server):
    change_settings(review_program=True)
    model_server.script(code(COUNT_CODE))
    user.send(COUNT_REQUEST)
    review = user.review()
    review.code.moveCursor(review.code.textCursor().MoveOperation.End)
    review.code.find("len(schools)", review.code.document().FindFlag.FindBackward)
    QTest.keyClicks(review.code, "len(schools) * 2")
    review.skip.setChecked(True)
    QTest.keyClick(review.code, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)

    assert user.finish().turn.answer.outputs[0].value == 28
    assert not current_settings().review_program
    entries(user.dock.toolbar.options_menu)["Review Before Running"].trigger()
    assert current_settings().review_program


def test_retried_code_is_shown_again_and_discard_hands_the_request_back(town, user, model_server):
    change_settings(review_prompt=True, review_program=True)
    model_server.script(code("def execute(schools) -> int:\n    return len(schools.nothing)"), code(COUNT_CODE))
    user.send(COUNT_REQUEST)
    click(user.review(), "Send")
    click(user.review(), "Run")
    again = user.review()
    assert isinstance(again, RunReview) and "nothing" not in again.code.toPlainText()
    click(again, "Discard")

    assert user.cards() == []
    assert user.dock.request.toPlainText() == COUNT_REQUEST


def test_a_correction_replaces_a_further_step_adds_and_there_is_a_way_back(town, user, model_server):
    buffer = {"op": "buffer", "layer": "near_arterials", "distance": "50 m", "name": "zones"}
    model_server.script(
        MAIN_PLAN, main_plan_at("300 m", "corrects"), plan(*MAIN_PLAN["steps"], buffer, relation="extends")
    )
    user.ask(MAIN_REQUEST)
    user.ask("Make it 300 m")
    (wider,) = results()
    assert set(schools_in(wider)) > set(MAIN_SCHOOLS)

    click(user.cards()[0], "Bring It Back")
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]
    assert ["replaced" in shown_text(card) for card in user.cards()] == [False, True]
    assert user.dock.branch.isVisible()

    assert user.ask("Now buffer those by 50 m").turn.answer.status == "ok"
    assert [(layer.geometryType().name, layer.featureCount()) for layer in results()] == [("Polygon", 5), ("Point", 5)]
    assert "Make it 300 m" not in model_server.requests[-1].text


def test_new_chat_forgets_the_history_and_the_old_chat_can_be_reopened(town, user, model_server):
    model_server.script(MAIN_PLAN, code(COUNT_CODE))
    user.ask(MAIN_REQUEST)
    user.new_chat()
    assert user.cards() == [] and user.dock.welcome.isVisible()
    user.ask(COUNT_REQUEST)
    assert MAIN_REQUEST not in model_server.requests[-1].text
    assert len(results()) == 1

    entries(user.dock.toolbar.chats_menu)[MAIN_REQUEST[:59] + "…"].trigger()
    assert [card.turn.answer.request for card in user.cards()] == [MAIN_REQUEST]


def test_ask_again_passes_over_the_cache_and_replaces_the_result(town, user, model_server):
    change_settings(use_cache=True)
    model_server.default = MAIN_PLAN
    user.ask(MAIN_REQUEST)
    user.new_chat()
    cached = user.ask(MAIN_REQUEST)
    assert "from the cache" in shown_text(cached) and model_server.calls == 1

    entries(cached.menu)["Ask Again"].trigger()
    assert "150 tokens" in shown_text(user.finish())
    assert model_server.calls == 2 and len(results()) == 2


def test_when_asking_again_fails_the_result_stays_and_can_still_be_corrected(town, user, model_server):
    model_server.script(MAIN_PLAN, Fault(401), main_plan_at("300 m", "corrects"))
    entries(user.ask(MAIN_REQUEST).menu)["Ask Again"].trigger()
    assert user.finish().turn.answer.status == "failed"
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]

    user.ask("Make it 300 m")
    assert MAIN_REQUEST in model_server.requests[-1].text
    (wider,) = results()
    assert set(schools_in(wider)) > set(MAIN_SCHOOLS)


def test_the_reply_streams_in_and_stop_ends_the_request_but_keeps_the_log(town, user, model_server):
    model_server.script(Stall("def execute(schools"), code(COUNT_CODE))
    user.send(COUNT_REQUEST)
    wait_until(lambda: user.dock.transcript.pending.reply.toPlainText() == "def execute(schools")
    click(user.dock, "Stop (Esc)")

    assert not user.dock.conversation.busy
    assert user.dock.request.toPlainText() == COUNT_REQUEST
    wait_until(lambda: user.dock.conversation.log)
    user.press(Qt.Key.Key_Return)
    assert user.finish().turn.answer.outputs[0].value == 14

    log = LogDialog(user.dock.conversation, user.dock)
    assert log.calls.topLevelItemCount() == 2
    assert [log.calls.currentItem().text(column) for column in (3, 4)] == ["120", "30"]
    assert all(m["content"] in log.sent.toPlainText() for m in model_server.requests[-1].json["messages"])


def test_after_the_last_retry_the_code_and_error_are_shown_and_the_code_can_be_mended(town, user, model_server):
    model_server.default = code("def execute(schools) -> int:\n    return len(schools) // 0")
    card = user.ask(COUNT_REQUEST)
    assert "ZeroDivisionError" in shown_text(card) and card.code.heading.isChecked()

    calls = model_server.calls
    entries(card.menu)["Edit and Run…"].trigger()
    editor = user.review().code
    editor.selectAll()
    editor.insertPlainText(COUNT_CODE)
    assert user.finish().turn.answer.outputs[0].value == 14
    assert model_server.calls == calls


def test_map_actions_are_undone(town, user, model_server):
    model_server.script(plan({"op": "color_categories", "layer": "roads", "field": "category", "name": "coloured"}))
    card = user.ask("Colour the roads by category")
    assert card.turn.answer.status == "ok", card.turn.answer.message
    assert town["roads"].renderer().type() == "categorizedSymbol"
    click(card, "Undo Map Changes")
    assert town["roads"].renderer().type() == "singleSymbol"
    assert not user.cards()[-1].undoable


def test_a_killed_engine_costs_neither_the_conversation_nor_the_request(town, user, model_server):
    model_server.script(MAIN_PLAN, Stall(), code(COUNT_CODE))
    user.ask(MAIN_REQUEST)
    user.send(COUNT_REQUEST)
    wait_until(lambda: model_server.calls == 2)
    os.kill(shared_client().pid, signal.SIGKILL)

    assert user.finish().turn.answer.status == "failed"
    assert user.dock.request.toPlainText() == COUNT_REQUEST
    user.press(Qt.Key.Key_Return)
    assert user.finish().turn.answer.outputs[0].value == 14
    assert MAIN_REQUEST in model_server.requests[-1].text
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]


def test_closing_the_project_during_a_run_keeps_the_chat_and_adds_no_layer(town, user, model_server, project):
    slow = "def execute(schools):\n    sum(range(10**12))\n    return schools"
    model_server.script(MAIN_PLAN, code(slow))
    user.ask(MAIN_REQUEST)
    stages = []
    user.dock.conversation.progressed.connect(lambda progress: stages.append(progress.stage))
    user.send("Copy the schools")
    wait_until(lambda: "run" in stages)
    project.clear()
    pause(300)

    assert not user.dock.conversation.busy and project.count() == 0
    assert user.dock.request.toPlainText() == "Copy the schools"
    assert [card.turn.answer.request for card in user.cards()] == [MAIN_REQUEST]


def test_unconfined_code_waits_for_approval_and_declining_is_the_default(user):
    approvals = []
    task = Task(lambda host: host.allow_unconfined(Proposal(Program(COUNT_CODE))))
    task.asked.connect(user.dock.conversation.asked)
    task.succeeded.connect(approvals.append)
    task.start()
    review = wait_until(lambda: user.dock.transcript.pending.review)

    assert isinstance(review, UnconfinedReview) and review.focusProxy() is review.decline
    assert approvals == []
    review.accept.click()
    assert wait_until(lambda: approvals) == [True]


def test_with_no_layer_the_request_stays_and_the_dock_says_why(user, model_server):
    user.send("Buffer the roads by 10 m")
    assert "No layer is in use" in shown_text(user.dock.notice)
    assert user.dock.request.toPlainText() == "Buffer the roads by 10 m"
    assert model_server.calls == 0


def test_an_answer_added_as_an_example_reaches_later_prompts(town, user, model_server):
    model_server.default = code(COUNT_CODE + "  # tallied my way")
    entries(user.ask("Tally the schools for the annual almanac").menu)["Add as Example"].trigger()
    wait_until(user.dock.notice.isVisible)
    user.new_chat()
    user.ask("Tally the schools for the almanac")
    assert "tallied my way" in model_server.requests[-1].text


def test_descriptions_are_sent_and_hidden_fields_and_unticked_layers_are_not(town, user, model_server):
    model_server.default = code(COUNT_CODE)
    listed = user.dock.layer_list
    listed.heading.click()
    listed.list.findItems("districts", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)
    pause()
    listed.list.setCurrentItem(listed.list.findItems("schools", Qt.MatchFlag.MatchExactly)[0])
    listed.describe.click()
    notes = listed.findChild(LayerNotes)
    notes.description.setPlainText("Surveyed by marmots.")
    notes.fields.findItems("operator", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    notes.accept()
    user.ask(COUNT_REQUEST)

    sent = model_server.raw.decode()
    assert "marmots" in sent and "pupils" in sent
    assert "district_id" not in sent
    assert next(town["schools"].getFeatures(QgsFeatureRequest().setLimit(1)))["operator"] not in sent
    assert listed.heading.text() == "Layers in use: 2 of 3"
