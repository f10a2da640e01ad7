"""Operations that pick rows. The rows keep their index and their geometries, so they can be found in the source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.operations.account import note
from geoai_qgis.operations.columns import (
    attributes,
    blanks,
    column,
    has_geometry,
    sortable,
)
from geoai_qgis.operations.conditions import passing
from geoai_qgis.operations.definition import LAYER, OTHER, ROWS, Parameter, choice
from geoai_qgis.operations.geometries import dimension_of, present, stored_geometries
from geoai_qgis.operations.pairs import SLIVER, marked, meeting, shares
from geoai_qgis.operations.planes import comparable
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import unchanged
from geoai_qgis.operations.threads import threaded
from geoai_qgis.protocol.text import mark, tr, trn


@operation(
    ROWS, Parameter("where", "conditions"), choice("match", "all", "any"),
    summary="Keep the rows whose fields pass all, or any, of the tests.",
    says=mark("Keep {layer} where {where}"),
    example="Hydrants that were inspected last month",
    gives=unchanged,
)  # fmt: skip
def filter(layer: pd.DataFrame, where: Sequence[Any], match: str = "all") -> pd.DataFrame:
    tests = [(c["field"], c["test"], c.get("value")) if isinstance(c, dict) else c for c in where]
    passed = [passing(column(layer, field), *test) for field, *test in tests]
    return layer[np.any(passed, axis=0) if match == "any" else np.all(passed, axis=0)]


@operation(
    LAYER, OTHER, choice("relation", "intersects", "inside", "contains", "disjoint", "touches"),
    summary="Keep the whole features that stand in this relation to a feature of other.",
    says=mark("Keep {layer} that {relation} {other}"),
    example="Buildings in the flood zone",
    gives=unchanged,
)  # fmt: skip
def by_location(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, relation: str = "intersects") -> gpd.GeoDataFrame:
    ours, theirs = comparable(layer, other)
    if relation == "inside":
        found = lying_inside(ours, theirs)[0]
    elif relation == "contains":
        found = lying_inside(theirs, ours)[1]
    else:
        found = meeting(ours, theirs, "intersects" if relation == "disjoint" else relation)[0]
    keep = marked(len(layer), found)
    return layer[~keep & present(ours) if relation == "disjoint" else keep]


def lying_inside(parts: np.ndarray, zones: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if dimension_of(parts) < 2:
        return meeting(parts, zones, "covered_by")
    part, zone = meeting(parts, zones)
    share = shares(parts, zones, part, zone)
    inside = share >= 1 - SLIVER
    if count := int((inside & (share < 1 - 1e-9)).sum()):
        note(
            "slivers",
            trn(
                "{count} polygon counts as inside although up to 1 % of it sticks out.",
                "{count} polygons count as inside although up to 1 % of them sticks out.",
                count,
            ),
        )
    return part[inside], zone[inside]


@operation(
    ROWS, Parameter("field", "field"), choice("order", "largest", "smallest"), Parameter("count", "integer", False),
    summary="Sort by a field and keep the first count rows, or all of them if there is no count.",
    says=mark("Sort {layer} by {field}, {order} first[, and keep {count}]"),
    example="The five tallest trees",
    gives=unchanged,
)  # fmt: skip
def top(layer: pd.DataFrame, field: str, order: str = "largest", count: int | None = None) -> pd.DataFrame:
    values = sortable(column(layer, field)).reset_index(drop=True)
    ranked = values.sort_values(ascending=order == "smallest", kind="stable", na_position="last")
    if count:
        if blank := int(ranked.isna().sum()):
            note(
                "nulls",
                trn(
                    "{count} row with no {field} was left out.",
                    "{count} rows with no {field} were left out.",
                    blank,
                    field=field,
                ),
            )
        ranked = ranked.dropna()
        if len(ranked) > count and (tied := int((ranked.iloc[count:] == ranked.iloc[count - 1]).sum())):
            note(
                "ties",
                trn(
                    "{count} more row ties for the last place; the earlier rows were kept.",
                    "{count} more rows tie for the last place; the earlier rows were kept.",
                    tied,
                ),
            )
        ranked = ranked.iloc[:count]
    return layer.iloc[ranked.index]


@operation(
    ROWS, Parameter("fields", "fields", False),
    summary="Keep the first of the rows that have the same geometry, or the same values in fields.",
    says=mark("Remove duplicates from {layer}[ by {fields}]"),
    example="Get rid of the duplicate address points",
    gives=unchanged,
)  # fmt: skip
def remove_duplicates(layer: pd.DataFrame, fields: Sequence[str] | None = None) -> pd.DataFrame:
    return layer[~_repeated(layer, fields, "first")]


@operation(
    ROWS, Parameter("fields", "fields", False),
    summary="Keep every row that has the same geometry as another, or the same values in fields.",
    says=mark("Keep the duplicates among {layer}[ by {fields}]"),
    example="Which address points are in there twice?",
    gives=unchanged,
)  # fmt: skip
def find_duplicates(layer: pd.DataFrame, fields: Sequence[str] | None = None) -> pd.DataFrame:
    repeated = _repeated(layer, fields, False)
    if repeated.any():
        note("rule", tr("The first of each set of duplicates is included."))
    return layer[repeated]


def _repeated(layer: pd.DataFrame, fields: Sequence[str] | None, spare: Literal["first", False]) -> np.ndarray:
    if fields or not has_geometry(layer):
        keys = pd.concat([column(layer, field) for field in fields], axis=1) if fields else attributes(layer)
        keys = keys.astype({name: "string" for name, kind in keys.dtypes.items() if pd.api.types.is_object_dtype(kind)})
        return keys.duplicated(keep=spare).to_numpy() & ~np.all([blanks(values) for _, values in keys.items()], axis=0)
    shapes = stored_geometries(layer)
    note("rule", tr("Features count as duplicates when they have the same geometry, whatever their fields hold."))
    return pd.Series(shapely.to_wkb(shapely.normalize(shapes))).duplicated(keep=spare).to_numpy() & present(shapes)


@operation(
    LAYER, choice("keep", "invalid", "valid"),
    summary="Keep the features whose geometry is invalid, or valid. Those with no geometry are neither.",
    says=mark("Keep {layer} whose geometry is {keep}"),
    example="Which parcels have self-intersections?",
    gives=unchanged,
)  # fmt: skip
def by_validity(layer: gpd.GeoDataFrame, keep: str = "invalid") -> gpd.GeoDataFrame:
    shapes = stored_geometries(layer)
    return layer[present(shapes) & (threaded(shapely.is_valid, shapes) == (keep == "valid"))]


@operation(
    ROWS,
    summary="Copy to a new layer.",
    says=mark("Copy {layer} to a new layer"),
    example="Make a copy of the parcels",
    gives=unchanged,
)  # fmt: skip
def copy(layer: pd.DataFrame) -> pd.DataFrame:
    return layer.copy(deep=False)
