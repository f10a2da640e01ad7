"""Filters, joins and statistics on untidy fields."""

import datetime as dt
import warnings

import geopandas as gpd
import pandas as pd
import pytest

from geoai_qgis import operations as ops
from geoai_qgis.operations.periods import period
from geoai_qgis.operations.units import metres
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.frames import doubts, noticed, site

TABLE = pd.DataFrame({
    "kind": ["Oak", " oak", "Elm (old)", None, "<Null>"],
    "ward": ["9", "10", "007", "", None],
    "big": pd.array([2**53 + 1, 2**53, 3, None, -1], "Int64"),
    "open": pd.array([True, False, None, True, False], "boolean"),
    "seen": pd.to_datetime(["2019-12-31 23:30", "2020-01-01 00:00", "2020-02-29 12:00", None, "2021-01-01 00:00"]),
    "made": ["2019/12/31", "2020-01-01T00:00:00+02:00", "2020/02/29 01:00:00 PM", None, "2021-01-01"],
    "at": [dt.time(8), dt.time(12, 30), None, dt.time(23), dt.time(0)],
})  # fmt: skip


@pytest.mark.parametrize(
    ("test", "rows"),
    [
        (("kind", "=", "OAK"), [0, 1]), (("kind", "!=", "oak"), [2, 3, 4]), (("kind", "contains", "(OLD"), [2]),
        (("kind", "not contains", "o"), [3, 4]), (("kind", "starts with", "e"), [2]), (("kind", "blank"), [3, 4]),
        (("ward", ">", 8), [0, 1]), (("ward", "=", 7), [2]), (("ward", "in", ["9", 10]), [0, 1]),
        (("ward", "not blank"), [0, 1, 2]), (("big", "=", 2**53 + 1), [0]), (("big", "between", [3, -1]), [2, 4]),
        (("big", "<=", "3"), [2, 4]), (("big", "not in", [3, -1]), [0, 1, 3]), (("open", "=", True), [0, 3]),
        (("open", "=", "no"), [1, 4]), (("seen", "during", "2020"), [1, 2]), (("seen", ">", "2020"), [4]),
        (("seen", "<=", "2019-12-31"), [0]), (("seen", "between", ["2019-12", "Jan 2020"]), [0, 1]),
        (("made", "during", "2020"), [1, 2]), (("made", "<", "2020"), [0]), (("at", ">", "08:00"), [1, 3]),
        (("at", "<", "9:00"), [0, 4]), (("at", "=", "12:30"), [1]), (("kind", "contains", "l"), [2]),
    ],
    ids=str,
)  # fmt: skip
def test_filters(test, rows):
    result, findings = noticed(ops.filter, TABLE, [test])
    assert result.index.tolist() == rows
    assert not doubts(findings)


def test_dates_in_text_are_dates_however_many_blanks_come_first():
    table = pd.DataFrame({"day": [""] * 200 + ["2020-05-03", "2021-01-01"]})
    assert ops.filter(table, [("day", "=", "2020-05")]).index.tolist() == [200]


def test_rows_with_a_blank_key_are_no_duplicates():
    table = pd.DataFrame({"k": ["", "", None, None, "<Null>", "<Null>", "a", "a"]})
    assert ops.remove_duplicates(table, ["k"]).index.tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert ops.find_duplicates(table, ["k"]).index.tolist() == [6, 7]


def test_a_feature_with_no_geometry_is_neither_valid_nor_invalid_nor_a_duplicate():
    shapes = ["POLYGON ((0 0, 9 9, 9 0, 0 9, 0 0))", "POLYGON ((0 0, 9 0, 9 9, 0 0))", None, None]
    layer = gpd.GeoDataFrame(geometry=gpd.GeoSeries.from_wkt(shapes), crs=32633)
    assert ops.by_validity(layer).index.tolist() == [0]
    assert ops.by_validity(layer, "valid").index.tolist() == [1]
    assert ops.find_duplicates(layer).empty


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.top(TABLE, "big", "ascending", 1),
        lambda: ops.filter(TABLE, [("kind", "blank")], match="or"),
        lambda: ops.filter(TABLE, [("at", ">", "8 pm")]),
        lambda: ops.summarize(TABLE, "mean"),
    ],
)
def test_a_call_that_no_validator_saw_is_refused_and_not_guessed_at(call):
    with pytest.raises(GeoAIError):
        call()


