"""Raw Linux system calls, for those that Python does not wrap."""

from __future__ import annotations

import ctypes
import errno
import os
import platform
import sys

from geoai_qgis.worker.confine.syscalls import CHECKED, MACHINES, SETUP

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION_3 = 0x20080522
_SIGKILL = 9


def machine() -> int:
    """This machine's place in `MACHINES`."""
    if platform.machine() not in MACHINES or sys.maxsize < 2**32:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
    return MACHINES.index(platform.machine())


def syscall(name: str, *arguments: int | bytes) -> int:
    """Bytes are passed as a pointer to them."""
    call = ctypes.CDLL(None, use_errno=True).syscall
    call.restype = ctypes.c_long
    values = ((CHECKED | SETUP)[name][machine()], *arguments)
    result = call(*(ctypes.c_long(value) if isinstance(value, int) else value for value in values))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def die_with_parent() -> None:
    syscall("prctl", _PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)


def give_up_privileges() -> None:
    """Landlock and seccomp require that none can be gained. Root also loses those it has."""
    syscall("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    syscall("capset", _CAPABILITY_VERSION_3.to_bytes(4, sys.byteorder) + bytes(4), bytes(24))
