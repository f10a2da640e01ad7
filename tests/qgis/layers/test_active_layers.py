import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer, QgsRectangle, QgsVectorLayer
from qgis.gui import QgsMapCanvas

from geoai_qgis.plugin.layers import ActiveLayers, Snapshot
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.features import column, memory_layer, saved
from tests.support.waiting import wait_until


def points(name="places", count=1):
    rows = [(f"place {n}", n, f"Point ({500000 + n} 5600000)") for n in range(count)]
    return memory_layer("Point", "name:string size:integer", rows, name)


def names(active):
    return sorted(layer.name() for layer in active.layers())


def check(project, layer, checked):
    project.layerTreeRoot().findLayer(layer).setItemVisibilityChecked(checked)


def test_checked_layers_and_tables_are_active_until_the_user_chooses(project):
    shown, unchecked = project.addMapLayer(points("shown")), project.addMapLayer(points("unchecked"))
    table = project.addMapLayer(memory_layer("None", "n:integer", [], "table"))
    check(project, unchecked, False)
    check(project, table, False)
    active = ActiveLayers(project)
    assert names(active) == ["shown", "table"]
    active.set_active(shown.id(), False)
    active.set_active(unchecked.id(), True)
    assert names(active) == ["table", "unchecked"]


def test_it_follows_the_project(project):
    active, seen = ActiveLayers(project), []
    active.changed.connect(lambda: seen.append([(entry.title, entry.selected) for entry in active.entries()]))
    layer = project.addMapLayer(points())
    wait_until(lambda: seen and seen[-1] == [("places", 0)], 20)
    layer.setName("sites")
    wait_until(lambda: seen[-1] == [("sites", 0)], 20)
    layer.selectAll()
    wait_until(lambda: seen[-1] == [("sites", 1)], 20)
    project.removeMapLayer(layer)
    wait_until(lambda: seen[-1] == [], 20)


def test_a_hidden_field_stays_hidden_when_it_is_renamed_and_when_that_is_undone(project):
    layer, active = project.addMapLayer(points()), ActiveLayers(project)
    active.set_hidden(layer.id(), ["name"])

    def hidden():
        return [field.name for field in Snapshot([layer], project).specs[0].fields if field.hidden]

    layer.startEditing()
    layer.renameAttribute(0, "label")
    assert hidden() == ["label"]
    layer.rollBack()
    assert hidden() == ["name"]


def test_rasters_and_broken_layers_are_listed_as_unusable(project, tmp_path):
    (tmp_path / "dem.asc").write_text("ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n5\n")
    project.addMapLayer(QgsRasterLayer(str(tmp_path / "dem.asc"), "dem"))
    project.addMapLayer(QgsVectorLayer(str(tmp_path / "gone.gpkg"), "gone", "ogr"))
    active = ActiveLayers(project)
    reasons = {entry.title: entry.reason for entry in active.entries() if not entry.usable}
    assert reasons == {"dem": "Raster layers cannot be used.", "gone": "Its data source cannot be opened."}
    assert active.layers() == []
    assert sorted(Snapshot([], project).project.unusable) == ["dem", "gone"]


def test_a_spec_starts_from_the_abstract_aliases_and_the_projects_crs(project):
    layer = project.addMapLayer(points())
    metadata = layer.metadata()
    metadata.setAbstract("Places of worship")
    layer.setMetadata(metadata)
    layer.setFieldAlias(1, "Seats")
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:2263"))
    snapshot = Snapshot([layer], project)
    assert (snapshot.specs[0].description, snapshot.specs[0].fields[1].alias) == ("Places of worship", "Seats")
    assert snapshot.project.crs == "EPSG:2263"
    assert "feet" in snapshot.project.map_units


def test_choices_are_saved_with_the_project(project, tmp_path):
    layer = project.addMapLayer(saved(points(), tmp_path / "p.gpkg"))
    active = ActiveLayers(project)
    active.set_description(layer.id(), 'Only "open" <sites>')
    active.set_hidden(layer.id(), ["name"])
    active.set_active(layer.id(), False)
    assert project.write(str(tmp_path / "p.qgz"))
    project.clear()
    assert project.read(str(tmp_path / "p.qgz"))
    assert active.layers() == []
    (spec,) = Snapshot(project.mapLayers().values(), project).specs
    assert spec.description == 'Only "open" <sites>'
    assert [field.name for field in spec.fields if field.hidden] == ["name"]


@pytest.mark.parametrize("stored", ['{"version": 2, "hidden": ["name"]}', "{broken"])
def test_a_layer_with_unreadable_choices_is_not_used_and_they_are_not_overwritten(project, stored):
    layer = project.addMapLayer(points())
    layer.setCustomProperty("geoai/choices", stored)
    active = ActiveLayers(project)
    assert active.layers() == []
    with pytest.raises(GeoAIError, match="newer version"):
        active.set_hidden(layer.id(), [])
    assert layer.customProperty("geoai/choices") == stored


def test_a_part_can_stand_in_for_the_whole_layer(send, project):
    layer = project.addMapLayer(points(count=10))
    active = ActiveLayers(project)
    with pytest.raises(GeoAIError, match="Select some features"):
        active.use_selection(layer.id())
    layer.selectByIds([1, 2])
    active.use_selection(layer.id())
    trip = send(layer)
    assert (sorted(column(trip.layer, "size")), "narrowed" in trip.codes) == ([0, 1], True)

    with pytest.raises(GeoAIError, match="names height"):
        active.use_filter(layer.id(), "height > 7")
    active.use_filter(layer.id(), "size > 7 -- the large ones")
    assert column(send(layer).layer, "size") == [8, 9]

    canvas = QgsMapCanvas()
    canvas.setDestinationCrs(layer.crs())
    canvas.setExtent(QgsRectangle(500003.6, 5599999.9, 500005.4, 5600000.1))
    active.use_extent(layer.id(), canvas)
    assert column(send(layer).layer, "size") == [4, 5]

    active.use_whole(layer.id())
    assert send(layer, "len(rows)").value == 10


def test_a_layer_too_large_for_memory_is_named_in_a_finding(send, project):
    layer = project.addMapLayer(points(count=5000))
    answer = send(layer, memory_mb=1).answer
    assert answer.status == "failed"
    assert [(finding.code, finding.layer_id) for finding in answer.findings] == [("too_large", layer.id())]
