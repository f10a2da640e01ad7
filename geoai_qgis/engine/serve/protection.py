"""Serves `protocol.commands.protection`."""

from __future__ import annotations

from geoai_qgis.engine.run import protection
from geoai_qgis.protocol.commands.protection import ObserveProtection

HANDLERS = {ObserveProtection: lambda command, host: protection(host)}
