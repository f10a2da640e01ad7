"""Where requests are typed: Enter sends, Up recalls, and names complete."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from qgis.PyQt.QtCore import QStringListModel, Qt, pyqtSignal
from qgis.PyQt.QtGui import QKeyEvent, QTextCursor
from qgis.PyQt.QtWidgets import QCompleter

from geoai_qgis.plugin.gui.code_view import GrowingBox
from geoai_qgis.protocol.text import tr

Key = Qt.Key
Move = QTextCursor.MoveOperation


class RequestBox(GrowingBox):
    submitted = pyqtSignal()
    escaped = pyqtSignal()

    def __init__(self, earlier: Callable[[], list[str]], names: Callable[[], Iterable[str]]) -> None:
        super().__init__(tr("Request"), lines=6)
        self._earlier = earlier
        self._names = names
        self._back = 0  # how many requests Up has gone back
        self._draft = ""
        self._typed = ""  # the part of a name that a completion replaces
        self._matches = QStringListModel(self)
        self.completer = QCompleter(self._matches, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated[str].connect(self._complete)

    def set_request(self, text: str) -> None:
        self._back = 0
        self._show(text)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While names are offered, Tab takes one."""
        return not self.completer.popup().isVisible() and super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, popup = event.key(), self.completer.popup()
        enter = key in (Key.Key_Return, Key.Key_Enter)
        if popup.isVisible():
            chosen = popup.currentIndex().data() if popup.selectionModel().hasSelection() else None
            # Enter takes a name only once the user has picked it, so a request that ends in "road" is sent as typed.
            if key == Key.Key_Tab or (enter and chosen):
                self._complete(chosen or self._matches.stringList()[0])
                return
            if enter or key == Key.Key_Escape:
                popup.hide()
                if not enter:
                    return
        if enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.submitted.emit()
        elif key == Key.Key_Escape:
            self.escaped.emit()
        elif key == Key.Key_Up and (self._shows_recalled() or not self.textCursor().movePosition(Move.Up)):
            self._recall(1)
        elif key == Key.Key_Down and (self._shows_recalled() or not self.textCursor().movePosition(Move.Down)):
            self._recall(-1)
        else:
            super().keyPressEvent(event)
            if event.text():
                self._offer_names()
            else:
                popup.hide()

    def _shows_recalled(self) -> bool:
        return self._back > 0 and not self.document().isModified() and self.textCursor().atEnd()

    def _recall(self, step: int) -> None:
        earlier = self._earlier()
        if not 0 <= self._back + step <= len(earlier):
            return
        if self._back == 0:
            self._draft = self.toPlainText()
        self._back += step
        self._show(earlier[-self._back] if self._back else self._draft)

    def _show(self, text: str) -> None:
        self.setPlainText(text)
        self.document().setModified(False)
        self.moveCursor(Move.End)

    def _offer_names(self) -> None:
        cursor = self.textCursor()
        cursor.movePosition(Move.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        self._typed, matches = completions(cursor.selectedText(), self._names())
        popup = self.completer.popup()
        if not matches:
            popup.hide()
            return
        self._matches.setStringList(matches)
        place = self.cursorRect()
        place.setWidth(popup.sizeHintForColumn(0) + 4 * self.fontMetrics().height())
        self.completer.complete(place)
        popup.selectionModel().clear()

    def _complete(self, name: str) -> None:
        self.completer.popup().hide()
        cursor = self.textCursor()
        cursor.movePosition(Move.Left, QTextCursor.MoveMode.KeepAnchor, len(self._typed))
        cursor.insertText(name)


def completions(before: str, names: Iterable[str]) -> tuple[str, list[str]]:
    """The longest ending of the text that begins some names, and those names. It may span words."""
    known = sorted(set(names), key=str.casefold)
    recent = before[-60:]
    for word in re.finditer(r"(?<!\w)\w", recent):
        typed = recent[word.start() :]
        start = typed.casefold()
        matches = [name for name in known if name.casefold().startswith(start) and name.casefold() != start]
        if len(typed) >= 3 and matches:
            return typed, matches[:20]
    return "", []
