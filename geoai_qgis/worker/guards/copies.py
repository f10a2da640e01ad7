"""Features that are in the result twice with nothing to tell them apart, as after collecting matches in a loop."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any

import geopandas as gpd
import pandas as pd
import shapely

from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import geometries, spread
from geoai_qgis.worker.guards.ground import on_earth
from geoai_qgis.worker.guards.inputs import has_geometry
from geoai_qgis.worker.guards.joins import PAIRS_WANTED
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene


class Copies:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._stacked: deque[Any] = deque(maxlen=2)
        patches.after(pd, "concat", self._concatenated)

    def _concatenated(self, site: Site, stacked: Any, *_: Any, **__: Any) -> None:
        self._stacked.append(stacked)

    def conclude(self, parts: Sequence[Any]) -> None:
        counts = [part for part in parts if type(part) is int]
        layers = [*parts, *(stacked for stacked in self._stacked if len(stacked) in counts)]
        if not PAIRS_WANTED.search(self._scene.request) and any(map(self._repeats, layers)):
            advice = "some features occur several times, once for each match. Keep each feature once."
            self._scene.log.doubt("rows_multiplied", None, tr("The result repeats features."), advice)

    def _repeats(self, part: Any) -> bool:
        """Is some row there more often than its geometry is in all the inputs?"""
        if not isinstance(part, gpd.GeoDataFrame) or not has_geometry(part) or not on_earth(part.crs):
            return False
        part = part.reset_index(drop=True)
        boxes = part.bounds.dropna()
        part = part.loc[boxes.index[boxes.duplicated(keep=False)]]
        if part.empty or part.shape[1] == 1:  # with no fields, two things in one place look alike
            return False
        values = pd.DataFrame(part.drop(columns=part.active_geometry_name)).astype(str)
        rows = pd.util.hash_pandas_object(pd.concat([values, part.bounds], axis=1, ignore_index=True), index=False)
        times = rows.map(rows.value_counts())[~rows.duplicated()]
        times = times[times > 1]
        times = times.iloc[spread(len(times), 8)]
        given = sum(_occurrences(part.geometry[times.index], layer) for layer in self._scene.layers.values())
        return bool(((given > 0) & (times > given)).any())


def _occurrences(shapes: gpd.GeoSeries, layer: gpd.GeoDataFrame) -> pd.Series:
    slack = 1e-7 if layer.crs.is_geographic else 1e-2  # for a trip to another CRS and back
    theirs = geometries(layer)
    found = [shapely.equals_exact(theirs, shape, slack).sum() for shape in shapes.to_crs(layer.crs)]
    return pd.Series(found, index=shapes.index, dtype=int)
