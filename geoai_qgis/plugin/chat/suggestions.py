"""Example requests that make sense for the layers in use. They read no features, so they cost nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Optional

from geoai_qgis.plugin.layers import Entry
from geoai_qgis.protocol.layers import Geometry
from geoai_qgis.protocol.text import tr


def suggestions(layers: Sequence[Entry]) -> list[str]:
    def first(geometry: Geometry) -> Optional[Entry]:
        return next((layer for layer in layers if layer.geometry == geometry), None)

    points, lines, polygons = first("point"), first("line"), first("polygon")
    found = []
    if points and (near := lines or polygons):
        found.append(tr("Select {layer} within 200 m of {other}", layer=points.title, other=near.title))
    if points and polygons:
        found.append(tr("Count {layer} in each of the {other}", layer=points.title, other=polygons.title))
    if thin := lines or points:
        found.append(tr("Buffer {layer} by 100 m", layer=thin.title))
    if polygons:
        found.append(tr("Add the area in hectares to {layer}", layer=polygons.title))
    if layers:
        found.append(tr("Which fields of {layer} have blanks?", layer=layers[0].title))
    return found[:4]
