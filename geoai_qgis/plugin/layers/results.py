"""An answer's results as layers of the project."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Optional

from qgis.core import QgsLayerTreeGroup, QgsProject, QgsVectorLayer

from geoai_qgis.plugin.layers.active import why_unusable
from geoai_qgis.plugin.layers.choices import change_choices, choices_of, is_result, mark_result
from geoai_qgis.plugin.layers.outline import file_of
from geoai_qgis.plugin.layers.snapshot import source_layer_id
from geoai_qgis.plugin.layers.styles import style_result
from geoai_qgis.protocol.account import finding_line, step_line
from geoai_qgis.protocol.answers import Answer, Output
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

_GROUP = "geoai/results"
#: Text is quoted in the engine's CSV files, so a code such as "007" stays text.
_CSV = "|option:".join(
    ["", "HEADERS=YES", "AUTODETECT_TYPE=YES", "AUTODETECT_SIZE_LIMIT=0", "QUOTED_FIELDS_AS_STRING=YES"]
)


def add_results(answer: Answer, project: QgsProject) -> list[QgsVectorLayer]:
    """The answer's layers: all of them or, if one cannot be opened, none."""
    layers = [_open(output, answer, project) for output in answer.outputs if _is_drawn(output, answer)]
    # Each goes on top, so polygons go first and do not hide the points.
    for layer in sorted(layers, key=lambda layer: int(layer.geometryType()))[::-1]:
        _insert(layer, project)
    return layers


def add_output(output: Output, answer: Answer, project: QgsProject) -> QgsVectorLayer:
    """One layer or table of an answer."""
    layer = _open(output, answer, project)
    _insert(layer, project)
    return layer


def open_output(output: Output) -> QgsVectorLayer:
    """A layer or table as it is in its file, not added to any project."""
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(output.path + (_CSV if output.kind == "table" else ""), output.name, "ogr", options)
    if not layer.isValid():
        message = tr("The result file {path} is missing or damaged. Ask again to make it anew.", path=output.path)
        raise GeoAIError(message)
    return layer


def result_layer(output: Output, project: QgsProject) -> Optional[QgsVectorLayer]:
    """The layer that shows an output, if the project has one."""
    if not os.path.exists(output.path):
        return None
    results = (layer for layer in project.mapLayers().values() if is_result(layer))
    return next((layer for layer in results if (path := file_of(layer)) and os.path.samefile(path, output.path)), None)


def remove_results(answer: Answer, project: QgsProject) -> list[QgsVectorLayer]:
    """Take the answer's layers off the map and keep their files. Returns those spared for their unsaved edits."""
    layers = [layer for output in answer.outputs if (layer := result_layer(output, project)) is not None]
    spared = [layer for layer in layers if layer.isModified()]
    project.removeMapLayers([layer.id() for layer in layers if not layer.isModified()])
    group = _group(project)
    if group is not None and not group.children():
        group.parent().removeChildNode(group)
    return spared


def _is_drawn(output: Output, answer: Answer) -> bool:
    """Features that are only to be highlighted are shown in their own layer, not in a copy."""
    actions = {action.kind for action in answer.actions if action.output == output.name}
    return output.kind == "layer" and not (output.origin and actions - {"zoom"} == {"highlight"})


def _open(output: Output, answer: Answer, project: QgsProject) -> QgsVectorLayer:
    if (shown := result_layer(output, project)) is not None:
        return shown
    layer = open_output(output)
    mark_result(layer, output.name)
    if hidden := _hidden_in_inputs(answer, project):
        change_choices(layer, hidden=hidden)
    metadata = layer.metadata()
    metadata.setTitle(answer.request)
    metadata.setAbstract("\n".join(_account(answer)))
    if answer.program:
        metadata.setHistory([answer.program.code])
    metadata.setCrs(layer.crs())
    layer.setMetadata(metadata)
    return layer


def _hidden_in_inputs(answer: Answer, project: QgsProject) -> tuple[str, ...]:
    """They stay hidden should the result become an input itself."""
    inputs = answer.program.inputs if answer.program else ()
    layers = (project.mapLayer(source_layer_id(given.layer_id)) for given in inputs)
    usable = (layer for layer in layers if layer is not None and not why_unusable(layer))
    return tuple(name for layer in usable for name in choices_of(layer).hidden)


def _insert(layer: QgsVectorLayer, project: QgsProject) -> None:
    if project.mapLayer(layer.id()) is not None:
        return
    layer.setName(_title(layer.name(), {other.name() for other in project.mapLayers().values()}))
    style_result(layer, sum(map(is_result, project.mapLayers().values())))
    group = _group(project)
    if group is None:
        group = project.layerTreeRoot().insertGroup(0, tr("GeoAI results"))
        group.setCustomProperty(_GROUP, 1)
    project.addMapLayer(layer, False)
    group.insertLayer(0, layer).setItemVisibilityCheckedParentRecursive(True)


def _group(project: QgsProject) -> Optional[QgsLayerTreeGroup]:
    """Known by a mark, since the user may rename or move it."""
    return next((group for group in project.layerTreeRoot().findGroups(True) if group.customProperty(_GROUP)), None)


def _title(name: str, taken: set[str]) -> str:
    words = name.replace("_", " ").strip()
    title = base = words[:1].upper() + words[1:]
    number = 1
    while title.casefold() in {other.casefold() for other in taken}:
        number += 1
        title = f"{base} ({number})"
    return title


def _account(answer: Answer) -> Iterable[str]:
    yield tr("Request: {request}", request=answer.request)
    if answer.model:
        yield tr("Model: {model}", model=answer.model)
    yield from (f"{number}. {step_line(step)}" for number, step in enumerate(answer.steps, 1))
    yield from map(finding_line, answer.findings)
