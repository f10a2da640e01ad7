"""Measurements against PROJ's geodesics, in CRSs and places where flat arithmetic goes wrong."""

import math

import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import Geod

from geoai_qgis import operations as ops
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.frames import box, doubts, lonlat, noticed

GEOD = Geod(ellps="WGS84")
PLACES = [
    pytest.param(-114.07, 51.05, 4326, id="degrees"),
    pytest.param(-114.07, 51.05, 3857, id="web mercator"),
    pytest.param(-71.1, 42.37, 2249, id="feet"),
    pytest.param(2.35, 48.85, 4807, id="grads"),
    pytest.param(18.0, 59.3, 3035, id="equal area"),
    pytest.param(-114.07, 51.05, 32617, id="a far UTM zone"),
    pytest.param(179.999, -16.8, 4326, id="antimeridian"),
    pytest.param(179.999, -16.8, 3857, id="antimeridian in web mercator"),
    pytest.param(179.999, -16.8, 3460, id="antimeridian in Fiji's grid"),
    pytest.param(30.0, -89.999, 3031, id="pole"),
    pytest.param(30.0, 89.999, 4326, id="pole in degrees"),
]
CITIES = {"Quito": (-78.5, -0.2), "Tromsø": (18.9, 69.6), "Suva": (178.4, -18.1), "Apia": (-171.8, -13.8),
          "Perth": (115.9, -31.9), "Nome": (-165.4, 64.5), "Oslo": (10.7, 59.9)}  # fmt: skip


def points(*places, crs=4326):
    return gpd.GeoDataFrame({"n": range(len(places))}, geometry=shapely.points(places), crs=4326).to_crs(crs)


def ground_areas(layer):
    dense = layer.segmentize(0.1 if layer.crs.is_geographic else 10_000)
    shapes = shapely.orient_polygons(dense.to_crs(4326).to_numpy())
    return np.array([abs(GEOD.geometry_area_perimeter(shape)[0]) for shape in shapes])


@pytest.mark.parametrize(("lon", "lat", "crs"), PLACES)
def test_a_buffer_has_its_true_area_and_the_layers_crs(lon, lat, crs):
    layer = points((lon, lat), crs=crs)
    result, findings = noticed(ops.buffer, layer, "500 m")
    assert result.crs == layer.crs
    assert result.is_valid.all()
    assert ops.measure(result, "m2").area_m2[0] == pytest.approx(math.pi * 500**2, rel=0.004)
    assert result.intersects(layer).all()
    assert not doubts(findings)
    if crs in (4326, 3857):
        assert "reprojected" in findings
    if abs(lat) < 80:
        assert ground_areas(result)[0] == pytest.approx(math.pi * 500**2, rel=0.003)


@pytest.mark.parametrize(("lon", "lat", "crs"), PLACES)
def test_distances_are_true(lon, lat, crs):
    around = points(*(GEOD.fwd(lon, lat, azimuth, far)[:2] for azimuth in (0, 90) for far in (995, 1005)), crs=crs)
    centre = points((lon, lat))
    assert ops.near(around, centre, "1 km").n.tolist() == [0, 2]
    assert ops.near(around, centre, "1 km", keep="beyond").n.tolist() == [1, 3]
    feet = ops.nearest(around, centre, "ft").distance_ft
    assert feet.tolist() == pytest.approx([995 / 0.3048, 1005 / 0.3048] * 2, rel=0.002)


@pytest.mark.parametrize("crs", [4326, 3857, 8857])
def test_buffers_are_true_all_over_a_world_layer(crs):
    result, findings = noticed(ops.buffer, points(*CITIES.values(), crs=crs), "300 km")
    assert ground_areas(result) == pytest.approx(math.pi * 300_000**2, rel=0.005)
    assert not doubts(findings)


def test_nearest_across_oceans_and_the_antimeridian():
    cities = points(*CITIES.values())
    result = ops.nearest(cities, cities, "km")
    for place, here in enumerate(CITIES.values()):
        apart = [GEOD.inv(*here, *there)[2] / 1000 or math.inf for there in CITIES.values()]
        assert (result.n_2[place], result.distance_km[place]) == (np.argmin(apart), pytest.approx(min(apart)))


@pytest.mark.parametrize("among_themselves", [False, True])
def test_nearest_of_many_points_around_the_world(among_themselves):
    random = np.random.default_rng(8)
    ours, theirs = random.uniform((-180, -90), (180, 90), (2, 600, 2))
    theirs = ours if among_themselves else theirs
    layer = lonlat(None, *shapely.to_wkt(shapely.points(ours), -1))
    other = layer if among_themselves else lonlat(*shapely.to_wkt(shapely.points(theirs), -1), None)
    apart = GEOD.inv(*np.repeat(ours, 600, axis=0).T, *np.tile(theirs, (600, 1)).T)[2].reshape(600, 600)
    expected = [math.nan, *np.where(apart > 0, apart, np.inf).min(axis=1)]
    assert ops.nearest(layer, other).distance_m.tolist() == pytest.approx(expected, rel=1e-5, nan_ok=True)


