import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from geopandas.array import GeometryArray
from shapely.geometry.base import BaseGeometry

from geoai_qgis.operations.account import recording
from geoai_qgis.worker.guards import watching
from tests.guards.corpus import layers, run


def messages(findings, code):
    return [finding.message for finding in findings if finding.code == code]


def points(coordinates, crs):
    return gpd.GeoDataFrame(geometry=shapely.points(coordinates), crs=crs)


def plan_findings(layer):
    with recording() as account, watching({"sites": layer}, filename="<answer>"):
        pass
    return [(finding.code, finding.severity) for finding in account.findings]


def test_sound_code_that_reprojects_is_told_where_it_measured():
    _, findings = run("return schools.to_crs(schools.estimate_utm_crs()).buffer(500)", "500 m", ["m"])
    assert [(each.code, each.severity, each.message) for each in findings] == [
        ("reprojected", "note", "Measured in EPSG:32614; schools is in degrees.")
    ]


def test_mercator_in_calgary_is_reported_with_its_true_scale():
    _, findings = run("return sites.to_crs(3857).buffer(500)", frames={"sites": points([(-114.07, 51.05)], 4326)})
    assert "63 %" in messages(findings, "distorted")[0]  # the cosine of 51.05°


def test_a_square_root_beside_longitudes_is_not_taken_for_a_distance():
    _, findings = run("return pd.DataFrame({'x': schools.geometry.x, 'marker': np.sqrt(schools.pupils)})")
    assert not messages(findings, "degrees")


def test_advice_names_the_line_at_fault():
    _, findings = run("big = schools[schools.pupils > 1]\nreturn big.buffer(5)")
    assert findings[0].advice.startswith("Line 7: ")  # after four imports and the def


def test_a_bow_tie_is_repaired_into_its_two_triangles_and_counted():
    result, findings = run("usable = plots.is_valid\nreturn plots[usable]")
    assert result.area.tolist() == [2 * (100 * 50 / 2), 100 * 100]
    assert set(result.geom_type) <= {"Polygon", "MultiPolygon"}
    assert messages(findings, "repaired") == ["1 invalid geometry of plots was repaired."]


def test_code_that_looks_for_invalid_geometries_finds_them():
    result, findings = run("return plots[~plots.is_valid]")
    assert messages(findings, "invalid")[0].startswith("1 invalid")
    assert result["plot"].tolist() == ["a"]


def test_blanks_left_out_of_a_total_are_counted():
    _, findings = run("return int(schools.pupils.sum())")
    assert messages(findings, "nulls") == ["1 row with no pupils was left out."]


def test_blanks_left_out_of_a_tally_are_counted():
    _, findings = run("return tracts.sector.value_counts()")
    assert messages(findings, "null_keys") == ["7 rows with no sector are in no group."]  # every ninth of 56


@pytest.mark.parametrize(
    ("selection", "rule"),
    [
        ("tracts[tracts.representative_point().within(zone)].people", "central point"),
        ("tracts[tracts.within(zone)].people", "wholly inside"),
        ("(tracts.people * tracts.intersection(zone).area / tracts.area)", "share of their area"),
    ],
)
def test_a_total_over_polygons_states_its_rule(selection, rule):
    _, findings = run(f"zone = shapely.box(538_100, 4_463_700, 539_900, 4_465_000)\nreturn float({selection}.sum())")
    assert rule in messages(findings, "rule")[0]
    assert {finding.severity for finding in findings} == {"note"}


@pytest.mark.parametrize(
    ("selected", "total", "doubted"),
    [("people.intersects(ward)", 178_937, True), ("people.representative_point().within(ward)", 82_529, False)],
)
def test_ward_7_is_doubted_only_when_it_counts_every_community_it_touches(shared_data, selected, total, doubted):
    folder = shared_data / "calgary"
    frames = {name: gpd.read_file(folder / f"{name}.gpkg") for name in ("communities", "wards")}
    frames["census"] = pd.read_csv(folder / "census_2016.csv")
    body = (
        "people = communities.merge(census[['comm_code', 'res_cnt']], on='comm_code')\n"
        "ward = wards[wards.ward_num == '7'].union_all()\n"
        f"return int(people[{selected}].res_cnt.sum())"
    )
    result, findings = run(body, frames=frames)
    assert result == total
    assert [each.code for each in findings if each.severity == "doubt"] == ["partly_covered"] * doubted


