"""Totals that count partly covered polygons whole, or leave out blanks."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from geopandas.array import GeometryArray
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from pandas.core.groupby import GroupBy

from geoai_qgis.operations.columns import count_markers
from geoai_qgis.operations.pairs import SLIVER
from geoai_qgis.protocol.text import tr, trn
from geoai_qgis.worker.guards.atlas import geometries, spread
from geoai_qgis.worker.guards.cover import are_polygons, field_of, numbers_read, zones_over
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene

#: No rule that picks polygons by a point or by their greater part takes one that is covered less than this.
_MOSTLY_OUTSIDE = 0.2
_MOST_POLYGONS = 200
_FAIR_RULES = (
    "Weight each value by the share of the polygon's area that lies inside (overlay in a projected CRS), or count "
    "a polygon where its representative_point() lies."
)


@dataclass(frozen=True, eq=False)
class _Meeting:
    """Two sets of polygons that the code has tested against each other."""

    one: Any
    other: Any
    whole: bool  # only polygons wholly inside were taken


class Totals:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        self._meetings: deque[_Meeting] = deque(maxlen=4)
        for name in ("intersects", "intersection", "within", "covered_by"):
            patches.after(GeometryArray, name, partial(self._tested, name))
        for module in (gpd, gpd.tools):
            patches.after(module, "sjoin", self._joined)
            for name in ("overlay", "clip"):
                patches.after(module, name, partial(self._tested, "intersects"))
        patches.after(pd.Series, "sum", self._summed)
        patches.after(pd.Series, "mean", self._averaged)
        patches.after(GroupBy, "sum", self._summed_in_groups)

    def _joined(self, site: Site, _: Any, left_df: Any, right_df: Any, *args: Any, **kwargs: Any) -> None:
        self._tested(kwargs.get("predicate", args[1] if len(args) > 1 else "intersects"), site, _, left_df, right_df)

    def _tested(self, predicate: str, site: Site, _: Any, *args: Any, **kwargs: Any) -> None:
        one, other = (*args, *kwargs.values())[:2]
        if are_polygons(one) and are_polygons(other):
            self._meetings.append(_Meeting(one, other, predicate in ("within", "covered_by", "contains", "covers")))

    def _averaged(self, site: Site, _: Any, values: pd.Series, *__: Any, **___: Any) -> None:
        self._count_blanks(site, values)

    def _summed(self, site: Site, _: Any, values: pd.Series, *__: Any, **___: Any) -> None:
        self._total(site, values, grouped=False)

    def _summed_in_groups(self, site: Site, _: Any, groups: Any, *__: Any, **___: Any) -> None:
        summed = groups._obj_with_exclusions
        for values in [summed] if summed.ndim == 1 else (summed[name] for name in summed):
            self._total(site, values, grouped=True)

    def _total(self, site: Site, values: pd.Series, grouped: bool) -> None:
        if not is_numeric_dtype(values) or is_bool_dtype(values):
            return
        self._count_blanks(site, values)
        words = self._scene.source.words
        fields = [(layer, field_of(self._scene, layer, values.name)) for layer in self._scene.layers.values()]
        sources = [(layer, field) for layer, field in fields if field is not None and is_numeric_dtype(field)]
        sources = sources or (self._copied_from(values) if self._meetings else [])
        for layer, field in sources:
            if len(values) == len(field) and values.sum() == field.sum() and not grouped:
                continue  # the total of the whole layer, as for a percentage
            if any(self._misjudges(site, meeting, layer, field, values, grouped) for meeting in self._meetings):
                return
        if self._meetings and "area" in words and not sources and self._fields_read():
            self._scene.log.note("rule", tr("Partly covered polygons count by the share of their area inside."))
        elif sources and words & {"representative_point", "point_on_surface", "centroid"}:
            self._scene.log.note("rule", tr("Each polygon counts whole, where its central point lies."))

    def _fields_read(self) -> list[tuple[gpd.GeoDataFrame, pd.Series]]:
        layers = self._scene.layers.values()
        return [(layer, field) for layer in layers for field in numbers_read(self._scene, layer).values()]

    def _copied_from(self, values: pd.Series) -> list[tuple[gpd.GeoDataFrame, pd.Series]]:
        """The fields whose values these are under another name. A few counts could be any field's by chance."""
        distinct = pd.Series(values[values != 0].dropna().unique())
        if len(distinct) < 3 or distinct.max() < 100:
            return []
        return [(layer, field) for layer, field in self._fields_read() if distinct.isin(field).all()]

    def _misjudges(
        self, site: Site, meeting: _Meeting, layer: gpd.GeoDataFrame, field: pd.Series, values: pd.Series, grouped: bool
    ) -> bool:
        """Tell from the summed values which of the layer's polygons are in the total, and compare with their cover."""
        for zones in (meeting.other, meeting.one):
            shares = self._shares(layer, zones, grouped)
            shares = shares[(field.notna() & (field != 0)).to_numpy()[shares.index]]
            counted = field.iloc[shares.index].isin(values).to_numpy()
            telling = ~field.duplicated(keep=False).to_numpy()[shares.index]
            partly = (shares < 1 - SLIVER).to_numpy()
            if meeting.whole:
                if (lost := int((~partly & ~counted).sum())) and (shares[~partly & ~counted] < 1 - 1e-9).all():
                    message = trn(
                        "The total leaves out {count} polygon that only a sliver keeps outside.",
                        "The total leaves out {count} polygons that only a sliver keeps outside.",
                        lost,
                    )
                    advice = f"'within' drops polygons that cross the boundary by a sliver. {_FAIR_RULES}"
                    self._scene.log.doubt("partly_covered", site, message, advice)
                    return True
                if partly.any():
                    self._scene.log.note("rule", tr("Only polygons that lie wholly inside are counted."))
            elif partly.any() and (counted[partly].all() or (counted & telling & (shares < _MOSTLY_OUTSIDE)).any()):
                doubt_counted_whole(self._scene, site, values.name)
                return True
        return False

    def _shares(self, layer: gpd.GeoDataFrame, zones: Any, each: bool) -> pd.Series:
        """By row position, the share of some polygons in the zones: the least in `each`, or that in all together."""
        shapes, areas = geometries(layer), zones_over(self._scene, layer, zones)
        rows = spread(len(shapes), 100 * _MOST_POLYGONS)
        met, by = shapely.STRtree(areas).query(shapes[rows], predicate="intersects")
        shares = {}
        distinct = np.unique(met)
        for row in distinct[spread(len(distinct), _MOST_POLYGONS)]:
            shape = shapes[rows[row]]
            if not shape.area:
                continue
            parts = shapely.intersection(areas[by[met == row][:_MOST_POLYGONS]], shape)
            shares[rows[row]] = (shapely.area(parts).min() if each else shapely.union_all(parts).area) / shape.area
        return pd.Series(list(shares.values()), index=pd.Index(list(shares), dtype=int), dtype=float)

    def _count_blanks(self, site: Site, values: pd.Series) -> None:
        fields = [frame[values.name] for frame in self._scene.frames.values() if values.name in frame.columns]
        if any(field.hasnans for field in fields) and (blanks := int(values.isna().sum())):
            message = trn(
                "{count} row with no {field} was left out.",
                "{count} rows with no {field} were left out.",
                blanks,
                field=values.name,
            )
            self._scene.log.note("nulls", message)
        if fields and is_numeric_dtype(values) and (codes := count_markers(values)):
            message = trn(
                "{count} value of {field} looks like a code for missing data.",
                "{count} values of {field} look like a code for missing data.",
                codes,
                field=values.name,
            )
            advice = "some of these numbers are a large negative code for missing data. Leave them out first."
            self._scene.log.doubt("missing_marker", site, message, advice)


def doubt_counted_whole(scene: Scene, site: Site | None, field: object) -> None:
    message = tr("The total of {field} counts polygons whole that are only partly covered.", field=field)
    advice = f"this total takes the whole value of polygons that are only partly covered. {_FAIR_RULES}"
    scene.log.doubt("partly_covered", site, message, advice)
