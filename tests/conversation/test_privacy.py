"""Marker values, looked for in the bytes that the server receives."""

import geopandas as gpd
import pytest
from shapely import Point

from geoai_qgis.engine.context.examples import add_example
from geoai_qgis.engine.context.privacy import without_locations
from geoai_qgis.protocol.answers import Program
from tests.support.model_server import Fault
from tests.support.village import code

ROWS = 60
CATEGORY, NAME, MAXIMUM, EXTENT, SECRET = b"Quokkaberg", b"Zyxwv", b"987653", b"612345", b"Hushword"
MARKERS = (CATEGORY, NAME, MAXIMUM, EXTENT, SECRET, b"diagnosis", b"4242")
HIDDEN = {"hidden_fields": frozenset({"diagnosis", "income"})}
COUNT = code("return len(sites)", "sites")
#: Each fails in a way that quotes the data.
LEAKY = [
    code("raise ValueError(sites.to_string())", "sites"),
    code("raise KeyError(sites.iloc[-1].tolist())", "sites"),
    code("return len(sites.owner.astype(float))", "sites"),
    code("raise type(sites.owner.iloc[-1].replace(' ', ''), (Exception,), {})(sites.total_bounds)", "sites"),
    {"steps": [{"op": "filter", "layer": "sites", "where": [{"field": "nope", "test": "=", "value": 1}], "name": "x"}]},
]


