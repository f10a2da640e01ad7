import os

import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)

from geoai_qgis.plugin.layers import Snapshot, select_in_source
from tests.support.features import add_rows, column, memory_layer, saved, shapes

ROWS = [("a", 1, "Point (500000 5600000)"), ("b", 2, "Point (500010 5600000)"), ("c", 3, "Point (500020 5600000)")]


def places():
    return memory_layer("Point", "name:string size:integer", ROWS)


@pytest.fixture
def on_disk(tmp_path, project):
    return project.addMapLayer(saved(places(), tmp_path / "places.gpkg"))


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson"])
def test_a_plain_file_is_read_by_the_engine_itself_and_its_ids_are_those_of_qgis(send, project, tmp_path, suffix):
    layer = project.addMapLayer(saved(places(), tmp_path / f"places{suffix}"))
    trip = send(layer, "rows[rows['size'] > 1]")
    assert trip.fetched == []
    assert shapes(trip.layer) == [ROWS[1][2], ROWS[2][2]]
    assert trip.layer.crs().authid() == "EPSG:32611"
    select_in_source(trip.answer.outputs[0], trip.answer.program, project)
    assert sorted(feature["name"] for feature in layer.selectedFeatures()) == ["b", "c"]


def test_unsaved_edits_are_used_and_stay_unsaved(send, on_disk, tmp_path):
    on_disk.startEditing()
    before = (tmp_path / "places.gpkg").read_bytes()
    on_disk.deleteFeature(1)
    on_disk.changeAttributeValue(2, 1, "edited")
    on_disk.changeGeometry(3, QgsGeometry.fromWkt("Point (500099 5600000)"))
    add_rows(on_disk, on_disk, [("Autogenerate", "new", 9, "Point (500030 5600000)")])
    trip = send(on_disk)
    assert dict(zip(column(trip.layer, "name"), shapes(trip.layer))) == {
        "edited": "Point (500010 5600000)",
        "c": "Point (500099 5600000)",
        "new": "Point (500030 5600000)",
    }
    assert on_disk.isModified()
    assert (tmp_path / "places.gpkg").read_bytes() == before
    on_disk.rollBack()
    assert column(send(on_disk).layer, "name") == ["a", "b", "c"]


def test_a_layer_filter_applies(send, on_disk):
    for text, expected in (("size > 1", ["b", "c"]), ("size > 2", ["c"])):
        on_disk.setSubsetString(text)
        trip = send(on_disk)
        assert (column(trip.layer, "name"), trip.fetched) == (expected, [])


def test_a_filter_that_only_qgis_can_read_applies_too(send, on_disk, tmp_path):
    assert on_disk.setSubsetString("ST_Distance(geom, MakePoint(500000, 5600000, 32611)) < 15")
    assert column(send(on_disk).layer, "name") == ["a", "b"]
    shapefile = saved(places(), tmp_path / "places.shp")
    shapefile.setSubsetString("size > 2")
    assert column(send(shapefile).layer, "name") == ["c"]


def test_the_selection_is_an_input_beside_the_whole_layer(send, on_disk):
    on_disk.selectByIds([1, 3])
    assert column(send(on_disk, which=1).layer, "name") == ["a", "c"]
    on_disk.selectByIds([2, 3])
    assert column(send(on_disk, which=1).layer, "name") == ["b", "c"]
    assert send(on_disk, "len(rows)").value == 3


def test_joined_fields_arrive_and_follow_the_joined_layer(send, on_disk, project):
    owners = project.addMapLayer(memory_layer("None", "name:string owner:string", [("a", "city"), ("c", "board")]))
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(owners)
    join.setJoinFieldName("name")
    join.setTargetFieldName("name")
    join.setPrefix("j_")
    on_disk.addJoin(join)
    assert column(send(on_disk).layer, "j_owner") == ["city", None, "board"]
    owners.startEditing()
    owners.changeAttributeValue(1, 1, "province")
    assert column(send(on_disk).layer, "j_owner") == ["province", None, "board"]


def test_virtual_fields_arrive_and_follow_their_variables(send, on_disk, project):
    on_disk.addExpressionField("size * @factor", memory_layer("None", "scaled:integer", []).fields().at(0))
    for factor in (10, 7):
        project.setCustomVariables({"factor": factor})
        assert column(send(on_disk).layer, "scaled") == [factor, 2 * factor, 3 * factor]


