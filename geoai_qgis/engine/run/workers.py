"""Where workers come from. Each is started ahead of need, with a clean environment, and used once."""

from __future__ import annotations

import atexit
import contextlib
import importlib.util
import os
import queue
import site
import socket
import subprocess  # nosec B404 - workers are child processes by design
import sys
import threading
from collections.abc import Callable
from typing import IO, Any, cast

from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.jobs import Preload
from geoai_qgis.protocol.launch import command_line, detached
from geoai_qgis.protocol.text import language
from geoai_qgis.protocol.wire import MOST_MESSAGE_BYTES, BadMessage, Message, Wire

#: No other variable reaches a worker, so no key can.
_PASSED_ON = ("PATH", "SYSTEMROOT", "WINDIR", "TZ", "LD_LIBRARY_PATH", "PROJ_DATA", "PROJ_LIB", "GDAL_DATA")
_FIXED = {
    "PROJ_NETWORK": "OFF",
    "MPLBACKEND": "Agg",
    # One thread only: a fork copies no other, and Landlock binds no other.
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # the others reserve gigabytes, which count towards the limit
    "JOBLIB_MULTIPROCESSING": "0",
}


def _library_folder() -> list[str]:
    """Where this process finds GeoPandas, which may be through PYTHONPATH. A worker adds it to its own path."""
    found = importlib.util.find_spec("geopandas")
    return [os.path.dirname(os.path.dirname(found.origin))] if found and found.origin else []


class Worker:
    def __init__(self, wire: Wire, kill: Callable[[bool], int | None], source: Source, loaded: Preload) -> None:
        self.wire, self._kill, self.source, self.loaded = wire, kill, source, loaded
        #: Ends in None when the worker has gone, or in the `BadMessage` that it sent.
        self.messages: queue.SimpleQueue[Message | BadMessage | None] = queue.SimpleQueue()
        self.gone = False
        self._ended = False
        threading.Thread(target=self._listen, daemon=True).start()

    def end(self, *, wait: bool) -> int | None:
        """Kill it. With `wait`, it is dead on return, and this is its exit status if that is known."""
        if self._ended:
            return None
        self._ended = True
        status = self._kill(wait)
        self.wire.stop_sending()
        return status

    def _listen(self) -> None:
        try:
            while self.wire.received_bytes <= MOST_MESSAGE_BYTES and (message := self.wire.receive()) is not None:
                self.messages.put(message)
        except BadMessage as error:
            self.messages.put(error)
        self.wire.stop_receiving()
        self.gone = True
        self.messages.put(None)


class Source:
    """A Python process with the worker's libraries."""

    def __init__(self, module: str, **streams: Any) -> None:
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment |= dict.fromkeys(("MPLCONFIGDIR", "HOME", "USERPROFILE"), str(home() / "fonts"))
        environment |= {"GEOAI_LANGUAGE": language(), "PYTHONUSERBASE": site.getuserbase(), **_FIXED}
        self.process = subprocess.Popen(  # nosec B603 - this very interpreter, fixed arguments, no shell
            command_line(sys.executable, module, *_library_folder()),
            env=environment,
            cwd=os.path.abspath(os.sep),
            stderr=subprocess.PIPE,
            **streams,
            **detached(),
        )
        self._last_line = b""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def last_words(self) -> str:
        """Why it did not start. A worker's own output never comes this way."""
        self._listener.join(1)
        return self._last_line.decode("utf-8", "replace").strip()

    def kill(self) -> int:
        self.process.kill()
        return self.process.wait()

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stderr) as errors:
            while line := errors.readline(500):
                self._last_line = line


class ForkServer(Source):
    """Linux. See `worker.forkserver` for the other end."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            super().__init__("geoai_qgis.worker.forkserver", stdin=theirs, stdout=subprocess.DEVNULL)
        self._loaded = Preload.DATA

    def fork(self, preload: Preload) -> Worker:
        (their_reader, writer), (reader, their_writer) = os.pipe(), os.pipe()
        lifeline, their_lifeline = socket.socketpair()
        self._loaded = max(self._loaded, preload)
        with their_lifeline, contextlib.suppress(OSError):  # if the server has died, the worker is found gone
            theirs = [their_reader, their_writer, their_lifeline.fileno()]
            socket.send_fds(self._socket, [bytes([preload])], theirs)
        os.close(their_reader)
        os.close(their_writer)

        def kill(wait: bool) -> int | None:
            with lifeline, contextlib.suppress(OSError, ValueError):
                lifeline.shutdown(socket.SHUT_WR)
                return int(lifeline.recv(16)) if wait else None
            return None

        return Worker(Wire(os.fdopen(reader, "rb"), os.fdopen(writer, "wb")), kill, self, self._loaded)

    def kill(self) -> int:
        self._socket.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(0.2)  # time to collect its workers, unless it is still loading
        return super().kill()


def spawn() -> Worker:
    """macOS and Windows, where a process with these libraries cannot be forked."""
    source = Source("geoai_qgis.worker.spawned", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    wire = Wire(cast(IO[bytes], source.process.stdout), cast(IO[bytes], source.process.stdin))
    return Worker(wire, lambda wait: source.kill(), source, max(Preload))


class Pool:
    """Keeps one worker waiting."""

    _spare: Worker | None
    _server: ForkServer | None

    def __init__(self, forks: bool) -> None:
        self._forks = forks
        self._forget()

    def take(self, preload: Preload = Preload.DATA) -> Worker:
        with self._lock:
            spare, self._spare = self._spare, None
            if spare and not spare.gone and spare.loaded >= preload:
                return spare
            if spare:
                spare.end(wait=False)
            return self._start(preload)

    def refill(self) -> None:
        with self._lock:
            self._spare = self._spare or self._start(Preload.DATA)

    def close(self) -> None:
        with self._lock:
            if self._spare:
                self._spare.end(wait=False)
            if self._server:
                self._server.kill()
            self._spare = self._server = None

    def _start(self, preload: Preload) -> Worker:
        if not self._forks:
            return spawn()
        if self._server and self._server.process.poll() is not None:
            self._server.kill()
            self._server = None
        self._server = self._server or ForkServer()
        return self._server.fork(preload)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._spare = self._server = None


pool = Pool(forks=sys.platform == "linux")
atexit.register(pool.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool._forget)  # a script's forked children each get workers of their own
