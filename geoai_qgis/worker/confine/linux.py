"""Linux: resource limits, Landlock and seccomp, none of which needs a privilege."""

from __future__ import annotations

import contextlib
import resource
from collections.abc import Sequence
from pathlib import Path

from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.wire import MEGABYTE
from geoai_qgis.worker.confine import kernel, landlock, posix, seccomp

_SYSTEM = (
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/etc/ld.so.cache",
    "/etc/localtime", "/usr/share/zoneinfo", "/usr/share/proj", "/usr/share/gdal",
    "/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/matplotlib",
    "/dev/urandom", "/dev/random", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
)  # fmt: skip


def confine(readable: Sequence[str], writable: str, limits: Limits) -> str:
    """Apply what this kernel has, and name it."""
    posix.set_limits(limits)
    # The limit is for the run: it comes on top of what the libraries had taken before.
    data_pages = int(Path("/proc/self/statm").read_text().split()[5])
    posix.lower(resource.RLIMIT_DATA, data_pages * resource.getpagesize() + limits.memory_mb * MEGABYTE)
    applied = []
    with contextlib.suppress(OSError):
        kernel.give_up_privileges()
    with contextlib.suppress(OSError):
        abi = landlock.version()
        landlock.restrict([*_SYSTEM, *readable], [writable, "/dev/null"], abi)
        applied.append(f"Landlock {abi}")
    with contextlib.suppress(OSError):
        seccomp.restrict()
        applied.append("seccomp")
    return " + ".join(applied)
