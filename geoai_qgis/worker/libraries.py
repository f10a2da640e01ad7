"""What is loaded before a job arrives, so that a run starts in milliseconds."""

from __future__ import annotations

import gc
from functools import cache


@cache
def preload() -> None:
    import geopandas
    import pyogrio  # noqa: F401
    import shapely

    from geoai_qgis import operations  # noqa: F401
    from geoai_qgis.worker import frames, guards, session  # noqa: F401
    from geoai_qgis.worker.confine.environment import environment_folders

    guards.preload()
    environment_folders()
    # The libraries import much of themselves on first use.
    points = geopandas.GeoDataFrame({"name": ["a"], "size": [1]}, geometry=[shapely.Point(9, 45)], crs=4326)
    points = frames.to_frame(frames.to_table(points, {})).to_crs(32632)
    points.sjoin(points.set_geometry(points.buffer(1)))
    gc.freeze()  # a collection in a forked worker would otherwise copy every page


@cache
def preload_drawing() -> None:
    """Only for code that may draw: this takes as long again. It also keeps matplotlib's list of fonts on disk."""
    import matplotlib.backends.backend_agg
    import matplotlib.pyplot  # noqa: F401

    from geoai_qgis.worker import webmaps

    webmaps.keep_text_as_text()
    gc.freeze()
