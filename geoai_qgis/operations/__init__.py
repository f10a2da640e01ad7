"""The catalogue of operations. Compiled plans call these functions as `ops.<name>`."""

from geoai_qgis.operations.charts import bar_chart, histogram
from geoai_qgis.operations.fields import calculate, drop_fields, measure, rename_field
from geoai_qgis.operations.files import export
from geoai_qgis.operations.joins import join, merge, spatial_join
from geoai_qgis.operations.overlays import clip, dissolve, erase, intersect, symmetric_difference, union
from geoai_qgis.operations.proximity import buffer, near, nearest, rings
from geoai_qgis.operations.registry import step
from geoai_qgis.operations.reshaping import (
    bounding_box,
    centroids,
    convex_hull,
    explode,
    points,
    repair,
    reproject,
    simplify,
)
from geoai_qgis.operations.selecting import (
    by_location,
    by_validity,
    copy,
    filter,
    find_duplicates,
    remove_duplicates,
    top,
)
from geoai_qgis.operations.standalone import source_of
from geoai_qgis.operations.statistics import describe, group, summarize
from geoai_qgis.operations.tessellation import grid, voronoi
from geoai_qgis.operations.units import metres
from geoai_qgis.operations.zones import area_weighted_sum, count_in, summarize_in

__all__ = [
    "area_weighted_sum", "bar_chart", "bounding_box", "buffer", "by_location", "by_validity", "calculate", "centroids",
    "clip", "convex_hull", "copy", "count_in", "describe", "dissolve", "drop_fields", "erase", "explode", "export",
    "filter", "find_duplicates", "grid", "group", "histogram", "intersect", "join", "measure", "merge", "metres",
    "near", "nearest", "points", "remove_duplicates", "rename_field", "repair", "reproject", "rings", "simplify",
    "source_of", "spatial_join", "step", "summarize", "summarize_in", "symmetric_difference", "top", "union", "voronoi",
]  # fmt: skip
