"""Whole replies of some OpenAI-compatible servers, which litellm would read as empty or as broken off."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx

_STREAM = {"content-type": "text/event-stream"}
_REASON = re.compile(rb'"finish_reason"\s*:\s*"\w')
_DONE = re.compile(rb"data:\s*\[DONE\]")
_FINISH = b'data: {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}\n\n'


class StreamingClient(httpx.AsyncClient):
    """Presents them as regular streams, so that the prompt is not sent, and paid for, twice."""

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        response = await super().send(request, **options)
        if not (options.get("stream") and request.url.path.endswith("/chat/completions") and response.is_success):
            return response
        if "event-stream" not in response.headers.get("content-type", ""):
            response = httpx.Response(200, content=_as_events(await response.aread()))
        return httpx.Response(200, headers=_STREAM, stream=_Finished(response), request=request)


def _as_events(body: bytes) -> bytes:
    """One JSON body, in answer to a request for a stream."""
    try:
        completion = json.loads(body)
        for choice in completion.get("choices", ()):
            choice["delta"] = choice.pop("message")
    except (ValueError, KeyError, TypeError, AttributeError):
        return body  # a stream with the wrong label, or no completion at all
    return f"data: {json.dumps({**completion, 'object': 'chat.completion.chunk'})}\n\ndata: [DONE]\n\n".encode()


class _Finished(httpx.AsyncByteStream):
    """A stream that reaches `[DONE]` is whole, also if it gave no reason for finishing."""

    def __init__(self, response: httpx.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        rest, finished = b"", False
        async for piece in self._response.aiter_bytes():
            *lines, rest = (rest + piece).split(b"\n")
            for line in lines:
                finished = finished or bool(_REASON.search(line))
                yield (_FINISH if _DONE.match(line) and not finished else b"") + line + b"\n"
        yield rest

    async def aclose(self) -> None:
        await self._response.aclose()
