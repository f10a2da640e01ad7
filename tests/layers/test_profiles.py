import json
import shutil
import sqlite3
import statistics
from contextlib import closing
from dataclasses import asdict

import geopandas as gpd
import pandas as pd
import pytest
import shapely

from geoai_qgis.engine.layers import from_files, from_frames, from_specs, read_table
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Field, LayerSpec, Source


@pytest.fixture
def wells():
    data = {
        "kind": ["dug", "bored", "bored", None],
        "depth": pd.array([4, 30, None, 11], "Int64"),
        "code": ["01", "02", "3", " "],
        "drilled": pd.to_datetime(["2001-05-01", "1999-01-31", None, "2020-12-24"]).astype("datetime64[s]"),
    }
    return gpd.GeoDataFrame(data, geometry=shapely.points([10, 30, 20, 15], [5, 6, 9, 7]), crs="EPSG:2263")


def test_a_profile_states_the_schema_the_statistics_and_the_place(wells):
    (layer,) = from_frames([("Water wells", wells, "From the county")])
    profile = layer.profile(Host())
    kind, depth, code, drilled = profile.fields
    assert (profile.name, profile.geometry, profile.count, profile.sampled) == ("water_wells", "point", 4, False)
    assert (profile.crs, profile.crs_unit, profile.extent) == ("EPSG:2263", "US survey foot", (10, 5, 30, 9))
    assert (kind.values, kind.nulls, kind.unique, kind.holds) == (("bored", "dug"), 1, False, None)
    assert (depth.type, depth.minimum, depth.maximum, depth.mean, depth.unique) == ("integer", 4, 30, 15, True)
    assert depth.variance == pytest.approx(statistics.variance([4, 30, 11]))
    assert code.holds == "integer"
    assert (drilled.type, drilled.minimum, drilled.maximum) == ("date", "1999-01-31", "2020-12-24")
    assert json.loads(json.dumps(asdict(profile), allow_nan=False))["description"] == "From the county"


def test_a_frame_changed_in_place_is_a_new_version(wells):
    before = from_frames([("wells", wells, "")])[0]
    assert from_frames([("wells", wells.copy(), "")])[0].version == before.version
    wells.loc[0, "depth"] = 999
    assert from_frames([("wells", wells, "")])[0].profile(Host()).fields[1].maximum == 999
    assert before.profile(Host()).fields[1].maximum == 30
    wells.loc[0, "geometry"] = shapely.Point(-1, -1)
    assert from_frames([("wells", wells, "")])[0].profile(Host()).extent[0] == -1


def test_odd_columns_of_a_frame_are_kept_or_reported():
    frame = pd.DataFrame({"mixed": [1, "a"], "json": [{"k": 1}, None], "level": pd.Categorical(["x", "x"]), 7: [1, 2]})
    (layer,) = from_frames([("t", frame.set_axis(pd.Index(["n", "s"], name="side")), "")])
    back = layer.frame(Host())
    assert back.drop(columns="json").to_dict("list") == {
        "side": ["n", "s"],
        "mixed": ["1", "a"],
        "level": ["x", "x"],
        "7": [1, 2],
    }
    assert json.loads(back["json"][0]) == {"k": 1}
    assert [finding.code for finding in layer.findings] == ["field_as_text"]
    assert layer.profile(Host()).fields[3].values == ("x",)


def test_names_are_unique_identifiers_and_a_selection_renames_no_layer():
    titles = ["Écoles (2024)", "class", "2020 census", "学校", "parcels", "Parcels", "primaryHighways", "!!"]
    specs = [LayerSpec(str(n), title, "1") for n, title in enumerate(titles)]
    specs.insert(0, LayerSpec("s", "parcels (selected)", "1", selection_of="4"))
    assert [layer.name for layer in from_specs(specs)] == [
        "selected_parcels", "ecoles_2024", "class_layer", "layer_2020_census", "学校", "parcels", "parcels_2",
        "primary_highways", "layer",
    ]  # fmt: skip


def test_hiding_a_field_takes_effect_on_an_unchanged_layer(wells, tmp_path):
    wells.to_file(tmp_path / "w.gpkg")
    for hidden in (False, True):
        fields = (Field("kind", "text", alias="Type", hidden=hidden),)
        spec = LayerSpec(str(tmp_path), "w", "1", "point", 4, fields, source=Source(str(tmp_path / "w.gpkg")))
        (field,) = from_specs([spec])[0].profile(Host()).fields
        assert (field.alias, field.hidden) == ("Type", hidden)


def test_reading_a_geopackage_in_wal_mode_leaves_its_folder_as_it_was(wells, tmp_path):
    path = tmp_path / "data" / "w.gpkg"
    path.parent.mkdir()
    wells.to_file(path)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    before = path.read_bytes(), path.parent.stat().st_mtime_ns
    assert len(from_files([path])[0].frame(Host())) == len(read_table(path)) == 4
    assert (path.read_bytes(), path.parent.stat().st_mtime_ns) == before


