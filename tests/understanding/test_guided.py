"""The menu that a small model chooses from. These tests play the model; its accuracy is measured by `eval`."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoai_qgis.engine.form import Attempt, Rejected, Unclear
from geoai_qgis.engine.guided import GuidedForm
from geoai_qgis.engine.guided.phrases import PHRASES
from geoai_qgis.engine.plans import compile_plan, load_catalogue, validate
from geoai_qgis.operations.definition import DISTANCE, LAYER, Operation
from geoai_qgis.operations.shapes import unchanged
from geoai_qgis.protocol.answers import Answer
from tests.support.valley import VALLEY, number


def form_for(*requests):
    history, catalogue = [], load_catalogue()
    for request in requests[:-1]:
        form = GuidedForm(request, VALLEY, history, catalogue)
        draft = form.read(reply(offered(form)[0]))
        program = compile_plan(validate(draft.answer, VALLEY, catalogue), VALLEY, catalogue)
        history.append(Answer(request, "ok", program=program, relation=draft.relation))
    return GuidedForm(requests[-1], VALLEY, history, catalogue)


def offered(form, attempts=()):
    return form.prompt(attempts).schema["properties"]["plan"]["enum"]


def reply(sentence):
    return json.dumps({"plan": sentence})


@pytest.mark.parametrize(
    ("request_", "sentence", "ops"),
    [
        ("dry wells over 1 km from a lake", "select dry wells more than 1 km from lake", "filter near"),
        ("lakes bigger than 2 ha", "select lakes bigger than 2 ha", "measure filter"),
        ("bits of road not in a lake", "erase lake from road", "erase"),
        ("parishes with over 9 wells", "count wells in each parishes, then keep them with over 9", "count_in filter"),
        ("how many miles of road are in parish 2", "clip road to parish 2, then total the miles of them",
         "filter clip measure summarize"),
        ("cattle per hectare in each parish", "join livestock to parish, then compute cattle per hectare",
         "join measure calculate"),
        ("wells within 5 m of a lake or a road", "select wells within 5 m of lake or road", "merge near"),
        ("highlight the wells in lakes", "select wells in lakes, then highlight them", "by_location highlight"),
        ("nearest lake to each well", "add the distance from well to the nearest lake", "nearest"),
        ("the 3 deepest wells", "keep the 3 wells with the largest deepest", "top"),
        ("cut the lakes out of the parishes", "erase lakes from parishes", "erase"),
        ("parishes minus a 20 m strip along the roads", "keep the parts of parishes more than 20 m from roads",
         "buffer erase"),
        ("get rid of the dry wells", "select all but dry wells", "filter"),
        ("wells: cost = DEPTH_M * 80", "compute cost = DEPTH_M * 80", "calculate"),
        ("join livestock to parishes where cattle is over 50", "join livestock to parishes, then keep those with "
         "cattle is over 50", "join filter"),
        ("buffer lakes inwards by 5 m", "buffer lakes by minus 5 m", "buffer"),
        ("count wells in each of the parishes", "count wells in each parishes", "count_in"),
        ("wells between 1 and 2 km from a lake", "select wells between 1 and 2 km from lake", "near near"),
        ("export lakes to out/lakes.gpkg", "export lakes to out/lakes.gpkg", "export"),
    ],
)  # fmt: skip
def test_the_right_plan_is_on_offer_and_raises_no_doubt(request_, sentence, ops):
    form = form_for(request_)
    assert sentence in offered(form)
    draft = form.read(reply(sentence))
    assert [step.op for step in draft.answer.steps] == ops.split()
    assert [finding for finding in draft.findings if finding.severity == "doubt"] == []


def test_the_model_chooses_the_operation_the_sense_and_the_direction():
    assert {
        "select roads within 50 m of lakes",
        "select roads more than 50 m from lakes",
        "select lakes within 50 m of roads",
        "keep the parts of roads within 50 m of lakes",
    } <= set(offered(form_for("roads within 50 m of lakes")))


def test_no_plan_on_offer_drops_a_value_or_a_number():
    assert all("dry wells" in plan and "50 m" in plan for plan in offered(form_for("dry wells within 50 m of lakes")))


def test_a_choice_against_the_wording_is_refused_and_not_offered_again():
    form, wrong = form_for("wells within 50 m of lakes"), "select wells more than 50 m from lakes"
    with pytest.raises(Rejected):
        form.read(reply(wrong))
    assert offered(form, [Attempt(reply(wrong), "")]) == ["select wells within 50 m of lakes"]


def test_a_trained_model_may_not_leave_out_a_step_that_is_asked_for():
    form = GuidedForm("highlight the dry wells and zoom to them", VALLEY, [], load_catalogue(), trained=True)
    assert "zoom to dry wells" in offered(form)
    with pytest.raises(Rejected):
        form.read(reply("zoom to dry wells"))


@pytest.mark.parametrize(("trained", "doubted"), [(True, []), (False, ["guessed_operation"])])
def test_a_loose_fit_is_no_doubt_if_a_trained_model_chooses_it_too(trained, doubted):
    request = "For parish 2, total the length of the roads inside its boundary, in miles."
    form = GuidedForm(request, VALLEY, [], load_catalogue(), trained)
    findings = form.read(reply("clip roads to parish 2, then total the miles of them")).findings
    assert [finding.code for finding in findings if finding.severity == "doubt"] == doubted


def test_a_trained_model_may_overrule_the_best_fit_but_not_the_wording():
    untrained, trained = (
        GuidedForm("roads within 50 m of lakes", VALLEY, [], load_catalogue(), t) for t in (False, True)
    )
    parts = reply("keep the parts of roads within 50 m of lakes")
    with pytest.raises(Rejected):
        untrained.read(parts)
    assert [step.op for step in trained.read(parts).answer.steps] == ["buffer", "clip"]
    with pytest.raises(Rejected):
        trained.read(reply("select roads more than 50 m from lakes"))


@pytest.mark.parametrize(
    ("follow_up", "sentence", "relation", "last"),
    [
        ("make it 80 m", "change 50 m to 80 m", "corrects", {"distance": "80 m"}),
        ("no, the opposite", "take the opposite", "corrects", {"keep": "beyond"}),
        ("use roads instead", "change lakes to roads", "corrects", {"other": "main_roads"}),
        ("now buffer those by 5 m", "buffer them by 5 m", "extends", {"layer": "wells_near_lakes"}),
        ("dissolve parishes by region", "dissolve parishes by region", "new", {"layer": "parishes"}),
    ],
)
def test_a_follow_up_corrects_extends_or_starts_afresh(follow_up, sentence, relation, last):
    draft = form_for("wells within 50 m of lakes", follow_up).read(reply(sentence))
    assert draft.relation == relation
    assert last.items() <= draft.answer.steps[-1].args.items()


def test_the_other_reading_replaces_the_filter():
    form = form_for("capped wells", "Use capped = 'Y' instead")
    (step,) = form.read(reply(offered(form)[0])).answer.steps
    assert step.args["where"] == [{"field": "capped", "test": "=", "value": "Y"}]


def test_a_corrected_result_is_not_named_after_the_old_value():
    form = form_for("dry wells within 50 m of lakes", "sorry, active wells")
    names = [step.name for step in form.read(reply(offered(form)[0])).answer.steps]
    assert names == ["active_wells", "active_wells_near_lakes"]


def test_a_bare_distance_answers_the_question_about_near():
    form = GuidedForm("200 m", VALLEY, [Answer("wells near lakes", "unclear")], load_catalogue())
    assert offered(form)[0] == "select wells within 200 m of lakes"


@pytest.mark.parametrize(
    ("request_", "word"),
    [
        ("wells within a ten-minute drive of a lake", "minute drive"),
        ("dissolve parishes by diocese", "diocese"),
        ("wells with a yield over 40", "yield"),
        ("wells within 5 m of the wombats", "wombats"),
    ],
)
def test_what_no_plan_can_answer_is_declined_with_the_reason(request_, word):
    with pytest.raises(Unclear, match=word):
        form_for(request_).prompt([])


def test_a_request_with_too_much_in_it_is_declined():
    with pytest.raises(Unclear, match="several steps"):
        form_for("buffer wells by 1 m, lakes by 2 m and roads by 3 m. " * 3)


def test_a_description_that_matches_nothing_is_doubted():
    draft = form_for("buffer the haunted lakes by 5 m").read(reply("buffer lakes by 5 m"))
    assert [(finding.severity, "haunted" in finding.message) for finding in draft.findings] == [("doubt", True)]


def test_a_no_data_value_is_left_out_of_a_comparison_and_reported():
    wells = replace(VALLEY[0], fields=(number("DEPTH_M", -9999, 300),))
    form = GuidedForm("wells with a depth under 20", [wells], [], load_catalogue())
    draft = form.read(reply(offered(form)[0]))
    assert {"field": "DEPTH_M", "test": "!=", "value": -9999} in draft.answer.steps[0].args["where"]
    assert [finding.code for finding in draft.findings] == ["no_data_value"]


def test_a_users_operation_is_offered_by_its_name():
    setback = Operation(
        "setback_zone", "", "", (LAYER, DISTANCE), "", unchanged, code="def setback_zone(layer, distance): ..."
    )
    form = GuidedForm("setback zone of 5 m for the lakes", VALLEY, [], {**load_catalogue(), "setback_zone": setback})
    (step,) = form.read(reply(offered(form)[0])).answer.steps
    assert (step.op, step.args) == ("setback_zone", {"layer": "lakes", "distance": "5 m"})


def with_square_buffer(request):
    own = Operation("square_buffer", "", "", (LAYER, DISTANCE), "", unchanged, code="def square_buffer(layer, d): ...")
    return GuidedForm(request, VALLEY, [], {**load_catalogue(), own.name: own}, trained=True)


def test_a_word_of_a_users_operation_asks_for_no_built_in_one():
    form = with_square_buffer("make a 5 m square buffer around the lakes")
    draft = form.read(reply(offered(form)[0]))
    assert ([step.op for step in draft.answer.steps], draft.findings) == (["square_buffer"], ())
    assert offered(with_square_buffer("buffer the lakes by 5 m"))[0] == "buffer lakes by 5 m"


def test_a_model_is_not_trusted_with_an_operation_that_it_was_not_taught():
    form = with_square_buffer("square buffer the lakes by 5 m and dissolve them")
    later = next(plan for plan in offered(form) if plan.startswith("dissolve lakes into one, then square buffer"))
    with pytest.raises(Rejected):
        form.read(reply(later))


@pytest.mark.parametrize(
    ("first", "left"),
    [("thin the dry wells", ["filter"]), ("thin the dry wells, then buffer them by 5 m", ["filter", "thin"])],
)
def test_the_last_step_can_be_removed_whatever_a_user_calls_a_layer_parameter(first, left):
    own = Operation(
        "thin", "", "", (replace(LAYER, name="rows"),), "", lambda shapes, _: shapes["rows"], code="def thin(rows): ..."
    )
    catalogue = {**load_catalogue(), "thin": own}
    form = GuidedForm(first, VALLEY, [], catalogue)
    program = compile_plan(validate(form.read(reply(offered(form)[0])).answer, VALLEY, catalogue), VALLEY, catalogue)
    form = GuidedForm("undo the last step", VALLEY, [Answer(first, "ok", program=program)], catalogue)
    assert [step.op for step in form.read(reply("remove the last step")).answer.steps] == left


def test_every_operation_has_a_phrase():
    assert {op for phrase in PHRASES for op, _ in phrase.steps} == set(load_catalogue())


WORDS = (
    "wells,lakes,roads,dry,not,or,within,5 m,2 ha,3,of,by,region,buffer,count,each,top,instead,them,cattle,over,total"
)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split(",")), max_size=7), st.booleans())
def test_any_wording_gives_a_question_or_only_valid_plans(words, follows):
    form = form_for(*["dry wells within 50 m of lakes"][:follows], " ".join(words))
    try:
        draft = form.read(reply(offered(form)[0]))
    except Unclear as question:
        assert str(question)
    else:
        assert validate(draft.answer, VALLEY, load_catalogue()).steps
