"""A line that shows one piece of background work: its progress, a way to cancel it, and how it ended."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Optional

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from geoai_qgis.plugin.chat.task import Task
from geoai_qgis.plugin.gui.parts import IconText, button, column
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.text import tr


class Activity(QWidget):
    busy_changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._tasks: list[Task] = []  # at most one; a list, so that it can be reached once the widget is gone
        self._finish: Callable[[Any], str] = str
        self._tick = True
        self._line = IconText()
        self._bar = QProgressBar()
        self._bar.setAccessibleName(tr("Progress"))
        self.cancel_button = button(tr("Cancel"), self.cancel)
        self._meter = QWidget()
        meter = QHBoxLayout(self._meter)
        meter.setContentsMargins(0, 0, 0, 0)
        meter.addWidget(self._bar, 1)
        meter.addWidget(self.cancel_button)
        layout = column(self)
        layout.addWidget(self._line)
        layout.addWidget(self._meter)
        self.destroyed.connect(partial(_stop, self._tasks))
        self.say("")

    @property
    def running(self) -> bool:
        return bool(self._tasks)

    @property
    def text(self) -> str:
        return str(self._line.label.text())

    def run(self, text: str, work: Callable[[Host], Any], finish: Callable[[Any], str], tick: bool = True) -> None:
        """Start `work` in place of any other. `finish` turns its result into words, shown with a `tick` or as news."""
        self.say(text, "mActionRefresh")
        task, self._finish, self._tick = Task(work), finish, tick
        self._tasks.append(task)
        task.progressed.connect(self._progress)
        task.succeeded.connect(self._succeeded)
        task.failed.connect(self.fail)
        self._bar.setRange(0, 0)
        self.cancel_button.show()
        self._meter.show()
        self.busy_changed.emit()
        task.start()

    def say(self, text: str, icon_name: str = "mIconInfo") -> None:
        """Show words instead of any work under way."""
        _stop(self._tasks)
        self._line.show_text(icon_name, text)
        self.setHidden(not text)
        self._meter.hide()
        self.busy_changed.emit()

    def fail(self, error: Exception) -> None:
        self.say(str(error), "mIconWarning")

    def cancel(self) -> None:
        self.say(tr("Cancelled."))

    def _progress(self, progress: Progress) -> None:
        self._line.label.setText(progress.text)
        self._bar.setRange(0, 0 if progress.fraction is None else 100)
        self._bar.setValue(round(100 * (progress.fraction or 0)))

    def _succeeded(self, result: Any) -> None:
        self.say(self._finish(result), "mIconSuccess" if self._tick else "mIconInfo")


def _stop(tasks: list[Task], _gone: Optional[object] = None) -> None:
    while tasks:
        tasks.pop().stop()
