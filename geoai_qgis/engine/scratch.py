"""Temporary folders that do not outlast a killed process for long."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geoai_qgis.engine.layers import process_folder
from geoai_qgis.protocol.errors import unwritable_home


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """They hold copies of the user's data, so they lie in this process's folder, which the next process clears."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix="scratch-", dir=process_folder(), ignore_cleanup_errors=True)
    except OSError as error:
        raise unwritable_home(error) from None
    with scratch as folder:
        yield Path(folder)
