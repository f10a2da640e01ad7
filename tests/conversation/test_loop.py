import json
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import pytest
import shapely

from geoai_qgis.engine.layers import from_specs
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec
from geoai_qgis.protocol.settings import Limits
from tests.support import village
from tests.support.model_server import Fault
from tests.support.village import COUNT, code, near

REQUEST = "Elementary schools within 500 m of roads"
IN_DEGREES = code("return schools.to_crs(4326).buffer(500)")


def titles(answer):
    return list(gpd.read_file(answer.outputs[0].path)["title"])


class Watcher(Host):
    def __init__(self, edit=None):
        super().__init__()
        self.prompts, self.proposals, self.runs, self._edit = [], [], [], edit or (lambda proposal: None)

    def review_prompt(self, outgoing):
        self.prompts.append(outgoing)

    def review_program(self, proposal):
        self.proposals.append(proposal)
        return self._edit(proposal) or proposal.program.code

    def progress(self, progress):
        if progress.stage == "run" and progress.text in ("Running", "Trying it on an excerpt"):
            self.runs.append(progress.text)


def test_a_plan_gives_the_right_layer_with_one_call_and_one_run(converse, model_server):
    model_server.script(near(level="Elementary"))
    host = Watcher()
    answer = converse(host=host).ask(REQUEST)
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Cedar"])
    assert [(step.rows_in, step.rows_out) for step in answer.steps] == [(6, 4), (4, 2)]
    assert (model_server.calls, host.runs) == (1, ["Running"])
    assert host.prompts[0].text == answer.exchanges[0].sent


@pytest.mark.parametrize("wrap", ["{}", "```json\n{}\n```", "<think>\n{{no}}\n</think>\n{}", "Sure:\n{}\nDone."])
def test_a_plan_is_found_however_it_is_wrapped(converse, model_server, wrap):
    model_server.script(wrap.format(json.dumps(near(level="Elementary"))))
    assert titles(converse().ask(REQUEST)) == ["Alder", "Cedar"]


def test_an_error_goes_back_with_its_traceback_and_the_new_code_is_reviewed(converse, model_server):
    model_server.script(code('return schools["students"].count()'), COUNT)
    host = Watcher()
    answer = converse(host=host).ask("How many schools are there?")
    assert (answer.status, answer.outputs[0].value) == ("ok", 6)
    assert "line 2: return schools[\"students\"].count()\nKeyError: 'students'" in model_server.requests[1].text
    assert len(host.prompts) == 1
    assert ["students" in proposal.reason for proposal in host.proposals] == [False, True]


def test_after_five_retries_the_user_gets_the_last_code_and_error(converse, model_server):
    model_server.script(*(code(f"return len(schools) / 0 + {n}") for n in range(9)))
    answer = converse().ask("How many schools are there?")
    assert (answer.status, model_server.calls) == ("failed", 6)
    assert "+ 5" in answer.program.code and "division by zero" in answer.message


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("I would count them.", "no complete answer"),
        (code("return str(len(schools))", returns="int"), "must return int"),
        (code("import sklearn\nreturn len(schools)"), "sklearn"),
        ({"steps": [{"op": "teleport", "layer": "schools", "name": "gone"}]}, "teleport"),
    ],
)
def test_an_answer_that_cannot_do_is_retried_with_the_reason(converse, model_server, reply, advice):
    model_server.script(reply, COUNT)
    assert converse().ask("How many schools are there?").outputs[0].value == 6
    assert advice in model_server.requests[1].json["messages"][-1]["content"]


def test_prose_with_no_code_fails_with_the_models_words_and_the_way_out(converse, model_server):
    model_server.default = "You could open the attribute table and look."
    host = Watcher()
    answer = converse(host=host).ask("How many schools are there?")
    assert (answer.status, answer.program, host.runs, model_server.calls) == ("failed", None, [], 6)
    assert "attribute table" in answer.message and "Reword the request" in answer.message


