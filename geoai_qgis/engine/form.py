"""How a request is put to a model, and how its reply is read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from geoai_qgis.protocol.answers import Finding, Relation
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.plans import Plan
from geoai_qgis.protocol.text import in_english


class Rejected(GeoAIError):
    """An answer that cannot run. `advice` goes back to the model: English, with no value from the data."""

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.advice = advice or in_english(message)


class Unclear(GeoAIError):
    """The request cannot be answered as it stands; the message is the question or the reason."""


@dataclass(frozen=True)
class Prompt:
    messages: tuple[dict[str, str], ...]
    schema: dict[str, Any] | None = None
    max_tokens: int | None = None
    partial: bool = False  # a reply that is empty or cut off at `max_tokens` is no fault

    def without_examples(self) -> Prompt:
        *before, request = self.messages
        return replace(self, messages=(*(message for message in before if message["role"] == "system"), request))


#: Puts a prompt to the model, and gives the reply.
Ask = Callable[[Prompt], str]


@dataclass(frozen=True)
class Attempt:
    """A reply that did not do, and why, in words that the privacy level allows."""

    reply: str
    advice: str


@dataclass(frozen=True)
class Draft:
    """A reply once read: a whole plan or whole code, starting from the input layers."""

    answer: Plan | str
    relation: Relation | None = "new"  # None: the reply does not say
    findings: tuple[Finding, ...] = ()  # what the form itself has to say of the answer
    tentative: bool = False  # the wording allows another plan, so an empty result speaks against this one


class Form(Protocol):
    def prompt(self, attempts: Sequence[Attempt]) -> Prompt | None:
        """The next thing to send, or None when nothing is left to try. May raise `Unclear`."""

    def read(self, reply: str) -> Draft:
        """Raises `Rejected` or `Unclear`."""
