"""Which model is in use, whether data leaves the computer, and how well the code is confined."""

from __future__ import annotations

from qgis.PyQt.QtWidgets import QComboBox, QSizePolicy, QWidget

from geoai_qgis.plugin.chat.engine_status import EngineStatus
from geoai_qgis.plugin.gui.parts import IconText, column, tip
from geoai_qgis.plugin.preferences import change_settings, current_locks, current_settings, notifier
from geoai_qgis.protocol.addresses import destination
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import Settings
from geoai_qgis.protocol.text import mark, tr

_PRIVACY = {
    "schema": mark("Only names and types are sent to {place}."),
    "summary": mark("Names, statistics and categories are sent to {place}."),
    "sample": mark("Statistics and a few real rows are sent to {place}."),
}


class ModelBar(QWidget):
    """`profiles` is left for the dock to place."""

    def __init__(self, status: EngineStatus) -> None:
        super().__init__()
        self._status = status
        self.profiles = QComboBox()
        self.profiles.setAccessibleName(tr("Model"))
        self.profiles.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.profiles.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.profiles.setMinimumContentsLength(6)
        self.profiles.activated.connect(self._switch)
        self.privacy = IconText(quiet=True)
        self.protection = IconText(quiet=True)
        self.attention = IconText()
        layout = column(self, spacing=1)
        for line in (self.attention, self.privacy, self.protection):
            layout.addWidget(line)
        notifier.changed.connect(self.refresh)
        status.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        try:
            settings = current_settings()
        except GeoAIError as error:
            self._attend("mIconCritical", str(error))
            return
        self._show_model(settings)
        self._show_protection(settings.profile.writes_code)
        model = self._status.model
        if self._status.problem:
            self._attend("mIconCritical", self._status.problem)
        else:
            self._attend("mIconInfo", model.text if model and not model.ready else "")

    def _show_model(self, settings: Settings) -> None:
        names, locked = [profile.name for profile in settings.profiles], current_locks().endpoint
        self.profiles.clear()
        self.profiles.addItems(names)
        self.profiles.setCurrentIndex(names.index(settings.profile.name))
        self.profiles.setEnabled(not locked)
        self.profiles.setToolTip(tip(tr("Your administrator has set the model.") if locked else settings.profile.model))
        place, leaves = destination(settings.profile)
        if leaves:
            text = tr("Data leaves this computer.") + " " + tr(_PRIVACY[settings.privacy], place=place)
            self.privacy.show_text("mIconCloud", text)
        else:
            self.privacy.show_text("mIconFolderHome", tr("Data stays on this computer."))
        self.privacy.setToolTip(tip(tr(_PRIVACY[settings.privacy], place=place)))

    def _show_protection(self, writes_code: bool) -> None:
        protection = self._status.protection
        if protection is None:
            image, text = "lockedGray", tr("Sandbox not tested yet.")
        elif protection.confined:
            image, text = "locked", tr("Sandbox on.")
        else:
            image, text = "mIconWarning", tr("Sandbox incomplete: code needs your approval.")
        text += " " + (tr("The model may write code.") if writes_code else tr("The model only plans."))
        self.protection.show_text(image, text)
        self.protection.setToolTip(tip(protection.summary if protection else ""))

    def _attend(self, icon_name: str, text: str) -> None:
        self.attention.show_text(icon_name, text)
        self.attention.setVisible(bool(text))

    def _switch(self) -> None:
        try:
            change_settings(active=self.profiles.currentText())
        except GeoAIError as error:
            self.refresh()
            self._attend("mIconCritical", str(error))
