"""What the dock shows until the engine is installed: what is needed, and one button."""

from __future__ import annotations

from pathlib import Path
from typing import Optional

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from geoai_qgis.plugin.gui.activity import Activity
from geoai_qgis.plugin.gui.parts import Text, button, column, tool
from geoai_qgis.plugin.install.installer import DISK_MB, DOWNLOAD_MB
from geoai_qgis.plugin.install.location import engine_folder, engine_state
from geoai_qgis.plugin.install.work import installation
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.text import mark, tr

#: The heading and the button, by the engine's state.
_WORDS = {
    "missing": (mark("One step before the first request"), mark("Install the engine")),
    "interrupted": (mark("The engine's installation is incomplete"), mark("Finish installing")),
    "outdated": (mark("The engine needs an update for this version"), mark("Update the engine")),
}


class SetupPanel(QWidget):
    ready = pyqtSignal()

    def __init__(self, parent: Optional[QWidget] = None) -> None:
        super().__init__(parent)
        self._heading = Text(bold=True)
        self.install_button = button("", self.install)
        self._offline = tool(
            "mIconFolderOpen", tr("Install from a folder of wheels…"), self._choose_wheels, labelled=True
        )
        self.activity = Activity()
        self._updated = False
        what = tr(
            "GeoAI Chat needs its engine: GeoPandas and other Python libraries, in a folder of their own. "
            "It needs no administrator and changes nothing in QGIS."
        )
        where = tr(
            "About {download} to download, and {disk} on disk in:\n{folder}",
            download=size_text(DOWNLOAD_MB),
            disk=size_text(DISK_MB),
            folder=engine_folder(),
        )
        layout = column(self, margin=10, spacing=10)
        for widget in (self._heading, Text(what), Text(where, quiet=True), self.install_button, self.activity):
            layout.addWidget(widget)
        layout.addStretch()
        layout.addWidget(self._offline)
        self.activity.busy.connect(self._refresh)
        self._refresh()

    def install(self, wheels: Optional[Path] = None) -> None:
        self.activity.run(tr("Starting…"), installation(wheels), self._installed)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()
        if engine_state() == "outdated" and not self._updated:  # the user asked for the engine once already
            self._updated = True
            self.install()

    def _refresh(self, _busy: bool = False) -> None:
        heading, action = _WORDS.get(engine_state(), _WORDS["missing"])
        if not self.activity.running:
            self._heading.setText(tr(heading))
            self.install_button.setText(tr(action))
        self.install_button.setVisible(not self.activity.running)
        self._offline.setEnabled(not self.activity.running)

    def _choose_wheels(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, tr("Folder of wheels"))
        if folder:
            self.install(Path(folder))

    def _installed(self, _: None) -> str:
        self.ready.emit()
        notifier.changed.emit()
        return ""
