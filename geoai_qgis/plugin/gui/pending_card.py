"""The request under way: its stage, the reply as it arrives, and any question for the user."""

from __future__ import annotations

from typing import Optional

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QTextCursor
from qgis.PyQt.QtWidgets import QProgressBar, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.task import Question
from geoai_qgis.plugin.gui.code_view import TextView
from geoai_qgis.plugin.gui.parts import Bubble, Text, column, discard
from geoai_qgis.plugin.gui.reviews import Review, review_for
from geoai_qgis.protocol.host import Progress
from geoai_qgis.protocol.text import tr


class PendingCard(QWidget):
    focus_released = pyqtSignal()

    def __init__(self, conversation: DockConversation) -> None:
        super().__init__()
        self._conversation = conversation
        self._reply_ended = False
        self.review: Optional[Review] = None
        self._request = Bubble()
        self.stage = Text(quiet=True)
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedHeight(self.fontMetrics().height() // 2)
        self._bar.setAccessibleName(tr("Progress"))
        self.reply = TextView("", tr("The model's reply"), lines=6)
        self._working = QWidget()
        working = column(self._working)
        for widget in (self.stage, self._bar, self.reply):
            working.addWidget(widget)
        self._column = column(self, spacing=6)
        self._column.addWidget(self._request)
        self._column.addWidget(self._working)
        conversation.busy_changed.connect(self._reset)
        conversation.progressed.connect(self._show_progress)
        conversation.streamed.connect(self._show_reply)
        conversation.recorded.connect(self._end_reply)
        conversation.asked.connect(self._show_question)
        self._reset()

    def _reset(self) -> None:
        self._close_review()
        self._request.label.setText(self._conversation.request)
        self.reply.clear()
        self.reply.hide()
        self._show_progress(Progress("setup", tr("Starting…")))
        self.setVisible(self._conversation.busy)

    def _show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.text)
        self._bar.setRange(0, 0 if progress.fraction is None else 1000)
        self._bar.setValue(round(1000 * (progress.fraction or 0)))

    def _show_reply(self, text: str) -> None:
        if self._reply_ended:
            self.reply.clear()
            self._reply_ended = False
        self.reply.moveCursor(QTextCursor.MoveOperation.End)
        self.reply.insertPlainText(text)
        self.reply.show()

    def _end_reply(self) -> None:
        self._reply_ended = True

    def _show_question(self, question: Question) -> None:
        def reply(value: object, switch_off: str) -> None:
            self._close_review()
            self._conversation.reply(question, value, switch_off)

        self._close_review()
        self.review = review_for(question, self._conversation.request, reply, self._conversation.stop)
        self._working.hide()
        self._column.addWidget(self.review)
        self.review.show()

    def _close_review(self) -> None:
        if self.review is not None:
            if self.review.isAncestorOf(self.window().focusWidget()):
                self.focus_released.emit()
            discard(self.review)
        self.review = None
        self._working.show()
