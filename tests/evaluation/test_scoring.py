import json
from pathlib import Path

import geopandas as gpd
import pytest
import shapely

from geoai_qgis.engine.evaluation.measures import is_right
from geoai_qgis.engine.evaluation.scores import score_case, totals_by_group
from geoai_qgis.engine.evaluation.suite import Case, Reading, load_suite
from geoai_qgis.protocol.answers import Answer, Exchange, Output, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.plans import Plan, Step

LOCAL = "+proj=aeqd +lon_0=-114 +lat_0=51 +datum=WGS84"
CASE = Case("A", "How many?", (Reading(value=100),), ("filter", "near", "copy"))


def layer(folder, shapes, **columns):
    """Stored in Web Mercator, where sizes are far from those on the ground."""
    gpd.GeoDataFrame(columns, geometry=shapes, crs=LOCAL).to_crs(3857).to_file(folder / "result.gpkg")
    return [Output("result", "layer", str(folder / "result.gpkg"))]


def answer(status, value=None, operations=()):
    program = Program("", plan=Plan(tuple(Step(op, {}, op) for op in operations))) if operations else None
    outputs = (Output("n", "value", value=value),)
    return Answer("", status, program=program, outputs=outputs, exchanges=(Exchange("m", "d", "", "", 30, 4),))


@pytest.mark.parametrize(
    ("reading", "right"),
    [
        (Reading(area_m2=15_000), True),  # the overlap counts once
        (Reading(area_m2=20_000), False),
        (Reading(area_m2=15_140), True),
        (Reading(area_m2=15_160), False),
        (Reading(rows=(2, 3), column_sum=7, geometry="Polygon"), True),
        (Reading(rows=(3, 4), column_sum=7), False),
        (Reading(column_sum=8), False),
        (Reading(geometry="Point"), False),
        (Reading(value=7), False),  # two rows are not one number
    ],
)
def test_a_layer_must_meet_every_measure_of_a_reading(tmp_path, reading, right):
    squares = layer(tmp_path, [shapely.box(0, 0, 100, 100), shapely.box(50, 0, 150, 100)], n=[3, 4])
    assert is_right(squares, [reading]) is right


def test_length_is_on_the_ground_and_any_reading_will_do(tmp_path):
    line = layer(tmp_path, [shapely.LineString([(0, 0), (300, 400)])])
    assert is_right(line, [Reading(length_m=795), Reading(length_m=500)])
    assert not is_right(line, [Reading(length_m=795)])


def test_a_table_of_one_row_counts_as_its_number(tmp_path):
    (tmp_path / "total.csv").write_text("name,km\nall,240.4\n")
    table = [Output("total", "table", str(tmp_path / "total.csv"))]
    assert is_right(table, [Reading(value=240.448)])
    assert not is_right(table, [Reading(area_m2=240.448)])


@pytest.mark.parametrize(
    ("status", "value", "verdict"),
    [
        ("ok", 100.5, "right"),
        ("needs_review", 100, "right_flagged"),
        ("needs_review", 5, "wrong_flagged"),
        ("ok", 102, "wrong_silent"),
        ("ok", "100", "wrong_silent"),
        ("unclear", None, "question"),
        ("failed", 100, "failed"),
    ],
)
def test_the_verdict_follows_from_status_and_result(status, value, verdict):
    assert score_case(CASE, [answer(status, value)], [1]).verdict == verdict


@pytest.mark.parametrize(
    ("operations", "choice", "order"),
    [(("filter", "near"), True, True), (("near", "filter"), True, False), (("near",), False, False), ((), None, None)],
)
def test_choice_and_order_of_operations_are_scored_apart_from_the_result(operations, choice, order):
    score = score_case(CASE, [answer("ok", 0, operations)], [1])
    assert (score.same_operations, score.same_order) == (choice, order)


def test_the_last_answer_is_judged_and_all_are_paid_for():
    totals = totals_by_group([score_case(CASE, [answer("failed"), answer("ok", 100)], [2, 6])])
    assert list(totals) == ["more", "all"]
    whole = totals["all"]
    assert (whole.verdicts["right"], whole.model_calls, whole.tokens_in, whole.median_seconds) == (1, 2, 60, 4)


def suite_text(**changes):
    case = {"id": "A", "prompt": "p", "accept": [{"value": 1}]}
    return json.dumps({"sample_town": True, "cases": [case]} | changes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not a suite"),
        ("[]", "not a suite"),
        (suite_text(version=2), "newer"),
        (suite_text(cases=[]), "at least one"),
        (suite_text(layers=["gone.gpkg"]), "gone.gpkg is missing"),
        (suite_text(cases=[{"id": "A", "prompt": "p", "accept": [{"aera_m2": 1}]}]), "no known measure"),
        (suite_text(cases=[{"id": "A", "prompt": "p", "accept": [{"value": 1}]}] * 2), "Two cases"),
    ],
)
def test_a_faulty_suite_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "suite.json").write_text(text)
    with pytest.raises(GeoAIError, match=cause):
        load_suite(tmp_path / "suite.json")


def test_the_real_suites_load_with_twelve_requests_of_each_length(shared_data):
    held_out = Path(__file__).parents[2] / "benchmarks" / "suites" / "cambridge.json"
    for source in ("town", held_out, shared_data.parent / "suites" / "calgary.json"):
        lengths = [min(len(case.steps), 3) for case in load_suite(source).cases]
        assert lengths == [1] * 12 + [2] * 12 + [3] * 12
