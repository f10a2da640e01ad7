"""The watch over one run of `execute`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pyproj import CRS

from geoai_qgis.operations.account import report
from geoai_qgis.worker.guards import inputs


def preload() -> None:
    """Open PROJ's database while the worker is still waiting for its job."""
    CRS.from_epsg(4326).area_of_use  # noqa: B018


class Watch:
    def inspect(self, result: Any) -> None:
        for finding in inputs.check_result(result):
            report(finding)


@contextmanager
def watching(
    frames: Mapping[str, Any], *, filename: str, units: Sequence[str] = (), request: str = "", plan: bool = False
) -> Iterator[Watch]:
    """Guard the code compiled under `filename`. A compiled `plan` needs only its inputs checked."""
    for name, frame in frames.items():
        for finding in inputs.check_crs(name, frame):
            report(finding)
    yield Watch()
