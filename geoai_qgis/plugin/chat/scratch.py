"""The folder for the results of a project that has not been saved yet."""

from __future__ import annotations

import contextlib
import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from qgis.PyQt.QtCore import QLockFile

from geoai_qgis.protocol.home import home

PIN = ".keep"


class Scratch:
    """One folder for each running QGIS. A lock tells the others that it is in use."""

    def __init__(self) -> None:
        self.root = home() / "unsaved"
        self._folder = self.root / uuid.uuid4().hex[:12]
        self._lock = _lock_of(self._folder)

    def folder(self) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        return self._folder

    def holds(self, path: Path) -> bool:
        return self.root.resolve() in path.resolve().parents

    def pin(self, paths: Iterable[Path]) -> None:
        """Keep these for good: a saved project may refer to them where they are."""
        for path in filter(self.holds, paths):
            with contextlib.suppress(OSError):
                Path(f"{path}{PIN}").touch()

    def sweep(self, used: Iterable[Path]) -> None:
        """Delete what nothing refers to, here and in the folders of a QGIS that is no longer running."""
        kept = {path.resolve() for path in used}
        for folder in self.root.glob("*"):
            if not folder.is_dir() or folder.is_symlink():
                continue
            lock = _lock_of(folder)
            if folder == self._folder:
                _empty(folder, kept)
            elif lock.tryLock(0):
                _empty(folder, kept)
                lock.unlock()

    def release(self) -> None:
        self._lock.unlock()


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # only the death of its process frees it
    return lock


def _empty(folder: Path, kept: set[Path]) -> None:
    for parent, _folders, names in os.walk(folder.resolve(), topdown=False):
        for name in names:
            owner = Path(parent, name.removesuffix(PIN).removesuffix("-wal").removesuffix("-shm"))
            if owner not in kept and not Path(f"{owner}{PIN}").exists():
                with contextlib.suppress(OSError):  # Windows refuses while a file is open; a later sweep gets it
                    Path(parent, name).unlink()
        with contextlib.suppress(OSError):
            os.rmdir(parent)
