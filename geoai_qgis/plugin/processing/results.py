"""An answer's outputs as Processing outputs."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSink,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputBoolean,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from geoai_qgis.plugin.processing.base import Values
from geoai_qgis.plugin.processing.labels import SOURCE_TYPES, label
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import SIDECARS, SavedResult, SavedScript, result_kind
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.protocol.answers import Answer, Output

_VALUES = {
    "number": QgsProcessingOutputNumber,
    "boolean": QgsProcessingOutputBoolean,
    "text": QgsProcessingOutputString,
}


def declare(algorithm: QgsProcessingAlgorithm, script: SavedScript) -> None:
    for key, result in script.results.items():
        text, optional = label(result.name), key != "OUTPUT"
        if result.kind in _VALUES:
            algorithm.addOutput(_VALUES[result.kind](key, text))
        elif result.kind in ("layer", "table"):
            kind = SOURCE_TYPES[result.geometry]
            algorithm.addParameter(QgsProcessingParameterFeatureSink(key, text, kind, optional=optional))
        else:
            files = f"{result.suffix[1:].upper()} (*{result.suffix})"
            algorithm.addParameter(QgsProcessingParameterFileDestination(key, text, files, optional=optional))


def pair(declared: Mapping[str, SavedResult], outputs: Sequence[Output]) -> tuple[dict[str, Output], list[Output]]:
    """The output for each key, and those left over. Other data or edited code may give other names than were saved."""
    pairs: dict[str, Output] = {}
    spare = list(outputs)
    for likeness in ("name", "geometry", "kind"):
        for key, result in declared.items():
            fitting = (output for output in spare if key not in pairs and _alike(output, result, likeness))
            if (output := next(fitting, None)) is not None:
                pairs[key] = output
                spare.remove(output)
    return pairs, spare


def _alike(output: Output, result: SavedResult, likeness: str) -> bool:
    kinds = {result_kind(output), result.kind}
    if likeness == "kind":  # the mean of no rows is no number
        return len(kinds) == 1 or kinds == {"layer", "table"} or (output.kind == "value" and result.kind in _VALUES)
    return len(kinds) == 1 and getattr(output, likeness) == getattr(result, likeness)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def write(
    algorithm: QgsProcessingAlgorithm,
    key: str,
    output: Output,
    answer: Answer,
    values: Values,
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
) -> Any:
    if output.kind == "value":
        return as_text(output.value) if isinstance(output.value, (list, dict)) else output.value
    if output.kind in ("layer", "table"):
        return write_features(algorithm, key, output, values, context, feedback)
    target = algorithm.parameterAsFileOutput(values, key, context)
    return _copy(output, answer, Path(target)) if target else None


def write_features(
    algorithm: QgsProcessingAlgorithm,
    key: str,
    output: Output,
    values: Values,
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
) -> str | None:
    from geoai_qgis.plugin.layers import open_output

    given = values.get(key)
    if output.kind == "table" and isinstance(given, str) and given.lower().endswith(".csv"):
        return str(shutil.copyfile(output.path, algorithm.parameterAsOutputLayer(values, key, context)))
    layer = open_output(output)
    sink, target = algorithm.parameterAsSink(values, key, context, layer.fields(), layer.wkbType(), layer.crs())
    if sink is None:
        if key == "OUTPUT":
            raise GeoAIError(algorithm.invalidSinkError(values, key))
        return None
    request = QgsFeatureRequest()
    request.setFeedback(feedback)
    if not sink.addFeatures(layer.getFeatures(request), QgsFeatureSink.Flag.FastInsert) or not sink.flushBuffer():
        raise GeoAIError(algorithm.writeFeatureError(sink, values, key))
    return str(target)


def write_values(
    algorithm: QgsProcessingAlgorithm,
    key: str,
    outputs: Sequence[Output],
    values: Values,
    context: QgsProcessingContext,
) -> str:
    """A table of names and values, so that the next step of a model always has a layer to read."""
    fields = QgsVectorLayer("None?field=name:string(0)&field=value:string(0)", "", "memory").fields()
    sink, target = algorithm.parameterAsSink(
        values, key, context, fields, Qgis.WkbType.NoGeometry, QgsCoordinateReferenceSystem()
    )
    if sink is None:
        raise GeoAIError(algorithm.invalidSinkError(values, key))
    for output in outputs:
        feature = QgsFeature(fields)
        feature.setAttributes([output.name, as_text(output.value)])
        if not sink.addFeature(feature):
            raise GeoAIError(algorithm.writeFeatureError(sink, values, key))
    return str(target)


def keep_undeclared(
    output: Output, answer: Answer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
) -> None:
    """A result that the algorithm has no output for is not dropped in silence."""
    if output.kind == "value":
        feedback.pushInfo(f"{output.name}: {as_text(output.value)}")
        return
    path = _copy(output, answer, Path(QgsProcessingUtils.generateTempFilename(Path(output.path).name)))
    feedback.pushWarning(tr("There is a further result, {name}, in {path}.", name=output.name, path=path))
    if output.kind == "layer":
        context.addLayerToLoadOnCompletion(path, QgsProcessingContext.LayerDetails(output.name, context.project()))


def _copy(output: Output, answer: Answer, target: Path) -> str:
    source = Path(output.path)
    if target.suffix.lower() != source.suffix.lower():
        raise GeoAIError(
            tr("{path} must end in {suffix}, as the file is of that type.", path=target, suffix=source.suffix)
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    for part in (Path(other.path) for other in answer.outputs if other.kind == "file"):
        if part.suffix.lower() in SIDECARS and part.with_suffix("") == source.with_suffix(""):
            shutil.copyfile(part, target.with_suffix(part.suffix))
    return str(shutil.copyfile(source, target))