def test_rows_that_are_only_in_the_wal_file_are_seen(wells, tmp_path):
    wells.to_file(tmp_path / "w.gpkg")
    with closing(sqlite3.connect(tmp_path / "w.gpkg", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        assert from_files([tmp_path / "w.gpkg"])[0].profile(Host()).count == 4
        database.execute("DELETE FROM w WHERE fid = 1")
        assert from_files([tmp_path / "w.gpkg"])[0].profile(Host()).count == 3


def test_each_table_of_a_geopackage_is_a_layer(wells, tmp_path):
    wells.to_file(tmp_path / "all.gpkg", layer="north")
    wells[:1].to_file(tmp_path / "all.gpkg", layer="south")
    assert [(x.name, x.profile(Host()).count) for x in from_files([tmp_path / "all.gpkg"])] == [
        ("north", 4),
        ("south", 1),
    ]
    with pytest.raises(GeoAIError, match="north, south"):
        read_table(tmp_path / "all.gpkg")
    assert len(read_table(tmp_path / "all.gpkg", layer="south")) == 1


@pytest.mark.parametrize(("encoding", "text"), [("GBK", "北京市"), ("CP1252", "École €")])
def test_a_shapefile_is_read_in_its_declared_or_given_encoding(wells, tmp_path, encoding, text):
    wells[["geometry"]].assign(name=text).to_file(tmp_path / "w.shp", encoding=encoding)
    assert from_files([tmp_path / "w.shp"])[0].frame(Host())["name"][0] == text
    (tmp_path / "w.cpg").unlink()
    assert read_table(tmp_path / "w.shp", encoding=encoding)["name"][0] == text
    with pytest.raises(GeoAIError, match=r"\.cpg"):
        read_table(tmp_path / "w.shp")


def test_a_missing_or_damaged_file_is_named(tmp_path):
    with pytest.raises(GeoAIError, match=r"no file .*gone\.gpkg"):
        from_files([tmp_path / "gone.gpkg"])
    (tmp_path / "cut.gpkg").write_bytes(b"not a database")
    with pytest.raises(GeoAIError, match=r"cut\.gpkg cannot be read.*Give a file such as"):
        from_files([tmp_path / "cut.gpkg"])


def test_a_shapefiles_other_files_are_no_layers_and_a_missing_one_is_named(wells, tmp_path):
    wells[["depth", "geometry"]].to_file(tmp_path / "w.2024.shp")
    (tmp_path / "w.2024.shp.xml").write_text("<metadata/>")
    assert [layer.title for layer in from_files([*tmp_path.glob("w.*"), tmp_path / "w.2024.shp"])] == ["w.2024"]
    assert from_files([tmp_path / "w.2024.dbf"])[0].profile(Host()).count == 4
    (tmp_path / "w.2024.shx").unlink()
    with pytest.raises(GeoAIError, match=r"\.shx file is missing"):
        from_files([tmp_path / "w.2024.shp"])


def test_layers_are_found_in_the_folders_of_an_archive(wells, tmp_path):
    (inner := tmp_path / "packed" / "Open Data").mkdir(parents=True)
    wells[["depth", "geometry"]].to_file(inner / "north.shp")
    (inner / "._north.shp").write_bytes(b"what macOS adds")
    archive = shutil.make_archive(tmp_path / "download", "zip", inner.parent)
    assert [(x.name, x.profile(Host()).count) for x in from_files([archive])] == [("download", 4)]
    assert len(read_table(f"{archive}!Open Data/north.shp")) == 4
    wells[:1].to_file(inner / "south.gpkg")
    shutil.make_archive(tmp_path / "download", "zip", inner.parent)
    assert [(x.name, x.profile(Host()).count) for x in from_files([archive])] == [("north", 4), ("south", 1)]
    assert len(read_table(archive, layer="south")) == 1


def test_geojson_keeps_lists_objects_times_and_awkward_names(tmp_path):
    values = {"tags": ["a", "b"], "extra": {"k": 1}, "opens": "08:30:00", "geometry": "round", "name": "x", "NAME": "y"}
    point = {"type": "Point", "coordinates": [1, 2]}
    features = [
        {"type": "Feature", "id": 5, "properties": {**values, "big": 2**53 + 1, "none": None}, "geometry": point}
    ]
    features.append({"type": "Feature", "id": 9, "properties": {}, "geometry": None})
    (tmp_path / "g.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    row = from_files([tmp_path / "g.geojson"])[0].frame(Host()).iloc[0]
    assert (list(row["tags"]), json.loads(row["extra"]), str(row["opens"])) == (["a", "b"], {"k": 1}, "08:30:00")
    assert (row["geometry_attribute"], row["name"], row["NAME"], row["big"]) == ("round", "x", "y", 2**53 + 1)
    assert pd.isna(row["none"]) and row["geometry"] == shapely.Point(1, 2)


def test_a_geopackage_key_with_a_name_of_its_own_is_a_field(wells, tmp_path):
    wells.assign(well_id=[3, 5, 8, 13]).to_file(tmp_path / "w.gpkg", FID="well_id")
    assert list(read_table(tmp_path / "w.gpkg")["well_id"]) == [3, 5, 8, 13]


def test_parquet_and_flatgeobuf_are_read(wells, tmp_path):
    wells.to_parquet(tmp_path / "a.parquet")
    wells.to_file(tmp_path / "b.fgb")
    for layer in from_files([tmp_path / "a.parquet", tmp_path / "b.fgb"]):
        assert (sorted(layer.frame(Host())["depth"].dropna()), layer.profile(Host()).crs) == ([4, 11, 30], "EPSG:2263")
