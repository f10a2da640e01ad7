"""Answers from the real engine, and a user who answers dialogs."""

from dataclasses import replace
from pathlib import Path

import pytest
from qgis.core import QgsApplication
from qgis.gui import QgsMessageBar

from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.export.actions import Keeping
from geoai_qgis.plugin.layers import Snapshot
from geoai_qgis.protocol.commands.chat import Ask
from geoai_qgis.protocol.host import Host
from tests.support.dialogs import answering
from tests.support.model_server import ModelServer


@pytest.fixture
def ask(town, project, tmp_path):
    """The engine's answer to a request, when the model replies with this plan or code."""

    def ask(request, reply):
        snapshot, host = Snapshot(town.values(), project), Host()
        host.fetch_rows = lambda wanted: snapshot.fetch_rows(wanted, host)
        place = replace(snapshot.project, workspace=str(tmp_path / "chat"), results=str(tmp_path / "chat"))
        with ModelServer() as server:
            server.default = f"```python\n{reply}\n```" if isinstance(reply, str) else reply
            settings = server.settings(mode="code" if isinstance(reply, str) else "plan", use_cache=False)
            answer = shared_client().call(Ask(request, snapshot.specs, place, settings), host)
        assert answer.status in ("ok", "needs_review"), answer.message
        return answer

    return ask


class Window:
    """The two parts of QGIS's window that the actions use."""

    def __init__(self):
        self.bar = QgsMessageBar()

    def mainWindow(self):
        return None

    def messageBar(self):
        return self.bar


@pytest.fixture
def perform():
    """Keep an answer in some way and reply to the dialogs. Gives the questions asked, and the message shown."""
    from processing.script.ScriptUtils import defaultScriptsFolder

    def perform(answer, name, *replies):
        window = Window()
        keep = Keeping(answer, (), window)
        with answering(*replies) as asked:
            keep.perform(getattr(keep, name))
        return asked, window.bar.currentItem().text() if window.bar.currentItem() else ""

    yield perform
    for script in Path(defaultScriptsFolder()).glob("*.py"):
        script.unlink()
    QgsApplication.processingRegistry().providerById("script").refreshAlgorithms()
