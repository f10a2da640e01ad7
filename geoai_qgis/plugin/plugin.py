"""What QGIS loads. It imports the rest only when that is wanted, to keep QGIS's start short."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Optional

from qgis.core import Qgis, QgsApplication, QgsProject, QgsSettings
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from geoai_qgis.plugin.chat import PROJECT_ENTRY
from geoai_qgis.protocol.home import PACKAGE
from geoai_qgis.protocol.text import tr, use_language

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from geoai_qgis.plugin.chat.project_chats import ProjectChats
    from geoai_qgis.plugin.gui.dock import ChatDock
    from geoai_qgis.plugin.processing import Provider

NAME = "GeoAI Chat"
_SHOWN_BEFORE = "GeoAI/dock_shown"


class GeoAIPlugin:
    """`iface` is None in `qgis_process`, which calls only `initProcessing` and `unload`."""

    def __init__(self, iface: Optional[QgisInterface]) -> None:
        self.iface: QgisInterface = iface
        self.dock: Optional[ChatDock] = None
        self._chats: Optional[ProjectChats] = None
        self._provider: Optional[Provider] = None
        self._has_gui = False
        use_language(QgsApplication.instance().translation() or QgsApplication.locale())

    def initProcessing(self) -> None:
        from geoai_qgis.plugin.processing import Provider

        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from geoai_qgis.plugin.gui.locator import AskFilter
        from geoai_qgis.plugin.gui.options import OptionsFactory

        self.initProcessing()
        iface, icon = self.iface, QIcon(str(PACKAGE / "icon.svg"))
        self.action = QAction(icon, NAME, iface.mainWindow())
        self.action.setObjectName("GeoAIChatAction")
        self.action.setCheckable(True)
        self.action.triggered.connect(self._toggle)
        iface.registerMainWindowAction(self.action, "Ctrl+Alt+G")
        iface.addToolBarIcon(self.action)
        iface.addPluginToMenu(NAME, self.action)
        self.layer_action = QAction(icon, tr("Ask GeoAI"), iface.mainWindow())
        self.layer_action.triggered.connect(lambda: self.open().ask_about(iface.activeLayer()))
        iface.addCustomActionForLayerType(self.layer_action, "", Qgis.LayerType.Vector, True)
        self.locator = AskFilter(lambda request: self.open().submit(request), icon)
        iface.registerLocatorFilter(self.locator)
        self._options = OptionsFactory(icon)
        iface.registerOptionsWidgetFactory(self._options)
        QgsProject.instance().readProject.connect(self._adopt_chats)
        self._has_gui = True
        self._adopt_chats()

    def open(self) -> ChatDock:
        """Show the dock. The first time, this also starts the engine."""
        if self.dock is None:
            from geoai_qgis.plugin.gui.dock import ChatDock

            self.dock = ChatDock(self.iface, self._project_chats())
            self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
            self.iface.mainWindow().restoreDockWidget(self.dock)
            if not QgsSettings().contains(_SHOWN_BEFORE):  # after that, its width is the user's to choose
                QgsSettings().setValue(_SHOWN_BEFORE, True)
                QTimer.singleShot(0, self.dock.widen)
            self.dock.visibilityChanged.connect(self.action.setChecked)
        self.dock.setUserVisible(True)
        self.dock.setFocus()
        return self.dock

    def unload(self) -> None:
        if self._has_gui:
            self._remove_gui()
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
        if client := sys.modules.get("geoai_qgis.plugin.client"):  # if it was never imported, nothing runs
            client.close_shared_client()

    def _remove_gui(self) -> None:
        iface = self.iface
        self._has_gui = False
        QgsProject.instance().readProject.disconnect(self._adopt_chats)
        if self.dock is not None:
            self.dock.shut_down()
            iface.removeDockWidget(self.dock)
            self.dock.setParent(None)
            self.dock.deleteLater()
            self.dock = None
        if self._chats is not None:
            self._chats.close()
            self._chats = None
        iface.unregisterOptionsWidgetFactory(self._options)
        iface.deregisterLocatorFilter(self.locator)
        iface.removeCustomActionForLayerType(self.layer_action)
        iface.removePluginMenu(NAME, self.action)
        iface.removeToolBarIcon(self.action)
        iface.unregisterMainWindowAction(self.action)
        for action in (self.action, self.layer_action):
            action.setParent(None)
            action.deleteLater()

    def _toggle(self, wanted: bool) -> None:
        if wanted:
            self.open()
        elif self.dock is not None:
            self.dock.setUserVisible(False)

    def _adopt_chats(self, *_document: object) -> None:
        """A project's chats have to follow it when it is saved elsewhere, even if the dock is never opened."""
        if QgsProject.instance().readEntry(*PROJECT_ENTRY)[1]:
            self._project_chats()

    def _project_chats(self) -> ProjectChats:
        from geoai_qgis.plugin.chat.project_chats import ProjectChats

        if self._chats is None:
            self._chats = ProjectChats(QgsProject.instance())
        return self._chats
