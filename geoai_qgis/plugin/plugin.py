"""What QGIS loads. It imports the rest only when that is wanted, to keep QGIS's start short."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Optional

from qgis.core import Qgis, QgsApplication, QgsProject, QgsSettings
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QMenu

from geoai_qgis.plugin.chat import PROJECT_ENTRY
from geoai_qgis.protocol.home import PACKAGE
from geoai_qgis.protocol.text import tr, use_language

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from geoai_qgis.plugin.gui.dock import ChatDock
    from geoai_qgis.plugin.processing import Provider

NAME = "GeoAI Chat"
_LEFT_OPEN = "GeoAI/dock_open"  # absent until the dock is first shown


class GeoAIPlugin:
    """`iface` is None in `qgis_process`, which calls only `initProcessing` and `unload`."""

    def __init__(self, iface: Optional[QgisInterface]) -> None:
        self.iface: QgisInterface = iface
        self.dock: Optional[ChatDock] = None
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
        just_installed = iface.mainWindow().isVisible()  # at QGIS's start, plugins load before the window shows
        if QgsSettings().value(_LEFT_OPEN, just_installed, type=bool):
            QTimer.singleShot(0, self._restore)

    def open(self) -> ChatDock:
        """Show the dock, and start the engine."""
        dock = self._shown_dock()
        dock.setUserVisible(True)
        dock.setFocus()
        dock.wake()
        return dock

    def unload(self) -> None:
        if self._has_gui:
            self._remove_gui()
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
        # What was never imported has nothing to close.
        if chats := sys.modules.get("geoai_qgis.plugin.chat.project_chats"):
            chats.close_project_chats()
        if client := sys.modules.get("geoai_qgis.plugin.client"):
            client.close_shared_client()

    def _restore(self) -> None:
        if self._has_gui:
            self._shown_dock()

    def _shown_dock(self) -> ChatDock:
        """Made when it is first wanted, in the place where it was left."""
        if self.dock is None:
            from geoai_qgis.plugin.chat.project_chats import project_chats
            from geoai_qgis.plugin.gui.dock import ChatDock

            self.dock = ChatDock(self.iface, project_chats())
            window = self.iface.mainWindow()
            if window.restoreDockWidget(self.dock):  # adding it first would make the window forget that place
                for menu in window.findChildren(QMenu, "mPanelMenu"):
                    menu.addAction(self.dock.toggleViewAction())
            else:
                self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
            if not QgsSettings().contains(_LEFT_OPEN):  # after that, its width is the user's to choose
                QgsSettings().setValue(_LEFT_OPEN, True)
                QTimer.singleShot(0, self.dock.widen)
            self.dock.visibilityChanged.connect(self.action.setChecked)
            self.dock.show()
            self.action.setChecked(True)
        return self.dock

    def _remove_gui(self) -> None:
        iface = self.iface
        self._has_gui = False
        QgsProject.instance().readProject.disconnect(self._adopt_chats)
        if self.dock is not None:
            QgsSettings().setValue(_LEFT_OPEN, not self.dock.isHidden())
            self.dock.shut_down()
            iface.removeDockWidget(self.dock)
            self.dock.setParent(None)
            self.dock.deleteLater()
            self.dock = None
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
            from geoai_qgis.plugin.chat.project_chats import project_chats

            project_chats()
