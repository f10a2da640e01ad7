"""What the dock shows until the engine is installed: what is needed, and one button."""

from __future__ import annotations

from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QWidget

from geoai_qgis.plugin.gui.engine_activity import FAULTS, EngineActivity
from geoai_qgis.plugin.gui.parts import Text, button, column, tool
from geoai_qgis.plugin.install.installer import DISK_MB, DOWNLOAD_MB
from geoai_qgis.plugin.install.location import engine_folder, engine_state
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.text import mark, tr

_FIRST_RUN = (mark("One step before the first request"), mark("Install the engine"))


class SetupPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._heading, self.activity = Text(bold=True), EngineActivity()
        self.install_button = button("", self.activity.install)
        self._offline = tool(
            "mIconFolderOpen", tr("Install from a folder of wheels…"), self.activity.install_from_folder, labelled=True
        )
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
        self.activity.busy_changed.connect(self._refresh)
        notifier.changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()
        if engine_state() == "outdated" and not self._updated:  # the user asked for the engine once already
            self._updated = True
            self.activity.install()

    def _refresh(self) -> None:
        heading, action = FAULTS.get(engine_state(), _FIRST_RUN)
        if not self.activity.running:
            self._heading.setText(tr(heading))
            self.install_button.setText(tr(action) if action else "")
        had_focus = self.isAncestorOf(self.window().focusWidget())
        offered = bool(action) and not self.activity.running
        self.install_button.setVisible(offered)
        self._offline.setEnabled(offered)
        self.setFocusProxy(self.install_button if offered else self.activity.cancel_button)
        if had_focus:
            self.setFocus()
