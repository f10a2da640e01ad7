"""Operations that give each feature another geometry."""

from __future__ import annotations

from collections.abc import Callable

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.antimeridian import folded_into_world, wider_than_half_the_world
from geoai_qgis.operations.columns import attributes, column, floats
from geoai_qgis.operations.definition import DISTANCE, LAYER, NUMERIC, ROWS, Parameter, Shape, choice
from geoai_qgis.operations.geometries import new_layer, present, sound_geometries, stored_geometries, with_geometries
from geoai_qgis.operations.globe import globe_centroids, on_globe
from geoai_qgis.operations.planes import in_plane, outposts, plane_for
from geoai_qgis.operations.projection import LONLAT, crs_of, moved, projected
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, becomes, fresh_names, unchanged
from geoai_qgis.operations.threads import threaded
from geoai_qgis.operations.units import metres
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import mark, tr, trn

SCOPE = Parameter("around", "choice", required=False, choices=("each", "all"))


@operation(
    LAYER, choice("at", "centre", "inside"),
    summary="A point for each feature: its centre of gravity, or one that is sure to lie inside it.",
    says=mark("Make a point for each of {layer}"),
    example="Turn the building footprints into points",
    gives=becomes("point"),
)  # fmt: skip
def centroids(layer: gpd.GeoDataFrame, at: str = "centre") -> gpd.GeoDataFrame:
    if at == "inside" or layer.crs is None:
        place = shapely.point_on_surface if at == "inside" else shapely.centroid
        return with_geometries(layer, threaded(place, sound_geometries(layer)))
    if plane := plane_for(layer):
        return with_geometries(
            layer, projected(threaded(shapely.centroid, in_plane(layer, plane)), plane.crs, layer.crs)
        )
    return with_geometries(layer, projected(globe_centroids(on_globe(layer)), CRS(LONLAT), layer.crs))


def _outline_gives(shapes: Shapes, args: Args) -> Shape:
    each = (args.get("around") or ("all" if shapes["layer"].geometry == "point" else "each")) == "each"
    return Shape("layer", "polygon", shapes["layer"].fields if each else ())


@operation(
    LAYER, SCOPE,
    summary="The convex hull around each feature, or around all. The default is all for points, else each.",
    says=mark("Draw the convex hull of {layer}[ ({around})]"),
    example="Outline the range of the sightings",
    gives=_outline_gives,
)  # fmt: skip
def convex_hull(layer: gpd.GeoDataFrame, around: str | None = None) -> gpd.GeoDataFrame:
    return outlined(layer, shapely.convex_hull, around)


@operation(
    LAYER, SCOPE,
    summary="The bounding box around each feature, or around all. The default is all for points, else each.",
    says=mark("Draw the bounding box of {layer}[ ({around})]"),
    example="A rectangle around every island",
    gives=_outline_gives,
)  # fmt: skip
def bounding_box(layer: gpd.GeoDataFrame, around: str | None = None) -> gpd.GeoDataFrame:
    return outlined(layer, shapely.envelope, around)


def outlined(layer: gpd.GeoDataFrame, outline: Callable[..., np.ndarray], around: str | None) -> gpd.GeoDataFrame:
    shapes = stored_geometries(layer)
    each = around == "each" if around else bool((shapely.get_dimensions(shapes) > 0).any())
    if not each:
        shapes = np.array(
            [shapely.geometrycollections(shapes[present(shapes)])] if present(shapes).any() else [], object
        )
    outlines = threaded(outline, shapes)
    if layer.crs and layer.crs.is_geographic:
        # Where the shorter way round is across 180°, the outline is drawn with longitudes from 0° to 360°.
        wide = wider_than_half_the_world(outlines)
        turned = outline(moved(shapes[wide], lambda lon, lat: (lon % 360, lat)))
        for position, shape in zip(wide, turned, strict=True):
            if shape.bounds[2] - shape.bounds[0] < 180 and shape.area > 0:
                outlines[position] = folded_into_world(shape)
    if flat := int((present(outlines) & (shapely.area(outlines) == 0)).sum()):
        note(
            "flat",
            trn(
                "{count} outline has no area, since its points are in line.",
                "{count} outlines have no area, since their points are in line.",
                flat,
            ),
        )
    return (
        with_geometries(layer, outlines) if each else new_layer(pd.DataFrame(index=range(len(shapes))), outlines, layer)
    )


