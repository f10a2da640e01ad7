"""One life of the engine's process, and the sorting of its messages by call."""

from __future__ import annotations

import collections
import contextlib
import queue
import subprocess  # nosec B404 - the engine is a child process by design
import threading
from collections.abc import Iterator, Mapping
from typing import IO, Optional, cast

from geoai_qgis.plugin.inherited import inherited_variables
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.launch import command_line, detached
from geoai_qgis.protocol.text import language, tr
from geoai_qgis.protocol.wire import BadMessage, Message, Wire

_EXIT_SECONDS = 6.0

Inbox = queue.SimpleQueue[Optional[Message]]  # None: the engine has gone


class EngineProcess:
    def __init__(self, python: str, environment: Mapping[str, str]) -> None:
        try:
            self._process = subprocess.Popen(  # nosec B603 - the engine's interpreter, fixed arguments, no shell
                command_line(python, "geoai_qgis.engine.server"),
                env={**inherited_variables(), **environment, "GEOAI_LANGUAGE": language()},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                **detached(),
            )
        except OSError as error:
            raise GeoAIError(
                tr(
                    "The engine's Python, {python}, cannot be started ({reason}). "
                    "Repair the engine in GeoAI's options, or correct GEOAI_PYTHON.",
                    python=python,
                    reason=error.strerror,
                )
            ) from error
        self.pid = self._process.pid
        self.wire = Wire(cast(IO[bytes], self._process.stdout), cast(IO[bytes], self._process.stdin))
        self._inboxes: dict[int, Inbox] = {}
        self._gone = False
        self._last_lines: collections.deque[bytes] = collections.deque(maxlen=1)
        self._listener = threading.Thread(target=self._keep_last_line, name="GeoAI engine errors", daemon=True)
        self._listener.start()
        threading.Thread(target=self._sort_messages, name="GeoAI engine", daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._gone and self._process.poll() is None

    @contextlib.contextmanager
    def inbox(self, call: int) -> Iterator[Inbox]:
        self._inboxes[call] = inbox = Inbox()
        if self._gone:
            inbox.put(None)
        try:
            yield inbox
        finally:
            del self._inboxes[call]

    def why_gone(self) -> GeoAIError:
        self._listener.join(0.5)
        if self._process.returncode == 1 and self._last_lines:  # Python's status for an uncaught exception
            return GeoAIError(
                tr(
                    "The engine ended with an error ({error}). If that happens again, repair it in GeoAI's options.",
                    error=self._last_lines[0].decode("utf-8", "replace").strip(),
                )
            )
        return GeoAIError(tr("The engine stopped unexpectedly. Nothing was changed; send the request again."))

    def end(self, wait: float) -> None:
        """The engine exits when its input closes. One that outlasts `wait` is seen to in the background."""
        ending = threading.Thread(target=self._end, name="GeoAI engine exit", daemon=True)
        ending.start()
        ending.join(wait)

    def _end(self) -> None:
        self.wire.stop_sending()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _sort_messages(self) -> None:
        with contextlib.suppress(BadMessage):
            while (message := self.wire.receive()) is not None:
                inbox = self._inboxes.get(message.get("call", -1))
                if inbox is not None:
                    inbox.put(message)
        self.wire.stop_receiving()
        self._end()
        self._gone = True
        for inbox in list(self._inboxes.values()):
            inbox.put(None)

    def _keep_last_line(self) -> None:
        with cast(IO[bytes], self._process.stderr) as errors:
            while line := errors.readline(500):
                if line.strip():
                    self._last_lines.append(line)
