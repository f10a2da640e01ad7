"""Where a model is reached, and whether that is on this machine."""

from __future__ import annotations

import ipaddress
import os
from urllib.parse import urlsplit

from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import tr

OLLAMA_PORT = 11434
HOSTED = {
    "openai": "api.openai.com",
    "anthropic": "api.anthropic.com",
    "gemini": "generativelanguage.googleapis.com",
    "openrouter": "openrouter.ai",
}
#: litellm reads these where a profile gives no address.
_ADDRESS_VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
}
_FAMILIES = {"gpt-": "openai", "claude-": "anthropic", "gemini-": "gemini"}


def provider_of(profile: ModelProfile) -> str:
    """`local`, `ollama`, another litellm prefix, or nothing for a bare name that only litellm can place."""
    if profile.embedded:
        return "local"
    prefix, slash, _ = profile.model.partition("/")
    if slash:
        return "ollama" if prefix == "ollama_chat" else prefix
    if profile.api_base:
        return "openai"
    return next((provider for start, provider in _FAMILIES.items() if prefix.startswith(start)), "")


def address_of(profile: ModelProfile) -> str:
    """The URL that requests go to; empty for a provider's own."""
    provider, address = provider_of(profile), profile.api_base.strip().rstrip("/")
    if provider in ("local", "ollama"):
        return _ollama_address(address.removesuffix("/v1") or os.environ.get("OLLAMA_HOST", "").strip())
    variables = _ADDRESS_VARIABLES.get(provider, (f"{provider.upper()}_API_BASE",))
    address = address or next((os.environ[name] for name in variables if os.environ.get(name)), "")
    if address and "://" not in address:
        address = ("http://" if is_loopback("//" + address) else "https://") + address
    return address.removesuffix("/chat/completions")


def destination(profile: ModelProfile) -> tuple[str, bool]:
    """Where this profile sends its prompts, in words, and whether they leave the machine."""
    provider, address = provider_of(profile), address_of(profile)
    if provider == "ollama" and profile.model.endswith(("-cloud", ":cloud")):
        return "ollama.com", True  # a local Ollama passes these on
    if not address:
        return HOSTED.get(provider, provider or profile.model), True
    if not is_loopback(address):
        return host_of(address), True
    if provider == "local":
        return tr("this computer"), False
    return tr("this computer ({address})", address=host_of(address)), False


def host_of(address: str) -> str:
    """The host and port alone, since a URL may hold a password or a token."""
    return address.split("://")[-1].split("/")[0].split("?")[0].rpartition("@")[2]


def is_loopback(address: str) -> bool:
    try:
        host = urlsplit(address).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _ollama_address(given: str) -> str:
    """Read `OLLAMA_HOST` as Ollama does: scheme, host and port are each optional."""
    if "://" not in given:
        given = given.rstrip("/")
        has_port = given.rpartition(":")[2].isdigit()
        given = f"http://{given}" if has_port else f"http://{given}:{OLLAMA_PORT}"
    for everywhere in ("//0.0.0.0", "//[::]"):
        given = given.replace(everywhere, "//127.0.0.1")
    return given.replace("//:", "//127.0.0.1:").rstrip("/")
