"""The page itself: its boxes, and storing what was changed in them."""

from __future__ import annotations

from typing import Any, Optional

from qgis.gui import QgsOptionsPageWidget, QgsScrollArea
from qgis.PyQt.QtWidgets import QFrame, QVBoxLayout, QWidget

from geoai_qgis.plugin.gui.messages import warn
from geoai_qgis.plugin.gui.options.engine_box import EngineBox
from geoai_qgis.plugin.gui.options.models_box import ModelsBox
from geoai_qgis.plugin.gui.options.request_boxes import PrivacyBox, RunBox
from geoai_qgis.plugin.gui.parts import IconText, column
from geoai_qgis.plugin.preferences import change_settings, current_locks, current_settings
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class OptionsPage(QgsOptionsPageWidget):
    def __init__(self, parent: Optional[QWidget] = None) -> None:
        super().__init__(parent)
        content, scroll = QWidget(), QgsScrollArea()
        boxes, self.engine = QVBoxLayout(content), EngineBox()
        self._shown: Optional[dict[str, Any]] = None  # None: the settings cannot be read, and are left alone
        try:
            settings, locks = current_settings(), current_locks()
        except GeoAIError as error:
            boxes.addWidget(IconText("mIconWarning", str(error)))
        else:
            self.models, self.privacy, self.run = (
                ModelsBox(settings, locks),
                PrivacyBox(settings, locks),
                RunBox(settings),
            )
            for box in (self.models, self.privacy, self.run):
                boxes.addWidget(box)
            self.engine.activity.done.connect(self.models.look)
            self._shown = self._values()
        boxes.addWidget(self.engine)
        boxes.addStretch()
        scroll.setWidget(content)
        scroll.setWidgetResizable(True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        column(self).addWidget(scroll)

    def isValid(self) -> bool:
        """QGIS asks before OK. Keys are stored here, so that a refused master password keeps the dialog open."""
        if self.engine.activity.running:  # closing the dialog would cancel it
            warn(self, tr("Work on the engine is under way, at the foot of this page. Wait for it, or cancel it."))
            return False
        if self._shown is None:
            return True
        drafts = self.models.drafts
        try:
            if self._values()["profiles"] != self._shown["profiles"]:
                drafts.check()
            drafts.store_keys()
        except GeoAIError as error:
            self.models.show_current()
            self.models.activity.fail(error)
            return False
        return True

    def apply(self) -> None:
        """QGIS calls this for every page, so only what the user changed is written."""
        if self._shown is None or not self.isValid():
            return
        values = self._values()
        changed = {name: value for name, value in values.items() if value != self._shown[name]}
        try:
            if changed:
                change_settings(**changed)
                self.models.drafts.forget_unused_keys()
        except GeoAIError as error:
            warn(self, str(error))
        else:
            self._shown = values
            self.models.show_current()

    def _values(self) -> dict[str, Any]:
        profiles = self.models.drafts.profiles()
        active = profiles[self.models.drafts.index].name
        return {"profiles": profiles, "active": active, **self.privacy.values(), **self.run.values()}
