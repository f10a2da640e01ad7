"""The report behind "Copy diagnostics". It holds no key, password, address path, layer or request."""

from __future__ import annotations

import platform
import re
from pathlib import Path

from qgis.core import Qgis, QgsSettings
from qgis.PyQt.QtCore import QT_VERSION_STR

import geoai_qgis
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.install.location import engine_state
from geoai_qgis.plugin.preferences import current_locks, current_settings
from geoai_qgis.protocol.addresses import destination
from geoai_qgis.protocol.commands.models import Diagnose
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import Settings
from geoai_qgis.protocol.text import language


def report() -> str:
    """Blocks while the engine checks itself. Its own labels are English, for whoever reads the bug report."""
    locks = current_locks()
    lines = [
        f"GeoAI Chat {geoai_qgis.__version__}, language {language()}",
        f"QGIS {Qgis.version()}, Qt {QT_VERSION_STR}, Python {platform.python_version()}, {platform.platform()}",
        f"Engine: {engine_state()}",
        f"Proxy: {QgsSettings().value('proxy/proxyEnabled', False, type=bool)}",
        f"Locked: endpoint {locks.endpoint}, privacy {bool(locks.privacy)}",
    ]
    try:
        settings = current_settings()
        lines += _settings_lines(settings)
        lines.append(shared_client().call(Diagnose(settings)).text)
    except GeoAIError as error:
        lines.append(f"[!!] {error}")
    # The home folder's name is usually the user's.
    return re.sub(re.escape(str(Path.home())) + r"(?![\w-])", "~", "\n".join(lines))


def _settings_lines(settings: Settings) -> list[str]:
    profile = settings.profile
    return [
        f"Model: {profile.model} at {destination(profile)[0]}, stored key {bool(profile.auth_id)}, "
        f"may write code {profile.writes_code}, timeout {profile.timeout:g} s",
        f"Mode {settings.mode}, privacy {settings.privacy}, cache {settings.use_cache}, "
        f"reviews {settings.review_prompt}/{settings.review_program}, "
        f"tile providers {len(settings.tile_providers)}, {settings.limits}",
    ]
