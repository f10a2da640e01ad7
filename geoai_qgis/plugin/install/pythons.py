"""The Pythons on this machine. In QGIS, `sys.executable` is one only on Linux."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from geoai_qgis.plugin.install.commands import CommandFailed, Runner

#: The versions that every pinned library has wheels for, the preferred one first.
VERSIONS = ("3.12", "3.13", "3.11", "3.14")

#: Debian leaves out pip and ensurepip, so either may be missing; ensurepip's own wheel of pip runs as it is.
_PROBE = """
import ctypes, glob, importlib.util, json, os, sqlite3, ssl, sys, sysconfig
wheels = glob.glob(os.path.join(glob.escape(sysconfig.get_path("stdlib")), "ensurepip", "_bundled", "pip-*.whl"))
wheels += glob.glob("/usr/share/python-wheels/pip-*.whl")
pip = ["-m", "pip"] if importlib.util.find_spec("pip") else [os.path.join(wheel, "pip") for wheel in wheels[:1]]
usual = sys.maxsize > 2**32 and sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
path = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
print(json.dumps([path, "%d.%d" % sys.version_info[:2], usual, [sys.executable, *pip] if pip else []]))
"""


@dataclass(frozen=True)
class Python:
    path: str
    version: str
    pip: tuple[str, ...]  # the command; empty if it has none
    suitable: bool  # the engine can run on it


def find_pythons(runner: Runner) -> Iterator[Python]:
    """Those that start, one at a time since each costs a process."""
    bundled = qgis_pythons(sys.platform, Path(sys.prefix), Path(sys.executable))
    on_path = (shutil.which(f"python{suffix}") for suffix in (*VERSIONS, "3", ""))
    found = [*(Path(path) for path in on_path if path), *installed_pythons(sys.platform, os.environ), *bundled]
    for path in dict.fromkeys(found):
        if not path.is_file() or is_stub(path, sys.platform):
            continue
        try:
            real, version, usual, pip = json.loads(runner.run([path, "-I", "-c", _PROBE])[-1])
        except (CommandFailed, ValueError, IndexError):
            continue
        # Outside Linux, QGIS's Python goes when QGIS is upgraded, so it only serves to fetch uv.
        lasting = sys.platform == "linux" or path not in bundled
        yield Python(real, version, tuple(pip), usual and lasting and version in VERSIONS)


def qgis_pythons(platform: str, prefix: Path, executable: Path) -> list[Path]:
    if platform == "win32":  # OSGeo4W and the standalone installer: apps/Python312
        return [prefix / "python.exe"]
    if platform == "darwin":  # QGIS.app/Contents/MacOS; newer bundles put Python beside the program
        folder = executable.parent
        return [
            folder / "bin" / "python3",
            folder / "python",
            *sorted(folder.glob("python3*")),
            prefix / "bin" / "python3",
        ]
    return [prefix / "bin" / "python3"]


def installed_pythons(platform: str, variables: Mapping[str, str]) -> list[Path]:
    """Where python.org's installers and Homebrew put theirs. A desktop program's PATH often lacks these."""
    if platform == "win32":
        roots = [
            Path(variables.get("LOCALAPPDATA", "C:/"), "Programs", "Python"),
            Path(variables.get("PROGRAMFILES", "C:/")),
        ]
        return [root / f"Python{version.replace('.', '')}" / "python.exe" for version in VERSIONS for root in roots]
    folders = ["/usr/bin", "/usr/local/bin"]
    if platform == "darwin":
        folders = ["/Library/Frameworks/Python.framework/Versions/{}/bin", "/opt/homebrew/bin", "/usr/local/bin"]
    return [Path(folder.format(version), f"python{version}") for version in VERSIONS for folder in folders]


def is_stub(path: Path, platform: str) -> bool:
    """Running one of these opens the Microsoft Store, or Apple's offer of its developer tools."""
    return "WindowsApps" in path.parts or (platform == "darwin" and path.parent == Path("/usr/bin"))


def versions_for(wheels: Path) -> tuple[str, ...]:
    """The Pythons that a folder of wheels was downloaded for; all of them if its wheels suit any."""
    tags = (re.search(r"-cp3(\d+)-cp3\1-", wheel.name) for wheel in wheels.glob("*.whl"))
    named = {f"3.{tag[1]}" for tag in tags if tag}
    return tuple(version for version in VERSIONS if version in named) or VERSIONS
