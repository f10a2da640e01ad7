"""A terminal as the face of a conversation."""

from __future__ import annotations

import re
import sys
import time

from geoai_qgis.protocol.host import Host, Progress, Proposal
from geoai_qgis.protocol.text import tr

_SECONDS_BETWEEN_UPDATES = 3.0


class Terminal(Host):
    """Shows progress on stderr: every stage to a person, and to a log only the set-up, which can take minutes."""

    def __init__(self, *, every_stage: bool = False, overwrite: bool = False) -> None:
        super().__init__()
        self._every_stage, self._overwrite = every_stage and sys.stderr.isatty(), overwrite
        self._topic, self._shown_at = "", 0.0

    def progress(self, progress: Progress) -> None:
        topic, now = re.sub(r"[\d.,]+", "", progress.text), time.monotonic()
        recent = topic == self._topic and now - self._shown_at < _SECONDS_BETWEEN_UPDATES
        if not recent and (progress.stage == "setup" or self._every_stage):
            self._topic, self._shown_at = topic, now
            share = f" ({progress.fraction:.0%})" if progress.fraction else ""
            print(printable(progress.text + share), file=sys.stderr)

    def allow_overwrite(self, path: str) -> bool:
        return self._overwrite or _confirm(tr("Replace {file}?", file=path))

    def allow_unconfined(self, proposal: Proposal) -> bool:
        return _confirm(f"{proposal.program.code}\n{proposal.reason}\n" + tr("Run this code?"))


def printable(text: str) -> str:
    """Data and replies may hold a terminal's control codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def _confirm(question: str) -> bool:
    """No, unless someone is there to say yes."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
