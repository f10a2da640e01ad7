"""Someone with a stopwatch at the real dock. A scripted server stands in for the model and answers at once."""

from __future__ import annotations

import time
from collections.abc import Iterable
from pathlib import Path

from qgis.core import QgsFeatureRequest, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import Qt, QTimer

from geoai_qgis.plugin.gui.dock import ChatDock
from tests.support.dock import plan
from tests.support.model_server import ModelServer
from tests.support.waiting import pause, wait_until
from tools.dock_driver import DockDriver


class Heartbeat:
    """Notes the longest time for which the main thread's event loop did not turn."""

    def __init__(self) -> None:
        self.longest, self._last = 0.0, time.monotonic()
        self._timer = QTimer()
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start(5)

    def stop(self) -> float:
        self._timer.stop()
        self._beat()
        return self.longest

    def _beat(self) -> None:
        now = time.monotonic()
        self.longest, self._last = max(self.longest, now - self._last), now


class Analyst:
    def __init__(self, dock: ChatDock, model: ModelServer) -> None:
        self._dock, self._model, self._driver = dock, model, DockDriver(dock, patience=900)
        self._readings: list[str] = []
        self._shown = 0.0
        dock.conversation.progressed.connect(self._note_progress)
        dock.conversation.chats.changed.connect(self._note_answer)

    def open(self, paths: Iterable[Path], in_memory: bool = False) -> None:
        """Start afresh on new layers, of which the engine has no copy and no description."""
        project = QgsProject.instance()
        project.clear()
        for path in paths:
            layer = QgsVectorLayer(str(path), path.stem)
            if in_memory:
                layer = layer.materialize(QgsFeatureRequest())
            project.addMapLayer(layer)
        pause(500)

    def ask(self, request: str, steps: Iterable[dict]) -> dict:
        """Send a request and press Run. The moments are those of `time.monotonic`."""
        self._model.default = plan(*steps)
        self._readings, calls, heartbeat = [], self._model.calls, Heartbeat()
        start = time.monotonic()
        self._dock.submit(request)
        review = self._driver.review()
        reviewed = time.monotonic()
        pause(400)  # nobody reads the steps more quickly
        run = time.monotonic()
        if review is not None:
            review.accept.click()
        answer = self._driver.finish().turn.answer
        end = self._shown
        pause(100)
        if answer.status != "ok":
            raise RuntimeError(f"{request}: {answer.status}. {answer.message} {answer.findings}")
        return {
            "start": run,
            "end": end,
            "sent": start,
            "before_run": reviewed - start,
            "stall": heartbeat.stop(),
            "calls": self._model.calls - calls,
            "cached": answer.cached,
            "readings": self._readings,
            "paths": [output.path for output in answer.outputs],
        }

    def see_prompt(self, request: str) -> dict:
        """Send a request as far as the review of its prompt, and decline that."""
        questions = []
        self._dock.conversation.asked.connect(questions.append)
        heartbeat, start = Heartbeat(), time.monotonic()
        self._dock.submit(request)
        wait_until(lambda: questions)
        seconds = time.monotonic() - start
        self._dock.conversation.stop()
        return {"seconds": seconds, "stall": heartbeat.stop(), "prompt": questions[0].subject.text}

    def _note_progress(self, progress) -> None:
        if progress.stage == "describe":
            self._readings.append(progress.text)

    def _note_answer(self) -> None:
        """The chat changes once the answer's layers are in the project."""
        self._shown = time.monotonic()
