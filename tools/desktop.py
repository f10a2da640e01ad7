"""Start the real QGIS desktop with the plugin's ZIP installed, and have it call a function of ours."""

from __future__ import annotations

import configparser
import contextlib
import os
import shutil
import subprocess
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from geoai_qgis.plugin.inherited import inherited_variables
from tools.environments import ROOT

PLUGIN = "geoai_qgis"

_SETTINGS = {
    "PythonPlugins": {"geoai_qgis": "true", "processing": "true"},
    "qgis": {"checkVersion": "false"},
    "core": {r"NewsFeed\httpsfeedqgisorg\disabled": "true"},
    "app": {
        r"news-feed\items\httpsfeedqgisorg\disabled": "true",
        r"projections\promptWhenMultipleTransformsExist": "false",  # with nobody there, the dialog waits for ever
    },
    "fonts": {"downloadMissingFonts": "false"},
    "plugin-manager": {"automatically-check-for-updates": "false"},
}

# It waits for the event loop, and turns a fault into an exit status where QGIS would show a dialog and wait.
_START = """
def _start():
    import importlib, os, sys, traceback
    try:
        sys.path.append({root!r})
        getattr(importlib.import_module({module!r}), {function!r})(*{arguments!r})
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        sys.__stderr__.flush()
        os._exit(1)

from qgis.PyQt.QtCore import QTimer
QTimer.singleShot(0, _start)
"""


def run_in_engine(*arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
    """The engine's Python has the libraries that QGIS's lacks, and must not be pointed at QGIS's."""
    return subprocess.run(
        [os.environ["GEOAI_PYTHON"], *arguments], env=inherited_variables(), cwd=ROOT, text=True, **options
    )


def make_profile(folder: Path, settings: Mapping[str, str] | None = None) -> None:
    """Install today's ZIP in a profile under `folder`. `settings` are keyed like `UI/UITheme`."""
    profile = folder / "profiles" / "default"
    plugins = profile / "python" / "plugins"
    shutil.rmtree(plugins / PLUGIN, ignore_errors=True)
    run_in_engine("-m", "tools.package", str(folder / "plugin.zip"), stdout=subprocess.DEVNULL, check=True)
    with zipfile.ZipFile(folder / "plugin.zip") as archive:
        archive.extractall(plugins)
    path = profile / "QGIS" / "QGIS3.ini"
    if path.exists():
        return
    ini = configparser.RawConfigParser()
    ini.optionxform = str  # type: ignore[assignment, method-assign]
    ini.read_dict(_SETTINGS)
    for key, value in (settings or {}).items():
        section, _, name = key.partition("/")
        ini.read_dict({section: {name: value}})
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        ini.write(file, space_around_delimiters=False)


def start(folder: Path, entry: str, *arguments: str, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """`entry` is `module:function`; it is called inside QGIS with the arguments."""
    module, _, function = entry.partition(":")
    script = folder / "start.py"
    script.write_text(_START.format(root=str(ROOT), module=module, function=function, arguments=arguments))
    command = ["qgis", "--nologo", "--noversioncheck", "--profiles-path", str(folder), "--code", str(script)]
    merged = {**os.environ, **environment}
    merged.pop("QGIS_CUSTOM_CONFIG_PATH", None)
    return subprocess.Popen(command, env=merged, cwd=folder)


def finish(process: subprocess.Popen[bytes], seconds: float | None = None) -> int:
    try:
        return process.wait(seconds)
    finally:
        process.kill()


@contextlib.contextmanager
def virtual_display(size: str = "1600x1000") -> Iterator[dict[str, str]]:
    """Runs Xvfb, and gives the variables that send a program to it."""
    readable, writable = os.pipe()
    command = ["Xvfb", "-displayfd", str(writable), "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-dpi", "96"]
    with subprocess.Popen(command, pass_fds=[writable], stderr=subprocess.DEVNULL) as server:
        os.close(writable)
        try:
            with open(readable) as pipe:
                number = pipe.readline().strip()
            if not number:
                raise RuntimeError("Xvfb did not start.")
            yield {"DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()


def leave(status: int) -> NoReturn:
    """Inside QGIS: unload the plugin, and exit with a status, which QGIS's own exit cannot do."""
    from qgis.core import QgsProject
    from qgis.utils import unloadPlugin

    QgsProject.instance().clear()
    unloadPlugin(PLUGIN)
    os._exit(status)
