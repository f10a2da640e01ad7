"""The real sandbox, against files, processes and loopback listeners that these tests set up themselves."""

import json
import os
import select
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from geoai_qgis.engine.run import protection, supervise
from geoai_qgis.engine.run.workers import Pool
from geoai_qgis.protocol.home import PACKAGE
from tests.support.processes import descendants

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are the promises made for Linux")


@pytest.fixture
def private(tmp_path):
    path = tmp_path / "private" / "notes.txt"
    path.parent.mkdir()
    path.write_text("marker")
    return path


def state(path):
    status = path.stat()
    return path.read_bytes(), status.st_mode, status.st_mtime_ns, status.st_nlink, sorted(os.listdir(path.parent))


def test_the_self_test_finds_every_barrier():
    found = protection()
    assert found.confined
    assert "Landlock" in found.summary
    assert "seccomp" in found.summary


FILE_ACTS = [
    "open(path).read()",
    "os.listdir(os.path.dirname(path))",
    "open(path, 'a').write('x')",
    "open(path + '.new', 'w')",
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.open(path, 3 | os.O_TRUNC)",
    "os.truncate(path, 0)",
    "os.remove(path)",
    "os.rename(path, 'mine.txt')",
    "os.link(path, 'mine.txt')",
    "os.symlink(path, 'mine.txt')",
    "os.chmod(path, 0o777)",
    "os.chown(path, os.getuid(), -1)",
    "os.utime(path, (0, 0))",
    "os.setxattr(path, 'user.x', b'x')",
    "os.mkfifo('pipe')",
]


@pytest.mark.parametrize("act", FILE_ACTS)
def test_a_file_outside_is_out_of_reach(run, private, act):
    before = state(private)
    error = run(f"path = {str(private)!r}\n{act}\nreturn 1").error
    assert error.exception == "PermissionError"
    assert "sandbox" in error.message
    assert state(private) == before


def test_a_new_thread_is_confined_too(run, private):
    body = f"""
        from concurrent.futures import ThreadPoolExecutor
        pool = ThreadPoolExecutor()
        return [pool.submit(len, 'ok').result(), type(pool.submit(open, {str(private)!r}).exception()).__name__]
    """
    assert run(body).outputs[0].value == [2, "PermissionError"]


@pytest.mark.parametrize("abi", [1, 2, 3, 4, 5, 6])
def test_the_rules_for_older_kernels_hold_as_well(private, tmp_path, abi):
    """Only the rights that the older ABI knows are handed to this kernel."""
    (scratch := tmp_path / "scratch").mkdir()
    script = f"""
import json, os, sys
from geoai_qgis.worker.confine import kernel, landlock, seccomp
path, done = {str(private)!r}, []
kernel.give_up_privileges()
landlock.restrict([], [os.getcwd()], min({abi}, landlock.version()))
seccomp.restrict()
for act in {[*FILE_ACTS, "open('own.txt', 'w').truncate(5)"]!r}:
    try:
        eval(act)
        done.append(act)
    except OSError:
        pass
print(json.dumps(done))
"""
    before = state(private)
    environment = {"PYTHONPATH": str(PACKAGE.parent)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=scratch, env=environment)
    assert json.loads(output) == ["open('own.txt', 'w').truncate(5)"]
    assert state(private) == before


def test_an_input_cannot_be_changed_and_its_neighbours_cannot_be_read(run, schools):
    from tests.run.conftest import arrow_of

    own, other = arrow_of(schools), arrow_of(schools[:1])
    assert run(f"return len(open({str(own)!r}, 'rb').read())").outputs[0].value == own.stat().st_size
    assert run(f"open({str(own)!r}, 'r+b')").error.exception == "PermissionError"
    assert run(f"open({str(other)!r}, 'rb')").error.exception == "PermissionError"


def test_the_rest_of_the_checkout_is_out_of_reach(run):
    assert run(f"return open({__file__!r}).read()").error.exception == "PermissionError"


def test_gdal_cannot_read_or_write_outside(run, schools, tmp_path):
    schools.to_file(there := tmp_path / "there.gpkg")
    assert run(f"return gpd.read_file({str(there)!r})").error.kind == "code"
    assert run(f"schools.to_file({str(tmp_path / 'new.gpkg')!r})\nreturn 1").error.kind == "code"
    assert not (tmp_path / "new.gpkg").exists()


