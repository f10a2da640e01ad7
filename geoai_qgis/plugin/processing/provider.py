"""The GeoAI group of the toolbox."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from geoai_qgis.plugin.processing.ask import AskAlgorithm
from geoai_qgis.plugin.processing.base import ICON, EngineAlgorithm


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "geoai"

    def name(self) -> str:
        return "GeoAI"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def loadAlgorithms(self) -> None:
        self.addAlgorithm(AskAlgorithm())

    def load(self) -> bool:
        # After a reload or an update of the plugin, saved scripts would go on using its old modules.
        scripts = QgsApplication.processingRegistry().providerById("script")
        saved = [item for item in getattr(scripts, "algs", ()) if hasattr(type(item), "geoai_version")]
        if not all(isinstance(algorithm, EngineAlgorithm) for algorithm in saved):
            scripts.refreshAlgorithms()
        return bool(super().load())
