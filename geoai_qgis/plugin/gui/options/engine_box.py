"""The box where the engine is installed, repaired and removed."""

from __future__ import annotations

from pathlib import Path
from typing import Optional

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QGroupBox, QVBoxLayout

from geoai_qgis.plugin.gui.activity import Activity
from geoai_qgis.plugin.gui.messages import confirm
from geoai_qgis.plugin.gui.options.forms import side_by_side
from geoai_qgis.plugin.gui.parts import Text, button
from geoai_qgis.plugin.install.installer import DOWNLOAD_MB
from geoai_qgis.plugin.install.location import engine_folder, engine_python, engine_state
from geoai_qgis.plugin.install.work import installation, removal
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.text import mark, tr

#: The description and the first button, by the engine's state.
_WORDS = {
    "ready": (mark("Installed in {folder}"), mark("Repair")),
    "external": (mark("GEOAI_PYTHON names the engine's Python: {python}"), mark("Repair")),
    "missing": (mark("Not installed. It is a download of about {size}."), mark("Install the engine")),
    "interrupted": (mark("The engine's installation is incomplete"), mark("Finish installing")),
    "outdated": (mark("The engine needs an update for this version"), mark("Update the engine")),
    "newer": (mark("Installed by a newer GeoAI Chat. Update the plugin, or remove the engine."), mark("Repair")),
}


class EngineBox(QGroupBox):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__(tr("Engine"))
        self._state, self.activity = Text(), Activity()
        self.install_button = button("", self._install)
        self._wheels_button = button(tr("Install from a folder of wheels…"), self._choose_wheels)
        self.remove_button = button(tr("Remove…"), self._remove, "mActionDeleteSelected")
        layout = QVBoxLayout(self)
        layout.addWidget(self._state)
        layout.addWidget(side_by_side(self.install_button, self._wheels_button, self.remove_button, packed=True))
        layout.addWidget(self.activity)
        self.activity.busy.connect(self._refresh)
        self._refresh(False)

    def _refresh(self, busy: bool) -> None:
        state = engine_state()
        text, action = _WORDS[state]
        self._state.setText(tr(text, folder=engine_folder(), python=engine_python(), size=size_text(DOWNLOAD_MB)))
        self.install_button.setText(tr(action))
        for control in (self.install_button, self._wheels_button):
            control.setEnabled(not busy and state not in ("external", "newer"))
        self.remove_button.setEnabled(not busy)

    def _install(self, wheels: Optional[Path] = None) -> None:
        self.activity.run(tr("Starting…"), installation(wheels), lambda _: self._announce(tr("The engine is ready.")))

    def _choose_wheels(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, tr("Folder of wheels"))
        if folder:
            self._install(Path(folder))

    def _remove(self) -> None:
        question = tr(
            "Remove the engine, the models that GeoAI Chat keeps for itself, and its caches?\n\n"
            "Your settings, results, scripts and operations are kept, and so is any Ollama of your own."
        )
        if confirm(self, question):
            self.activity.run(tr("Removing…"), removal, lambda _: self._announce(tr("Removed.")))

    def _announce(self, text: str) -> str:
        self.changed.emit()
        notifier.changed.emit()
        return text
