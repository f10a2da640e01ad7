"""Example requests that make sense for the layers in use. They read no features, so they cost nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence

from qgis.core import QgsVectorLayer

from geoai_qgis.plugin.layers.outline import geometry_of, quick_count
from geoai_qgis.protocol.text import tr


def suggestions(layers: Sequence[QgsVectorLayer]) -> list[str]:
    def of(geometry: str) -> list[QgsVectorLayer]:
        return [layer for layer in layers if geometry_of(layer.wkbType()) == geometry]

    points, lines = (next((layer.name() for layer in of(kind)), "") for kind in ("point", "line"))
    # Districts and wards come a few to a layer, buildings and parcels by the thousand.
    by_size = sorted(of("polygon")[:20], key=lambda layer: count if (count := quick_count(layer)) > 2 else math.inf)
    areas = by_size[0].name() if by_size else ""
    found = []
    if points and (lines or areas):
        found.append(tr("Select {layer} within 200 m of {other}", layer=points, other=lines or areas))
    if points and areas:
        found.append(tr("Count {layer} in each of the {other}", layer=points, other=areas))
    if lines or points:
        found.append(tr("Buffer {layer} by 100 m", layer=lines or points))
    if areas:
        found.append(tr("Add the area in hectares to {layer}", layer=areas))
    if layers:
        found.append(tr("Which fields of {layer} have blanks?", layer=layers[0].name()))
    return found[:4]
