"""The engine's private Python environment: finding, installing and removing it."""

from geoai_qgis.plugin.install.environment import engine_environment
from geoai_qgis.plugin.install.location import engine_python

__all__ = ["engine_environment", "engine_python"]
