import json
import os

import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsPointXY, QgsRectangle, QgsRenderContext
from qgis.gui import QgsMapCanvas

from geoai_qgis.plugin.layers import ActiveLayers, add_results, apply_actions, remove_results, select_in_source
from geoai_qgis.protocol.answers import Answer, Finding, Input, MapAction, Origin, Output, Program, StepAccount
from geoai_qgis.protocol.errors import GeoAIError
from tests.support.features import memory_layer, saved

CODE = "def execute(places):\n    return places\n"


def points(sizes):
    rows = [(f"kind {n % 3}", size, f"Point ({500000 + n} {5600000 + n})") for n, size in enumerate(sizes)]
    return memory_layer("Point", "kind:string size:integer", rows)


@pytest.fixture
def source(project):
    return project.addMapLayer(points([1, 2, 3, 50, 900, None]))


@pytest.fixture
def output(tmp_path):
    saved(points([2, 3]), tmp_path / "near_roads.gpkg")
    (tmp_path / "ids.json").write_text(json.dumps([2, 3]))
    return Output(
        "near_roads", "layer", str(tmp_path / "near_roads.gpkg"), origin=Origin("places", str(tmp_path / "ids.json"))
    )


def answer_with(source, *outputs, actions=(), **more):
    program = Program(CODE, (Input("places", "places", "places", source.id()),))
    return Answer("Places near roads", "ok", program=program, outputs=outputs, actions=actions, **more)


def colours(layer):
    """The colour in which each feature is drawn; None if it is not drawn."""
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    drawn = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        symbol = renderer.symbolForFeature(feature, context)
        drawn.append(symbol.color() if symbol else None)
    renderer.stopRender(context)
    return drawn


def test_a_result_goes_in_a_group_on_top_and_is_not_active_until_chosen(project, source, output):
    active = ActiveLayers(project)
    active.set_hidden(source.id(), ["size"])
    (layer,) = add_results(answer_with(source, output), project)
    group = project.layerTreeRoot().children()[0]
    assert (group.name(), [node.name() for node in group.children()]) == ("GeoAI results", ["Near roads"])
    assert active.layers() == [source]
    active.set_active(layer.id(), True)
    assert active.layers() == [layer, source]
    assert active.entries()[0].description == ""
    assert [field.name for field in active.entries()[0].fields if field.hidden] == ["size"]


def test_the_account_is_in_the_metadata_of_a_saved_project(project, source, output, tmp_path):
    steps, findings = (StepAccount("Keep the near ones", 6, 2),), (Finding("crs", "note", "Measured in EPSG:32611."),)
    add_results(answer_with(source, output, steps=steps, findings=findings, model="some/model"), project)
    assert project.write(str(tmp_path / "p.qgs")) and project.read(str(tmp_path / "p.qgs"))
    metadata = project.mapLayersByName("Near roads")[0].metadata()
    for text in ("Places near roads", "some/model", "Keep the near ones", "6", "Measured in EPSG:32611."):
        assert text in metadata.abstract()
    assert metadata.history() == [CODE]


def test_removing_keeps_the_file_and_spares_unsaved_edits(project, source, output):
    answer = answer_with(source, output)
    add_results(answer, project)
    assert remove_results(answer, project) == []
    assert [node.name() for node in project.layerTreeRoot().children()] == ["places"]
    (layer,) = add_results(answer, project)
    assert add_results(answer, project) == [layer]
    layer.startEditing()
    layer.deleteFeature(1)
    assert remove_results(answer, project) == [layer]
    layer.rollBack()


def test_one_damaged_file_adds_no_layer_at_all(project, source, output, tmp_path):
    (tmp_path / "cut.gpkg").write_bytes(b"SQLite format 3\0")
    with pytest.raises(GeoAIError, match="missing or damaged"):
        add_results(answer_with(source, output, Output("cut", "layer", str(tmp_path / "cut.gpkg"))), project)
    assert list(project.mapLayers().values()) == [source]


def test_selecting_in_a_shapefile_that_was_renumbered_is_refused(project, output, tmp_path):
    layer = project.addMapLayer(saved(points([1, 2, 3, 4]), tmp_path / "p.shp"))
    os.utime(output.origin.ids_path, (1, 1))
    with pytest.raises(GeoAIError, match="was changed after this answer"):
        select_in_source(output, answer_with(layer).program, project)


def test_highlighting_selects_in_the_existing_layer_and_is_undone(project, source, output):
    source.selectByIds([5])
    answer = answer_with(source, output, actions=(MapAction("highlight", output="near_roads"),))
    assert add_results(answer, project) == []
    undo = apply_actions(answer, [], project, None)
    assert sorted(source.selectedFeatureIds()) == [2, 3]
    undo()
    assert source.selectedFeatureIds() == [5]


def test_zooming_works_across_crss_and_is_undone(project, source, output):
    canvas = QgsMapCanvas()
    canvas.setDestinationCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    canvas.setExtent(QgsRectangle(0, 0, 10, 10))
    answer = answer_with(source, output, actions=(MapAction("zoom", output="near_roads"),))
    undo = apply_actions(answer, add_results(answer, project), project, canvas)
    assert canvas.center().distance(QgsPointXY(-117, 50.552)) < 0.001
    undo()
    assert canvas.center().distance(QgsPointXY(5, 5)) < 1e-6


def test_categories_and_labels_are_applied_and_undone(project, source):
    before = colours(source)
    actions = (
        MapAction("color_categories", input="places", field="kind"),
        MapAction("label", input="places", field="size"),
    )
    undo = apply_actions(answer_with(source, actions=actions), [], project, None)
    drawn = [colour.name() for colour in colours(source)]
    assert drawn[:3] == drawn[3:] and len(set(drawn)) == 3
    assert source.labelsEnabled() and source.labeling().settings().fieldName == "size"
    undo()
    assert (colours(source), source.labelsEnabled()) == (before, False)


@pytest.mark.parametrize("sizes", [[1, 2, 3, 50, 900], [0] * 30 + [1, 7], [-5, *range(9000), 10**6]], ids=len)
def test_classes_darken_with_the_value_and_draw_every_feature(project, sizes):
    layer = project.addMapLayer(points([*sizes, None]))
    action = MapAction("color_graduated", input="places", field="size")
    apply_actions(answer_with(layer, actions=(action,)), [], project, None)
    *drawn, blank = colours(layer)
    lightness = [colour.lightness() for colour in drawn]
    assert lightness == sorted(lightness, reverse=True) and lightness[0] > lightness[-1]
    assert blank is not None and blank not in drawn


def test_a_failing_action_takes_back_the_ones_before_it(project, source):
    actions = (MapAction("label", input="places", field="kind"), MapAction("label", input="places", field="gone"))
    with pytest.raises(GeoAIError, match="no longer has the field gone"):
        apply_actions(answer_with(source, actions=actions), [], project, None)
    assert not source.labelsEnabled()


def test_undo_passes_over_a_layer_that_has_gone(project, source):
    other = project.addMapLayer(points([1]))
    program = Program(CODE, (Input("a", "a", "", source.id()), Input("b", "b", "", other.id())))
    actions = tuple(MapAction("label", input=name, field="kind") for name in "ab")
    undo = apply_actions(Answer("", "ok", program=program, actions=actions), [], project, None)
    project.removeMapLayer(other)
    undo()
    assert not source.labelsEnabled()
