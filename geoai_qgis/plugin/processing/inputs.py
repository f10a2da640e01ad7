"""The input layers of a saved script."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterFeatureSource,
)

from geoai_qgis.plugin.processing.base import Values
from geoai_qgis.plugin.processing.labels import SOURCE_TYPES, label
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import SavedScript
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.plugin.layers import Snapshot
    from geoai_qgis.protocol.layers import LayerSpec


def declare(algorithm: QgsProcessingAlgorithm, script: SavedScript) -> None:
    for key, item in script.inputs.items():
        types = [SOURCE_TYPES[item.geometry]]
        # The default makes the dialog start from the project's layer of that name.
        algorithm.addParameter(
            QgsProcessingParameterFeatureSource(key, label(item.title or item.name), types, item.title or None)
        )


def snapshot(
    algorithm: QgsProcessingAlgorithm, script: SavedScript, values: Values, context: QgsProcessingContext
) -> Snapshot:
    from geoai_qgis.plugin.layers import Snapshot

    sources = []
    for key, item in script.inputs.items():
        source = algorithm.parameterAsSource(values, key, context)
        if source is None:
            raise GeoAIError(algorithm.invalidSourceError(values, key))
        source.setInvalidGeometryCheck(QgsFeatureRequest.InvalidGeometryCheck.GeometryNoCheck)  # the run repairs them
        given = values.get(key)
        is_part = isinstance(given, QgsProcessingFeatureSourceDefinition) and (
            given.selectedFeaturesOnly or given.featureLimit != -1 or given.filterExpression
        )
        sources.append((item.name, source, None if is_part else algorithm.parameterAsVectorLayer(values, key, context)))
    made = Snapshot.of_sources(sources, context.project())
    # Only the dialog checks this: `qgis_process` and models hand over any layer.
    for (key, item), spec in zip(script.inputs.items(), made.specs):
        if item.geometry not in ("none", "mixed") and spec.geometry not in (item.geometry, "mixed"):
            kinds = {"point": tr("points"), "line": tr("lines"), "polygon": tr("polygons")}
            raise GeoAIError(tr("{input} needs a layer of {kind}.", input=key, kind=kinds[item.geometry]))
    return made


def lacking_fields(
    script: SavedScript, specs: Sequence[LayerSpec], constants: Mapping[str, Any], *, in_code: bool
) -> str:
    """Names the chosen fields that an input lacks; with `in_code`, also those that the code's body seems to use."""
    sentences = []
    for (key, item), spec in zip(script.inputs.items(), specs):
        chosen = [each.name for each in script.parameters.values() if each.kind == "field" and each.of == item.name]
        wanted = [constants[name] for name in chosen if name in constants] + list(item.fields if in_code else ())
        present = [field.name for field in spec.fields]
        if lacking := [name for name in dict.fromkeys(wanted) if name not in present]:
            sentences.append(
                tr(
                    "The layer given as {input} has no field {lacking}. Its fields are: {present}.",
                    input=key,
                    lacking=", ".join(f"“{name}”" for name in lacking),
                    present=", ".join(present),
                )
            )
    return "\n".join(sentences)
