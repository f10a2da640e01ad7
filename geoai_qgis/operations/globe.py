"""Measuring on the ellipsoid, for layers that spread further than any one plane is true."""

from __future__ import annotations

from collections.abc import Iterator

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS, Proj

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.antimeridian import cut_where_crossing
from geoai_qgis.operations.geometries import (
    in_dimension,
    kept_where,
    made_valid,
    only_points,
    present,
    sound_geometries,
)
from geoai_qgis.operations.neighbours import closest_points
from geoai_qgis.operations.pairs import grouped, meeting
from geoai_qgis.operations.planes import ELLIPSOID, middle_of, unit_vectors
from geoai_qgis.operations.projection import EARTH_RADIUS, LONLAT, crs_of, densified, moved, projected_valid
from geoai_qgis.protocol.text import tr

TILE_DEGREES = 6
EDGE_DEGREES = 0.1
#: Beyond this many metres from a tile, its plane is out by more than 1 %.
TILE_REACH = 1_200_000


def on_globe(layer: gpd.GeoDataFrame) -> np.ndarray:
    """A layer's sound geometries in longitude and latitude, with short edges."""
    note(
        "reprojected", tr("Measured on the WGS 84 ellipsoid; {layer} spans too much for one CRS.", layer=name_of(layer))
    )
    return densified(projected_valid(sound_geometries(layer), crs_of(layer), CRS(LONLAT)), EDGE_DEGREES)


def globe_areas(shapes: np.ndarray) -> np.ndarray:
    equal_area = Proj("+proj=cea +datum=WGS84 +over")
    return shapely.area(moved(shapes, lambda lon, lat: equal_area(lon, np.clip(lat, -90, 90))))


