"""Telling whether a layer's source has changed."""

from __future__ import annotations

from pathlib import Path

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


def source_lost(title: str) -> GeoAIError:
    return GeoAIError(tr("The source of {layer} changed or was lost during the request. Ask again.", layer=title))


def file_version(path: str) -> str:
    """Changes whenever the file does, or one of the files that hold a part of its data."""
    main = Path(path)
    if main.is_dir():
        files = sorted(main.iterdir())
    else:
        endings = (".dbf", ".prj", ".cpg", ".DBF") if main.suffix.lower() == ".shp" else ()
        files = [main, Path(path + "-wal"), *(main.with_suffix(ending) for ending in endings)]
    stamps = []
    for file in files:
        try:
            status = file.stat()
        except OSError:
            continue
        if status.st_size:  # an empty -wal file comes and goes with every reader
            stamps.append(f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}")
    return " ".join(stamps)
