"""Replying to modal dialogs as a user would."""

from contextlib import contextmanager

from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMessageBox


@contextmanager
def answering(*replies):
    """A text for a name or a file, and True or False for a question. Yields what was asked, which must be all."""
    waiting, asked, timer = list(replies), [], QTimer()

    def reply():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            asked.append(dialog.text())
            agreed = waiting.pop(0) if waiting else False
            choice = dialog.button(QMessageBox.StandardButton.Yes if agreed else QMessageBox.StandardButton.No)
            (choice or dialog.button(QMessageBox.StandardButton.Ok)).click()
        elif isinstance(dialog, (QInputDialog, QFileDialog)):
            asked.append(dialog.windowTitle())
            if not waiting:
                dialog.reject()
                return
            dialog.findChild(QLineEdit).setText(str(waiting.pop(0)))
            dialog.accept()

    timer.timeout.connect(reply)
    timer.start(20)
    try:
        yield asked
    finally:
        timer.stop()
    assert len(asked) == len(replies), asked
