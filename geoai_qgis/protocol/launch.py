"""Starting one of this package's modules in another Python."""

from __future__ import annotations

import subprocess  # nosec B404 - only its constant is used here
import sys
from typing import Any

from geoai_qgis.protocol.home import PACKAGE

# The package is loaded by its location. Its parent folder may be QGIS's plugin folder, and on `sys.path` the other
# plugins there would shadow the engine's libraries, as would files in the current folder.
_BOOTSTRAP = """\
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import importlib.util, os, runpy
folder, module = sys.argv[1:3]
del sys.argv[1:3]
spec = importlib.util.spec_from_file_location("geoai_qgis", os.path.join(folder, "__init__.py"))
sys.modules["geoai_qgis"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
runpy.run_module(module, run_name="__main__")
"""


def command_line(python: str, module: str, *arguments: str) -> list[str]:
    """Like `python -m module`, with this very copy of the package and no `PYTHON*` variable in effect."""
    return [python, "-E", "-X", "utf8", "-c", _BOOTSTRAP, str(PACKAGE), module, *arguments]


def detached() -> dict[str, Any]:
    """Options for `Popen`: no console window, and no share in the terminal's Ctrl+C."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}
