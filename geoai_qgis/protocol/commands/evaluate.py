"""Testing a model on the sample town."""

from __future__ import annotations

from dataclasses import dataclass, field

from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.settings import Settings


@dataclass(frozen=True)
class ModelScore:
    summary: str  # a few translated lines of plain text
    right: int
    total: int
    report_path: str  # an HTML page with a chart and every request


@dataclass(frozen=True)
class EvaluateModel(Command[ModelScore]):
    """Run the short suite with `settings.profile`. Each request is announced through `Host.progress`."""

    settings: Settings
    key: str = field(default="", repr=False)
