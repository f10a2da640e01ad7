"""The layers that requests can use."""

from __future__ import annotations

from typing import Optional

from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtWidgets import QListWidget, QListWidgetItem, QWidget

from geoai_qgis.plugin.gui.layer_notes import LayerNotes
from geoai_qgis.plugin.gui.parts import Fold, caption, column, icon, layer_icon, row, tip, tool
from geoai_qgis.plugin.gui.wording import number
from geoai_qgis.plugin.layers import ActiveLayers, Entry
from geoai_qgis.protocol.text import tr

_VISIBLE_ROWS = 7


class LayerList(Fold):
    def __init__(self, layers: ActiveLayers) -> None:
        self._content = QWidget()
        super().__init__(tr("Layers"), lambda: self._content)
        self._layers = layers
        self._entries: list[Entry] = []
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Layers in use"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(self.fontMetrics().height(), self.fontMetrics().height()))
        self.list.itemChanged.connect(self._ticked)
        self.list.itemActivated.connect(self._describe)
        self.list.currentRowChanged.connect(self._enable)
        self.describe = tool("mActionToggleEditing", tr("Describe or Hide Fields…"), self._describe, labelled=True)
        self.whole = tool("mActionSelectAll", tr("Use the Whole Layer"), self._use_whole, labelled=True)
        layout = column(self._content, spacing=2)
        layout.addWidget(self.list)
        layout.addLayout(row(self.describe))
        layout.addLayout(row(self.whole))
        self._content.setParent(self)
        self._content.hide()
        layers.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        current, self._entries = self._current(), self._layers.entries()
        scrolled = self.list.verticalScrollBar().value()
        self.list.clear()
        for entry in self._entries:
            self.list.addItem(_item(entry))
        usable = [index for index, entry in enumerate(self._entries) if entry.usable]
        same = [index for index in usable if current and self._entries[index].id == current.id]
        self.list.setCurrentRow(next(iter(same or usable), -1))
        self.list.verticalScrollBar().setValue(scrolled)
        rows = min(max(len(self._entries), 1), _VISIBLE_ROWS)
        self.list.setFixedHeight(rows * max(self.list.sizeHintForRow(0), 16) + 2 * self.list.frameWidth() + 2)
        used = [entry for entry in self._entries if entry.active]
        title = tr("Layers in use: {used} of {count}", used=len(used), count=len(self._entries))
        self.heading.setText(caption(title))
        self.heading.setAccessibleName(title)
        self.heading.setToolTip(tip("\n".join(entry.title for entry in used[:30])))
        self._enable()

    def _current(self) -> Optional[Entry]:
        index = self.list.currentRow()
        return self._entries[index] if 0 <= index < len(self._entries) and self._entries[index].usable else None

    def _enable(self) -> None:
        entry = self._current()
        self.describe.setEnabled(entry is not None)
        self.whole.setVisible(bool(entry and entry.part))

    def _ticked(self, item: QListWidgetItem) -> None:
        self._layers.set_active(self._entries[self.list.row(item)].id, item.checkState() == Qt.CheckState.Checked)

    def _describe(self) -> None:
        if entry := self._current():
            LayerNotes(entry, self._layers, self).open()

    def _use_whole(self) -> None:
        if entry := self._current():
            self._layers.use_whole(entry.id)


def _item(entry: Entry) -> QListWidgetItem:
    hidden = sum(field.hidden for field in entry.fields)
    remarks = [
        "" if entry.usable else tr("cannot be used"),
        tr("only {part}", part=entry.part) if entry.part else "",
        tr("{count} selected", count=number(entry.selected)) if entry.selected else "",
        tr("{count} hidden", count=hidden) if hidden else "",
    ]
    item = QListWidgetItem(" · ".join([entry.title, *filter(None, remarks)]))
    item.setToolTip(tip("\n".join(filter(None, [item.text(), entry.reason or entry.description]))))
    item.setIcon(icon(layer_icon(entry.geometry) if entry.usable else "mIconLayerTree"))
    item.setCheckState(Qt.CheckState.Checked if entry.active else Qt.CheckState.Unchecked)
    if not entry.usable:
        item.setFlags(Qt.ItemFlag.NoItemFlags)
    return item
