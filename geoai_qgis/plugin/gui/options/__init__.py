"""The GeoAI Chat page in QGIS's options."""

from __future__ import annotations

from typing import Optional

from qgis.gui import QgisInterface, QgsOptionsPageWidget, QgsOptionsWidgetFactory
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QWidget

PAGE_NAME = "GeoAIChatOptions"


class OptionsFactory(QgsOptionsWidgetFactory):
    def __init__(self, icon: QIcon) -> None:
        super().__init__("GeoAI Chat", icon, PAGE_NAME)

    def createWidget(self, parent: Optional[QWidget] = None) -> QgsOptionsPageWidget:
        from geoai_qgis.plugin.gui.options.page import OptionsPage  # not before it is needed: QGIS is starting

        page = OptionsPage(parent)
        page.setObjectName(PAGE_NAME)
        return page


def show_options(iface: QgisInterface) -> None:
    iface.showOptionsDialog(iface.mainWindow(), PAGE_NAME)
