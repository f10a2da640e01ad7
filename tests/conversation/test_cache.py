import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.examples import add_example
from geoai_qgis.engine.form import Draft
from geoai_qgis.protocol.answers import Program
from tests.support import village
from tests.support.village import COUNT, code, near

REQUEST = "How many schools are there?"


def frames(schools):
    return {"schools": schools, "roads": village.roads()}


def database(home):
    (path,) = (home / "cache").rglob("cache.db")
    return path


@pytest.fixture
def primed(converse, model_server):
    model_server.default = COUNT
    assert not converse().ask(REQUEST).cached


def test_a_hit_calls_no_model_and_runs_on_todays_data(primed, converse, model_server):
    answer = converse(frames(village.schools().head(4).assign(pupils=7))).ask(REQUEST)
    assert (answer.cached, answer.outputs[0].value, answer.exchanges, model_server.calls) == (True, 4, (), 1)


def test_a_cached_plan_is_still_a_plan(converse, model_server):
    model_server.script(near())
    first, second = (converse().ask("Schools within 500 m of roads") for _ in range(2))
    assert second.cached and second.program == first.program and second.program.plan


@pytest.mark.parametrize(
    "change",
    [
        {"frames": frames(village.schools().assign(extra=1))},
        {"frames": frames(village.schools().to_crs(4326))},
        {"description": "Open ones only"},
        {"libraries": ("geopandas",)},
        {"options": {"result_types": ("int",)}},
        {"options": {"hidden_fields": frozenset({"title"})}},
        {"mode": "code"},
        {"privacy": "schema"},
        {"use_cache": False},
    ],
    ids=lambda change: next(iter(change)),
)
def test_whatever_shapes_the_answer_is_in_the_key(primed, converse, change):
    assert not converse(**change).ask(REQUEST).cached


def test_the_model_the_templates_and_the_examples_are_in_the_key(primed, converse, model_server, geoai_home):
    assert not converse(profiles=(model_server.profile(model="openai/other"),)).ask(REQUEST).cached
    add_example("Count the parks", Program("def execute(parks):\n    return len(parks)"), [])
    assert not converse().ask(REQUEST).cached
    (geoai_home / "templates").mkdir()
    (geoai_home / "templates" / "answer.j2").write_text('{"messages": [{"role": "user", "content": "Count"}]}')
    assert not converse().ask(REQUEST).cached
    assert converse().ask(REQUEST).cached


def test_a_value_that_is_spelt_differently_today_is_a_miss(converse, model_server):
    model_server.default = code("return schools[schools.level.str.lower() == 'elementary']")
    shouting = village.schools().assign(level=lambda frame: frame.level.str.upper())
    converse().ask("Show elementary schools")
    assert converse().ask("Show elementary schools").cached
    assert not converse(frames(shouting)).ask("Show elementary schools").cached


def test_changing_an_earlier_request_changes_every_later_key(converse, model_server):
    model_server.default = COUNT

    def hits(first):
        conversation = converse()
        return [conversation.ask(request).cached for request in (first, "Count the schools", "Count them again")]

    assert [hits(REQUEST), hits(REQUEST), hits("Number of schools?")] == [[False] * 3, [True] * 3, [False] * 3]


def test_asking_again_passes_over_the_cached_answer_and_replaces_it(primed, converse, model_server):
    model_server.default = code("return schools.shape[0]")
    assert not converse().ask(REQUEST, again=True).cached
    assert "shape[0]" in converse().ask(REQUEST).program.code


def test_cached_code_that_fails_on_todays_data_is_asked_for_anew(converse, model_server):
    model_server.script(code("return int(schools.index[5]) + 1"), COUNT)
    converse().ask(REQUEST)
    answer = converse(frames(village.schools().head(4))).ask(REQUEST)
    assert (answer.status, answer.cached, answer.outputs[0].value) == ("ok", False, 4)


def test_a_damaged_cache_is_rebuilt(primed, converse, geoai_home):
    database(geoai_home).write_bytes(b"not a database" * 100)
    assert [converse().ask(REQUEST).cached for _ in range(2)] == [False, True]


def test_a_pickle_in_the_cache_is_never_loaded(geoai_home, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    cache.remember(cache.Entry("key", "tag", Draft("code")))
    with closing(sqlite3.connect(database(geoai_home))) as connection, connection:
        connection.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps(Trap())])
    assert cache.recall("key") is None and not (tmp_path / "sprung").exists()
    assert sys.platform == "win32" or database(geoai_home).parent.stat().st_mode & 0o077 == 0


def test_the_oldest_answers_go_when_the_cache_is_full(monkeypatch, geoai_home):
    monkeypatch.setattr(cache, "MOST_BYTES", 1_000_000)
    for number in range(60):
        cache.remember(cache.Entry(str(number), "tag", Draft("#" * 50_000)))
    assert cache.recall("0") is None and cache.recall("59")
    assert database(geoai_home).stat().st_size < 2_000_000


def test_two_processes_share_the_cache():
    script = """
import sys
from geoai_qgis.engine import cache, form
for n in range(25):
    cache.remember(cache.Entry(sys.argv[1] + str(n), "tag", form.Draft(sys.argv[1])))
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert [writer.wait(120) for writer in writers] == [0, 0]
    assert all(cache.recall(f"{name}{n}").answer == name for name in "ab" for n in range(25))
