"""Where the product keeps its files."""

from __future__ import annotations

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent


def home() -> Path:
    """The folder of the settings, cache, engine and models: `GEOAI_HOME`, or the platform's user folder."""
    if os.environ.get("GEOAI_HOME"):
        return Path(os.environ["GEOAI_HOME"]).expanduser().absolute()
    if sys.platform == "win32":
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Application Support"
    else:
        base = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return base / "geoai-qgis"


def resource_folder(name: str) -> Path:
    """`templates` or `i18n`: inside the package once built, beside it in a checkout."""
    built = PACKAGE / name
    return built if built.is_dir() else PACKAGE.parent / name
