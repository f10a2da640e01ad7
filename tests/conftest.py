"""Fixtures for every test. Loaded by the engine's Python and by QGIS's, so: standard library and pytest only."""

import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.no_default_model import REFUSAL, NoDefaultModel

ROOT = Path(__file__).resolve().parent.parent
OLLAMA = pytest.StashKey()

# The tests of the plugin need QGIS's Python; `make test` runs them there.
collect_ignore = [] if importlib.util.find_spec("qgis") else ["qgis"]


def pytest_configure(config):
    """Keep the user's settings, keys and Ollama out of reach, also of imports and of fixtures with a wider scope."""
    for name in ("GEOAI_MODEL", "GEOAI_API_BASE", "GEOAI_API_KEY", "GEOAI_LANGUAGE"):
        os.environ.pop(name, None)
    os.environ["GEOAI_HOME"] = home = tempfile.mkdtemp(prefix="geoai-test-home-")
    os.environ["PROJ_NETWORK"] = "OFF"
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    config.stash[OLLAMA] = ollama = NoDefaultModel()
    os.environ["OLLAMA_HOST"] = ollama.address
    config.add_cleanup(ollama.close)


@pytest.fixture(autouse=True)
def default_model_prompts(pytestconfig):
    """Fails a test that sent a prompt to the default model, even if it put up with the refusal."""
    prompts = pytestconfig.stash[OLLAMA].prompts
    yield prompts
    sent, prompts[:] = len(prompts), []
    assert not sent, REFUSAL


@pytest.fixture(autouse=True)
def geoai_home(tmp_path_factory, monkeypatch):
    """An empty GEOAI_HOME for each test."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GEOAI_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real city data, which is not part of the repository."""
    folder = Path(os.environ.get("GEOAI_TEST_DATA") or ROOT.parent / "shared" / "data")
    if not (folder / "calgary").is_dir():
        pytest.skip("the city data is absent: put it in ../shared/data, or name its folder in GEOAI_TEST_DATA")
    return folder


@pytest.fixture
def model_server(monkeypatch):
    """A scripted model on loopback, named in GEOAI_MODEL and GEOAI_API_BASE."""
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
