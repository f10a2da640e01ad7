"""`local`: an embedded model, in an Ollama that is already running or else in our own."""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from geoai_qgis.engine.models.client import Reply, load_litellm
from geoai_qgis.engine.models.faults import Kind, ModelFault
from geoai_qgis.engine.models.local.api import Ollama
from geoai_qgis.engine.models.local.program import find_ollama, obtain_ollama
from geoai_qgis.engine.models.local.server import own_server
from geoai_qgis.engine.models.local.store import alone, is_stored, tokenizer_path
from geoai_qgis.engine.models.local.weights import fetch_weights
from geoai_qgis.engine.models.model import Model
from geoai_qgis.engine.models.route import ollama_route
from geoai_qgis.engine.models.waiting import interruptible
from geoai_qgis.protocol.addresses import address_of, host_of
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.local_models import Embedded, candidates
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr


class LocalModel(Model):
    def __init__(self, profile: ModelProfile) -> None:
        super().__init__(profile)
        self._candidates = candidates(profile.model)
        # Until `prepare` settles it: the one set up before, so that cached answers are found with nothing started.
        self._model = next(filter(_was_set_up, self._candidates), self._candidates[0])
        self._ollama: Ollama | None = None

    @property
    def name(self) -> str:
        return f"local:{self._model.name}"

    @property
    def trained(self) -> bool:
        return bool(self._model.adapter)

    @property
    def context_tokens(self) -> int:
        return self._profile.context_tokens or self._model.context_tokens

    def installed(self) -> Embedded | None:
        """The model that would answer now with no download, if there is one."""
        running = self.running_ollama()
        if running:
            return self._among(running.tags())
        return next(filter(is_stored, self._candidates), None) if find_ollama() else None

    def prepare(self, host: Host) -> None:
        if not (self._ollama and self._ollama.is_running()):
            threading.Thread(target=load_litellm, daemon=True).start()
            try:
                interruptible(lambda: self._set_up(host), host)
            except OSError as error:
                raise ModelFault(tr("The local model could not be set up: {reason}", reason=error)) from None

    def warm_up(self) -> None:
        if self.installed():
            self.prepare(Host())
            if self._ollama:
                self._ollama.load(self._model.tag, self.context_tokens)

    def running_ollama(self) -> Ollama | None:
        if own_server.running and not self._profile.api_base:
            return own_server.running
        theirs = Ollama(address_of(self._profile))
        if theirs.is_running():
            return theirs
        if self._profile.api_base:
            raise ModelFault(
                tr(
                    "No Ollama answers at {address}. Start it or clear the address; "
                    "for another kind of server, name its model in GEOAI_MODEL.",
                    address=host_of(theirs.address),
                ),
                "down",
            )
        return None

    def _among(self, tags: list[str]) -> Embedded | None:
        return next((model for model in self._candidates if model.tag in tags), None)

    def _set_up(self, host: Host) -> None:
        ollama = self.running_ollama() or own_server.start(obtain_ollama(host), host)
        model = self._among(ollama.tags())
        if model is None:
            with alone(host):
                model = self._among(ollama.tags()) or self._fetch(ollama, host)
        self._model, self._ollama = model, ollama

    def _fetch(self, ollama: Ollama, host: Host) -> Embedded:
        problems: list[str] = []
        told = host
        for model in self._candidates:
            try:
                fetch_weights(model, ollama, told)
            except ModelFault as error:
                problems.append(tr("{title} could not be had ({reason}).", title=model.title, reason=str(error)[:200]))
                host.progress(Progress("setup", problems[-1]))
                told = _Preceded(host, tr("{title} is not available.", title=model.title))
            else:
                return model
        raise ModelFault(
            " ".join([*problems, tr("Check the network and the disk and try again, or choose another model.")])
        )

    def _count(self, text: str) -> int:
        path = tokenizer_path(self._model)
        return len(_tokenizer(path).encode(text).ids) if path.exists() else super()._count(text)

    def _retries(self, kind: Kind) -> int:
        """At temperature 0 the same prompt gets the same reply, so only a server that died is worth another try."""
        return 2 if kind in ("down", "server") else 0

    def _route(self) -> dict[str, Any]:
        address = self._ollama.address if self._ollama else ""
        route = ollama_route(self._model.tag, address, self.context_tokens, self._profile.timeout)
        return route if self._ollama == own_server.running else {**route, "keep_alive": "30m"}

    def _send(self, arguments: dict[str, Any], reply: Reply, host: Host) -> None:
        try:
            super()._send(arguments, reply, host)
        except (Stopped, TimeoutError, KeyboardInterrupt):
            # Ollama reads a prompt to its end even when nobody waits, and the next request would queue behind it.
            if not reply.started and self._ollama == own_server.running:
                own_server.stop()
            raise


class _Preceded(Host):
    """Keeps it in sight that this is a fallback, for as long as its download lasts."""

    def __init__(self, host: Host, reason: str) -> None:
        self.stop, self._host, self._reason = host.stop, host, reason

    def progress(self, progress: Progress) -> None:
        self._host.progress(replace(progress, text=f"{self._reason} {progress.text}"))


def _was_set_up(model: Embedded) -> bool:
    return is_stored(model) or tokenizer_path(model).exists()


@cache
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(path))
