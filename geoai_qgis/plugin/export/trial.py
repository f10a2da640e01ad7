"""Running a script once before it is saved, to compare it with the answer in the chat."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtWidgets import QWidget

from geoai_qgis.plugin.export.waiting import call, wait
from geoai_qgis.plugin.layers import source_layer_id
from geoai_qgis.plugin.layers.selecting import input_layer
from geoai_qgis.plugin.processing.results import as_text
from geoai_qgis.protocol.answers import Answer, Output, Program
from geoai_qgis.protocol.commands.export import Compare
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.saved import results_of
from geoai_qgis.protocol.text import tr


def trial(text: str, answer: Answer, program: Program, parent: Optional[QWidget]) -> str:
    """Load and run the script as the toolbox would. Gives how its result differs from the answer's, or nothing.

    Raises `GeoAIError` only for a script that must not be saved.
    """
    with tempfile.TemporaryDirectory(prefix="geoai-trial-") as folder:
        algorithm = _load(text, Path(folder))
        expected = dict(zip(algorithm.results, results_of(answer)))
        try:
            values = {
                **dict(zip(algorithm.inputs, _sources(program))),
                **{key: str(Path(folder, key + Path(out.path).suffix)) for key, out in expected.items() if out.path},
            }
        except GeoAIError as error:
            return str(error)
        results = _run(algorithm, values, parent)
        if isinstance(results, str):
            return results
        before = tuple(map(_as_delivered, expected.values()))
        after = tuple(
            replace(out, value=results.get(key), path=str(results.get(key) or "")) for key, out in expected.items()
        )
        return call(Compare(before, after), tr("Comparing the results"), parent).text


def _load(text: str, folder: Path) -> Any:
    from processing.script import ScriptUtils

    path = folder / "trial.py"
    path.write_text(text, "utf-8")
    registered = dict(ScriptUtils.scriptsRegistry)
    try:
        loaded = ScriptUtils.loadAlgorithm(path.stem, str(path))
    except (SyntaxError, ValueError, NameError):
        loaded = None
    finally:  # or "Edit Script" would lead to the trial's file
        ScriptUtils.scriptsRegistry.clear()
        ScriptUtils.scriptsRegistry.update(registered)
    if loaded is None or not loaded.canExecute()[0]:
        raise GeoAIError(tr("QGIS cannot load the script, so it was not saved. Please report this, with the request."))
    algorithm = loaded.createInstance()
    algorithm.initAlgorithm()
    return algorithm


def _sources(program: Program) -> list[QgsProcessingFeatureSourceDefinition]:
    return [
        QgsProcessingFeatureSourceDefinition(
            input_layer(item.name, program, QgsProject.instance()).id(), item.layer_id != source_layer_id(item.layer_id)
        )
        for item in program.inputs
    ]


def _as_delivered(output: Output) -> Output:
    return replace(output, value=as_text(output.value)) if isinstance(output.value, (list, dict)) else output


class _Feedback(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__()
        self.host = Host()

    def setProgressText(self, text: str) -> None:
        self.host.progress(Progress("run", text))


def _run(algorithm: QgsProcessingAlgorithm, values: Mapping[str, Any], parent: Optional[QWidget]) -> Any:
    """The algorithm's results, or the text of its error."""
    context, feedback = QgsProcessingContext(), _Feedback()
    context.setProject(QgsProject.instance())
    if not algorithm.prepare(values, context, feedback):
        return feedback.textLog()

    def work(host: Host) -> Any:
        feedback.host = host
        try:
            return algorithm.runPrepared(values, context, feedback)
        except QgsProcessingException as error:
            return str(error)

    try:
        return wait(work, tr("Running the script once, to compare it with this result"), parent)
    finally:
        feedback.cancel()
