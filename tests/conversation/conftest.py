import pytest

from geoai_qgis.engine.conversation import Conversation, Options
from geoai_qgis.engine.frame import configuration
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.protocol import text
from geoai_qgis.protocol.layers import Project
from tests.support import village
from tools import translations


@pytest.fixture
def converse(model_server, tmp_path):
    """Makes conversations with the scripted model. Code runs in this process unless asked, which saves a second."""

    def make(frames=None, *, host=None, history=(), key="", options=None, description="", **settings):
        frames = frames or {"schools": village.schools(), "roads": village.roads()}
        return Conversation(
            from_frames([(title, frame, description) for title, frame in frames.items()]),
            model_server.settings(**settings),
            project=Project(workspace=str(tmp_path / "workspace"), results=str(tmp_path / "results")),
            host=host,
            history=history,
            key=key,
            options=Options(**{"in_process": True, **(options or {})}),
        )

    return make


@pytest.fixture
def library(model_server, monkeypatch, tmp_path):
    """The scripted model, as the library and the command line find it, in an empty folder and with default options."""
    monkeypatch.setattr(configuration, "_current", configuration.Configuration())
    monkeypatch.chdir(tmp_path)
    return model_server


@pytest.fixture(scope="session")
def catalogues(tmp_path_factory):
    folder = tmp_path_factory.mktemp("i18n")
    for name, content in translations.compiled().items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def french(monkeypatch, catalogues):
    monkeypatch.setattr(text, "resource_folder", lambda name: catalogues)
    text.use_language("fr")
    yield
    text.use_language("en")
