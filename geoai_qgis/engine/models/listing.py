"""The models that an endpoint offers."""

from __future__ import annotations

from typing import Any

import httpx

from geoai_qgis.engine.models.faults import ModelFault, explain
from geoai_qgis.engine.models.route import check_access, key_for
from geoai_qgis.protocol.addresses import HOSTED, address_of, is_loopback, provider_of
from geoai_qgis.protocol.local_models import embedded_list
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr

TIMEOUT = 15.0
_ROOTS = {"openai": "/v1", "anthropic": "", "gemini": "/v1beta", "openrouter": "/api/v1"}
_PATHS = {"ollama": "/api/tags", "anthropic": "/v1/models?limit=1000", "gemini": "/models?pageSize=1000"}


class NoList(ModelFault):
    """The endpoint publishes no list, which says nothing against its models."""

    def __init__(self) -> None:
        super().__init__(tr("This endpoint does not list its models. Type the name of the model or deployment."))


def list_models(profile: ModelProfile, key: str = "") -> tuple[str, ...]:
    """Names as a profile takes them, with the provider's prefix."""
    provider, key = provider_of(profile), key_for(profile, key)
    if provider == "local":
        return ("local", *(f"local:{model.name}" for model in embedded_list().models))
    check_access(profile, key)
    root = address_of(profile) or (f"https://{HOSTED[provider]}{_ROOTS[provider]}" if provider in HOSTED else "")
    if not root or provider == "azure":
        raise NoList
    try:
        response = httpx.get(
            root + _PATHS.get(provider, "/models"),
            headers=_headers(provider, key),
            timeout=TIMEOUT,
            trust_env=not (is_loopback(root) and root.startswith("http:")),
        )
        if response.status_code not in (404, 405, 501):
            response.raise_for_status()
    except httpx.HTTPError as error:
        problem = explain(error, profile, key)
    else:
        prefix = "ollama_chat" if provider == "ollama" else provider
        return tuple(f"{prefix}/{name}" for name in _names(response))
    raise problem


def _headers(provider: str, key: str) -> dict[str, str]:
    if provider == "anthropic":
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}
    if provider == "gemini":
        return {"x-goog-api-key": key}
    return {"Authorization": f"Bearer {key}"} if key else {}


def _names(response: httpx.Response) -> list[str]:
    try:
        body = response.json()
        entries: list[dict[str, Any]] = body["data"] if "data" in body else body["models"]
        return sorted(
            entry.get("id") or entry["name"].removeprefix("models/")
            for entry in entries
            if "generateContent" in entry.get("supportedGenerationMethods", ["generateContent"])
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise NoList from None
