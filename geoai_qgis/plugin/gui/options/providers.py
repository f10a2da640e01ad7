"""The kinds of endpoint that the options offer, and how each spells a profile's model."""

from __future__ import annotations

from dataclasses import dataclass

from geoai_qgis.protocol.addresses import provider_of
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import mark


@dataclass(frozen=True)
class Provider:
    id: str
    title: str
    prefix: str = ""  # litellm's, which the user need not type
    example: str = ""  # of a model's name
    address: str = ""  # an example; empty: it takes none
    needs_address: bool = False
    takes_key: bool = True


PROVIDERS = (
    Provider("local", mark("On this computer"), takes_key=False),
    Provider("ollama", mark("A model in my Ollama"), "ollama_chat/", "qwen3:8b", "http://localhost:11434"),
    Provider("openai", "OpenAI", "openai/", "gpt-5"),
    Provider("anthropic", "Anthropic", "anthropic/", "claude-sonnet-4-5"),
    Provider("gemini", "Google Gemini", "gemini/", "gemini-2.5-flash"),
    Provider("azure", "Azure OpenAI", "azure/", "my-deployment", "https://my-resource.openai.azure.com", True),
    Provider("openrouter", "OpenRouter", "openrouter/", "openai/gpt-5"),
    Provider("compatible", mark("An OpenAI-compatible address"), "openai/", "", "http://localhost:1234/v1", True),
    Provider("litellm", mark("Any litellm name"), "", "mistral/mistral-large-latest", "https://…"),
)
BY_ID = {provider.id: provider for provider in PROVIDERS}


def split(profile: ModelProfile) -> tuple[Provider, str]:
    """The provider to show for a profile, and its model's name as that provider spells it."""
    name = provider_of(profile)
    provider = BY_ID.get("compatible" if name == "openai" and profile.api_base else name)
    if provider and profile.model.startswith(provider.prefix) and (provider.address or not profile.api_base):
        return provider, profile.model.removeprefix(provider.prefix)
    return BY_ID["litellm"], profile.model


def join(provider: Provider, name: str) -> str:
    # OpenRouter's own names, and a compatible server's, may begin with a prefix of their own.
    repeated = provider.id not in ("openrouter", "compatible") and name.startswith(provider.prefix)
    return name if repeated else provider.prefix + name