@pytest.mark.parametrize(
    ("reply", "english"),
    [
        (near("500"), "A distance needs a number and a unit"),
        (
            {"steps": [{"op": "calculate", "layer": "schools", "field": "x", "expression": "1 +* 2", "name": "x"}]},
            "The expression cannot be read at character 4.",
        ),
        (
            code("from geoai_qgis import operations as ops\nreturn ops.drop_fields(schools, ['x'])"),
            "has no field x",
        ),
    ],
)
def test_the_user_reads_a_fault_in_french_and_the_model_in_english(converse, model_server, french, reply, english):
    model_server.default = reply
    answer = converse().ask("Do something with the schools")
    assert english in model_server.requests[1].json["messages"][-1]["content"]
    assert answer.status == "failed" and english not in answer.message


@pytest.mark.parametrize(("variable", "name"), [("gdf", "schools_result"), ("large_schools", "large_schools")])
def test_a_layer_from_code_has_a_name_that_says_something(converse, model_server, variable, name):
    model_server.script(code(f"{variable} = schools[schools.pupils > 200]\nreturn {variable}"))
    assert converse().ask("Schools with over 200 pupils").outputs[0].name == name


def test_a_parameter_may_be_spelt_as_the_layers_file_is(converse, model_server):
    model_server.script(code("return len(villageSchools)", "villageSchools"))
    answer = converse({"villageSchools": village.schools(), "roads": village.roads()}).ask("Count the schools")
    assert (answer.outputs[0].value, model_server.calls) == (6, 1)


@pytest.mark.parametrize(("distance", "found"), [(500, 2), (50, 0)])
def test_code_has_an_account_of_the_lines_that_change_the_rows(converse, model_server, distance, found):
    body = f"""
        chosen = schools[schools.level == 'Elementary']
        away = chosen.distance(roads.union_all())
        return chosen[away <= {distance}]
    """
    model_server.script(code(body, "schools, roads"))
    answer = converse().ask(f"Elementary schools within {distance} m of roads")
    assert [(step.text, step.rows_in, step.rows_out) for step in answer.steps] == [
        ("chosen = schools[schools.level == 'Elementary']", 6, 4),
        (f"return chosen[away <= {distance}]", 4, found),
    ]
    assert ["away <= 50" in finding.message for finding in answer.findings if finding.code == "empty"] == [True][found:]


def test_plan_mode_runs_no_code_and_code_mode_sends_no_schema(converse, model_server):
    model_server.default = COUNT
    host = Watcher()
    assert (converse(mode="plan", host=host).ask("How many schools are there?").status, host.runs) == ("failed", [])
    assert converse(mode="code").ask("How many schools are there?").status == "ok"
    assert (
        "response_format" in model_server.requests[0].json and "response_format" not in model_server.requests[-1].json
    )


def test_a_model_that_may_not_write_code_is_asked_for_plans(converse, model_server):
    model_server.script(COUNT, {"question": "The operations cannot do that."})
    answer = converse(profiles=(model_server.profile(may_write_code=False),)).ask("How many schools are there?")
    assert (answer.status, answer.message) == ("unclear", "The operations cannot do that.")
    assert "def execute" not in model_server.requests[0].text


def test_an_answer_that_drops_part_of_the_request_goes_back_unrun(converse, model_server):
    model_server.script(near(), near(level="Elementary"))
    host = Watcher()
    answer = converse(host=host).ask(REQUEST)
    assert (answer.status, titles(answer), host.runs) == ("ok", ["Alder", "Cedar"], ["Running"])


@pytest.mark.parametrize(("asked", "reply"), [(REQUEST, near()), ("Buffer the schools by 500 m", IN_DEGREES)])
def test_a_doubted_answer_that_the_model_repeats_needs_review_and_is_not_cached(converse, model_server, asked, reply):
    model_server.default = reply
    host = Watcher()
    answer = converse(host=host).ask(asked)
    assert (answer.status, model_server.calls, host.runs) == ("needs_review", 2, ["Running"])
    assert Path(answer.outputs[0].path).exists()
    assert not converse().ask(asked).cached


@pytest.mark.parametrize("later", [code("return 1 / 0 + 500 + len(schools)"), Fault(401)])
@pytest.mark.parametrize(("asked", "reply"), [(REQUEST, near()), ("Buffer the schools by 500 m", IN_DEGREES)])
def test_the_best_attempt_is_kept_when_the_later_ones_fail(converse, model_server, asked, reply, later):
    model_server.script(reply).default = later
    answer = converse().ask(asked)
    assert (answer.status, answer.outputs[0].kind) == ("needs_review", "layer")


