"""What is loaded before a job arrives, so that a run starts in milliseconds."""

from __future__ import annotations

import contextlib
import gc
import mimetypes
import sys
from collections.abc import Iterator
from functools import cache

from geoai_qgis.protocol.jobs import Preload


def preload(level: Preload) -> None:
    for load in (_data, _drawing, _classifying)[: level + 1]:
        load()
    gc.freeze()  # a collection in a forked worker would otherwise copy every page


def rehearsal() -> Iterator[None]:
    """A tiny run, with pauses at which to break off. It starts no thread.

    The libraries import much of themselves on first use. And a fresh fork has to copy each page that it touches and
    to open PROJ's database again, which is most of the time of a small run unless it is done while waiting.
    """
    import geopandas
    import shapely

    from geoai_qgis.worker import frames

    yield
    points = geopandas.GeoDataFrame({"name": ["a"], "size": [1]}, geometry=[shapely.Point(9, 45)], crs=4326)
    yield
    [table] = frames.to_tables(points, {})
    yield
    points = frames.to_frame(table.take([0]))
    yield
    points = points[points["name"] == "a"].to_crs(32632)
    yield
    points.sindex.query(points.buffer(1), predicate="intersects")


@cache
def _data() -> None:
    sys.path += [folder for folder in sys.argv[1:] if folder not in sys.path]  # where the engine has its libraries
    import pyogrio  # noqa: F401

    from geoai_qgis.worker import guards, session  # noqa: F401
    from geoai_qgis.worker.confine.environment import environment_folders

    guards.preload()
    environment_folders()
    mimetypes.knownfiles.clear()  # openpyxl would have these system files read, and fail where that is refused
    for _ in rehearsal():
        pass


@cache
def _drawing() -> None:
    """This also keeps matplotlib's list of fonts on disk, which a confined worker could not."""
    import matplotlib.backends.backend_agg
    import matplotlib.pyplot  # noqa: F401

    from geoai_qgis.worker import webmaps

    webmaps.keep_text_as_text()


@cache
def _classifying() -> None:
    with contextlib.suppress(ImportError):  # then the code that needs it gets the error
        import mapclassify  # noqa: F401
