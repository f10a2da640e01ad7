"""The real schema, through litellm, to stand-ins that speak Anthropic's and Gemini's protocols on loopback."""

import json

import pytest

from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.models import open_model
from geoai_qgis.engine.plans import load_catalogue, plan_schema
from geoai_qgis.protocol.settings import ModelProfile
from tests.support.model_server import JsonHandler, LoopbackServer

ANSWER = '{"relation": "new", "steps": [], "code": "", "question": "Which schools?"}'
CLAUDE, GEMINI = "anthropic/claude-sonnet-4-6", "gemini/gemini-2.5-flash"


def schema_in(body):
    """Where each provider documents it."""
    anthropic = body.get("output_config", {}).get("format") or body.get("output_format") or {}
    gemini = body.get("generationConfig", {})
    tools = [tool["input_schema"] for tool in body.get("tools", ())]
    return anthropic.get("schema") or gemini.get("response_json_schema") or next(iter(tools), None)


def anthropic_events(body):
    usage = {"input_tokens": 120, "output_tokens": 30}
    block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}, "end_turn"
    if "tools" in body:
        block = {"type": "tool_use", "id": "toolu_1", "name": body["tools"][0]["name"], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": ANSWER}, "tool_use"
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini_events():
    candidate = {"content": {"role": "model", "parts": [{"text": ANSWER}]}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": 120, "candidatesTokenCount": 30, "totalTokenCount": 150}
    return [{"candidates": [candidate], "usageMetadata": usage}]


class Handler(JsonHandler):
    def do_POST(self):
        owner, body = self.server.owner, self.receive().json
        owner.bodies.append(body)
        if owner.refusal and schema_in(body):
            return self.send_json({"error": {"code": 400, "message": owner.refusal}}, 400)
        self.begin(200, "text/event-stream")
        for event in gemini_events() if "contents" in body else anthropic_events(body):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        return None


@pytest.fixture
def provider():
    with LoopbackServer(Handler) as server:
        server.bodies, server.refusal = [], ""
        yield server


@pytest.fixture
def prompt():
    return Prompt(({"role": "user", "content": "Schools"},), plan_schema(load_catalogue(), code=True))


@pytest.fixture
def ask(provider, prompt, host):
    return lambda name: open_model(ModelProfile(model=name, api_base=provider.address), "a-key").complete(prompt, host)


@pytest.mark.parametrize("name", [CLAUDE, "anthropic/claude-unheard-of-9", GEMINI, "gemini/gemini-9-unheard-of"])
def test_the_schema_arrives_unchanged_and_the_reply_is_read(provider, prompt, ask, name):
    exchange = ask(name)
    assert (exchange.reply, exchange.tokens_in, exchange.tokens_out) == (ANSWER, 120, 30)
    assert [schema_in(body) for body in provider.bodies] == [prompt.schema]


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        (CLAUDE, "The compiled grammar is too large"),
        (CLAUDE, "Schemas contains too many parameters with union types"),
        (GEMINI, "The specified schema produces a constraint that has too many states for serving."),
        (GEMINI, "Request contains an invalid argument."),
    ],
)
def test_a_refused_schema_gives_way_to_plain_json(provider, ask, name, refusal):
    provider.refusal = refusal
    assert ask(name).reply == ANSWER
    assert [bool(schema_in(body)) for body in provider.bodies] == [True, False]
