"""Writing a file so that it appears whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".writing-"
#: The folder may be on a drive that several computers share, so only age shows that a draft's writer is gone.
ABANDONED_SECONDS = 6 * 3600


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder from which files can be moved into `folder` in one step. Those of killed processes go."""
    folder.mkdir(parents=True, exist_ok=True)
    for left in folder.glob(f"{_PREFIX}{'?' * 8}"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(dir=folder, prefix=_PREFIX) as drafts:
        yield Path(drafts)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """The file to write, which takes the place of `path` if the block ends well."""
    with drafts_in(path.parent) as drafts:
        yield drafts / path.name
        os.replace(drafts / path.name, path)
