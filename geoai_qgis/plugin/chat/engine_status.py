"""What the engine says about itself: the protection it observed, and whether the model is ready."""

from __future__ import annotations

from typing import Optional

from qgis.PyQt.QtCore import QObject, pyqtSignal

from geoai_qgis.plugin.chat.task import Task
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.preferences import current_settings
from geoai_qgis.protocol.commands.chat import Ready, WarmUp
from geoai_qgis.protocol.commands.models import FindModel, ModelStatus
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import ModelProfile


class EngineStatus(QObject):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.protection: Optional[Ready] = None
        self.model: Optional[ModelStatus] = None
        self.problem = ""
        self._profile: Optional[ModelProfile] = None
        self._tasks: list[Task] = []

    def refresh(self) -> None:
        """Start the engine, if need be. No model is called, and nothing is downloaded."""
        try:
            settings, client = current_settings(), shared_client()
        except GeoAIError as error:
            self._failed(error)
            return
        if settings.profile != self._profile:
            self._profile, self.model = settings.profile, None
        elif self.protection and self.model and self.model.ready and not self.problem:
            return
        for task in self._tasks:
            task.stop()
        self.problem = ""
        warming = Task(lambda host: client.call(WarmUp(settings), host))
        warming.succeeded.connect(self._warmed)
        finding = Task(lambda host: client.call(FindModel(settings.profile), host))
        finding.succeeded.connect(self._found)
        self._tasks = [warming, finding]
        for task in self._tasks:
            task.failed.connect(self._failed)
            task.start()
        self.changed.emit()

    def forget(self) -> None:
        """The engine is gone, and the local models may have gone with it."""
        self.protection = self.model = None

    def _warmed(self, protection: Ready) -> None:
        self.protection = protection
        self.changed.emit()

    def _found(self, model: ModelStatus) -> None:
        self.model = model
        self.changed.emit()

    def _failed(self, error: GeoAIError) -> None:
        self.problem = str(error)
        self.changed.emit()
