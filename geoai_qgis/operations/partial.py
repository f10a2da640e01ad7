"""Totals over features that lie only partly in the area asked about."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import pandas as pd

from geoai_qgis.operations.account import doubt, note
from geoai_qgis.operations.columns import floats
from geoai_qgis.operations.geometries import dimension_of, middles_of, own_sizes, stored_geometries
from geoai_qgis.operations.overlays import cut_by
from geoai_qgis.operations.pairs import SLIVER, meeting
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


def check_cut_total(
    layer: gpd.GeoDataFrame, values: pd.Series, source: gpd.GeoDataFrame, zones: gpd.GeoDataFrame | None = None
) -> None:
    """Check a total over `layer`, whose rows are features of `source` that `zones` picked, or else pieces of them."""
    if dimension_of(stored_geometries(source)) == 2:
        note("rule", tr("The total counts the full value of every polygon that was kept."))
    inside = piece_shares(layer, source) if zones is None else picked_shares(layer, source, zones)
    check_whole_counts(floats(values), inside)


def picked_shares(layer: gpd.GeoDataFrame, source: gpd.GeoDataFrame, zones: gpd.GeoDataFrame) -> np.ndarray:
    """For each row, the share of its feature that lies in the zones."""
    rows = source.index.isin(layer.index)
    parts, masks = comparable(source[rows], zones)
    whole, covered = own_sizes(parts), np.nan_to_num(own_sizes(cut_by(parts, masks, keep_inside=True)))
    share = pd.Series(np.divide(covered, whole, out=np.ones(len(parts)), where=whole > 0), source.index[rows])
    # A feature that a join has repeated is counted in full each time.
    return (share.groupby(level=0).mean() / layer.index.value_counts()).reindex(layer.index).to_numpy()


def piece_shares(layer: gpd.GeoDataFrame, source: gpd.GeoDataFrame) -> np.ndarray:
    """For each row, its share of the feature that it was cut from: the smallest one there that can hold it."""
    pieces, wholes = comparable(layer, source)
    piece, whole = meeting(middles_of(pieces), wholes, "dwithin", 1e-7)  # a cut line is off its course by rounding
    part, size = own_sizes(pieces)[piece], own_sizes(wholes)[whole]
    fits = (part > 0) & (part <= size * (1 + SLIVER))
    shares = np.full(len(pieces), np.nan)
    np.fmax.at(shares, piece[fits], part[fits] / size[fits])
    return np.nan_to_num(shares, nan=1.0)
