"""Some OpenAI-compatible servers answer a streamed request with one JSON body, which litellm would read as empty."""

from __future__ import annotations

import json
from typing import Any

import httpx


class StreamingClient(httpx.AsyncClient):
    """Presents such a body as a stream of one event, so that the prompt is not sent, and paid for, twice."""

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        response = await super().send(request, **options)
        streamed = options.get("stream") and request.url.path.endswith("/chat/completions")
        if not (streamed and response.is_success and "event-stream" not in response.headers.get("content-type", "")):
            return response
        body = await response.aread()
        try:
            completion = json.loads(body)
            for choice in completion.get("choices", ()):
                choice["delta"] = choice.pop("message")
                choice["finish_reason"] = choice.get("finish_reason") or "stop"  # the body is whole, so the reply is
        except (ValueError, KeyError, TypeError, AttributeError):
            return response  # a stream with the wrong label, or no completion at all
        events = f"data: {json.dumps({**completion, 'object': 'chat.completion.chunk'})}\n\ndata: [DONE]\n\n"
        return httpx.Response(200, headers={"content-type": "text/event-stream"}, text=events, request=request)
