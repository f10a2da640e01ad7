"""From a profile to a model."""

from __future__ import annotations

from contextlib import suppress

from geoai_qgis.engine.models.client import load_litellm
from geoai_qgis.engine.models.local.model import LocalModel
from geoai_qgis.engine.models.model import Model
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import ModelProfile


def open_model(profile: ModelProfile, key: str = "") -> Model:
    """Imports nothing heavy and starts nothing, so that a cached answer pays for neither."""
    return LocalModel(profile) if profile.embedded else Model(profile, key)


def warm_up(profile: ModelProfile) -> None:
    """Get ready for the first request, with no download. A fault is left for that request to report."""
    load_litellm()
    with suppress(GeoAIError):
        open_model(profile).warm_up()
