"""macOS and Windows: a worker as a process of its own, started ahead of need."""

from __future__ import annotations

import os
import queue
import threading

from geoai_qgis.protocol.jobs import Preload
from geoai_qgis.protocol.wire import Message, Wire
from geoai_qgis.worker import libraries


def main() -> None:
    wire = Wire.take_standard_streams()
    libraries.preload(Preload.DRAWING)  # every worker pays for this, so the rest is left to the code that needs it
    from geoai_qgis.worker import session

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(wire, inbox), daemon=True).start()
    session.serve(wire.send, inbox.get)


def _listen(wire: Wire, inbox: queue.SimpleQueue[Message]) -> None:
    """The pipe closes when the engine goes, however it goes; the worker then goes too."""
    try:
        while (message := wire.receive()) is not None:
            inbox.put(message)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
