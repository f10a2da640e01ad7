import csv
import sqlite3
from contextlib import closing

import geopandas as gpd
import pandas as pd
import pyogrio
import pytest
import shapely

from geoai_qgis.engine.layers import from_frames, outputs, store_output
from geoai_qgis.protocol.answers import Output
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host


def made(frame, name="result"):
    kind = "layer" if isinstance(frame, gpd.GeoDataFrame) else "table"
    return Output(name, kind, str(from_frames([(name, frame, "")])[0].arrow(Host())))


def layer_of(*wkts, **fields):
    return gpd.GeoDataFrame(fields or {"n": range(len(wkts))}, geometry=shapely.from_wkt(wkts), crs=32611)


def test_a_spreadsheet_finds_no_formula_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "a,=1", 'say "x"\n=1', "-5.5", "plain"]
    (output,), _ = store_output(made(pd.DataFrame({"=name": texts, "n": range(-10, 0)})), tmp_path)
    with open(output.path, newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "n"]
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:6]] + texts[6:]
    assert rows[0][1] == "-10"


def test_text_beyond_ascii_is_marked_for_excel(tmp_path):
    (output,), _ = store_output(made(pd.DataFrame({"name": ["École"]})), tmp_path)
    assert (tmp_path / output.path).read_bytes() == '\ufeff"name"\n"École"\n'.encode()


def test_no_file_is_replaced_and_a_name_cannot_leave_the_folder(tmp_path):
    folder = tmp_path / "out"
    for name in ("sites", "sites", "../up", "gpkg_x", "CON"):
        store_output(made(layer_of("POINT (1 2)"), name), folder)
    assert {path.name for path in folder.iterdir()} == {
        "sites.gpkg",
        "sites_2.gpkg",
        "up.gpkg",
        "gpkg_x.gpkg",
        "CON_.gpkg",
    }


def test_a_fault_while_writing_leaves_nothing(tmp_path, monkeypatch):
    write, calls = outputs.write_geopackage, []

    def fills_the_disk_the_second_time(*arguments):
        write(*arguments)
        calls.append(1)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(outputs, "write_geopackage", fills_the_disk_the_second_time)
    with pytest.raises(GeoAIError, match="No space left on device"):
        store_output(made(layer_of("POINT (1 2)", "LINESTRING (0 0, 1 1)")), tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_single_and_multi_parts_make_one_indexed_layer(tmp_path):
    frame = layer_of("POINT Z (1 2 3)", "MULTIPOINT Z ((3 4 5), (6 7 8))", None)
    (output,), findings = store_output(made(frame), tmp_path)
    assert (pyogrio.read_info(output.path)["geometry_type"], findings) == ("MultiPoint Z", ())
    assert list(gpd.read_file(output.path).geometry) == [shapely.MultiPoint([(1, 2, 3)]), frame.geometry[1], None]
    with closing(sqlite3.connect(output.path)) as database:
        assert database.execute("SELECT count(*) FROM rtree_result_geom").fetchone() == (2,)


def test_a_large_result_is_indexed_and_leaves_gdal_as_it_was(tmp_path):
    frame = gpd.GeoDataFrame(geometry=shapely.points(range(30_000), 0), crs=32611)
    (stored,), _ = store_output(made(frame), tmp_path)
    assert pyogrio.read_info(stored.path)["capabilities"]["fast_spatial_filter"]
    assert len(gpd.read_file(stored.path, bbox=(99.5, -1, 109.5, 1))) == 10
    assert pyogrio.get_gdal_config_option("OGR_SQLITE_PRAGMA") is None


def test_splitting_loses_no_row(tmp_path):
    frame = layer_of("POINT (1 2)", "POINT (3 4)", "POLYGON ((0 0, 1 0, 0 1, 0 0))", None, "GEOMETRYCOLLECTION EMPTY")
    stored, _ = store_output(made(frame), tmp_path)
    assert {output.name: list(gpd.read_file(output.path)["n"]) for output in stored} == {
        "result_points": [0, 1, 3, 4],
        "result_polygons": [2],
    }


def test_a_layer_of_only_empty_collections_or_without_fields_is_still_stored(tmp_path):
    for frame in (layer_of("GEOMETRYCOLLECTION EMPTY"), layer_of("POINT (1 2)")[["geometry"]]):
        (output,), _ = store_output(made(frame), tmp_path)
        assert len(gpd.read_file(output.path)) == output.rows == 1


def test_types_that_a_file_lacks_become_text_and_that_is_said(tmp_path):
    frame = layer_of("POINT (1 2)", wait=[pd.Timedelta(hours=2)], huge=[2**64 - 1])
    (output,), findings = store_output(made(frame), tmp_path)
    assert gpd.read_file(output.path).iloc[0, :2].tolist() == ["0 days 02:00:00", "18446744073709551615"]
    assert [finding.code for finding in findings] == ["field_as_text"] * 2
