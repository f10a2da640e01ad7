"""Too little memory, too little disk and a killed worker, as the user of the dock meets them."""

import contextlib
import os
import resource
import signal
import time

import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsPointXY, QgsRectangle, QgsVectorLayer
from qgis.gui import QgsExpressionBuilderDialog

from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.preferences import change_settings
from geoai_qgis.protocol.settings import Limits
from tests.support.dock import COUNT_CODE, COUNT_REQUEST, code, main_plan_at, results, schools_in
from tests.support.processes import descendants
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS
from tests.support.waiting import wait_until
from tools.dock_driver import click, shown_text


@pytest.fixture
def posts(project):
    """One every metre along a line."""
    layer = QgsVectorLayer("Point?crs=EPSG:32633&field=number:integer", "posts", "memory")
    features = [QgsFeature(layer.fields()) for _ in range(10_000)]
    for number, feature in enumerate(features):
        feature.setAttributes([number])
        feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(500_000 + number, 5_000_000)))
    layer.dataProvider().addFeatures(features)
    return project.addMapLayer(layer)


@pytest.fixture
def refused(posts, user, model_server):
    model_server.default = code("def execute(posts) -> int:\n    return len(posts.geometry)")
    change_settings(limits=Limits(memory_mb=1))
    card = user.ask("How many posts are there?")
    change_settings(limits=Limits())  # no worker would start in one megabyte
    assert "posts needs about" in shown_text(card)
    return card


def test_a_layer_too_large_to_load_can_be_narrowed_to_its_selection(refused, posts, user):
    click(refused, "Use Its Selection")
    assert "Select some features" in shown_text(user.dock.notice)
    posts.selectByIds([1, 2, 3])
    click(refused, "Use Its Selection")
    assert user.finish().turn.answer.outputs[0].value == 3


def test_it_can_be_narrowed_to_the_visible_extent_and_the_answer_says_so(refused, posts, user):
    canvas = user.dock.conversation.results.canvas
    canvas.setDestinationCrs(posts.crs())
    canvas.setExtent(QgsRectangle(499_000, 4_999_999, 500_019.5, 5_000_001))
    click(refused, "Use the Visible Extent")
    card = user.finish()
    assert card.turn.answer.outputs[0].value == 20
    assert "Only a part of posts" in shown_text(card)


def test_it_can_be_narrowed_by_a_filter_and_widened_again(refused, user, monkeypatch):
    monkeypatch.setattr(QgsExpressionBuilderDialog, "exec", lambda box: box.setExpressionText("number < 7") or True)
    click(refused, "Use a Filter…")
    assert user.finish().turn.answer.outputs[0].value == 7

    user.dock.layer_list.heading.click()
    click(user.dock.layer_list, "Use the Whole Layer")
    assert user.ask("How many posts are there?").turn.answer.outputs[0].value == 10_000


def test_a_result_that_cannot_be_written_leaves_the_earlier_one_and_no_scraps(town, user, model_server, tmp_path):
    change_settings(workspace=str(tmp_path))
    model_server.script(MAIN_PLAN, *[main_plan_at("300 m", "corrects")] * 2)
    user.ask(MAIN_REQUEST)
    before, engine = {path for path in tmp_path.rglob("*") if path.suffix == ".gpkg"}, shared_client().pid
    limits = resource.prlimit(engine, resource.RLIMIT_FSIZE)
    resource.prlimit(engine, resource.RLIMIT_FSIZE, (50_000, limits[1]))  # an empty GeoPackage is twice that
    try:
        card = user.ask("Make it 300 m")
    finally:
        resource.prlimit(engine, resource.RLIMIT_FSIZE, limits)

    assert "Free some space" in shown_text(card)
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]
    assert set(tmp_path.rglob("*.gpkg")) == before
    click(card, "Ask Again")
    user.finish()
    (wider,) = results()
    assert set(schools_in(wider)) > set(MAIN_SCHOOLS)


def test_a_killed_worker_is_reported_and_asking_again_works(town, user, model_server):
    endless = "def execute(schools) -> int:\n    return sum(range(10**12)) + len(schools)"
    model_server.script(MAIN_PLAN, code(endless), code(COUNT_CODE))
    user.ask(MAIN_REQUEST)
    stages = []
    user.dock.conversation.progressed.connect(lambda progress: stages.append(progress.stage))
    user.send(COUNT_REQUEST)
    wait_until(lambda: "run" in stages)
    while user.dock.conversation.busy:  # the first kill may come before the code starts
        for worker in descendants(shared_client().pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
        deadline = time.monotonic() + 20
        wait_until(lambda: not user.dock.conversation.busy or time.monotonic() > deadline)  # noqa: B023

    card = user.finish()
    assert "The worker stopped unexpectedly" in shown_text(card)
    click(card, "Ask Again")
    assert user.finish().turn.answer.outputs[0].value == 14
    assert [schools_in(layer) for layer in results()] == [MAIN_SCHOOLS]
