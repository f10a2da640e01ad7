"""Geometries in longitude and latitude that cross 180° or go round a pole."""

from __future__ import annotations

import numpy as np
import shapely
from shapely import affinity


def wider_than_half_the_world(shapes: np.ndarray) -> np.ndarray:
    """The positions of the only geometries that can have an edge across 180°."""
    solid = np.flatnonzero(shapely.get_type_id(shapes) > 0)
    bounds = shapely.bounds(shapes[solid])
    return solid[bounds[:, 2] - bounds[:, 0] > 180]


def longitude_steps(shape: shapely.Geometry) -> np.ndarray:
    """How many degrees of longitude each edge covers."""
    outline = shape.boundary if shape.geom_type.endswith("Polygon") else shape
    coordinates, part = shapely.get_coordinates(shapely.get_parts(outline), return_index=True)
    return np.abs(np.diff(coordinates[:, 0]))[np.diff(part) == 0]


def jumps_antimeridian(shapes: np.ndarray) -> np.ndarray:
    """The positions of geometries with an edge such as 179° to -179°. A box around the world is no such thing."""
    positions = []
    for position in wider_than_half_the_world(shapes):
        steps, (_, south, _, north) = longitude_steps(shapes[position]), shapes[position].bounds
        if north - south < 60 and ((steps > 300) & (steps < 360 - 1e-6)).any():
            positions.append(position)
    return np.array(positions, dtype=int)


def unwrapped(line: shapely.Geometry) -> np.ndarray:
    coordinates = shapely.get_coordinates(line)
    coordinates[:, 0] = np.unwrap(coordinates[:, 0], period=360)
    return coordinates


def folded_into_world(shape: shapely.Geometry) -> shapely.Geometry:
    """Move what lies beyond ±180° round to the other side."""
    pieces = [affinity.translate(shape, turn) & shapely.box(-180, -90, 180, 90) for turn in (-720, -360, 0, 360, 720)]
    parts = shapely.get_parts(pieces)
    return shapely.union_all(parts[shapely.get_dimensions(parts) == shapely.get_dimensions(shape)])


def ring_interior(ring: shapely.Geometry) -> shapely.Geometry:
    coordinates = unwrapped(ring)
    first, last = coordinates[0, 0], coordinates[-1, 0]
    if abs(last - first) > 180:  # it goes round a pole
        pole = np.copysign(90, coordinates[:, 1].mean())
        coordinates = np.vstack([coordinates, [[last, pole], [first, pole]]])
    return folded_into_world(shapely.make_valid(shapely.Polygon(coordinates), method="structure", keep_collapsed=False))


def split_at_antimeridian(shape: shapely.Geometry) -> shapely.Geometry:
    """Read each edge as going the short way round, and cut the geometry where it crosses 180°."""
    if shape.geom_type == "Polygon":
        outer, *holes = [ring_interior(ring) for ring in shapely.get_rings(shape)]
        return outer - shapely.union_all(holes) if holes else outer
    if shape.geom_type == "LineString":
        return folded_into_world(shapely.LineString(unwrapped(shape)))
    if shape.geom_type == "Point" or shape.is_empty:
        return shape
    return shapely.union_all([split_at_antimeridian(part) for part in shape.geoms if not part.is_empty])


def cut_where_crossing(shapes: np.ndarray) -> np.ndarray:
    """Cut geometries that were just transformed to longitude and latitude. Their edges must be short."""
    for position in wider_than_half_the_world(shapes):
        if (longitude_steps(shapes[position]) > 180).any():
            shapes[position] = split_at_antimeridian(shapes[position])
    return shapes
