"""GeoAI in the Processing toolbox. QGIS loads this as it starts, so whatever a run needs is imported by the run."""

from geoai_qgis.plugin.processing.provider import Provider

__all__ = ["Provider"]
