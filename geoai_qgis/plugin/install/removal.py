"""Removing the engine or a part of it, while no other window works on it."""

from __future__ import annotations

import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qgis.PyQt.QtCore import QLockFile

from geoai_qgis.plugin.install import location
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.text import tr

#: What can be downloaded or computed again. Settings, examples, operations and results are the user's.
REMOVABLE = ("engine", "models", "cache", "layers", "fonts")


def remove_engine() -> None:
    """Remove the engine, the local models and the caches."""
    try:
        with alone():
            location.receipt_path().unlink(missing_ok=True)
            for name in REMOVABLE:
                delete_folder(home() / name)
    except OSError as error:
        raise GeoAIError(
            tr("{path} could not be removed. Close other QGIS windows and try again.", path=error.filename)
        ) from None


@contextmanager
def alone() -> Iterator[None]:
    home().mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(home() / "engine.lock"))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    # The wait lets an attempt that was just cancelled finish.
    if not lock.tryLock(1000) and lock.error() == QLockFile.LockError.LockFailedError:
        raise GeoAIError(tr("The engine is being installed in another window. Wait for that to finish."))
    try:
        yield
    finally:
        lock.unlock()


def delete_folder(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
        return
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for path in folder.rglob("*"):  # Windows will not delete a read-only file
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)
