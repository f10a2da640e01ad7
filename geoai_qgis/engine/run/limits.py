"""The limits of a run, with the defaults that depend on the machine filled in."""

from __future__ import annotations

import ctypes
import dataclasses
import os
import sys

from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.wire import MEGABYTE


def in_force(limits: Limits) -> Limits:
    return dataclasses.replace(limits, memory_mb=limits.memory_mb or _machine_bytes() * 3 // 4 // MEGABYTE)


def _machine_bytes() -> int:
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size first, the physical memory second
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return status[1]
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
