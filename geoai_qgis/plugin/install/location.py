"""Where the engine is installed, and whether it is the one this plugin needs."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Literal

from geoai_qgis.protocol.home import PACKAGE, home

State = Literal["external", "ready", "missing", "interrupted", "outdated", "newer"]

RECEIPT_VERSION = 1
PINS = PACKAGE / "requirements.txt"


def engine_folder() -> Path:
    return home() / "engine"


def environment_python(folder: Path, platform: str = sys.platform) -> Path:
    """The interpreter of the virtual environment in `folder`."""
    return folder / "Scripts" / "python.exe" if platform == "win32" else folder / "bin" / "python"


def engine_python() -> str | None:
    """The interpreter to run the engine with, or None while it has to be installed or updated."""
    state = engine_state()
    if state == "external":
        return os.environ["GEOAI_PYTHON"]
    return str(environment_python(engine_folder() / "env")) if state == "ready" else None


def engine_state() -> State:
    if os.environ.get("GEOAI_PYTHON"):
        return "external"
    if not (engine_folder() / "env").exists():
        return "missing"
    try:
        receipt = json.loads(receipt_path().read_text(encoding="utf-8"))
        if receipt["version"] > RECEIPT_VERSION:
            return "newer"
        current = receipt["pins"] == _pins_digest()
    except (OSError, ValueError, KeyError, TypeError):
        return "interrupted"
    if not environment_python(engine_folder() / "env").exists():
        return "interrupted"
    return "ready" if current else "outdated"


def receipt_path() -> Path:
    """Written last, so that an interrupted installation never counts as one."""
    return engine_folder() / "installed.json"


def write_receipt() -> None:
    receipt_path().write_text(json.dumps({"version": RECEIPT_VERSION, "pins": _pins_digest()}), encoding="utf-8")


def _pins_digest() -> str:
    return hashlib.sha256(PINS.read_bytes()).hexdigest()
