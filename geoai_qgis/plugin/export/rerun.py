"""Running code from the Python console on the project's layers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Union

from qgis import utils
from qgis.core import QgsProject, QgsVectorLayer

from geoai_qgis.plugin.chat.project_chats import project_chats
from geoai_qgis.plugin.export.waiting import call
from geoai_qgis.plugin.layers import Snapshot, add_output, source_layer_id
from geoai_qgis.plugin.preferences import current_settings
from geoai_qgis.protocol.account import finding_line, step_line
from geoai_qgis.protocol.answers import Input, Program
from geoai_qgis.protocol.commands.chat import Run
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import LayerSpec
from geoai_qgis.protocol.saved import results_of
from geoai_qgis.protocol.text import tr

#: A layer, or the name and the id by which to look for one.
Wanted = Union[QgsVectorLayer, tuple[str, str]]


def rerun(code: str, wanted: Mapping[str, Wanted], request: str) -> Any:
    project, settings = QgsProject.instance(), current_settings()
    found = {name: _find(item, project) for name, item in wanted.items()}
    snapshot = Snapshot({layer.id(): layer for layer, _ in found.values()}.values(), project)
    specs = tuple(_spec(snapshot, layer, selected) for layer, selected in found.values())
    files = project_chats().files
    program = Program(code, tuple(Input(name, name) for name in wanted))
    window = utils.iface.mainWindow() if utils.iface else None
    try:
        command = Run(program, specs, files.placed(snapshot.project), settings, request=request)
        answer = call(command, tr("Running the script"), window, snapshot.fetch_rows)
    finally:
        snapshot.close()
    for line in (*map(step_line, answer.steps), *map(finding_line, answer.findings)):
        print(line)
    if not answer.succeeded:
        raise GeoAIError(answer.message)
    values = []
    for output in results_of(answer):
        if output.kind in ("layer", "table"):
            values.append(add_output(output, answer, project))
        else:
            values.append(output.value if output.kind == "value" else output.path)
            files.spare(filter(None, [output.path]))
            print(f"{output.name}: {values[-1]}")
    return values[0] if len(values) == 1 else values


def _find(wanted: Wanted, project: QgsProject) -> tuple[QgsVectorLayer, bool]:
    """The layer, and whether only its selection is meant."""
    if isinstance(wanted, QgsVectorLayer):
        return wanted, False
    name, known = wanted
    layers = [layer for layer in project.mapLayers().values() if isinstance(layer, QgsVectorLayer)]
    named = [(layer, False) for layer in layers if layer.name() == name]
    named += [(layer, True) for layer in layers if tr("{layer} (selected)", layer=layer.name()) == name]
    same = [pair for pair in named if pair[0].id() == source_layer_id(known)]
    if same or len(named) == 1:
        return (same or named)[0]
    if named:
        raise GeoAIError(tr("Several layers are named “{name}”. Rename one of them.", name=name))
    renamed = project.mapLayer(source_layer_id(known))
    if renamed is None:
        raise GeoAIError(tr("The project has no vector layer named “{name}”. Add it, or name another.", name=name))
    print(tr("No layer is named “{name}” now, so “{other}” is used.", name=name, other=renamed.name()))
    return renamed, known != renamed.id()


def _spec(snapshot: Snapshot, layer: QgsVectorLayer, selected: bool) -> LayerSpec:
    spec = next((spec for spec in snapshot.specs if layer.id() == (spec.selection_of if selected else spec.id)), None)
    if spec is None:
        raise GeoAIError(tr("Nothing is selected in {layer}. Select some features first.", layer=layer.name()))
    return spec
