"""Waiting for the engine behind a progress dialog, while QGIS goes on drawing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Optional, TypeVar, cast

from qgis.PyQt.QtCore import QEventLoop, Qt
from qgis.PyQt.QtWidgets import QLabel, QProgressDialog, QWidget

from geoai_qgis.plugin.chat.task import FetchRows, Question, Task
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.gui.messages import TITLE, confirm
from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.text import tr

R = TypeVar("R")


def call(command: Command[R], text: str, parent: Optional[QWidget], fetch_rows: Optional[FetchRows] = None) -> R:
    client = shared_client()
    return wait(lambda host: client.call(command, host), text, parent, fetch_rows)


def wait(work: Callable[[Host], R], text: str, parent: Optional[QWidget], fetch_rows: Optional[FetchRows] = None) -> R:
    """The result of `work`, done on another thread. Raises its error, or `Stopped` if the user cancels."""
    dialog, label = QProgressDialog("", tr("Cancel"), 0, 0, parent), QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    dialog.setLabel(label)
    dialog.setWindowTitle(TITLE)
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    loop, task = QEventLoop(), Task(work, fetch_rows)
    outcomes: list[Any] = [Stopped(tr("Stopped."))]

    def end(outcome: object) -> None:
        outcomes.append(outcome)
        loop.quit()

    task.succeeded.connect(end)
    task.failed.connect(end)
    task.progressed.connect(lambda progress: label.setText(f"{text}\n{progress.text}"))
    task.asked.connect(lambda question: question.reply(decide(question, dialog)))
    dialog.canceled.connect(loop.quit)
    dialog.show()
    task.start()
    loop.exec()
    task.stop()
    dialog.hide()
    dialog.deleteLater()
    if isinstance(outcomes[-1], GeoAIError):
        raise outcomes[-1]
    return cast(R, outcomes[-1])


def decide(question: Question, parent: QWidget) -> object:
    """The user's reply, where there is no dock to show the question in."""
    if question.kind == "overwrite":
        return confirm(parent, tr("{path} exists. Replace it?", path=question.subject))
    if question.kind == "unconfined":
        text = tr("{reason}\n\nRun this code anyway?", reason=question.subject.reason)
        return confirm(parent, text, question.subject.program.code)
    return question.subject.program.code  # the user has just asked for this very code to run
