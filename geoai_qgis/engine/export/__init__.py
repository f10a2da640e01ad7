"""An answer as code that outlives the conversation."""

from geoai_qgis.engine.export.injection import inject
from geoai_qgis.engine.export.qgis_scripts import console_script, processing_script
from geoai_qgis.engine.export.standalone import standalone_script

__all__ = ["console_script", "inject", "processing_script", "standalone_script"]
