"""The face that a conversation talks to: the dock, the command line or a `GeoDataFrameAI`."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import Literal, Optional

from geoai_qgis.protocol.answers import Exchange, Program
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.layers import RowsWanted, Source
from geoai_qgis.protocol.text import tr

Stage = Literal["setup", "describe", "model", "check", "run", "save"]


@dataclass(frozen=True)
class Progress:
    stage: Stage
    text: str
    fraction: Optional[float] = None


@dataclass(frozen=True)
class Outgoing:
    """The exact text about to be sent, and where to."""

    model: str
    destination: str
    leaves_machine: bool
    text: str


@dataclass(frozen=True)
class Proposal:
    """A program that has not run yet."""

    program: Program
    reply: str = ""
    reason: str = ""  # why it is shown again, or why it is shown although the review is off


class Host:
    """Approves everything and shows nothing; a face overrides what it needs. Methods may block, on any thread."""

    def __init__(self) -> None:
        self.stop = threading.Event()

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped(tr("Stopped."))

    def progress(self, progress: Progress) -> None:
        """A stage began or advanced."""

    def stream(self, text: str) -> None:
        """The next piece of the model's reply arrived."""

    def record(self, exchange: Exchange) -> None:
        """A model call ended, well or not."""

    def review_prompt(self, outgoing: Outgoing) -> None:
        """Return to send it, and its retries; raise `Stopped` to decline."""

    def review_program(self, proposal: Proposal) -> str:
        """Return the code to run, edited or not; raise `Stopped` to discard it."""
        return proposal.program.code

    def allow_unconfined(self, proposal: Proposal) -> bool:
        """May this model-written code run although the sandbox failed its self-test?"""
        return False

    def allow_overwrite(self, path: str) -> bool:
        """May an export replace this file? If not, it gets a new name."""
        return False

    def fetch_rows(self, wanted: RowsWanted) -> Source:
        """Write the rows of a layer that has no source file."""
        raise GeoAIError(tr("This layer's rows are not available. Add the layer again."))
