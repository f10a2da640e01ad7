"""Real Ollama with the 135M model. The first run downloads both, about 350 MB, into a folder that later runs reuse."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from geoai_qgis.engine.conversation import Conversation, Options
from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.engine.models import ModelFault, open_model
from geoai_qgis.engine.models.local.server import own_server
from geoai_qgis.engine.models.tokens import estimate_tokens
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import ModelProfile, Settings
from tests.support import village
from tests.support.processes import descendants, eventually, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are followed through /proc")

KEPT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "geoai-qgis-dev" / "models"
PROFILE = ModelProfile(model="local:smollm2-135m")
SCHEMA = {
    "$defs": {"colour": {"enum": ["teal", "mauve"]}},
    "type": "object",
    "properties": {"z": {"$ref": "#/$defs/colour"}, "a": {"anyOf": [{"const": 41}, {"const": 43}]}},
    "required": ["z", "a"],
}
PROMPT = Prompt(({"role": "user", "content": "Name a colour and a number, as JSON."},), SCHEMA, 60)
OTHER_PROCESS = """
from geoai_qgis.engine.models import open_model
from geoai_qgis.engine.models.local.server import own_server
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import ModelProfile
import geoai_qgis.engine.models.local.model as local
local.load_litellm = lambda: None  # seconds saved: this process only loads the model
open_model(ModelProfile(model="local:smollm2-135m")).warm_up()
print(own_server.running.address, flush=True)
input()
"""


@pytest.fixture
def model(geoai_home, monkeypatch, closed_address):
    monkeypatch.setenv("OLLAMA_HOST", closed_address)  # no Ollama is running, so ours starts
    KEPT.mkdir(parents=True, exist_ok=True)
    (geoai_home / "models").symlink_to(KEPT)
    model = open_model(PROFILE)
    model.prepare(Host())
    yield model
    own_server.stop()


def all_end(pids):
    return eventually(lambda: not any(map(running, pids)))


def test_the_real_model_follows_the_schema_and_outlives_a_stop(model, host):
    exchange = model.complete(PROMPT, host)
    reply = json.loads(exchange.reply)
    assert list(reply) == ["z", "a"] and reply["z"] in ("teal", "mauve") and reply["a"] in (41, 43)
    assert exchange.tokens_in <= model.count_tokens(PROMPT) <= exchange.tokens_in + 5

    reading = descendants(own_server._process._tether.pid)
    threading.Timer(0.3, host.stop.set).start()
    with pytest.raises(Stopped):
        model.complete(Prompt(({"role": "user", "content": "one two " * 3500},)), host)
    assert all_end(reading)
    assert model.complete(PROMPT, Host()).reply == exchange.reply


@pytest.mark.parametrize("victim", ["server", "runner"])
def test_a_conversation_gets_its_answer_although_the_model_is_killed_in_mid_reply(model, victim):
    killed = []

    class Killer(Host):
        def stream(self, text):
            if not killed:
                server, *runners = descendants(own_server._process._tether.pid)
                killed.extend(runners)  # they must not outlive their server
                for pid in [server] if victim == "server" else runners:
                    os.kill(pid, signal.SIGKILL)

    layers = from_frames([("schools", village.schools(), "")])
    conversation = Conversation(layers, Settings((PROFILE,)), host=Killer(), options=Options(in_process=True))
    answer = conversation.ask("How many schools are there?")
    assert (answer.status, answer.message, [output.value for output in answer.outputs]) == ("ok", "", [6])
    assert answer.exchanges[0].reply != answer.exchanges[-1].reply and all_end(killed)


def test_a_second_process_has_its_own_ollama_which_ends_when_that_process_is_killed(model):
    with subprocess.Popen(
        [sys.executable, "-c", OTHER_PROCESS], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        address = other.stdout.readline().decode().strip()
        started = descendants(other.pid)
        other.kill()
    assert address.startswith("http://127.0.0.1:") and address != own_server.running.address
    assert len(started) >= 3 and all_end(started)  # the tether, the server and its runner
    assert own_server.running.is_running()


def test_ollama_refuses_what_a_wrong_count_would_let_through(model, host, monkeypatch):
    small = open_model(ModelProfile(model=PROFILE.model, context_tokens=512))
    monkeypatch.setattr(small, "count_tokens", lambda prompt: 1)
    with pytest.raises(ModelFault, match="too long"):
        small.complete(Prompt(({"role": "user", "content": "one two " * 400},), max_tokens=5), host)


@pytest.mark.parametrize(
    "text",
    ["Which parcels lie within sixty metres of the river?", json.dumps(SCHEMA), "51.04473 -114.07188 EPSG:32611",
     "écoles près de l'hôpital", "距离河流五百米以内的学校",
     "def execute(roads):\n    return roads[roads.CTP_CLASS == 'ART']"],
)  # fmt: skip
def test_the_estimate_is_near_the_real_tokenizers_count_and_errs_high(text):
    from tokenizers import Tokenizer

    if not (KEPT / "smollm2-135m.tokenizer.json").exists():
        pytest.skip("the tokenizer comes with the model, which the tests above download")
    real = len(Tokenizer.from_file(str(KEPT / "smollm2-135m.tokenizer.json")).encode(text).ids)
    assert 0.9 * real <= estimate_tokens(text) <= 2 * real
