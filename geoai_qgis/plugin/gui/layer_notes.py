"""What the model is told about a layer, and which of its fields it never sees."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from geoai_qgis.plugin.gui.messages import warn
from geoai_qgis.plugin.gui.parts import Text, column, tip
from geoai_qgis.plugin.layers import ActiveLayers, Entry
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class LayerNotes(QDialog):
    def __init__(self, entry: Entry, layers: ActiveLayers, parent: QWidget) -> None:
        super().__init__(parent)
        self._entry = entry
        self._layers = layers
        self.setWindowTitle(tr("Describe {layer}", layer=entry.title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.description = QPlainTextEdit(entry.description)
        self.description.setAccessibleName(tr("Description"))
        self.description.setTabChangesFocus(True)
        self.description.setPlaceholderText(tr("What the layer holds, and what its codes mean."))
        self.fields = QListWidget()
        self.fields.setAccessibleName(tr("Hidden fields"))
        for field in entry.fields:
            item = QListWidgetItem(f"{field.name} ({field.alias})" if field.alias else field.name, self.fields)
            item.setToolTip(tip(field.comment))
            item.setCheckState(Qt.CheckState.Checked if field.hidden else Qt.CheckState.Unchecked)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=9, spacing=6)
        layout.addWidget(Text(tr("Description"), bold=True))
        layout.addWidget(Text(tr("The model reads this with every request."), quiet=True))
        layout.addWidget(self.description, 1)
        layout.addWidget(Text(tr("Hidden fields"), bold=True))
        layout.addWidget(Text(tr("The model never sees a ticked field, at any privacy level."), quiet=True))
        layout.addWidget(self.fields, 2)
        layout.addWidget(buttons)
        self.resize(26 * self.fontMetrics().height(), 28 * self.fontMetrics().height())

    def accept(self) -> None:
        ticked = [self.fields.item(row).checkState() == Qt.CheckState.Checked for row in range(self.fields.count())]
        try:
            self._layers.set_hidden(self._entry.id, [f.name for f, hide in zip(self._entry.fields, ticked) if hide])
            self._layers.set_description(self._entry.id, self.description.toPlainText().strip())
        except GeoAIError as error:
            warn(self, str(error))
        else:
            super().accept()
