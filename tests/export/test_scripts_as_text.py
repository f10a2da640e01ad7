"""What the scripts for QGIS hold. They are run in tests/qgis/export."""

import ast
import re

import geopandas as gpd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoai_qgis.engine.export import console_script, processing_script
from geoai_qgis.engine.export.compare import first_difference
from geoai_qgis.protocol.answers import Answer, Constant, Input, Output, Program
from geoai_qgis.protocol.errors import GeoAIError

CODE = "def execute(df_1, *, output='x'):\n    return df_1[df_1['grades'] == df_1.level]"
TRICKY = st.lists(st.sampled_from(["'", "'''", '"', '"""', "\\", "\n", "\r", "\0", "é", "\u2028", "{{", "a"])).map(
    "".join
)


def answer(request="Filter", code=CODE, title="Schools", **fields):
    program = Program(code, (Input("df_1", "schools", title, title, "point"),), (Constant("output", "text", "x"),))
    outputs = (Output("count", "value", value=3), Output("kept", "layer", "kept.gpkg", geometry="point"))
    return Answer(**{"request": request, "status": "ok", "program": program, "outputs": outputs, **fields})


def declared(script):
    _docstring, _import, code, algorithm = ast.parse(script, feature_version=(3, 9)).body
    values = {line.targets[0].id: line.value for line in algorithm.body} | {"code": code.value}
    return {name: ast.literal_eval(value) for name, value in values.items()}


def test_inputs_are_named_after_their_layers_and_the_main_layer_is_the_output():
    script = declared(processing_script(answer(), "Kept", fields={"schools": ["name", "grades", "level"]}))

    assert script["inputs"] == {
        "SCHOOLS": {"name": "df_1", "title": "Schools", "geometry": "point", "fields": ["grades", "level"]}
    }
    assert list(script["parameters"]) == ["OUTPUT_"]
    assert {key: result["kind"] for key, result in script["results"].items()} == {
        "OUTPUT": "layer",
        "OUTPUT_COUNT": "number",
    }


def test_the_help_holds_the_requests_that_led_to_the_answer():
    history = [answer("Unrelated"), answer("Buffer"), answer("Typo", status="failed")]
    script = processing_script(answer("Make it 300 m", relation="corrects"), "Kept", history)
    assert declared(script)["request"] == "Buffer\nMake it 300 m"


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(TRICKY)
def test_no_text_becomes_code(text):
    comment = re.sub("[\n\r\0]", "", text)
    code = f"def execute(df_1):\n    return {text!r}  # {comment}."
    made = answer(text, code, "t" + text)

    script = declared(processing_script(made, "a" + text))
    # The second form is what the console gets where the system's encoding is not UTF-8.
    for console in (console_script(made), console_script(made).encode("ascii", "backslashreplace")):
        _docstring, _import, assignment, _run = ast.parse(console).body
        assert assignment.value.value.strip() == code

    assert (script["request"], script["code"].strip(), script["inputs"]["SCHOOLS"]["title"]) == (text, code, "t" + text)


@pytest.mark.parametrize(("made", "name"), [(answer(status="failed"), "Kept"), (answer(), "?!")])
def test_a_failed_answer_or_an_empty_name_is_refused(made, name):
    with pytest.raises(GeoAIError):
        processing_script(made, name)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda frame: frame, ""),
        (lambda frame: frame.head(1), "rivers has 1 row, and had 2."),
        (lambda frame: frame.assign(width_m=frame.width_m + 1), "rivers differs in “width_m”."),
        (lambda frame: frame.set_geometry(frame.translate(1e-6)), "rivers differs in “geometry”."),
    ],
)
def test_a_trial_run_is_compared_by_rows_values_and_shapes(change, named, town, tmp_path):
    gpd.read_file(town / "rivers.gpkg").pipe(change).to_file(tmp_path / "rivers.gpkg")
    before, after = ([Output("rivers", "layer", str(folder / "rivers.gpkg"))] for folder in (town, tmp_path))
    assert first_difference(before, after) == named
