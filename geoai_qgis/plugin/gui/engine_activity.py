"""Installing and removing the engine, as the dock's first screen and the options page both show it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Optional

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog

from geoai_qgis.plugin.client import close_shared_client
from geoai_qgis.plugin.gui.activity import Activity
from geoai_qgis.plugin.install.environment import engine_environment
from geoai_qgis.plugin.install.installer import install_engine
from geoai_qgis.plugin.install.removal import remove_engine
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.text import mark, tr

#: What is wrong and the button that mends it, by the engine's state.
FAULTS = {
    "interrupted": (mark("The engine's installation is incomplete"), mark("Finish installing")),
    "outdated": (mark("The engine needs an update for this version"), mark("Update the engine")),
    "newer": (mark("The engine was installed by a newer GeoAI Chat. Update the plugin, or remove the engine."), ""),
}


class EngineActivity(Activity):
    done = pyqtSignal()

    def install(self, wheels: Optional[Path] = None) -> None:
        variables = engine_environment()  # on the main thread: QGIS may ask for its master password
        self._change(tr("Starting…"), lambda host: install_engine(variables, host, wheels), tr("The engine is ready."))

    def install_from_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, tr("Folder of wheels")):
            self.install(Path(folder))

    def remove(self) -> None:
        self._change(tr("Removing…"), lambda _host: remove_engine(), tr("Removed."))
        self.cancel_button.hide()  # the files would go all the same

    def _change(self, text: str, change: Callable[[Host], None], outcome: str) -> None:
        def work(host: Host) -> None:
            close_shared_client()  # Windows cannot replace a library that is loaded
            try:
                change(host)
            finally:
                notifier.changed.emit()  # a repair that fails or is cancelled can leave no engine either

        def finish(_nothing: None) -> str:
            self.done.emit()
            return outcome

        self.run(text, work, finish)
