"""The environments that development needs, each made once in the user's cache folder.

This runs on whatever Python the machine has, before anything is installed: standard library only.
"""

from __future__ import annotations

import ctypes.util
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(
    os.environ.get("GEOAI_DEV_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "geoai-qgis-dev"
).absolute()
PINS = (ROOT / "geoai_qgis" / "requirements.txt", ROOT / "tools" / "requirements.txt")
UV = "uv==0.13.15"
PYQT6 = "pyqt6==6.12.1"


def _once(name: str, make: Callable[[Path], None]) -> Path:
    """The folder `name`, made if need be. Another `make` waits its turn, and an interrupted attempt is redone."""
    folder, unfinished = CACHE / name, CACHE / f".{name}.unfinished"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f".{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if unfinished.exists() or not folder.is_dir():
            print(f"Setting up {folder} (once)", file=sys.stderr, flush=True)
            unfinished.touch()
            shutil.rmtree(folder, ignore_errors=True)
            try:
                make(folder)
            except subprocess.CalledProcessError:
                sys.exit(f"Could not set up {name}; the cause is above. Run the same command to try again.")
            unfinished.unlink()
    return folder


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr, cwd=CACHE)


def uv() -> Path:
    """The `uv` program, which makes the Python environments."""

    def make(folder: Path) -> None:
        # Debian and Ubuntu package pip and venv apart from Python, and a machine may have either one.
        if subprocess.run([sys.executable, "-m", "pip", "--version"], capture_output=True).returncode == 0:
            _run(sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, UV)
        else:
            _run(sys.executable, "-m", "venv", folder)
            _run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", UV)

    return _once(UV.replace("==", "-"), make) / "bin" / "uv"


def engine() -> Path:
    """The engine's libraries and the development tools. Each set of pins has a folder, so branches do not clash."""

    def make(folder: Path) -> None:
        python = sys.executable if (3, 11) <= sys.version_info[:2] < (3, 15) else "3.12"
        _run(uv(), "venv", "--quiet", "--python", python, folder)
        # Without bytecode the sandboxed worker, which cannot write it, would compile pandas at every start.
        _run(uv(), "pip", "sync", "--quiet", "--compile-bytecode", "--python", folder / "bin" / "python", *PINS)

    digest = hashlib.sha256(b"".join(path.read_bytes() for path in PINS)).hexdigest()
    return _once(f"engine-{digest[:10]}", make)


def pytest_for(python: str, version: str) -> Path:
    """A folder with pytest for an installed QGIS, whose own Python is left as it is."""
    return _once(
        f"pytest-for-{version}",
        lambda folder: _run(uv(), "pip", "install", "--quiet", "--python", python, "--target", folder, "pytest"),
    )


def pyqt6() -> Path:
    """A folder with PyQt6 but without Qt itself: only its type stubs are read."""

    def make(folder: Path) -> None:
        _run(uv(), "pip", "install", "-q", "--no-deps", "--python", engine() / "bin/python", "--target", folder, PYQT6)

    return _once(PYQT6.replace("==", "-"), make)


def _rattler(folder: Path, *arguments: str) -> None:
    _run(engine() / "bin" / "python", ROOT / "tools" / "rattler_install.py", folder, *arguments)


def _from_conda_forge(folder: Path, *packages: str) -> None:
    if tool := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        _run(tool, "create", "-y", "-q", "-p", folder, "--override-channels", "-c", "conda-forge", *packages)
    else:
        _rattler(folder, *packages)


def conda(name: str, *packages: str) -> Path:
    """Packages from conda-forge, through the conda tool that the machine has, or else through py-rattler."""
    return _once(name, lambda folder: _from_conda_forge(folder, *packages))


def qgis(version: str) -> Path:
    """QGIS from conda-forge, with pytest."""
    others = ("pytest", "fonts-conda-forge")

    def make(folder: Path) -> None:
        try:
            _from_conda_forge(folder, f"qgis={version}", *others)
        except subprocess.CalledProcessError:
            if version != "3.34":
                raise
            # A mirror may have dropped the exiv2, qca and qtkeychain of 3.34's day. The system's exiv2 will do, and
            # later builds of the other two run on its Qt although they ask for a newer one.
            if ctypes.util.find_library("exiv2") != "libexiv2.so.27":
                sys.exit("From this conda-forge mirror, QGIS 3.34 needs the system's package libexiv2-27. Install it.")
            _rattler(folder, *others, "--forced", "qgis=3.34", "qca", "qtkeychain=0.14", "--without", "exiv2")

    return _once(f"qgis-{version}", make)
