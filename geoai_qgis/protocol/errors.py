"""The errors that users see."""

from __future__ import annotations

from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.text import tr


class GeoAIError(Exception):
    """A fault whose translated message names the cause and the way out."""


class Stopped(GeoAIError):
    """The user pressed Stop, or declined at a review stage."""


def unwritable_home(error: OSError) -> GeoAIError:
    return GeoAIError(
        tr(
            "{folder} cannot be written ({reason}). Set GEOAI_HOME to one that can.",
            folder=home(),
            reason=error.strerror,
        )
    )
