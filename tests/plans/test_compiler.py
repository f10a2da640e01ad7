import re
from datetime import date
from unittest.mock import Mock

import pytest

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.engine.plans import load_catalogue, map_actions, needs
from geoai_qgis.operations import periods
from geoai_qgis.operations.account import recording
from geoai_qgis.protocol.answers import MapAction, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Needs
from geoai_qgis.protocol.plans import Condition
from geoai_qgis.protocol.settings import Settings
from tests.support.frames import compiled, profiles_of, run, site, step, where

OAKS = step("filter", "trees", "oaks", where=where("species", "=", "Oak"))
BY_PATHS = step("near", "oaks", "by_paths", other="paths", distance="15 m")


def test_a_plan_reads_as_one_line_a_step(profiles):
    assert compiled(profiles, OAKS, BY_PATHS).code.splitlines()[3:] == [
        'def execute(trees, paths, *, species_field="species", species_value="Oak", distance="15 m"):',
        '    oaks = ops.filter(trees, where=[(species_field, "=", species_value)])',
        "    by_paths = ops.near(oaks, paths, distance=distance)",
        "    return by_paths",
    ]


def test_the_account_has_each_steps_rows_and_this_runs_values(frames, profiles):
    _, account = run(compiled(profiles, OAKS, BY_PATHS), frames, distance="1 m")
    assert [(item.text, item.rows_in, item.rows_out) for item in account.steps] == [
        ("Keep trees where species = Oak", 4, 2),
        ("Keep oaks within 1 m of paths", 2, 0),
    ]
    assert "Keep oaks within 1 m" in next(f.message for f in account.findings if f.code == "empty")


def test_a_failing_step_stops_the_plan_and_is_named(frames, profiles):
    namespace = {}
    exec(compiled(profiles, OAKS, BY_PATHS).code, namespace)
    with recording() as account, pytest.raises(GeoAIError, match="trees has no field species"):
        namespace["execute"](frames["trees"].drop(columns="species"), frames["paths"])
    assert (account.current, account.steps) == ("Keep trees where species = Oak", [])


def test_every_unread_step_is_a_result(frames, profiles):
    result, _ = run(compiled(profiles, OAKS, BY_PATHS, step("summarize", "oaks", "how_many")), frames)
    assert (len(result["by_paths"]), result["how_many"]) == (1, 2)


def test_a_field_that_other_names_depend_on_is_no_parameter(profiles):
    tallest = step("group", "trees", "t", by="species", statistic="max", field="height")
    program = compiled(profiles, tallest, step("top", "t", field="max_height"))
    assert [(c.kind, c.default, c.of) for c in program.constants] == [("field", "species", "trees")]


@pytest.mark.parametrize("op", ["by_location", "clip", "intersect"])
def test_a_total_over_partly_covered_polygons_is_doubted(op, frames, profiles):
    picked = step(op, "blocks", "picked", other="park")
    total, account = run(
        compiled(profiles, picked, step("summarize", "picked", statistic="sum", field="people")), frames
    )
    [finding] = [finding for finding in account.findings if finding.severity == "doubt"]
    assert (total, finding.code) == (40, "partly_covered")
    assert "57%" in finding.message or "58%" in finding.message  # 2 of 10 and 21 of 30


def total_of(field):
    return step("summarize", "a", statistic="sum", field=field)


METRES = step("measure", "paths", "m", unit="m")


@pytest.mark.parametrize(
    ("steps", "outside"),
    [
        ([step("erase", "blocks", "a", other="park"), total_of("people")], 17 / 40),
        ([step("intersect", "park", "a", other="blocks"), total_of("people")], 23 / 40),
        ([step("union", "park", "a", other="blocks"), total_of("people")], 1 / 2),
        (
            [
                step("intersect", "park", "b", other="blocks"),
                step("rename_field", "b", "a", field="people", to="n"),
                total_of("n"),
            ],
            23 / 40,
        ),
        ([METRES, step("clip", "m", "a", other="park"), total_of("length_m")], 130 / 340),
        ([METRES, step("by_location", "m", "a", other="park"), total_of("length_m")], 130 / 340),
    ],
    ids=["erase", "a field of other", "union", "renamed", "measured before the clip", "whole lines"],
)
def test_a_total_says_how_much_of_it_lies_outside(steps, outside, frames, profiles):
    _, account = run(compiled(profiles, *steps), frames)
    [finding] = [finding for finding in account.findings if finding.severity == "doubt"]
    assert finding.code == "partly_covered"
    assert int(re.search(r"(\d+)%", finding.message)[1]) == pytest.approx(100 * outside, abs=1)


@pytest.mark.parametrize("op", ["clip", "intersect", "by_location"])
def test_a_total_over_features_that_stay_whole_is_not_doubted(op, frames, profiles):
    around = step("buffer", "park", "wide", distance="1 km")
    for layer, field in (("m", "length_m"), ("blocks", "people")):
        _, account = run(
            compiled(profiles, METRES, around, step(op, layer, "a", other="wide"), total_of(field)), frames
        )
        assert "partly_covered" not in [finding.code for finding in account.findings]


def test_a_total_of_what_was_measured_after_clipping_is_not_doubted(frames, profiles):
    steps = step("clip", "blocks", "a", other="park"), step("measure", "a", "b", unit="ha")
    total, account = run(compiled(profiles, *steps, step("summarize", "b", statistic="sum", field="area_ha")), frames)
    assert total == pytest.approx(1.1, rel=0.002)
    assert not [finding for finding in account.findings if finding.severity == "doubt"]


