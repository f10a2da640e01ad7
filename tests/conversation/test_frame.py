import os
import pickle
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Optional

import folium
import geopandas as gpd
import pandas as pd
import pytest
from matplotlib.figure import Figure

import geoai_qgis
from geoai_qgis import ADescriptor, AnswerFailed, GeoAIError, GeoDataFrameAI, UnclearRequest, configure, reset_cache
from tests.support import village
from tests.support.postgis import postgis_server
from tests.support.village import code

HOW_MANY = "How many are there?"
COUNT = code("return len(df_1)", "df_1")
LARGE = code("return df_1[df_1.pupils > 300]", "df_1")
PLOT = code("return df_1.plot().figure", "df_1")
WEB_MAP = code("import folium\nm = folium.Map()\nfolium.GeoJson(df_1.to_crs(4326)).add_to(m)\nreturn m", "df_1")


@pytest.fixture
def schools(library):
    configure(executor="in_process")
    return GeoDataFrameAI(village.schools(), description="Schools of the village")


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, geoai_qgis; print([m for m in sys.modules if m.startswith(('pandas', 'geoai_qgis.'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
    assert all(hasattr(geoai_qgis, name) for name in geoai_qgis.__all__)


@pytest.mark.parametrize(
    "derive",
    [
        lambda frame: frame[frame.pupils > 200],
        lambda frame: frame.iloc[1:3],
        lambda frame: frame[["title", "geometry"]],
        lambda frame: frame.cx[:, :],
        lambda frame: frame.copy(),
        lambda frame: frame.to_crs(4326),
        lambda frame: frame.sort_values("title").reset_index(),
        lambda frame: frame.merge(pd.DataFrame({"title": ["Elm"], "rank": [1]})),
        lambda frame: frame.sjoin_nearest(village.roads()),
        lambda frame: frame.dissolve("level"),
        lambda frame: frame.explode(),
        lambda frame: frame.clip(frame.total_bounds),
        lambda frame: frame.overlay(village.schools()[["geometry"]].set_geometry(frame.buffer(5))),
        lambda frame: pd.concat([frame, frame]),
        lambda frame: pickle.loads(pickle.dumps(frame)),
    ],
)
def test_the_class_and_its_metadata_survive(derive):
    derived = derive(GeoDataFrameAI(village.schools(), "Village schools", name="schools", hidden_fields=["title"]))
    assert type(derived) is GeoDataFrameAI and isinstance(derived, gpd.GeoDataFrame) and derived.crs
    assert (derived.description, derived.layer_name, derived.hidden_fields) == (
        "Village schools",
        "schools",
        ("title",),
    )


def in_place(change):
    def derive(frame):
        change(frame)
        return frame

    return derive


@pytest.mark.parametrize(
    "derive",
    [
        lambda frame: frame.rename(columns={"title": "label"}),
        lambda frame: frame.rename(columns={"title": "level", "level": "title"}),
        lambda frame: frame.set_axis(["a", "b", "c", "geometry"], axis=1),
        lambda frame: frame.add_prefix("old_").set_geometry("old_geometry"),
        in_place(lambda frame: frame.rename(columns={"title": "label"}, inplace=True)),
        in_place(lambda frame: setattr(frame, "columns", ["a", "b", "c", "geometry"])),
    ],
)
def test_a_hidden_field_stays_hidden_when_it_is_renamed(schools, library, derive):
    configure(privacy="sample")
    library.script(COUNT)
    derive(GeoDataFrameAI(schools, hidden_fields=["title"])).chat(HOW_MANY)
    assert b"Alder" not in library.raw and b"600" in library.raw


def test_a_hidden_field_stays_hidden_when_the_answer_renames_it(schools, library):
    library.script(code("return df_1.rename(columns=lambda c: c if c == 'geometry' else c[:3]).assign(n=1)", "df_1"))
    result = GeoDataFrameAI(schools, hidden_fields=["title", "pupils"]).chat("Shorten the column names")
    assert result.value.hidden_fields == ("tit", "pup")


def test_a_geometry_column_of_another_name_stays_the_geometry():
    assert GeoDataFrameAI(village.schools().rename_geometry("shape_")).geometry.name == "shape_"


def test_the_readers_give_the_class(tmp_path):
    village.schools().to_file(tmp_path / "schools.gpkg")
    village.schools().to_parquet(tmp_path / "schools.parquet")
    from_file = geoai_qgis.read_file(tmp_path / "schools.gpkg", description="Schools")
    for frame in (from_file, geoai_qgis.read_parquet(tmp_path / "schools.parquet", "Schools")):
        assert (type(frame), frame.description, frame.geometry.y.max()) == (GeoDataFrameAI, "Schools", 5_653_200)


@pytest.mark.skipif("GEOAI_TEST_POSTGIS" not in os.environ, reason="`make test` sets up PostGIS")
@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
def test_a_table_from_postgis_takes_requests_and_its_connection_is_not_sent(schools, library):
    import pg8000

    with postgis_server(os.environ["GEOAI_TEST_POSTGIS"]) as server:
        server.run(
            "CREATE TABLE register AS SELECT n * 100 AS pupils, ST_Point(500000 + n, 5650000, 32611) AS shape "
            "FROM generate_series(1, 6) AS n"
        )
        with closing(pg8000.connect("tester", "127.0.0.1", "postgres", server.port)) as connection:
            frame = geoai_qgis.read_postgis("SELECT * FROM register", connection, "shape", description="Schools")
    assert (type(frame), frame.description, frame.crs) == (GeoDataFrameAI, "Schools", "EPSG:32611")
    library.script(LARGE)
    assert list(frame.chat("Those with over 300 pupils").value.geometry.x) == [500_004, 500_005, 500_006]
    assert b"tester" not in library.raw and b"register" not in library.raw


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("df_1.pupils.sum()", 2100),
        ("df_1.pupils.mean()", 350.0),
        ("df_1.title.iloc[0]", "Alder"),
        ("df_1.pupils.is_unique", True),
        ("df_1.level.unique()", ["Elementary", "High"]),
        ("df_1.level.value_counts().to_dict()", {"Elementary": 4, "High": 2}),
    ],
)
def test_a_plain_value_comes_back_as_its_python_type_and_displays_as_itself(schools, library, expression, expected):
    library.script(code(f"return {expression}", "df_1"))
    result = schools.chat("Tell me something")
    assert (result.value, type(result.value), repr(result)) == (expected, type(expected), repr(expected))


def test_tables_and_several_layers_come_back(schools, library):
    library.script(
        code("return df_1.groupby('level').pupils.sum().reset_index()", "df_1"),
        code("return {'first': df_1.head(1), 'rest': df_1.tail(5), 'total': 6}", "df_1"),
    )
    table = schools.chat("Sum the pupils by level")
    assert type(table.value) is pd.DataFrame and table.value.values.tolist() == [["Elementary", 1400], ["High", 700]]
    assert "<table" in table._repr_html_()
    parts = schools.chat("Split it up").value
    assert (type(parts["first"]), len(parts["rest"]), parts["total"]) == (GeoDataFrameAI, 5, 6)


def test_figures_and_maps_are_live_only_in_process(schools, library):
    library.script(PLOT, WEB_MAP)
    figure = schools.chat("Plot it", return_type=Figure)
    assert isinstance(figure.value, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    assert isinstance(schools.chat("Make a web map", return_type=folium.Map).value, folium.Map)
    configure(executor="sandbox")
    assert schools.execute()._repr_html_().startswith('<iframe sandbox="allow-scripts"')


def test_a_frame_result_starts_afresh_and_serves_as_a_frame(schools, library):
    library.script(LARGE, COUNT, code("return len(df_1) - len(df_2)", "df_1, df_2"))
    large = schools.chat("Keep those with over 300 pupils")
    assert (large.value.history, large.value.code, large.value.crs, len(schools)) == ((), None, village.UTM, 6)
    assert large.chat(HOW_MANY).value == 3
    assert schools.chat("How many more are in the first?", large).value == 3
    assert len(GeoDataFrameAI(large)) == 3


def test_improve_keeps_what_is_not_given_again_and_chat_does_not(schools, library):
    both = code("return len(df_1) + len(df_2)", "df_1, df_2")
    library.script(
        both, code("return 'seven'", "df_1, df_2"), code("import folium\nreturn 7", "df_1, df_2"), both, PLOT
    )
    schools.chat("Count both", village.roads(), return_type=int, provided_libraries=["numpy"])
    assert (schools.improve("Once more").value, library.calls, len(schools.history)) == (7, 4, 2)
    schools.chat("Plot it")
    assert len(schools.history) == 1 and "df_2" not in library.requests[-1].text


def test_a_result_goes_on_from_its_own_place(schools, library):
    library.script(COUNT, PLOT, COUNT)
    count = schools.chat(HOW_MANY)
    schools.chat("Plot it")
    count.improve("Once more")
    assert [answer.request for answer in schools.history] == [HOW_MANY, "Once more"]


def test_execute_reruns_on_the_data_as_it_is_and_changes_nothing(schools, library, capsys):
    library.script(COUNT)
    result = schools.chat(HOW_MANY)
    history = schools.history
    schools.drop(index=0, inplace=True)
    assert (schools.execute(), schools.head(2).execute(), result.value) == (5, 2, 6)
    assert (schools.history, schools.code, library.calls) == (history, result.code, 1)
    assert schools.inspect() in capsys.readouterr().out and HOW_MANY in result.inspect()


def test_in_safe_mode_nothing_runs_until_execute(schools, library):
    configure(safe_mode=True)
    library.default = code("df_1.to_file('ran.geojson')", "df_1")
    result = schools.chat("Export it to ran.geojson")
    assert result.value is None and "to_file" in repr(result) and not Path("ran.geojson").exists()
    assert not schools.chat("Export it to ran.geojson").cached
    schools.execute()
    Path("ran.geojson").unlink()
    assert schools.chat("Export it to ran.geojson").cached and not Path("ran.geojson").exists()


def test_a_failure_carries_the_last_code_and_leaves_the_conversation(schools, library):
    library.script(COUNT).default = code("return df_1.nothing", "df_1")
    schools.chat(HOW_MANY)
    with pytest.raises(AnswerFailed, match="nothing") as failure:
        schools.improve("Once more")
    assert "df_1.nothing" in failure.value.code and (library.calls, schools.execute()) == (7, 6)


def test_a_question_is_raised_and_improve_answers_it(schools, library):
    library.script({"question": "How large?"}, LARGE)
    with pytest.raises(UnclearRequest, match="How large"):
        schools.chat("Keep the large ones")
    assert len(schools.improve("Over 300 pupils").value) == 3


def test_a_doubt_is_a_warning(schools, library):
    library.default = code("return df_1.to_crs(4326).buffer(500)", "df_1")
    with pytest.warns(UserWarning, match="degrees") as caught:
        assert schools.chat("Buffer by 500 m").status == "needs_review"
    assert caught[-1].filename == __file__


def test_the_cache_is_reset_for_a_chat_a_frame_or_everything(schools, library):
    library.default = COUNT
    roads = GeoDataFrameAI(village.roads())

    def hits():
        return [
            frame.chat(asked).cached for frame, asked in ((roads, HOW_MANY), (schools, "Count"), (schools, HOW_MANY))
        ]

    hits()
    schools.reset_cache(chat_wise=True)
    assert hits() == [True, True, False]
    schools.reset_cache(chat_wise=False)
    assert hits() == [True, False, False]
    reset_cache()
    assert hits() == [False, False, False]


def test_a_descriptor_words_the_layer_within_the_privacy_level(schools, library):
    class Terse(ADescriptor):
        def describe(self, profile):
            return f"TERSE {profile.name} {[(field.name, field.values) for field in profile.fields]}"

    library.default = COUNT
    schools.chat(HOW_MANY)
    configure(descriptor=Terse(), privacy="schema")
    schools.chat(HOW_MANY)
    assert "TERSE df_1 [('title', ()), ('level', ()), ('pupils', ())]" in library.requests[1].text


def test_a_hidden_field_stays_hidden_in_results_and_merges(library):
    configure(executor="in_process", privacy="sample")
    library.script(LARGE, COUNT, COUNT)
    schools = GeoDataFrameAI(village.schools(), hidden_fields=["title"])
    schools.chat("Keep those with over 300 pupils").chat(HOW_MANY)
    GeoDataFrameAI(village.schools().assign(title="other")).merge(schools.assign(n=1), on="geometry").chat(HOW_MANY)
    assert library.calls == 3 and b"Dogwood" not in library.raw and b"Alder" not in library.raw


@pytest.mark.parametrize(
    "combine",
    [
        lambda plain, secret: pd.concat([plain, secret]),
        lambda plain, secret: pd.merge(plain, secret, on="geometry"),
        lambda plain, secret: plain.join(secret[["title", "pupils"]]),
        lambda plain, secret: gpd.sjoin(plain, secret),
        lambda plain, secret: gpd.sjoin_nearest(plain, secret),
        lambda plain, secret: GeoDataFrameAI(secret.drop(columns="geometry")),
    ],
)
def test_a_hidden_field_of_the_second_frame_stays_hidden(schools, library, combine):
    configure(privacy="sample")
    library.script(COUNT)
    combined = combine(schools[["geometry"]].head(1), GeoDataFrameAI(schools, hidden_fields=["title"]))
    combined.chat(HOW_MANY)
    assert "Alder" in set(combined["title"]) and b"Alder" not in library.raw and b"pupils" in library.raw


def test_a_hidden_field_stays_hidden_in_a_plain_table_that_follows_the_request(schools, library):
    configure(privacy="sample")
    library.script(COUNT)
    schools[["geometry"]].chat(HOW_MANY, GeoDataFrameAI(schools, hidden_fields=["title"])[["title", "pupils"]])
    assert b"Alder" not in library.raw and b"600" in library.raw and schools.hidden_fields == ()


def test_a_hidden_field_stays_hidden_in_a_result_that_is_a_table(schools, library):
    configure(privacy="sample")
    library.script(code("return df_1.drop(columns='geometry')", "df_1"), COUNT)
    table = GeoDataFrameAI(schools, hidden_fields=["title"]).chat("Make a table")
    assert (type(table.value), table.chat(HOW_MANY).value) == (pd.DataFrame, 6) and b"Alder" not in library.raw


def test_execute_sees_changes_to_a_plain_frame_that_followed_the_request(schools, library):
    library.script(code("return int(df_2.pupils.sum())", "df_2"))
    others = village.schools()
    result = schools.chat("Sum the pupils of the second", others)
    others["pupils"] = 1
    assert (result.value, result.execute()) == (2100, 6)


def test_bins_and_half_precision_numbers_reach_the_code(schools, library):
    library.script(code("return [str(df_1.band.iloc[0]), float(df_1.half.sum())]", "df_1"))
    frame = schools.assign(band=pd.cut(schools.pupils, [0, 300, 600]), half=pd.Series([0.5] * 6, dtype="float16"))
    assert frame.chat("Tell me something").value == ["(0, 300]", 3.0]


def test_types_and_libraries_may_be_given_as_programmers_write_them(schools, library):
    library.script(code("import folium\nreturn len(df_1)", "df_1"))
    assert schools.chat(HOW_MANY, return_type=Optional[int], provided_libraries=[folium]).value == 6  # noqa: UP045


def test_a_tilde_is_the_home_folder(schools, library, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "me"))
    configure(workspace="~/exports")
    library.script(code("df_1.to_file('all.geojson')", "df_1"))
    schools.chat("Export it to all.geojson").inject("export_all", "~/mine.py")
    assert (tmp_path / "me/exports/all.geojson").exists() and (tmp_path / "me/mine.py").exists()


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda frame: frame.execute(), "chat"),
        (lambda frame: frame.chat(HOW_MANY, "roads.gpkg"), "not a str"),
        (lambda frame: frame.chat(HOW_MANY, return_type=bytes), "not a result type"),
        (lambda frame: GeoDataFrameAI(frame, hidden_fields=["titel"]), "titel"),
        (lambda frame: GeoDataFrameAI("schools.gpkg"), "read_file"),
        (lambda frame: configure(safemode=True), "safe_mode"),
        (lambda frame: configure(privacy="none"), "schema, summary, sample"),
    ],
)
def test_a_mistake_is_named(schools, mistake, cause):
    with pytest.raises(GeoAIError, match=cause):
        mistake(schools)
