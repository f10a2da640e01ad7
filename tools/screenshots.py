"""`make screenshots`: the manual's pictures, from the real desktop, the sample town and the model in GEOAI_MODEL."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tools import desktop, environments, sample_project

IMAGES = environments.ROOT / "docs" / "images"


def main(target: str = str(IMAGES)) -> int:
    if not os.environ.get("GEOAI_MODEL"):
        print("Name the model to picture, such as GEOAI_MODEL=local:smollm2.", file=sys.stderr)
        return 2
    Path(target).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, desktop.virtual_display() as display:
        desktop.make_profile(Path(folder))
        town = map(str, sample_project.write_town(environments.CACHE / "screenshots"))
        entry = "tools.screenshots:take"
        return desktop.finish(desktop.start(Path(folder), entry, os.path.abspath(target), *town, environment=display))


def take(target: str, *town: str) -> None:
    """Runs inside QGIS, and ends it."""
    from dataclasses import replace

    from qgis.PyQt.QtCore import Qt
    from qgis.PyQt.QtWidgets import QDockWidget, QToolBar, QWidget
    from qgis.utils import iface, plugins

    from geoai_qgis.plugin.chat import commands
    from geoai_qgis.plugin.gui.reviews import SendReview
    from tests.support.waiting import pause, wait_until
    from tools.demo import open_project
    from tools.dock_driver import DockDriver

    def save(name: str, widget: QWidget) -> None:
        iface.mapCanvas().waitWhileRendering()
        pause(700)
        widget.grab().save(str(Path(target, f"{name}.png")))

    def ask(request: str, name: str, widget: QWidget, seen: Callable[[QWidget], object] = id) -> None:
        user.send(request)
        card = user.finish(seen)
        print(f"{request}: {card.turn.answer.status} {card.turn.answer.message}", file=sys.__stdout__, flush=True)
        if not card.turn.answer.succeeded:
            desktop.leave(1)
        save(name, widget)

    # The pictures show a first use, whatever the developer's settings are, and leave those as they were.
    settings = replace(commands.current_settings(), review_prompt=True, review_program=True, use_cache=False)
    commands.current_settings = lambda: settings
    window = iface.mainWindow()
    window.setGeometry(0, 0, 1280, 820)
    for panel in window.findChildren(QDockWidget):
        panel.setVisible(panel.objectName() == "Layers")
    for bar in window.findChildren(QToolBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
        bar.setVisible(bar.objectName() in ("mFileToolBar", "mMapNavToolBar", "mPluginToolBar"))
    window.insertToolBar(iface.mapNavToolToolBar(), iface.pluginToolBar())
    plugins["geoai_qgis"].open()
    pause(300)
    open_project(*town)
    dock = plugins["geoai_qgis"].dock
    user = DockDriver(dock, patience=3600)
    wait_until(lambda: dock.status.protection)
    save("welcome", dock)
    ask(
        sample_project.TOWN_REQUEST,
        "answer",
        window,
        lambda review: save("send" if isinstance(review, SendReview) else "run", dock),
    )
    ask("Make it 400 m", "correction", dock)
    user.new_chat()
    ask("What is the total number of pupils for each level of schools?", "table", dock)
    desktop.leave(0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
