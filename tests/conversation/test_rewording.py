"""A small model puts a request into the data's words before it chooses a plan."""

import geopandas as gpd
import pytest

from tests.conversation.test_loop import Watcher, first_choice
from tests.support import village
from tests.support.model_server import Reply

FRENCH = "Les écoles à moins de 500 m des chemins"
ENGLISH = "The schools less than 500 m from the roads"


def farms():
    return {
        "farms": village.schools().drop(columns=["level", "pupils"]).assign(animal=["Swine", "Cattle"] * 3),
        "roads": village.roads(),
    }


@pytest.fixture
def small(converse, model_server):
    """A conversation whose model gives these replies, and then takes the plan that fits best."""

    def make(*replies, frames=None, **settings):
        model_server.script(*replies)
        model_server.default = first_choice
        return converse(frames, profiles=(model_server.profile(guided=True),), **settings)

    return make


def titles(answer):
    return list(gpd.read_file(answer.outputs[0].path)["title"])


def said(answer, severity):
    return " ".join(finding.message for finding in answer.findings if finding.severity == severity)


def test_an_unknown_word_is_read_as_the_synonym_that_the_data_uses(small, model_server):
    answer = small("pig, boar, swine, sow", "pigs, hogs", frames=farms()).ask("hog farms within 500 m of the roads")
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Cedar"])
    assert "“hog” was read as “swine”" in said(answer, "note")
    assert answer.request == "hog farms within 500 m of the roads"
    assert "swine" not in model_server.requests[0].text.lower()


@pytest.mark.parametrize(
    "reply", ["camel, vicuna, llama", "", Reply("camel, vicu", finish="length"), "roads", "\\1, (, swine)"]
)
def test_a_word_stays_in_doubt_if_no_synonym_fits(small, reply):
    answer = small(reply, frames=farms()).ask("Buffer the alpaca farms by 50 m")
    assert (answer.status, answer.read_as) == ("needs_review", "")
    assert "“alpaca”" in said(answer, "doubt")


@pytest.mark.parametrize("replies", [("swine, sow", "pig, sow"), ("swine, cattle", "boar")])
def test_a_synonym_is_a_doubt_if_it_is_not_mutual_or_has_a_rival(small, replies):
    answer = small(*replies, frames=farms()).ask("boar farms within 500 m of the roads")
    assert (answer.status, titles(answer)) == ("needs_review", ["Alder", "Cedar"])
    assert "“boar” was read as “swine”" in said(answer, "doubt")


def test_a_synonym_is_not_taken_for_a_typo(small):
    answer = small("catttle, cattl", frames=farms()).ask("citadel farms within 500 m of the roads")
    assert (answer.status, answer.read_as) == ("needs_review", "")


def test_a_clear_request_costs_one_call(small, model_server):
    assert small(frames=farms()).ask("swine farms within 500 m of the roads").status == "ok"
    assert model_server.calls == 1


def test_a_reworded_answer_is_cached_whole(small, model_server):
    request = "hog farms within 500 m of the roads"
    small("swine", "hog", frames=farms()).ask(request)
    answer = small(frames=farms()).ask(request)
    assert (answer.cached, model_server.calls, titles(answer)) == (True, 3, ["Alder", "Cedar"])
    assert "“hog” was read as “swine”" in said(answer, "note")


def test_no_synonyms_are_sought_where_values_are_private(small, model_server):
    answer = small(frames=farms(), privacy="schema").ask("hog farms within 500 m of the roads")
    assert answer.status == "needs_review"
    assert all("response_format" in request.json for request in model_server.requests)


def test_the_question_about_a_word_is_reviewed_too(small):
    host = Watcher()
    small("swine", "hog", frames=farms(), host=host, review_prompt=True).ask("hog farms within 500 m of the roads")
    assert [prompt.text.count("hog") for prompt in host.prompts] == [1, 0]


def test_a_request_in_another_language_is_translated_and_can_be_followed_up(small):
    conversation = small(ENGLISH)
    answer = conversation.ask(FRENCH)
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Birch", "Cedar"])
    assert ENGLISH in said(answer, "note")
    answer = conversation.ask("Make it 300 m")
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Birch"])


