"""Operations that need distances on the ground."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from geoai_qgis.operations.account import note
from geoai_qgis.operations.columns import attributes, with_field, with_fields_of
from geoai_qgis.operations.definition import DISTANCE, INTO, LAYER, OTHER, Parameter, Shape, choice
from geoai_qgis.operations.geometries import present, stored_geometries, with_geometries
from geoai_qgis.operations.globe import globe_buffers, globe_nearest, on_globe
from geoai_qgis.operations.pairs import marked, meeting
from geoai_qgis.operations.planes import in_plane, plane_between, plane_for
from geoai_qgis.operations.projection import LONLAT, projected, projected_valid
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, both_fields, plus, unchanged
from geoai_qgis.operations.threads import over_chunks, threaded
from geoai_qgis.operations.units import LENGTHS, metres, split_distance
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import mark, tr, trn

#: With this many segments to a quarter circle, a disc lacks 0.16 % of its area.
QUARTER_SEGMENTS = 16


def _buffer_gives(shapes: Shapes, args: Args) -> Shape:
    if metres(args["distance"]) <= 0 and shapes["layer"].geometry in ("point", "line"):
        raise GeoAIError(tr("A buffer around points or lines needs a distance above zero."))
    return replace(shapes["layer"], geometry="polygon")


@operation(
    LAYER, Parameter("distance", "distance", signed=True),
    summary="The area within a distance of each feature. A negative distance shrinks polygons.",
    says=mark("Buffer {layer} by {distance}"),
    example="A 30 ft strip along the pipelines",
    gives=_buffer_gives,
)  # fmt: skip
def buffer(layer: gpd.GeoDataFrame, distance: str) -> gpd.GeoDataFrame:
    [shapes] = buffers_of(layer, [metres(distance)])
    if gone := int((present(stored_geometries(layer)) & ~present(shapes)).sum()):
        note(
            "vanished",
            trn(
                "{count} feature is too narrow for this buffer and has no geometry now.",
                "{count} features are too narrow for this buffer and have no geometry now.",
                gone,
            ),
        )
    return with_geometries(layer, shapes)


def buffers_of(layer: gpd.GeoDataFrame, radii: Sequence[float]) -> list[np.ndarray]:
    plane = plane_for(layer, reach=max(radii))
    if plane is None:
        shapes = on_globe(layer)
        return [projected_valid(globe_buffers(shapes, radius), CRS(LONLAT), layer.crs) for radius in radii]
    shapes = in_plane(layer, plane)
    return [projected(flat_buffers(shapes, radius / plane.unit), plane.crs, layer.crs) for radius in radii]


def flat_buffers(shapes: np.ndarray, radius: float) -> np.ndarray:
    if radius > 0 and len(shapes) and (shapely.get_type_id(shapes) == 0).all() and present(shapes).all():
        # Every point gets the same disc, and moving one is much faster than buffering.
        disc = shapely.get_coordinates(shapely.Point(0, 0).buffer(radius, quad_segs=QUARTER_SEGMENTS))
        centres = shapely.get_coordinates(shapes)
        return np.concatenate(
            [shapely.polygons(centres[start : start + 2000, None] + disc) for start in range(0, len(centres), 2000)]
        )
    return threaded(lambda chunk: shapely.buffer(chunk, radius, quad_segs=QUARTER_SEGMENTS), shapes, smallest=50)


def _rings_gives(shapes: Shapes, args: Args) -> Shape:
    unit = split_distance(args["distances"][0])[1]
    return plus(replace(shapes["layer"], geometry="polygon"), (f"distance_{unit}", "decimal"))


@operation(
    LAYER, Parameter("distances", "distances"),
    summary="Bands around each feature, one for each distance. Adds distance_<unit>, the band's outer edge.",
    says=mark("Make rings around {layer} at {distances}"),
    example="Zones of 1, 2 and 5 miles around the depots",
    gives=_rings_gives,
)  # fmt: skip
def rings(layer: gpd.GeoDataFrame, distances: Sequence[str]) -> gpd.GeoDataFrame:
    unit, radii = split_distance(distances[0])[1], sorted({metres(distance) for distance in distances})
    discs = buffers_of(layer, radii)
    bands = [discs[0], *(threaded(shapely.difference, *pair) for pair in zip(discs[1:], discs, strict=False))]
    rows = layer.iloc[np.repeat(np.arange(len(layer)), len(radii))].reset_index(drop=True)
    edges = np.tile(np.round(np.array(radii) / LENGTHS[unit], 9), len(layer))
    return with_field(with_geometries(rows, np.column_stack(bands).ravel()), f"distance_{unit}", edges)


@operation(
    LAYER, OTHER, DISTANCE, choice("keep", "within", "beyond"),
    summary="Keep the whole features within a distance of any feature of other, or beyond it from all.",
    says=mark("Keep {layer} {keep} {distance} of {other}"),
    example="Wells no further than 50 m from a septic tank",
    gives=unchanged,
)  # fmt: skip
def near(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, distance: str, keep: str = "within") -> gpd.GeoDataFrame:
    reach, plane = metres(distance), plane_between(layer, other)
    twins = twins_in(layer, other, only_if_all=True)  # or else every feature would be near, whatever the distance
    if plane is None:
        close = globe_nearest(on_globe(layer), on_globe(other), twins)[1] <= reach
    else:
        left, right = meeting(in_plane(layer, plane), in_plane(other, plane), "dwithin", reach / plane.unit)
        close = marked(len(layer), left[twins[left] != right])
    return layer[close if keep == "within" else ~close & present(stored_geometries(layer))]


def twins_in(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, only_if_all: bool = False) -> np.ndarray:
    """Where each feature is itself in `other`, or -1. Nobody asks for the distance from a feature to itself."""
    ours, theirs = stored_geometries(layer), stored_geometries(other)
    if only_if_all and len(ours) > len(theirs):  # this spares a large layer the search
        return np.full(len(layer), -1)
    if layer is other:
        twins = np.arange(len(layer))
    else:  # steps that pick rows or add fields pass the very geometry objects on
        sought, known = (pd.Index(np.fromiter(map(id, shapes), np.uint64, len(shapes))) for shapes in (ours, theirs))
        places = np.flatnonzero(~known.duplicated() & shapely.is_geometry(theirs))
        twins = np.append(places, -1)[known[places].get_indexer(sought)]
    if only_if_all and (twins[shapely.is_geometry(ours)] < 0).any():
        return np.full(len(layer), -1)
    if (twins >= 0).any():
        note("rule", tr("A feature does not count as its own neighbour."))
    return twins


def _nearest_gives(shapes: Shapes, args: Args) -> Shape:
    return plus(both_fields(shapes, args), (args.get("into") or f"distance_{args.get('unit') or 'm'}", "decimal"))


@operation(
    LAYER, OTHER, Parameter("unit", "unit", False, "m", choices=tuple(LENGTHS)), INTO,
    summary="Add the fields of the nearest feature of other, and distance_<unit> to it.",
    says=mark("Find the nearest of {other} to each of {layer}, with the distance in {unit}"),
    example="How far is each clinic from the closest bus stop?",
    gives=_nearest_gives,
)  # fmt: skip
def nearest(
    layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, unit: str = "m", into: str | None = None
) -> gpd.GeoDataFrame:
    plane, twins = plane_between(layer, other), twins_in(layer, other)
    if plane is None:
        found, lengths = globe_nearest(on_globe(layer), on_globe(other), twins)
    else:
        found, lengths = flat_nearest(in_plane(layer, plane), in_plane(other, plane), twins)
        lengths *= plane.unit
    joined = with_fields_of(layer, attributes(other), found)
    return with_field(joined, into or f"distance_{unit}", lengths / LENGTHS[unit])


def flat_nearest(ours: np.ndarray, theirs: np.ndarray, twins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    tree = shapely.STRtree(theirs, node_capacity=4)  # a search for the nearest opens fewer entries in a deep tree
    exclusive = bool((twins >= 0).any())
    found, lengths = np.full(len(ours), len(theirs)), np.full(len(ours), np.nan)

    def search(rows: slice) -> int:
        (left, right), apart = tree.query_nearest(ours[rows], return_distance=True, exclusive=exclusive)
        np.minimum.at(found[rows], left, right)
        lengths[rows][left] = apart
        return int((np.bincount(left) > 1).sum())

    if tied := sum(over_chunks(search, len(ours))):
        note(
            "ties",
            trn(
                "{count} feature has several equally near; the first of those was taken.",
                "{count} features have several equally near; the first of those was taken.",
                tied,
            ),
        )
    if exclusive:  # that also passed over other features in the very same place
        left, right = meeting(ours, theirs)
        left, right = left[twins[left] != right], right[twins[left] != right]
        found[left[::-1]], lengths[left] = right[::-1], 0.0
    return np.where(np.isnan(lengths), -1, found), lengths
