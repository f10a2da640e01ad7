"""A model behind a profile: what it can take, and a call to it that outlasts passing faults."""

from __future__ import annotations

import json
import re
import time
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.models.client import MAX_REPLY_CHARACTERS, Reply, load_litellm, stream_reply
from geoai_qgis.engine.models.faults import Kind, ModelFault, explain, fault
from geoai_qgis.engine.models.route import OLLAMA_WINDOW, check_access, key_for, route
from geoai_qgis.engine.models.tokens import TOKENS_PER_MESSAGE, cost, estimate_tokens, known_window
from geoai_qgis.engine.models.waiting import interruptible
from geoai_qgis.protocol.addresses import address_of, destination, provider_of
from geoai_qgis.protocol.answers import Exchange
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr

ASSUMED_WINDOW = 32_768
REPLY_ROOM = 256  # tokens that a prompt must leave free
FIRST_PAUSE = 0.5  # seconds, doubled at each retry
LONGEST_PAUSE = 60.0
#: How often each passing fault is retried. Every other fault is lasting.
RETRIES: dict[Kind, int] = {"busy": 4, "server": 4, "down": 2, "empty": 2, "stall": 1, "cut_off": 1}
#: Parameters that a call can do without, if the server objects to them.
OPTIONAL = ("temperature", "max_tokens", "stream_options", "response_format")

_refused: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # by model and address


def prompt_text(prompt: Prompt) -> str:
    """All that a prompt sends, as the user reviews it and as the log keeps it."""
    parts = [f"[{message['role']}]\n{message['content']}" for message in prompt.messages]
    if prompt.schema:
        parts.append("[schema of the reply]\n" + json.dumps(prompt.schema, ensure_ascii=False))
    return "\n\n".join(parts)


