"""Checks on layers as they go into a run and come out of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import geopandas as gpd
import numpy as np

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr


def check_crs(name: str, frame: Any) -> Iterator[Finding]:
    if isinstance(frame, gpd.GeoDataFrame) and frame.active_geometry_name and frame.crs is None:
        yield Finding("no_crs", "doubt", tr("{layer} has no CRS. Set it in the layer's properties.", layer=name))


def check_result(result: Any) -> Iterator[Finding]:
    if isinstance(result, gpd.GeoDataFrame) and result.active_geometry_name and np.isinf(result.total_bounds).any():
        yield Finding("infinite_coordinates", "doubt", tr("The result has infinite coordinates."))
