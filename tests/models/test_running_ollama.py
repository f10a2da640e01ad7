"""`local` where an Ollama is already running, played by a loopback server."""

import hashlib
import json
import threading

import pytest

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.engine.models import ModelFault, open_model, warm_up
from geoai_qgis.engine.models.listing import list_models
from geoai_qgis.engine.models.local import store, weights
from geoai_qgis.engine.models.status import find_model
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.local_models import candidates
from geoai_qgis.protocol.settings import ModelProfile, Settings
from tests.support import village
from tests.support.ollama_server import OllamaServer
from tests.support.weights import TENSORS, safetensors, tensors_in, write_adapter

QWEN, SMOL = (model.tag for model in candidates("local"))
SCHEMA = {
    "type": "object",
    "properties": {"z": {"$ref": "#/$defs/z"}, "a": {"anyOf": [{"const": 1}, {"enum": ["y", "x"]}]}},
    "$defs": {"z": {"type": "string"}},
}


@pytest.fixture
def ollama(monkeypatch, tmp_path):
    from huggingface_hub import constants

    with OllamaServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.address.removeprefix("http://"))
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(weights, "IMPORT_ROOM", 0)
        monkeypatch.setattr(weights, "ADAPTERS", write_adapter(tmp_path / "smollm2.json").parent)
        yield server


def test_the_preferred_model_is_pulled_with_progress_once(ollama, host):
    ollama.pullable = [QWEN]
    for _ in range(2):
        model = open_model(ModelProfile())
        model.prepare(host)
    assert (model.name, model.leaves_machine, model.may_write_code, model.guided) == (
        "local:qwen3-4b",
        False,
        False,
        True,
    )
    assert len(ollama.sent("pull")) == 1
    assert (host.reports[-1].text, host.reports[-1].fraction) == (
        "Downloading Qwen3 4B Instruct: 500 MB of 2.0 GB",
        0.25,
    )


def test_a_failed_pull_is_said_and_the_smaller_model_is_imported(ollama, host, geoai_home):
    ollama.files = {name: f"content of {name}".encode() for name in weights.FILES}
    ollama.files["model.safetensors"] = safetensors()
    model = open_model(ModelProfile())
    model.prepare(host)
    assert "Qwen3 4B Instruct could not be had (pull model manifest: no such host)." in [r.text for r in host.reports]
    assert host.reports[-1].text.startswith("Qwen3 4B Instruct is not available.")
    assert any("Downloading SmolLM2" in report.text and report.fraction for report in host.reports)
    [recipe] = ollama.sent("create")
    digest = recipe["files"]["model.safetensors"]
    assert digest == "sha256:" + hashlib.sha256(ollama.blobs[digest]).hexdigest()
    assert [name for name, rows in tensors_in(ollama.blobs[digest]).items() if rows != TENSORS[name]] == ["changed"]
    assert not (geoai_home / "models" / "downloads").exists()
    assert model.name == open_model(ModelProfile()).name == "local:smollm2"


def test_with_no_source_both_reasons_are_given(ollama, host):
    with pytest.raises(ModelFault, match=r"Qwen3.*no such host.*SmolLM2.*Check the network"):
        open_model(ModelProfile()).prepare(host)


def test_an_import_that_would_fill_the_disk_is_refused(ollama, host, monkeypatch):
    monkeypatch.setattr(weights, "IMPORT_ROOM", 10**9)
    with pytest.raises(ModelFault, match="free in"):
        open_model(ModelProfile(model="local:smollm2")).prepare(host)


@pytest.mark.parametrize("name", ["local", f"ollama/{SMOL}"])
def test_the_schema_reaches_ollama_byte_for_byte(ollama, host, name):
    ollama.tags = [SMOL]
    messages = ({"role": "system", "content": "s"}, {"role": "user", "content": "u"})
    exchange = open_model(ModelProfile(model=name, context_tokens=4000)).complete(Prompt(messages, SCHEMA, 50), host)
    [request] = ollama.requests
    assert json.dumps(request.json["format"]) == json.dumps(SCHEMA)
    assert [message["role"] for message in request.json["messages"]] == ["system", "user"]
    assert request.json["truncate"] is False
    assert request.json["options"] == {"temperature": 0, "num_ctx": 4000, "num_predict": 50, "repeat_penalty": 1}
    assert (exchange.reply, exchange.tokens_in) == ("{}", 9)


@pytest.mark.parametrize("ending", [[], [{"error": "an error was encountered while running the model"}]])
def test_a_reply_that_breaks_off_is_asked_for_again_with_its_schema(ollama, host, ending):
    ollama.tags, ollama.endings = [SMOL], [ending]
    open_model(ModelProfile()).complete(Prompt(({"role": "user", "content": "u"},), SCHEMA), host)
    assert [request.get("format") for request in ollama.sent("chat")] == [SCHEMA, SCHEMA]


def test_an_overlong_prompt_never_reaches_ollama(ollama, host):
    ollama.tags = [SMOL]
    with pytest.raises(ModelFault, match="too long"):
        open_model(ModelProfile()).complete(Prompt(({"role": "user", "content": "7" * 9000},)), host)
    assert ollama.requests == []


def test_the_size_is_stated_and_warming_up_downloads_nothing(ollama):
    warm_up(ModelProfile())
    status = find_model(ModelProfile())
    assert not status.ready and "2.5 GB" in status.text and "3.4 GB" in status.text
    assert ollama.requests == []
    ollama.tags = [SMOL]
    warm_up(ModelProfile())
    assert find_model(ModelProfile()).ready
    assert [load["model"] for load in ollama.sent("generate")] == [SMOL]


def test_a_second_download_waits_for_the_first_and_can_be_stopped(ollama, host):
    ollama.pullable = [QWEN]
    with store.alone(Host()), pytest.raises(Stopped):
        threading.Timer(0.3, host.stop.set).start()
        open_model(ModelProfile()).prepare(host)
    assert ollama.requests == []


@pytest.mark.parametrize(("tag", "examples"), [(SMOL, False), (QWEN, True)])
def test_only_a_model_without_an_adapter_is_shown_examples(ollama, tmp_path, tag, examples):
    ollama.tags = [tag]
    layers = from_frames([("schools", village.schools(), "")])
    project = Project(workspace=str(tmp_path / "workspace"), results=str(tmp_path / "results"))
    Conversation(layers, Settings(), project=project).ask("Buffer the schools by 50 m")
    system, *shown, request = ollama.sent("chat")[0]["messages"]
    assert (system["role"], request["content"], bool(shown)) == ("system", "Buffer the schools by 50 m", examples)


def test_the_users_own_models_are_listed(ollama):
    ollama.tags = ["mine:8b"]
    assert list_models(ModelProfile(model="ollama_chat/")) == ("ollama_chat/mine:8b",)


def test_an_unknown_embedded_model_names_the_known_ones():
    with pytest.raises(GeoAIError, match="local:smollm2-135m"):
        open_model(ModelProfile(model="local:smol"))


def test_allowing_code_takes_an_embedded_model_out_of_guided_mode():
    model = open_model(ModelProfile(may_write_code=True))
    assert model.may_write_code and not model.guided
