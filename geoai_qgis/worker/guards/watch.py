"""The watch over one run of `execute`."""

from __future__ import annotations

import ast
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from geoai_qgis.operations.account import report
from geoai_qgis.worker.guards import inputs
from geoai_qgis.worker.guards.axes import Axes
from geoai_qgis.worker.guards.blanks import Blanks
from geoai_qgis.worker.guards.combining import Combining
from geoai_qgis.worker.guards.copies import Copies
from geoai_qgis.worker.guards.discarded import discarded_results
from geoai_qgis.worker.guards.first_feature import FirstFeature
from geoai_qgis.worker.guards.ground import LONLAT, on_earth, scale_at
from geoai_qgis.worker.guards.hidden_errors import HiddenErrors
from geoai_qgis.worker.guards.joins import Joins
from geoai_qgis.worker.guards.keys import Keys
from geoai_qgis.worker.guards.measuring import Measuring
from geoai_qgis.worker.guards.overlaps import Overlaps
from geoai_qgis.worker.guards.patches import Patches, observe
from geoai_qgis.worker.guards.scene import Scene
from geoai_qgis.worker.guards.source import Source
from geoai_qgis.worker.guards.totals import Totals
from geoai_qgis.worker.guards.validity import check_validity, examines_validity
from geoai_qgis.worker.guards.whole_features import WholeFeatures

#: Patches hold for the whole process, so runs in the caller's own process take turns.
_TURN = threading.RLock()
_NAMES_A_CRS = re.compile(r"\b(epsg|wgs|nad|etrs|utm)", re.I)


def preload() -> None:
    """Open PROJ's database while the worker is still waiting for its job."""
    scale_at(np.zeros((1, 2)), LONLAT)


class Watch:
    def __init__(self, inputs_placed: bool) -> None:
        self._inputs_placed = inputs_placed
        self.parts: list[Any] = []
        self.errors = HiddenErrors()

    def instrument(self, tree: ast.Module, namespace: dict[str, Any]) -> ast.Module:
        """The code as it must be compiled, to run in `namespace`, for the errors that it hides to be seen."""
        self.errors.instrument(tree, namespace)
        return tree

    def inspect(self, result: Any) -> None:
        """Look at what `execute` returned."""
        self.parts = list(islice(_parts(result), 1000))
        for part in self.parts:
            # A result cannot be better placed than its inputs, whose doubt is already reported.
            if self._inputs_placed and inputs.has_geometry(part) and (finding := inputs.check_output(part)):
                report(finding)


@contextmanager
def watching(
    frames: Mapping[str, pd.DataFrame], *, filename: str, code: str = "", units: Sequence[str] = (), request: str = ""
) -> Iterator[Watch]:
    """Guard `code`, compiled under `filename`, while it runs on `frames`. Invalid polygons are repaired in place.

    A compiled plan is right by construction: without `code`, only the inputs and the result are checked.
    """
    layers = {name: frame for name, frame in frames.items() if inputs.has_geometry(frame)}
    doubts = {name: finding for name, layer in layers.items() if (finding := inputs.check_input(name, layer))}
    if not ("set_crs" in code and _NAMES_A_CRS.search(request)):  # or else the user is putting it right
        for finding in doubts.values():
            report(finding)
    watch = Watch(inputs_placed=not doubts)
    if not code:
        yield watch
        return

    source = Source(code)
    repair = not examines_validity(source, request)
    for name, layer in layers.items():
        check_validity(name, layer, repair=repair)
    placed = [name for name, layer in layers.items() if name not in doubts and on_earth(layer.crs)]
    scene = Scene(frames, placed, source, request, units)
    with _TURN, Patches(filename) as patches:
        measuring = Measuring(scene, patches)
        of_the_result = [guard(scene, patches) for guard in (Joins, Copies, Overlaps, WholeFeatures)]
        for guard in (Axes, Blanks, Combining, FirstFeature, Keys, Totals):
            guard(scene, patches)
        try:
            yield watch
        finally:
            patches.close()
            observe(measuring.conclude, _columns_kept(watch.parts))
            observe(watch.errors.conclude, scene.log)
            for each in of_the_result:
                observe(each.conclude, watch.parts)
            for part in filter(inputs.has_geometry, watch.parts):
                observe(scene.locate, None, part)
            for finding in (*scene.log, *discarded_results(source)):
                report(finding)


def _parts(result: Any) -> Iterator[Any]:
    if isinstance(result, dict | list | tuple):
        for item in result.values() if isinstance(result, dict) else result:
            yield from _parts(item)
    else:
        yield result


def _columns_kept(parts: Sequence[Any]) -> set[object] | None:
    """None when any column may have got out, in a file, a figure or a map."""
    if not parts or not all(isinstance(part, pd.DataFrame | str | int | float | np.generic) for part in parts):
        return None
    return {name for part in parts if isinstance(part, pd.DataFrame) for name in part.columns}