def sites():
    frame = gpd.GeoDataFrame(
        {
            "kind": ["Quokkaberg", "Wombatville"] * (ROWS // 2),
            "owner": [f"Zyxwv{n:02} Ltd" for n in range(ROWS)],
            "worth": [*range(ROWS - 1), 987653],
            "diagnosis": ["Hushword", "Mumword"] * (ROWS // 2),
            "income": [4242] * ROWS,
            "source": ["/srv/secretfolder/a.gpkg"] * ROWS,
        },
        geometry=[Point(612345 + n, 5_650_000 + n) for n in range(ROWS)],
        crs=32611,
    )
    return {"sites": frame}


def sent(model_server):
    return {marker for marker in MARKERS if marker.lower() in model_server.raw.lower()}


@pytest.mark.parametrize(
    ("level", "allowed"),
    [("schema", set()), ("summary", {CATEGORY, MAXIMUM, EXTENT}), ("sample", {CATEGORY, MAXIMUM, EXTENT, NAME})],
)
def test_a_level_sends_what_it_promises_and_no_more_through_five_retries(converse, model_server, level, allowed):
    model_server.script(*LEAKY, COUNT)
    answer = converse(sites(), privacy=level, options=HIDDEN).ask("How many sites are there?")
    assert (answer.status, model_server.calls) == ("ok", 6)
    assert sent(model_server) == allowed
    assert sum(f"Zyxwv{n:02}".encode() in model_server.raw for n in range(ROWS)) <= 3
    assert b"secretfolder" not in model_server.raw
    assert b"ValueError: could not convert string to float" in model_server.raw


def test_a_traceback_from_the_sandbox_holds_no_value_and_no_path(converse, model_server):
    model_server.script(code("import os\nraise OSError(os.getcwd(), sites.iloc[0].to_dict())", "sites"), COUNT)
    converse(sites(), privacy="schema", options={**HIDDEN, "in_process": False}).ask("How many sites are there?")
    assert model_server.calls == 2 and not sent(model_server) and b"scratch-" not in model_server.raw


def test_advice_from_guards_and_coverage_holds_no_value(converse, model_server):
    wrong_value = [{"field": "kind", "test": "=", "value": "Quokkaburg"}]
    model_server.script(
        code("return sites.to_crs(4326).buffer(500)", "sites"),
        code("return sites.set_crs(4326, allow_override=True).buffer(500)", "sites"),
        code("return sites[sites.kind == 'other'].buffer(50)", "sites"),
        {"steps": [{"op": "filter", "layer": "sites", "where": wrong_value, "name": "chosen"}]},
        code("return sites.buffer(500)", "sites"),
    )
    answer = converse(sites(), privacy="schema", options=HIDDEN).ask("Buffer the sites by 500 m")
    assert (answer.status, model_server.calls, sent(model_server)) == ("ok", 5, set())


def test_summary_sends_the_value_that_the_request_names_and_not_its_neighbours(converse, model_server):
    model_server.script(code("return sites[sites.owner == 'Zyxwv41 Ltd']", "sites"))
    converse(sites()).ask("Show the sites of zyxwv41 ltd")
    assert [n for n in range(ROWS) if f"Zyxwv{n:02}".encode() in model_server.raw] == [41]


def test_the_names_in_a_short_table_are_not_categories(converse, model_server):
    model_server.script(COUNT)
    converse({"sites": sites()["sites"].head(4)}, options=HIDDEN).ask("How many sites are there?")
    assert NAME not in model_server.raw and CATEGORY in model_server.raw


@pytest.mark.parametrize(
    "requests",
    [
        ["Count the sites by kind"],
        ["Show the quokaberg sites", "Buffer those by 50 m", "Make it 20 m", "Only the others"],
        ["Show the sites of ltd", "Which site has the highest worth?"],
        ["Show the hushwords sites", "Sum the sites", "Colour the sites"],
    ],
)
def test_a_small_models_menu_holds_no_value_at_the_schema_level(converse, model_server, requests):
    def first_choice(received):
        return {"plan": received.json["response_format"]["json_schema"]["schema"]["properties"]["plan"]["enum"][0]}

    model_server.default = first_choice
    conversation = converse(sites(), privacy="schema", options=HIDDEN, profiles=(model_server.profile(guided=True),))
    for request in requests:
        conversation.ask(request)
    assert b"enum" in model_server.raw
    untyped = model_server.raw.lower().replace(b"hushwords", b"")
    assert not [marker for marker in (*MARKERS, b"wombat", b"mumword", b"income") if marker.lower() in untyped]


def test_results_are_never_sent(converse, model_server):
    model_server.script(code("return sites.owner.tolist()", "sites"), COUNT)
    conversation = converse(sites(), privacy="schema", options=HIDDEN)
    conversation.ask("List the owner of the sites")
    conversation.ask("How many sites are there?")
    assert model_server.calls == 2 and not sent(model_server)


FILTER = {"op": "filter", "layer": "sites", "where": [{"field": "kind", "test": "=", "value": "VALUE"}], "name": "kept"}


@pytest.mark.parametrize("form", ["code", "plan"])
def test_values_in_an_earlier_answer_are_withheld_at_a_stricter_level_and_still_work(converse, model_server, form):
    def reply(value):
        if form == "code":
            return code(f"return sites[sites.kind == {value!r}]  # {value}", "sites")
        return {"steps": [FILTER | {"where": [FILTER["where"][0] | {"value": value}]}], "relation": "corrects"}

    model_server.default = reply("Quokkaberg")
    history = [converse(sites(), privacy="sample").ask("Keep the marsupial sites")]
    model_server.requests.clear()
    model_server.default = reply("<withheld 1>")
    answer = converse(sites(), privacy="schema", history=history, options=HIDDEN).ask("Try that again")
    assert b"withheld 1" in model_server.raw and not sent(model_server)
    assert answer.outputs[0].rows == ROWS // 2


def test_the_users_own_examples_are_not_sent_at_the_schema_level(converse, model_server):
    add_example("How many sites are there?", Program("def execute(sites):\n    return 'Quokkaberg'"), [])
    model_server.script(COUNT)
    converse(sites(), privacy="schema", options=HIDDEN).ask("How many sites are there?")
    assert not sent(model_server)


@pytest.mark.parametrize(
    "location",
    [
        "/home/secret/data.gpkg",
        "~/secret/data.gpkg",
        r"C:\Users\Ann secret\data.shp",
        r"\\secret\share\data.shp",
        "'/secret.gpkg'",
        "postgresql://ann:secret@db/gis",
        "dbname='secret gis' host=secret password=secret",
        "https://example.org/wfs?token=secret",
    ],
)
def test_paths_and_connection_strings_are_removed(location):
    cleaned = without_locations(f"Loaded from {location}, last year")
    assert "secret" not in cleaned and cleaned.startswith("Loaded from ") and cleaned.endswith("last year")


@pytest.mark.parametrize("text", ["Elementary/Junior High/Senior High", "N/A", "km/h", "01/02/2020", "a / b / c"])
def test_values_with_slashes_are_no_paths(text):
    assert without_locations(text) == text


def test_a_description_is_sent_without_its_paths(converse, model_server):
    model_server.script(COUNT)
    converse(sites(), description="Surveyed plots, from /srv/gis/plots.gpkg").ask("How many sites are there?")
    assert b"Surveyed plots" in model_server.raw and b"/srv/gis" not in model_server.raw


def test_a_key_is_in_no_answer_and_no_file(converse, model_server, geoai_home):
    key = "sk-test-marker-0123456789"  # pragma: allowlist secret
    model_server.script(code(f"return len(sites)  # {key}", "sites"), Fault(401, f"Incorrect API key: {key}"))
    conversation = converse(sites(), key=key)
    answers = [conversation.ask("How many sites are there?"), conversation.ask("Count the sites")]
    assert [answer.status for answer in answers] == ["ok", "failed"]
    assert key not in repr([(answer, answer.exchanges) for answer in answers])
    files = [path for path in geoai_home.rglob("*") if path.is_file()]
    assert files and not any(key.encode() in path.read_bytes() for path in files)
