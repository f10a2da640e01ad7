"""Selecting, in an input layer, the features that a result holds."""

from __future__ import annotations

import json
import os
from pathlib import Path

from qgis.core import QgsProject, QgsVectorLayer

from geoai_qgis.plugin.layers.outline import file_of
from geoai_qgis.plugin.layers.snapshot import source_layer_id
from geoai_qgis.protocol.answers import Output, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


def input_layer(name: str, program: Program, project: QgsProject) -> QgsVectorLayer:
    given = next((given for given in program.inputs if given.name == name), None)
    layer = project.mapLayer(source_layer_id(given.layer_id)) if given else None
    if layer is None:
        raise GeoAIError(tr("{layer} is no longer in the project.", layer=given.title if given else name))
    return layer


def origin_of(output: Output, program: Program, project: QgsProject) -> tuple[QgsVectorLayer, list[int]]:
    if output.origin is None:
        raise GeoAIError(tr("This result's features are new ones, so there are none to select in an input layer."))
    layer = input_layer(output.origin.input, program, project)
    try:
        ids = [int(value) for value in json.loads(Path(output.origin.ids_path).read_text(encoding="utf-8"))]
        made = os.path.getmtime(output.origin.ids_path)
    except (OSError, ValueError, TypeError):
        raise GeoAIError(tr("The list of this result's features is missing. Ask again to make it anew.")) from None
    if _renumbered(layer, ids, made):
        message = tr("{layer} was changed after this answer. Ask again to select in it.", layer=layer.name())
        raise GeoAIError(message)
    return layer, ids


def select_in_source(output: Output, program: Program, project: QgsProject) -> QgsVectorLayer:
    layer, ids = origin_of(output, program, project)
    layer.selectByIds(ids)
    return layer


def _renumbered(layer: QgsVectorLayer, ids: list[int], since: float) -> bool:
    """New features get their ids when they are saved, and most files number their rows by position."""
    edits = layer.editBuffer()
    if any(not (edits and edits.isFeatureAdded(fid)) for fid in ids if fid < 0):
        return True
    path = file_of(layer)
    return bool(path) and not path.lower().endswith((".gpkg", ".sqlite")) and os.path.getmtime(path) > since
