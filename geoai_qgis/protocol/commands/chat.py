"""Asking and rerunning. The engine keeps no conversation: each command brings its own history."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from geoai_qgis.protocol.answers import Answer, Program
from geoai_qgis.protocol.commands.base import Command, Done
from geoai_qgis.protocol.layers import LayerSpec, Project
from geoai_qgis.protocol.settings import Settings


@dataclass(frozen=True)
class Ask(Command[Answer]):
    request: str
    layers: tuple[LayerSpec, ...]
    project: Project
    settings: Settings
    history: tuple[Answer, ...] = ()
    key: str = field(default="", repr=False)
    again: bool = False  # pass over the cached answer


@dataclass(frozen=True)
class Run(Command[Answer]):
    """Run a program with no model. `layers` pairs with `program.inputs`, in order.

    It is shown for review first if `settings.review_program` is on.
    """

    program: Program
    layers: tuple[LayerSpec, ...]
    project: Project
    settings: Settings
    constants: dict[str, Any] = field(default_factory=dict)
    request: str = ""


@dataclass(frozen=True)
class Ready:
    """The protection that the worker's self-test observed."""

    confined: bool
    summary: str


@dataclass(frozen=True)
class WarmUp(Command[Ready]):
    """Start a worker and load the model's client ahead of the first request. It downloads nothing."""

    settings: Settings


@dataclass(frozen=True)
class AddExample(Command[Done]):
    """Keep an answer as a worked example for later requests. `layers` holds at least those that it reads."""

    answer: Answer
    layers: tuple[LayerSpec, ...]
    history: tuple[Answer, ...] = ()  # the answers before it; a follow-up's request means little alone


@dataclass(frozen=True)
class ClearCache(Command[Done]):
    """Forget every cached answer."""
