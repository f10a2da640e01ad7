"""A throwaway PostgreSQL with PostGIS on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Server:
    programs: Path
    folder: Path
    port: int

    def client(self, program, *arguments):
        command = [self.programs / program, "-h", "127.0.0.1", "-p", str(self.port), "-U", "tester", "-d", "postgres"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True, env={"PGCLIENTENCODING": "UTF8"})

    def run(self, sql):
        done = self.client("psql", "-X", "-v", "ON_ERROR_STOP=1", "-c", sql)
        assert done.returncode == 0, done.stderr

    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8")


def _unprivileged(prefix, folder):
    """PostgreSQL refuses to run as root, and `nobody` may not reach an installation in root's home: it gets a copy."""
    if os.geteuid() != 0:
        return prefix, {}
    copy = folder / "p"
    for part in ("bin", "lib", "share"):
        shutil.copytree(prefix / part, copy / part, symlinks=True, copy_function=_link_or_copy)
    # The prefix is written into these two programs. Slashes pad the new one to the same length.
    old, new = bytes(prefix), bytes(copy).rjust(len(bytes(prefix)), b"/")
    assert len(old) == len(new), f"The temporary folder's path is longer than {prefix}."
    for program in (copy / "bin" / "initdb", copy / "bin" / "postgres"):
        content = program.read_bytes().replace(old, new)
        program.unlink()  # it is a link to the original
        program.write_bytes(content)
        program.chmod(0o755)
    os.chown(folder, 65534, 65534)
    return copy, {"user": 65534, "group": 65534, "extra_groups": []}


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@contextmanager
def postgis_server(prefix):
    with tempfile.TemporaryDirectory(prefix="pg-") as name, socket.socket() as probe:
        folder = Path(name)
        prefix, account = _unprivileged(Path(prefix), folder)
        options = {"cwd": folder, "env": {"PROJ_DATA": str(prefix / "share" / "proj"), "TZ": "UTC"}, **account}
        create = [prefix / "bin" / "initdb", "-D", "data", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync"]
        done = subprocess.run(create, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        probe.bind(("127.0.0.1", 0))
        server = Server(prefix / "bin", folder, probe.getsockname()[1])
        probe.close()
        start = [prefix / "bin" / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(server.port), "-k", "", "-F"]
        with open(folder / "log", "wb") as log:
            process = subprocess.Popen([*start, "-c", "log_statement=all"], stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 120
            while server.client("pg_isready").returncode:
                assert process.poll() is None and time.monotonic() < deadline, server.log()
                time.sleep(0.2)
            server.run("CREATE EXTENSION postgis")
            yield server
        finally:
            process.send_signal(signal.SIGINT)  # it would wait for QGIS's pooled connections after SIGTERM
            process.wait(60)
