"""Limits, Stop and a worker's death: each gives a clear message, leaves nothing behind, and the next run works."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from geoai_qgis.engine.run import supervise, workers
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.home import PACKAGE
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import Limits, Settings
from tests.support.processes import descendants, eventually, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at processes through /proc")

#: It takes one step, so that the test knows it is running, and then computes without ever releasing the interpreter.
ENDLESS = "from geoai_qgis import operations as ops\nops.copy(schools)\nreturn sum(range(10**15))"


class AtFirstStep(Host):
    def __init__(self, act):
        super().__init__()
        self.act = act

    def progress(self, progress):
        self.act(self)


@pytest.fixture
def recovers(run, tmp_path):
    yield
    assert list((tmp_path / "results").glob("*")) == []
    assert run("return len(schools)").outputs[0].value == 4


def forked_workers():
    return descendants(workers.pool._server.process.pid)


@pytest.mark.parametrize(
    ("body", "limits", "kind", "words"),
    [
        (ENDLESS, Limits(seconds=0.3), "time", "limit of 0.3 s"),
        ("import time\ntime.sleep(1000)", Limits(seconds=0.3), "time", "limit of 0.3 s"),
        ("return len(np.ones(400_000_000, 'u1'))", Limits(memory_mb=200), "memory", "200 MB"),
        ("return shapely.box(0, 0, 1, 1).segmentize(4e-7).area", Limits(memory_mb=60), "memory", "60"),
        ("open('a.txt', 'w').write('x' * 3_000_000)", Limits(output_mb=2), "output", "2 MB"),
        ("for n in range(5): open(f'{n}.txt', 'w').write('x' * 900_000)", Limits(output_mb=2), "output", "2 MB"),
        ("return pd.DataFrame({'n': np.arange(500_000)})", Limits(output_mb=2), "output", "2 MB"),
        ("schools.iloc[[0] * 30_000].to_file('a.gpkg')", Limits(output_mb=1), "output", "1 MB"),
        ("os._exit(3)", Limits(), "crash", "(3)"),
        ("import ctypes\nctypes.string_at(0)", Limits(), "crash", "Segmentation fault"),
    ],
)
def test_passing_a_limit_or_crashing_is_reported(run, recovers, body, limits, kind, words):
    error = run(body, settings=Settings(limits=limits)).error
    assert (error.kind, error.retry) == (kind, False)
    assert words in error.message


def test_printing_does_no_harm(run):
    assert run("print('x' * 1_000_000)\nos.write(1, b'{')\nos.write(2, b'{')\nreturn 1").outputs[0].value == 1


@pytest.mark.parametrize("line", ["b'nonsense'", "b'[]'", """b'{"outcome": {"outputs": 5}}'""", "b'x' * 70_000_000"])
def test_a_damaged_or_oversized_report_is_discarded(run, recovers, line):
    body = f"""
        import gc, time
        wire = [thing for thing in gc.get_objects() if type(thing).__name__ == 'Wire'][0]
        wire._writer.write({line} + b'\\n')
        wire._writer.flush()
        time.sleep(1000)
    """
    assert run(body).error.kind == "crash"


def test_stop_ends_a_worker_that_is_busy(run, recovers):
    busy = []

    def stop(host):
        busy.append(max(forked_workers()))
        host.stop.set()

    with pytest.raises(Stopped):
        run(ENDLESS, host=AtFirstStep(stop))
    assert eventually(lambda: not running(busy[0]))


def test_stop_does_not_wait_for_a_worker_to_start(run, recovers):
    run("return 1 / 0")
    server = workers.pool._server.process
    workers.pool.take().end(wait=True)
    server.send_signal(signal.SIGSTOP)  # as if it were still loading, for ever
    try:
        threading.Timer(0.1, (host := Host()).stop.set).start()
        with pytest.raises(Stopped):
            run("return 1", host=host)
    finally:
        server.send_signal(signal.SIGCONT)


def test_a_worker_killed_during_a_run_is_reported(run, recovers):
    def kill(_):
        for pid in forked_workers():
            os.kill(pid, signal.SIGKILL)

    error = run(ENDLESS, host=AtFirstStep(kill)).error
    assert error.kind == "crash"
    assert "Killed" in error.message


def test_a_worker_killed_while_it_waits_is_replaced_unnoticed(run):
    run("return 1")
    assert eventually(lambda: not workers.pool._spare.messages.empty())
    for pid in forked_workers():
        os.kill(pid, signal.SIGKILL)
    assert eventually(lambda: workers.pool._spare.gone)
    assert run("return 2").outputs[0].value == 2


def test_workers_die_with_the_fork_server_and_a_new_one_starts(run, recovers):
    doomed = []

    def kill(_):
        doomed.extend(forked_workers())
        workers.pool._server.process.kill()

    assert run(ENDLESS, host=AtFirstStep(kill)).error.kind == "crash"
    assert eventually(lambda: not any(map(running, doomed)))


def test_runs_at_the_same_time_keep_apart(run):
    values = {}
    threads = [
        threading.Thread(target=lambda n=n: values.update({n: run(f"return {n}").outputs[0].value})) for n in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert values == {0: 0, 1: 1, 2: 2, 3: 3}


def test_a_worker_that_cannot_start_says_why(run, monkeypatch):
    monkeypatch.setattr(workers, "command_line", lambda python, *_: [python, "-c", "import no_such_library"])
    monkeypatch.setattr(supervise, "pool", pool := workers.Pool(forks=True))
    error = run("return 1").error
    pool.close()
    assert "could not start" in error.message
    assert "no_such_library" in error.message


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    """On a real file system of 1 MB, which exists only in a mount namespace of this test's own."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"']
    if subprocess.run([*private, tmp_path, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this machine does not let a test mount a small file system")
    script = """
import os, sys
from pathlib import Path
from geoai_qgis.engine.run import run_program
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import Settings
for body in (
    "return pd.DataFrame({'n': range(500_000)})",
    "gpd.GeoDataFrame(geometry=gpd.points_from_xy(range(30_000), range(30_000)), crs=32611).to_file('a.gpkg')",
    "gpd.GeoDataFrame(geometry=gpd.points_from_xy(range(30_000), range(30_000)), crs=32611).to_file('a.geojson')",
):
    program = Program("import pandas as pd, geopandas as gpd\\ndef execute():\\n    " + body)
    error = run_program(program, {}, settings=Settings(), host=Host(), folder=Path(sys.argv[1])).error
    print(error.kind, os.listdir(sys.argv[1]))
"""
    command = [*private, tmp_path, sys.executable, "-c", script, tmp_path]
    assert subprocess.check_output(command, cwd=PACKAGE.parent, text=True).splitlines() == ["disk []"] * 3
