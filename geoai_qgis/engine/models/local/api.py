"""Ollama's own interface, for everything but the chat itself."""

from __future__ import annotations

import json
import urllib.error
import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from typing import Any

from geoai_qgis.engine.models.faults import ModelFault
from geoai_qgis.protocol.addresses import is_loopback

PATIENCE = 3600.0  # seconds of silence while Ollama converts a model; Stop does not wait for it


@dataclass(frozen=True)
class Ollama:
    """Methods raise `ModelFault` with Ollama's own words, for the caller to put in context."""

    address: str

    def is_running(self) -> bool:
        try:
            return any("version" in line for line in self._lines("version", timeout=3))
        except ModelFault:
            return False

    def tags(self) -> list[str]:
        return [model["name"] for line in self._lines("tags", timeout=30) for model in line.get("models") or ()]

    def pull(self, tag: str) -> Iterator[dict[str, Any]]:
        return self._lines("pull", {"model": tag})

    def create(self, tag: str, **recipe: Any) -> Iterator[dict[str, Any]]:
        return self._lines("create", {"model": tag, **recipe})

    def load(self, tag: str, window: int) -> None:
        list(self._lines("generate", {"model": tag, "options": {"num_ctx": window}}))

    def upload(self, digest: str, size: int, pieces: Iterable[bytes]) -> None:
        with self._open(f"blobs/{digest}", pieces, {"Content-Length": str(size)}, PATIENCE):
            pass

    def has_blob(self, digest: str) -> bool:
        try:
            with self._open(f"blobs/{digest}", None, {}, 30, method="HEAD"):
                return True
        except ModelFault:
            return False

    def _lines(self, path: str, body: Any = None, timeout: float = PATIENCE) -> Iterator[dict[str, Any]]:
        data = json.dumps(body).encode() if body else None
        with self._open(path, data, {"Content-Type": "application/json"}, timeout) as response:
            for line in map(json.loads, response):
                if "error" in line:
                    raise ModelFault(str(line["error"]))
                yield line

    @contextmanager
    def _open(
        self, path: str, data: Any, headers: dict[str, str], timeout: float, method: str | None = None
    ) -> Iterator[HTTPResponse]:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_loopback(self.address) else None))
        try:
            request = urllib.request.Request(f"{self.address}/api/{path}", data, headers, method=method)
            with opener.open(request, timeout=timeout) as response:
                yield response
        except urllib.error.HTTPError as error:
            with error:
                raise ModelFault(error.read(400).decode(errors="replace") or str(error)) from None
        except (OSError, HTTPException, ValueError) as error:
            raise ModelFault(str(error)) from None
