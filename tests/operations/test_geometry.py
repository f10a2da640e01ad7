"""Overlays and totals, on shapes whose answers can be worked out on paper."""

import numpy as np
import pytest
import shapely

from geoai_qgis import operations as ops
from geoai_qgis.operations import strips
from geoai_qgis.operations.pairs import meeting
from tests.support.frames import EAST, NORTH, box, doubts, noticed, site

BOW_TIE = "POLYGON ((0 0, 10 10, 10 0, 0 10, 0 0))"


def test_invalid_polygons_are_repaired_and_counted():
    result, findings = noticed(ops.clip, site(BOW_TIE, box(0, 0, 1, 1)), site(box(-5, -5, 50, 50)))
    assert result.area.tolist() == [50, 1]
    assert findings["repaired"].message.startswith("1 invalid")
    assert doubts(noticed(ops.repair, site("POLYGON ((0 0, 1 1, 2 2, 0 0))"))[1]) == ["collapsed"]


def test_selections_keep_the_index_and_the_very_geometries():
    layer = site(box(90, 90, 99, 99), BOW_TIE, None).to_crs(4326).set_axis([7, 5, 3])
    for result in (ops.near(layer, site("POINT (0 0)"), "5 m"), ops.by_location(layer, site(box(1, 1, 9, 9)))):
        assert result.index.tolist() == [5]
        assert result.geometry[5] is layer.geometry[5]
    assert ops.near(layer, site("POINT (0 0)"), "5 m", "beyond").index.tolist() == [7]


def test_ties_give_one_row():
    result, findings = noticed(ops.nearest, site("POINT (0 0)", None), site("POINT (3 0)", "POINT (-3 0)", n=[1, 2]))
    assert result.n.fillna(0).tolist() == [1, 0]
    assert "ties" in findings
    assert not doubts(findings)


def test_a_feature_is_not_its_own_neighbour():
    layer = site("POINT (0 0)", "POINT (0 0)", "POINT (4 0)", "POINT (50 0)", n=[0, 1, 2, 3])
    assert ops.nearest(layer, layer).distance_m.tolist() == [0, 0, 4, 46]
    assert ops.nearest(layer[2:], layer).distance_m.tolist() == [4, 46]
    assert ops.near(layer, layer, "5 m").n.tolist() == [0, 1, 2]


def test_a_feature_is_not_its_own_neighbour_after_other_steps():
    layer = site("POINT (0 0)", "POINT (500 0)", "POINT (503 0)", n=[0, 1, 2])
    assert ops.nearest(ops.calculate(layer, "a", "1"), ops.calculate(layer, "b", "1")).distance_m.tolist() == [
        500,
        3,
        3,
    ]
    assert ops.near(layer[:2], layer, "5 m").n.tolist() == [1]
    assert ops.near(layer, layer[:2], "5 m").n.tolist() == [0, 1, 2]  # as in QGIS, those sought around are among them


def test_lines_among_polygons_are_judged_by_their_length():
    mixed = site("LINESTRING (-50 5, 50 5)", "LINESTRING (1 1, 9 9)", box(1, 1, 2, 2), box(10, 0, 20, 10), n=range(4))
    zone = site(box(0, 0, 10, 10))
    assert ops.by_location(mixed, zone, "inside").n.tolist() == [1, 2]
    assert ops.count_in(zone, mixed, "overlap")["count"].tolist() == [3]


def test_what_only_touches_leaves_nothing_in_a_clip():
    shapes = site(box(10, 0, 20, 10), "MULTIPOLYGON (((8 0, 12 0, 12 2, 8 2, 8 0)), ((10 5, 12 5, 12 7, 10 7, 10 5)))")
    result = ops.clip(shapes, site(box(0, 0, 10, 10)))
    assert (result.geom_type.tolist(), result.area.tolist()) == (["Polygon"], [4])


def test_overlapping_masks_count_a_line_once():
    line, masks = site("LINESTRING (0 5, 100 5)"), site(box(10, 0, 30, 10), box(20, 0, 40, 10))
    assert (ops.clip(line, masks).length.tolist(), ops.erase(line, masks).length.tolist()) == ([30], [70])


