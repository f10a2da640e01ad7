"""`make run`: QGIS with the dock open, on the sample town or on a folder of data. With no display, one request."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from tools import desktop, environments, sample_project

FOLDER = environments.CACHE / "demo"
PICTURE = environments.ROOT / "dist" / "demo.png"


def main(data: str = "") -> int:
    if data and not Path(data).expanduser().is_dir():
        print(f"DATA must be a folder, and {data} is not.", file=sys.stderr)
        return 2
    has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if not _prepare_model() and not has_display:
        return 1
    desktop.make_profile(FOLDER)
    sources = [Path(data).expanduser().absolute()] if data else sample_project.write_town(FOLDER / "town")
    # QGIS refuses to start unless DISPLAY is set, whatever it draws on.
    offscreen = {} if has_display else {"DISPLAY": "", "QT_QPA_PLATFORM": "offscreen", "QT_LOGGING_RULES": "*=false"}
    entry = "tools.demo:open_project" if has_display else "tools.demo:run_example"
    return desktop.finish(desktop.start(FOLDER, entry, *map(str, sources), environment=offscreen))


def _prepare_model() -> bool:
    """In the terminal, where a download's progress shows before any window does."""
    return desktop.run_in_engine("-m", "geoai_qgis.cli", "doctor", "--prepare").returncode == 0


def open_project(*sources: str) -> None:
    """Runs inside QGIS. `sources` is one folder, or the town's files."""
    from qgis.core import QgsProject
    from qgis.utils import iface, plugins

    window = iface.mainWindow()
    if window.height() < 700:  # a new profile's window can be too low to show an answer
        window.resize(window.screen().availableSize() * 0.85)
    plugins["geoai_qgis"].open()
    paths = [Path(source) for source in sources]
    if paths[0].is_dir():
        sample_project.load_folder(paths[0], QgsProject.instance(), iface.mapCanvas())
    else:
        sample_project.load_town(paths, QgsProject.instance(), iface.mapCanvas())


def run_example(*sources: str) -> None:
    """Runs inside QGIS, and ends it."""
    from qgis.utils import iface, plugins

    from geoai_qgis.protocol.account import finding_line, step_line
    from tests.support.waiting import pause
    from tools.dock_driver import DockDriver

    iface.mainWindow().resize(1400, 900)
    open_project(*sources)
    pause(200)
    dock = plugins["geoai_qgis"].dock
    requests = dock.welcome.requests if Path(sources[0]).is_dir() else [sample_project.TOWN_REQUEST]
    if not requests:
        _leave(f"{sources[0]} holds no vector layer or table that QGIS can open.", 1)
    print(f"\nRequest: {requests[0]}", file=sys.__stdout__, flush=True)
    answer = DockDriver(dock, patience=3600).ask(requests[0]).turn.answer
    iface.mapCanvas().waitWhileRendering()
    pause(500)
    PICTURE.parent.mkdir(exist_ok=True)
    saved = iface.mainWindow().grab().save(str(PICTURE))
    lines = [f"Model: {answer.model}", "Plan:" if answer.steps else ""]
    lines += [f"  {number}. {step_line(step)}" for number, step in enumerate(answer.steps, 1)]
    lines += map(finding_line, answer.findings)
    for output in answer.outputs:
        size = output.value if output.kind == "value" else f"{output.kind} of {output.rows} rows"
        lines.append(f"Result: {output.name}, {size}")
    lines += [f"Status: {answer.status} {answer.message}", f"Picture: {PICTURE if saved else 'could not be saved'}"]
    _leave("\n".join(filter(None, lines)), 0 if saved and answer.succeeded else 1)


def _leave(report: str, status: int) -> None:
    print(report, file=sys.__stdout__, flush=True)
    desktop.leave(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
