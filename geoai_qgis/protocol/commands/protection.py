"""Asking what the sandbox really blocks on this machine."""

from __future__ import annotations

from dataclasses import dataclass

from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.jobs import Protection


@dataclass(frozen=True)
class ObserveProtection(Command[Protection]):
    """Have a worker test its own confinement."""
