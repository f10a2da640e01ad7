"""What the engine and a worker say to each other.

worker: {"ready": pid}
engine: a `Job`
worker: {"step": text}, and {"tile": [provider, z, x, y]}, which the engine answers; any number of these, and then
worker: {"outcome": an `Outcome`}
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal, Optional

from geoai_qgis.protocol.answers import Finding, Output, ResultType, StepAccount
from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.text import tr

#: The file name under which a program's code is compiled.
CODE_FILE = "<answer>"
#: The exit status of a worker that ends itself for lack of memory.
OUT_OF_MEMORY_STATUS = 77
#: Of results, and also of exported files.
MOST_OUTPUTS = 500

ErrorKind = Literal["code", "result", "time", "memory", "output", "disk", "crash", "unconfined"]


class Preload(IntEnum):
    """The libraries that a worker has loaded before its job. Each level takes about as long again as those below."""

    DATA = 0
    DRAWING = 1
    CLASSIFYING = 2


@dataclass(frozen=True)
class RunError:
    kind: ErrorKind
    message: str  # for the user; it may quote the data
    exception: str = ""  # the name of the exception's type, when the code raised one
    advice: str = ""  # for the model: English, with no value from the data; may be empty
    traceback: tuple[str, ...] = ()  # lines of the program only, such as "line 3: a = b.clip(c)", outermost first
    step: str = ""  # the step that failed, in plain words

    @property
    def retry(self) -> bool:
        """Whether another answer from the model could help."""
        return self.kind in ("code", "result")


@dataclass(frozen=True)
class Protection:
    """What a worker found to be blocked when it tried, each a name in `BARRIERS`."""

    mechanism: str = ""
    blocked: tuple[str, ...] = ()
    summary: str = ""  # for the user

    @property
    def confined(self) -> bool:
        return set(self.blocked) >= set(BARRIERS)


BARRIERS = ("read", "write", "network", "programs", "processes")


@dataclass(frozen=True)
class Scratch:
    """The folders of one run. The worker may write in `own` and nowhere else."""

    root: str

    @property
    def canary(self) -> Path:
        """A file just out of the worker's reach, for its self-test."""
        return Path(self.root, "canary")

    @property
    def own(self) -> Path:
        return Path(self.root, "own")

    @property
    def exports(self) -> Path:
        """The code's current folder."""
        return self.own / "exports"

    @property
    def results(self) -> Path:
        return self.own / "results"

    @property
    def temporary(self) -> Path:
        return self.own / "temporary"


@dataclass(frozen=True)
class Job:
    scratch: Scratch
    code: str = ""  # empty: only the self-test
    inputs: dict[str, str] = field(default_factory=dict)  # Arrow files, by parameter
    constants: dict[str, Any] = field(default_factory=dict)
    result_types: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    request: str = ""
    limits: Limits = field(default_factory=Limits)
    language: str = "en"
    only_confined: bool = False  # do not run the code if the self-test fails
    plan: bool = False  # the code only calls built-in operations
    tile_providers: tuple[str, ...] = ()  # names only: an address may hold a key


@dataclass(frozen=True)
class Outcome:
    """Untrusted. Output number n lies in `Scratch.results` under `result_file(n, kind)`; its `path` is ignored."""

    outputs: tuple[Output, ...] = ()
    steps: tuple[StepAccount, ...] = ()
    findings: tuple[Finding, ...] = ()
    result_type: Optional[ResultType] = None
    error: Optional[RunError] = None
    error_lines: tuple[int, ...] = ()
    protection: Protection = Protection()


def result_file(number: int, kind: str) -> str:
    """`kind` is an output's, or `origin` for its feature ids as 64-bit integers."""
    suffixes = {"layer": "arrow", "table": "arrow", "figure": "png", "map": "html", "origin": "ids"}
    return f"{number}.{suffixes[kind]}"


def out_of_memory(limits: Limits, step: str = "") -> RunError:
    message = tr(
        "The run needed more than its {size} MB of memory. "
        "Work on a selection or a filtered layer, or raise the limit in GeoAI's options.",
        size=limits.memory_mb,
    )
    return RunError("memory", message, step=step)


def too_much_output(limits: Limits) -> RunError:
    message = tr(
        "The run wrote more than its {size} MB of output. Ask for less, or raise the limit in GeoAI's options.",
        size=limits.output_mb,
    )
    return RunError("output", message)


def disk_full() -> RunError:
    return RunError("disk", tr("The disk is full, so the result could not be written. Free some space and run again."))