def edges_of(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, the end and the owner of every edge. A point is an edge of no length."""
    parts, owner = shapely.get_parts(shapes, return_index=True)
    parts, inner = shapely.get_parts(parts, return_index=True)  # a collection can hold multi-part geometries
    solid = shapely.get_dimensions(parts) == 2
    parts[solid] = shapely.boundary(parts[solid])
    lines, part = shapely.get_parts(parts, return_index=True)
    points, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(np.diff(line) == 0)
    alone = np.flatnonzero(shapely.get_dimensions(lines)[line] == 0)
    starts, ends = np.concatenate([starts, alone]), np.concatenate([starts + 1, alone])
    return points[starts], points[ends], owner[inner][part][line[starts]]


def globe_lengths(shapes: np.ndarray) -> np.ndarray:
    starts, ends, owner = edges_of(shapes)
    lengths = np.bincount(owner, ELLIPSOID.inv(*starts.T, *ends.T)[2], minlength=len(shapes))
    return np.where(shapely.is_missing(shapes), np.nan, lengths)


def tiled(shapes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Cut geometries to a size that a plane can hold. Yields the pieces of each tile, and whose they are."""
    bounds = shapely.bounds(shapes)
    large = (bounds[:, 2:] - bounds[:, :2]).max(axis=1) > TILE_DEGREES / 3
    owner = np.flatnonzero(present(shapes) & ~large)
    pieces = shapes[owner]
    if large.any():
        west, south = (axis.ravel() for axis in np.mgrid[-180:360:TILE_DEGREES, -90:90:TILE_DEGREES])
        tiles = shapely.box(west, south, west + TILE_DEGREES, south + TILE_DEGREES)
        which, tile = meeting(shapes[large], tiles)
        whole = shapes[large][which]
        cut = densified(
            in_dimension(shapely.intersection(whole, tiles[tile]), shapely.get_dimensions(whole)), EDGE_DEGREES
        )
        owner = np.concatenate([owner, np.flatnonzero(large)[which][present(cut)]])
        pieces = np.concatenate([pieces, cut[present(cut)]])
    bounds = shapely.bounds(pieces)
    cells = (bounds[:, :2] + bounds[:, 2:]) / 2 // TILE_DEGREES
    for _, members in grouped(cells[:, 0] * 1000 + cells[:, 1], np.arange(len(pieces))):
        yield pieces[members], owner[members]


def plane_around(pieces: np.ndarray) -> tuple[Proj, np.ndarray]:
    lon, lat = middle_of(shapely.get_coordinates(pieces))
    return Proj(proj="aeqd", lon_0=lon, lat_0=lat, datum="WGS84"), np.array([[lon, lat]])


def globe_circles(points: np.ndarray, radius: float) -> np.ndarray:
    corners = 64 if radius < 50_000 else 360
    lon, lat = np.repeat(shapely.get_coordinates(points), corners, axis=0).T
    azimuths = np.tile(np.arange(corners) * 360 / corners, len(points))
    lon, lat, _ = ELLIPSOID.fwd(lon, lat, azimuths, np.full(len(azimuths), radius))
    circles = cut_where_crossing(shapely.polygons(np.column_stack([lon, lat]).reshape(len(points), corners, 2)))
    inverted = ~shapely.intersects(circles, points) & (np.abs(shapely.get_x(points)) <= 180)  # it holds both poles
    circles[inverted] = shapely.difference(shapely.box(-180, -90, 180, 90), circles[inverted])
    return circles


def globe_buffers(shapes: np.ndarray, radius: float) -> np.ndarray:
    if radius <= 0:
        solid = kept_where(shapely.get_dimensions(shapes) == 2, shapes)
        return shapely.difference(solid, globe_buffers(shapely.boundary(solid), -radius)) if radius else solid
    result = np.full(len(shapes), None, dtype=object)
    points = (shapely.get_type_id(shapes) == 0) & present(shapes)
    result[points] = globe_circles(shapes[points], radius)
    buffers, owners = [], []
    for pieces, owner in tiled(kept_where(~points, shapes)):
        plane, _ = plane_around(pieces)
        grown = densified(shapely.buffer(moved(pieces, plane), radius, quad_segs=16), 10_000)
        buffers.append(made_valid(cut_where_crossing(moved(grown, lambda x, y, p=plane: p(x, y, inverse=True))))[0])
        owners.append(owner)
    if buffers:
        for position, parts in grouped(np.concatenate(owners), np.concatenate(buffers)):
            result[position] = parts[0] if len(parts) == 1 else shapely.union_all(parts)
        if radius > TILE_REACH:
            doubt("distorted", tr("Buffers this wide around lines or polygons may be out by more than 1 %."))
    return result


def globe_nearest(ours: np.ndarray, theirs: np.ndarray, twins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `ours`, the position of the nearest of `theirs` other than its twin, and the metres to it."""
    if only_points(ours) and only_points(theirs) and present(theirs).sum() > 1:
        return globe_nearest_points(ours, theirs, twins)
    found, lengths = np.full(len(ours), -1), np.full(len(ours), np.inf)
    left, right = meeting(ours, theirs)
    left, right = left[twins[left] != right], right[twins[left] != right]
    found[left[::-1]], lengths[left] = right[::-1], 0.0
    starts, ends, holder = edges_of(theirs)
    vectors = unit_vectors(starts)
    for tile, owners in tiled(kept_where(found < 0, ours)):
        for twin, members in grouped(twins[owners], np.arange(len(tile))):
            pieces, owner = tile[members], owners[members]
            plane, middle = plane_around(pieces)
            flat = moved(pieces, plane)
            cosines = vectors @ unit_vectors(middle)[0]
            if twin >= 0:
                cosines[holder == twin] = -2
            # No edge that starts further away than this can be the nearest to any of the pieces.
            spread = np.hypot(*shapely.get_coordinates(flat).T).max()
            reach = 1.01 * np.arccos(np.clip(cosines.max(initial=-1), -1, 1)) + (2 * spread + 20_000) / EARTH_RADIUS
            close = np.flatnonzero(cosines >= np.cos(min(reach, np.pi)) - 1e-12)
            edges = moved(shapely.linestrings(np.stack([starts[close], ends[close]], axis=1)), plane)
            piece, edge = shapely.STRtree(edges).query_nearest(flat, all_matches=False)
            x, y = shapely.get_coordinates(shapely.shortest_line(flat[piece], edges[edge])).T
            lon, lat = plane(x, y, inverse=True)
            apart = ELLIPSOID.inv(lon[::2], lat[::2], lon[1::2], lat[1::2])[2]
            np.minimum.at(lengths, owner[piece], apart)
            best = apart == lengths[owner[piece]]
            found[owner[piece][best]] = holder[close][edge][best]
    return found, np.where(found < 0, np.nan, lengths)


def globe_nearest_points(ours: np.ndarray, theirs: np.ndarray, twins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    found, lengths = np.full(len(ours), -1), np.full(len(ours), np.nan)
    (starts, owner), (ends, holder) = (shapely.get_coordinates(shapes, return_index=True) for shapes in (ours, theirs))
    places = np.full(len(theirs) + 1, -1)  # the last is for those with no twin
    places[holder] = np.arange(len(holder))
    closest = closest_points(starts, ends, places[twins[owner]])
    found[owner], lengths[owner] = holder[closest], ELLIPSOID.inv(*starts.T, *ends[closest].T)[2]
    return found, lengths


def globe_centroids(shapes: np.ndarray) -> np.ndarray:
    """The centre of gravity of each geometry in space, brought up to the surface."""
    sums = np.zeros((len(shapes), 3))
    for pieces, owner in tiled(shapes):
        plane, _ = plane_around(pieces)
        flat, dimensions = moved(pieces, plane), shapely.get_dimensions(pieces)
        weights = np.choose(dimensions, [shapely.get_num_coordinates(flat), shapely.length(flat), shapely.area(flat)])
        east, north = shapely.get_coordinates(shapely.centroid(flat)).T
        middles = np.column_stack(plane(east, north, inverse=True))
        np.add.at(sums, owner, unit_vectors(middles) * np.maximum(weights, 1e-9)[:, None])
    x, y, z = sums.T
    centres = shapely.points(np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y))))
    return kept_where(present(shapes), centres)
