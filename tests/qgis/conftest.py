"""A real QGIS application with Processing, in a profile that is thrown away."""

import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

# QGIS reads these once, when its first object is made, which a test module may do while it is imported.
PROFILE = tempfile.mkdtemp(prefix="geoai-qgis-profile-")
os.environ["QGIS_CUSTOM_CONFIG_PATH"] = PROFILE
os.environ["PROJ_NETWORK"] = "OFF"
os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(scope="session", autouse=True)
def qgis_app():
    from qgis.core import QgsApplication
    from qgis.PyQt.QtCore import QSettings

    QgsApplication.setOrganizationName("QGIS")
    QgsApplication.setApplicationName("QGIS3")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, PROFILE)
    app = QgsApplication([], True)
    app.initQgis()
    bundled = Path(QgsApplication.pkgDataPath()) / "python"
    sys.path += [str(bundled), str(bundled / "plugins")]

    from processing.core.Processing import Processing

    Processing.initialize()
    yield app

    client = sys.modules.get("geoai_qgis.plugin.client")
    if client:
        client.close_shared_client()
    QgsApplication.taskManager().cancelAll()
    gc.collect()  # a layer that is collected after QGIS has ended crashes the process
    app.exitQgis()
    shutil.rmtree(PROFILE, ignore_errors=True)


@pytest.fixture(scope="session")
def town_files(tmp_path_factory):
    from tools import sample_project

    return {path.stem: path for path in sample_project.write_town(tmp_path_factory.mktemp("town"))}


@pytest.fixture
def town(project, town_files):
    """Three layers of the sample town, in the project."""
    from qgis.core import QgsVectorLayer

    layers = {name: QgsVectorLayer(str(town_files[name]), name) for name in ("districts", "roads", "schools")}
    project.addMapLayers(list(layers.values()))
    return layers


@pytest.fixture
def project(qgis_app):
    """The application's project, empty before and after the test."""
    from qgis.core import QgsProject

    from geoai_qgis.plugin.chat.project_chats import close_project_chats

    QgsProject.instance().clear()
    yield QgsProject.instance()
    close_project_chats()
    QgsProject.instance().clear()
