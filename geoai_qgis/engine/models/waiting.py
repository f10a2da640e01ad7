"""Waiting for slow work in a way that Stop can end at once."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from geoai_qgis.protocol.host import Host

T = TypeVar("T")

POLL_SECONDS = 0.1


def interruptible(work: Callable[[], T], host: Host) -> T:
    """Run `work` on a thread and raise `Stopped` without waiting for it; it should check `host.stop` itself too."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], POLL_SECONDS).done:
        host.check_stop()
    host.check_stop()
    return future.result()
