"""The layers that requests can use, following the project as it changes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Optional

from qgis.core import (
    QgsCoordinateTransform,
    QgsCsException,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal, pyqtSlot

from geoai_qgis.plugin.layers.choices import (
    Part,
    UnreadableChoices,
    change_choices,
    choices_of,
    description_of,
    is_result,
)
from geoai_qgis.plugin.layers.outline import check_filter, fields_of, geometry_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Field, Geometry
from geoai_qgis.protocol.text import tr


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    usable: bool
    active: bool = False
    reason: str = ""  # why it is not usable
    geometry: Geometry = "none"
    fields: tuple[Field, ...] = ()
    description: str = ""
    selected: int = 0
    part: str = ""  # in words, where only a part of the layer is used


def why_unusable(layer: QgsMapLayer) -> str:
    if not layer.isValid():
        return tr("Its data source cannot be opened.")
    if isinstance(layer, QgsRasterLayer):
        return tr("Raster layers cannot be used.")
    if not isinstance(layer, QgsVectorLayer):
        return tr("Only vector layers and tables can be used.")
    try:
        choices_of(layer)
    except UnreadableChoices as error:
        return str(error)
    return ""


class ActiveLayers(QObject):
    """By default the checked layers and the tables, but not the dock's own results."""

    changed = pyqtSignal()  # once for any number of changes, when the event loop next runs

    def __init__(self, project: QgsProject, parent: Optional[QObject] = None) -> None:
        super().__init__(parent)
        self._project = project
        self._field_names: dict[str, list[str]] = {}  # by layer, as last seen
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.changed)
        root = project.layerTreeRoot()
        for signal in (project.layersRemoved, root.visibilityChanged, root.addedChildren, root.removedChildren):
            signal.connect(self._announce)
        project.layersAdded.connect(self._follow)
        self._follow(project.mapLayers().values())

    def entries(self) -> list[Entry]:
        """In the order of the Layers panel."""
        return [self._entry(layer) for layer in self._listed()]

    def layers(self) -> list[QgsVectorLayer]:
        """The active ones, for a `Snapshot`."""
        return [layer for layer in self._listed() if not why_unusable(layer) and self._is_active(layer)]

    def set_active(self, layer_id: str, active: bool) -> None:
        # A choice that agrees with the default is not kept, so that the layer follows its check box again.
        self._change(layer_id, active=None if active == self._by_default(self._layer(layer_id)) else active)

    def set_description(self, layer_id: str, description: str) -> None:
        if description != description_of(self._layer(layer_id)):
            self._change(layer_id, description=description)

    def set_hidden(self, layer_id: str, fields: Iterable[str]) -> None:
        self._change(layer_id, hidden=tuple(fields))

    def use_selection(self, layer_id: str) -> None:
        layer = self._layer(layer_id)
        if not layer.selectedFeatureCount():
            raise GeoAIError(tr("Select some features of {layer} on the map first.", layer=layer.name()))
        self._change(layer_id, part=Part("selection"))

    def use_extent(self, layer_id: str, canvas: QgsMapCanvas) -> None:
        """The extent that is visible now. It stays when the map moves, so that follow-ups see the same features."""
        layer = self._layer(layer_id)
        transform = QgsCoordinateTransform(canvas.mapSettings().destinationCrs(), layer.crs(), self._project)
        try:
            box = transform.transformBoundingBox(canvas.extent())
        except QgsCsException:
            raise GeoAIError(tr("The map shows no part of {layer}. Zoom to it first.", layer=layer.name())) from None
        self._change(layer_id, part=Part("extent", (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())))

    def use_filter(self, layer_id: str, expression: str) -> None:
        check_filter(expression, self._layer(layer_id))
        self._change(layer_id, part=Part("filter", expression=expression))

    def use_whole(self, layer_id: str) -> None:
        self._change(layer_id, part=None)

    def _listed(self) -> list[QgsMapLayer]:
        layers = (node.layer() for node in self._project.layerTreeRoot().findLayers())
        return list({layer.id(): layer for layer in layers if layer is not None}.values())

    def _layer(self, layer_id: str) -> QgsVectorLayer:
        layer = self._project.mapLayer(layer_id)
        reason = tr("The layer is no longer in the project.") if layer is None else why_unusable(layer)
        if reason:
            raise GeoAIError(reason)
        return layer

    def _entry(self, layer: QgsMapLayer) -> Entry:
        if reason := why_unusable(layer):
            return Entry(layer.id(), layer.name(), usable=False, reason=reason)
        choices = choices_of(layer)
        return Entry(
            layer.id(),
            layer.name(),
            usable=True,
            active=self._is_active(layer),
            geometry=geometry_of(layer.wkbType()),
            fields=fields_of(layer.fields(), choices.hidden),
            description=description_of(layer),
            selected=layer.selectedFeatureCount(),
            part=choices.part.text() if choices.part else "",
        )

    def _is_active(self, layer: QgsVectorLayer) -> bool:
        chosen = choices_of(layer).active
        return self._by_default(layer) if chosen is None else chosen

    def _by_default(self, layer: QgsVectorLayer) -> bool:
        node = self._project.layerTreeRoot().findLayer(layer.id())
        return node is not None and not is_result(layer) and (node.isVisible() or not layer.isSpatial())

    def _change(self, layer_id: str, **changes: Any) -> None:
        change_choices(self._layer(layer_id), **changes)
        self._project.setDirty(True)
        self._announce()

    def _follow(self, layers: Iterable[QgsMapLayer]) -> None:
        for layer in layers:
            for signal in (layer.nameChanged, layer.isValidChanged, layer.dataSourceChanged, layer.metadataChanged):
                signal.connect(self._announce)
            if isinstance(layer, QgsVectorLayer):
                self._field_names[layer.id()] = layer.fields().names()
                layer.updatedFields.connect(self._fields_changed)
                layer.selectionChanged.connect(self._announce)
        self._announce()

    @pyqtSlot()
    def _fields_changed(self) -> None:
        """A hidden field stays hidden when it is renamed. It keeps its old name too, since the edit can be undone."""
        layer = self.sender()
        before, now = self._field_names[layer.id()], layer.fields().names()
        self._field_names[layer.id()] = now
        hidden = () if why_unusable(layer) or len(before) != len(now) else choices_of(layer).hidden
        if renamed := [new for old, new in zip(before, now) if old in hidden and new not in (*before, *hidden)]:
            change_choices(layer, hidden=(*hidden, *renamed))
        self._announce()

    @pyqtSlot()  # declared without arguments, or PyQt would convert every selected id for each call
    def _announce(self) -> None:
        self._timer.start(0)
