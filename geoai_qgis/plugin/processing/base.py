"""What "Ask GeoAI" and saved scripts share: layers go to the engine, and its account goes to the log."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingUtils,
)
from qgis.PyQt.QtGui import QIcon

from geoai_qgis import __version__
from geoai_qgis.protocol.account import finding_line, step_line
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import PACKAGE
from geoai_qgis.protocol.host import Host, Outgoing, Progress, Proposal
from geoai_qgis.protocol.layers import Project, RowsWanted, Source
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.plugin.layers import Snapshot

ICON = str(PACKAGE / "icon.svg")
Values = Mapping[str, Any]

#: The percentages of the progress bar that each stage spans.
_SPANS = {"setup": (0, 5), "describe": (5, 10), "model": (10, 15), "check": (15, 20), "run": (20, 80), "save": (80, 90)}


class EngineAlgorithm(QgsProcessingAlgorithm):
    geoai_version = __version__

    def snapshot(self, values: Values, context: QgsProcessingContext) -> Snapshot:
        """The input layers. This and `command` run on the main thread."""
        raise NotImplementedError

    def command(
        self, values: Values, context: QgsProcessingContext, snapshot: Snapshot, project: Project
    ) -> Command[Answer]:
        raise NotImplementedError

    def deliver(
        self, answer: Answer, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        """The algorithm's outputs, from an answer that has a result."""
        raise NotImplementedError

    def why_failed(self, answer: Answer, snapshot: Snapshot) -> str:
        return answer.message

    def createInstance(self) -> EngineAlgorithm:
        return type(self)()

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def declare_common(self) -> None:
        text = tr("Run the code even if this computer's sandbox fails its self-test")
        self.add_advanced(QgsProcessingParameterBoolean("ALLOW_UNCONFINED", text, defaultValue=False))
        self.addOutput(QgsProcessingOutputString("STATUS", tr("Status (ok or needs_review)")))

    def add_advanced(self, parameter: QgsProcessingParameterDefinition) -> None:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        self.addParameter(parameter)

    def prepareAlgorithm(self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> bool:
        from geoai_qgis.plugin.client import shared_client

        self._refusal = ""
        try:
            self._snapshot = self.snapshot(values, context)
            self._folder = tempfile.TemporaryDirectory(prefix="geoai-", dir=QgsProcessingUtils.tempFolder())
            project = replace(self._snapshot.project, workspace=self._folder.name, results=self._folder.name)
            self._command = self.command(values, context, self._snapshot, project)
            self._client = shared_client()
        except (GeoAIError, OSError) as error:
            self._refusal = str(error)  # raised from here, it would reach callers as "There were errors"
        return True

    def processAlgorithm(
        self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        if self._refusal:
            raise QgsProcessingException(self._refusal)
        feedback = feedback or QgsProcessingFeedback()
        host = _LoggingHost(feedback, self._snapshot, self.parameterAsBoolean(values, "ALLOW_UNCONFINED", context))
        try:
            answer = self._client.call(self._command, host)
            _log(answer, feedback)
            if answer.status not in ("ok", "needs_review"):
                raise GeoAIError(self.why_failed(answer, self._snapshot))
            results = self.deliver(answer, values, context, feedback)
        except (GeoAIError, OSError) as error:
            if feedback.isCanceled():
                return {}
            raise QgsProcessingException(str(error)) from None
        finally:
            self._snapshot.close()
            with suppress(OSError):  # Windows refuses while a file is open; QGIS empties the folder when it ends
                self._folder.cleanup()
        feedback.setProgress(100)
        return {**results, "STATUS": answer.status}


def _log(answer: Answer, feedback: QgsProcessingFeedback) -> None:
    for step in answer.steps:
        feedback.pushInfo(step_line(step))
    for finding in answer.findings:
        (feedback.pushWarning if finding.severity == "doubt" else feedback.pushInfo)(finding_line(finding))


class _LoggingHost(Host):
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
