"""Requests typed into QGIS's locator bar."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsFeedback, QgsLocatorContext, QgsLocatorFilter, QgsLocatorResult
from qgis.PyQt.QtGui import QIcon

from geoai_qgis.protocol.text import tr


class AskFilter(QgsLocatorFilter):
    def __init__(self, ask: Callable[[str], None], icon: QIcon) -> None:
        super().__init__()
        self._ask = ask
        self._icon = icon
        self.setUseWithoutPrefix(False)

    def clone(self) -> AskFilter:
        return AskFilter(self._ask, self._icon)

    def name(self) -> str:
        return "geoai"

    def displayName(self) -> str:
        return tr("Ask GeoAI")

    def prefix(self) -> str:
        return "ask"  # QGIS reserves prefixes of under three letters

    def flags(self) -> QgsLocatorFilter.Flag:
        return QgsLocatorFilter.Flag.FlagFast

    def fetchResults(self, text: str, context: QgsLocatorContext, feedback: QgsFeedback) -> None:
        if text.strip():
            result = QgsLocatorResult(self, text.strip())
            result.icon = self._icon
            self.resultFetched.emit(result)

    def triggerResult(self, result: QgsLocatorResult) -> None:
        self._ask(result.displayString)