def test_a_total_of_nothing_but_blanks_is_not_zero():
    result, findings = noticed(ops.summarize, pd.DataFrame({"n": [None, None]}, dtype=float), "sum", "n")
    assert (result, doubts(findings)) == (None, ["no_values"])


def test_any_and_all():
    tests = [("kind", "=", "oak"), ("open", "=", True)]
    assert ops.filter(TABLE, tests).index.tolist() == [0]
    assert ops.filter(TABLE, tests, match="any").index.tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("last month", "2024-02-01", "2024-03-01"), ("this week", "2024-03-11", "2024-03-18"),
        ("the last 7 days", "2024-03-07", "2024-03-14"), ("yesterday", "2024-03-12", "2024-03-13"),
        ("last quarter", "2023-10-01", "2024-01-01"), ("2 years ago", "2022-03-13", "2022-03-14"),
        ("next year", "2025-01-01", "2026-01-01"), ("past year", "2023-03-14", "2024-03-14"),
    ],
)  # fmt: skip
def test_relative_periods(words, start, end):
    assert period(words, dt.date(2024, 3, 13)) == (pd.Timestamp(start), pd.Timestamp(end))


def test_a_relative_date_follows_the_clock():
    days = pd.DataFrame({"day": [dt.date.today() - dt.timedelta(days) for days in (0, 3, 30)]})
    result, findings = noticed(ops.filter, days, [("day", "during", "last 7 days")])
    assert len(result) == 2
    assert str(dt.date.today()) in findings["period"].message


def test_text_that_is_no_number_is_counted():
    result, findings = noticed(ops.summarize, pd.DataFrame({"n": ["1", "2.5", "many", None]}), "sum", "n")
    assert result == 3.5
    assert findings["not_numbers"].message.startswith("1 value of n")
    assert findings["nulls"].message.startswith("1 row with no n")


def test_numbers_that_share_a_unit_are_numbers_and_those_that_do_not_are_doubted():
    assert ops.summarize(pd.DataFrame({"n": ["20 mph", "35mph", None]}), "sum", "n") == 55
    for mixed in (["20 mph", "50 km/h"], ["20 mph", "50"]):
        assert "not_numbers" in doubts(
            noticed(ops.filter, pd.DataFrame({"n": mixed}), [{"field": "n", "test": ">", "value": 1}])[1]
        )


@pytest.mark.parametrize(
    ("values", "doubted"), [([4, -9999], True), ([-700, -9999], True), ([4, -999999], True), ([-700, -999], False)]
)
def test_a_marker_for_missing_data_is_doubted_unless_real_values_come_near_it(values, doubted):
    assert doubts(noticed(ops.summarize, pd.DataFrame({"n": values}), "mean", "n")[1]) == ["missing_marker"] * doubted


def test_a_join_matches_text_with_numbers_and_never_blanks():
    other = pd.DataFrame({"id": [10.0, 7.0, None], "kind": [2**53 + 1, 2, 3]})
    result, findings = noticed(ops.join, TABLE, other, "ward", "id")
    assert result.kind_2.tolist() == [pd.NA, 2**53 + 1, 2, pd.NA, pd.NA]
    assert findings["unmatched"].message.startswith("3 rows")
    assert not doubts(findings)


def test_a_join_never_multiplies_rows_and_says_what_it_passed_over():
    keys = pd.DataFrame({"k": ["a", "B "]})
    result, findings = noticed(ops.join, keys, pd.DataFrame({"k": ["a", "a", "b"], "v": [1, 2, 3]}), "k", "k")
    assert result.v.tolist() == [1, 3]
    assert doubts(findings) == ["repeated_keys"]
    assert not doubts(noticed(ops.join, keys, pd.DataFrame({"k": ["a", "a"], "v": [1, 1]}), "k", "k")[1])
    assert doubts(noticed(ops.join, keys, pd.DataFrame({"k": ["x"]}), "k", "k")[1]) == ["no_match"]


