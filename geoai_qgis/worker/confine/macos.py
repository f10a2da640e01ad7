"""macOS: a Seatbelt profile, in the language of `sandbox-exec`.

A worker starts before its inputs are known, so it applies the profile to itself, through the library behind
`sandbox-exec`, as browsers do. The profile binds all of its threads.
"""

from __future__ import annotations

import ctypes
import os
import resource
import threading
import time
from collections.abc import Sequence

from geoai_qgis.protocol.jobs import OUT_OF_MEMORY_STATUS
from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.wire import MEGABYTE
from geoai_qgis.worker.confine import posix

_SYSTEM = (
    "/usr/lib", "/System/Library", "/System/Volumes/Preboot/Cryptexes", "/private/var/db/dyld", "/Library/Fonts",
    "/usr/share/zoneinfo", "/usr/share/icu", "/private/var/db/timezone", "/dev/urandom", "/dev/random",
    "/opt/homebrew/Cellar", "/usr/local/Cellar",
)  # fmt: skip

# Of sysctl, only facts about the machine: `kern.procargs2` would show another process's environment.
_RULES = """\
(version 1)
(deny default)
(allow file-read-metadata)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
    (sysctl-name "kern.hostname") (sysctl-name "kern.version") (sysctl-name "kern.usrstack64"))
(deny process-info*)
(allow process-info* (target self))
(allow signal (target self))
(allow file-read* file-write-data (literal "/dev/null"))
(allow file-read* file-write* (subpath (param "SCRATCH")))
(deny file-link)
(deny file-write-create (vnode-type SYMLINK))
"""


def profile(readable: Sequence[str], writable: str) -> tuple[str, dict[str, str]]:
    """The profile and its parameters. Paths are parameters, so no character in one can change a rule."""
    # Seatbelt compares resolved paths, and /tmp and /var are links.
    reads = {f"READ_{number}": os.path.realpath(path) for number, path in enumerate([*_SYSTEM, *readable])}
    rules = "".join(f'(allow file-read* file-map-executable (subpath (param "{name}")))\n' for name in reads)
    return _RULES + rules, {"SCRATCH": os.path.realpath(writable), **reads}


def confine(readable: Sequence[str], writable: str, limits: Limits) -> str:
    posix.set_limits(limits)
    most_bytes = _peak_bytes() + limits.memory_mb * MEGABYTE
    threading.Thread(target=_watch_memory, args=(most_bytes,), daemon=True).start()
    try:
        return "Seatbelt" if apply(ctypes.CDLL("/usr/lib/libSystem.B.dylib"), *profile(readable, writable)) else ""
    except (OSError, AttributeError):
        return ""


def apply(system: ctypes.CDLL, rules: str, parameters: dict[str, str]) -> bool:
    flat = [os.fsencode(text) for pair in parameters.items() for text in pair]
    pairs = (ctypes.c_char_p * (len(flat) + 1))(*flat, None)
    error = ctypes.c_char_p()
    return system.sandbox_init_with_parameters(rules.encode(), ctypes.c_uint64(0), pairs, ctypes.byref(error)) == 0


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in bytes on macOS


def _watch_memory(most_bytes: int) -> None:
    """macOS does not enforce the resource limits on memory."""
    while _peak_bytes() <= most_bytes:
        time.sleep(0.1)
    os._exit(OUT_OF_MEMORY_STATUS)
