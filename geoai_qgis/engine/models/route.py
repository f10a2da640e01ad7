"""How a profile becomes litellm's model name, address and key."""

from __future__ import annotations

import os
import re
from typing import Any

from geoai_qgis.engine.models.client import load_litellm
from geoai_qgis.engine.models.faults import ModelFault, fault
from geoai_qgis.protocol.addresses import HOSTED, address_of, provider_of
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr

OLLAMA_WINDOW = 16_384
#: Times the timeout. Ollama is silent while it reads a prompt, and two cores read about 25 tokens a second.
OLLAMA_PATIENCE = 5
#: The OpenAI client insists on a key. Given none, it would send OPENAI_API_KEY to whatever the address is.
NO_KEY = "none"


def key_for(profile: ModelProfile, given: str) -> str:
    """The key given, else `GEOAI_API_KEY`, else the provider's usual variable if the address is its usual one."""
    provider = provider_of(profile)
    if provider == "local":
        return ""
    usual = [f"{provider.upper()}_API_KEY", *(["GOOGLE_API_KEY"] if provider == "gemini" else [])]
    names = ["GEOAI_API_KEY", *([] if profile.api_base and provider in HOSTED else usual)]
    return (given or next((os.environ[name] for name in names if os.environ.get(name)), "")).strip()


def check_access(profile: ModelProfile, key: str) -> None:
    """Refuse what cannot work before anything is sent."""
    address = address_of(profile)
    if not re.fullmatch(r"[!-~]*", key):
        raise ModelFault(tr("The API key holds a space or an unusual character. Copy it again."), "wrong_key")
    if address and not re.fullmatch(r"https?://(\S+@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?", address):
        raise ModelFault(tr("The model's address is not a web address. Write it like http://localhost:1234/v1."))
    if not key and not address and provider_of(profile) in HOSTED:
        raise fault("no_key", profile)


def route(profile: ModelProfile, key: str, window: int) -> dict[str, Any]:
    provider, address, name = provider_of(profile), address_of(profile), profile.model
    if not name.rpartition("/")[2]:
        raise ModelFault(tr("No model is chosen. Choose one in the GeoAI Chat options."), "unknown_model")
    if provider == "ollama":
        return {**ollama_route(name.partition("/")[2], address, window, profile.timeout), "api_key": key or None}
    if provider and "/" not in name:
        name = f"{provider}/{name}"
    elif address and provider not in HOSTED and provider not in load_litellm().provider_list:
        name = f"openai/{name}"  # as the server lists it, such as Qwen/Qwen3-8B
    needs_placeholder = address and name.partition("/")[0] in HOSTED
    key = key or (NO_KEY if needs_placeholder else "")
    return {"model": name, "api_base": address or None, "api_key": key or None, "timeout": profile.timeout}


def ollama_route(name: str, address: str, window: int, timeout: float) -> dict[str, Any]:
    """Always `ollama_chat/`, since litellm's `ollama/` flattens the messages."""
    return {
        "model": f"ollama_chat/{name}",
        "api_base": address,
        "timeout": timeout * OLLAMA_PATIENCE,
        "num_ctx": window,
        "repeat_penalty": 1.0,  # Ollama's default punishes the names and brackets that a plan must repeat
        "extra_body": {"truncate": False},  # an error, not a silent cut, should our count be too low
    }
