"""What a run came to, once the engine has checked it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from geoai_qgis.protocol.answers import Finding, Output, ResultType, StepAccount
from geoai_qgis.protocol.jobs import RunError


@dataclass(frozen=True)
class RunReport:
    #: Results, then exported files. A layer or table is still Arrow. An exported file's name is its relative path.
    outputs: tuple[Output, ...] = ()
    steps: tuple[StepAccount, ...] = ()
    findings: tuple[Finding, ...] = ()  # also after an error, which they may explain
    result_type: ResultType | None = None
    error: RunError | None = None
    live: Any = None  # the result itself, after a run in this process


class RunFailed(Exception):
    """Ends a run early; `run_program` turns it into a report."""

    def __init__(self, error: RunError) -> None:
        super().__init__(error.message)
        self.error = error
