"""Keeping an answer as code. None of these runs the code."""

from __future__ import annotations

from dataclasses import dataclass, field

from geoai_qgis.protocol.answers import Answer, Output, Program
from geoai_qgis.protocol.commands.base import Command


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class ProcessingScript(Command[Text]):
    answer: Answer
    name: str
    history: tuple[Answer, ...] = ()
    fields: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of each layer, by its Python name


@dataclass(frozen=True)
class ConsoleScript(Command[Text]):
    answer: Answer


@dataclass(frozen=True)
class StandaloneScript(Command[Text]):
    answer: Answer


@dataclass(frozen=True)
class Inject(Command[Text]):
    """Gives the lines that call the function."""

    program: Program
    name: str
    request: str
    path: str


@dataclass(frozen=True)
class Compare(Command[Text]):
    """Gives the first difference between the outputs, pair by pair, in words; nothing if they are the same."""

    expected: tuple[Output, ...]
    actual: tuple[Output, ...]
