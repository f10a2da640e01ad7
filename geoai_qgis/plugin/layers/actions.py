"""What a plan does on the map, and how to take it back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Optional

from qgis.core import QgsProject, QgsRectangle, QgsVectorLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt import sip

from geoai_qgis.plugin.layers import styles
from geoai_qgis.plugin.layers.choices import result_name
from geoai_qgis.plugin.layers.results import open_output
from geoai_qgis.plugin.layers.selecting import input_layer, origin_of
from geoai_qgis.plugin.layers.snapshot import source_layer_id
from geoai_qgis.protocol.answers import Answer, MapAction, Output, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import GEOMETRY_FIELD

Undo = Callable[[], None]


def apply_actions(
    answer: Answer, layers: Sequence[QgsVectorLayer], project: QgsProject, canvas: Optional[QgsMapCanvas]
) -> Undo:
    """Do all of the answer's actions or none. `layers` are its results, as `add_results` gave them."""
    done: list[Undo] = []

    def undo() -> None:
        while done:
            done.pop()()

    try:
        for action in answer.actions:
            done.extend(_apply(action, answer, layers, project, canvas))
    except GeoAIError:
        undo()
        raise
    return undo


def _apply(
    action: MapAction,
    answer: Answer,
    results: Sequence[QgsVectorLayer],
    project: QgsProject,
    canvas: Optional[QgsMapCanvas],
) -> Iterator[Undo]:
    program = answer.program or Program("")
    outputs = _outputs(action, answer)
    names = {output.name for output in outputs}
    layers = [layer for layer in results if result_name(layer) in names]
    only_selected = False
    if not action.output:
        layers = [input_layer(action.input, program, project)]
        only_selected = any(
            i.name == action.input and i.layer_id != source_layer_id(i.layer_id) for i in program.inputs
        )
    if action.kind == "zoom":
        if canvas is not None:
            yield _zoom(layers or [open_output(output) for output in outputs], only_selected, canvas)
    elif action.kind != "highlight":
        yield from (_restyle(layer, action, project) for layer in layers if layer.isSpatial())
    elif outputs and outputs[0].origin:
        yield _select(*origin_of(outputs[0], program, project))
    elif not only_selected:
        yield from (_select(layer, None) for layer in layers)


def _outputs(action: MapAction, answer: Answer) -> list[Output]:
    """One output, or the parts that it was split into."""
    named = [output for output in answer.outputs if output.name == action.output]
    parts = [output for output in answer.outputs if output.name == f"{action.output}_{output.geometry}s"]
    return named or parts


def _select(layer: QgsVectorLayer, ids: Optional[list[int]]) -> Undo:
    before = layer.selectedFeatureIds()
    if ids is None:
        layer.selectAll()
    else:
        layer.selectByIds(ids)

    def undo() -> None:
        if not sip.isdeleted(layer):
            layer.selectByIds(before)

    return undo


def _zoom(layers: Sequence[QgsVectorLayer], only_selected: bool, canvas: QgsMapCanvas) -> Undo:
    before = canvas.extent()
    corners = []
    for layer in layers:
        box = layer.boundingBoxOfSelected() if only_selected else layer.extent()
        if layer.isSpatial() and layer.featureCount() and not box.isNull():
            box = canvas.mapSettings().layerExtentToOutputExtent(layer, box)
            corners += [(box.xMinimum(), box.yMinimum()), (box.xMaximum(), box.yMaximum())]
    if corners:
        xs, ys = zip(*corners)
        box = QgsRectangle(min(xs), min(ys), max(xs), max(ys))
        if box.width() or box.height():
            box.grow(max(box.width(), box.height()) * 0.05)
            canvas.setExtent(box)
        else:
            canvas.setCenter(box.center())
            canvas.zoomScale(min(canvas.scale(), 5000))
        canvas.refresh()

    def undo() -> None:
        if not sip.isdeleted(canvas):
            canvas.setExtent(before)
            canvas.refresh()

    return undo


def _restyle(layer: QgsVectorLayer, action: MapAction, project: QgsProject) -> Undo:
    field = "geometry" if action.field == GEOMETRY_FIELD else action.field
    renderer, labelled = layer.renderer().clone(), layer.labelsEnabled()
    labeling = layer.labeling().clone() if layer.labeling() else None
    if action.kind == "label":
        styles.label(layer, field)
    elif action.kind == "color_categories":
        styles.colour_categories(layer, field)
    else:
        styles.colour_graduated(layer, field, action.classes)
    _show(layer, project)

    def undo() -> None:
        if sip.isdeleted(layer):
            return
        if action.kind == "label":
            layer.setLabeling(labeling)
            layer.setLabelsEnabled(labelled)
        else:
            layer.setRenderer(renderer)
        _show(layer, project)

    return undo


def _show(layer: QgsVectorLayer, project: QgsProject) -> None:
    layer.triggerRepaint()
    layer.emitStyleChanged()
    project.setDirty(True)
