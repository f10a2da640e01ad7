"""Rows that a join multiplies, or that go with the copies. It matters only in the result, so it is judged last."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import geopandas as gpd
import pandas as pd
from pandas.core.groupby import DataFrameGroupBy

from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.text import tr, trn
from geoai_qgis.worker.guards.ground import on_earth
from geoai_qgis.worker.guards.merges import KeyPair, watch_merges
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene

PAIRS_WANTED = re.compile(r"\b(pair|paar|pareja|combin|one.to.many|(one|a) (row|feature|record) (per|for))", re.I)
_DISTINCT_WANTED = re.compile(r"\b(dis?tin[ct]|uni[qc]|únic|dupl|doublon|eindeutig|different|one (per|for|of))", re.I)
_ONCE = "Keep each feature once, as in layer[layer.index.isin(joined.index)], or aggregate the matches with groupby."
_CLIP = "To select points use geopandas.clip, or dissolve the overlapping polygons first."
_TIES = "Several features are equally near. Keep one of them: joined[~joined.index.duplicated()]."
_KEYS = "The right table repeats its key. Aggregate it by the key with groupby before the merge."


@dataclass(frozen=True, eq=False)
class _Join:
    site: Site
    left: pd.DataFrame
    joined: pd.DataFrame
    extra: int  # rows beyond one for each left row
    way_out: str
    counts_other: bool = False  # each right row occurs once, so the number of rows means something


class Joins:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._joins: list[_Join] = []
        self._padded: list[pd.DataFrame] = []
        self._thinned: list[tuple[Site, int, int]] = []  # where, the rows left, and the features lost
        for module in (gpd, gpd.tools):
            patches.after(module, "sjoin", self._joined)
            patches.after(module, "sjoin_nearest", self._joined_nearest)
            patches.after(module, "overlay", self._overlaid)
        watch_merges(patches, self._merged)
        patches.after(DataFrameGroupBy, "size", self._sized)
        patches.after(pd.DataFrame, "drop_duplicates", self._deduplicated)

    def _joined(
        self, site: Site, joined: Any, left_df: Any, right_df: Any, how: str = "inner", *_: Any, **__: Any
    ) -> None:
        kept, other = (right_df, left_df) if how == "right" else (left_df, right_df)
        matches = joined.get("index_left" if how == "right" else "index_right", joined.get(other.index.name))
        if matches is not None and matches.hasnans:
            self._padded.append(joined)
        once = matches is not None and matches.dropna().is_unique and (other.iloc[:1].geom_type == "Point").all()
        self._add(site, kept, joined, _ONCE, bool(once))

    def _joined_nearest(
        self, site: Site, joined: Any, left_df: Any, right_df: Any, how: str = "inner", *_: Any, **__: Any
    ) -> None:
        self._add(site, right_df if how == "right" else left_df, joined, _TIES)

    def _overlaid(self, site: Site, pieces: Any, df1: Any, *_: Any, **__: Any) -> None:
        """An overlay cuts lines and polygons into pieces, but points it can only repeat."""
        if (df1.iloc[:1].geom_type == "Point").all():
            extra = int(pieces.bounds.duplicated().sum() - df1.bounds.duplicated().sum())
            if extra > 0:
                self._joins.append(_Join(site, df1.copy(deep=False), pieces.copy(deep=False), extra, _CLIP))

    def _add(self, site: Site, kept: Any, joined: Any, way_out: str, counts_other: bool = False) -> None:
        extra = int(joined.index.duplicated().sum()) if kept.index.is_unique else len(joined) - len(kept)
        if extra > 0:
            self._joins.append(
                _Join(site, kept.copy(deep=False), joined.copy(deep=False), extra, way_out, counts_other)
            )

    def _merged(self, site: Site, joined: Any, left: Any, keys: list[KeyPair]) -> None:
        sides = zip(*keys, strict=True)
        ours, theirs = (side[0] if len(side) == 1 else pd.MultiIndex.from_arrays(side) for side in sides)
        if theirs.is_unique:
            return
        if extra := int((theirs.value_counts(dropna=False).reindex(ours, fill_value=1) - 1).sum()):
            copies = left.copy(deep=False), joined.copy(deep=False)
            self._joins.append(_Join(site, *copies, extra, _KEYS, counts_other=ours.is_unique))

    def _sized(self, site: Site, sizes: Any, groups: DataFrameGroupBy) -> None:
        """A left join keeps one row for a feature with no match, and `size` counts that row."""
        if not any(groups.obj is joined for joined in self._padded):
            return
        matches = [name for name in ("index_right", "index_left") if name in groups.obj]
        if matches and (groups[matches[0]].count() == 0).any():
            message = tr("Features with no match are counted as having one.")
            advice = "after a left join, size() is 1 for a feature with no match. Use ['index_right'].count()."
            self._scene.log.doubt("unmatched_counted", site, message, advice)

    def _deduplicated(self, site: Site, left_over: Any, frame: Any, subset: Any = None, **_: Any) -> None:
        """Two features may well share a name or a place, so neither tells a join's copies from them."""
        names = [subset] if isinstance(subset, str) else list(subset or ())
        for join in self._joins if names and left_over is not None else ():
            from_join = join.left.index.is_unique and frame.index.equals(join.joined.index)
            own = all(name in join.left or name.removesuffix("_left") in join.left for name in names)
            if from_join and own and (lost := frame.index.nunique() - left_over.index.nunique()):
                self._thinned.append((site, len(left_over), lost))

    def _fields(self, join: _Join) -> list[pd.Series]:
        """For each joined row, the numbers that belong to its left feature: its own, or a table's by a shared key."""
        own = [name for name in join.left if name in join.joined]
        fields = [join.joined[name] for name in join.left[own].select_dtypes("number")]
        for table in self._scene.frames.values():
            named = [name for name in table.select_dtypes("number") if name in self._scene.source.words]
            keys = [key for key in own if key in table and key in self._scene.source.words and table[key].is_unique]
            for key in keys if not isinstance(table, gpd.GeoDataFrame) else ():
                fields += [join.joined[key].map(table.set_index(key)[name]) for name in named if name != key]
        return [field.dropna() for field in fields if field.nunique() > 1]

    def conclude(self, parts: Sequence[Any]) -> None:
        sizes = [len(part) if isinstance(part, gpd.GeoDataFrame) else part for part in parts]
        for site, rows, lost in () if _DISTINCT_WANTED.search(self._scene.request) else self._thinned:
            if rows in [size for size in sizes if isinstance(size, int)]:
                message = trn(
                    "Removing the join's copies also drops {count} different feature.",
                    "Removing the join's copies also drops {count} different features.",
                    lost,
                )
                advice = f"different features share these values, so drop_duplicates loses some. {_ONCE}"
                self._scene.log.doubt("rows_lost", site, message, advice)
        if PAIRS_WANTED.search(self._scene.request):
            return
        measures = {"length", "area"} & self._scene.source.words
        for join in self._joins:
            fields = self._fields(join)
            shown = any(_repeats(join, part) or _overcounts(join, part, fields) for part in parts)
            shown = shown or any(_overtotals(join, part, fields) for part in parts)
            if shown or _tallies(join, parts) or any(_oversizes(join, part, measures) for part in parts[:8]):
                message = trn(
                    "The join repeats features, which adds {count} row to the result.",
                    "The join repeats features, which adds {count} rows to the result.",
                    join.extra,
                )
                advice = f"this join repeats rows of its left side, and they reach the result. {join.way_out}"
                self._scene.log.doubt("rows_multiplied", join.site, message, advice)


