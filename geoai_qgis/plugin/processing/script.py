"""A saved answer as a Processing algorithm."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any, ClassVar

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from geoai_qgis.plugin.processing import inputs, parameters, results
from geoai_qgis.plugin.processing.base import EngineAlgorithm, Values
from geoai_qgis.protocol.codec import Malformed, decode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import FORMAT, SavedScript, results_of, script_name
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.plugin.layers import Snapshot
    from geoai_qgis.protocol.answers import Answer
    from geoai_qgis.protocol.commands.base import Command
    from geoai_qgis.protocol.layers import Project


def check_format(format: object) -> None:
    if format not in range(1, FORMAT + 1):
        raise GeoAIError(tr("This script was saved by a newer GeoAI Chat. Update the plugin to run it."))


class Algorithm(EngineAlgorithm):
    """A saved script sets these attributes, as `protocol.saved.SavedScript` describes them.

    Nothing here may raise while the toolbox loads, since one error there hides every later script.
    """

    format = FORMAT
    title = ""
    request = ""
    code = ""
    inputs: ClassVar[dict[str, Any]] = {}
    parameters: ClassVar[dict[str, Any]] = {}
    results: ClassVar[dict[str, Any]] = {}

    def name(self) -> str:
        return script_name(str(self.title))

    def displayName(self) -> str:
        return str(self.title)

    def group(self) -> str:
        return "GeoAI"

    def groupId(self) -> str:
        return "geoai"

    def shortHelpString(self) -> str:
        note = tr("Saved from GeoAI Chat. It runs in the sandbox and calls no model.")
        return html.escape(f"{self.request}\n{note}", quote=False)

    def canExecute(self) -> tuple[bool, str]:
        try:
            self._script()
        except GeoAIError as error:
            return False, str(error)
        return True, ""

    def initAlgorithm(self, configuration: Any = None) -> None:
        if self.canExecute()[0]:
            script = self._script()
            inputs.declare(self, script)
            parameters.declare(self, script)
            results.declare(self, script)
        self.declare_common()

    def snapshot(self, values: Values, context: QgsProcessingContext) -> Snapshot:
        return inputs.snapshot(self, self._script(), values, context)

    def command(
        self, values: Values, context: QgsProcessingContext, snapshot: Snapshot, project: Project
    ) -> Command[Answer]:
        from geoai_qgis.plugin.preferences import current_settings
        from geoai_qgis.protocol.answers import Input, Program
        from geoai_qgis.protocol.commands.chat import Run

        script = self._script()
        constants = parameters.read(self, script, values, context)
        if lacking := inputs.lacking_fields(script, snapshot.specs, constants, in_code=False):
            raise GeoAIError(lacking)
        program = Program(script.code, tuple(Input(item.name, item.name) for item in script.inputs.values()))
        return Run(program, snapshot.specs, project, current_settings(), constants, script.request)

    def why_failed(self, answer: Answer, snapshot: Snapshot) -> str:
        return f"{inputs.lacking_fields(self._script(), snapshot.specs, {}, in_code=True)}\n{answer.message}".strip()

    def deliver(
        self, answer: Answer, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        declared, delivered = self._script().results, {}
        pairs, spare = results.pair(declared, results_of(answer))
        for key, result in declared.items():
            if key in pairs:
                delivered[key] = results.write(self, key, pairs[key], answer, values, context, feedback)
                continue
            message = tr("This run gave no {name} of the kind that the script declares.", name=result.name)
            if key == "OUTPUT":
                raise GeoAIError(message)
            feedback.pushWarning(message)
        for output in spare:
            results.keep_undeclared(output, answer, context, feedback)
        return delivered

    def _script(self) -> SavedScript:
        check_format(self.format)
        names = ("code", "request", "inputs", "parameters", "results")
        try:
            return decode(SavedScript, {name: getattr(self, name) for name in names})
        except Malformed as error:
            raise GeoAIError(tr("This script is damaged: {reason} Mend it, or save it again.", reason=error)) from None
