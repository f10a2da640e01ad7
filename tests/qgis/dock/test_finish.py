"""Keyboard, narrow panels, empty states, the model bar, and text that stays text."""

from qgis.core import QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QTextDocumentFragment
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLabel, QPlainTextEdit, QWidget

from geoai_qgis.plugin.chat.task import Question
from geoai_qgis.plugin.chat.turns import Chat, Turn
from geoai_qgis.plugin.gui.reviews import SendReview
from geoai_qgis.plugin.gui.transcript import PAGE
from geoai_qgis.plugin.gui.wording import value_text
from geoai_qgis.plugin.preferences import change_settings, current_settings, notifier
from geoai_qgis.protocol.answers import Answer, Finding, Output, Program, StepAccount
from geoai_qgis.protocol.host import Outgoing, Progress, Proposal
from geoai_qgis.protocol.settings import ModelProfile
from tests.support.model_server import Fault
from tests.support.town import MAIN_PLAN, MAIN_REQUEST
from tests.support.waiting import pause, wait_until
from tools.dock_driver import click, entries, shown_text

Key = Qt.Key


def chat_of(*answers):
    return Chat(tuple(Turn(str(n), answer, result=str(n)) for n, answer in enumerate(answers)), str(len(answers) - 1))


def answers_quoting(text):
    done = Answer(
        text,
        "needs_review",
        program=Program(text),
        outputs=(Output(text, "value", value=text), Output(text, "layer", text)),
        steps=(StepAccount(text, 1_000_000, 2_000_000),),
        findings=(Finding("reading", "doubt", text, follow_up=text),),
        model=text,
    )
    return done, Answer(text, "failed", text, Program(text)), Answer(text, "unclear", text)


def questions_quoting(text):
    proposal = Proposal(Program(text, step_texts=(text,)), text, text)
    subjects = {"send": Outgoing(text, text, True, text), "run": proposal, "unconfined": proposal, "overwrite": text}
    return [Question(kind, subject) for kind, subject in subjects.items()]


