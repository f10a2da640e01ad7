"""Longitude and latitude handed to pyproj in the wrong order, which often gives finite and believable numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely.ops
from pyproj import CRS, Geod, Transformer

from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import SAMPLE, sample_points
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene


class Axes:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        if "Transformer" in scene.source.words:
            patches.after(Transformer, "transform", self._transformed)
            patches.after(shapely.ops, "transform", self._mapped)
        if "Geod" in scene.source.words:
            for name in ("inv", "fwd"):
                patches.after(Geod, name, self._measured)

    def _transformed(
        self, site: Site, _: Any, transformer: Transformer, xx: Any, yy: Any, *__: Any, **more: Any
    ) -> None:
        source = transformer.source_crs
        if source and source.is_geographic and "direction" not in more:
            self._expect_lonlat(site, *((yy, xx) if _latitude_first(source) else (xx, yy)))

    def _mapped(self, site: Site, result: Any, func: Any, geom: Any) -> None:
        transformer = getattr(func, "__self__", None)
        if isinstance(transformer, Transformer):
            self._transformed(site, None, transformer, *sample_points(geom).T)
            if transformer.target_crs and transformer.target_crs.is_geographic:
                self._expect_lonlat(site, *sample_points(result).T)

    def _measured(self, site: Site, _: Any, __: Geod, *args: Any, **___: Any) -> None:
        if len(args) > 1:
            self._expect_lonlat(site, args[0], args[1])

    def _expect_lonlat(self, site: Site, longitudes: Any, latitudes: Any) -> None:
        points = np.column_stack([np.ravel(longitudes)[:SAMPLE], np.ravel(latitudes)[:SAMPLE]])
        if (
            len(points)
            and self._scene.atlas.holds_lonlat(points[:, ::-1])
            and not self._scene.atlas.holds_lonlat(points)
        ):
            advice = (
                "longitude and latitude are in the wrong order. Make a Transformer with always_xy=True, and give it, "
                "and Geod, the longitude (x) first."
            )
            self._scene.log.doubt("axes_swapped", site, tr("Longitude and latitude are swapped."), advice)


def _latitude_first(crs: CRS) -> bool:
    return crs.axis_info[0].direction == "north"
