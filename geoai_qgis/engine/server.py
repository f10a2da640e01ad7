"""The engine as the plugin's child process: `python -m geoai_qgis.engine.server`. It ends when its stdin does."""

from __future__ import annotations

import faulthandler
import importlib
import itertools
import os
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from geoai_qgis.protocol import calls
from geoai_qgis.protocol.codec import decode, encode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.text import language, tr, use_language
from geoai_qgis.protocol.wire import Message, Wire

_UNWIND_SECONDS = 1.0
_EXIT_SECONDS = 4.0


class RemoteHost(Host):
    """Stands for the plugin's `Host` during one call."""

    def __init__(self, wire: Wire, call: int) -> None:
        super().__init__()
        self._wire, self._call = wire, call
        self._numbers = itertools.count()
        self._waiting: dict[int, queue.SimpleQueue[Message]] = {}

    def deliver(self, message: Message) -> None:
        if message.get("stop"):
            self.stop.set()
        elif (waiting := self._waiting.get(message["question"])) is not None:
            waiting.put(message)

    def forward(self, method: str, arguments: dict[str, Any]) -> Any:
        message = {"call": self._call, "host": method, "arguments": encode(arguments)}
        if method in calls.NOTICES:
            self._wire.send(message)
            return None
        number = next(self._numbers)
        self._waiting[number] = queue.SimpleQueue()
        try:
            self._wire.send({**message, "question": number})
            while True:
                self.check_stop()
                try:
                    return calls.outcome(calls.host_signature(method)[1], self._waiting[number].get(timeout=0.05))
                except queue.Empty:
                    continue
        finally:
            del self._waiting[number]


def _forwarder(method: str) -> Callable[..., Any]:
    def forward(self: RemoteHost, *values: Any, **named: Any) -> Any:
        return self.forward(method, dict(zip(calls.host_signature(method)[0], values, strict=False), **named))

    return forward


for _method in calls.HOST_METHODS:
    setattr(RemoteHost, _method, _forwarder(_method))


class Server:
    """Runs each call on a thread of its own, so that Stop and other calls get through meanwhile."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._hosts: dict[int, RemoteHost] = {}
        self._importing = threading.Lock()

    def serve(self) -> None:
        try:
            while (message := self._wire.receive()) is not None:
                if "command" in message:
                    self._hosts[message["call"]] = RemoteHost(self._wire, message["call"])
                    threading.Thread(target=self._answer, args=(message,), daemon=True).start()
                elif (host := self._hosts.get(message["call"])) is not None:
                    host.deliver(message)
        finally:
            self._unwind()

    def _unwind(self) -> None:
        """Let the calls under way remove what they had half written."""
        for host in list(self._hosts.values()):
            host.stop.set()
        deadline = time.monotonic() + _UNWIND_SECONDS
        while self._hosts and time.monotonic() < deadline:
            time.sleep(0.02)

    def _answer(self, message: Message) -> None:
        call = message["call"]
        try:
            if message["language"] != language():
                use_language(message["language"])
            kind, handler = self._handler(message["command"])
            self._hosts[call].check_stop()
            value = handler(decode(kind, message["body"]), self._hosts[call])
            self._wire.send({"call": call, "value": encode(value)})
        except BaseException as error:  # whatever it is, the caller is waiting
            if not isinstance(error, GeoAIError):
                traceback.print_exc()
            self._wire.send({"call": call, **calls.failure(error)})
        finally:
            del self._hosts[call]

    def _handler(self, name: str) -> tuple[type, Callable[[Any, Host], Any]]:
        module = f"geoai_qgis.engine.serve.{name.partition('.')[0]}"
        try:
            # Two threads that import the same circular packages from different ends can each see half of one.
            with self._importing:
                handlers = importlib.import_module(module).HANDLERS
        except ImportError as error:
            if error.name != module:
                raise GeoAIError(
                    tr("The engine lacks a library ({error}). Repair the engine in GeoAI's options.", error=error)
                ) from error
            handlers = {}
        for kind, handler in handlers.items():
            if calls.command_name(kind) == name:
                return kind, handler
        raise GeoAIError(tr("The engine does not know the command {name}. Restart QGIS.", name=name))


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that exit handlers stop the local model
    os.environ["PROJ_NETWORK"] = "OFF"  # offline, PROJ would otherwise give infinite coordinates with no error
    try:
        Server(Wire.take_standard_streams()).serve()
    finally:
        # This timer needs no interpreter lock, so it ends the process even if a library's thread is stuck.
        faulthandler.dump_traceback_later(_EXIT_SECONDS, exit=True)


if __name__ == "__main__":
    main()