def _repeats(join: _Join, part: Any) -> bool:
    """Does a layer in the result hold more copies of a feature than went into the join?"""
    if not isinstance(part, gpd.GeoDataFrame) or not isinstance(join.left, gpd.GeoDataFrame):
        return False
    columns = [name for name in join.left if name in part and name != join.left.active_geometry_name]
    columns = [name for name in columns if join.left[name].dtype != object]  # lists and dicts cannot be hashed

    def copies(frame: gpd.GeoDataFrame) -> int:
        boxes = frame.bounds.reset_index(drop=True)
        described = pd.concat([pd.DataFrame(frame[columns]).reset_index(drop=True), boxes], axis=1, ignore_index=True)
        return int((described.duplicated() & boxes["minx"].notna()).sum())

    repeated = copies(part)
    return repeated > 0 and repeated > copies(join.left)


def _overcounts(join: _Join, part: Any, fields: Sequence[pd.Series]) -> bool:
    """Is a number in the result the count of the joined rows, or the total or mean of a left field over them?"""
    if not isinstance(part, Real) or isinstance(part, bool) or not part:
        return False
    totals = [total for field in fields for total in (field.sum(), field.mean())]
    totals += [] if join.counts_other else [len(join.joined)]
    return any(math.isclose(part, total) for total in totals)


def _overtotals(join: _Join, part: Any, fields: Sequence[pd.Series]) -> bool:
    """Does a table, grouped by left fields alone, add up to the total of a left field over the joined rows?"""
    if not isinstance(part, pd.DataFrame) or len(part) >= len(join.left):
        return False
    numbers = part.select_dtypes("number")
    groups = {*part.columns, *part.index.names} - {*numbers.columns, None}
    if not groups or not groups <= set(join.left.columns) - {"geometry"}:
        return False
    return any(total and math.isclose(total, field.sum()) for total in numbers.sum() for field in fields)


def _oversizes(join: _Join, part: Any, measures: Collection[str]) -> bool:
    """Is a number in the result the length or area of the joined rows, copies and all, in some unit?"""
    if not isinstance(part, Real) or not isinstance(join.joined, gpd.GeoDataFrame) or not on_earth(join.joined.crs):
        return False
    for measure in measures:
        shapes = join.joined.geometry
        sizes = getattr(shapes.to_crs(shapes.estimate_utm_crs()), measure)
        if sizes.sum() > 1.01 * sizes[~shapes.to_wkb().duplicated().to_numpy()].sum():
            units = (AREAS if measure == "area" else LENGTHS).values()
            if any(math.isclose(part, sizes.sum() / unit, rel_tol=0.004) for unit in units):
                return True
    return False


def _tallies(join: _Join, parts: Sequence[Any]) -> bool:
    """Does a small table, or a dict, count the joined rows by a category of the left layer?"""
    most = len(join.left) // 2  # with more groups, the field names the features, and their matches are meant
    tables = [part for part in parts if isinstance(part, pd.DataFrame) and len(part) <= most]
    columns = [column.tolist() for table in tables for _, column in table.select_dtypes("integer").items()]
    columns.append([part for part in parts if type(part) is int])
    columns = [sorted(column) for column in columns if 1 < len(column) <= most and sum(column) <= len(join.joined)]
    if join.counts_other or not columns:
        return False
    names = [name for name, kind in join.left.dtypes.items() if str(kind) not in ("object", "geometry")]
    fields = [join.joined[name] for name in names if name in join.joined and join.left[name].nunique() <= most]
    return any(sorted(field.value_counts(dropna=drop)) in columns for field in fields for drop in (True, False))