def test_distance_to_a_polygon_on_the_far_side_of_the_world():
    result = ops.nearest(lonlat("POINT (10 0)", "POINT (-170 0)"), lonlat(box(-175, -5, -165, 5)), "km")
    assert result.distance_km.tolist() == pytest.approx([GEOD.inv(10, 0, -175, 5)[2] / 1000, 0], rel=0.001)


def test_areas_and_lengths_of_continents():
    lands = lonlat(box(-130, 25, -60, 70), box(110, -40, 155, -10), box(-180, -90, 180, -70))
    assert ops.measure(lands, "m2").area_m2.tolist() == pytest.approx(ground_areas(lands), rel=0.001)
    assert ops.measure(lonlat(box(-180, -90, 180, 90)), "km2").area_km2[0] == pytest.approx(510_065_622, rel=1e-4)
    lines = lonlat("LINESTRING (0 0, 0 90)", "LINESTRING (-90 0, 90 0)")
    assert ops.measure(lines, "km").length_km.tolist() == pytest.approx([10_001.966, 20_037.508], rel=1e-4)


def test_a_buffer_along_a_continental_line_and_within_a_continent():
    strip = ops.buffer(lonlat("LINESTRING (20 -30, 20 70)"), "50 km")
    expected = GEOD.inv(20, -30, 20, 70)[2] * 100_000 + math.pi * 50_000**2
    assert ground_areas(strip)[0] == pytest.approx(expected, rel=0.003)
    land = lonlat(box(0, 0, 40, 40))
    area, perimeter = GEOD.geometry_area_perimeter(land.geometry[0].segmentize(0.1))
    lost = area - ground_areas(ops.buffer(land, "-20 km"))[0]
    assert lost == pytest.approx(perimeter * 20_000 - 4 * 20_000**2, rel=0.005)


def test_what_cannot_be_measured_within_one_percent_is_doubted():
    assert doubts(noticed(ops.buffer, lonlat("LINESTRING (0 0, 1 1)"), "3000 km")[1]) == ["distorted"]
    assert doubts(noticed(ops.grid, lonlat(box(-125, 25, -65, 50)), "500 km")[1]) == ["distorted"]


def test_a_feature_drawn_across_the_antimeridian_goes_the_short_way():
    island = lonlat("POLYGON ((179 -17, -179 -17, -179 -16, 179 -16, 179 -17))")
    assert ops.measure(island, "m2").area_m2[0] == pytest.approx(
        ground_areas(lonlat(box(0, -17, 2, -16)))[0], rel=0.003
    )
    assert ops.by_location(points((179.5, -16.5), (-179.5, -16.5), (0, -16.5)), island).n.tolist() == [0, 1]
    assert abs(ops.centroids(island).geometry[0].x) == pytest.approx(180, abs=0.01)
    assert ops.bounding_box(points((179, -17), (-179, -16))).geometry[0].area == pytest.approx(2)


def test_one_far_feature_among_many_around_the_antimeridian_is_noticed():
    layer = points(*[(179.5, -16), (-179.5, -18)] * 200, (120, -17), (179.5, -17))
    assert ground_areas(ops.buffer(layer, "1 km")[400:401])[0] == pytest.approx(math.pi * 1e6, rel=0.003)


def test_a_world_layer_meets_a_town_in_its_own_crs():
    town = ops.buffer(points((15, 45), crs=32633), "1 km")
    world = lonlat(box(-180, -90, 15, 90), box(15, -90, 180, 90), side=["west", "east"])
    halves = ops.intersect(town, world)
    assert halves.side.tolist() == ["west", "east"]
    assert halves.area.tolist() == pytest.approx([town.area[0] / 2] * 2, rel=0.001)
    assert ops.count_in(world, points((14, 45), (14.5, 45), (16, 45), crs=32633))["count"].tolist() == [2, 1]


def test_centroids_of_a_world_layer_lie_where_the_weight_is():
    centres = ops.centroids(lonlat(box(-100, -30, -40, 30), box(100, 10, 101, 11))).geometry
    assert shapely.get_coordinates(centres).ravel() == pytest.approx([-70, 0, 100.5, 10.5], abs=0.02)


def test_a_missing_or_contradicted_crs_is_named():
    with pytest.raises(GeoAIError, match="no CRS"):
        ops.buffer(points((1, 1)).set_crs(None, allow_override=True), "5 m")
    with pytest.raises(GeoAIError, match="do not fit its CRS"):
        ops.buffer(lonlat("POINT (500000 5000000)"), "5 m")


def test_a_site_grid_is_measured_as_it_is():
    grid = 'ENGCRS["site",EDATUM["site"],CS[Cartesian,2],AXIS["x",east],AXIS["y",north],LENGTHUNIT["foot",0.3048]]'
    plot = gpd.GeoDataFrame(geometry=[shapely.box(0, 0, 10, 10)], crs=grid)
    assert ops.measure(plot, "ft2").area_ft2[0] == pytest.approx(100)


def test_a_world_layer_has_no_nearest_in_an_empty_one():
    cities = points(*CITIES.values())
    assert ops.nearest(cities, cities[:0]).distance_m.isna().all()
