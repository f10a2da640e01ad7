"""GeoAI Chat: a QGIS plugin, a Python library and a command line."""

__version__ = "0.1.0"
