"""What `local` finds in place of an Ollama, in every test and every process that a test starts.

It claims to have each embedded model, so nothing is downloaded or started, and it refuses to answer a prompt.
"""

from geoai_qgis.protocol.local_models import embedded_list
from tests.support.model_server import JsonHandler, LoopbackServer

REFUSAL = (
    "A test fell back to the local model. Use the model_server fixture, or set OLLAMA_HOST to a server of its own."
)


class NoDefaultModel(LoopbackServer):
    def __init__(self):
        self.prompts = []
        super().__init__(_Handler)


class _Handler(JsonHandler):
    def do_GET(self):
        self.send_json({"version": "0.24.0", "models": [{"name": model.tag} for model in embedded_list().models]})

    def do_POST(self):
        request = self.receive()
        if self.path == "/api/chat":
            self.server.owner.prompts.append(request)
        self.send_json({"error": REFUSAL}, 400)
