"""Operations that cut or combine geometries. Results are in the CRS of the first layer."""

from __future__ import annotations

import contextlib
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.operations.account import note
from geoai_qgis.operations.columns import attributes, column, rows_at, with_fields_of
from geoai_qgis.operations.definition import LAYER, OTHER, OTHER_POLYGONS, POLYGONS, Parameter, Shape
from geoai_qgis.operations.geometries import (
    dimension_of,
    in_dimension,
    kept_where,
    new_layer,
    present,
    sound_geometries,
    with_geometries,
)
from geoai_qgis.operations.pairs import common_parts, grouped, marked, meeting
from geoai_qgis.operations.planes import in_crs_of, overlaid
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, both_fields, unchanged
from geoai_qgis.operations.threads import threaded
from geoai_qgis.protocol.text import mark, trn


@operation(
    LAYER, OTHER_POLYGONS,
    summary="Cut the features and keep the parts inside the polygons of other.",
    says=mark("Clip {layer} to {other}"),
    example="Trim the trails to the park boundary",
    gives=unchanged,
)  # fmt: skip
def clip(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    shapes = cut_by(*overlaid(layer, other), keep_inside=True)
    return with_geometries(layer[present(shapes)], shapes[present(shapes)])


@operation(
    LAYER, OTHER_POLYGONS,
    summary="Cut the features and keep the parts outside the polygons of other.",
    says=mark("Erase {other} from {layer}"),
    example="The farmland with the lakes taken out",
    gives=unchanged,
)  # fmt: skip
def erase(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    shapes = cut_by(*overlaid(layer, other), keep_inside=False)
    return with_geometries(layer[present(shapes)], shapes[present(shapes)])


def cut_by(ours: np.ndarray, masks: np.ndarray, keep_inside: bool) -> np.ndarray:
    """What is left of each geometry. Only those that cross a mask's edge are cut, by just the masks that they meet."""
    left, right = meeting(ours, masks)
    met = marked(len(ours), left)
    result = kept_where(met == keep_inside, ours)
    crossing = met & (shapely.get_type_id(ours) != 0)
    crossing[np.flatnonzero(crossing)[meeting(ours[crossing], masks, "covered_by")[0]]] = False
    left, right = left[crossing[left]], right[crossing[left]]

    def cut(shapes: np.ndarray, groups: np.ndarray) -> np.ndarray:
        local = [local_mask(shape, masks[group]) for shape, group in zip(shapes, groups, strict=True)]
        return (shapely.intersection if keep_inside else shapely.difference)(shapes, np.array(local, dtype=object))

    groups = np.fromiter((group for _, group in grouped(left, right)), dtype=object)
    pieces = threaded(cut, ours[crossing], groups, smallest=20)
    result[crossing] = in_dimension(pieces, shapely.get_dimensions(ours[crossing]))
    return result


def local_mask(shape: shapely.Geometry, masks: np.ndarray) -> shapely.Geometry:
    """The union of the masks, true around `shape`. Trimming detailed masks first saves most of the work."""
    if shapely.get_num_coordinates(masks).sum() > 500:
        west, south, east, north = shape.bounds
        margin = max(east - west, north - south) / 10 or 1.0
        trimmed = shapely.clip_by_rect(masks, west - margin, south - margin, east + margin, north + margin)
        masks = np.where(shapely.is_valid(trimmed) & present(trimmed), trimmed, masks)
    return masks[0] if len(masks) == 1 else shapely.union_all(masks)


def _intersect_gives(shapes: Shapes, args: Args) -> Shape:
    kinds = [shapes["layer"].geometry, shapes["other"].geometry]
    lowest = min(kinds, key=("mixed", "point", "line", "polygon").index)
    return replace(both_fields(shapes, args), geometry="point" if kinds == ["line", "line"] else lowest)


@operation(
    LAYER, OTHER,
    summary="The parts common to both layers, one for each pair, with the fields of both. Lines give their crossings.",
    says=mark("Intersect {layer} with {other}"),
    example="Where do soil types and land uses overlap?",
    gives=_intersect_gives,
)  # fmt: skip
def intersect(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    ours, theirs = overlaid(layer, other)
    left, right, shapes = intersections(ours, theirs)
    return with_fields_of(with_geometries(layer.iloc[left], shapes), attributes(other), right)


def intersections(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, right = meeting(ours, theirs)
    dimensions = np.minimum(shapely.get_dimensions(ours)[left], shapely.get_dimensions(theirs)[right])
    common = common_parts(ours, theirs, left, right)
    if dimension_of(ours) == dimension_of(theirs) == 1:
        dimensions[:] = 0
        if shared := int((shapely.length(common) > 0).sum()):
            note(
                "rule",
                trn(
                    "{count} pair of lines run along each other; only crossings were kept.",
                    "{count} pairs of lines run along each other; only crossings were kept.",
                    shared,
                ),
            )
    shapes = in_dimension(common, dimensions)
    kept = present(shapes)
    return left[kept], right[kept], shapes[kept]


@operation(
    POLYGONS, OTHER_POLYGONS,
    summary="All the area of two polygon layers, split where they overlap, with the fields of both.",
    says=mark("Make the union of {layer} and {other}"),
    example="Overlay zoning and ownership, keeping everything",
    gives=both_fields,
)  # fmt: skip
def union(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    return overlay_pieces(layer, other, with_common=True)


@operation(
    POLYGONS, OTHER_POLYGONS,
    summary="The area that is in one of two polygon layers and not in both.",
    says=mark("Keep what is in {layer} or {other} but not in both"),
    example="Where do the old and the new boundary disagree?",
    gives=both_fields,
)  # fmt: skip
def symmetric_difference(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    return overlay_pieces(layer, other, with_common=False)


def overlay_pieces(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, with_common: bool) -> gpd.GeoDataFrame:
    ours, theirs = sound_geometries(layer), in_crs_of(layer, other, sound_geometries(other))
    pieces = [
        *([intersections(ours, theirs)] if with_common else []),
        (np.arange(len(ours)), np.full(len(ours), -1), cut_by(ours, theirs, keep_inside=False)),
        (np.full(len(theirs), -1), np.arange(len(theirs)), cut_by(theirs, ours, keep_inside=False)),
    ]
    left, right, shapes = (np.concatenate(part) for part in zip(*pieces, strict=True))
    kept = present(shapes)
    table = with_fields_of(rows_at(attributes(layer), left[kept]), attributes(other), right[kept])
    return new_layer(table, shapes[kept], layer)


def _dissolve_gives(shapes: Shapes, args: Args) -> Shape:
    kept = [item for item in shapes["layer"].fields if item[0] == args.get("by")]
    return replace(shapes["layer"], fields=tuple(kept))


@operation(
    LAYER, Parameter("by", "field", False),
    summary="Fuse the features into one, or into one for each value of by. Other fields are dropped.",
    says=mark("Dissolve {layer}[ by {by}]"),
    example="One shape for each owner's parcels",
    gives=_dissolve_gives,
)  # fmt: skip
def dissolve(layer: gpd.GeoDataFrame, by: str | None = None) -> gpd.GeoDataFrame:
    shapes = sound_geometries(layer)
    if by:
        values = column(layer, by)
        codes, keys = pd.factorize(values, sort=True, use_na_sentinel=False)
        table = pd.DataFrame({values.name: keys})
        if blank := int(values.isna().sum()):
            note(
                "null_keys",
                trn(
                    "{count} row with no {field} forms a group of its own.",
                    "{count} rows with no {field} form a group of their own.",
                    blank,
                    field=by,
                ),
            )
    else:
        codes, table = np.zeros(len(layer), dtype=int), pd.DataFrame(index=range(min(len(layer), 1)))
    groups = np.fromiter((group for _, group in grouped(codes, shapes)), dtype=object)
    fused = threaded(lambda chunk: np.array([fuse(group) for group in chunk], dtype=object), groups, smallest=1)
    return new_layer(table, fused, layer)


def fuse(shapes: np.ndarray) -> shapely.Geometry:
    """The union of valid geometries."""
    shapes = shapes[present(shapes)]
    if len(shapes) <= 20 or (shapely.get_dimensions(shapes) < 2).any():
        return shapely.union_all(shapes) if len(shapes) else None
    # Where polygons share their edges exactly, dropping those edges is the union, and many times faster.
    # Where they overlap or their edges differ, what is left is invalid, or GEOS refuses.
    with contextlib.suppress(shapely.errors.GEOSException):
        fused = shapely.coverage_union_all(shapes)
        if fused.is_valid and np.isclose(fused.area, shapely.area(shapes).sum(), rtol=1e-9, atol=0):
            return fused
    return shapely.disjoint_subset_union_all(shapes)
