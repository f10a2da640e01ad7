"""The GeoAI Chat panel."""

from __future__ import annotations

from typing import Optional

from qgis.core import QgsMapLayer
from qgis.gui import QgisInterface, QgsDockWidget
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QHBoxLayout, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.engine_status import EngineStatus
from geoai_qgis.plugin.chat.map_results import MapResults
from geoai_qgis.plugin.chat.project_chats import ProjectChats
from geoai_qgis.plugin.chat.task import Task
from geoai_qgis.plugin.gui.answer_menu import AnswerMenu
from geoai_qgis.plugin.gui.dock_toolbar import DockToolbar
from geoai_qgis.plugin.gui.layer_list import LayerList
from geoai_qgis.plugin.gui.model_bar import ModelBar
from geoai_qgis.plugin.gui.notice import Notice
from geoai_qgis.plugin.gui.parts import IconText, column, discard, tool
from geoai_qgis.plugin.gui.request_box import RequestBox
from geoai_qgis.plugin.gui.transcript import Transcript
from geoai_qgis.plugin.gui.welcome import Welcome
from geoai_qgis.plugin.install import engine_python
from geoai_qgis.plugin.layers import ActiveLayers
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.text import tr


class ChatDock(QgsDockWidget):
    def __init__(self, iface: QgisInterface, chats: ProjectChats) -> None:
        super().__init__("GeoAI Chat")
        self.setObjectName("GeoAIChatDock")
        layers, results = ActiveLayers(chats.project, self), MapResults(chats.project, iface.mapCanvas())
        self.conversation = DockConversation(chats, layers, results)
        self.status = EngineStatus()
        self.setup: Optional[QWidget] = None
        self._sent: list[str] = []
        self._names: Optional[set[str]] = None
        self._problem = ""
        self._awake = False
        self._build(iface)
        self._connect()
        self._show_state()
        self._show_busy()
        self._check_engine()

    def wake(self) -> None:
        """Start the engine. A dock that only came back with QGIS's window leaves that until the user types in it."""
        if not self._awake:
            self._awake = True
            QTimer.singleShot(0, self._check_engine)

    def submit(self, request: str) -> None:
        """Send a request as if it had been typed."""
        request = request.strip()
        if not request:
            return
        self._sent = [*(sent for sent in self._sent if sent != request), request]
        if self.conversation.busy or self.setup is not None:
            self._hand_back(request)
        else:
            self.notice.hide()
            self.conversation.ask(request)

    def ask_about(self, layer: Optional[QgsMapLayer]) -> None:
        """Put the layer in use, and its name in the request."""
        layers = self.conversation.layers
        for entry in layers.entries():
            if layer is not None and entry.id == layer.id():
                if not entry.usable:
                    self.notice.warn(entry.reason)
                    return
                layers.set_active(entry.id, True)
                self.request.set_request(f"{self.request.toPlainText().rstrip()} {entry.title} ".lstrip())

    def widen(self) -> None:
        """To a comfortable width, for its first showing. Qt allows that only once the dock has been laid out."""
        width = max(self.width(), 26 * self.fontMetrics().height())
        self.parentWidget().resizeDocks([self], [width], Qt.Orientation.Horizontal)

    def shut_down(self) -> None:
        notifier.changed.disconnect(self._check_engine)
        self.conversation.stop()
        Task.stop_all()

    def _build(self, iface: QgisInterface) -> None:
        conversation = self.conversation
        self.model_bar = ModelBar(self.status)
        self.toolbar = DockToolbar(conversation, iface, self.model_bar.profiles)
        self.notice = Notice()
        self.welcome = Welcome(conversation.layers)
        self.transcript = Transcript(conversation, AnswerMenu(conversation, iface, self), self.welcome)
        self.layer_list = LayerList(conversation.layers)
        self.branch = IconText(quiet=True)
        self.request = RequestBox(self._earlier_requests, self._known_names)
        self.send = tool("mActionStart", tr("Send (Enter)"), self._send)
        self.stop = tool("mTaskCancel", tr("Stop (Esc)"), conversation.stop)
        entry = QHBoxLayout()
        entry.addWidget(self.request, 1)
        for button in (self.send, self.stop):
            button.setIconSize(iface.iconSize(False))
            entry.addWidget(button, 0, Qt.AlignmentFlag.AlignBottom)
        self._composer = QWidget()
        below = column(self._composer, margin=4)
        below.addWidget(self.layer_list)
        below.addWidget(self.branch)
        below.addLayout(entry)
        below.addWidget(self.model_bar)
        self.setWidget(QWidget())
        self._column = column(self.widget(), spacing=0)
        self._column.addWidget(self.toolbar)
        self._column.addWidget(self.notice)
        self._column.addWidget(self.transcript, 1)
        self._column.addWidget(self._composer)

    def _connect(self) -> None:
        conversation = self.conversation
        conversation.busy_changed.connect(self._show_busy)
        conversation.asked.connect(self._focus_review)
        conversation.handed_back.connect(self._hand_back)
        conversation.warned.connect(self.notice.warn)
        conversation.confirmed.connect(self.notice.confirm)
        conversation.chats.changed.connect(self._show_state)
        conversation.layers.changed.connect(self._forget_names)
        self.welcome.chosen.connect(self._take_example)
        self.transcript.pending.focus_released.connect(self.request.setFocus)
        self.request.textChanged.connect(self.wake)
        self.request.submitted.connect(self._send)
        self.request.escaped.connect(conversation.stop)
        notifier.changed.connect(self._check_engine)

    def _check_engine(self) -> None:
        installed, before = engine_python() is not None, self.setup
        had_focus = self.isAncestorOf(self.window().focusWidget())
        if installed and self.setup is not None:
            discard(self.setup)
            self.setup, self._awake = None, True
        elif not installed and self.setup is None:
            from geoai_qgis.plugin.gui.setup_panel import SetupPanel

            self.setup = SetupPanel()
            self._column.addWidget(self.setup, 1)
            self.status.forget()
        self.transcript.setVisible(installed)
        self._composer.setVisible(installed)
        self.setFocusProxy(self.request if installed else self.setup)
        if had_focus and self.setup is not before:
            self.setFocus()
        if installed and self._awake:
            self.status.refresh()

    def _send(self) -> None:
        if not self.conversation.busy:
            request = self.request.toPlainText()
            self.request.set_request("")
            self.submit(request)

    def _take_example(self, request: str) -> None:
        self.request.set_request(request)
        self.request.setFocus()

    def _hand_back(self, request: str) -> None:
        """If something else has been typed meanwhile, it stays, and Up brings this one back."""
        if not self.request.toPlainText().strip():
            self.request.set_request(request)

    def _show_busy(self) -> None:
        busy = self.conversation.busy
        if self.stop.hasFocus() or self.send.hasFocus():
            self.request.setFocus()
        if busy and self.request.toPlainText() == self.conversation.request:  # it was handed back, then asked again
            self.request.set_request("")
        self.send.setVisible(not busy)
        self.stop.setVisible(busy)

    def _show_state(self) -> None:
        chats = self.conversation.chats
        chat, head = chats.current, chats.current.turn(chats.current.head)
        self.request.setPlaceholderText(tr("Refine the answer, or ask more") if head else tr("Ask about your layers"))
        went_back = head is not None and head is not chat.turns[-1]
        self.branch.setVisible(went_back)
        if head is not None and went_back:
            self.branch.show_text("mActionUndo", tr("Continuing from “{request}”", request=head.answer.request[:80]))
        if chats.problem and chats.problem != self._problem:
            self.notice.warn(chats.problem)
        self._problem = chats.problem
        if head is not None and not head.from_project:
            self.status.refresh()  # the request may have set the model up, or restarted the engine

    def _focus_review(self) -> None:
        """Never while the user is typing: their next Enter would approve something unseen."""
        review = self.transcript.pending.review
        if review is not None and self.isAncestorOf(self.window().focusWidget()) and not self.request.toPlainText():
            review.setFocus()

    def _earlier_requests(self) -> list[str]:
        stored = [turn.answer.request for turn in self.conversation.chats.current.turns if turn.from_project]
        return [*(request for request in stored if request not in self._sent), *self._sent]

    def _known_names(self) -> set[str]:
        if self._names is None:
            used = [entry for entry in self.conversation.layers.entries() if entry.active]
            fields = {field.name for entry in used for field in entry.fields if not field.hidden}
            self._names = fields | {entry.title for entry in used}
        return self._names

    def _forget_names(self) -> None:
        self._names = None