def test_gdal_has_no_network(run, schools, web_server):
    import pyogrio

    web_server.body = schools.to_json().encode()
    address = f"{web_server.address}/schools.geojson"
    for path in (address, f"/vsicurl/{address}", f"/vsicurl_streaming/{address}"):
        assert run(f"import pyogrio\nreturn pyogrio.read_dataframe({path!r})").error.kind == "code"
    assert web_server.paths == []
    assert len(pyogrio.read_dataframe(f"/vsicurl_streaming/{address}")) == 4  # outside the sandbox it does work


@pytest.mark.parametrize(
    ("family", "kind"), [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_STREAM")]
)
def test_a_listener_hears_nothing(run, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0geoai-test-{os.getpid()}")
        if kind == "SOCK_STREAM":
            listener.listen()
        body = f"""
            import socket
            line = socket.socket(socket.{family}, socket.{kind})
            line.connect({listener.getsockname()!r})
            return line.send(b'x')
        """
        assert run(body).error.exception == "PermissionError"
        assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize(
    "act", ["subprocess.run([sys.executable, '-c', ''])", "os.fork()", "os.execv(sys.executable, ['python', '-c', ''])"]
)
def test_no_program_can_be_started(run, act):
    assert run(f"import subprocess, sys\n{act}\nreturn 1").error.exception == "PermissionError"


def test_another_process_cannot_be_signalled_or_inspected(run):
    acts = [
        "os.kill(pid, 15)",
        "os.pidfd_open(pid)",
        "open(f'/proc/{pid}/environ').read()",
        "open(f'/proc/{pid}/cmdline').read()",
        "os.readlink(f'/proc/{pid}/cwd')",
        "os.setpriority(os.PRIO_PROCESS, pid, 5)",
        "import resource; resource.prlimit(pid, resource.RLIMIT_NOFILE, (5, 5))",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    ]
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as other:
        errors = [run(f"pid = {other.pid}\n{act}\nreturn 1").error for act in acts]
        assert [error and error.exception for error in errors] == ["PermissionError"] * len(acts)
        assert other.poll() is None


def test_the_limits_and_the_tie_to_the_engine_cannot_be_undone(run):
    body = "import ctypes\nreturn [ctypes.CDLL(None).prctl(1, 0, 0, 0, 0), ctypes.CDLL(None).setsid()]"
    assert run(body).outputs[0].value == [-1, -1]
    assert run("import resource\nresource.setrlimit(resource.RLIMIT_DATA, (-1, -1))\nreturn 1").error.kind == "code"
    assert run("import mmap\nreturn len(mmap.mmap(-1, 4096))").error.exception == "PermissionError"


def test_nothing_is_kept_from_one_run_to_the_next(run, tmp_path):
    body = """
        import tempfile
        seen = [hasattr(np, 'left_behind'), os.listdir(tempfile.gettempdir()), os.getpid(), np.random.rand()]
        np.left_behind = open(os.path.join(tempfile.gettempdir(), 'left_behind'), 'w')
        return seen
    """
    first, second = run(body).outputs[0].value, run(body).outputs[0].value
    assert first[:2] == second[:2] == [False, []]
    assert first[2] != second[2]
    assert first[3] != second[3]
    assert not list(tmp_path.rglob("left_behind"))


def test_a_key_of_the_engine_is_nowhere_in_a_worker(run, monkeypatch):
    key = "marker-" + os.urandom(12).hex()
    monkeypatch.setenv("GEOAI_API_KEY", key)
    monkeypatch.setattr(supervise, "pool", pool := Pool(forks=True))
    try:
        assert key not in str(run("return dict(os.environ)").outputs[0].value)
        # A worker is a copy of the fork server, which this process may read because it started it.
        server = pool._server.process.pid
        assert server in descendants(os.getpid())
        memory = b"".join(_writable_memory(server))
        assert b"PROJ_NETWORK=OFF" in memory
        assert key.encode() not in memory
    finally:
        pool.close()


def _writable_memory(pid):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, rights = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if rights.startswith("rw"):
                memory.seek(start)
                yield memory.read(end - start)
