import json
from dataclasses import replace

import pytest

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.plans import catalogue_text, load_catalogue, store
from geoai_qgis.engine.plans.own import from_answer
from geoai_qgis.engine.run.code import only_operations
from geoai_qgis.engine.serve.operations import try_out
from geoai_qgis.protocol.answers import Answer, Output
from geoai_qgis.protocol.commands.operations import OwnOperation, OwnParameter, TryOperation
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec, Project, Source
from geoai_qgis.protocol.settings import Settings
from tests.support.frames import compiled, run, step, where

SCALED = OwnOperation(
    "scaled",
    "Multiply a field.",
    (OwnParameter("factor", "number", "2"), OwnParameter("rows", "points"), OwnParameter("field", "field")),
    "Double the heights",
    adds="scaled: decimal",
    code='NOTE = """two\nlines"""\ndef execute(rows, field, factor):\n'
    "    return rows.assign(scaled=rows[field] * factor, note=NOTE)\n",
)


def test_a_saved_operation_is_a_step_like_any_other_but_counts_as_code(frames, profiles):
    store.save_operation(SCALED)
    steps = (
        {"op": "scaled", "rows": "trees", "field": "height", "name": "a"},
        step("filter", "a", where=where("scaled", ">", 20)),
    )
    program = compiled(profiles, *steps)
    result, account = run(program, frames)
    assert result.scaled.tolist() == [24, 40]
    assert result.note.iloc[0] == "two\nlines"
    assert [(item.rows_in, item.rows_out) for item in account.steps] == [(4, 4), (4, 2)]
    assert not only_operations(program.code)
    with pytest.raises(Rejected, match="needs point"):
        compiled(profiles, {"op": "scaled", "rows": "blocks", "field": "people"})


def test_switching_off_renaming_and_editing_change_the_catalogue():
    store.save_operation(SCALED)
    before = catalogue_text(load_catalogue())
    store.save_operation(replace(SCALED, code=SCALED.code.replace("*", "+")), "scaled")
    assert catalogue_text(load_catalogue()) != before
    store.save_operation(replace(SCALED, name="times", enabled=False), "scaled")
    assert [operation.name for operation in store.stored_operations().operations] == ["times"]
    assert not {"scaled", "times"} & load_catalogue().keys()


def test_an_exported_file_comes_back_the_same(tmp_path):
    store.write_operation(SCALED, tmp_path / "x.json")
    assert store.read_operation(tmp_path / "x.json") == SCALED


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "damaged"), ("[]", "damaged"), (json.dumps({"format": store.FORMAT, "version": 2}), "newer")],
)
def test_a_damaged_or_newer_file_is_reported_and_never_overwritten(content, cause):
    path = home() / "operations" / "scaled.json"
    path.parent.mkdir(parents=True)
    path.write_text(content)
    assert cause in store.stored_operations().problems[0]
    assert "scaled" not in load_catalogue()
    for replaces in ("", "scaled"):
        with pytest.raises(GeoAIError):
            store.save_operation(SCALED, replaces)
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "../up"}, "small letters"),
        ({"name": "buffer"}, "built-in"),
        ({"description": " "}, "Describe"),
        ({"parameters": SCALED.parameters[:1]}, "at least one"),
        ({"code": "def execute(:"}, "line 1"),
        ({"code": "def execute(rows): pass"}, "must define"),
        ({"code": ""}, "must define"),
        ({"adds": "x"}, "name: type"),
        ({"parameters": (OwnParameter("rows", "layer"), OwnParameter("far", "distance", "5"))}, "a unit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_definition_says_what_to_change(change, cause):
    with pytest.raises(GeoAIError, match=cause):
        store.save_operation(replace(SCALED, **change))


def test_an_answer_becomes_an_operation_with_its_values_as_defaults(frames, profiles):
    tall = step("filter", "trees", "tall", where=where("height", ">", 10))
    program = compiled(profiles, tall, step("buffer", "tall", "shade", distance="5 m"))
    outputs = (Output("shade", "layer", geometry="polygon"),)
    store.save_operation(from_answer(Answer("Shade of tall trees", "ok", program=program, outputs=outputs)))
    result, account = run(compiled(profiles, {"op": "shade", "trees": "trees", "height_value": 15}), frames)
    assert (result.height.tolist(), result.geom_type.tolist(), len(account.steps)) == ([20], ["Polygon"], 1)


def test_a_test_runs_in_the_sandbox_with_the_guards_on(frames, tmp_path):
    frames["trees"].to_file(tmp_path / "trees.gpkg")
    spec = LayerSpec("id", "trees", "1", "point", crs="EPSG:4326", source=Source(str(tmp_path / "trees.gpkg")))

    def tried(line, output="layer"):
        code = f"def execute(rows):\n    return {line}"
        operation = OwnOperation("mine", "Mine.", (OwnParameter("rows", "layer"),), output=output, code=code)
        return try_out(TryOperation(operation, (spec,), Project(), Settings()), Host())

    answer = tried("rows.head(3)")
    assert (answer.status, answer.outputs[0].rows) == ("ok", 3)
    assert tried("rows.set_geometry(rows.buffer(100))").status != "ok"  # degrees
    assert tried("len(rows)").status == "needs_review"
    assert tried(f"open({str(tmp_path / 'written')!r}, 'w').write('x')", "value").status == "failed"
    assert not (tmp_path / "written").exists()
