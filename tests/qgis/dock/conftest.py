"""The real dock on the sample town, with the real engine and a scripted model."""

import sys

import pytest
from qgis.gui import QgsMapCanvas, QgsMessageBar
from qgis.PyQt.QtCore import QEvent, QSize, Qt
from qgis.PyQt.QtWidgets import QApplication, QMainWindow

from geoai_qgis.plugin.chat.project_chats import project_chats
from geoai_qgis.plugin.gui.dock import ChatDock
from geoai_qgis.plugin.preferences import change_settings, current_settings, notifier
from tests.support.waiting import pause
from tools.dock_driver import DockDriver


class Window(QMainWindow):
    """The parts of `iface` that the dock uses. The plugin object is tested in the real desktop."""

    def __init__(self):
        super().__init__()
        self.canvas, self.bar = QgsMapCanvas(), QgsMessageBar()
        self.canvas.freeze()
        self.setCentralWidget(self.canvas)
        self.resize(900, 900)

    def mapCanvas(self):
        return self.canvas

    def mainWindow(self):
        return self

    def messageBar(self):
        return self.bar

    def iconSize(self, docked):
        return QSize(16, 16)


@pytest.fixture(autouse=True)
def no_faults_in_slots(monkeypatch):
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, fault, _trace: faults.append(fault))
    yield
    if faults:
        raise faults[0]


@pytest.fixture
def user(project, model_server, monkeypatch):
    """Someone at an open dock, with both reviews and the cache switched off."""
    monkeypatch.setattr(notifier, "switched", False)  # a profile picked in one test would outrank the next one's model
    change_settings(review_prompt=False, review_program=False, use_cache=False)
    assert current_settings().profile.api_base == model_server.url
    window = Window()
    dock = ChatDock(window, project_chats())
    dock.wake()
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
    window.show()
    window.resizeDocks([dock], [400], Qt.Orientation.Horizontal)
    window.activateWindow()
    pause()
    yield DockDriver(dock)
    dock.shut_down()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
