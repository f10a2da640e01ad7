"""seccomp: which system calls the worker can make. What is not listed fails with EPERM.

It closes what Landlock leaves open on some or all kernels: sockets, new processes, signals, tracing, links, and
changes to a file's mode, owner, times, attributes or length.
"""

from __future__ import annotations

import ctypes
import errno
import os
import struct

from geoai_qgis.worker.confine import kernel
from geoai_qgis.worker.confine.syscalls import AUDIT_ARCHES, CHECKED, HARMLESS

Instruction = tuple[int, int, int, int]  # classic BPF: code, jump if true, jump if false, constant

_LOAD, _AND, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
_ALLOW: Instruction = (_RETURN, 0, 0, 0x7FFF0000)
_KILL: Instruction = (_RETURN, 0, 0, 0x80000000)
_SET_MODE_FILTER = _ALL_THREADS = 1

# These have the same values on both machines.
_ACCESS_MODE, _O_TRUNC = 0o3, 0o1000
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN = 0x1, 0x20, 0x100
_CLONE_THREAD = 0x10000
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)  # duplicates, flags and locks; no owners, signals or leases
_IOCTLS = (0x541B, 0x5421, 0x5450, 0x5451)  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_PRCTLS = (15, 16)  # a thread's name
_ADVICE = (0, 1, 2, 3, 4, 8, 14, 15, 16, 17)  # hints about its own pages


def program(machine: int, pid: int) -> list[Instruction]:
    """The filter for one of `MACHINES`."""
    instructions = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, AUDIT_ARCHES[machine]), _KILL, (_LOAD, 0, 0, 0)]
    rules = _rules(pid)
    for name, numbers in (CHECKED | HARMLESS).items():
        if (number := numbers[machine]) is not None:
            rule = rules[name] if name in CHECKED else [_ALLOW]
            instructions += [(_IF_EQUAL, 0, len(rule), number), *rule]
    return [*instructions, _fail(errno.EPERM)]


def restrict() -> None:
    instructions = program(kernel.machine(), os.getpid())
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *each) for each in instructions))
    header = struct.pack("@HP", len(instructions), ctypes.addressof(code))
    if kernel.syscall("seccomp", _SET_MODE_FILTER, _ALL_THREADS, header):  # the id of a thread that it could not bind
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))


def _rules(pid: int) -> dict[str, list[Instruction]]:
    refuse = _fail(errno.EPERM)
    return {
        "open": _open(flags=1),
        "openat": _open(flags=2),
        # Neither shared anonymous memory nor a stack counts towards the memory limit.
        "mmap": [
            _argument(3),
            (_IF_ANY_BIT, 2, 0, _MAP_GROWSDOWN),
            (_AND, 0, 0, _MAP_SHARED | _MAP_ANONYMOUS),
            (_IF_EQUAL, 0, 1, _MAP_SHARED | _MAP_ANONYMOUS),
            refuse,
            _ALLOW,
        ],
        "madvise": _one_of(2, _ADVICE, errno.EINVAL),
        "fcntl": _one_of(1, _FCNTLS),
        "ioctl": _one_of(1, _IOCTLS, errno.ENOTTY),
        "prctl": _one_of(0, _PRCTLS),
        "clone": [_argument(0), (_IF_ANY_BIT, 1, 0, _CLONE_THREAD), refuse, _ALLOW],
        "clone3": [_fail(errno.ENOSYS)],  # a filter cannot see its flags; this answer makes libc use `clone`
        "kill": _one_of(0, (pid,)),
        "tgkill": _one_of(0, (pid,)),
        # Reading its own limits: the process is 0, and both halves of the pointer to new limits are too.
        "prlimit64": [
            _argument(0),
            (_IF_EQUAL, 0, 4, 0),
            _argument(2),
            (_IF_EQUAL, 0, 2, 0),
            _argument(2, high=True),
            (_IF_EQUAL, 1, 0, 0),
            refuse,
            _ALLOW,
        ],
    }


def _open(flags: int) -> list[Instruction]:
    """Before ABI 3, Landlock lets O_TRUNC empty a file that is not opened for writing. Mode 3 it never checks."""
    allowed = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | _O_TRUNC, os.O_RDWR | _O_TRUNC)
    load, *tests = _one_of(flags, allowed, errno.EACCES)
    return [load, (_AND, 0, 0, _ACCESS_MODE | _O_TRUNC), *tests]


def _one_of(argument: int, values: tuple[int, ...], error: int = errno.EPERM) -> list[Instruction]:
    tests = [(_IF_EQUAL, len(values) - place, 0, value) for place, value in enumerate(values)]
    return [_argument(argument), *tests, _fail(error), _ALLOW]


def _argument(number: int, *, high: bool = False) -> Instruction:
    return (_LOAD, 0, 0, 16 + 8 * number + 4 * high)


def _fail(error: int) -> Instruction:
    return (_RETURN, 0, 0, 0x00050000 | error)
