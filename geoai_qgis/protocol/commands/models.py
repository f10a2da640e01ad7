"""Choosing, setting up and checking a model."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.settings import ModelProfile, Settings


@dataclass(frozen=True)
class ModelNames:
    names: tuple[str, ...]  # each can be a profile's `model`


@dataclass(frozen=True)
class ModelStatus:
    ready: bool  # it can be asked with no download
    text: str  # what was found, or what would be downloaded and how large it is


@dataclass(frozen=True)
class Check:
    name: str  # for programs; it is never translated
    title: str
    status: Literal["ok", "warning", "problem"]
    text: str


@dataclass(frozen=True)
class Diagnosis:
    checks: tuple[Check, ...]

    @property
    def text(self) -> str:
        signs = {"ok": "ok", "warning": "??", "problem": "!!"}
        return "\n".join(f"[{signs[check.status]}] {check.title}: {check.text}" for check in self.checks)


@dataclass(frozen=True)
class ListModels(Command[ModelNames]):
    profile: ModelProfile
    key: str = field(default="", repr=False)


@dataclass(frozen=True)
class FindModel(Command[ModelStatus]):
    """Is there anything to download for this model? It starts nothing and contacts no provider."""

    profile: ModelProfile


@dataclass(frozen=True)
class TryModel(Command[ModelStatus]):
    """Set the model up if it is an embedded one, and send it one short prompt that holds no data."""

    profile: ModelProfile
    key: str = field(default="", repr=False)


@dataclass(frozen=True)
class Diagnose(Command[Diagnosis]):
    """What `geoai-qgis doctor` prints."""

    settings: Settings
