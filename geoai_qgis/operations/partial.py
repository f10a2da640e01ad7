"""Totals over polygons that lie only partly in the area asked about."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.operations.account import doubt, note
from geoai_qgis.operations.columns import floats
from geoai_qgis.operations.geometries import dimension_of
from geoai_qgis.operations.overlays import cut_by
from geoai_qgis.operations.pairs import SLIVER
from geoai_qgis.operations.planes import comparable
from geoai_qgis.protocol.text import tr


def check_whole_counts(values: np.ndarray, inside: np.ndarray) -> None:
    """Doubt a total that counts `values` in full, of which only the shares `inside` lie in the area."""
    values = np.abs(np.nan_to_num(values))
    partly = (inside < 1 - SLIVER) & (values > 0)
    excess = (values * (1 - inside))[partly].sum()
    if partly.any():
        message = tr(
            "{count} features that lie only partly in the area are counted whole. Their parts outside it make up "
            "about {share:.0%} of the total.",
            count=int(partly.sum()), share=excess / values.sum(),
        )  # fmt: skip
        if excess > SLIVER * values.sum():
            advice = "The total counts partly covered features whole. Use area_weighted_sum, or clip and then measure."
            doubt("partly_covered", message, advice)
        else:
            note("partly_covered", message)


def check_cut_total(layer: pd.DataFrame, values: pd.Series, source: gpd.GeoDataFrame, zones: gpd.GeoDataFrame) -> None:
    """Check a total over `layer`, whose rows are those of `source` that `zones` picked or cut."""
    note("rule", tr("The total counts the full value of every polygon that was kept."))
    rows = source.index.isin(layer.index)
    parts, masks = comparable(source[rows], zones)
    if dimension_of(parts) < 2 or dimension_of(masks) < 2:
        return
    whole = shapely.area(parts)
    covered = np.nan_to_num(shapely.area(cut_by(parts, masks, keep_inside=True)))
    share = pd.Series(np.divide(covered, whole, out=np.ones(len(parts)), where=whole > 0), source.index[rows])
    # A polygon that was cut into several rows is counted in full for each.
    inside = share.groupby(level=0).mean() / layer.index.value_counts()
    check_whole_counts(floats(values), inside.reindex(layer.index).to_numpy())
