"""Result files that nothing is known to use. Several projects can share their folder, so the user has the last word."""

from __future__ import annotations

import json
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path

_RESULTS = (".gpkg", ".csv", ".png", ".html", ".ids.json")


def unused_files(results: Path, used: Iterable[Path], projects: Path) -> list[Path]:
    """Those in `results` that are not `used`, and that no project file in `projects` names. Raises `OSError`."""
    names = {path.name for path in used}
    saved = b"".join(_text(path) for path in projects.iterdir() if path.suffix.lower() in (".qgs", ".qgz"))
    return [
        path
        for path in sorted(results.glob("*"))
        if path.is_file() and path.name.endswith(_RESULTS) and path.name not in names and not _named(path, saved)
    ]


def _named(path: Path, text: bytes) -> bool:
    """As a layer's source, or in the JSON of a chat."""
    return any(os.fsencode(name) in text for name in (path.name, json.dumps(path.name)[1:-1]))


def _text(project: Path) -> bytes:
    if project.suffix.lower() == ".qgs":
        return project.read_bytes()
    try:
        with zipfile.ZipFile(project) as archive:
            return b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".qgs"))
    except zipfile.BadZipFile as error:
        raise OSError(f"{project}: {error}") from None
