"""Guards that watch running code for the mistakes which give a plausible but wrong map."""

from geoai_qgis.worker.guards.watch import preload, watching

__all__ = ["preload", "watching"]
