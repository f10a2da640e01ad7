"""Landlock: which files the worker can open. See the kernel's userspace-api/landlock."""

from __future__ import annotations

import errno
import os
import stat
import struct
from collections.abc import Iterable

from geoai_qgis.worker.confine.kernel import syscall

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(6))
MAKE_DIR, MAKE_REG, REFER, TRUNCATE, IOCTL_DEV = (1 << bit for bit in (7, 8, 13, 14, 15))

_READ = READ_FILE | READ_DIR
_WRITE = _READ | WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | REFER | TRUNCATE
_FOR_FILES = READ_FILE | WRITE_FILE | TRUNCATE
_ASK_VERSION = _PATH_BENEATH = 1


def version() -> int:
    """The kernel's Landlock ABI. Raises `OSError` where there is none."""
    return syscall("landlock_create_ruleset", 0, 0, _ASK_VERSION)


def handled(abi: int) -> tuple[int, int, int]:
    """The file rights, network rights and scopes that an ABI knows. A kernel refuses a ruleset that names others."""
    files = (1 << 13) - 1
    for since, right in ((2, REFER), (3, TRUNCATE), (5, IOCTL_DEV)):
        if abi >= since:
            files |= right
    return files, 0b11 if abi >= 4 else 0, 0b11 if abi >= 6 else 0


def restrict(readable: Iterable[str], writable: Iterable[str], abi: int) -> None:
    """Deny this process every file right but these, for good."""
    if len(os.listdir("/proc/self/task")) > 1:
        # Landlock binds the calling thread and its later offspring only. An earlier thread would be a way out.
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
    files, network, scopes = handled(abi)
    attributes = struct.pack("=QQQ", files, network, scopes)  # older kernels accept the longer form while it is zero
    ruleset = syscall("landlock_create_ruleset", attributes, len(attributes), 0)
    try:
        for paths, rights in ((readable, _READ), (writable, _WRITE)):
            for path in paths:
                _allow(ruleset, path, rights & files)
        syscall("landlock_restrict_self", ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except OSError:  # the list covers many distributions
        return
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _FOR_FILES
        syscall("landlock_add_rule", ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    finally:
        os.close(target)
