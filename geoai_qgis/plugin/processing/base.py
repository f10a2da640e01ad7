"""What "Ask GeoAI" and saved scripts share: layers go to the engine, and its account goes to the log."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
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
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import PACKAGE
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.plugin.layers import Snapshot
    from geoai_qgis.protocol.answers import Answer
    from geoai_qgis.protocol.commands.base import Command
    from geoai_qgis.protocol.layers import Project

ICON = str(PACKAGE / "icon.svg")
Values = Mapping[str, Any]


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
        import tempfile
        from dataclasses import replace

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
        from geoai_qgis.plugin.processing.log import LoggingHost

        if self._refusal:
            raise QgsProcessingException(self._refusal)
        feedback = feedback or QgsProcessingFeedback()
        host = LoggingHost(feedback, self._snapshot, self.parameterAsBoolean(values, "ALLOW_UNCONFINED", context))
        try:
            answer = self._client.call(self._command, host)
            host.log(answer)
            if not answer.succeeded:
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
