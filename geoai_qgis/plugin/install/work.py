"""The installer's jobs, made on the main thread to run on another."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Optional

from geoai_qgis.plugin.client import close_shared_client
from geoai_qgis.plugin.install.environment import engine_environment
from geoai_qgis.plugin.install.installer import install_engine
from geoai_qgis.plugin.install.removal import remove_engine
from geoai_qgis.protocol.host import Host


def installation(wheels: Optional[Path] = None) -> Callable[[Host], None]:
    variables = engine_environment()  # QGIS may ask for its master password

    def work(host: Host) -> None:
        close_shared_client()  # Windows cannot replace a library that is loaded
        install_engine(variables, host, wheels)

    return work


def removal(host: Host) -> None:
    close_shared_client()
    remove_engine()