def test_a_missing_distance_gets_a_question_and_the_reply_completes_the_request(converse, model_server):
    conversation = converse()
    assert (conversation.ask("Schools near roads").status, model_server.calls) == ("unclear", 0)
    model_server.script(near("300 m"))
    answer = conversation.ask("300 m")
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Birch"])
    assert "Schools near roads" in model_server.requests[0].text


def test_a_follow_up_sees_the_earlier_plan_and_keeps_its_relation(converse, model_server):
    model_server.script(near(level="Elementary", relation="extends"), near("300 m", "Elementary", "corrects"))
    conversation = converse()
    first, second = conversation.ask(REQUEST), conversation.ask("Make it 300 m")
    assert (first.relation, second.relation, second.status, titles(second)) == ("new", "corrects", "ok", ["Alder"])
    assert json.loads(model_server.requests[1].json["messages"][-2]["content"])["steps"][1]["distance"] == "500 m"


@pytest.mark.parametrize(
    ("asked", "reply", "relation"),
    [
        ("Make it 400", code("return schools[schools.pupils > 400]"), "corrects"),
        ("over 400", code("return schools[schools.pupils > 400]"), "corrects"),
        ("Now count those", code("return len(schools[schools.pupils > 200])"), "extends"),
        ("How many roads are there?", code("return len(roads)", "roads"), "new"),
        ("Show the schools with under 300 pupils", code("return schools[schools.pupils < 300]"), "new"),
        ("Now count those", code("# relation: corrects\nreturn len(schools[schools.pupils > 200])"), "corrects"),
    ],
)
def test_the_relation_of_plain_code_is_inferred(converse, model_server, asked, reply, relation):
    model_server.script(code("return schools[schools.pupils > 200]")).default = reply
    conversation = converse()
    conversation.ask("Show the schools with over 200 pupils")
    answer = conversation.ask(asked)
    assert (answer.status, answer.relation) == ("ok", relation)


def test_an_empty_result_is_ok_and_names_the_step(converse, model_server):
    model_server.script(near("50 m", "Elementary"))
    answer = converse().ask("Elementary schools within 50 m of roads")
    (note,) = (finding for finding in answer.findings if finding.code == "empty")
    assert answer.status == "ok" and "50 m" in note.message


@pytest.mark.parametrize("stage", ["review_prompt", "review_program"])
def test_declining_at_a_review_sends_or_runs_nothing(converse, model_server, stage):
    def decline(_):
        raise Stopped("Stopped.")

    model_server.script(COUNT)
    host = Watcher()
    setattr(host, stage, decline)
    conversation = converse(host=host)
    with pytest.raises(Stopped):
        conversation.ask("How many schools are there?")
    assert (model_server.calls, host.runs, conversation.history) == (stage == "review_program", [], ())


def test_reviews_that_are_switched_off_are_not_shown(converse, model_server):
    model_server.script(COUNT)
    host = Watcher()
    converse(host=host, review_prompt=False, review_program=False).ask("How many schools are there?")
    assert (host.prompts, host.proposals) == ([], [])


def test_the_users_edit_runs_as_it_is_and_a_broken_edit_comes_back_to_them(converse, model_server):
    model_server.default = near(level="Elementary")
    edits = iter([lambda text: text.replace("500 m", "150 m") + "(", lambda text: text[:-1]])
    host = Watcher(lambda proposal: next(edits)(proposal.program.code))
    answer = converse(host=host).ask(REQUEST)
    assert (answer.status, titles(answer), answer.program.plan, model_server.calls) == ("ok", ["Alder"], None, 1)
    assert "not valid Python" in host.proposals[1].reason
    assert not converse().ask(REQUEST).cached


