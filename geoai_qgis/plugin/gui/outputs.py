"""One widget for each kind of result."""

from __future__ import annotations

import csv
import shutil
from collections.abc import Callable
from pathlib import Path

from qgis.PyQt.QtCore import QRectF, QSize, Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices, QImageReader, QPainter, QPaintEvent, QPixmap
from qgis.PyQt.QtWidgets import QApplication, QSizePolicy, QWidget

from geoai_qgis.plugin.chat.map_results import MapResults
from geoai_qgis.plugin.chat.turns import Turn
from geoai_qgis.plugin.gui.code_view import TextView
from geoai_qgis.plugin.gui.messages import file_to_save, warn
from geoai_qgis.plugin.gui.parts import IconText, Text, column, layer_icon, row, tip, tool
from geoai_qgis.plugin.gui.table_view import TableView
from geoai_qgis.plugin.gui.wording import number, value_text
from geoai_qgis.protocol.answers import Output
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr, trn

# A project file can name any path, and "opening" a program would run it.
_SUFFIXES = {"layer": ".gpkg", "table": ".csv", "figure": ".png", "map": ".html"}
_LONGEST_VALUE = 20_000


class OutputView(QWidget):
    def __init__(self, output: Output, turn: Turn, results: MapResults) -> None:
        super().__init__()
        self.output = output
        self._turn = turn
        self._results = results
        self._path = Path(output.path)
        self._title = results.title(output)
        self._column = column(self, spacing=2)
        if output.kind == "value":
            self._value()
        elif not (self._path.is_file() and output.path.lower().endswith(_SUFFIXES.get(output.kind, ""))):
            self._missing()
        else:
            show = {"layer": self._layer, "table": self._table, "figure": self._figure, "map": self._map}
            show.get(output.kind, self._file)()

    def _heading(self, icon_name: str, text: str, *tools: tuple[str, str, Callable[[], object]]) -> None:
        heading = IconText(icon_name, text, bold=not self._turn.replaced, quiet=self._turn.replaced)
        heading.label.setToolTip(tip(self.output.path))
        for tool_icon, name, action in tools:
            heading.add_tool(tool(tool_icon, name, self._guarded(action)))
        self._column.addWidget(heading)

    def _action(self, icon_name: str, name: str, action: Callable[[], object]) -> None:
        self._column.addLayout(row(tool(icon_name, name, self._guarded(action), labelled=True)))

    def _guarded(self, action: Callable[[], object]) -> Callable[[], None]:
        def run() -> None:
            try:
                action()
            except (GeoAIError, OSError) as error:
                warn(self, str(error))

        return run

    def _missing(self) -> None:
        text = tr(
            "The file of {name} is missing. Edit and Run, in this answer's menu, makes it again.", name=self._title
        )
        self._column.addWidget(IconText("mIconWarning", text))

    def _value(self) -> None:
        text = value_text(self.output.value)
        copy = ("mActionEditCopy", tr("Copy"), lambda: QApplication.clipboard().setText(_exact(self.output)))
        if len(text) < 300 and text.count("\n") < 12:
            self._heading("", text, copy)
        else:
            self._heading("", self._title, copy)
            shown = text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
            self._column.addWidget(TextView(shown, self._title))

    def _layer(self) -> None:
        output, turn = self.output, self._turn
        count = output.rows or 0
        size = trn("{count} feature", "{count} features", count, count=number(count))
        zoom = ("mActionZoomToLayer", tr("Zoom to Layer"), lambda: self._results.zoom_to(turn, output))
        self._heading(layer_icon(output.geometry), f"{self._title} · {size}", *([] if turn.replaced else [zoom]))
        if output.origin and not turn.replaced:
            self._action("mIconSelected", tr("Select in Source Layer"), lambda: self._results.select(turn, output))

    def _table(self) -> None:
        try:
            self.table = TableView(self.output.path, self._title)
        except (OSError, ValueError, csv.Error):
            self._missing()
            return
        add = ("mActionAddTable", tr("Add to Project"), lambda: self._results.add_table(self._turn, self.output))
        self._heading("mIconTableLayer", self._title, ("mActionEditCopy", tr("Copy"), self.table.copy), add)
        self._column.addWidget(self.table)
        shown = len(self.table.table.rows)
        if shown < (self.output.rows or 0):
            note = tr(
                "These are the first {shown} of {count} rows. Add the table to the project to sort or copy them all.",
                shown=number(shown),
                count=number(self.output.rows or 0),
            )
            self._column.addWidget(Text(note, quiet=True))

    def _figure(self) -> None:
        self._heading("histogram", self._title, ("mActionFileSave", tr("Save As…"), self._save_copy))
        self._column.addWidget(_Picture(self.output.path, self._title))

    def _map(self) -> None:
        self._heading("mIconWms", self._title, ("mActionFileSave", tr("Save As…"), self._save_copy))
        self._action("mActionLink", tr("Open in Browser"), lambda: _open(self._path))

    def _file(self) -> None:
        folder = self._path.parent
        bundle = folder.suffix.lower() == ".app"  # macOS would start it
        tools = [] if bundle else [("mIconFolderOpen", tr("Show Folder"), lambda: _open(folder))]
        self._heading("mIconFile", self._path.name, *tools)
        self._column.addWidget(Text(tr("Saved in {folder}", folder=folder), quiet=True))

    def _save_copy(self) -> None:
        target = file_to_save(self.window(), tr("Save As"), self._path.name)
        if target and target != self._path:
            shutil.copyfile(self._path, target)


class _Picture(QWidget):
    """As wide as the dock allows, and never larger than it was drawn."""

    def __init__(self, path: str, name: str) -> None:
        super().__init__()
        reader = QImageReader(path, b"png")
        if reader.size().width() > 1600:
            reader.setScaledSize(reader.size().scaled(1600, 1600, Qt.AspectRatioMode.KeepAspectRatio))
        self._pixmap = QPixmap.fromImage(reader.read())
        self.setAccessibleName(name)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._size(width).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, painter = self._size(self.width()), QPainter(self)
        place = QRectF(0, 0, size.width(), size.height())
        painter.fillRect(place, Qt.GlobalColor.white)  # figures are drawn for a white page
        sharp = self._pixmap.scaled(
            size * self.devicePixelRatioF(), transformMode=Qt.TransformationMode.SmoothTransformation
        )
        painter.drawPixmap(place, sharp, QRectF(sharp.rect()))

    def _size(self, width: int) -> QSize:
        most = QSize(min(width, self._pixmap.width()), 30 * self.fontMetrics().height())
        return self._pixmap.size().scaled(most, Qt.AspectRatioMode.KeepAspectRatio)


def _exact(output: Output) -> str:
    """A copied number keeps all its digits, and gets no separators."""
    return str(output.value) if type(output.value) in (int, float) else value_text(output.value)


def _open(path: Path) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
        raise GeoAIError(tr("No program could open {path}. Open it yourself.", path=path))