class Model:
    def __init__(self, profile: ModelProfile, key: str = "") -> None:
        self._profile = profile
        self._key = key_for(profile, key)
        self.destination, self.leaves_machine = destination(profile)
        self.may_write_code = profile.writes_code
        self.guided = profile.embedded and not profile.writes_code if profile.guided is None else profile.guided

    @property
    def name(self) -> str:
        return self._profile.model

    @property
    def trained(self) -> bool:
        """Has it learnt the guided prompts, so that it needs none of their worked examples?"""
        return False

    @property
    def context_tokens(self) -> int:
        if provider_of(self._profile) == "ollama":
            return self._profile.context_tokens or OLLAMA_WINDOW
        return self._profile.context_tokens or known_window(self.name) or ASSUMED_WINDOW

    def count_tokens(self, prompt: Prompt) -> int:
        markers = TOKENS_PER_MESSAGE * (len(prompt.messages) + 1)
        return markers + sum(self._count(message["content"]) for message in prompt.messages)

    def prepare(self, host: Host) -> None:
        """Do whatever must come before the first call: discovery, downloads, starting a server."""

    def warm_up(self) -> None:
        """Do the part of `prepare` that needs no download."""

    def complete(self, prompt: Prompt, host: Host) -> Exchange:
        """Send the prompt, again if a fault may pass. Every try is given to `host.record`; the good one is returned."""
        check_access(self._profile, self._key)
        interruptible(load_litellm, host)
        faults: Counter[Kind] = Counter()
        omitted = set(_refused[self._identity])
        while True:
            self.prepare(host)
            arguments = self._arguments(prompt, omitted)
            try:
                exchange = self._call(prompt, arguments, host)
            except ModelFault as error:
                if parameter := _objection(error, arguments):
                    omitted.add(parameter)
                    continue
                faults[error.kind] += 1
                pause = error.wait if error.wait is not None else FIRST_PAUSE * 2 ** (faults.total() - 1)
                if faults[error.kind] > self._retries(error.kind) or pause > LONGEST_PAUSE:
                    raise
                host.progress(
                    Progress("model", tr("No reply yet. Trying again in {seconds:g} s…", seconds=round(pause, 1)))
                )
                host.stop.wait(pause)
                host.check_stop()
            else:
                _refused[self._identity] = omitted
                return exchange

    @property
    def _identity(self) -> tuple[str, str]:
        return self.name, address_of(self._profile)

    def _count(self, text: str) -> int:
        return estimate_tokens(text)

    def _retries(self, kind: Kind) -> int:
        return RETRIES.get(kind, 0)

    def _route(self) -> dict[str, Any]:
        return route(self._profile, self._key, self.context_tokens)

    def _send(self, arguments: dict[str, Any], reply: Reply, host: Host) -> None:
        stream_reply(arguments, reply, host)

    def _arguments(self, prompt: Prompt, omitted: set[str]) -> dict[str, Any]:
        arguments = {"messages": [dict(message) for message in prompt.messages], "temperature": 0, **self._route()}
        arguments["stream_options"] = {"include_usage": True}
        if prompt.schema:
            schema = {"name": "answer", "schema": json.loads(json.dumps(prompt.schema)), "strict": True}
            arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
        # Ollama cuts an overlong prompt in silence, and never ends a rambling reply. Other servers do both
        # themselves, and a limit of ours would starve a model that reasons before it answers.
        if "num_ctx" in arguments or self._profile.context_tokens:
            room = self.context_tokens - self.count_tokens(prompt)
            if room < REPLY_ROOM:
                raise fault("too_long", self._profile)
            arguments["max_tokens"] = min(room, prompt.max_tokens or 4096)
        return {name: value for name, value in arguments.items() if name not in omitted}

    def _call(self, prompt: Prompt, arguments: dict[str, Any], host: Host) -> Exchange:
        reply, began = Reply(), time.monotonic()
        sent = prompt_text(prompt if "response_format" in arguments else Prompt(prompt.messages))
        problem = None
        try:
            self._send(arguments, reply, host)
        except GeoAIError:
            raise
        except Exception as error:
            # It is raised below, so that it has no link to an exception that may quote the key.
            called = replace(self._profile, api_base=arguments["api_base"] or "", timeout=arguments["timeout"])
            problem = explain(error, called, self._key)
        finally:
            text = _answer_in(reply.text.replace(self._key, "***") if len(self._key) >= 8 else reply.text)
            seconds, price = time.monotonic() - began, self._cost(reply)
            exchange = Exchange(
                self.name, self.destination, sent, text, reply.tokens_in, reply.tokens_out, seconds, price
            )
            host.record(exchange)
        if problem:
            raise problem
        if len(reply.text) > MAX_REPLY_CHARACTERS:
            raise fault("oversize", self._profile)
        if (reply.cut_off or not text) and not prompt.partial:
            raise fault("cut_off" if reply.cut_off else "empty", self._profile)
        return exchange

    def _cost(self, reply: Reply) -> float | None:
        return cost(self.name, reply.tokens_in, reply.tokens_out) if self.leaves_machine else None


def _objection(error: ModelFault, arguments: dict[str, Any]) -> str:
    """The optional parameter that the server is likely to have refused, if any."""
    sent = [name for name in OPTIONAL if name in arguments]
    if error.kind not in ("refused", "server"):
        return ""
    named = next((name for name in sent if name in error.said), "")
    about_schema = error.kind == "refused" or re.search("schema|grammar", error.said, re.IGNORECASE)
    return named or ("response_format" if about_schema and "response_format" in sent else "")


def _answer_in(text: str) -> str:
    """The reply less the reasoning before it. Some chat templates open that tag themselves."""
    opened = re.match(r"\s*<(think|thinking|reasoning)>", text)
    if opened:
        text = text.partition(f"</{opened[1]}>")[2]
    elif closed := re.search(r"</think>[ \t]*\n", text):
        text = text[closed.end() :]
    text = re.sub(r"\n<(think|thinking|reasoning)>(?:(?!<\1>).)*</\1>\s*\Z", "", text, flags=re.DOTALL).strip()
    return text.removeprefix("<answer>").removesuffix("</answer>").strip() if text.startswith("<answer>") else text
