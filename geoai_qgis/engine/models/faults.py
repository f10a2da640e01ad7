"""What went wrong in a model call, whether it may pass, and what the user can do."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

from geoai_qgis.protocol.addresses import address_of, host_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.text import mark, tr

Kind = Literal[
    "no_key", "wrong_key", "forbidden", "unknown_model", "unknown_provider", "down", "certificate", "busy", "credit",
    "server", "stall", "cut_off", "oversize", "empty", "too_long", "refused", "setup",
]  # fmt: skip

_MESSAGES: dict[Kind, str] = {
    "no_key": mark("{model} needs an API key. Enter one in the GeoAI Chat options, or set GEOAI_API_KEY."),
    "wrong_key": mark(
        "{where} did not accept the API key. Enter a valid one in the GeoAI Chat options, or in GEOAI_API_KEY."
    ),
    "forbidden": mark(
        "{where} does not allow the use of {model}. Check the API key's rights, or choose another model."
    ),
    "unknown_model": mark(
        "{where} does not know the model {model}. Check the model's name and the address in the GeoAI Chat options, "
        "or in GEOAI_MODEL and GEOAI_API_BASE."
    ),
    "unknown_provider": mark(
        "The model name {model} does not say which provider it is from. Write it as provider/model, such as "
        "openai/gpt-5, or give the address of an OpenAI-compatible server."
    ),
    "down": mark(
        "Could not connect to {where}. Check that the server is running, and check its address, "
        "the network and the proxy."
    ),
    "certificate": mark(
        "The certificate of {where} is not trusted. If your organisation has its own certificate authority, add it in "
        "QGIS under Settings > Options > Authentication > Manage Certificates and restart QGIS, "
        "or name its file in SSL_CERT_FILE."
    ),
    "busy": mark("{where} is limiting the rate of requests. Wait a little and ask again, or choose another model."),
    "credit": mark("The account at {where} is out of credit or quota. Top it up, or choose another model."),
    "server": mark("The server at {where} has a fault. Try again later, or choose another model."),
    "stall": mark(
        "{where} timed out: it sent nothing for {seconds:g} s. Try again, or raise the model's timeout in the "
        "GeoAI Chat options."
    ),
    "cut_off": mark(
        "The reply of {model} was cut off at its token limit. Ask for less at a time, or choose a model that allows "
        "longer replies."
    ),
    "oversize": mark("The reply of {model} is too long to be an answer. Ask again, or choose another model."),
    "empty": mark("{model} sent an empty reply. Ask again in other words, or choose another model."),
    "too_long": mark(
        "The prompt is too long for the context window of {model}. Use fewer layers, start a new chat, or choose a "
        "model with a larger window."
    ),
    "refused": mark("{where} refused the request. Check the model's settings, or choose another model."),
}
#: The providers word these in many ways, under many statuses. The first that matches decides.
_SIGNS: tuple[tuple[Kind, str], ...] = (
    ("certificate", r"certificate.verify.failed|SSLCertVerificationError"),
    ("unknown_provider", r"LLM Provider NOT provided"),
    ("too_long", r"ContextWindowExceeded|context.(length|window|size)|(prompt|input) is too long|token count.*exceeds"),
    ("credit", r"insufficient.quota|credit balance"),
    ("wrong_key", r"api.key.(not valid|invalid)|(missing|invalid|incorrect) [\w -]{0,12}api.key|missing credentials"),
    ("unknown_model", r"model.{0,80}(not.found|does not exist)|(invalid|unknown|not a valid) model"),
    ("server", r"unexpected response from Ollama"),  # an error within a reply, which litellm gives the status 400
)
_STATUSES: dict[int, Kind] = {
    401: "wrong_key", 402: "credit", 403: "forbidden", 404: "unknown_model", 408: "stall", 413: "too_long", 429: "busy",
}  # fmt: skip
_QUOTED: tuple[Kind, ...] = ("forbidden", "unknown_model", "busy", "credit", "server", "refused", "too_long")


class ModelFault(GeoAIError):
    """The model gave no usable reply."""

    def __init__(self, message: str, kind: Kind = "setup", *, said: str = "", wait: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.said = said  # the server's own words, less any key
        self.wait = wait  # seconds, where the server named them


def fault(kind: Kind, profile: ModelProfile, said: str = "", wait: float | None = None) -> ModelFault:
    where = host_of(address_of(profile)) or profile.model.partition("/")[0]
    message = tr(_MESSAGES[kind], model=profile.model, where=where, seconds=profile.timeout)
    if wait:
        message += " " + tr("It asked for a pause of {seconds:.0f} s.", seconds=wait)
    if said and kind in _QUOTED:
        message += " " + tr("It said: {words}", words=said[:400])
    return ModelFault(message, kind, said=said, wait=wait)


def explain(error: Exception, profile: ModelProfile, key: str) -> ModelFault:
    """The fault behind an exception of litellm or httpx. Raise it `from None`: the original may quote the key."""
    causes = list(_causes(error))
    words = " ".join(f"{type(cause).__name__}: {cause}" for cause in causes)
    status = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", 500)
    kind = next((kind for kind, sign in _SIGNS if re.search(sign, words, re.IGNORECASE)), None)
    if kind is None and re.search(r"\b(Client)?(Connect|Connector\w*|Proxy)(Error|Timeout)\b|ConnectionRefused", words):
        kind = "down"
    if kind is None and isinstance(error, TimeoutError):
        kind = "stall"
    kind = kind or _STATUSES.get(status, "server" if status >= 500 else "refused")
    if kind == "wrong_key" and not key:
        kind = "no_key"
    said = re.sub(r"^(litellm\.\w+: |\w+(Error|Exception):? (- )?)+", "", str(error).split("\nTraceback")[0])
    return fault(kind, profile, without_secrets(" ".join(said.split()), key), _retry_after(causes))


def without_secrets(text: str, key: str) -> str:
    """`text` less the key, the keys in the environment, and the passwords in URLs."""
    named = (value for name, value in os.environ.items() if re.search("(KEY|TOKEN|SECRET|PASSWORD)$", name))
    for secret in (key, *named):
        if len(secret) >= 8:  # shorter ones are placeholders such as "none", and would match plain words
            text = text.replace(secret, "***")
    return re.sub(r"(?<=://)[^/\s@]+@", "***@", text)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(12):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(causes: list[BaseException]) -> float | None:
    for cause in causes:
        value = getattr(getattr(cause, "response", None), "headers", {}).get("retry-after")
        if value:
            with suppress(ValueError):
                return max(0.0, float(value))
            with suppress(ValueError):
                return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
