"""Operations that divide the ground into cells."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.definition import LAYER, Parameter, Shape, choice
from geoai_qgis.operations.geometries import dimension_of, new_layer, present, with_geometries
from geoai_qgis.operations.pairs import meeting
from geoai_qgis.operations.planes import PLANE_TOLERANCE, Plane, in_plane, plane_for
from geoai_qgis.operations.projection import projected
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import becomes
from geoai_qgis.operations.units import metres
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import mark, tr, trn

MOST_CELLS = 5_000_000


def single_plane(layer: gpd.GeoDataFrame) -> Plane:
    """The best plane for cells, which have to fit together and so cannot be made piece by piece."""
    for tolerance in (PLANE_TOLERANCE, 0.005, 0.05, 0.5):
        if plane := plane_for(layer, tolerance=tolerance):
            if tolerance > 0.005:
                doubt("distorted", tr("{layer} spans too much for cells that are true to 1 %.", layer=name_of(layer)))
            return plane
    raise GeoAIError(tr("{layer} spans too much of the globe for cells. Clip it to a region.", layer=name_of(layer)))


@operation(
    Parameter("layer", "layer", geometry=("point",)),
    summary="For each point, the area that is closer to it than to any other (Thiessen polygons).",
    says=mark("Draw Voronoi polygons around {layer}"),
    example="Which area is closest to each ambulance base?",
    gives=becomes("polygon"),
)  # fmt: skip
def voronoi(layer: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    plane = single_plane(layer)
    shapes = in_plane(layer, plane)
    known = present(shapes)
    sites, site = np.unique(shapely.get_coordinates(shapely.centroid(shapes[known])), axis=0, return_inverse=True)
    cells = np.full(len(layer), None, dtype=object)
    if len(sites) == 1:
        raise GeoAIError(tr("Voronoi polygons need points in at least two places."))
    if len(sites):
        margin = np.ptp(sites, axis=0).max() / 10
        frame = shapely.box(*(sites.min(axis=0) - margin), *(sites.max(axis=0) + margin))
        diagram = shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=frame, ordered=True)
        cells[known] = shapely.intersection(shapely.make_valid(shapely.get_parts(diagram)), frame)[site]
        note("rule", tr("The polygons end a tenth of the layer's extent beyond the outermost points."))
    if shared := int(known.sum()) - len(sites):
        note(
            "ties",
            trn(
                "{count} point lies on another point and shares its polygon.",
                "{count} points lie on another point and share its polygon.",
                shared,
            ),
        )
    return with_geometries(layer, projected(cells, plane.crs, layer.crs))


@operation(
    LAYER, Parameter("size", "distance"), choice("shape", "square", "hexagon"),
    summary="Cells over the extent of a layer (of polygons, those that meet one), size apart, with a field cell.",
    says=mark("Lay a {shape} grid of {size} over {layer}"),
    example="Cover the study area with 250 m hexagons",
    gives=lambda shapes, args: Shape("layer", "polygon", (("cell", "integer"),)),
)  # fmt: skip
def grid(layer: gpd.GeoDataFrame, size: str, shape: str = "square") -> gpd.GeoDataFrame:
    plane = single_plane(layer)
    shapes, step = in_plane(layer, plane), metres(size) / plane.unit
    cells = np.empty(0, dtype=object)
    if present(shapes).any():
        west, south, east, north = shapely.total_bounds(shapes)
        if step <= 0 or ((east - west) / step + 1) * ((north - south) / step + 1) > MOST_CELLS:
            raise GeoAIError(tr("That grid would have over {count:,} cells. Choose larger ones.", count=MOST_CELLS))
        cells = (hexagons if shape == "hexagon" else squares)(west, north, east - west, north - south, step)
        solid = dimension_of(shapes) == 2
        if solid or shape == "hexagon":
            cover = (
                shapes if solid else np.array([shapely.envelope(shapely.multipoints([[west, south], [east, north]]))])
            )
            cells = cells[np.unique(meeting(cells, shapely.make_valid(cover))[0])]
    table = pd.DataFrame({"cell": np.arange(1, len(cells) + 1)})
    return new_layer(table, projected(cells, plane.crs, layer.crs), layer)


def squares(west: float, north: float, width: float, height: float, step: float) -> np.ndarray:
    columns, rows = (max(1, int(np.ceil(length / step - 1e-9))) for length in (width, height))
    row, place = np.divmod(np.arange(rows * columns), columns)
    return shapely.box(west + place * step, north - (row + 1) * step, west + (place + 1) * step, north - row * step)


def hexagons(west: float, north: float, width: float, height: float, step: float) -> np.ndarray:
    """Flat-topped, `step` across the flats. Corners come from one lattice, so neighbours share them exactly."""
    across, down = step / np.sqrt(12), step / 2
    columns, rows = int(width / (3 * across)) + 2, int(height / step) + 2
    row, place = np.divmod(np.arange(rows * columns), columns)
    x = 3 * place[:, None] + np.array([2, 1, -1, -2, -1, 1])
    y = (2 * row - place % 2)[:, None] + np.array([0, -1, -1, 0, 1, 1])
    return shapely.polygons(np.stack([west + x * across, north - y * down], axis=-1))