def test_a_rerun_takes_other_constants_and_distrusts_a_plan_that_is_not_its_code(converse, model_server):
    model_server.script(near(level="Elementary"))
    conversation = converse()
    program = conversation.ask(REQUEST).program
    wider = conversation.run(program, {"distance": "1 km"}, REQUEST)
    assert (wider.status, titles(wider)) == ("ok", ["Alder", "Cedar", "Dogwood"])
    tampered = conversation.run(replace(program, code=program.code.replace("500 m", "150 m")))
    assert (titles(tampered), tampered.program.plan, model_server.calls) == (["Alder"], None, 1)


@pytest.mark.parametrize(("asked", "cause"), [("  ", "empty"), ("schools " * 1000, "too long")])
def test_an_unusable_request_is_refused_before_any_call(converse, model_server, asked, cause):
    answer = converse().ask(asked)
    assert (answer.status, model_server.calls) == ("failed", 0)
    assert cause in answer.message


def test_code_that_runs_out_of_time_is_not_run_a_second_time(converse, model_server):
    model_server.default = code("while len(schools):\n    pass")
    host = Watcher()
    conversation = converse(host=host, limits=Limits(seconds=0.5), options={"in_process": False})
    answer = conversation.ask("How many schools are there?")
    assert (answer.status, host.runs, model_server.calls) == ("failed", ["Running"], 2)


@pytest.fixture(scope="module")
def many_schools():
    count = 50_001
    points = shapely.points(
        [village.EAST + n % 250 for n in range(count)], [village.NORTH + n // 250 for n in range(count)]
    )
    return {"schools": gpd.GeoDataFrame({"pupils": range(count)}, geometry=points, crs=village.UTM)}


def test_a_fault_in_code_for_a_large_layer_is_found_on_an_excerpt(converse, model_server, many_schools):
    model_server.script(code('return len(schools["students"])'), COUNT)
    host = Watcher()
    answer = converse(many_schools, host=host).ask("How many schools are there?")
    assert answer.outputs[0].value == 50_001
    assert host.runs == ["Trying it on an excerpt", "Trying it on an excerpt", "Running"]


def test_rows_that_an_excerpt_lacks_are_no_failure(converse, model_server, many_schools):
    model_server.script(code("return int(schools.pupils.iloc[40_000])"))
    answer = converse(many_schools).ask("The pupils of the school in row 40000")
    assert (answer.outputs[0].value, model_server.calls) == (40_000, 1)


def test_an_error_in_the_users_edit_is_theirs_to_see_and_is_not_sent(converse, model_server):
    model_server.default = COUNT
    answer = converse(host=Watcher(lambda proposal: "def execute(schools):\n    return schools.mine\n")).ask("Count")
    assert (answer.status, model_server.calls) == ("failed", 1)
    assert "schools.mine" in answer.program.code and "mine" in answer.message


def test_a_layer_that_cannot_be_read_stops_only_the_requests_that_name_it(converse, model_server):
    model_server.default = COUNT
    conversation = converse()
    conversation.layers += from_specs([LayerSpec("gone", "Parks", "1")])
    answer = conversation.ask("How many schools are there?")
    assert (answer.status, [finding.code for finding in answer.findings]) == ("ok", ["layer_unreadable"])
    assert (conversation.ask("How many parks are there?").status, model_server.calls) == ("failed", 1)


def first_choice(received):
    return {"plan": received.json["response_format"]["json_schema"]["schema"]["properties"]["plan"]["enum"][0]}


@pytest.mark.parametrize(("opening", "status"), [("", "ok"), ("Snoop out ", "needs_review")])
def test_an_empty_result_is_doubted_only_if_the_request_was_not_fully_understood(
    converse, model_server, opening, status
):
    model_server.default = first_choice
    answer = converse(profiles=(model_server.profile(guided=True),)).ask(f"{opening}schools over 90 km from roads")
    assert (answer.outputs[0].rows, answer.status) == (0, status)
    assert [f.code for f in answer.findings if f.severity == "doubt"] == ["empty_guess"] * bool(opening)


def test_a_small_model_chooses_among_ready_made_plans(converse, model_server):
    model_server.default = first_choice
    conversation = converse(profiles=(model_server.profile(guided=True),))
    assert titles(conversation.ask(REQUEST)) == ["Alder", "Cedar"]
    assert titles(conversation.ask("Make it 300 m")) == ["Alder"]