@pytest.mark.parametrize(
    ("coordinates", "crs", "code"),
    [
        ([(-114.07, 51.05)], None, "no_crs"),
        ([(705_000, 5_659_000)], 4326, "crs_contradicted"),
        ([(51.05, -114.07)], 4326, "crs_contradicted"),
        ([(-114.07, 51.05)], 3857, "crs_contradicted"),
        ([(-12_698_000, 6_630_000)], 32611, "crs_contradicted"),
        ([(0, 0), (np.inf, np.inf)], 4326, "infinite_coordinates"),
    ],
)
def test_a_plan_is_doubted_when_its_input_cannot_be_placed(coordinates, crs, code):
    assert plan_findings(points(coordinates, crs)) == [(code, "doubt")]


@pytest.mark.parametrize(
    ("longitude", "latitude", "crs"),
    [(179.9, -17, 3460), (185, -17, 4326), (0, -89, 3031), (30, 70, 25833), (2.35, 48.85, 27572), (9, 9, 6933)],
)
def test_layers_in_unusual_places_and_crss_pass(longitude, latitude, crs):
    assert plan_findings(points([(longitude, latitude)], 4326).to_crs(crs)) == []


def test_a_crs_on_a_datum_in_grads_is_not_taken_for_distorted():
    _, findings = run("return sites.buffer(100)", frames={"sites": points([(2.35, 48.85)], 4326).to_crs(27572)})
    assert [finding.code for finding in findings] == ["measured"]


def test_operations_called_from_code_raise_no_alarm():
    _, findings = run(
        "from geoai_qgis import operations as ops\nreturn ops.near(schools, ops.buffer(parks, '50 m'), '1 km')",
        "1 km",
        ["km"],
    )
    assert {finding.severity for finding in findings} == {"note"}


def test_findings_survive_an_error_and_every_patch_is_undone():
    owners = (shapely, gpd, pd, pd.Series, pd.DataFrame, gpd.GeoDataFrame, GeometryArray, BaseGeometry)
    frames = {"schools": layers()["schools"].copy()}
    code = "zones = schools.buffer(5)\n1 / 0"
    before = [dict(vars(owner)) for owner in owners]
    with (
        recording() as account,
        pytest.raises(ZeroDivisionError),
        pytest.warns(UserWarning, match="geographic"),
        watching(frames, filename="<answer>", code=code),
    ):
        exec(compile(code, "<answer>", "exec"), dict(frames))
    assert [finding.code for finding in account.findings] == ["degrees"]
    assert [dict(vars(owner)) for owner in owners] == before


def test_empty_and_missing_geometries_disturb_no_guard(caplog):
    sites = gpd.GeoDataFrame(geometry=[None, shapely.Polygon()], crs=32614)
    body = "return sites.iloc[:0].sjoin(sites.set_geometry(sites.buffer(5))).assign(size=sites.area.sum())"
    assert run(body, frames={"sites": sites})[1] == []
    assert not caplog.records


def test_a_polygon_kept_out_of_a_total_by_a_sliver_is_doubted():
    zone = "shapely.box(538_000, 4_463_600, 538_999, 4_464_000)"  # one metre short of two whole tracts
    _, findings = run(f"return int(tracts[tracts.within({zone})].people.sum())")
    assert "sliver" in messages(findings, "partly_covered")[0]


def test_a_polygon_that_repair_leaves_without_area_keeps_its_row_and_is_doubted():
    flat = gpd.GeoDataFrame(geometry=[shapely.Polygon([(0, 0), (1, 1), (2, 2)])], crs=4326)
    result, findings = run("return sites", frames={"sites": flat})
    assert len(result) == 1
    assert [each.code for each in findings if each.severity == "doubt"] == ["collapsed"]


def test_a_geodesic_circle_drawn_around_the_origin_is_not_taken_for_degrees():
    circle = "gpd.GeoSeries([shapely.Point(0, 0).buffer(1e5)], crs='+proj=aeqd +lon_0=15 +lat_0=5')"
    assert run(f"return countries.clip({circle}.to_crs(4326))", "100 km", ["km"])[1] == []