def test_a_language_without_a_word_list_is_recognised(small):
    answer = small(ENGLISH).ask("Scholen op minder dan 500 m van de wegen")
    assert titles(answer) == ["Alder", "Birch", "Cedar"]


def test_the_words_of_the_data_are_kept_out_of_a_translation(small, model_server):
    frames = {"écoles": village.schools(), "chemins": village.roads()}
    answer = small("Get the X1 less than 500 m from the X2", frames=frames).ask(f"Repère {FRENCH.lower()}")
    assert "X1 à moins de 500 m des X2" in model_server.requests[0].json["messages"][-1]["content"]
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Birch", "Cedar"])


def test_a_translation_that_changes_a_number_is_not_used(small):
    answer = small(ENGLISH.replace("500", "50")).ask(FRENCH)
    assert (answer.status, answer.read_as) == ("unclear", "")


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("Scholen op minder dan 1.640 voet van de wegen", "1640 feet"),
        ("Le scuole a meno di 0,31 miglia dalle strade", "0.31 miles"),
        ("Les écoles à moins de 1 640 pieds des chemins", "1640 feet"),
        ("Die Schulen, die weniger als 0,500 km von den Straßen liegen", "0.5 km"),
        ("As escolas a menos de 547 jardas das estradas", "547 yards"),
    ],
)
def test_numbers_and_units_are_put_into_english_before_the_model_sees_them(small, model_server, typed, sent):
    answer = small(ENGLISH.replace("500 m", sent)).ask(typed)
    assert sent in model_server.requests[0].json["messages"][-1]["content"]
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Birch", "Cedar"])


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("Scholen op minder dan 500 voet van de wegen", "needs_review"),
        ("Szkoły bliżej niż 500 stóp od dróg", "needs_review"),
        ("Szkoły bliżej niż 500 metrów od dróg", "ok"),
        (f"{FRENCH}, mais seulement celles qui ont une cantine", "needs_review"),
    ],
)
def test_a_translation_with_another_unit_or_a_part_missing_is_a_doubt(small, typed, status):
    assert small(ENGLISH).ask(typed).status == status


def test_a_name_in_camel_case_is_kept_out_of_a_translation(small, model_server):
    frames = {"EDU_StateSchools": village.schools(), "roads": village.roads()}
    small("", frames=frames).ask("Erzeuge einen großzügigen Puffer von 50 m um EDU_StateSchools")
    assert model_server.requests[0].json["messages"][-1]["content"].endswith("um X1")


def test_any_unknown_word_of_a_translation_is_a_doubt(small):
    answer = small(f"{ENGLISH}, verdoyantes").ask(f"{FRENCH}, verdoyantes")
    assert "“verdoyantes”" in said(answer, "doubt")


def cryptic(name):
    return {name: village.schools()[["title", "geometry"]], "roads": village.roads()}


def test_a_layer_with_a_cryptic_name_is_found_by_what_the_model_says_it_holds(small, model_server):
    answer = small("schools, academies", frames=cryptic("K12_SCH")).ask("academies within 500 m of the roads")
    assert titles(answer) == ["Alder", "Birch", "Cedar"]
    question = model_server.requests[0].json["messages"][-1]["content"]
    assert "K12_SCH" in question
    assert "academies" not in question
    assert "Alder" not in question


@pytest.mark.parametrize(("name", "status"), [("CRCH_K12", "ok"), ("K12", "needs_review")])
def test_the_model_s_word_for_a_layer_is_a_doubt_unless_its_names_agree(small, name, status):
    answer = small("creches, day nurseries", frames=cryptic(name)).ask("Which creches are within 500 m of the roads?")
    assert (answer.status, titles(answer)) == (status, ["Alder", "Birch", "Cedar"])


def test_the_model_s_word_for_a_layer_is_no_doubt_if_its_name_opens_alike(small):
    answer = small("creches, nurseries", frames=cryptic("CR_K12")).ask("Which nurseries are within 500 m of the roads?")
    assert (answer.status, titles(answer)) == ("ok", ["Alder", "Birch", "Cedar"])


def test_a_layer_is_not_taken_for_what_the_model_does_not_call_it(small):
    answer = small("schools, academies", "", frames=cryptic("K12")).ask("Buffer the roads within 50 m of the alpacas")
    assert (answer.status, answer.read_as) == ("unclear", "")
