"""Plans: the catalogue, the form that a model writes them in, their validation and what they compile to."""

from geoai_qgis.engine.plans.actions import map_actions
from geoai_qgis.engine.plans.catalogue import catalogue_text, load_catalogue
from geoai_qgis.engine.plans.compiler import compile_plan
from geoai_qgis.engine.plans.pushdown import needs
from geoai_qgis.engine.plans.schema import plan_schema, read_plan, write_plan
from geoai_qgis.engine.plans.validator import shape_of, validate

__all__ = [
    "catalogue_text",
    "compile_plan",
    "load_catalogue",
    "map_actions",
    "needs",
    "plan_schema",
    "read_plan",
    "shape_of",
    "validate",
    "write_plan",
]
