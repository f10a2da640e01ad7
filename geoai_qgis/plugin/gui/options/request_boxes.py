"""The boxes for what a request may send, and for what its run may use."""

from __future__ import annotations

from typing import Any

from qgis.gui import QgsCheckableComboBox, QgsFileWidget
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QGroupBox, QLineEdit

from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.gui.activity import Activity
from geoai_qgis.plugin.gui.options.forms import add_row, form, number
from geoai_qgis.plugin.gui.parts import Text, button
from geoai_qgis.plugin.preferences import Locks
from geoai_qgis.protocol.commands.chat import ClearCache
from geoai_qgis.protocol.settings import Limits, Settings
from geoai_qgis.protocol.text import mark, tr

_LEVELS = {
    "schema": (mark("Schema"), mark("Names and types of layers and fields, and no value from your data.")),
    "summary": (
        mark("Summary"),
        mark("The schema, with extents, statistics, categories, and the values that your request names."),
    ),
    "sample": (mark("Sample"), mark("The summary, with a few real rows of each layer.")),
}
_MODES = {"auto": mark("A plan, or code where needed"), "plan": mark("Plans only"), "code": mark("Code only")}
_BASEMAPS = ("OpenStreetMap.Mapnik", "OpenTopoMap", "CartoDB.Positron", "Esri.WorldImagery")


class PrivacyBox(QGroupBox):
    def __init__(self, settings: Settings, locks: Locks) -> None:
        super().__init__(tr("Privacy and review"))
        self.level, self._meaning = QComboBox(), Text(quiet=True)
        for level, (title, _) in _LEVELS.items():
            self.level.addItem(tr(title), level)
        self.level.setCurrentIndex(self.level.findData(settings.privacy))
        self.level.setEnabled(not locks.privacy)
        self.level.currentIndexChanged.connect(self._explain)
        self.review_prompt = _switch(tr("Show me the prompt before it is sent"), settings.review_prompt)
        self.review_program = _switch(tr("Show me the steps and code before they run"), settings.review_program)
        self.basemaps, self.tile_address = QgsCheckableComboBox(), QLineEdit()
        names = [name for name in settings.tile_providers if "://" not in name]
        self.basemaps.addItems(list(dict.fromkeys((*names, *_BASEMAPS))))
        self.basemaps.setCheckedItems(names)
        self.basemaps.setDefaultText(tr("None: figures are drawn without a basemap"))
        self.basemaps.setToolTip(tr("A tile provider learns which area a figure shows."))
        self.tile_address.setText(" ".join(name for name in settings.tile_providers if "://" in name))
        self.tile_address.setPlaceholderText("https://tiles.example.org/{z}/{x}/{y}.png")
        layout = form(self)
        add_row(layout, tr("The model sees"), self.level)
        for widget in (self._meaning, self.review_prompt, self.review_program):
            add_row(layout, "", widget)
        add_row(layout, tr("Basemap tiles from"), self.basemaps)
        add_row(layout, tr("Your own tile server"), self.tile_address)
        self._explain()

    def values(self) -> dict[str, Any]:
        return {
            "privacy": self.level.currentData(),
            "review_prompt": self.review_prompt.isChecked(),
            "review_program": self.review_program.isChecked(),
            "tile_providers": (*self.basemaps.checkedItems(), *self.tile_address.text().split()),
        }

    def _explain(self) -> None:
        locked = "" if self.level.isEnabled() else " " + tr("Your administrator has fixed this level.")
        self._meaning.setText(tr(_LEVELS[self.level.currentData()][1]) + locked)


class RunBox(QGroupBox):
    def __init__(self, settings: Settings) -> None:
        super().__init__(tr("Answers"))
        self.mode = QComboBox()
        for mode, title in _MODES.items():
            self.mode.addItem(tr(title), mode)
        self.mode.setCurrentIndex(self.mode.findData(settings.mode))
        self.workspace = QgsFileWidget()
        self.workspace.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.workspace.setFilePath(settings.workspace)
        self.workspace.lineEdit().setPlaceholderText(tr("Results and exports are kept beside the project"))
        self.seconds = number(1, 1_000_000, round(Limits().seconds), tr("s"))
        self.memory = number(0, 10_000_000, 0, tr("MB"), tr("Automatic (three quarters of the memory)"))
        self.output = number(1, 10_000_000, Limits().output_mb, tr("MB"))
        self.seconds.setValue(round(settings.limits.seconds))
        self.memory.setValue(settings.limits.memory_mb)
        self.output.setValue(settings.limits.output_mb)
        self.use_cache = _switch(tr("Answer a repeated request without the model"), settings.use_cache)
        self.clear_button, self.activity = button(tr("Clear the cache"), self._clear), Activity()
        layout = form(self)
        add_row(layout, tr("Answer with"), self.mode)
        add_row(layout, tr("Workspace"), self.workspace)
        add_row(layout, tr("Time limit of a run"), self.seconds)
        add_row(layout, tr("Memory limit"), self.memory)
        add_row(layout, tr("Output limit"), self.output)
        add_row(layout, "", self.use_cache, self.clear_button)
        add_row(layout, "", self.activity)

    def values(self) -> dict[str, Any]:
        return {
            "mode": self.mode.currentData(),
            "workspace": self.workspace.filePath().strip(),
            "limits": Limits(float(self.seconds.value()), self.memory.value(), self.output.value()),
            "use_cache": self.use_cache.isChecked(),
        }

    def _clear(self) -> None:
        self.activity.run(
            tr("Clearing…"), lambda host: shared_client().call(ClearCache(), host), lambda _: tr("The cache is empty.")
        )


def _switch(text: str, on: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(on)
    return box
