"""Two sittings in the QGIS desktop, which calls these: one keeps an answer, and the next one reruns it."""

import json
import os
from pathlib import Path

from qgis import processing, utils
from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtWidgets import QMenu, QTextEdit

from tests.support.dialogs import answering
from tests.support.waiting import wait_until
from tools import desktop
from tools.dock_driver import DockDriver, entries

SCRIPT = "script:near_roads"


def places(layer):
    """Which points a layer holds. Names would not do: some schools share one."""
    return sorted(feature.geometry().centroid().asWkt(7) for feature in layer.getFeatures())


def _added_by(act):
    project = QgsProject.instance()
    before = set(project.mapLayers())
    act()
    (added,) = wait_until(lambda: set(project.mapLayers()) - before)
    return places(project.mapLayer(added))


def _end(**report):
    Path("report.json").write_text(json.dumps(report))
    desktop.leave(0)


def keep(request, *paths):
    project = QgsProject.instance()
    project.addMapLayers([QgsVectorLayer(path, Path(path).stem) for path in paths])
    driver = DockDriver(utils.plugins[desktop.PLUGIN].open())
    chat = _added_by(lambda: driver.ask(request))
    actions = entries(driver.cards()[-1].findChild(QMenu))
    with answering("Near roads"):
        actions["Save as Processing Script…"].trigger()
    message = utils.iface.messageBar().currentItem().text()
    listed = QgsApplication.processingRegistry().algorithmById(SCRIPT) is not None
    actions["Send to Python Console"].trigger()
    project.write("project.qgz")
    _end(chat=chat, message=message, listed=listed, editor=_editor().text())


def rerun(distance):
    QgsProject.instance().read("project.qgz")
    found = {"toolbox": _added_by(_run_dialog), "model": _added_by(_run_model)}
    from geoai_qgis.plugin.export.console import open_in_editor

    assert open_in_editor(next(Path(os.environ["GEOAI_HOME"], "scripts").glob("*.py")))
    found["console"] = _added_by(_editor().runScriptCode)
    assert utils.reloadPlugin(desktop.PLUGIN)
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(SCRIPT)
    from geoai_qgis.plugin import scripting

    assert isinstance(algorithm, scripting.Algorithm), "The script still uses the unloaded plugin."
    _end(**found, batch=_run_batch(algorithm, [{}, {"DISTANCE": distance}]))


def _editor():
    import console

    return console.console._console.console.tabEditorWidget.currentWidget()


def _run_dialog(algorithm=SCRIPT):
    """With the values that the dialog starts from, as a task in the background."""
    dialog = processing.createAlgorithmDialog(algorithm)
    dialog.show()
    log = dialog.findChild(QTextEdit, "txtLog")
    dialog.runButton().click()
    wait_until(lambda: dialog.wasExecuted() or "failed" in log.toPlainText())
    assert dialog.wasExecuted(), log.toPlainText()
    dialog.close()


def _run_batch(algorithm, rows):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    paths = [Path(f"row_{number}.gpkg").absolute() for number in range(len(rows))]
    dialog = BatchAlgorithmDialog(algorithm, parent=utils.iface.mainWindow())
    dialog.show()
    dialog.execute([{**row, "OUTPUT": str(path)} for row, path in zip(rows, paths)])
    wait_until(lambda: "Batch execution completed" in dialog.findChild(QTextEdit, "txtLog").toPlainText())
    return [places(QgsVectorLayer(str(path))) for path in paths]


def _run_model():
    """The script between two of QGIS's own algorithms."""
    source = QgsProcessingModelChildParameterSource
    model = QgsProcessingModelAlgorithm("Around the script")
    for name, algorithm, key, given in [
        ("before", "native:fixgeometries", "INPUT", source.fromStaticValue("schools")),
        ("script", SCRIPT, "SCHOOLS", source.fromChildOutput("before", "OUTPUT")),
        ("after", "native:centroids", "INPUT", source.fromChildOutput("script", "OUTPUT")),
    ]:
        child = QgsProcessingModelChildAlgorithm(algorithm)
        child.setChildId(name)
        child.addParameterSources(key, [given])
        if name == "after":
            output = QgsProcessingModelOutput("result")
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"result": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    _run_dialog(model)
