"""The layers and values that an operation is tested with, and what the test came to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Optional

from qgis.core import Qgis, QgsVectorLayer
from qgis.gui import QgsMapLayerComboBox
from qgis.PyQt.QtWidgets import QGridLayout, QGroupBox, QLineEdit

from geoai_qgis.plugin.gui.parts import Text, clear
from geoai_qgis.plugin.gui.wording import value_text
from geoai_qgis.protocol.answers import Answer, Output
from geoai_qgis.protocol.commands.operations import LAYER_KINDS, OwnParameter
from geoai_qgis.protocol.text import tr, trn

_FILTERS = {
    "layer": Qgis.LayerFilter.HasGeometry,
    "points": Qgis.LayerFilter.PointLayer,
    "lines": Qgis.LayerFilter.LineLayer,
    "polygons": Qgis.LayerFilter.PolygonLayer,
    "table": Qgis.LayerFilter.VectorLayer,
}


class TrialInputs(QGroupBox):
    def __init__(self) -> None:
        super().__init__(tr("Test with"))
        self._grid = QGridLayout(self)
        self.layer_boxes: dict[str, QgsMapLayerComboBox] = {}
        self.value_boxes: dict[str, QLineEdit] = {}

    def ask_for(self, parameters: Sequence[OwnParameter]) -> None:
        """What was chosen for a parameter of the same name stays."""
        layers, values = {name: box.currentLayer() for name, box in self.layer_boxes.items()}, self.values()
        clear(self._grid)
        self.layer_boxes, self.value_boxes = {}, {}
        for place, parameter in enumerate(parameters):
            if parameter.kind in LAYER_KINDS:
                box = self.layer_boxes[parameter.name] = QgsMapLayerComboBox()
                box.setFilters(_FILTERS[parameter.kind])
                offered = [box.layer(index) for index in range(box.count())]
                named = (layer for layer in offered if layer.name().lower().replace(" ", "_") == parameter.name)
                if (chosen := layers.get(parameter.name) or next(named, None)) in offered:
                    box.setLayer(chosen)
            else:
                box = self.value_boxes[parameter.name] = QLineEdit(values.get(parameter.name, ""))
                box.setPlaceholderText(parameter.default)
            box.setAccessibleName(parameter.name)
            label = Text(parameter.name)
            label.setWordWrap(False)
            row, column = divmod(place, 2)
            self._grid.addWidget(label, row, 2 * column)
            self._grid.addWidget(box, row, 2 * column + 1)
            self._grid.setColumnStretch(2 * column + 1, 1)

    def layers(self) -> list[Optional[QgsVectorLayer]]:
        return [box.currentLayer() for box in self.layer_boxes.values()]

    def values(self) -> dict[str, str]:
        return {name: box.text() for name, box in self.value_boxes.items()}


def outcome_text(answer: Answer) -> str:
    if answer.status == "failed":
        return answer.message
    return "\n".join([*map(_output_text, answer.outputs), *(finding.message for finding in answer.findings)])


def _output_text(output: Output) -> str:
    if output.kind == "layer":
        return trn("It gave a layer of {count} feature.", "It gave a layer of {count} features.", output.rows or 0)
    if output.kind == "table":
        return trn("It gave a table of {count} row.", "It gave a table of {count} rows.", output.rows or 0)
    if output.kind == "value":
        return tr("It gave {value}.", value=value_text(output.value)[:200])
    return tr("It wrote {file}.", file=output.name) if output.kind == "file" else tr("It gave a picture.")