@operation(
    Parameter("layer", "layer", geometry=("line", "polygon", "mixed")), DISTANCE,
    summary="Drop vertices, moving no outline by more than the distance.",
    says=mark("Simplify {layer} to within {distance}"),
    example="Generalise the coastline to 100 m",
    gives=unchanged,
)  # fmt: skip
def simplify(layer: gpd.GeoDataFrame, distance: str) -> gpd.GeoDataFrame:
    plane = plane_for(layer)
    if plane is None:  # no degree is longer than 111.7 km, so the distance is kept everywhere
        shapes, crs, tolerance = on_globe(layer), CRS(LONLAT), metres(distance) / 111_700
    else:
        shapes, crs, tolerance = in_plane(layer, plane), plane.crs, metres(distance) / plane.unit
    simpler = threaded(lambda chunk: shapely.simplify(chunk, tolerance), shapes)
    return with_geometries(layer, projected(simpler, crs, layer.crs, densify=False))


@operation(
    LAYER,
    summary="Split features of several parts into one feature for each part.",
    says=mark("Split {layer} into single parts"),
    example="Break the multipart polygons up",
    gives=unchanged,
)  # fmt: skip
def explode(layer: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    shapes = stored_geometries(layer)
    parts, owner = shapely.get_parts(shapes, return_index=True)
    partless = np.setdiff1d(np.arange(len(layer)), owner)
    parts, owner = np.concatenate([parts, shapes[partless]]), np.concatenate([owner, partless])
    order = np.argsort(owner, kind="stable")
    return with_geometries(layer.iloc[owner[order]].reset_index(drop=True), parts[order])


@operation(
    LAYER,
    summary="Make invalid geometries valid. Other operations do this themselves.",
    says=mark("Repair the geometries of {layer}"),
    example="Fix the self-intersections",
    gives=unchanged,
)  # fmt: skip
def repair(layer: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    shapes = sound_geometries(layer)
    lines = np.flatnonzero(shapely.get_dimensions(shapes) == 1)
    if len(broken := lines[~shapely.is_valid(shapes[lines])]):
        shapes = shapes.copy()
        shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
        note(
            "repaired",
            trn(
                "{count} line had parts of no length, which were removed.",
                "{count} lines had parts of no length, which were removed.",
                len(broken),
            ),
        )
    return with_geometries(layer, shapes)


@operation(
    LAYER, Parameter("crs", "crs"),
    summary="Transform to another CRS, only when that is asked for. Other operations handle CRSs themselves.",
    says=mark("Reproject {layer} to {crs}"),
    example="Convert the parcels to EPSG:25832",
    gives=unchanged,
)  # fmt: skip
def reproject(layer: gpd.GeoDataFrame, crs: str) -> gpd.GeoDataFrame:
    target = CRS.from_user_input(crs)
    places, area = outposts(layer), target.area_of_use
    if area and len(places):
        along = (places[:, 0] - area.west + 3) % 360 <= ((area.east - area.west) % 360 or 360) + 6
        if not (along & (places[:, 1] >= area.south - 3) & (places[:, 1] <= area.north + 3)).any():
            message = tr("{layer} lies outside the area that {crs} is made for.", layer=name_of(layer), crs=crs)
            doubt("outside_crs", message)
    return with_geometries(layer, projected(stored_geometries(layer), crs_of(layer), target, densify=False), target)


@operation(
    ROWS, Parameter("x", "field", types=NUMERIC), Parameter("y", "field", types=NUMERIC),
    Parameter("crs", "crs", required=False, default=LONLAT),
    summary="Make points from coordinate fields: x is longitude or easting, y is latitude or northing.",
    says=mark("Make points from {x} and {y} of {layer}, in {crs}"),
    example="Put the spreadsheet of samples on the map",
    gives=becomes("point"),
)  # fmt: skip
def points(layer: pd.DataFrame, x: str, y: str, crs: str = LONLAT) -> gpd.GeoDataFrame:
    east, north = floats(column(layer, x)), floats(column(layer, y))
    known = np.isfinite(east) & np.isfinite(north)
    if CRS.from_user_input(crs).is_geographic and ((np.abs(east) > 360) | (np.abs(north) > 90)).any():
        raise GeoAIError(tr("{x} and {y} are not longitude and latitude. Swap them, or name their CRS.", x=x, y=y))
    if blank := int((~known).sum()):
        note(
            "no_geometry",
            trn(
                "{count} row has no coordinates, and so no geometry.",
                "{count} rows have no coordinates, and so no geometry.",
                blank,
            ),
        )
    table = attributes(layer)
    table = table.rename(columns={"geometry": fresh_names(["geometry"], table.columns)[0]})
    return gpd.GeoDataFrame(table, geometry=np.where(known, shapely.points(east, north), None), crs=crs)
