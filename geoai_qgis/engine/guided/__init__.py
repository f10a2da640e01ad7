from geoai_qgis.engine.guided.form import GuidedForm
from geoai_qgis.engine.guided.reading import Reading
from geoai_qgis.engine.guided.rewording import reworded
from geoai_qgis.engine.guided.translation import is_foreign

__all__ = ["GuidedForm", "Reading", "is_foreign", "reworded"]
