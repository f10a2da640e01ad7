"""Linux: a process that has the libraries loaded and forks a fresh worker on demand.

It holds no key, sees no data and no code, and has one thread. Its stdin is a socket on which the engine sends one
byte (a `Preload`) with three descriptors: the worker's two pipes and a lifeline. When the
engine shuts the lifeline, or dies, the worker is killed and its exit status is written there.
"""

from __future__ import annotations

import contextlib
import os
import select
import selectors
import signal
import socket
from typing import NoReturn

from geoai_qgis.protocol.jobs import Preload
from geoai_qgis.protocol.wire import Wire
from geoai_qgis.worker import libraries
from geoai_qgis.worker.confine import kernel

#: A new worker keeps still this long, while the engine and QGIS are busy with the last run's result.
_IDLE_MILLISECONDS = 150


def main() -> None:
    engine = socket.socket(fileno=0)
    libraries.preload(Preload.DATA)
    selector = selectors.PollSelector()
    selector.register(engine, selectors.EVENT_READ)
    while True:
        for key, _ in sorted(selector.select(), key=lambda event: event[0].fileobj is engine):
            if key.fileobj is not engine:
                selector.unregister(key.fd)
                _end(key.data, key.fd)
                continue
            wish, descriptors, _, _ = socket.recv_fds(engine, 1, 3)
            if not wish:
                for worker in selector.get_map().values():
                    if worker.fileobj is not engine:
                        _end(worker.data, worker.fd)
                os._exit(0)
            libraries.preload(Preload(wish[0]))
            reader, writer, lifeline = descriptors
            selector.register(lifeline, selectors.EVENT_READ, _fork(reader, writer))


def _fork(reader: int, writer: int) -> int:
    parent = os.getpid()
    if (pid := os.fork()) == 0:
        _become_worker(parent, reader, writer)
    os.close(reader)
    os.close(writer)
    return pid


def _become_worker(parent: int, reader: int, writer: int) -> NoReturn:
    try:
        import numpy

        from geoai_qgis.worker import session

        with contextlib.suppress(OSError):
            kernel.die_with_parent()
        _silence_all_but(reader, writer)
        numpy.random.seed()
        if os.getppid() == parent:
            wire = Wire(os.fdopen(reader, "rb"), os.fdopen(writer, "wb"))
            session.serve(wire.send, wire.receive, lambda: _rehearse_until_readable(reader))
    finally:
        os._exit(1)


def _rehearse_until_readable(reader: int) -> None:
    job = select.poll()
    job.register(reader, select.POLLIN)
    if not job.poll(_IDLE_MILLISECONDS):
        for _ in libraries.rehearsal():
            if job.poll(0):
                return


def _silence_all_but(*kept: int) -> None:
    """Other workers' lifelines, the engine's socket and the libraries' files all become the null device.

    They are not closed: a library that closed its own later would hit whatever had taken the number meanwhile.
    """
    null = os.open(os.devnull, os.O_RDWR)
    for name in os.listdir("/proc/self/fd"):
        if int(name) not in (null, *kept):
            os.dup2(null, int(name))


def _end(pid: int, lifeline: int) -> None:
    os.kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(OSError):
        os.write(lifeline, str(status).encode())
    os.close(lifeline)


if __name__ == "__main__":
    main()
