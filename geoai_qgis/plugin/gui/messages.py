"""Dialogs that wait for a reply. They take plain text, so a layer's name can never become markup."""

from __future__ import annotations

from pathlib import Path
from typing import Optional

from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFileDialog, QMessageBox, QWidget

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


def file_to_save(parent: Optional[QWidget], title: str, name: str, *options: QFileDialog.Option) -> Optional[Path]:
    """A path that gets the suffix of `name` if the user gives it none. None if they cancel."""
    suffix = Path(name).suffix
    dialog = QFileDialog(parent, title, QgsProject.instance().homePath() or str(Path.home()), f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    for option in options:
        dialog.setOption(option)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def _box(parent: Optional[QWidget], kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, TITLE, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
