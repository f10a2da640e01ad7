"""Waiting inside QGIS without stopping its event loop."""

import time

from qgis.PyQt.QtCore import QEventLoop, QTimer


def pause(milliseconds=20):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=240):
    """Run the event loop until `condition()` is true, and return its value. The limit only guards against a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        pause()
    return value