def test_a_chart_of_totals_is_checked_as_a_table_is(frames, profiles):
    steps = step("clip", "blocks", "a", other="park"), step("bar_chart", "a", by="block", field="people")
    assert "partly_covered" in [finding.code for finding in run(compiled(profiles, *steps), frames)[1].findings]


@pytest.mark.parametrize(
    ("steps", "field", "doubted"),
    [
        ([step("spatial_join", "trees", "a", other="blocks")], "people", True),
        ([step("nearest", "trees", "a", other="blocks")], "people", True),
        ([step("spatial_join", "blocks", "a", other="trees", matches="every")], "people", True),
        (
            [
                step("spatial_join", "trees", "b", other="blocks"),
                step("join", "b", "a", other="survey", key="block", other_key="block"),
            ],
            "score",
            True,
        ),
        ([step("explode", "islands", "a")], "people", True),
        ([step("explode", "islands", "b"), step("measure", "b", "a", unit="ha")], "area_ha", False),
        ([step("explode", "blocks", "a")], "people", False),
        ([step("spatial_join", "trees", "a", other="blocks")], "height", False),
        ([step("join", "blocks", "a", other="survey", key="block", other_key="block")], "score", False),
    ],
)
def test_a_total_that_counts_a_value_twice_is_doubted(steps, field, doubted, frames):
    frames = frames | {"islands": site("MULTIPOLYGON (((0 0, 9 0, 9 9, 0 0)), ((20 0, 29 0, 29 9, 20 0)))", people=[7])}
    _, account = run(compiled(profiles_of(frames), *steps, total_of(field)), frames)
    assert ("rows_multiplied" in [finding.code for finding in account.findings]) == doubted


def actions(profiles, *steps):
    return map_actions(compiled(profiles, *steps).plan, load_catalogue())


def test_map_actions_apply_to_results_and_inputs_and_have_no_code(frames, profiles):
    steps = OAKS, step("highlight", "oaks", "lit"), step("zoom", "lit"), step("label", "paths", field="surface")
    assert actions(profiles, *steps) == (
        MapAction("highlight", output="oaks"),
        MapAction("zoom", output="oaks"),
        MapAction("label", input="paths", field="surface"),
    )
    assert len(run(compiled(profiles, *steps), frames)[0]) == 2


def test_counts_and_densities_arrive_shaded_unless_the_plan_colours_them(profiles):
    counted = step("count_in", "blocks", "a", other="trees")
    assert actions(profiles, counted, step("top", "a", "b", field="count")) == (
        MapAction("color_graduated", "b", field="count"),
    )
    assert actions(profiles, counted, step("count_in", "a", "b", other="paths"))[0].field == "count_2"
    density = (
        step("measure", "a", "b", unit="km2"),
        step("calculate", "b", "c", field="d", expression="count / area_km2"),
    )
    assert actions(profiles, counted, *density) == (MapAction("color_graduated", "c", field="d"),)
    assert [a.kind for a in actions(profiles, counted, step("color_categories", "a", field="block"))] == [
        "color_categories"
    ]
    assert actions(profiles, counted, step("summarize", "a")) == ()


def test_only_what_a_plan_reads_is_needed(profiles):
    program = compiled(profiles, OAKS, BY_PATHS, step("summarize", "by_paths", statistic="mean", field="height"))
    assert needs(program, profiles) == {
        "trees": Needs(("species", "height"), (Condition("species", "=", "Oak"),)),
        "paths": Needs(()),
    }
    changed = needs(program, profiles, {"species_field": "tag", "species_value": "2"})
    assert changed["trees"] == Needs(("height", "tag"), (Condition("tag", "=", "2"),))


def test_a_filter_is_not_pushed_down_if_other_rows_matter(profiles):
    either = step("filter", "trees", where=where("height", ">", 9) + where("species", "=", "Elm"), match="any")
    for steps in ([OAKS, step("nearest", "oaks", other="trees")], [either]):
        assert needs(compiled(profiles, *steps), profiles)["trees"] == Needs()


def test_edited_code_needs_everything(profiles):
    program = compiled(profiles, OAKS, BY_PATHS)
    edited = Program(program.code.replace("    return", "    print(paths.surface)\n    return"), program.inputs)
    assert needs(edited, profiles) == {"trees": Needs(), "paths": Needs()}


def test_one_program_resolves_a_relative_date_anew_at_each_run(frames, profiles, monkeypatch):
    program = compiled(profiles, step("filter", "trees", where=where("planted", "during", "last year")))
    for year, tags in ((2002, ["1"]), (2021, ["11"])):
        monkeypatch.setattr(periods, "dt", Mock(**{"date.today.return_value": date(year, 3, 1)}))
        assert run(program, frames)[0].tag.tolist() == tags


def test_a_period_is_not_pushed_down_as_text(profiles):
    program = compiled(profiles, step("filter", "trees", where=where("planted", "=", "last month")))
    assert needs(program, profiles)["trees"].where == ()


def test_a_plan_that_only_acts_on_the_map_runs(frames, profiles):
    conversation = Conversation(from_frames([("paths", frames["paths"], "")]), Settings())
    answer = conversation.run(compiled(profiles, step("label", "paths", field="surface")))
    assert (answer.status, answer.outputs) == ("ok", ())
    assert answer.actions == (MapAction("label", input="paths", field="surface"),)
