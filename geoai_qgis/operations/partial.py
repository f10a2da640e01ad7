"""Totals that count too much: features that lie only partly in the area asked about, or one value many times."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import pandas as pd

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.columns import floats, parsed_numbers
from geoai_qgis.operations.geometries import dimension_of, middles_of, own_sizes, stored_geometries
from geoai_qgis.operations.overlays import cut_by
from geoai_qgis.operations.pairs import SLIVER, meeting
from geoai_qgis.operations.planes import comparable
from geoai_qgis.protocol.text import tr, trn

Sources = tuple[pd.DataFrame, ...]


def check_total(layer: pd.DataFrame, values: pd.Series, cut: Sources, copied: Sources) -> None:
    """`cut` and `copied` are as for `check_cut_total` and `check_copies`, or empty. The compiler fills them in."""
    if cut:
        check_cut_total(layer, values, *cut)
    if copied:
        check_copies(values, *copied)


def check_copies(values: pd.Series, source: pd.DataFrame) -> None:
    """Doubt a total in which a value occurs more often than in the layer that it was copied from."""
    if values.name not in source.columns:
        return
    here, there = (pd.Series(floats(v)).value_counts() for v in (values, parsed_numbers(source[values.name])))
    if (here.sub(there, fill_value=0).drop(0, errors="ignore") > 0).any():
        message = tr(
            "Values of {field} from {layer} were copied to several rows, and the total counts every copy.",
            field=values.name,
            layer=name_of(source),
        )
        doubt("rows_multiplied", message)


def check_whole_counts(values: np.ndarray, inside: np.ndarray) -> None:
    """Doubt a total that counts `values` in full, of which only the shares `inside` lie in the area."""
    values = np.abs(np.nan_to_num(values))
    partly = (inside < 1 - SLIVER) & (values > 0)
    excess = (values * (1 - inside))[partly].sum()
    if partly.any():
        message = trn(
            "{count} feature that lies only partly in the area is counted whole. Its part outside makes up "
            "about {share:.0%} of the total.",
            "{count} features that lie only partly in the area are counted whole. Their parts outside it make "
            "up about {share:.0%} of the total.",
            int(partly.sum()),
            share=excess / values.sum(),
        )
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
