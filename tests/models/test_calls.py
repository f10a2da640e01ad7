"""Calls and their faults, through real litellm to a loopback server."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import threading
import traceback

import pytest

from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.models import ModelFault, open_model
from geoai_qgis.engine.models.listing import NoList, list_models
from geoai_qgis.engine.models.tokens import cost
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.settings import ModelProfile
from tests.support.model_server import Fault, JsonHandler, LoopbackServer, ModelServer, Reply, Stall

KEY = "marker-of-the-key"
SCHEMA = {"type": "object", "properties": {"b": {"type": "string"}}, "required": ["b"], "additionalProperties": False}
PROMPT = Prompt(({"role": "system", "content": "Be brief."}, {"role": "user", "content": "Zählen"}), SCHEMA)


@pytest.fixture
def ask(model_server, host):
    return lambda key="", **fields: open_model(model_server.profile(**fields), key).complete(PROMPT, host)


def test_a_reply_streams_in_and_is_logged_with_what_was_sent(model_server, ask, host):
    text = "A reply that is long enough to come in several pieces."
    model_server.script(text)
    exchange = ask()
    assert (exchange.reply, exchange.tokens_in, exchange.tokens_out) == (text, 120, 30)
    assert len(host.pieces) > 1 and "".join(host.pieces) == text
    assert host.exchanges == [exchange]
    assert all(part in exchange.sent for part in ("Be brief.", "Zählen", json.dumps(SCHEMA)))
    body = model_server.requests[0].json
    assert body["messages"] == list(PROMPT.messages)
    assert (body["temperature"], body["response_format"]["json_schema"]["schema"]) == (0, SCHEMA)


@pytest.mark.parametrize("finish", ["stop", None])
def test_a_plain_answer_to_a_streamed_request_costs_one_call(model_server, ask, finish):
    model_server.script(Reply("whole", finish, plain=True))
    exchange = ask()
    assert (exchange.reply, exchange.tokens_in, model_server.calls) == ("whole", 120, 1)


def test_a_stream_that_is_done_needs_no_reason_for_finishing(host):
    class Terse(JsonHandler):
        def do_POST(self):
            self.receive()
            self.begin(200, "text/event-stream")
            event = {"choices": [{"index": 0, "delta": {"content": "whole"}, "finish_reason": None}]}
            self.wfile.write(f"data: {json.dumps(event)}\r\n\r\ndata: [DONE]\r\n\r\n".encode())

    with LoopbackServer(Terse) as server:
        exchange = open_model(ModelProfile(model="openai/x", api_base=server.address)).complete(PROMPT, host)
    assert (exchange.reply, len(host.exchanges)) == ("whole", 1)


@pytest.mark.parametrize("name", ["scripted", "Qwen/Qwen3-8B"])
def test_a_name_as_the_server_lists_it_needs_no_prefix(model_server, ask, name):
    model_server.script("yes")
    ask(model=name)
    assert model_server.requests[0].json["model"] == name


@pytest.mark.parametrize(
    "reply",
    ["<think>\nmaybe {1}\n</think>\n\n{}", "<reasoning>x</reasoning>{}", "so it is\n</think>\n{}",
     "<think>a</think><answer>{}</answer>", "{}\n<think>after all</think>"],
)  # fmt: skip
def test_reasoning_around_the_answer_is_dropped(model_server, ask, reply):
    model_server.script(reply)
    assert ask().reply == "{}"


def test_a_reasoning_tag_inside_the_answer_is_data(model_server, ask):
    model_server.script('{"value": "<think>x</think>"}')
    assert ask().reply == '{"value": "<think>x</think>"}'


@pytest.mark.parametrize(
    "item", [Fault(500), Fault(503), Fault(429), "", Reply("def exe", finish="length"), Reply("def exe", finish="")]
)
def test_a_passing_fault_is_outlasted_and_every_try_is_logged(model_server, ask, host, item):
    model_server.script(item, "good")
    assert ask().reply == "good"
    assert model_server.calls == len(host.exchanges) == 2


def test_retry_after_sets_the_pause(model_server, ask, host, monkeypatch):
    pauses = []
    monkeypatch.setattr(host.stop, "wait", pauses.append)
    model_server.script(Fault(429, headers={"Retry-After": 7}), Fault(500), Fault(500), "good")
    ask()
    assert pauses[0] == 7 and pauses[2] == 2 * pauses[1]


@pytest.mark.parametrize(
    ("item", "calls", "advice"),
    [
        (Fault(404, "The model `scripted` does not exist"), 1, "Check the model's name"),
        (Fault(400, "scripted is not a valid model ID"), 1, "Check the model's name"),
        (Fault(403, "not in your region"), 1, "not in your region"),
        (Fault(429, "insufficient_quota"), 1, "out of credit"),
        (Fault(429, headers={"Retry-After": 3600}), 1, "pause of 3600 s"),
        (Fault(400, "This model's maximum context length is 8192 tokens"), 1, "Use fewer layers"),
        (Fault(429), 5, "Wait a little"),
        (Fault(502), 5, "Try again later"),
        (Reply("def exe", finish="length"), 2, "cut off at its token limit"),
        (" ", 3, "empty reply"),
        ("<think>and never an answer", 3, "empty reply"),
        (Reply("word " * 50_000), 1, "too long to be an answer"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_that_lasts_says_what_to_do(model_server, ask, item, calls, advice):
    model_server.default = item
    with pytest.raises(ModelFault, match=advice):
        ask()
    assert model_server.calls == calls


@pytest.mark.parametrize("stall", [Stall(), Stall("half a rep")])
def test_a_stall_ends_at_the_timeout(model_server, ask, stall):
    model_server.default = stall
    with pytest.raises(ModelFault, match="raise the model's timeout"):
        ask(timeout=0.3)


def test_stop_ends_a_stalled_call_and_keeps_it_in_the_log(model_server, ask, host):
    model_server.script(lambda request: threading.Timer(0.1, host.stop.set).start() or Stall())
    with pytest.raises(Stopped):
        ask()
    assert "Zählen" in host.exchanges[0].sent


def test_a_server_that_is_down_is_named(host, closed_address):
    with pytest.raises(ModelFault, match=f"Could not connect to {closed_address}"):
        open_model(ModelProfile(model="openai/x", api_base=closed_address)).complete(PROMPT, host)


def test_a_prompt_beyond_a_known_window_is_not_sent(model_server, host):
    model = open_model(model_server.profile(context_tokens=1000))
    with pytest.raises(ModelFault, match="too long for the context window"):
        model.complete(Prompt(({"role": "user", "content": "word " * 1000},)), host)
    assert model_server.calls == 0


@pytest.mark.parametrize(
    ("parameter", "status", "words"),
    [
        ("response_format", 400, "response_format json_schema is not supported"),
        ("response_format", 422, "Unprocessable"),
        ("response_format", 500, "failed to parse grammar"),
        ("temperature", 400, "Unsupported value: 'temperature' does not support 0"),
        ("stream_options", 400, "Unknown field stream_options"),
    ],
)
def test_a_refused_parameter_is_left_out_from_then_on(model_server, ask, parameter, status, words):
    model_server.default = lambda request: Fault(status, words) if parameter in request.json else "good"
    assert [ask().reply, ask().reply] == ["good", "good"]
    assert model_server.calls == 3


def test_a_hosted_model_with_no_key_fails_before_any_connection(host, monkeypatch):
    monkeypatch.setattr("geoai_qgis.engine.models.model.stream_reply", lambda *_: pytest.fail("it was sent"))
    with pytest.raises(ModelFault, match="needs an API key"):
        open_model(ModelProfile(model="anthropic/claude-sonnet-4-5")).complete(PROMPT, host)


def test_a_server_that_wants_a_key_does_not_get_the_one_for_openai(model_server, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model_server.key = KEY
    with pytest.raises(ModelFault, match="needs an API key"):
        ask()
    assert KEY not in str(model_server.requests[0].headers)


def test_the_key_comes_from_the_caller_or_the_environment(model_server, ask, monkeypatch):
    model_server.key, model_server.default = KEY, "good"
    assert ask(key=KEY + "\n").reply == "good"
    monkeypatch.setenv("GEOAI_API_KEY", KEY)
    assert ask().reply == "good"


@pytest.mark.parametrize(
    "name", ["anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash", "azure/mine", "openrouter/openai/gpt-4o"]
)
def test_each_provider_is_sent_the_prompt_the_schema_and_the_key_in_a_header(model_server, ask, name):
    model_server.default = Fault(401)
    with pytest.raises(ModelFault, match="did not accept the API key"):
        ask(key=KEY, model=name)
    [request] = model_server.requests
    assert b"Be brief." in request.body and '"required": ["b"]' in json.dumps(request.json)
    assert KEY in str(request.headers) and KEY not in request.path


@pytest.mark.parametrize("status", [401, 400, 500])
def test_a_key_that_the_server_echoes_appears_nowhere(model_server, ask, host, status, caplog, capfd):
    model_server.default = Fault(status, f"Cannot serve {KEY}")
    with pytest.raises(ModelFault, match="did not accept the API key" if status == 401 else "Cannot serve") as caught:
        ask(key=KEY)
    seen = [*traceback.format_exception(caught.value), repr(host.exchanges), caplog.text, *capfd.readouterr()]
    assert KEY not in "".join(seen)
    assert caught.value.__context__ is None


@pytest.mark.parametrize(
    ("fields", "key", "advice"),
    [({}, "two words", "Copy it again"), ({"api_base": "ftp://127.0.0.1"}, "", "not a web address"),
     ({"model": "openai/"}, "", "No model is chosen"), ({"model": "x", "api_base": ""}, "", "provider/model")],
)  # fmt: skip
def test_a_mistyped_profile_is_explained(ask, fields, key, advice):
    with pytest.raises(ModelFault, match=advice):
        ask(key=key, **fields)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the test's certificate")
def test_a_private_authority_is_explained_and_works_once_trusted_even_beside_a_proxy(tmp_path, host, closed_address):
    certificate, key = tmp_path / "authority.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ModelServer(tls) as server:
        with pytest.raises(ModelFault, match="SSL_CERT_FILE"):
            open_model(server.profile()).complete(PROMPT, host)
        server.script("good")
        variables = {**server.environment, "SSL_CERT_FILE": str(certificate), "HTTPS_PROXY": f"http://{closed_address}"}
        command = [
            sys.executable,
            "-c",
            "from geoai_qgis.cli.main import main; main()",
            "doctor",
            "--prepare",
            "--json",
        ]
        done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, timeout=300)
    checks = {check["name"]: check["status"] for check in json.loads(done.stdout)["checks"]}
    assert (checks["reply"], checks["model"], server.calls) == ("ok", "ok", 1)


def test_opening_a_model_imports_no_litellm():
    code = """
import sys
from geoai_qgis.engine.models import open_model
from geoai_qgis.protocol.settings import ModelProfile
print([open_model(ModelProfile(model=name)).context_tokens for name in ("local:smollm2", "openai/gpt-4o")])
print("litellm" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines() == ["[8192, 128000]", "False"]


def test_cost_follows_the_list_price():
    assert cost("openai/gpt-4o", 1_000_000, 100_000) == pytest.approx(2.50 + 1.00)
    assert cost("openai/unheard-of", 1, 1) is None


def test_an_endpoints_models_are_listed_with_its_key(model_server):
    model_server.models, model_server.key = ["b", "a/c"], KEY
    assert list_models(model_server.profile(), KEY) == ("openai/a/c", "openai/b")
    with pytest.raises(ModelFault, match="did not accept the API key"):
        list_models(model_server.profile(), "another-key")
    with pytest.raises(NoList):
        list_models(model_server.profile(model="azure/x"), KEY)
