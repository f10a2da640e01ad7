"""The dock's side of a conversation: one request at a time goes to the engine, and its answer goes on the map."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Optional

from qgis.PyQt.QtCore import QObject, pyqtSignal

from geoai_qgis.plugin.chat.commands import Work, asking, keeping_example, rerunning
from geoai_qgis.plugin.chat.map_results import MapResults
from geoai_qgis.plugin.chat.project_chats import ProjectChats
from geoai_qgis.plugin.chat.task import Question, Task
from geoai_qgis.plugin.chat.turns import Turn
from geoai_qgis.plugin.layers import ActiveLayers
from geoai_qgis.plugin.preferences import change_settings
from geoai_qgis.protocol.answers import Answer, Exchange
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.text import tr


class DockConversation(QObject):
    busy_changed = pyqtSignal()
    progressed = pyqtSignal(object)
    streamed = pyqtSignal(str)
    asked = pyqtSignal(object)
    recorded = pyqtSignal()
    handed_back = pyqtSignal(str)  # a request that got no answer, so that it need not be typed again
    warned = pyqtSignal(str)
    confirmed = pyqtSignal(str)

    def __init__(self, chats: ProjectChats, layers: ActiveLayers, results: MapResults) -> None:
        super().__init__()
        self.chats = chats
        self.layers = layers
        self.results = results
        self.request = ""  # the one under way
        self.log: list[tuple[datetime, Exchange]] = []
        self._typed = False
        self._task: Optional[Task] = None
        chats.interrupted.connect(self.stop)
        chats.interrupted.connect(results.forget_undo)
        results.warned.connect(self.warned)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def ask(self, request: str) -> None:
        self._ask(request, self.chats.current.head, typed=True)

    def ask_again(self, turn: Turn) -> None:
        """Put the same request to the model, past the cache."""
        self._ask(turn.answer.request, turn.parent, replacing=turn, again=True)

    def take_reading(self, turn: Turn, request: str) -> None:
        """Correct an answer with the other reading that one of its findings offers."""
        self._ask(request, turn.id, replacing=turn)

    def run_again(self, turn: Turn) -> None:
        """Run an answer's code on today's data, with no model. It is shown first, and can be edited."""
        self._start(turn.answer.request, turn.parent, lambda: rerunning(turn, self.chats), turn)

    def go_back(self, turn: Turn) -> None:
        """Make the next request continue from this answer, and put its result back if it was replaced."""
        if not self.busy:
            self._set_head(turn)

    def add_example(self, turn: Turn) -> None:
        try:
            work = keeping_example(turn, self.chats)
        except GeoAIError as error:
            self.warned.emit(str(error))
            return
        task = Task(work.call, work.fetch_rows)
        task.succeeded.connect(lambda: self.confirmed.emit(tr("Similar requests will now get this as an example.")))
        task.failed.connect(lambda error: self.warned.emit(str(error)))
        task.start()

    def reply(self, question: Question, value: object, switch_off: str = "") -> None:
        question.reply(value)
        if switch_off:
            self.switch_review(switch_off, False)

    def switch_review(self, setting: str, on: bool) -> None:
        try:
            change_settings(**{setting: on})
        except GeoAIError as error:
            self.warned.emit(str(error))

    def stop(self) -> None:
        if self._task is not None:
            self._task.stop()
            self._finish(hand_back=True)

    def _ask(
        self, request: str, parent: str, *, replacing: Optional[Turn] = None, again: bool = False, typed: bool = False
    ) -> None:
        history = self.chats.current.leading_to(parent)
        self._start(request, parent, lambda: asking(request, history, self.layers, self.chats, again), replacing, typed)

    def _start(
        self, request: str, parent: str, prepare: Callable[[], Work], replacing: Optional[Turn], typed: bool = False
    ) -> None:
        if self.busy:
            self.warned.emit(tr("Wait for the request under way, or stop it."))
            return
        try:
            work = prepare()
        except GeoAIError as error:
            self.warned.emit(str(error))
            if typed:
                self.handed_back.emit(request)
            return
        self._task = task = Task(work.call, work.fetch_rows)
        task.progressed.connect(self.progressed)
        task.streamed.connect(self.streamed)
        task.asked.connect(self.asked)
        task.recorded.connect(self._record)
        task.succeeded.connect(lambda answer: self._answered(answer, parent, replacing))
        task.failed.connect(lambda error: self._failed(error, parent, replacing))
        self.request, self._typed, self.chats.busy = request, typed, True
        task.start()
        self.busy_changed.emit()

    def _record(self, exchange: Exchange) -> None:
        self.log.append((datetime.now(), exchange))
        self.recorded.emit()

    def _failed(self, error: GeoAIError, parent: str, replacing: Optional[Turn]) -> None:
        if isinstance(error, Stopped):
            self._finish(hand_back=True)
        else:
            self._answered(Answer(self.request, "failed", str(error)), parent, replacing)

    def _answered(self, answer: Answer, parent: str, replacing: Optional[Turn]) -> None:
        self._finish(hand_back=answer.status == "failed" and answer.program is None)
        if answer.relation == "corrects" and not (replacing and replacing.answer.succeeded):
            replacing = self.chats.current.last_result(parent)
        turn_id = uuid.uuid4().hex[:12]
        turn = Turn(turn_id, answer, parent, result=replacing.result if replacing else turn_id)
        if turn.answer.succeeded:
            self.chats.mark_reviewed(turn)
        elif replacing:
            # The answer that was to be replaced stays, so it stays in the history too.
            # If its code came from the project file, the attempt may have failed before that code was shown.
            parent = replacing.id if replacing.answer.succeeded and parent == replacing.parent else parent
            turn = replace(turn, parent=parent, from_project=replacing.from_project)
        self.chats.current = self.chats.current.added(turn)
        self._set_head(turn)

    def _set_head(self, turn: Turn) -> None:
        chat = self.results.show(self.chats.current, turn) if turn.answer.succeeded else self.chats.current
        self.chats.set_current(replace(chat, head=turn.id))

    def _finish(self, *, hand_back: bool) -> None:
        request = self.request
        self._task, self.request, self.chats.busy = None, "", False
        self.busy_changed.emit()
        if hand_back and self._typed:
            self.handed_back.emit(request)
