"""Our own Ollama server: one for each engine process, on a free loopback port, over the shared weights.

Sharing one server between processes would save memory, but then one user's Stop would end another's request.
"""

from __future__ import annotations

import atexit
import socket
import threading
import time
from pathlib import Path

from geoai_qgis.engine.models.faults import ModelFault
from geoai_qgis.engine.models.local.api import Ollama
from geoai_qgis.engine.models.local.process import Tethered
from geoai_qgis.engine.models.local.store import models_folder, weights_folder
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.text import tr

START_SECONDS = 120


class OwnServer:
    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._process: Tethered | None = None
        self._ollama: Ollama | None = None
        self._weights = Path()

    @property
    def running(self) -> Ollama | None:
        alive = self._process and self._process.status is None and self._weights == weights_folder()
        return self._ollama if alive else None

    def start(self, program: Path, host: Host) -> Ollama:
        """The running server, started now if need be."""
        with self._starting:
            if ollama := self.running:
                return ollama
            self.stop()
            host.progress(Progress("setup", tr("Starting Ollama…")))
            self._weights, port = weights_folder(), _free_port()
            self._weights.mkdir(parents=True, exist_ok=True)
            ollama = Ollama(f"http://127.0.0.1:{port}")
            self._process = Tethered([program, "serve"], models_folder() / "ollama.log", _variables(port))
            try:
                _await(ollama, self._process, host)
            except BaseException:
                self.stop()
                raise
            self._ollama = ollama
            return ollama

    def stop(self) -> None:
        process, self._process, self._ollama = self._process, None, None
        if process:
            process.end()


def _variables(port: int) -> dict[str, str]:
    return {
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(weights_folder()),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # pruning at start would delete what another process is downloading
        # One slot that is never unloaded keeps the fixed start of the prompt cached between requests.
        "OLLAMA_KEEP_ALIVE": "-1",
        "OLLAMA_NUM_PARALLEL": "1",
        "OLLAMA_MAX_LOADED_MODELS": "1",
        # Ollama writes an identity file in the home folder.
        "HOME": str(models_folder()),
        "USERPROFILE": str(models_folder()),
    }


def _await(ollama: Ollama, process: Tethered, host: Host) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not ollama.is_running():
        if process.status is not None or time.monotonic() > deadline:
            raise ModelFault(
                tr(
                    "Ollama did not start. Try again, or install it from ollama.com. It said: {words}",
                    words=process.last_words(),
                )
            )
        host.stop.wait(0.05)
        host.check_stop()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


own_server = OwnServer()
atexit.register(own_server.stop)
