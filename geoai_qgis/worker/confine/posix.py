"""The resource limits that Linux and macOS share."""

from __future__ import annotations

import resource
import signal

from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.wire import MEGABYTE

_MOST_OPEN_FILES = 256


def set_limits(limits: Limits) -> None:
    lower(resource.RLIMIT_CORE, 0)  # a core dump would put the user's data on disk
    lower(resource.RLIMIT_FSIZE, limits.output_mb * MEGABYTE)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # it ends the worker: GDAL would hide the failed write, or its cause
    lower(resource.RLIMIT_NOFILE, _MOST_OPEN_FILES)


def lower(kind: int, value: int) -> None:
    """Set the hard limit too, so that it cannot be raised again."""
    _, hard = resource.getrlimit(kind)
    value = min(value, 2**62 if hard == resource.RLIM_INFINITY else hard)
    resource.setrlimit(kind, (value, value))
