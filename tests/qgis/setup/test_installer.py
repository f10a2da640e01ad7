"""The installer with real pip and real environments, on one tiny wheel in place of the engine's hundred."""

import base64
import os
import shutil
import socket
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QLockFile

from geoai_qgis.plugin.gui.setup_panel import SetupPanel
from geoai_qgis.plugin.install import engine_environment, engine_python, installer, location, pythons
from geoai_qgis.plugin.install.commands import Runner
from geoai_qgis.plugin.install.installer import install_engine
from geoai_qgis.plugin.install.removal import remove_engine
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.host import Host
from tests.support.model_server import JsonHandler, LoopbackServer
from tests.support.waiting import wait_until
from tools import environments
from tools.dock_driver import shown_text


def write_wheel(folder, version):
    with zipfile.ZipFile(folder / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
        info = f"tiny-{version}.dist-info"
        wheel.writestr("tiny.py", f"VERSION = {version!r}")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", f"tiny.py,,\n{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,\n")


def installed_version():
    return Runner({}, Host()).run([engine_python(), "-c", "import tiny; print(tiny.VERSION)"])[-1]


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë Müller 张"
    (folder / "my wheels").mkdir(parents=True)
    for version in ("1.0", "2.0.1"):
        write_wheel(folder / "my wheels", version)
    (folder / "pins.txt").write_text("tiny==1.0\n")
    monkeypatch.setattr(location, "PINS", folder / "pins.txt")
    monkeypatch.setattr(installer, "IMPORTS", "tiny")
    monkeypatch.setenv("GEOAI_HOME", str(folder / "geoai home"))
    monkeypatch.delenv("GEOAI_PYTHON", raising=False)
    return folder / "my wheels"


@pytest.fixture
def proxy_settings():
    settings = QgsSettings()
    yield lambda **values: [settings.setValue(f"proxy/{name}", value) for name, value in values.items()]
    settings.remove("proxy")


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_an_offline_install_can_be_interrupted_updated_repaired_and_removed(wheels, monkeypatch, tool):
    monkeypatch.setattr(
        installer._Installation, "_uv", lambda *_, **__: str(environments.uv()) if tool == "uv" else None
    )
    monkeypatch.setenv("PYTHONHOME", "/the/python/of/qgis")
    cancelling = Host()
    cancelling.progress = lambda progress: progress.fraction >= 0.15 and cancelling.stop.set()
    with pytest.raises(Stopped):
        install_engine({}, cancelling, wheels)
    assert (location.engine_state(), engine_python()) == ("interrupted", None)

    install_engine({}, Host(), wheels)
    assert installed_version() == "1.0"

    location.PINS.write_text("tiny==2.0.1\n")
    assert (location.engine_state(), engine_python()) == ("outdated", None)
    install_engine({}, Host(), wheels)
    assert installed_version() == "2.0.1"

    next(location.engine_folder().glob("env/**/tiny.py")).write_text("damaged(")
    install_engine({}, Host(), wheels)
    assert installed_version() == "2.0.1"

    engine_environment()  # it leaves a bundle of certificates
    home = location.engine_folder().parent
    for name in ("models", "fonts", "operations"):
        (home / name).mkdir()
    remove_engine()
    assert [path.name for path in home.iterdir()] == ["operations"]


def test_a_missing_wheel_is_named(wheels):
    location.PINS.write_text("absent==1.0\n")
    with pytest.raises(GeoAIError, match=r"(?s)lacks a wheel.*absent"):
        install_engine({}, Host(), wheels)
    assert engine_python() is None


def test_a_folder_with_no_wheels_or_wheels_for_another_python_is_explained(wheels, tmp_path, monkeypatch):
    with pytest.raises(GeoAIError, match="holds no wheels"):
        install_engine({}, Host(), tmp_path)
    (wheels / "numpy-2.4.6-cp313-cp313-win_amd64.whl").touch()
    monkeypatch.setattr(installer, "find_pythons", lambda runner: [pythons.Python("python", "3.12", (), True)])
    with pytest.raises(GeoAIError, match=r"need Python 3\.13"):
        install_engine({}, Host(), wheels)


def test_with_no_suitable_python_uv_is_asked_for_its_own(wheels, monkeypatch):
    commands = []
    monkeypatch.setattr(installer, "find_pythons", lambda runner: [pythons.Python("old", "3.9", ("old", "pip"), False)])
    monkeypatch.setattr(installer.shutil, "which", lambda name, path=None: "fetched-uv" if path else None)
    monkeypatch.setattr(Runner, "run", lambda self, command, *_: commands.append(" ".join(map(str, command))))
    location.engine_folder().mkdir(parents=True)
    install_engine({}, Host())
    assert commands[0].startswith("old pip install --target") and "uv==" in commands[0]
    assert commands[1].startswith("fetched-uv venv") and "3.12 --managed-python" in commands[1]


def test_a_machine_with_no_pip_installs_with_the_uv_in_the_folder(wheels, monkeypatch):
    python = next(found for found in pythons.find_pythons(Runner({}, Host())) if found.suitable)
    monkeypatch.setattr(installer, "find_pythons", lambda runner: [replace(python, pip=())])
    monkeypatch.setattr(installer.shutil, "which", lambda name, path="", which=shutil.which: which(name, path=path))
    with pytest.raises(GeoAIError, match="Neither pip nor uv"):
        install_engine({}, Host(), wheels)
    with zipfile.ZipFile(wheels / "uv-1-py3-none-any.whl", "w") as wheel:
        wheel.write(environments.uv(), "uv-1.data/scripts/uv")
    install_engine({}, Host(), wheels)
    assert installed_version() == "1.0"


def test_two_windows_do_not_install_at_once(wheels):
    location.engine_folder().mkdir(parents=True)
    lock = QLockFile(str(location.engine_folder().parent / "engine.lock"))
    assert lock.tryLock(0)
    with pytest.raises(GeoAIError, match="another window"):
        install_engine({}, Host(), wheels)


def test_cancel_ends_the_running_program():
    host, pids = Host(), []
    python = next(pythons.find_pythons(Runner({}, Host()))).path
    with pytest.raises(Stopped):
        command = [python, "-uc", "import os, time; print(os.getpid()); time.sleep(600)"]
        Runner({}, host).run(command, lambda line: (pids.append(int(line)), host.stop.set()))
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)


def test_the_panel_installs_and_updates_by_itself_after_a_plugin_update(wheels, monkeypatch):
    monkeypatch.setattr(
        "geoai_qgis.plugin.gui.engine_activity.install_engine", lambda *given: install_engine(*given[:2], wheels)
    )
    for version, begin in (("1.0", lambda panel: panel.install_button.click()), ("2.0.1", SetupPanel.show)):
        location.PINS.write_text(f"tiny=={version}\n")
        panel = SetupPanel()
        begin(panel)
        wait_until(lambda: not panel.activity.running, 240)  # noqa: B023
        assert panel.activity.text == "The engine is ready."
        assert installed_version() == version


def test_the_panel_offers_no_installation_over_that_of_a_newer_plugin(wheels):
    (location.engine_folder() / "env").mkdir(parents=True)
    location.receipt_path().write_text('{"version": 99}')
    panel = SetupPanel()
    assert "installed by a newer GeoAI Chat" in shown_text(panel) and not panel.install_button.isVisibleTo(panel)


def test_downloads_go_through_the_proxy_of_qgis_and_its_password_is_not_shown(wheels, proxy_settings, monkeypatch):
    seen = []

    class Refusing(JsonHandler):
        def do_GET(self):
            seen.append(self.receive())
            self.send_json({}, 403)

    with LoopbackServer(Refusing) as proxy, socket.socket() as held:
        held.bind(("127.0.0.2", 0))  # an index that refuses connections, and is not exempt from the proxy
        index = f"http://127.0.0.2:{held.getsockname()[1]}/simple"
        port = proxy.address.rpartition(":")[2]
        proxy_settings(proxyEnabled=True, proxyType="HttpProxy", proxyHost="127.0.0.1", proxyPort=port)
        proxy_settings(proxyUser="me", proxyPassword="p@ss marker")
        for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX"):
            monkeypatch.setenv(name, index)
        with pytest.raises(GeoAIError, match="Check the network and the proxy") as caught:
            install_engine(engine_environment(), Host())
    assert seen, str(caught.value)
    assert seen[0].path.startswith(index)
    assert seen[0].headers["proxy-authorization"] == "Basic " + base64.b64encode(b"me:p@ss marker").decode()
    assert "marker" not in str(caught.value)


def test_loopback_and_the_excluded_hosts_bypass_the_proxy(proxy_settings):
    assert "HTTPS_PROXY" not in engine_environment()
    proxy_settings(proxyEnabled=True, proxyType="Socks5Proxy", proxyHost="gate.example", proxyPort="1080")
    proxy_settings(noProxyUrls=["https://llm.example/v1"])
    variables = engine_environment()
    assert variables["HTTPS_PROXY"] == "socks5://gate.example:1080"
    assert {"localhost", "127.0.0.1", "llm.example"} <= set(variables["NO_PROXY"].split(","))


@pytest.mark.parametrize(("stored", "hosts"), [("https://llm.example/v1", {"llm.example"}), ("", set()), ("[", set())])
def test_a_single_exclusion_is_read_as_qt_stores_it(proxy_settings, monkeypatch, stored, hosts):
    """In a settings file a list of one is plain text, and that is what QGIS finds at its next start."""
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    proxy_settings(proxyEnabled=True, proxyType="HttpProxy", proxyHost="gate.example", noProxyUrls=stored)
    assert set(engine_environment()["NO_PROXY"].split(",")) == {"localhost", "127.0.0.1", *hosts}


@pytest.mark.parametrize("name", ["NO_PROXY", "no_proxy"])
def test_hosts_that_the_environment_excludes_stay_excluded(proxy_settings, monkeypatch, name):
    monkeypatch.setenv(name, "llm.example")
    proxy_settings(proxyEnabled=True, proxyType="HttpProxy", proxyHost="gate.example")
    assert "llm.example" in engine_environment()[name].split(",")


@pytest.mark.parametrize(
    ("platform", "prefix", "program", "expected"),
    [
        ("win32", "C:/OSGeo4W/apps/Python312", "C:/OSGeo4W/bin/qgis-bin.exe", "C:/OSGeo4W/apps/Python312/python.exe"),
        ("darwin", "/x", "/QGIS.app/Contents/MacOS/QGIS", "/QGIS.app/Contents/MacOS/bin/python3"),
    ],
)
def test_the_program_of_qgis_is_never_taken_for_python(platform, prefix, program, expected):
    found = pythons.qgis_pythons(platform, Path(prefix), Path(program))
    assert Path(expected) in found and Path(program) not in found


def test_the_paths_of_windows_and_macos():
    windows = pythons.installed_pythons("win32", {"LOCALAPPDATA": "C:/Users/Zoë M/AppData/Local"})
    assert Path("C:/Users/Zoë M/AppData/Local/Programs/Python/Python312/python.exe") in windows
    assert Path("/opt/homebrew/bin/python3.13") in pythons.installed_pythons("darwin", {})
    assert location.environment_python(Path("env"), "win32") == Path("env/Scripts/python.exe")
    assert pythons.is_stub(Path("C:/Users/x/AppData/Local/Microsoft/WindowsApps/python.exe"), "win32")
    assert pythons.is_stub(Path("/usr/bin/python3"), "darwin")
    assert not pythons.is_stub(Path("/usr/bin/python3"), "linux")
