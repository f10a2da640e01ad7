"""The "Ask GeoAI" algorithm: layers and a request in, a layer out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterString,
)

from geoai_qgis.plugin.processing.base import EngineAlgorithm, Values
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.plugin.layers import Snapshot
    from geoai_qgis.protocol.answers import Answer
    from geoai_qgis.protocol.commands.base import Command
    from geoai_qgis.protocol.layers import Project


class AskAlgorithm(EngineAlgorithm):
    def name(self) -> str:
        return "ask"

    def displayName(self) -> str:
        return tr("Ask GeoAI")

    def shortHelpString(self) -> str:
        return tr(
            "Answers a request in plain words from the layers you choose, with the model and the privacy level "
            "set in the GeoAI Chat options.\n"
            "Nothing is shown for review here: the request is sent at once, and the answer runs in the sandbox. "
            "The log lists its steps and any doubt about the result.\n"
            "To repeat an answer exactly and with no model, ask in the GeoAI Chat panel and save it as a script."
        )

    def initAlgorithm(self, configuration: Any = None) -> None:
        vectors = QgsProcessing.SourceType.TypeVector
        self.addParameter(QgsProcessingParameterMultipleLayers("LAYERS", tr("Layers"), vectors))
        self.addParameter(QgsProcessingParameterString("REQUEST", tr("Request"), multiLine=True))
        self.addParameter(QgsProcessingParameterFeatureSink("OUTPUT", tr("Result")))
        self.addOutput(QgsProcessingOutputString("VALUE", tr("The answer, where it is a number or a text")))
        self.addOutput(QgsProcessingOutputString("CODE", tr("The code that ran")))
        self.declare_common()

    def snapshot(self, values: Values, context: QgsProcessingContext) -> Snapshot:
        from geoai_qgis.plugin.layers import Snapshot

        layers = self.parameterAsLayerList(values, "LAYERS", context)
        if not layers or len(layers) < len(self.parameterAsFileList(values, "LAYERS", context)):
            raise GeoAIError(tr("Choose at least one layer, and only layers that can be opened."))
        return Snapshot.of_sources([(layer.name(), layer, layer) for layer in layers], context.project())

    def command(
        self, values: Values, context: QgsProcessingContext, snapshot: Snapshot, project: Project
    ) -> Command[Answer]:
        from dataclasses import replace

        from geoai_qgis.plugin.keys import key_for
        from geoai_qgis.plugin.preferences import current_settings
        from geoai_qgis.protocol.commands.chat import Ask

        # The first stage stays on so that the log says where the request goes.
        settings = replace(current_settings(), review_prompt=True, review_program=False)
        request = self.parameterAsString(values, "REQUEST", context)
        return Ask(request, snapshot.specs, project, settings, key=key_for(settings.profile))

    def deliver(
        self, answer: Answer, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        from geoai_qgis.plugin.processing.results import as_text, keep_undeclared, write_features, write_values
        from geoai_qgis.protocol.saved import results_of

        outputs = results_of(answer)
        found = [output for output in outputs if output.kind == "value"]
        main = next((output for output in outputs if output.kind in ("layer", "table")), None)
        for output in outputs:
            if output is not main:
                keep_undeclared(output, answer, context, feedback)
        return {
            "OUTPUT": write_features(self, "OUTPUT", main, values, context, feedback)
            if main
            else write_values(self, "OUTPUT", found, values, context),
            "VALUE": as_text(found[0].value) if found else "",
            "CODE": answer.program.code if answer.program else "",
        }
