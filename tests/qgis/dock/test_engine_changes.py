"""The dock while the engine is repaired or removed on the options page."""

import os
import shlex
import threading

import pytest
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest

from geoai_qgis.plugin.gui import engine_activity
from geoai_qgis.plugin.gui.options.page import OptionsPage
from geoai_qgis.plugin.install import location
from geoai_qgis.plugin.preferences import notifier
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.dialogs import answering
from tests.support.waiting import pause, wait_until
from tools.dock_driver import click, shown_text


@pytest.fixture
def install(monkeypatch):
    """Installs an engine that is the tests' own under another name, and gives the means to do so again."""
    python = os.environ["GEOAI_PYTHON"]
    monkeypatch.delenv("GEOAI_PYTHON")

    def install(*_):
        program = location.environment_python(location.engine_folder() / "env")
        program.parent.mkdir(parents=True)
        program.write_text(f'#!/bin/sh\nexec {shlex.quote(python)} "$@"\n')
        program.chmod(0o700)
        location.write_receipt()

    install()
    return install


@pytest.mark.parametrize("ending", ["fails", "is cancelled"])
def test_after_a_repair_that_does_not_finish_the_dock_offers_to_finish_it(install, user, monkeypatch, ending):
    begun = threading.Event()

    def repair(_variables, host, _wheels):
        location.receipt_path().unlink()
        begun.set()
        if ending == "is cancelled":
            host.stop.wait(240)
        raise GeoAIError("The network is down.")

    monkeypatch.setattr(engine_activity, "install_engine", repair)
    page, told = OptionsPage(), []
    notifier.changed.connect(tell := lambda: told.append(True))
    click(page.engine, "Repair")
    if ending == "is cancelled":
        assert begun.wait(240)
        with answering(True) as asked:
            assert not page.isValid()  # OK would cancel it without a word
        assert "under way" in asked[0]
        click(page.engine, "Cancel")
    wait_until(lambda: told)
    notifier.changed.disconnect(tell)
    pause()
    assert "installation is incomplete" in shown_text(user.dock) and not user.dock.request.isVisible()
    assert page.engine.install_button.text() == "Finish installing"


def test_an_engine_that_is_removed_is_installed_again_by_keyboard_and_tested_again(install, user, monkeypatch):
    monkeypatch.setattr(engine_activity, "install_engine", install)
    wait_until(lambda: user.dock.status.protection and user.dock.status.model)
    first = user.dock.status.model
    page = OptionsPage()
    with answering(True):
        click(page.engine, "Remove…")
    wait_until(lambda: "One step before the first request" in shown_text(user.dock))
    window = user.dock.window()
    window.activateWindow()
    pause()
    user.dock.setFocus()  # as the plugin's shortcut does
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    assert window.focusWidget().text() == "Cancel"
    wait_until(user.dock.request.isVisible)
    assert window.focusWidget() is user.dock.request and user.dock.status.model is not first
    wait_until(lambda: "Sandbox not tested yet" not in shown_text(user.dock))
