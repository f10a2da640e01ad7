"""Putting a script in the Processing toolbox."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import script_name
from geoai_qgis.protocol.text import tr


def _provider() -> Any:
    provider = QgsApplication.processingRegistry().providerById("script")
    if provider is None:
        raise GeoAIError(tr("Switch on the Processing plugin in the plugin manager first."))
    return provider


def script_path(title: str) -> Path:
    """Where the script of this title is, or will be."""
    name = script_name(title)
    existing = _provider().algorithm(name)
    from processing.script import ScriptUtils

    known = ScriptUtils.findAlgorithmSource(name) if existing else None
    return Path(known) if known else Path(ScriptUtils.defaultScriptsFolder(), f"{name}.py")


def install(text: str, path: Path) -> None:
    draft = path.with_suffix(".draft")  # the toolbox loads only .py files, so it never meets half of one
    try:
        draft.write_text(text, "utf-8")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    # Python trusts bytecode whose source has the same size and was written in the same second.
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
        cached.unlink(missing_ok=True)
    _provider().refreshAlgorithms()
