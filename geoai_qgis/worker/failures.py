"""An exception from a run, put in words for the user and for the model."""

from __future__ import annotations

import errno
import os
import traceback

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.jobs import CODE_FILE, RunError, disk_full, out_of_memory
from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.results import WrongResult

_MOST_CHARACTERS = 2000
_MOST_LINES = 8

# GEOS, GDAL, SQLite and Arrow report the system's errors as text in exceptions of their own.
_NO_MEMORY = ("bad_alloc", "bad allocation", "out of memory", "can't start new thread", os.strerror(errno.ENOMEM))
_NO_SPACE = (
    os.strerror(errno.ENOSPC), "Disk quota exceeded", "database or disk is full",
    # GDAL drops the cause. In a folder that nothing else uses, a write fails for no other.
    "Failed to commit transaction", "Cannot write feature", "I/O failure: writing",
)  # fmt: skip
_REFUSED = (os.strerror(errno.EACCES), os.strerror(errno.EPERM))


def code_lines(error: BaseException) -> tuple[int, ...]:
    """The lines of the program that the error passed through, outermost first."""
    if isinstance(error, SyntaxError) and error.filename == CODE_FILE:
        return (error.lineno or 1,)
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == CODE_FILE]
    return tuple(dict.fromkeys(lines))[-_MOST_LINES:]


def explain(error: BaseException, limits: Limits, step: str) -> RunError:
    name, text = type(error).__name__, str(error)[:_MOST_CHARACTERS]
    if isinstance(error, WrongResult):
        return RunError("result", text, advice=error.advice)
    if isinstance(error, GeoAIError):
        return RunError("code", text, name, getattr(error, "advice", ""), step=step)
    if isinstance(error, MemoryError) or any(sign in text for sign in _NO_MEMORY):
        return out_of_memory(limits, step)
    if any(sign in text for sign in _NO_SPACE):
        return disk_full()
    if isinstance(error, PermissionError) or any(sign in text for sign in _REFUSED):
        return RunError(
            "code",
            tr("The sandbox refused something that the code tried ({error}).", error=text),
            name,
            "The code has no network, cannot start programs and cannot read files. Use only the layers passed to "
            "execute, and write files under relative paths only.",
            step=step,
        )
    return RunError("code", f"{name}: {text}" if text else name, name, step=step)
