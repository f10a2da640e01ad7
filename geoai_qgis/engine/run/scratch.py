"""The folder of one run, made before it and removed after it."""

from __future__ import annotations

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from geoai_qgis.protocol.jobs import Scratch

_FOLDER_OF_A_FILE = re.compile(r"""["'](?:\./)?((?:\w[\w -]{0,60}/){1,5})[^"'/\n]+\.\w+["']""")


@contextlib.contextmanager
def scratch_in(parent: Path, code: str = "") -> Iterator[Scratch]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".geoai-run-", dir=parent, ignore_cleanup_errors=True) as root:
        scratch = Scratch(str(Path(root).resolve()))
        scratch.canary.touch()
        for folder in (scratch.exports, scratch.results, scratch.temporary):
            folder.mkdir(parents=True)
        # Code that writes "Out/schools.gpkg" takes it for granted that Out is there.
        for name in _FOLDER_OF_A_FILE.findall(code):
            with contextlib.suppress(OSError):
                (scratch.exports / name).mkdir(parents=True, exist_ok=True)
        yield scratch
