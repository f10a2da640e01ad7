"""Progress on stderr, for the command line and for the library."""

from __future__ import annotations

import re
import sys
import time

from geoai_qgis.protocol.host import Host, Progress

_SECONDS_BETWEEN_UPDATES = 3.0


class Printing(Host):
    """Shows the set-up of a local model, which can take minutes, and the other stages if asked."""

    def __init__(self, *, every_stage: bool = False) -> None:
        super().__init__()
        self._every_stage, self._topic, self._shown_at = every_stage, "", 0.0

    def progress(self, progress: Progress) -> None:
        topic, now = re.sub(r"[\d.,]+", "", progress.text), time.monotonic()
        recent = topic == self._topic and now - self._shown_at < _SECONDS_BETWEEN_UPDATES
        if not recent and (progress.stage == "setup" or self._every_stage):
            self._topic, self._shown_at = topic, now
            share = f" ({progress.fraction:.0%})" if progress.fraction else ""
            print(printable(progress.text + share), file=sys.stderr)


def printable(text: str) -> str:
    """Data and replies may hold a terminal's control codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
