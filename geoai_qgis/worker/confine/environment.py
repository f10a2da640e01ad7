"""The parts of the Python environment that a worker may read."""

from __future__ import annotations

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path

from geoai_qgis.protocol.home import PACKAGE

# A prefix is never allowed whole: it can be a project's folder, or ~/.local beside the user's keyrings.
_UNDER_A_PREFIX = ("lib", "lib64", "share/proj", "share/gdal", "share/zoneinfo", "share/fonts", "fonts")


@cache
def environment_folders() -> tuple[str, ...]:
    folders = [PACKAGE, *(Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib", "purelib", "platlib"))]
    folders += [Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in _UNDER_A_PREFIX]
    # Other entries are the checkouts of editable installs, which hold more than code.
    folders += [Path(entry) for entry in sys.path if _holds_libraries(Path(entry))]
    return tuple(dict.fromkeys(str(folder) for folder in folders if folder.is_dir()))


def forget_unreadable_folders() -> None:
    """So that importing a module from one is a plain `ModuleNotFoundError`."""
    readable = tuple(folder + os.sep for folder in environment_folders())
    sys.path[:] = [entry for entry in sys.path if (entry + os.sep).startswith(readable)]


def _holds_libraries(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages") or any(folder.glob("geopandas-*.dist-info"))
