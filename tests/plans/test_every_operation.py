"""Each operation of the catalogue gives what it declares, also on no rows and in a script of its own."""

import ast
import collections
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from geoai_qgis import operations
from geoai_qgis.engine.plans import load_catalogue, needs, read_plan, validate
from geoai_qgis.engine.plans.validator import check_steps
from geoai_qgis.engine.run.code import only_operations
from geoai_qgis.operations.columns import attributes, has_geometry
from tests.support.frames import compiled, run, step, where

STEPS = [
    step("filter", "trees", where=where("species", "=", "Oak")),
    step("by_location", "trees", other="park"),
    step("near", "trees", other="paths", distance="15 m"),
    step("buffer", "paths", distance="3 ft"),
    step("rings", "trees", distances=["1 km", "500 m"]),
    step("clip", "paths", other="blocks"),
    step("erase", "blocks", other="park"),
    step("intersect", "paths", other="blocks"),
    step("union", "blocks", other="park"),
    step("symmetric_difference", "park", other="blocks"),
    step("merge", "blocks", other="park"),
    step("spatial_join", "trees", other="blocks"),
    step("dissolve", "trees", by="species"),
    step("join", "blocks", other="survey", key="block", other_key="block"),
    step("measure", "blocks", unit="hectares"),
    step("calculate", "trees", field="Height", expression='"height" * 2'),
    step("count_in", "blocks", other="trees"),
    step("summarize_in", "blocks", other="trees", field="height", statistic="max"),
    step("area_weighted_sum", "park", other="blocks", field="people"),
    step("nearest", "trees", other="trees"),
    step("summarize", "trees", statistic="sum", field="tag"),
    step("group", "trees", by="species", statistic="mean", field="height"),
    step("top", "trees", field="planted", count=2),
    step("grid", "blocks", size="50 m", shape="hexagon"),
    step("simplify", "blocks", distance="1 m"),
    step("reproject", "trees", crs="3035"),
    step("points", "survey", x="lon", y="lat"),
    step("rename_field", "trees", field="tag", to="number"),
    step("drop_fields", "trees", fields=["tag"]),
    step("export", "trees", file="trees"),
    step("bar_chart", "trees", by="species"),
    step("histogram", "trees", field="height"),
    step("centroids", "blocks"),
    step("convex_hull", "trees"),
    step("bounding_box", "blocks"),
    step("voronoi", "trees"),
    step("explode", "paths"),
    step("repair", "blocks"),
    step("remove_duplicates", "trees"),
    step("find_duplicates", "trees", fields=["species"]),
    step("by_validity", "blocks", keep="valid"),
    step("copy", "survey"),
    step("describe", "trees"),
]
each_step = pytest.mark.parametrize("given", STEPS, ids=lambda given: given["op"])


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_operation_is_missing_here_or_from_the_package():
    defined = {name for name, operation in load_catalogue().items() if operation.function}
    assert {given["op"] for given in STEPS} == defined
    assert defined <= set(operations.__all__)


@each_step
@pytest.mark.parametrize("emptied", [None, "layer", "other"])
def test_the_result_has_the_declared_shape(given, emptied, frames, profiles):
    plan, catalogue = read_plan([given]), load_catalogue()
    [checked] = check_steps(plan, profiles, catalogue)
    shape, program = checked.result.shape, compiled(profiles, given)
    result, account = run(program, {name: f[:0] if name == given.get(emptied) else f for name, f in frames.items()})
    assert [item.text for item in account.steps] == list(program.step_texts)
    assert only_operations(program.code)
    assert validate(program.plan, profiles, catalogue) == program.plan
    assert isinstance(result, pd.DataFrame) == (shape.kind in ("layer", "table"))
    if isinstance(result, pd.DataFrame):
        assert has_geometry(result) == (shape.kind == "layer")
        if not (emptied and given["op"] == "bounding_box"):  # with no rows, nothing says that they are polygons
            assert list(attributes(result).columns) == [name for name, _ in shape.fields]
    if shape.kind == "layer" and not emptied:
        kinds = {kind.removeprefix("Multi").removesuffix("String").lower() for kind in result.geom_type}
        assert kinds == {shape.geometry}
        assert given["op"] in ("reproject", "points") or result.crs == frames[given["layer"]].crs
    if not emptied:
        assert not [finding for finding in account.findings if finding.severity == "doubt"]


@each_step
def test_the_fields_that_are_said_to_be_needed_are_enough(given, frames, profiles):
    [checked] = check_steps(read_plan([given]), profiles, load_catalogue())
    if checked.result.shape.kind in ("layer", "table"):
        last = checked.result.shape.fields[-1:]
        count = step("summarize", "made", field=last[0][0] if last else "")
        program = compiled(profiles, {**given, "name": "made"}, count)
        narrow = {
            name: frames[name][[c for c in frames[name] if wanted.fields is None or c in (*wanted.fields, "geometry")]]
            for name, wanted in needs(program, profiles).items()
        }
        assert run(program, narrow)[0] == run(program, frames)[0]


def test_names_are_unique_across_the_package():
    counts = collections.Counter(
        node.name if hasattr(node, "name") else ast.unparse(getattr(node, "target", None) or node.targets[0])
        for path in Path(operations.__file__).parent.glob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign))
    )
    assert [name for name, count in counts.items() if count > 1] == []


def test_the_source_of_each_operation_is_complete(tmp_path):
    for name in operations.__all__:
        if name != "source_of":
            (tmp_path / f"only_{name}.py").write_text(operations.source_of([name]), "utf-8")
    undefined = subprocess.run(
        [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", "."], capture_output=True
    )
    assert undefined.returncode == 0, undefined.stdout.decode()


@each_step
def test_the_source_gives_the_same_result_without_the_package(given, frames, profiles):
    program = compiled(profiles, given)
    source = operations.source_of(program.code) + program.code.split("\n", 1)[1]
    assert "geoai_qgis" not in source
    exec(source, namespace := {"__name__": "__main__"})
    alone, expected = namespace["execute"](*(frames[item.layer] for item in program.inputs)), run(program, frames)[0]
    assert alone.equals(expected) if isinstance(expected, pd.DataFrame) else str(alone) == str(expected)
