"""Fields that the boxes of the options page have in common."""

from __future__ import annotations

from qgis.gui import QgsSpinBox
from qgis.PyQt.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QWidget


def form(parent: QWidget) -> QGridLayout:
    """No `QFormLayout`: it leaves gaps around wrapped text and hidden rows."""
    layout = QGridLayout(parent)
    layout.setColumnMinimumWidth(0, parent.fontMetrics().averageCharWidth() * 22)  # the boxes line up
    layout.setColumnStretch(1, 1)
    return layout


def add_row(layout: QGridLayout, title: str, field: QWidget, *beside: QWidget) -> list[QWidget]:
    """Gives the row's widgets, to hide them together."""
    row, content = layout.rowCount(), side_by_side(field, *beside) if beside else field
    layout.addWidget(content, row, 1)
    if not title:
        return [content]
    label = QLabel(title)
    label.setBuddy(field)
    field.setAccessibleName(title)
    layout.addWidget(label, row, 0)
    return [label, content]


def side_by_side(*widgets: QWidget, packed: bool = False) -> QWidget:
    """The first takes the spare room, unless they are `packed` to the left."""
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget, int(widget is widgets[0] and not packed))
    if packed:
        layout.addStretch()
    return holder


def number(least: int, most: int, usual: int, unit: str, zero: str = "") -> QgsSpinBox:
    """Its clear button returns to `usual`; `zero` is the word shown in place of 0."""
    box = QgsSpinBox()
    box.setRange(least, most)
    box.setSuffix(f" {unit}")
    box.setClearValue(usual)
    box.setSpecialValueText(zero)
    return box
