"""Areas of buffers added up, so that ground where they overlap counts more than once."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import shapely
from geopandas.array import GeometryArray

from geoai_qgis.operations.pairs import SLIVER
from geoai_qgis.operations.projection import unit_metres
from geoai_qgis.operations.units import AREAS
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import geometries
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene

_MOST_BUFFERS = 1000


class Overlaps:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._measured: deque[tuple[Site, np.ndarray, float]] = deque(maxlen=4)
        if "buffer" in scene.source.words:
            patches.after(GeometryArray, "area", self._area_taken)

    def _area_taken(self, site: Site, areas: np.ndarray, shapes: GeometryArray) -> None:
        if len(shapes) > 1 and shapes.crs and shapes.crs.is_projected:
            square_metres = np.nansum(areas) * unit_metres(shapes.crs) ** 2
            self._measured.append((site, geometries(shapes)[:_MOST_BUFFERS], square_metres))

    def conclude(self, parts: Sequence[Any]) -> None:
        numbers = np.array([part for part in parts if isinstance(part, Real) and part], dtype=float)
        for site, shapes, square_metres in self._measured:
            returned = any(np.isclose(numbers, square_metres / unit, rtol=0.005).any() for unit in AREAS.values())
            if returned and shapely.union_all(shapes).area < (1 - SLIVER) * np.nansum(shapely.area(shapes)):
                message = tr("The total counts overlapping areas more than once.")
                advice = "these polygons overlap, so the sum of their areas is too large. Measure their union_all()."
                self._scene.log.doubt("overlaps_counted", site, message, advice)