def test_a_table_joined_to_a_layer_gets_its_geometry():
    places = site("POINT (0 0)", "POINT (5 5)", k=[1, 2])
    result = ops.join(pd.DataFrame({"k": [2, 2, 3]}), places, "k", "k")
    assert result.geometry.tolist() == [places.geometry[1], places.geometry[1], None]


def test_blank_keys_form_a_group():
    layer = site("POINT (0 0)", "POINT (1 0)", "POINT (2 0)", k=["a", None, None], v=[None, 2, 3])
    table, findings = noticed(ops.group, layer, "k", "sum", "v")
    assert table.fillna({"k": "-", "sum_v": -1}).values.tolist() == [["a", -1], ["-", 5]]
    assert {"null_keys", "nulls"} <= findings.keys()
    assert ops.dissolve(layer, "k").count_geometries().tolist() == [1, 2]


def test_top_sorts_numbers_in_text_and_reports_ties():
    assert ops.top(TABLE, "ward").index.tolist() == [1, 0, 2, 3, 4]
    result, findings = noticed(ops.top, pd.DataFrame({"v": [1, 5, None, 1]}), "v", "smallest", 1)
    assert result.index.tolist() == [0]
    assert findings["ties"].message.startswith("1 more")


def test_merging_keeps_types_and_one_spelling_of_a_field():
    first, second = site("POINT (0 0)", Name=["a"], id=[2**53 + 1], v=[1]), site("POINT (9 9)", name=["b"], v=["x"])
    result = ops.merge(first, second.to_crs(4326))
    assert result.drop(columns="geometry").values.tolist()[0] == ["a", 2**53 + 1, "1"]
    assert result.Name.tolist() == ["a", "b"]
    assert result.geometry[1].distance(second.geometry[0]) < 1e-6


def test_describe_counts_blanks():
    assert ops.describe(TABLE).blank.tolist() == [2, 2, 1, 1, 1, 1, 1]


def test_charts_show_the_numbers_and_keep_text_as_text():
    table = pd.DataFrame({"k": ["$\\bad{$", "b", "b"], "v": [1, 2, 3]})
    figure = ops.bar_chart(table, "k", "v")
    figure.draw_without_rendering()
    assert [bar.get_width() for bar in figure.axes[0].patches] == [5, 1]
    assert [bar.get_height() for bar in ops.histogram(table, "v", bins=2).axes[0].patches] == [1, 2]


@pytest.mark.parametrize("ending", ["gpkg", "geojson", "shp", "fgb", "kml", "csv", "xlsx"])
def test_exports_can_be_read_again(ending, tmp_path, monkeypatch):
    import pyogrio

    monkeypatch.chdir(tmp_path)
    ops.export(site("POINT (0 0)", "POINT (1 1)", fid=[1.5, 1.5], note=["é", "=1+1"]), f"out/a.{ending}")
    back = pyogrio.read_dataframe(tmp_path / "out" / f"a.{ending}")
    assert back.note.tolist() == ["é", "'=1+1" if ending == "csv" else "=1+1"]


def test_text_that_a_shapefile_cannot_hold_is_doubted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for letters, expected in ((127, []), (128, ["text_cut"])):  # dBase holds 254 bytes
        with warnings.catch_warnings(action="ignore"):
            assert doubts(noticed(ops.export, site("POINT (0 0)", note=["é" * letters]), "a.shp")[1]) == expected


@pytest.mark.parametrize("file", ["../a.gpkg", "/a.gpkg", "C:\\a.gpkg", "a.vrt", "~/a.csv", "."])
def test_exports_stay_in_the_workspace(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GeoAIError):
        ops.export(TABLE, file)


def test_distances_need_a_unit():
    assert [metres("2 Kilometres"), metres("1mi"), metres("-10 feet")] == [2000, 1609.344, -3.048]
    for distance in (500, "500", "5 ha", "1e9 km", "nan m"):
        with pytest.raises(GeoAIError):
            metres(distance)
