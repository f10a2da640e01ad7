"""A terminal as the face of a conversation."""

from __future__ import annotations

import sys

from geoai_qgis.engine.printing import Printing, printable
from geoai_qgis.protocol.host import Proposal
from geoai_qgis.protocol.text import tr


class Terminal(Printing):
    """Shows every stage only to a person, and asks only if one is there."""

    def __init__(self, *, every_stage: bool = False, overwrite: bool = False) -> None:
        super().__init__(every_stage=every_stage and sys.stderr.isatty())
        self._overwrite = overwrite

    def allow_overwrite(self, path: str) -> bool:
        return self._overwrite or _confirm(tr("Replace {file}?", file=path))

    def allow_unconfined(self, proposal: Proposal) -> bool:
        return _confirm(f"{proposal.program.code}\n{proposal.reason}\n" + tr("Run this code?"))


def _confirm(question: str) -> bool:
    """No, unless someone is there to say yes."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
