"""The editor of the user's own operations."""

from geoai_qgis.plugin.gui.operations.dialog import open_operations

__all__ = ["open_operations"]
