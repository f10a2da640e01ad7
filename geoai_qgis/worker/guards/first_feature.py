"""The first feature of a layer, taken for the whole layer."""

from __future__ import annotations

import ast
import re
from typing import Any

import geopandas as gpd
import shapely
from geopandas.array import GeometryArray
from shapely.geometry.base import BaseGeometry

from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.combining import BINARY, layers_followed
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene
from geoai_qgis.worker.guards.source import SORTS

_FIRST_WANTED = re.compile(r"\b(first|1st|erste|premi|primer)", re.I)


class FirstFeature:
    """Code may well read the first feature for its type or its UTM zone. It is doubted once others are tested on it."""

    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._taken: list[tuple[BaseGeometry, Site, str]] = []
        self._ends = {
            (node.end_lineno, node.end_col_offset)
            for node in scene.source.nodes
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and node.slice.value == 0
        }
        if not self._ends or _FIRST_WANTED.search(scene.request) or SORTS & scene.source.words:
            return
        patches.after(GeometryArray, "__getitem__", self._picked)
        patches.after(BaseGeometry, "buffer", self._buffered)
        for owner in (GeometryArray, BaseGeometry, shapely):
            for name in BINARY:
                patches.after(owner, name, self._used)
        for module in (gpd, gpd.tools):
            patches.after(module, "clip", self._used)

    def _picked(self, site: Site, shape: Any, shapes: GeometryArray, _: Any) -> None:
        if not isinstance(shape, BaseGeometry) or len(shapes) < 2 or site.end() not in self._ends:
            return
        place = self._scene.atlas.locate(shapes)
        for name in layers_followed(self._scene, shapes, place) if place else ():
            if len(self._scene.layers[name]) == len(shapes):
                self._taken.append((shape, site, name))

    def _buffered(self, _: Site, zone: BaseGeometry, shape: BaseGeometry, *__: Any, **___: Any) -> None:
        self._taken += [(zone, site, name) for first, site, name in self._taken if first is shape]

    def _used(self, _: Site, __: Any, *args: Any, **kwargs: Any) -> None:
        for first, site, name in self._taken:
            if any(operand is first for operand in (*args, *kwargs.values())):
                message = tr("Only the first feature of {layer} is used.", layer=name)
                advice = "this takes only the first of the layer's features. Use union_all() for all of them."
                self._scene.log.doubt("first_feature", site, message, advice)
