"""Invalid polygons, repaired before code can trip over them or drop them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

import geopandas as gpd
import shapely

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import geometries, spread
from geoai_qgis.worker.guards.source import Source, word_of

_TESTS = {"is_valid", "is_valid_reason", "explain_validity"}
_ABOUT_VALIDITY = re.compile(r"v[aá]lid|gültig", re.I)


def examines_validity(source: Source, request: str) -> bool:
    """Does the code look for invalid geometries, other than to drop them unasked with `layer[layer.is_valid]`?"""
    for node in source.nodes:
        if word_of(node) in _TESTS:
            parent = source.parents[node]
            while isinstance(parent, ast.BinOp):
                parent = source.parents[parent]
            is_mask = isinstance(parent, ast.Subscript) or (
                isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)
            )
            if not is_mask or word_of(node) != "is_valid" or _ABOUT_VALIDITY.search(request):
                return True
    return False


def check_validity(name: str, layer: gpd.GeoDataFrame, *, repair: bool) -> Iterator[Finding]:
    """Count a layer's invalid polygons, and `repair` them in place. They stay polygons, and every row stays."""
    shapes = geometries(layer)
    if not (shapely.get_dimensions(shapes[spread(len(shapes), 1000)]) == 2).any():
        return
    invalid = ~shapely.is_valid(shapes) & (shapely.get_dimensions(shapes) == 2)
    count = int(invalid.sum())
    if count and not repair:
        message = tr(
            "{count} invalid geometries of {layer} were left for the code to examine.", count=count, layer=name
        )
        yield Finding("invalid", "note", message)
    elif count:
        shapes = shapes.copy()
        shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure", keep_collapsed=False)
        layer[layer.active_geometry_name] = gpd.array.from_shapely(shapes, crs=layer.crs)
        message = tr("{count} invalid geometries of {layer} were repaired.", count=count, layer=name)
        yield Finding("repaired", "note", message)
        if lost := int(shapely.is_empty(shapes[invalid]).sum()):
            message = tr("{count} polygons of {layer} have no area once repaired.", count=lost, layer=name)
            yield Finding("collapsed", "doubt", message)
