import json

import pandas as pd
import pytest

from geoai_qgis.engine.context.examples import Example, add_example, nearest
from geoai_qgis.engine.layers import from_files
from geoai_qgis.engine.models.tokens import estimate_tokens
from geoai_qgis.engine.serve.chat import HANDLERS
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.commands.chat import AddExample, Ask, ClearCache, Run
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Field, LayerSpec, Project, Source
from tests.support import village
from tests.support.village import COUNT, code, near

REQUEST = "How many schools are there?"


def test_the_metadata_holds_constraints_statistics_and_the_place(converse, model_server):
    model_server.script(COUNT)
    schools = village.schools().assign(rooms=[1, 1, 1, 1, 1, None])
    converse({"schools": schools}, description="Open in 2020").ask(REQUEST)
    text = model_server.requests[0].text
    assert '"pupils": integer, unique, non-negative, min 100, max 600, mean 350, variance 35000' in text
    assert '"level": text, values ["Elementary", "High"]' in text and '"rooms": decimal, has nulls' in text
    assert "point layer, 6 rows, CRS EPSG:32611 in metre" in text and "500000, 5650100, 500500, 5653200" in text
    assert "Open in 2020" in text and "synthetic row" in text


@pytest.fixture(scope="module")
def fifty_wide_layers():
    def table(name):
        return pd.DataFrame([range(200), range(1, 201)], columns=[f"{name}_f{n}" for n in range(200)])

    return {name: table(name) for name in (*(f"t{n}" for n in range(49)), "schools")}


@pytest.mark.parametrize(("window", "in_full"), [(128_000, True), (8192, False), (4096, False)])
def test_fifty_layers_of_200_fields_fit_the_window(converse, model_server, fifty_wide_layers, window, in_full):
    model_server.script(code("return schools.schools_f150.sum()"))
    conversation = converse(fifty_wide_layers, profiles=(model_server.profile(context_tokens=window),))
    assert conversation.ask("Sum schools_f150 of the schools").outputs[0].value == 301
    text = model_server.requests[0].text
    assert estimate_tokens(text) < window
    assert '"schools_f150": integer' in text and ('"schools_f199": integer' in text) == in_full
    assert "t48" in text and "t48_f0" not in text


def test_a_window_that_nothing_fits_is_named(converse, model_server):
    answer = converse(profiles=(model_server.profile(context_tokens=500),)).ask(REQUEST)
    assert (answer.status, model_server.calls) == ("failed", 0) and "context window" in answer.message


def test_a_users_template_takes_the_place_of_ours_and_data_in_it_stays_data(converse, model_server, geoai_home):
    (geoai_home / "templates").mkdir()
    template = geoai_home / "templates" / "answer.j2"
    template.write_text('{"messages": [{"role": "user", "content": {{ ("Mine: " ~ request)|tojson }}}]}')
    model_server.script(COUNT)
    converse().ask('Count the schools "{{ request }}"')
    assert model_server.requests[0].text == 'Mine: Count the schools "{{ request }}"'
    template.write_text("{{ nothing }}")
    assert "answer.j2" in converse().ask(REQUEST).message


def test_the_nearest_examples_share_the_rare_words():
    examples = [Example(request, "") for request in ("Show the parks", "Dissolve the parks by owner", "Show the roads")]
    assert nearest("Show the parcels dissolved by zone", examples, 1) == [examples[1]]


def test_an_example_of_the_users_is_found_by_the_layer_and_field_that_it_names(converse, model_server):
    add_example("Pupils of the schools, as the ministry counts them", Program("def execute(schools): ..."), [])
    model_server.default = COUNT
    converse().ask("Schools pupils")
    assert "as the ministry counts them" in model_server.requests[0].text


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ('{"version": 99}', "newer")])
def test_an_unusable_file_of_examples_is_named(converse, geoai_home, content, cause):
    (geoai_home / "examples").mkdir()
    (geoai_home / "examples" / "mine.json").write_text(content)
    message = converse().ask(REQUEST).message
    assert "mine.json" in message and cause in message


def test_the_docks_commands_ask_keep_an_example_rerun_and_clear(model_server, tmp_path, geoai_home):
    def spec(title, frame, *fields):
        frame.to_file(path := tmp_path / f"{title}.gpkg")
        version = from_files([path])[0].version
        return LayerSpec(
            f"id {title}", title, version, count=len(frame), fields=fields, crs=village.UTM, source=Source(str(path))
        )

    def call(command):
        return HANDLERS[type(command)](command, Host())

    schools = spec(
        "Schools", village.schools(), Field("title", "text", hidden=True), Field("pupils", "integer", "Roll")
    )
    layers = (schools, spec("Roads", village.roads(), Field("road", "text")))
    project = Project("EPSG:3857", "meters", str(tmp_path), str(tmp_path), unusable=("Hillshade",))
    model_server.default = near()
    ask = Ask("Schools within 500 m of roads", layers, project, model_server.settings(privacy="sample"))
    answer = call(ask)
    text = model_server.requests[0].text
    assert [source.layer_id for source in answer.program.inputs] == ["id Schools", "id Roads"]
    assert all(part in text for part in ("Hillshade", "EPSG:3857", '"Roll"'))
    assert "Alder" not in text and str(tmp_path) not in text

    call(AddExample(answer, layers))
    (stored,) = (json.loads(path.read_text()) for path in (geoai_home / "examples").iterdir())
    assert stored["examples"][0]["plan"]["steps"][0]["distance"] == "500 m"
    call(ask)
    assert "Request: Schools within 500 m of roads" in model_server.requests[1].text
    call(ClearCache())
    assert not call(ask).cached

    others = (spec("Écoles", village.schools().tail(4), Field("pupils", "integer")), layers[1])
    rerun = call(Run(answer.program, others, project, ask.settings, {"distance": "1 km"}))
    assert (rerun.status, rerun.outputs[0].rows, rerun.program.inputs[0].layer_id) == ("ok", 2, "id Écoles")