def test_names_values_and_replies_stay_text_in_every_label_and_tooltip(user, project, model_server):
    hostile = "<b>x</b><img src=y>"
    dock, conversation = user.dock, user.dock.conversation
    project.addMapLayer(QgsVectorLayer("Point?crs=EPSG:4326", hostile, "memory"))
    change_settings(profiles=(ModelProfile(hostile, hostile, model_server.url),), active=hostile)
    conversation.chats.set_current(chat_of(*answers_quoting(hostile)))
    conversation.warned.emit(hostile)
    conversation.progressed.emit(Progress("run", hostile))
    user.cards()
    for question in questions_quoting(hostile):
        conversation.asked.emit(question)

    labels = [label for label in dock.findChildren(QLabel) if "<b>" in label.text()]
    assert len(labels) > 15 and {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    tips = [widget.toolTip() for widget in dock.findChildren(QWidget)] + [dock.layer_list.list.item(0).toolTip()]
    tips = [tip for tip in tips if "src=y" in tip]
    assert len(tips) >= 4 and all(hostile in QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips)


def test_nothing_sticks_out_at_300_pixels_and_everything_has_a_name(town, user):
    dock, long = user.dock, "a_very_long_name" * 8
    town["roads"].setName(long)
    dock.layer_list.heading.click()
    dock.conversation.chats.set_current(chat_of(*answers_quoting(long)))
    dock.transcript.pending.show()
    user.cards()
    for question in questions_quoting(long):
        dock.conversation.asked.emit(question)
        dock.parent().resizeDocks([dock], [300], Qt.Orientation.Horizontal)
        pause(50)
        assert dock.width() == 300
        assert dock.transcript.widget().width() <= dock.transcript.viewport().width()

    controls = dock.widget().findChildren((QAbstractButton, QPlainTextEdit, QAbstractItemView))
    for control in filter(QWidget.isVisible, controls):
        assert control.accessibleName() or control.text()
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus
    assert dock.model_bar.profiles.isVisible() and dock.model_bar.profiles.width() > 80


def test_the_keyboard_alone_gets_through_both_reviews_and_to_the_answers_buttons(town, user, model_server):
    change_settings(review_prompt=True, review_program=True)
    model_server.script(MAIN_PLAN)
    window = user.dock.window()
    user.send(MAIN_REQUEST)
    window.activateWindow()  # offscreen, the list of completions takes the activation with it
    for _stage in range(2):
        assert user.review().accept is window.focusWidget()
        QTest.keyClick(window.focusWidget(), Key.Key_Return)
    card = user.finish()
    assert window.focusWidget() is user.dock.request

    reached = []
    for _press in range(5):
        QTest.keyClick(window.focusWidget(), Key.Key_Tab, Qt.KeyboardModifier.ShiftModifier)
        reached.append(window.focusWidget().accessibleName())
    assert card.turn.answer.succeeded
    assert reached[1:] == ["Actions", "Code", "Select in Source Layer", "Zoom to Layer"]


def test_the_review_before_sending_marks_the_request_and_not_its_echo_in_the_schema():
    request = "count wells (deep ones)"
    text = f'[user]\n{request}\n\n[schema of the reply]\n{{"enum": ["{request}"]}}'
    review = SendReview(Outgoing("model", "here", False, text), request, print, print)
    marked = review.text.textCursor()
    assert (marked.blockNumber(), marked.selectedText()) == (1, request)


def test_up_recalls_requests_and_down_returns_to_the_draft(user):
    for request in ("first", "second"):
        user.send(request)
    user.dock.request.clear()
    user.type("draft")
    seen = []
    for key in (Key.Key_Up, Key.Key_Up, Key.Key_Up, Key.Key_Down, Key.Key_Down):
        user.press(key)
        seen.append(user.dock.request.toPlainText())
    assert seen == ["second", "first", "first", "second", "draft"]


def test_layer_and_field_names_complete_on_tab(town, user):
    town["roads"].setName("Main roads")
    pause()
    for text in ("Colour main r", " by spee"):
        user.type(text)
        QTest.keyClick(user.dock.request.completer.popup(), Key.Key_Tab)
    assert user.dock.request.toPlainText() == "Colour Main roads by speed_limit"


def test_examples_and_the_layer_list_follow_the_project(user, project, town_files):
    dock = user.dock
    assert "Add a vector layer" in shown_text(dock.welcome)
    for name in ("districts", "buildings", "schools"):
        project.addMapLayer(QgsVectorLayer(str(town_files[name]), name))
    project.addMapLayer(QgsRasterLayer("missing.tif", "relief"))
    project.mapLayersByName("schools")[0].setName("academies")
    pause()

    assert dock.layer_list.list.item(0).text() == "relief · cannot be used"
    click(dock.welcome, "Count academies in each of the districts")
    assert dock.request.toPlainText() == "Count academies in each of the districts"


def test_switching_profile_shows_whether_data_leaves_and_the_observed_protection(user, model_server):
    bar = user.dock.model_bar
    wait_until(lambda: user.dock.status.protection)
    assert "Data stays on this computer" in shown_text(bar)
    assert ("Sandbox on" in shown_text(bar)) == user.dock.status.protection.confined

    notifier.changed.disconnect(user.dock._check_engine)  # the engine has no business with a made-up address
    hosted = ModelProfile("Office", "openai/large", "https://models.invalid/v1", may_write_code=False)
    change_settings(profiles=(*current_settings().profiles, hosted))
    QTest.keyClicks(bar.profiles, "O")
    assert current_settings().profile == hosted
    assert "Data leaves this computer" in shown_text(bar) and "models.invalid" in shown_text(bar)
    assert "only plans" in shown_text(bar)
    notifier.changed.connect(user.dock._check_engine)


def test_the_chosen_layer_stays_chosen_when_another_is_added_above_it(town, user, project):
    layers = user.dock.layer_list.list
    layers.setCurrentItem(layers.findItems("roads", Qt.MatchFlag.MatchExactly)[0])
    added = project.addMapLayer(QgsVectorLayer("Point?crs=EPSG:4326", "wells", "memory"), False)
    project.layerTreeRoot().insertLayer(0, added)
    pause()
    assert (layers.item(0).text(), layers.currentItem().text()) == ("wells", "roads")


def test_a_failed_request_leaves_the_box_once_it_is_asked_again(town, user, model_server):
    model_server.script(Fault(402), MAIN_PLAN)
    card = user.ask(MAIN_REQUEST)
    assert user.dock.request.toPlainText() == MAIN_REQUEST
    click(card, "Ask Again")
    assert user.finish().turn.answer.succeeded and user.dock.request.toPlainText() == ""


def test_diagnostics_reach_the_clipboard(user):
    QApplication.clipboard().clear()
    entries(user.dock.toolbar.options_menu)["Copy Diagnostics"].trigger()
    assert "QGIS" in wait_until(QApplication.clipboard().text)


def test_a_long_chat_shows_its_end_and_more_on_request(user):
    user.dock.conversation.chats.set_current(chat_of(*(Answer(f"r{n}", "unclear", "?") for n in range(100))))
    assert [card.turn.answer.request for card in user.cards()] == [f"r{n}" for n in range(100 - PAGE, 100)]
    user.dock.transcript.older.click()
    assert [card.turn.answer.request for card in user.cards()] == [f"r{n}" for n in range(100 - 2 * PAGE, 100)]


def test_values_read_as_people_write_them():
    assert value_text(0.1 + 0.2) == "0.3"
    assert value_text({"years": [1999, 2004], "open": True}) == "years: (1999, 2004)\nopen: Yes"
    assert value_text([]) == "Empty"
