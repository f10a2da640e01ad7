"""Invalid polygons, repaired before code can trip over them or drop them."""

from __future__ import annotations

import ast
import re

import geopandas as gpd

from geoai_qgis.operations.account import note
from geoai_qgis.operations.geometries import made_valid, report_repairs
from geoai_qgis.protocol.text import trn
from geoai_qgis.worker.guards.atlas import geometries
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


def check_validity(name: str, layer: gpd.GeoDataFrame, *, repair: bool) -> None:
    """Count a layer's invalid polygons, and `repair` them in place. They stay polygons, and every row stays."""
    shapes, broken = made_valid(geometries(layer))
    if count := len(broken):
        if repair:
            layer[layer.active_geometry_name] = gpd.array.from_shapely(shapes, crs=layer.crs)
            report_repairs(shapes[broken], name)
        else:
            message = trn(
                "{count} invalid geometry of {layer} was left for the code to examine.",
                "{count} invalid geometries of {layer} were left for the code to examine.",
                count,
                layer=name,
            )
            note("invalid", message)
