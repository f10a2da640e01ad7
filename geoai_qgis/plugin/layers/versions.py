"""Telling whether a layer has changed since the last request."""

from __future__ import annotations

import hashlib
import uuid

from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QObject, pyqtSlot

from geoai_qgis.plugin.layers.outline import crs_text, direct_source, file_of, quick_count, virtual_fields
from geoai_qgis.protocol.sources import file_version


class _Changes(QObject):
    """Counts a layer's signals. As the layer's child it lives exactly as long as the layer."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        super().__init__(layer)
        self.token = uuid.uuid4().hex
        self.edits = self.repaints = self.selections = 0
        for signal in (layer.dataChanged, layer.layerModified, layer.afterRollBack, layer.afterCommitChanges):
            signal.connect(self._edited)
        layer.dataSourceChanged.connect(self._edited)
        layer.repaintRequested.connect(self._repainted)
        layer.selectionChanged.connect(self._selected)

    @pyqtSlot()
    def _edited(self) -> None:
        self.edits += 1

    @pyqtSlot()
    def _repainted(self) -> None:
        self.repaints += 1

    @pyqtSlot()
    def _selected(self) -> None:
        self.selections += 1


def _changes(layer: QgsVectorLayer) -> _Changes:
    return layer.findChild(_Changes) or _Changes(layer)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def version_of(layer: QgsVectorLayer) -> str:
    fields = [(field.name(), field.typeName()) for field in layer.fields()]
    path = file_of(layer)
    outline = fields, crs_text(layer.crs()), path and file_version(path)
    if source := direct_source(layer):
        return digest(outline, source)
    changes = _changes(layer)
    # Scripts write to a memory layer's provider, which signals nothing, and then ask for a repaint. So does selecting.
    repaints = changes.repaints - changes.selections if layer.providerType() == "memory" else 0
    joins = [
        (join.targetFieldName(), join.joinFieldName(), join.joinLayer() and version_of(join.joinLayer()))
        for join in layer.vectorJoins()
    ]
    reading = layer.subsetString(), layer.dataProvider() and layer.dataProvider().encoding(), virtual_fields(layer)
    return digest(outline, reading, joins, changes.token, changes.edits, repaints, quick_count(layer))


def selection_version(layer: QgsVectorLayer) -> str:
    changes = _changes(layer)
    return digest(changes.token, changes.selections)


def changes_unseen(layer: QgsVectorLayer) -> bool:
    """Can its rows change while `version_of` stays the same, as in a database that others write to?"""
    joined = (join.joinLayer() for join in layer.vectorJoins())
    return not file_of(layer) or bool(virtual_fields(layer)) or any(other and changes_unseen(other) for other in joined)
