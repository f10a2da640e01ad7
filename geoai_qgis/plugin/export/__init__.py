"""What a user can do with an answer to keep it."""

from geoai_qgis.plugin.export.actions import answer_actions

__all__ = ["answer_actions"]
