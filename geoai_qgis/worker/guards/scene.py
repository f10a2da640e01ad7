"""What every guard knows about a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.atlas import Atlas, Place, label_of
from geoai_qgis.worker.guards.ground import crs_name
from geoai_qgis.worker.guards.log import Log
from geoai_qgis.worker.guards.patches import Site
from geoai_qgis.worker.guards.quantities import Quantities
from geoai_qgis.worker.guards.source import Source


class Scene:
    def __init__(
        self,
        frames: Mapping[str, pd.DataFrame],
        placed: Sequence[str],
        source: Source,
        request: str,
        units: Sequence[str],
    ) -> None:
        # Shallow copies, since the code may change its inputs.
        self.frames = {name: frame.copy(deep=False) for name, frame in frames.items()}
        #: The inputs with geometry and a CRS that can be believed.
        self.layers = {name: self.frames[name] for name in placed}
        self.request = request
        self.source = source
        self.quantities = Quantities(request, units, self.source)
        self.atlas = Atlas(self.layers.values())
        self.log = Log()

    def locate(self, site: Site | None, operand: Any) -> Place | None:
        """Where some geometries are. A CRS that they were given and do not have is a doubt, and gives None."""
        place = self.atlas.locate(operand)
        true_crs = place and label_of(operand) and self.atlas.true_crs(place)
        if not place or not true_crs:
            return place
        message = tr(
            "Coordinates in {true} were labelled as {label} instead of being transformed.",
            true=crs_name(true_crs),
            label=crs_name(place.crs),
        )
        advice = (
            "these geometries were given a CRS (by set_crs, .crs = or crs=) that their coordinates are not in. "
            "Label them with the CRS they are in, and use to_crs to change it."
        )
        self.log.doubt("crs_assigned", site, message, advice)
        return None
