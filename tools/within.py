"""Run a command with the parts it needs, setting up what is missing: `within.py qgis+xvfb python script.py`."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools import environments

DEFAULT_QGIS = "3.44"
OLDEST_QGIS = 33400


def _put_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _activate(prefix: Path) -> None:
    """What `conda activate` does, with no need for conda."""
    os.environ["CONDA_PREFIX"] = str(prefix)
    _put_first("PATH", prefix / "bin")
    script = 'for file in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$file" >/dev/null 2>&1; done; exec "$@"'
    dump = "import json, os; print(json.dumps(dict(os.environ)))"
    os.environ.update(json.loads(subprocess.check_output(["bash", "-c", script, "-", sys.executable, "-c", dump])))


def _installed_qgis() -> str | None:
    """The Python of an installed QGIS that is recent enough."""
    program = shutil.which("qgis")
    if not program:
        return None
    probe = f"import sys; from qgis.core import Qgis; sys.exit(Qgis.QGIS_VERSION_INT < {OLDEST_QGIS})"
    for python in filter(None, (shutil.which("python3", path=Path(program).parent), shutil.which("python3"))):
        if subprocess.run([python, "-c", probe], capture_output=True).returncode == 0:
            return python
    return None


def _enter_qgis(version: str) -> str:
    """Make `qgis` and PyQGIS available, and give the Python that has them."""
    os.environ.setdefault("GEOAI_PYTHON", str(environments.engine() / "bin" / "python"))
    python = None if version else _installed_qgis()
    if not python:
        prefix = environments.qgis(version or DEFAULT_QGIS)
        _activate(prefix)
        python = str(prefix / "bin" / "python")
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    return python


def _add_pytest(python: str) -> None:
    if subprocess.run([python, "-c", "import pytest"], capture_output=True).returncode != 0:
        version = subprocess.check_output([python, "-c", "import sys; print(sys.implementation.cache_tag)"], text=True)
        _put_first("PYTHONPATH", environments.pytest_for(python, version.strip()))


def _add_xvfb() -> None:
    if not shutil.which("Xvfb"):
        os.environ["PATH"] += os.pathsep + str(environments.conda("xvfb", "xorg-xvfb-server") / "bin")


def main(parts: str, command: list[str]) -> None:
    python = sys.executable
    for part in parts.split("+"):
        name, _, version = part.partition("-")
        if name == "engine":
            python = str(environments.engine() / "bin" / "python")
            _put_first("PATH", Path(python).parent)
        elif name == "uv":
            _put_first("PATH", environments.uv().parent)
        elif name == "qgis":
            python = _enter_qgis(version)
        elif name == "pytest":
            _add_pytest(python)
        elif name == "xvfb":
            _add_xvfb()
        elif name == "pyqt6":
            os.environ["GEOAI_TEST_PYQT6"] = str(environments.pyqt6())
        elif name == "postgis":
            # Not through PATH: QGIS brings a PostgreSQL of its own, which lacks the extension.
            os.environ.setdefault("GEOAI_TEST_POSTGIS", str(environments.conda("postgis", "postgis")))
        else:
            sys.exit(f"There is no part named {part}.")
    # Conda's activation turns this on. Offline, a transformation then gives infinite coordinates with no error.
    os.environ["PROJ_NETWORK"] = "OFF"
    _put_first("PYTHONPATH", environments.ROOT)
    program = python if command[0] == "python" else command[0]
    os.execvp(program, [program, *command[1:]])


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
