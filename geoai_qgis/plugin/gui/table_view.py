"""A table result, to sort and to copy."""

from __future__ import annotations

import csv
import io
import itertools
import math
from typing import Any

from qgis.PyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from qgis.PyQt.QtGui import QKeyEvent, QKeySequence
from qgis.PyQt.QtWidgets import QApplication, QSizePolicy, QTableView

#: More would stall the window. The whole table can be added to the project.
MOST_CELLS = 20_000
_VISIBLE_ROWS = 8


class TableView(QTableView):
    """Raises `OSError`, `ValueError` or `csv.Error` for a file that cannot be read."""

    def __init__(self, path: str, name: str) -> None:
        super().__init__()
        self.table = _Table(path)
        self.table.setParent(self)
        self.setModel(self.table)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        line = self.fontMetrics().height() + 6
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(line)
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)  # keep the answer's own order until asked
        header.setResizeContentsPrecision(10)
        header.setMaximumSectionSize(12 * line)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        self.setSortingEnabled(True)
        for index in range(min(len(self.table.names), 20)):
            self.resizeColumnToContents(index)
        bar = self.horizontalScrollBar().sizeHint().height()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(header.sizeHint().height() + line * min(len(self.table.rows), _VISIBLE_ROWS) + bar + 4)

    def copy(self) -> None:
        """The selected cells, or all, with their headings, as a spreadsheet pastes them."""
        cells = self.selectedIndexes()
        rows = sorted({cell.row() for cell in cells}) or range(len(self.table.rows))
        columns = sorted({cell.column() for cell in cells}) or range(len(self.table.names))
        lines = [self.table.names, *(self.table.rows[index] for index in rows)]
        text = io.StringIO()
        csv.writer(text, "excel-tab", lineterminator="\n").writerows([line[i] for i in columns] for line in lines)
        QApplication.clipboard().setText(text.getvalue())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class _Table(QAbstractTableModel):
    def __init__(self, path: str) -> None:
        super().__init__()
        with open(path, newline="", encoding="utf-8-sig") as file:
            reader = csv.reader(file)
            self.names = next(reader, [])
            width = len(self.names)
            lines = itertools.islice(reader, MOST_CELLS // max(width, 1))
            self.rows = [line + [""] * (width - len(line)) for line in lines]

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.names[section]
        return None

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        cell = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return cell
        if role == Qt.ItemDataRole.TextAlignmentRole and _order(cell)[0] == 0:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if column < 0:
            return
        self.beginResetModel()
        self.rows.sort(key=lambda line: _order(line[column]), reverse=order == Qt.SortOrder.DescendingOrder)
        self.rows.sort(key=lambda line: not line[column])  # blanks come last either way
        self.endResetModel()


def _order(cell: str) -> tuple[int, float, str]:
    """Numbers by size, then text by alphabet."""
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    return (1, 0, cell.casefold()) if math.isnan(number) else (0, number, "")
