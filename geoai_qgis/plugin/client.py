"""The plugin's way to the engine. It needs no Qt, no `iface` and no event loop."""

from __future__ import annotations

import atexit
import itertools
import queue
import threading
import time
from collections.abc import Mapping
from typing import TypeVar, cast

from geoai_qgis.plugin.engine_process import EngineProcess, Inbox
from geoai_qgis.protocol import calls
from geoai_qgis.protocol.codec import decode, encode
from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.text import language, tr
from geoai_qgis.protocol.wire import Message

R = TypeVar("R")

#: After Stop, the engine has this long to report what it had sent. Then the caller goes on without it.
_STOP_SECONDS = 0.4
_CLOSE_SECONDS = 2.0


class EngineClient:
    """Starts the engine on the first call, and again after it has died."""

    def __init__(self, python: str, environment: Mapping[str, str] | None = None) -> None:
        self.python = python
        self.environment = dict(environment or {})
        self._engine: EngineProcess | None = None
        self._lock = threading.Lock()
        self._numbers = itertools.count()

    @property
    def pid(self) -> int | None:
        """The engine's process id, while it runs."""
        engine = self._engine
        return engine.pid if engine is not None and engine.alive else None

    def call(self, command: Command[R], host: Host | None = None) -> R:
        """Block until the engine answers. The host's methods run on the calling thread, and `host.stop` cancels."""
        host = host or Host()
        host.check_stop()
        engine, call = self._running(), next(self._numbers)
        name = calls.command_name(type(command))
        with engine.inbox(call) as inbox:
            engine.wire.send({"call": call, "command": name, "body": encode(command), "language": language()})
            try:
                reply = self._converse(engine, inbox, host)
            except BaseException:
                engine.wire.send({"call": call, "stop": True})
                _keep_last_records(inbox, host)
                raise
        return cast(R, calls.outcome(calls.result_kind(type(command)), reply))

    def close(self) -> None:
        """End the engine and all that it started. Calls under way raise `Stopped`."""
        with self._lock:
            engine, self._engine = self._engine, None
        if engine is not None:
            engine.end(_CLOSE_SECONDS)

    def _running(self) -> EngineProcess:
        with self._lock:
            if self._engine is None or not self._engine.alive:
                self._engine = EngineProcess(self.python, self.environment)
            return self._engine

    def _converse(self, engine: EngineProcess, inbox: Inbox, host: Host) -> Message:
        while True:
            host.check_stop()
            if self._engine is None:
                raise Stopped(tr("Stopped."))
            try:
                message = inbox.get(timeout=0.05)
            except queue.Empty:
                continue
            if message is None:
                raise Stopped(tr("Stopped.")) if self._engine is None else engine.why_gone()
            if "host" not in message:
                return message
            if "question" in message:
                engine.wire.send({"call": message["call"], "question": message["question"], **_reply(host, message)})
            else:
                _pass_to(host, message)


def _pass_to(host: Host, message: Message) -> object:
    kinds, _ = calls.host_signature(message["host"])
    return getattr(host, message["host"])(*(decode(kinds[name], value) for name, value in message["arguments"].items()))


def _reply(host: Host, message: Message) -> Message:
    try:
        return {"value": encode(_pass_to(host, message))}
    except GeoAIError as error:
        return calls.failure(error)


def _keep_last_records(inbox: Inbox, host: Host) -> None:
    """A model call that was cut short still belongs in the log of what was sent."""
    deadline = time.monotonic() + _STOP_SECONDS
    while host.stop.is_set() and (left := deadline - time.monotonic()) > 0:
        try:
            message = inbox.get(timeout=left)
        except queue.Empty:
            return
        if message is None or "host" not in message:
            return
        if message["host"] == "record":
            _pass_to(host, message)


_shared: EngineClient | None = None
_sharing = threading.Lock()


def shared_client() -> EngineClient:
    """The one client of this QGIS process, for the dock, Processing and the console alike."""
    from geoai_qgis.plugin import install  # it needs QGIS, which the rest of this module does not

    global _shared
    with _sharing:
        python = install.engine_python()
        if python is None:
            raise GeoAIError(tr("GeoAI's engine is not installed yet. Open the GeoAI Chat panel to set it up."))
        if _shared is not None and _shared.python != python:
            _shared.close()
            _shared = None
        if _shared is None:
            _shared = EngineClient(python, install.engine_environment())
        return _shared


@atexit.register
def close_shared_client() -> None:
    global _shared
    with _sharing:
        client, _shared = _shared, None
    if client is not None:
        client.close()
