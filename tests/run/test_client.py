"""The plugin's client against the real engine process."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import geopandas as gpd
import pytest

from geoai_qgis.plugin.client import EngineClient
from geoai_qgis.protocol.answers import Input, Program
from geoai_qgis.protocol.commands.chat import Ask, Run
from geoai_qgis.protocol.commands.protection import ObserveProtection
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.home import PACKAGE, resource_folder
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec, Project, Source
from geoai_qgis.protocol.rows import Batch, write_batches
from geoai_qgis.protocol.settings import Settings
from tests.support.model_server import Stall
from tests.support.processes import descendants, eventually, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at processes through /proc")

OPS = "from geoai_qgis import operations as ops\n"
ENDLESS = OPS + "def execute(schools):\n    ops.copy(schools)\n    return sum(range(10**15))"
COPY = OPS + "def execute(schools):\n    return ops.copy(schools)"


@pytest.fixture(scope="module")
def client():
    client = EngineClient(sys.executable)
    yield client
    client.close()


@pytest.fixture
def source(schools, tmp_path):
    schools.to_file(path := tmp_path / "schools.gpkg")
    before = path.read_bytes()
    yield path
    assert path.read_bytes() == before


class Face(Host):
    """Gives the rows when asked, and acts when the engine asks for them or when the code's first step begins."""

    def __init__(self, source, at="", act=None):
        super().__init__()
        self.source, self.at, self.act, self.threads = source, at, act, set()

    def progress(self, progress):
        self.threads.add(threading.current_thread())
        if self.at == "step" and "copy" in progress.text.lower():
            self.act(self)

    def fetch_rows(self, wanted):
        self.threads.add(threading.current_thread())
        if self.at == "rows":
            self.act(self)
        shapes = list(gpd.read_file(self.source).geometry.to_wkb())
        with (path := self.source.with_name(os.urandom(4).hex())).open("wb") as file:
            write_batches(file, iter([Batch([1, 2, 3, 4], {}, shapes)]), str)
        return Source(str(path))


def command(code, source):
    layer = LayerSpec("id", "schools", os.urandom(4).hex(), "point", 4, crs="EPSG:32611")
    project = Project(results=str(source.parent / "results"))
    return Run(Program(code, (Input("schools", "schools"),)), (layer,), project, Settings())


def results_of(source):
    return [path for path in (source.parent / "results").rglob("*") if path.is_file()]


def test_a_run_asks_the_host_on_the_calling_thread_and_gives_a_layer(client, source):
    answer = client.call(command(COPY, source), face := Face(source))
    assert (answer.status, answer.message) == ("ok", "")
    assert len(gpd.read_file(answer.outputs[0].path)) == 4
    assert face.threads == {threading.current_thread()}


def test_another_call_gets_through_while_one_is_busy(client, source):
    seen = []

    def meanwhile(face):
        seen.append(client.call(ObserveProtection()).confined)
        face.stop.set()

    with pytest.raises(Stopped):
        client.call(command(ENDLESS, source), Face(source, "step", meanwhile))
    assert seen == [True]


def test_stop_returns_even_when_the_engine_is_frozen(client, source):
    def freeze(face):
        os.kill(client.pid, signal.SIGSTOP)
        face.stop.set()

    try:
        with pytest.raises(Stopped):
            client.call(command(ENDLESS, source), Face(source, "step", freeze))
    finally:
        os.kill(client.pid, signal.SIGCONT)
    assert client.call(command(COPY, source), Face(source)).status == "ok"


def test_an_error_of_the_host_reaches_the_answer(client, source):
    def fail(_):
        raise GeoAIError("The layer was removed.")

    answer = client.call(command(COPY, source), Face(source, "rows", fail))
    assert (answer.status, answer.message) == ("failed", "The layer was removed.")


def test_an_oversized_message_is_refused_and_the_engine_lives_on(client):
    client.call(ObserveProtection())
    pid = client.pid
    with pytest.raises(GeoAIError, match="64 MB"):
        client.call(Ask("x" * 68_000_000, (), Project(), Settings()))
    assert client.call(ObserveProtection()).confined
    assert client.pid == pid


@pytest.mark.parametrize("stage", ["rows", "step"])
def test_a_killed_engine_leaves_no_process_and_no_layer_and_is_restarted(client, source, stage):
    family = []

    def kill(_):
        family.extend(descendants(client.pid))
        os.kill(client.pid, signal.SIGKILL)

    with pytest.raises(GeoAIError, match="stopped unexpectedly"):
        client.call(command(ENDLESS, source), Face(source, stage, kill))
    assert eventually(lambda: not any(map(running, family)))
    assert results_of(source) == []
    assert client.call(command(COPY, source), Face(source)).status == "ok"


def test_an_engine_killed_while_the_model_answers_is_reported(client, source, model_server):
    class Killer(Face):
        def stream(self, text):
            os.kill(client.pid, signal.SIGKILL)

    model_server.script(Stall("def exe"))
    run = command(COPY, source)
    with pytest.raises(GeoAIError, match="stopped unexpectedly"):
        client.call(Ask("Copy the schools", run.layers, run.project, model_server.settings()), Killer(source))
    assert results_of(source) == []


def test_closing_during_a_run_ends_everything(client, source):
    family = []

    def close(_):
        family.extend([client.pid, *descendants(client.pid)])
        client.close()

    with pytest.raises(Stopped):
        client.call(command(ENDLESS, source), Face(source, "step", close))
    assert len(family) >= 3  # the engine, the fork server and a worker
    assert eventually(lambda: not any(map(running, family)))
    assert results_of(source) == []


@pytest.mark.parametrize(("python", "words"), [("no-python-here", "cannot be started"), ("false", "unexpectedly")])
def test_a_wrong_interpreter_is_reported(python, words):
    with pytest.raises(GeoAIError, match=words):
        EngineClient(python).call(ObserveProtection())


def test_from_a_plugin_folder_it_runs_and_nothing_outlives_a_killed_parent(source, tmp_path):
    """The parent stands for QGIS. Beside the package lies another plugin, named like one of the engine's libraries."""
    plugins = tmp_path / "plugins é"
    shutil.copytree(PACKAGE, plugins / "geoai_qgis")
    shutil.copytree(resource_folder("templates"), plugins / "geoai_qgis" / "templates", dirs_exist_ok=True)
    (plugins / "geopandas.py").write_text("raise SystemExit('the wrong geopandas')")
    script = f"""
import sys
from geoai_qgis.plugin.client import EngineClient
from geoai_qgis.protocol.answers import Input, Program
from geoai_qgis.protocol.commands.chat import Run
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec, Project, Source
from geoai_qgis.protocol.settings import Settings

class Face(Host):
    def progress(self, progress):
        if "copy" in progress.text.lower():
            print("running", flush=True)

layer = LayerSpec("id", "schools", "1", "point", 4, source=Source({str(source)!r}))
client = EngineClient(sys.executable)
for code in ({OPS + "def execute(schools): return ops.__file__"!r}, {ENDLESS!r}):
    run = Run(Program(code, (Input("schools", "schools"),)), (layer,), Project(), Settings())
    print(client.call(run, Face()).outputs[0].value, flush=True)
"""
    environment = {**os.environ, "PYTHONPATH": str(plugins)}
    options = {"cwd": plugins, "env": environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **options) as parent:
        try:
            assert Path(parent.stdout.readline().strip()).is_relative_to(plugins)
            assert parent.stdout.readline() == "running\n"
            family = descendants(parent.pid)
        finally:
            parent.kill()
    assert len(family) >= 3
    assert eventually(lambda: not any(map(running, family)))
