"""Ground: what code can work out about a request before any model sees it."""

from geoai_qgis.engine.ground.grounding import Grounding, ground, read_request

__all__ = ["Grounding", "ground", "read_request"]
