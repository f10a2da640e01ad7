"""Temporary folders that do not outlast a killed process for long."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geoai_qgis.engine.layers import process_folder


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """They hold copies of the user's data, so they lie in this process's folder, which the next process clears."""
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=process_folder(), ignore_cleanup_errors=True) as folder:
        yield Path(folder)
