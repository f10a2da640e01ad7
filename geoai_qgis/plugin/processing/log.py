"""The progress and the account of a run, in Processing's log."""

from __future__ import annotations

from qgis.core import QgsProcessingFeedback

from geoai_qgis.plugin.layers import Snapshot
from geoai_qgis.protocol.account import finding_line, step_line
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.host import Host, Outgoing, Progress, Proposal
from geoai_qgis.protocol.layers import RowsWanted, Source
from geoai_qgis.protocol.text import tr

#: The percentages of the progress bar that each stage spans.
_SPANS = {"setup": (0, 5), "describe": (5, 10), "model": (10, 15), "check": (15, 20), "run": (20, 80), "save": (80, 90)}


class LoggingHost(Host):
    """Nobody can be asked during a Processing run, so what the dock would show for review goes to the log."""

    def __init__(self, feedback: QgsProcessingFeedback, snapshot: Snapshot, unconfined: bool) -> None:
        super().__init__()
        self._feedback, self._snapshot, self._unconfined = feedback, snapshot, unconfined
        self._text = ""

    def check_stop(self) -> None:
        if self._feedback.isCanceled():
            self.stop.set()
        super().check_stop()

    def progress(self, progress: Progress) -> None:
        start, end = _SPANS[progress.stage]
        self._feedback.setProgress(start + (end - start) * (progress.fraction or 0))
        if progress.text != self._text:
            self._text = progress.text
            self._feedback.setProgressText(progress.text)

    def review_prompt(self, outgoing: Outgoing) -> None:
        self._feedback.pushInfo(tr("Asking {model} at {place}", model=outgoing.model, place=outgoing.destination))

    def allow_unconfined(self, proposal: Proposal) -> bool:
        advice = tr("If you trust this code, tick the advanced parameter that lets it run anyway.")
        self._feedback.pushWarning(proposal.reason if self._unconfined else f"{proposal.reason} {advice}")
        return self._unconfined

    def fetch_rows(self, wanted: RowsWanted) -> Source:
        return self._snapshot.fetch_rows(wanted, self)

    def log(self, answer: Answer) -> None:
        for step in answer.steps:
            self._feedback.pushInfo(step_line(step))
        for finding in answer.findings:
            push = self._feedback.pushWarning if finding.severity == "doubt" else self._feedback.pushInfo
            push(finding_line(finding))
