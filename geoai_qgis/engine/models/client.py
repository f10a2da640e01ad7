"""One streamed call through litellm."""

from __future__ import annotations

import asyncio
import logging
import os
import queue
import threading
import time
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

from geoai_qgis.engine.models.waiting import POLL_SECONDS
from geoai_qgis.protocol.host import Host

MAX_REPLY_CHARACTERS = 200_000

_loading = threading.Lock()


@dataclass
class Reply:
    """Filled in as it arrives, so that what came before a fault can be logged."""

    text: str = ""
    started: bool = False  # the server has read the prompt
    cut_off: bool = False
    tokens_in: int = 0
    tokens_out: int = 0


def load_litellm() -> Any:
    """Import litellm, which takes seconds, and keep it from fetching, printing or reading `.env` files."""
    with _loading:
        return _start()[0]


def stream_reply(arguments: dict[str, Any], reply: Reply, host: Host) -> None:
    """Raises what litellm raises, `Stopped`, or `TimeoutError` after `arguments["timeout"]` seconds of silence."""
    with _loading:
        litellm, loop = _start()
    chunks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    call = asyncio.run_coroutine_threadsafe(_read(litellm, arguments, chunks), loop)
    call.add_done_callback(lambda _: chunks.put(None))
    heard = time.monotonic()
    try:
        while len(reply.text) <= MAX_REPLY_CHARACTERS:
            host.check_stop()
            try:
                chunk = chunks.get(timeout=POLL_SECONDS)
            except queue.Empty:
                if time.monotonic() - heard > arguments["timeout"]:
                    raise TimeoutError from None
                continue
            if chunk is None:
                return call.result()
            heard = time.monotonic()
            _take(chunk, reply, host)
    finally:
        call.cancel()


def _take(chunk: Any, reply: Reply, host: Host) -> None:
    reply.started = True
    if usage := getattr(chunk, "usage", None):
        reply.tokens_in, reply.tokens_out = usage.prompt_tokens or 0, usage.completion_tokens or 0
    for choice in chunk.choices[:1]:
        reply.cut_off |= choice.finish_reason == "length"
        if choice.delta.content:
            reply.text += choice.delta.content
            host.stream(choice.delta.content)


async def _read(litellm: Any, arguments: dict[str, Any], chunks: queue.SimpleQueue[Any]) -> None:
    ollama = arguments["model"].startswith("ollama_chat/")
    if ollama:
        # For a model that it has no price for, litellm would ask whatever listens on Ollama's default port.
        free = dict.fromkeys(("input_cost_per_token", "output_cost_per_token"), 0)
        litellm.model_cost.setdefault(arguments["model"], {"litellm_provider": "ollama_chat", "mode": "chat", **free})
    stream = await litellm.acompletion(**arguments, stream=True, drop_params=True, max_retries=0)
    try:
        async for chunk in stream:
            chunks.put(chunk)
        # If the stream ends early, litellm makes up the reason "stop", and half a program may well run.
        if ollama and not (stream.received_finish_reason or stream.intermittent_finish_reason):
            raise EOFError("the reply broke off")
    finally:
        await stream.aclose()


@cache
def _start() -> tuple[Any, asyncio.AbstractEventLoop]:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    _keep_loopback_from_proxies()
    warnings.filterwarnings("ignore", "Items? .* `ReadOnly` qualifier")  # pydantic, of litellm's types for Gemini
    import litellm
    from litellm.llms.custom_httpx.http_handler import get_ssl_configuration

    from geoai_qgis.engine.models.plain_replies import StreamingClient

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its errors quote the server, which may quote the key
    litellm.aclient_session = StreamingClient(verify=get_ssl_configuration(), follow_redirects=True)
    # litellm's connections belong to the loop that opened them, so one loop serves every call.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model calls", daemon=True).start()
    return litellm, loop


def _keep_loopback_from_proxies() -> None:
    """A prompt for a model on this machine must not travel through a proxy."""
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
        if direct != "*":
            direct = ",".join(filter(None, (direct, "localhost,127.0.0.1,::1")))
            os.environ.update(no_proxy=direct, NO_PROXY=direct)