def test_a_detailed_mask_cuts_as_a_plain_intersection_does():
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    star = shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * (80 + 15 * np.sin(60 * angles))[:, None])
    cells, mask = ops.grid(site(box(-100, -100, 100, 100)), "10 m"), site(star.wkt)
    expected = cells.intersection(mask.geometry[0]).area
    assert ops.clip(cells, mask).area.tolist() == pytest.approx(expected[expected > 0].tolist(), abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_dissolve_equals_the_plain_union_whether_or_not_edges_match(seed):
    random = np.random.default_rng(seed)
    cells = [box(x, y, x + 1, y + 1) for x in range(7) for y in range(7) if random.random() < 0.8]
    extras = [
        [],
        [box(0.5, 0.5, 2.5, 2.5)],
        [cells[3]],
        [box(7, 0.5, 9, 3.5)],
        [box(3.2, 3.2, 3.4, 3.4)],
        [box(2, 2, 4, 4)],
    ]
    layer = site(*cells, *extras[seed % 6])
    [fused] = ops.dissolve(layer).geometry
    assert fused.is_valid
    assert fused.equals(shapely.union_all(layer.geometry))


def test_a_spatial_join_takes_the_largest_overlap_unless_every_match_is_wanted():
    lots, zones = site(box(8, 0, 18, 5), box(50, 50, 51, 51)), site(box(0, 0, 10, 10), box(10, 0, 20, 10), z=["a", "b"])
    assert ops.spatial_join(lots, zones).z.fillna("").tolist() == ["b", ""]
    assert ops.spatial_join(lots, zones, "every").z.fillna("").tolist() == ["a", "b", ""]
    assert doubts(noticed(ops.spatial_join, zones, site("POINT (1 1)", "POINT (2 2)"))[1]) == ["several_matches"]


ZONE = site(box(0, 0, 1000, 1000))
TRACTS = site(box(0, 0, 500, 1000.5), box(500, 0, 1200, 1000), box(0, 999.9, 500, 2000), people=[100, 70, 9000])


def test_totals_state_their_rule_and_ignore_slivers():
    result, findings = noticed(ops.area_weighted_sum, ZONE, TRACTS, "people")
    assert result.sum_people[0] == pytest.approx(150, abs=0.1)
    assert "evenly" in findings["rule"].message
    assert not doubts(findings)
    assert ops.by_location(TRACTS, ZONE, "inside").people.tolist() == [100]
    assert ops.count_in(ZONE, TRACTS, rule="overlap")["count"][0] == 2


def test_a_small_zone_within_a_large_polygon_is_no_sliver():
    assert ops.area_weighted_sum(site(box(0, 1500, 5, 1510)), TRACTS, "people").sum_people[0] == pytest.approx(
        0.9, rel=1e-3
    )


def test_counting_a_partly_covered_polygon_whole_is_doubted():
    result, findings = noticed(ops.summarize_in, ZONE, TRACTS, "people")
    assert result.sum_people[0] == 170
    assert doubts(findings) == ["partly_covered"]
    assert not doubts(noticed(ops.summarize_in, ZONE, TRACTS.drop(index=1), "people")[1])


def test_an_existing_field_is_never_lost_to_a_count():
    assert ops.count_in(site(box(0, 0, 5, 5), COUNT=[9]), site("POINT (1 1)")).iloc[0][
        ["COUNT", "count_2"]
    ].tolist() == [9, 1]


@pytest.mark.parametrize(("shape", "area"), [("square", 100**2), ("hexagon", 100**2 * 3**0.5 / 2)])
def test_grids_cover_the_layer_once(shape, area):
    layer = site("POINT (0 0)", "POINT (950 430)")
    cells = ops.grid(layer, "100 m", shape)
    assert cells.area.to_numpy() == pytest.approx(area)
    assert cells.union_all().area == pytest.approx(cells.area.sum())
    assert cells.union_all().buffer(1e-6).covers(shapely.box(EAST, NORTH, EAST + 950, NORTH + 430))


def test_voronoi_cells_belong_to_their_points():
    layer = site("POINT (90 0)", "POINT (0 0)", None, "POINT (40 70)", "POINT (0 0)")
    assert ops.voronoi(layer).contains(layer).tolist() == [True, True, False, True, True]


def test_inputs_are_never_changed():
    layer = site(BOW_TIE, v=[1]).to_crs(4326)
    before = layer.to_wkb()
    for result in (ops.buffer(layer, "1 m"), ops.measure(layer, "ha"), ops.calculate(layer, "v", "2"), ops.copy(layer)):
        result.loc[0, "v"] = 5
    assert layer.to_wkb().equals(before)


@pytest.mark.parametrize("distance", [None, 3.0])
@pytest.mark.parametrize("spread", [(100, 100), (100, 1), (1, 1)], ids=["scattered", "in line", "in one place"])
def test_many_points_are_found_as_a_tree_finds_them(spread, distance, monkeypatch):
    monkeypatch.setattr(strips, "BATCH_POINTS", 500)
    random = np.random.default_rng(1)
    points = np.append(shapely.points(random.integers(0, spread, (3000, 2))), [None, shapely.Point()])
    corners = random.integers(-20, 110, (60, 2))  # whole numbers, so that many points lie on an edge
    shapes = [*shapely.box(*corners.T, *(corners + 17).T), *shapely.linestrings(corners.reshape(20, 3, 2))]
    shapes = np.array([*shapes, shapely.Point(0, 0).buffer(40), shapely.Point(0, 0), shapely.Polygon(), None])
    predicate = "dwithin" if distance else "intersects"
    expected = shapely.STRtree(points).query(shapes, predicate, distance)
    assert list(zip(*meeting(shapes, points, predicate, distance), strict=True)) == sorted(zip(*expected, strict=True))


def test_a_long_line_through_a_small_polygon_is_no_sliver():
    lines = site("LINESTRING (-9000 5, 9000 5)", "LINESTRING (9.99 5, 500 5)")
    assert ops.count_in(site(box(0, 0, 10, 10)), lines)["count"].tolist() == [1]
