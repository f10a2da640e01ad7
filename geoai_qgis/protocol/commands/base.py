"""The common shape of commands."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

R = TypeVar("R")


class Command(Generic[R]):
    """A frozen dataclass that the engine answers with an `R`, itself a frozen dataclass."""


@dataclass(frozen=True)
class Done:
    """The result of a command that has nothing to say."""
