"""Windows: a job object. It limits memory, processor time and child processes, and not files or the network."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Sequence
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p

from geoai_qgis.protocol.settings import Limits
from geoai_qgis.protocol.wire import MEGABYTE

_JOB_TIME, _ACTIVE_PROCESS, _PROCESS_MEMORY, _DIE_ON_UNHANDLED_EXCEPTION = 0x4, 0x8, 0x100, 0x400
_EXTENDED_LIMIT_INFORMATION = 9
_TICKS_A_SECOND = 10_000_000
_THIS_PROCESS = c_void_p(-1)
#: Windows counts all committed memory, so the libraries get an allowance on top of the run's limit.
_LIBRARIES_MB = 512


class BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION"""

    _fields_ = (
        ("PerProcessUserTimeLimit", c_int64),
        ("PerJobUserTimeLimit", c_int64),
        ("LimitFlags", c_uint32),
        ("MinimumWorkingSetSize", c_size_t),
        ("MaximumWorkingSetSize", c_size_t),
        ("ActiveProcessLimit", c_uint32),
        ("Affinity", c_size_t),
        ("PriorityClass", c_uint32),
        ("SchedulingClass", c_uint32),
    )


class ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

    _fields_ = (
        ("BasicLimitInformation", BasicLimits),
        ("IoInfo", c_uint64 * 6),
        ("ProcessMemoryLimit", c_size_t),
        ("JobMemoryLimit", c_size_t),
        ("PeakProcessMemoryUsed", c_size_t),
        ("PeakJobMemoryUsed", c_size_t),
    )


def job_limits(limits: Limits, cores: int) -> ExtendedLimits:
    """The engine keeps the time. The processor time here ends a worker that has lost its engine."""
    job = ExtendedLimits(ProcessMemoryLimit=(limits.memory_mb + _LIBRARIES_MB) * MEGABYTE)
    job.BasicLimitInformation.LimitFlags = _JOB_TIME | _ACTIVE_PROCESS | _PROCESS_MEMORY | _DIE_ON_UNHANDLED_EXCEPTION
    job.BasicLimitInformation.PerJobUserTimeLimit = int(min(limits.seconds + 10, 1e8) * cores * _TICKS_A_SECOND)
    job.BasicLimitInformation.ActiveProcessLimit = 1
    return job


def confine(readable: Sequence[str], writable: str, limits: Limits) -> str:
    kernel32 = ctypes.CDLL("kernel32")  # 64-bit Windows has one calling convention
    return "job object" if join_job(kernel32, job_limits(limits, os.cpu_count() or 1)) else ""


def join_job(kernel32: ctypes.CDLL, limits: ExtendedLimits) -> bool:
    kernel32.CreateJobObjectW.restype = c_void_p
    job = c_void_p(kernel32.CreateJobObjectW(None, None))
    if not job:
        return False
    try:
        set_limits = (job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        return bool(
            kernel32.SetInformationJobObject(*set_limits) and kernel32.AssignProcessToJobObject(job, _THIS_PROCESS)
        )
    finally:
        kernel32.CloseHandle(job)  # the job lasts as long as its process, and without a handle it cannot be changed
