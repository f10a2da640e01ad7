"""A scripted OpenAI-compatible server on loopback. Standard library only, so that tests in QGIS can use it.

with ModelServer() as server:
    server.script("first reply", Fault(503), {"a": "JSON reply"})
    Conversation(layers, server.settings())    # or pass server.environment to a child process
    assert b"marker" not in server.raw
"""

from __future__ import annotations

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from geoai_qgis.protocol.settings import ModelProfile, Settings

MODEL = "openai/scripted"
USAGE = {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150}


@dataclass(frozen=True)
class Reply:
    text: str
    finish: str = "stop"  # "length": cut off at the token limit
    plain: bool = False  # one JSON body even if a stream was asked for


@dataclass(frozen=True)
class Fault:
    status: int
    message: str = "scripted fault"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Stall:
    """Send `text`, if any, and then nothing until the server closes."""

    text: str = ""


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict  # names in lower case
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        """The messages' contents, joined."""
        return "\n".join(message["content"] for message in self.json["messages"])


class LoopbackServer:
    """Serves `handler` on a free port, from a thread. Handlers reach this object as `self.server.owner`."""

    def __init__(self, handler, tls=None):
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self._http.owner = self
        self._http.handle_error = lambda *_: None  # clients hang up on purpose
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class JsonHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def receive(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body)

    def begin(self, status, kind, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, value, status=200, headers=None):
        body = json.dumps(value).encode()
        self.begin(status, "application/json", {"Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)


class ModelServer(LoopbackServer):
    """Answers each chat request with the next scripted item, and with an error once there is none."""

    def __init__(self, tls=None):
        self.requests = []  # chat requests only
        self.models = ["scripted"]
        self.key = ""  # when set, any other key gets 401
        self.default = None  # the item to use once the script has run out
        self._script = deque()
        super().__init__(_Handler, tls)
        self.url = self.address + "/v1"

    def script(self, *items):
        """Queue a text, a dict (sent as JSON), a Reply, Fault or Stall, or a function from Received to one."""
        self._script.extend(items)
        return self

    @property
    def calls(self):
        return len(self.requests)

    @property
    def raw(self):
        """Every byte of every chat request's body."""
        return b"\n".join(request.body for request in self.requests)

    @property
    def environment(self):
        return {"GEOAI_MODEL": MODEL, "GEOAI_API_BASE": self.url}

    def profile(self, **fields):
        return ModelProfile(**{"name": "scripted", "model": MODEL, "api_base": self.url, **fields})

    def settings(self, **fields):
        return Settings(**{"profiles": (self.profile(),), "active": "scripted", **fields})

    def next_item(self, request):
        item = self._script.popleft() if self._script else self.default
        item = item(request) if callable(item) else item
        if item is None:
            return Fault(402, "The test's script has no reply left.")  # a status that is never retried
        if isinstance(item, dict):
            item = json.dumps(item)
        return Reply(item) if isinstance(item, str) else item


class _Handler(JsonHandler):
    def do_GET(self):
        if self._admit(self.receive()):
            self.send_json({"object": "list", "data": [{"id": name} for name in self.server.owner.models]})

    def do_POST(self):
        owner, request = self.server.owner, self.receive()
        owner.requests.append(request)
        if not self._admit(request):
            return
        item = owner.next_item(request)
        if isinstance(item, Fault):
            self.send_json({"error": {"message": item.message}}, item.status, item.headers)
        elif isinstance(item, Stall):
            if item.text:
                self._stream(Reply(item.text, finish=""))
            owner.closing.wait()
        elif request.json.get("stream") and not item.plain:
            self._stream(item)
        else:
            choice = {"index": 0, "message": {"role": "assistant", "content": item.text}, "finish_reason": item.finish}
            self.send_json(_completion("chat.completion", choices=[choice], usage=USAGE))

    def _admit(self, request):
        key, given = self.server.owner.key, request.headers.get("authorization", "")
        if key and given != f"Bearer {key}":
            self.send_json({"error": {"message": f"Incorrect API key provided: {given}"}}, 401)
            return False
        return True

    def _stream(self, reply):
        self.begin(200, "text/event-stream")
        size = max(16, len(reply.text) // 8)
        for start in range(0, len(reply.text), size):
            self._event(choices=[{"index": 0, "delta": {"content": reply.text[start : start + size]}}])
        if reply.finish:
            self._event(choices=[{"index": 0, "delta": {}, "finish_reason": reply.finish}])
            self._event(choices=[], usage=USAGE)
            self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, **fields):
        self.wfile.write(f"data: {json.dumps(_completion('chat.completion.chunk', **fields))}\n\n".encode())


def _completion(kind, **fields):
    return {"id": "scripted", "object": kind, "created": 1, "model": "scripted", **fields}
