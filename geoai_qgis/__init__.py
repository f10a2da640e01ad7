"""GeoAI Chat: a QGIS plugin, a Python library and a command line.

QGIS imports this module at its start, on Python 3.9 and with no GeoPandas, so every public name loads on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from geoai_qgis.engine.context.descriptors import ADescriptor, PublicDescriptor
    from geoai_qgis.engine.frame.configuration import configure, reset_cache
    from geoai_qgis.engine.frame.frame import GeoDataFrameAI
    from geoai_qgis.engine.frame.reading import read_file, read_parquet, read_postgis
    from geoai_qgis.engine.frame.result import Result
    from geoai_qgis.engine.frame.session import AnswerFailed, UnclearRequest
    from geoai_qgis.engine.sample import write_town
    from geoai_qgis.protocol.errors import GeoAIError

__version__ = "0.1.0"

__all__ = [
    "ADescriptor",
    "AnswerFailed",
    "GeoAIError",
    "GeoDataFrameAI",
    "PublicDescriptor",
    "Result",
    "UnclearRequest",
    "configure",
    "read_file",
    "read_parquet",
    "read_postgis",
    "reset_cache",
    "write_town",
]

_MODULES = {
    "engine.context.descriptors": ("ADescriptor", "PublicDescriptor"),
    "engine.frame.configuration": ("configure", "reset_cache"),
    "engine.frame.frame": ("GeoDataFrameAI",),
    "engine.frame.reading": ("read_file", "read_parquet", "read_postgis"),
    "engine.frame.result": ("Result",),
    "engine.frame.session": ("AnswerFailed", "UnclearRequest"),
    "engine.sample": ("write_town",),
    "protocol.errors": ("GeoAIError",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls."""
    from geoai_qgis.plugin.plugin import GeoAIPlugin

    return GeoAIPlugin(iface)
