"""Message boxes. They take plain text, so a layer's name can never become markup."""

from __future__ import annotations

from typing import Optional

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMessageBox, QWidget

TITLE = "GeoAI Chat"


def confirm(parent: Optional[QWidget], question: str, details: str = "") -> bool:
    buttons = QMessageBox.StandardButton
    box = _box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(buttons.Yes | buttons.No)
    box.setDefaultButton(buttons.No)
    box.setDetailedText(details)
    return bool(box.exec() == buttons.Yes)


def warn(parent: QWidget, text: str) -> None:
    _box(parent, QMessageBox.Icon.Warning, text).exec()


def _box(parent: Optional[QWidget], kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, TITLE, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
