import ast
import dataclasses

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.plans import load_catalogue, read_plan, validate, write_plan
from geoai_qgis.engine.plans.catalogue import built_in
from geoai_qgis.engine.run.code import only_operations
from geoai_qgis.protocol.errors import GeoAIError
from tests.plans.test_every_operation import STEPS
from tests.support.frames import compiled, run, step, where

FUZZ = settings(
    max_examples=200, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def validated(profiles, *steps):
    return write_plan(validate(read_plan(list(steps)), profiles, load_catalogue()))["steps"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (step("teleport", "trees"), "no such operation"),
        (step("copy", "lakes"), "no layer"),
        (step("buffer", "trees"), "needs distance"),
        (step("buffer", "trees", distance=500), "a unit"),
        (step("buffer", "trees", distance="-5 m"), "above zero"),
        (step("buffer", "survey", distance="5 m"), "geometry"),
        (step("buffer", "trees", distance="5 m", side="left"), "no parameter side"),
        (step("near", "trees", other="paths", distance="0 m"), "above zero"),
        (step("count_in", "trees", other="blocks"), "needs polygon"),
        (step("measure", "paths", unit="ha"), "no area"),
        (step("measure", "blocks", unit="furlong"), "must be one of"),
        (step("top", "trees", field="height", count=1.5), "whole"),
        (step("filter", "trees", where=where("colour", "=", "red")), "no field colour"),
        (step("filter", "trees", where=where("species", "=", "Palm")), "No row has Palm"),
        (step("filter", "trees", where=where("species", ">", "Oak")), "does not suit"),
        (step("filter", "trees", where=where("height", ">", "tall")), "is not one"),
        (step("filter", "trees", where=where("height", "between", [1])), "number of values"),
        (step("filter", "trees", where=where("height", "=")), "needs a value"),
        (step("filter", "trees", where=where("planted", "during", "spring")), "not a date"),
        (step("filter", "trees", where="height > 3"), "needs a field, a test"),
        (step("summarize", "trees", statistic="sum", field="species"), "holds numbers"),
        (step("calculate", "trees", field="x", expression='"girth" * 2'), "not a field"),
        (step("rename_field", "trees", field="tag", to="Species"), "already"),
        (step("export", "trees", file="../x"), "workspace"),
        (step("reproject", "trees", crs="+proj=utm +zone=3"), "not a known CRS"),
        (step("reproject", "trees", crs="UTM"), "not a known"),
        (step("merge", "trees", other="survey"), "cannot be merged"),
    ],
    ids=lambda value: value if isinstance(value, str) else value["op"],
)
def test_a_bad_step_is_named_with_its_cause(bad, cause, profiles):
    with pytest.raises(Rejected, match=f"Step 2 .{bad['op']}.*{cause}"):
        validated(profiles, step("copy", "trees"), bad)


def test_fields_are_followed_from_step_to_step(profiles):
    dissolved = step("dissolve", "trees", "kinds", by="species")
    with pytest.raises(Rejected, match="kinds has no field height"):
        validated(profiles, dissolved, step("top", "kinds", field="height"))
    with pytest.raises(Rejected, match="no step can read"):
        validated(profiles, step("summarize", "trees", "n"), step("copy", "n"))


def test_near_misses_are_brought_to_their_usual_form(profiles):
    steps = validated(
        profiles,
        step("Filter", "TREES", "trees", where=where("Height", "==", ["5", 12.0]), match=""),
        step("buffer", "trees", "class", distance="0.50 Miles"),
    )
    assert steps == [
        step("filter", "trees", "trees_2", where=where("height", "in", [5, 12]), match="all"),
        step("buffer", "trees_2", "result_class", distance="0.5 mi"),
    ]


def test_a_sample_does_not_rule_a_value_out(profiles):
    sampled = [dataclasses.replace(profile, sampled=True) for profile in profiles]
    assert validated(sampled, step("filter", "trees", where=where("species", "=", "Palm")))


def test_neither_advice_nor_the_plan_gives_away_values_or_hidden_fields(profiles):
    trees = profiles[0]
    hidden = [
        dataclasses.replace(trees, fields=tuple(dataclasses.replace(f, hidden=f.name == "tag") for f in trees.fields))
    ]
    for condition in (where("girth", "=", 1), where("species", "=", "Oaks x")):
        with pytest.raises(Rejected) as refused:
            validated(hidden, step("filter", "trees", where=condition))
        assert "tag" not in refused.value.advice
        assert "Elm" not in refused.value.advice
    assert "Elm" not in str(validated(hidden, step("filter", "trees", where=where("species", "=", "elm"))))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["field", "test", "value", "op"]), inner)
    ),
    max_leaves=5,
)
PLAUSIBLE = st.sampled_from(
    [
        "trees",
        "paths",
        "blocks",
        "survey",
        "first",
        "species",
        "height",
        "tag",
        "planted",
        "people",
        "count",
        "sum",
        "5 m",
        "km",
        "ha",
        "",
        "geometry",
        3,
        where("tag", ">", "2"),
        where("planted", "<", 2010),
        where("species", "blank"),
    ]
)


@st.composite
def damaged_steps(draw):
    changed = dict(draw(st.sampled_from([given for given in STEPS if given["op"] not in ("export", "grid")])))
    keys = [*changed, *(parameter.name for parameter in built_in()[changed["op"]].parameters)]
    for key in draw(st.lists(st.sampled_from(keys), max_size=2)):
        changed[key] = draw(PLAUSIBLE | PLAUSIBLE | JSON)
    return changed


@FUZZ
@given(first=damaged_steps(), second=damaged_steps())
def test_a_damaged_plan_is_refused_or_runs(first, second, frames, profiles):
    for steps in ([first], [{**first, "name": "first"}, {**second, "layer": "first"}]):
        try:
            program = compiled(profiles, *steps)
        except Rejected:
            continue
        assert only_operations(program.code)
        try:
            run(program, frames)
        except GeoAIError as error:  # such as coordinates that are no longitudes, which only the rows can show
            assert "has no field" not in str(error)


@FUZZ
@given(value=JSON)
def test_any_json_is_refused_cleanly(value, profiles):
    with pytest.raises(Rejected):
        validate(read_plan(value), profiles, built_in())


@FUZZ
@given(text=st.text(min_size=1, max_size=12) | st.text("\"'\\\n\r#(){}x\u2028", min_size=1, max_size=12))
def test_text_stays_text(text, profiles):
    steps = [
        step("calculate", "trees", text, field=f"f{text}f", expression="'" + text.replace("'", "''") + "'"),
        step("filter", text, where=where(f"f{text}f", "contains", f"v{text}")),
    ]
    try:
        program = compiled(profiles, *steps)
    except Rejected:
        assert "\0" in text or not text.strip()
        return
    execute = ast.parse(program.code).body[1]
    assert only_operations(program.code)
    assert len(execute.body) == 3
    assert [ast.literal_eval(default) for default in execute.args.kw_defaults] == [f"v{text}"]
