"""Waiting inside QGIS without stopping its event loop."""

import time
from typing import Any, Callable

from qgis.PyQt.QtCore import QEventLoop, QTimer


def pause(milliseconds: int = 20) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], Any], seconds: float = 240) -> Any:
    """Run the event loop until `condition()` is true, and return its value. The limit only guards against a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        pause()
    return value