def test_an_overridden_crs_wins_over_the_file(send, on_disk):
    on_disk.setCrs(QgsCoordinateReferenceSystem("EPSG:32612"))
    layer = send(on_disk).layer
    assert (layer.crs().authid(), shapes(layer)[0]) == ("EPSG:32612", ROWS[0][2])


def test_a_custom_crs_without_a_code_comes_back(send, on_disk):
    text = "+proj=tmerc +lat_0=0 +lon_0=-115.37 +k=0.9991 +x_0=500000 +y_0=0 +ellps=GRS80 +units=m +no_defs"
    on_disk.setCrs(QgsCoordinateReferenceSystem.fromProj(text))
    assert text in send(on_disk).layer.crs().toProj()


@pytest.mark.parametrize(("encoding", "text"), [("GBK", "北京市第四中学"), ("windows-1252", "École Sœur €")])
def test_a_legacy_shapefile_is_read_in_the_encoding_chosen_in_qgis(send, tmp_path, encoding, text):
    saved(memory_layer("Point", "name:string", [(text, ROWS[0][2])]), tmp_path / "old.shp", encoding)
    assert text.encode(encoding) in (tmp_path / "old.dbf").read_bytes()
    assert column(send(QgsVectorLayer(str(tmp_path / "old.shp"), "old", "ogr")).layer, "name") == [text]
    (tmp_path / "old.cpg").unlink()
    layer = QgsVectorLayer(str(tmp_path / "old.shp"), "old", "ogr")
    assert column(send(layer).layer, "name") == column(layer, "name") != [text]
    layer.setProviderEncoding(encoding)
    assert column(send(layer).layer, "name") == [text]


def test_delimited_text_keeps_the_settings_that_it_was_loaded_with(send, tmp_path):
    (tmp_path / "t.csv").write_text("code;x;y\n007;1,5;2\n", encoding="utf-8")
    uri = (tmp_path / "t.csv").as_uri() + "?delimiter=;&decimalPoint=,&xField=x&yField=y&crs=EPSG:3857&field=code:text"
    layer = send(QgsVectorLayer(uri, "t", "delimitedtext")).layer
    assert (column(layer, "code"), shapes(layer)) == (["007"], ["Point (1.5 2)"])


def test_a_table_comes_back_as_a_table_with_its_codes(send):
    layer = send(memory_layer("None", "code:string size:integer", [("007", 1), ("12", None), ("é", 3)])).layer
    assert not layer.isSpatial()
    assert (column(layer, "code"), column(layer, "size")) == (["007", "12", "é"], [1, None, 3])


def test_an_unchanged_layer_is_not_converted_again(send):
    layer = places()
    assert len(send(layer).fetched) == 1
    layer.setName("renamed")
    layer.selectByIds([1])
    assert send(layer).fetched == []


def test_a_change_that_qgis_does_not_signal_is_seen(send):
    layer = places()
    send(layer)
    layer.dataProvider().changeAttributeValues({1: {0: "quiet"}})
    assert column(send(layer).layer, "name") == ["quiet", "b", "c"]


def test_a_file_changed_between_two_requests_is_read_again(send, on_disk):
    send(on_disk)
    other = QgsVectorLayer(on_disk.source(), "other", "ogr")
    other.dataProvider().changeAttributeValues({1: {1: "outside"}})
    assert column(send(on_disk).layer, "name") == ["outside", "b", "c"]


def test_a_layer_changed_and_removed_during_a_request_gives_the_rows_it_had(send, project):
    layer = project.addMapLayer(places())
    snapshot = Snapshot([layer], project)
    layer.dataProvider().truncate()
    project.removeMapLayer(layer)
    assert column(send(snapshot).layer, "name") == ["a", "b", "c"]


def test_a_file_deleted_during_a_request_is_an_error_and_not_an_empty_result(send, on_disk, project):
    snapshot = Snapshot([on_disk], project)
    path = on_disk.source()
    project.removeMapLayer(on_disk)
    os.remove(path)
    answer = send(snapshot).answer
    assert answer.status == "failed"
    assert "places changed or was lost" in answer.message
