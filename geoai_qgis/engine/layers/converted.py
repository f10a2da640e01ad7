"""The Arrow files that this process has made of layers: bounded in size, and gone when the process is."""

from __future__ import annotations

import atexit
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout

from geoai_qgis.engine.layers.reader import Rows, field_names
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.plans import Condition
from geoai_qgis.protocol.text import tr

MOST_BYTES = 4 << 30
MOST_FILES = 256
#: A file handed out this recently may be waiting for its worker, so the bounds do not remove it.
IN_USE_SECONDS = 60.0


@dataclass
class Conversion:
    layer: Hashable
    version: str
    where: tuple[Condition, ...]
    fields: frozenset[str]
    path: Path
    rows: int
    size: int
    findings: tuple[Finding, ...]
    used: float = field(default_factory=time.monotonic)


_lock = threading.RLock()
_conversions: list[Conversion] = []
_folders: dict[Path, tuple[Path, FileLock]] = {}


def find(layer: Hashable, version: str, where: tuple[Condition, ...]) -> list[Conversion]:
    """The conversions that hold every row that passes `where`, the smallest first."""
    with _lock:
        found = [
            conversion
            for conversion in _conversions
            if (conversion.layer, conversion.version) == (layer, version)
            and all(condition in where for condition in conversion.where)
            and conversion.path.exists()
        ]
        for conversion in found:
            conversion.used = time.monotonic()
    return sorted(found, key=lambda conversion: conversion.size)


def keep(layer: Hashable, version: str, where: tuple[Condition, ...], rows: Rows) -> Conversion:
    path = Path()
    try:
        path = process_folder() / f"{uuid.uuid4().hex}.arrow"
        with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, rows.table.schema) as writer:
            writer.write_table(rows.table.unify_dictionaries())
    except OSError as error:
        with suppress(OSError):
            path.unlink()
        message = tr(
            "A working copy of the layer cannot be written in {folder}: {reason}. Free some space there and try again.",
            folder=home(),
            reason=error.strerror or error,
        )
        raise GeoAIError(message) from error
    fields = frozenset(field_names(rows.table))
    new = Conversion(layer, version, where, fields, path, rows.table.num_rows, path.stat().st_size, rows.findings)
    with _lock:
        _conversions.append(new)
        _trim(new)
    return new


def _trim(new: Conversion) -> None:
    size = sum(conversion.size for conversion in _conversions)
    for old in sorted(_conversions, key=lambda conversion: conversion.used):
        outdated = old.layer == new.layer and old.version != new.version
        over = size > MOST_BYTES or len(_conversions) > MOST_FILES
        if old is not new and (outdated or over) and new.used - old.used >= IN_USE_SECONDS:
            with suppress(OSError):  # Windows keeps a file that a worker has mapped; it goes with the folder
                old.path.unlink()
            _conversions.remove(old)
            size -= old.size


def process_folder() -> Path:
    """This process's own folder, locked so that others can tell it from one that a killed process left."""
    root = home() / "layers"
    with _lock:
        if root not in _folders or not _folders[root][0].is_dir():
            root.mkdir(parents=True, exist_ok=True)
            with FileLock(root / "lock"):
                _sweep(root)
                folder = Path(tempfile.mkdtemp(dir=root))
                claim = FileLock(folder / "lock", thread_local=False)
                claim.acquire()
            _folders[root] = folder, claim
        return _folders[root][0]


def _sweep(root: Path) -> None:
    for folder in (entry for entry in root.iterdir() if entry.is_dir()):
        with suppress(Timeout, OSError):
            with FileLock(folder / "lock", timeout=0):
                pass
            shutil.rmtree(folder)


@atexit.register
def _remove_folders() -> None:
    for folder, claim in _folders.values():
        claim.release()
        shutil.rmtree(folder, ignore_errors=True)
