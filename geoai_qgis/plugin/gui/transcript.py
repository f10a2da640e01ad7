"""The scrolling list of requests and answers."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QPalette
from qgis.PyQt.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.gui.answer_card import AnswerCard
from geoai_qgis.plugin.gui.answer_menu import AnswerMenu
from geoai_qgis.plugin.gui.parts import column, discard, tool
from geoai_qgis.plugin.gui.pending_card import PendingCard
from geoai_qgis.protocol.text import tr

#: Laying out more cards than this at once would be felt, so older ones wait behind a button.
PAGE = 15


class Transcript(QScrollArea):
    def __init__(self, conversation: DockConversation, menu: AnswerMenu, welcome: QWidget) -> None:
        super().__init__()
        self._conversation = conversation
        self._menu = menu
        self._welcome = welcome
        self._cards: dict[str, AnswerCard] = {}
        self._most = PAGE
        self._following = True
        self.pending = PendingCard(conversation)
        self.older = tool("mActionArrowUp", tr("Show Earlier Answers"), self._show_older, labelled=True)
        self._list = QVBoxLayout()
        self._list.setSpacing(12)
        content = QWidget()
        layout = column(content, margin=6, spacing=12)
        layout.addWidget(welcome)
        layout.addWidget(self.older)
        layout.addLayout(self._list)
        layout.addWidget(self.pending)
        layout.addStretch(1)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(tr("Conversation"))
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._sync)
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(self._follow)
        bar.actionTriggered.connect(self._scrolled)
        conversation.chats.changed.connect(self._later.start)
        conversation.results.changed.connect(self._later.start)
        conversation.busy_changed.connect(self._to_end)
        conversation.asked.connect(self._to_end)
        self._sync()

    def cards(self) -> list[AnswerCard]:
        return [self._list.itemAt(index).widget() for index in range(self._list.count())]

    def is_up_to_date(self) -> bool:
        return not self._later.isActive()

    def _sync(self) -> None:
        """Make one missing card, the newest first, and come back for the rest: the window stays live meanwhile."""
        conversation = self._conversation
        turns = conversation.chats.current.turns
        shown = {turn.id: turn for turn in turns[-self._most :]}
        self._welcome.setVisible(not turns and not conversation.busy)
        self.older.setVisible(len(turns) > self._most)
        for turn_id in self._cards.keys() - shown.keys():
            self._drop(turn_id)
        for turn in reversed(shown.values()):
            card, undoable = self._cards.get(turn.id), conversation.results.can_undo(turn)
            if card is None or card.turn != turn or card.undoable != undoable:
                if card is not None:
                    self._drop(turn.id)
                self._cards[turn.id] = card = AnswerCard(turn, conversation, self._menu, undoable=undoable)
                self._list.insertWidget([key for key in shown if key in self._cards].index(turn.id), card)
                self._later.start()
                return
        if not turns:
            self._most = PAGE
        self._order_tabs()

    def _order_tabs(self) -> None:
        """Qt puts new widgets last in the Tab order; these belong where they stand."""
        previous = self
        for part in (self._welcome, self.older, *self.cards(), self.pending):
            for widget in (part, *part.findChildren(QWidget)):
                if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy() and not widget.isWindow():
                    QWidget.setTabOrder(previous, widget)
                    previous = widget

    def _drop(self, turn_id: str) -> None:
        card = self._cards.pop(turn_id)
        self._list.removeWidget(card)
        discard(card)

    def _show_older(self) -> None:
        self._most += PAGE
        self._following = False
        self._sync()

    def _to_end(self) -> None:
        self._following = self._following or self._conversation.busy
        self._follow()
        self._later.start()

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        self._following = bar.sliderPosition() >= bar.maximum()

    def _follow(self) -> None:
        if self._following:
            bar = self.verticalScrollBar()
            bar.setValue(0 if self._welcome.isVisible() else bar.maximum())
