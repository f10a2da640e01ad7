"""Work that waits for the engine on its own thread, and the questions it puts to the user meanwhile."""

from __future__ import annotations

import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Optional

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal

from geoai_qgis.protocol.answers import Exchange
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host, Outgoing, Progress, Proposal
from geoai_qgis.protocol.layers import RowsWanted, Source
from geoai_qgis.protocol.text import tr

FetchRows = Callable[[RowsWanted, Host], Source]
QuestionKind = Literal["send", "run", "unconfined", "overwrite"]


@dataclass
class Question:
    """The work waits until this gets a reply, or until it is stopped."""

    kind: QuestionKind
    subject: Any  # an `Outgoing`, a `Proposal` or a path
    value: Any = None
    answered: threading.Event = field(default_factory=threading.Event)

    def reply(self, value: Any) -> None:
        self.value = value
        self.answered.set()


class Task(QObject):
    """Its signals arrive on the main thread.

    It is no `QgsTask`: a review can stay open for hours, and would hold one of the few threads that draw the map.
    """

    progressed = pyqtSignal(object)
    streamed = pyqtSignal(str)
    recorded = pyqtSignal(object)
    asked = pyqtSignal(object)
    succeeded = pyqtSignal(object)
    failed = pyqtSignal(object)  # with a GeoAIError
    _posted = pyqtSignal(str, object)

    _running: set[Task] = set()  # noqa: RUF012 (keeps each task alive until the main thread has seen its end)

    def __init__(self, work: Callable[[Host], Any], fetch_rows: Optional[FetchRows] = None) -> None:
        super().__init__()
        self._work = work
        self._host = _TaskHost(self._posted.emit, fetch_rows)
        self._thread = threading.Thread(target=self._run, name="GeoAI Chat", daemon=True)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        self._running.add(self)
        self._thread.start()

    def stop(self) -> None:
        """From now on only `recorded` is emitted: what was sent belongs in the log even so."""
        self._host.stop.set()

    @classmethod
    def stop_all(cls) -> None:
        """Also waits a moment, so that no thread reads a layer while QGIS shuts down."""
        for task in cls._running:
            task.stop()
        for task in cls._running:
            task._thread.join(1)

    def _run(self) -> None:
        try:
            outcome = "succeeded", self._work(self._host)
        except GeoAIError as error:
            outcome = "failed", error
        except Exception as error:
            QgsMessageLog.logMessage(traceback.format_exc(), "GeoAI Chat", Qgis.MessageLevel.Critical)
            message = tr("Something unexpected went wrong: {error}. QGIS's log has the details.", error=repr(error))
            outcome = "failed", GeoAIError(message)
        self._posted.emit(*outcome)

    def _deliver(self, signal: str, value: object) -> None:
        if signal in ("succeeded", "failed"):
            self._thread.join()
            self._running.discard(self)
        if signal == "recorded" or not self._host.stop.is_set():
            getattr(self, signal).emit(value)


class _TaskHost(Host):
    def __init__(self, post: Callable[[str, object], None], fetch_rows: Optional[FetchRows]) -> None:
        super().__init__()
        self._post = post
        self._fetch_rows = fetch_rows

    def progress(self, progress: Progress) -> None:
        self._post("progressed", progress)

    def stream(self, text: str) -> None:
        self._post("streamed", text)

    def record(self, exchange: Exchange) -> None:
        self._post("recorded", exchange)

    def review_prompt(self, outgoing: Outgoing) -> None:
        self._ask("send", outgoing)

    def review_program(self, proposal: Proposal) -> str:
        return self._ask("run", proposal)

    def allow_unconfined(self, proposal: Proposal) -> bool:
        return self._ask("unconfined", proposal)

    def allow_overwrite(self, path: str) -> bool:
        return self._ask("overwrite", path)

    def fetch_rows(self, wanted: RowsWanted) -> Source:
        return self._fetch_rows(wanted, self) if self._fetch_rows else super().fetch_rows(wanted)

    def _ask(self, kind: QuestionKind, subject: object) -> Any:
        question = Question(kind, subject)
        self._post("asked", question)
        while not question.answered.wait(0.05):
            self.check_stop()
        self.check_stop()
        return question.value
