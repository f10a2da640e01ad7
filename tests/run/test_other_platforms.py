"""What can be shown on Linux of the other platforms' code. None of it is evidence that their sandboxes hold."""

import ctypes
import errno
import re
import struct
import sys
from pathlib import Path
from unittest import mock

import pytest

from geoai_qgis.engine.run import run_program, supervise
from geoai_qgis.engine.run.workers import Pool
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import Limits, Settings
from geoai_qgis.worker.confine import macos, seccomp, windows
from tests.run.conftest import arrow_of
from tests.support.processes import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="on the other platforms the real thing runs")


class Asked(Host):
    def __init__(self, answer):
        super().__init__()
        self.answer, self.reasons = answer, []

    def allow_unconfined(self, proposal):
        self.reasons.append(proposal.reason)
        return self.answer


@pytest.fixture
def spawning(monkeypatch):
    """Workers as on macOS and Windows. These have a second thread, so on Linux they rightly fail their self-test."""
    monkeypatch.setattr(supervise, "pool", pool := Pool(forks=False))
    yield pool
    pool.close()


def test_after_a_failed_self_test_code_needs_approval_each_time_and_a_plan_does_not(spawning, run, schools, tmp_path):
    trace = tmp_path / "ran.txt"
    body = f"open({str(trace)!r}, 'w')\nreturn 1"
    assert run(body, host=Asked(False)).error.kind == "unconfined"
    assert not trace.exists()

    assert run(body, host=(host := Asked(True))).outputs[0].value == 1
    assert len(host.reasons) == 1
    assert "read your files" in host.reasons[0]

    plan = Program("from geoai_qgis import operations as ops\ndef execute(a):\n    return ops.copy(a)")
    report = run_program(plan, {"a": arrow_of(schools)}, settings=Settings(), host=Asked(False), folder=tmp_path)
    assert report.outputs[0].rows == 4


def test_a_spawned_worker_ends_when_its_pipe_closes(spawning):
    worker = spawning.take()
    assert "ready" in worker.messages.get(timeout=120)
    worker.wire.stop_sending()
    assert eventually(lambda: worker.source.process.poll() is not None)


def test_the_macos_profile_denies_by_default_and_takes_paths_as_data(tmp_path):
    (real := tmp_path / 'odd") (allow default) ("').mkdir()
    (link := tmp_path / "link").symlink_to(real)
    rules, parameters = macos.profile([str(link)], str(tmp_path))
    assert rules.startswith("(version 1)\n(deny default)\n")
    assert rules.count("(") == rules.count(")")
    assert not re.search("odd|network|process-exec|process-fork|mach-lookup", rules)
    assert set(re.findall(r'\(param "(\w+)"\)', rules)) == set(parameters)
    assert str(real) in parameters.values()
    assert re.findall(r"\(allow .*file-write\* (.*)\)", rules) == ['(subpath (param "SCRATCH"))']


@pytest.mark.parametrize(("status", "applied"), [(0, True), (-1, False)])
def test_macos_gets_the_parameters_as_a_terminated_list_of_pairs(status, applied):
    system = mock.Mock(**{"sandbox_init_with_parameters.return_value": status})
    assert macos.apply(system, "(version 1)", {"A": "/é"}) is applied
    rules, flags, pairs, _ = system.sandbox_init_with_parameters.call_args.args
    assert (rules, flags.value, list(pairs)) == (b"(version 1)", 0, [b"A", "/é".encode(), None])


def test_the_windows_limits_are_laid_out_as_in_the_64_bit_headers():
    raw = bytes(windows.job_limits(Limits(seconds=50, memory_mb=1536), cores=2))
    assert len(raw) == 144
    assert struct.unpack_from("<q", raw, 8) == (120 * 10**7,)  # PerJobUserTimeLimit
    assert struct.unpack_from("<I", raw, 16) == (0x50C,)  # LimitFlags
    assert struct.unpack_from("<I", raw, 40) == (1,)  # ActiveProcessLimit
    assert struct.unpack_from("<Q", raw, 112) == (2 << 30,)  # ProcessMemoryLimit


@pytest.mark.parametrize("assigned", [1, 0])
def test_windows_sets_the_limits_before_joining_and_keeps_no_handle(assigned):
    kernel32 = mock.Mock(**{"CreateJobObjectW.return_value": 7, "AssignProcessToJobObject.return_value": assigned})
    assert windows.join_job(kernel32, windows.job_limits(Limits(), 1)) is bool(assigned)
    called = [name for name, *_ in kernel32.method_calls]
    assert called == ["CreateJobObjectW", "SetInformationJobObject", "AssignProcessToJobObject", "CloseHandle"]
    assert kernel32.AssignProcessToJobObject.call_args.args[1].value == ctypes.c_void_p(-1).value


ALLOW, KILL, ERRNO = 0x7FFF0000, 0x80000000, 0x50000


def verdict(arch, number, *arguments):
    """Interpret the aarch64 filter as the kernel would."""
    data = struct.pack("<IIQ6Q", number, arch, 0, *arguments, *[0] * (6 - len(arguments)))
    instructions, at, value = seccomp.program(1, pid=42), 0, 0
    while True:
        code, if_true, if_false, constant = instructions[at]
        at += 1
        if code == 0x06:
            return constant
        if code in (0x20, 0x54):
            value = struct.unpack_from("<I", data, constant)[0] if code == 0x20 else value & constant
        else:
            at += if_true if (value == constant if code == 0x15 else value & constant) else if_false


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("read", (), ALLOW),
        ("futex", (), ALLOW),
        ("openat", (0, 0, 0o1101), ALLOW),
        ("openat", (0, 0, 0o1000), ERRNO | errno.EACCES),
        ("clone", (0x3D0F00,), ALLOW),
        ("clone", (17,), ERRNO | errno.EPERM),
        ("clone3", (), ERRNO | errno.ENOSYS),
        ("kill", (42,), ALLOW),
        ("kill", (43,), ERRNO | errno.EPERM),
        ("prlimit64", (0, 7, 0, 8), ALLOW),
        ("prlimit64", (0, 7, 1 << 32), ERRNO | errno.EPERM),
        *((name, (), ERRNO | errno.EPERM) for name in ("socket", "execve", "ptrace", "fchmodat", "io_uring_setup")),
    ],
)
def test_the_aarch64_filter_decides_by_that_machine_s_numbers(name, arguments, expected):
    if not (header := Path("/usr/include/asm-generic/unistd.h")).exists():
        pytest.skip("the kernel's headers are not installed")
    number = int(re.search(rf"#define __NR_{name} (\d+)", header.read_text())[1])
    assert verdict(0xC00000B7, number, *arguments) == expected
    assert verdict(0x40000028, number, *arguments) == KILL  # a 32-bit call, with other numbers
