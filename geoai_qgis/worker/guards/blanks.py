"""Rows dropped for a blank in a field that has nothing to do with the request, as by a bare `dropna()`."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

from geoai_qgis.protocol.text import trn
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene

_BLANKS_MEANT = re.compile(r"\b(null|nan?\b|blank|missing|empty|(in)?compl|fehl|leer|vollst|manqu|vide|falt|vac)", re.I)


class Blanks:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        if not _BLANKS_MEANT.search(scene.request):
            patches.before(pd.DataFrame, "dropna", self._dropping)

    def _dropping(self, site: Site, frame: pd.DataFrame, **options: Any) -> None:
        if options.keys() & {"subset", "thresh", "axis"} or options.get("how") == "all":
            return
        with_blanks = {name for each in self._scene.frames.values() for name in each if each[name].hasnans}
        idle = [name for name in frame if name in with_blanks and name not in self._scene.source.words]
        blank = frame.isna()
        if lost := int((blank[idle].any(axis=1) & ~blank.drop(columns=idle).any(axis=1)).sum()):
            message = trn(
                "{count} row is dropped for a blank in a field that is not needed.",
                "{count} rows are dropped for a blank in a field that is not needed.",
                lost,
            )
            advice = "dropna() drops a row for a blank in any field. Name the fields that matter with subset=."
            self._scene.log.doubt("rows_lost", site, message, advice)
