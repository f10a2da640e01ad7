"""A loopback stand-in for a running Ollama, and for the Hugging Face files that can be imported into it."""

import hashlib
import json

from tests.support.model_server import JsonHandler, LoopbackServer


class OllamaServer(LoopbackServer):
    def __init__(self):
        self.tags = []
        self.pullable = []
        self.files = {}  # Hugging Face's, by name
        self.blobs = {}
        self.endings = []  # for the next replies: the lines that take the place of the last one
        self.requests = []
        super().__init__(_Handler)

    def sent(self, path):
        return [request.json for request in self.requests if request.path == f"/api/{path}"]


class _Handler(JsonHandler):
    def do_HEAD(self):
        content = self.server.owner.files.get(self.path.rpartition("/")[2])
        if content is None:
            return self.begin(200 if self.path.rpartition("/")[2] in self.server.owner.blobs else 404, "text/plain")
        etag = hashlib.sha256(content).hexdigest()
        return self.begin(200, "text/plain", {"Content-Length": len(content), "ETag": etag, "X-Repo-Commit": "a" * 40})

    def do_GET(self):
        if self.path == "/api/version":
            self.send_json({"version": "0.24.0"})
        elif self.path == "/api/tags":
            self.send_json({"models": [{"name": tag} for tag in self.server.owner.tags]})
        else:
            self.do_HEAD()
            self.wfile.write(self.server.owner.files.get(self.path.rpartition("/")[2], b""))

    def do_POST(self):
        owner, request = self.server.owner, self.receive()
        owner.requests.append(request)
        self.begin(200, "application/x-ndjson")
        if "/blobs/" in self.path:
            owner.blobs[self.path.rpartition("/")[2]] = request.body
            return
        tag = request.json["model"]
        if self.path == "/api/pull" and tag not in owner.pullable:
            lines = [{"error": "pull model manifest: no such host"}]
        elif self.path in ("/api/pull", "/api/create"):
            owner.tags.append(tag)
            lines = [{"total": 2_000_000_000, "completed": 500_000_000}, {"status": "success"}]
        else:
            end = {"done": True, "done_reason": "stop", "prompt_eval_count": 9, "eval_count": 2}
            lines = [
                {"model": tag, "message": {"role": "assistant", "content": "{}"}, "done": False},
                {"model": tag, "message": {"role": "assistant", "content": ""}, **end},
            ]
            if owner.endings:
                lines[-1:] = owner.endings.pop(0)
        self.wfile.write("".join(json.dumps(line) + "\n" for line in lines).encode())
