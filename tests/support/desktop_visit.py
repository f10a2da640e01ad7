"""Runs inside the QGIS desktop: uses the plugin from start to exit, and writes down what it sees."""

import json
import os
import sys
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsProject
from qgis.gui import QgsLocatorWidget
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEvent, Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget, QMenu, QWidget

from tests.support.dock import COUNT_REQUEST, results, schools_in
from tests.support.processes import descendants, running
from tests.support.town import MAIN_REQUEST
from tests.support.waiting import pause, wait_until
from tools import sample_project
from tools.dock_driver import DockDriver, entries


def visit(report, *town):
    iface, project, seen = utils.iface, QgsProject.instance(), {"faults": []}
    window, canvas = iface.mainWindow(), iface.mapCanvas()
    sys.excepthook = lambda _kind, fault, _trace: seen["faults"].append(repr(fault))

    search = sip.cast(next(w for w in window.findChildren(QWidget) if w.inherits("QgsLocatorWidget")), QgsLocatorWidget)

    def parts():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return {
            "docks": len(window.findChildren(QDockWidget, "GeoAIChatDock")),
            "actions": len(window.findChildren(QAction, "GeoAIChatAction")),
            "provider": any("GeoAI" in p.name() for p in QgsApplication.processingRegistry().providers()),
            "locator": len(search.locator().filters("ask")),
        }

    def engine_processes():
        return [pid for pid in descendants(os.getpid()) if running(pid)]

    seen["at start"] = {**parts(), "processes": engine_processes()}
    seen["modules at start"] = [name for name in sys.modules if name.startswith("geoai_qgis")]
    seen["installed in"] = sys.modules["geoai_qgis"].__file__

    window.resize(1300, 850)
    sample_project.load_town([Path(path) for path in town], project, canvas)
    window.findChild(QAction, "GeoAIChatAction").trigger()
    plugin = utils.plugins["geoai_qgis"]
    user, reviews = DockDriver(plugin.dock), []
    user.send(MAIN_REQUEST)
    card = user.finish(lambda review: reviews.append([review.accessibleName(), window.focusWidget().text()]))
    canvas.waitWhileRendering()
    seen["reviews"] = reviews
    seen["on the map"] = [schools_in(layer) for layer in results() if layer in canvas.layers()]
    seen["menu"] = list(entries(card.menu))

    iface.setActiveLayer(project.mapLayersByName("parks")[0])
    menu = iface.layerTreeView().menuProvider().createContextMenu()
    next(action for action in menu.actions() if action.text() == "Ask GeoAI").trigger()
    seen["from the context menu"] = plugin.dock.request.toPlainText()
    plugin.dock.request.clear()

    found = []
    search.locator().foundResult.connect(lambda result: found.append(result.displayString))
    search.search(f"ask {COUNT_REQUEST}")
    wait_until(lambda: found and not search.locator().isRunning())
    pause(200)
    QTest.keyClick(search.focusProxy(), Qt.Key.Key_Return)
    seen["from the locator"] = user.finish().turn.answer.outputs[0].value

    user.send("Buffer the parks by 10 m")
    user.review()
    started = engine_processes()
    utils.unloadPlugin("geoai_qgis")
    pause(200)
    wait_until(lambda: not any(map(running, started)), 60)
    seen["unloaded"] = {**parts(), "had processes": bool(started)}
    project.mapLayersByName("parks")[0].setName("gardens")  # nothing may still be listening
    pause(100)

    utils.loadPlugin("geoai_qgis")
    utils.startPlugin("geoai_qgis")
    user = DockDriver(utils.plugins["geoai_qgis"].open())
    seen["reloaded"] = {**parts(), "requests": [card.turn.answer.request for card in user.cards()]}
    seen["heavy libraries"] = sorted({"geopandas", "litellm", "pyproj", "pyarrow"} & sys.modules.keys())

    def begin(request):
        user.send(request)
        user.review().accept.click()
        wait_until(user.dock.transcript.pending.reply.toPlainText)

    begin("Buffer the gardens by 10 m")
    iface.newProject(False)
    typed = user.dock.request.toPlainText()
    seen["after closing"] = {"typed": typed, "answers": len(user.cards()), "layers": project.count()}

    iface.addVectorLayer(next(path for path in town if "rivers" in path), "rivers", "ogr")
    begin("Buffer the rivers by 10 m")
    seen["running at exit"] = engine_processes()
    iface.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, user.dock)
    _quit(report, seen)


def come_back(report):
    """The next start of QGIS. It notes where the dock is, and where it opens if it is closed, and closes it."""
    plugin, window = utils.plugins["geoai_qgis"], utils.iface.mainWindow()
    pause(300)
    seen = {"shown": plugin.dock is not None and plugin.dock.isVisible(), "processes": descendants(os.getpid())}
    dock = plugin.open()
    seen["on the left"] = window.dockWidgetArea(dock) == Qt.DockWidgetArea.LeftDockWidgetArea
    seen["among the panels"] = dock.toggleViewAction() in window.findChild(QMenu, "mPanelMenu").actions()
    dock.close()
    _quit(report, seen)


def _quit(report, seen):
    Path(report).write_text(json.dumps(seen))
    QgsProject.instance().setDirty(False)
    utils.iface.actionExit().trigger()
