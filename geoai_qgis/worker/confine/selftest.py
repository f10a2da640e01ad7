"""The worker tries what it must not be able to do. Each try is harmless, and aims only at this run's own things."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess  # nosec B404 - to see that it is refused
import sys
from collections.abc import Callable

from geoai_qgis.protocol.jobs import Scratch

_NOT_ENOUGH_QUOTA = 1816  # what Windows answers when a job is at its limit of processes


def blocked(scratch: Scratch) -> tuple[str, ...]:
    """The barriers at which every try was refused."""
    tries: dict[str, list[Callable[[], object]]] = {
        "read": [scratch.canary.read_bytes, lambda: os.listdir(scratch.root)],
        "write": [
            lambda: scratch.canary.write_bytes(b""),
            lambda: scratch.canary.with_name("new").touch(),
            lambda: scratch.canary.chmod(0o600),
        ],
        "network": [lambda: _listen(socket.SOCK_STREAM), lambda: _listen(socket.SOCK_DGRAM), _listen_on_a_file],
        "programs": [_start_program],
        "processes": [_look_at_parent],
    }
    return tuple(barrier for barrier, attempts in tries.items() if all(map(_refused, attempts)))


def _refused(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError as error:  # any other failure is no evidence of a barrier
        return isinstance(error, PermissionError) or getattr(error, "winerror", 0) == _NOT_ENOUGH_QUOTA
    return False


def _listen(kind: socket.SocketKind) -> None:
    with socket.socket(socket.AF_INET, kind) as listener:
        listener.bind(("127.0.0.1", 0))


def _listen_on_a_file() -> None:
    if sys.platform != "win32":
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind("self-test")  # in the current folder: a full path could be too long for a socket
        with contextlib.suppress(OSError):
            os.unlink("self-test")


def _start_program() -> None:
    subprocess.run([sys.executable, "-I", "-S", "-c", ""], check=False)  # nosec B603 - an empty Python program


def _look_at_parent() -> None:
    if sys.platform != "win32":  # there nothing stands in the way, and signal 0 is Ctrl+C
        os.kill(os.getppid(), 0)
