"""Uses the dock as a person does, through its widgets. For the demonstration, the screenshots and the tests."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAbstractButton, QAction, QLabel, QMenu, QWidget

from tests.support.waiting import pause, wait_until

if TYPE_CHECKING:
    from geoai_qgis.plugin.gui.answer_card import AnswerCard
    from geoai_qgis.plugin.gui.dock import ChatDock
    from geoai_qgis.plugin.gui.reviews import Review


class DockDriver:
    def __init__(self, dock: ChatDock, patience: float = 240) -> None:
        self.dock = dock
        self._patience = patience

    def type(self, text: str) -> None:
        """QTest can only press the keys of plain ASCII, so other text is pasted."""
        self.dock.request.setFocus()
        if text.isascii():
            QTest.keyClicks(self.dock.request, text)
        else:
            self.dock.request.insertPlainText(text)

    def press(self, key: Qt.Key) -> None:
        QTest.keyClick(self.dock.request, key)

    def send(self, request: str) -> None:
        self.dock.request.clear()
        self.type(request)
        self.press(Qt.Key.Key_Return)

    def review(self) -> Any:
        """Wait for the next question; None if the request ends without one."""
        pending = self.dock.transcript.pending
        wait_until(lambda: pending.review is not None or not self.dock.conversation.busy, self._patience)
        return pending.review

    def finish(self, seen: Callable[[Review], object] = id) -> AnswerCard:
        """Accept every question, and give the answer's card."""
        while (review := self.review()) is not None:
            seen(review)
            review.accept.click()
        return self.cards()[-1]

    def ask(self, request: str) -> AnswerCard:
        self.send(request)
        return self.finish()

    def cards(self) -> list[AnswerCard]:
        wait_until(self.dock.transcript.is_up_to_date)
        pause()
        return self.dock.transcript.cards()

    def new_chat(self) -> None:
        click(self.dock.toolbar, "New Chat")


def click(parent: QWidget, name: str) -> None:
    """Press the one visible button of that name."""
    buttons = [button for button in parent.findChildren(QAbstractButton) if button.isVisibleTo(parent)]
    (button,) = [button for button in buttons if name in (button.text(), button.accessibleName())]
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def entries(menu: QMenu) -> dict[str, QAction]:
    menu.aboutToShow.emit()
    return {action.text(): action for action in menu.actions() if action.text()}


def shown_text(parent: QWidget) -> str:
    labels = [label.text() for label in parent.findChildren(QLabel) if label.isVisibleTo(parent)]
    return "\n".join(filter(None, labels)).replace("\u200b", "")
