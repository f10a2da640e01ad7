"""The fields of one operation."""

from __future__ import annotations

from collections.abc import Mapping

from qgis.gui import QgsCodeEditorPython
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from geoai_qgis.plugin.gui.parts import tool
from geoai_qgis.protocol.commands.operations import OwnOperation, OwnParameter
from geoai_qgis.protocol.text import mark, tr

_SHAPES = {"points": mark("Points"), "lines": mark("Lines"), "polygons": mark("Polygons"), "table": mark("Table")}
_KINDS = {
    "layer": mark("Any layer"), **_SHAPES, "field": mark("Field"), "distance": mark("Distance"),
    "number": mark("Number"), "integer": mark("Whole number"), "text": mark("Text"),
}  # fmt: skip
_OUTPUTS = {"layer": mark("Like the first layer"), **_SHAPES, "value": mark("A value"), "figure": mark("A chart")}


def _choices(labels: Mapping[str, str], name: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    for key, label in labels.items():
        box.addItem(tr(label), key)
    return box


def _line(placeholder: str) -> QLineEdit:
    line = QLineEdit()
    line.setPlaceholderText(placeholder)
    return line


class ParameterTable(QTableWidget):
    edited = pyqtSignal()

    def __init__(self) -> None:
        super().__init__(0, 4)
        self.setAccessibleName(tr("Parameters"))
        self.setHorizontalHeaderLabels([tr("Name"), tr("Type"), tr("Default"), tr("Field of")])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setTabKeyNavigation(False)
        self.setFixedHeight(self.verticalHeader().defaultSectionSize() * 5)
        self.itemChanged.connect(self.edited)

    def add(self, parameter: OwnParameter) -> None:
        row = self.rowCount()
        self.blockSignals(True)
        self.insertRow(row)
        kind = _choices(_KINDS, tr("Type"))
        kind.setCurrentIndex(kind.findData(parameter.kind))
        kind.currentIndexChanged.connect(self.edited)
        self.setCellWidget(row, 1, kind)
        for place, text in ((0, parameter.name), (2, parameter.default), (3, parameter.of)):
            self.setItem(row, place, QTableWidgetItem(text))
        self.blockSignals(False)

    def add_blank(self) -> None:
        self.add(OwnParameter("", "number"))
        self.setCurrentCell(self.rowCount() - 1, 0)
        self.editItem(self.currentItem())

    def remove_current(self) -> None:
        self.removeRow(self.currentRow())
        self.edited.emit()

    def parameters(self) -> tuple[OwnParameter, ...]:
        def text(row: int, place: int) -> str:
            return self.item(row, place).text().strip()

        rows = [row for row in range(self.rowCount()) if text(row, 0)]
        return tuple(
            OwnParameter(text(r, 0), self.cellWidget(r, 1).currentData(), text(r, 2), text(r, 3)) for r in rows
        )


class OperationForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = _line("square_buffer")
        self.description = _line(tr("What it does. The model chooses it by this."))
        self.example = _line(tr("A request that it answers"))
        self.table = ParameterTable()
        self.output = _choices(_OUTPUTS, tr("Output"))
        self.adds = _line("score: decimal, grade: text")
        self.code = QgsCodeEditorPython()
        self.code.setAccessibleName(tr("Code"))
        self.code.setMinimumHeight(10 * self.fontMetrics().height())

        buttons = QVBoxLayout()
        buttons.addWidget(tool("symbologyAdd", tr("Add a parameter"), self.table.add_blank))
        buttons.addWidget(tool("symbologyRemove", tr("Remove the parameter"), self.table.remove_current))
        buttons.addStretch()
        parameters = QHBoxLayout()
        parameters.addWidget(self.table)
        parameters.addLayout(buttons)
        fields = QFormLayout()
        fields.addRow(tr("Name"), self.name)
        fields.addRow(tr("Description"), self.description)
        fields.addRow(tr("Example"), self.example)
        fields.addRow(tr("Parameters"), parameters)
        fields.addRow(tr("Output"), self.output)
        fields.addRow(tr("Fields added"), self.adds)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(fields)
        layout.addWidget(self.code, 1)

    def show_operation(self, operation: OwnOperation) -> None:
        self.name.setText(operation.name)
        self.description.setText(operation.description)
        self.example.setText(operation.example)
        self.output.setCurrentIndex(self.output.findData(operation.output))
        self.adds.setText(operation.adds)
        for line in (self.name, self.description, self.example, self.adds):
            line.setCursorPosition(0)
        self.code.setText(operation.code)
        self.table.setRowCount(0)
        for parameter in operation.parameters:
            self.table.add(parameter)
        self.table.edited.emit()

    def operation(self) -> OwnOperation:
        return OwnOperation(
            self.name.text().strip(),
            self.description.text(),
            self.table.parameters(),
            self.example.text(),
            self.output.currentData(),
            self.adds.text(),
            self.code.text(),
        )
