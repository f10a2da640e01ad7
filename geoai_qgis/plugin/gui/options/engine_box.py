"""The box where the engine is installed, repaired and removed."""

from __future__ import annotations

from qgis.PyQt.QtWidgets import QGroupBox, QVBoxLayout

from geoai_qgis.plugin.gui.engine_activity import FAULTS, EngineActivity
from geoai_qgis.plugin.gui.messages import confirm
from geoai_qgis.plugin.gui.options.forms import side_by_side
from geoai_qgis.plugin.gui.parts import Text, button
from geoai_qgis.plugin.install.installer import DOWNLOAD_MB
from geoai_qgis.plugin.install.location import engine_folder, engine_python, engine_state
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.text import mark, tr

#: The description and the first button, if there is one, by the engine's state.
_WORDS = {
    "ready": (mark("Installed in {folder}"), mark("Repair")),
    "external": (mark("GEOAI_PYTHON names the engine's Python: {python}"), ""),
    "missing": (mark("Not installed. It is a download of about {size}."), mark("Install the engine")),
    **FAULTS,
}


class EngineBox(QGroupBox):
    def __init__(self) -> None:
        super().__init__(tr("Engine"))
        self._state, self.activity = Text(), EngineActivity()
        self.install_button = button("", self.activity.install)
        self._wheels_button = button(tr("Install from a folder of wheels…"), self.activity.install_from_folder)
        self.remove_button = button(tr("Remove…"), self._remove, "mActionDeleteSelected")
        layout = QVBoxLayout(self)
        layout.addWidget(self._state)
        layout.addWidget(side_by_side(self.install_button, self._wheels_button, self.remove_button, packed=True))
        layout.addWidget(self.activity)
        self.activity.busy_changed.connect(self._refresh)
        notifier.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        text, action = _WORDS[engine_state()]
        busy = self.activity.running
        self._state.setText(tr(text, folder=engine_folder(), python=engine_python(), size=size_text(DOWNLOAD_MB)))
        self.install_button.setText(tr(action) if action else "")
        for control in (self.install_button, self._wheels_button):
            control.setVisible(bool(action))
            control.setEnabled(not busy)
        self.remove_button.setEnabled(not busy)

    def _remove(self) -> None:
        question = tr(
            "Remove the engine, the models that GeoAI Chat keeps for itself, and its caches?\n\n"
            "Your settings, results, scripts and operations are kept, and so is any Ollama of your own."
        )
        if confirm(self, question):
            self.activity.remove()
