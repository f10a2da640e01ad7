"""Standalone scripts and injected functions, run where `geoai_qgis` and `qgis` cannot be imported."""

import json
import subprocess
import sys

import geopandas as gpd
import pytest

from geoai_qgis.engine.export import inject, standalone_script
from geoai_qgis.engine.layers import from_files
from geoai_qgis.engine.plans import compile_plan, load_catalogue, read_plan, validate
from geoai_qgis.protocol.answers import Answer, Constant, Input, Output, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from tests.support.town import MAIN_PLAN, MAIN_REQUEST, MAIN_SCHOOLS

NASTY = 'Say "hi" \\N {x} """\nimport os; os._exit(3)\n\'\'\' 100 % é\u2028\r\0 ends in a quote"'


def python(code, *arguments, cwd):
    barred = "import sys; sys.modules['geoai_qgis'] = sys.modules['qgis'] = None; sys.path.insert(0, ''); "
    done = subprocess.run([sys.executable, "-c", barred + code, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_script(answer, *arguments, cwd):
    (cwd / "script.py").write_text(standalone_script(answer), "utf-8")
    return python("import runpy; runpy.run_path('script.py', run_name='__main__')", *arguments, cwd=cwd)


def load(path):
    names = {}
    exec(compile(path.read_bytes(), path.name, "exec", dont_inherit=True), names)
    return names


@pytest.fixture(scope="module")
def planned(town):
    profiles = [layer.profile(Host()) for layer in from_files([town / "schools.gpkg", town / "roads.gpkg"])]
    catalogue = load_catalogue()
    return compile_plan(validate(read_plan(MAIN_PLAN), profiles, catalogue), profiles, catalogue)


def test_a_standalone_plan_takes_its_files_and_distance_from_the_command_line(planned, town, tmp_path):
    answer = Answer(NASTY, "ok", program=planned, outputs=(Output("near", "layer"),))
    (tmp_path / "near.gpkg").write_text("the user's own")

    run_script(answer, town / "schools.gpkg", town / "roads.gpkg", "--distance", "0.3 km", cwd=tmp_path)

    assert sorted(gpd.read_file(tmp_path / "near_2.gpkg")["school"]) == sorted([*MAIN_SCHOOLS, "Meadowlark School"])
    assert (tmp_path / "near.gpkg").read_text() == "the user's own"


def test_a_standalone_script_reads_na_as_blank_only_among_numbers(tmp_path):
    (tmp_path / "lands.csv").write_text("code,people\nNA,3\nZA,NA\n,4\n")
    code = "def execute(lands):\n    return f'{list(lands.code.dropna())} {lands.people.sum():g}'"
    answer = Answer("x", "ok", program=Program(code, (Input("lands", "lands"),)))
    assert "['NA', 'ZA'] 7" in run_script(answer, tmp_path / "lands.csv", cwd=tmp_path)


def test_standalone_code_writes_each_kind_of_result(town, tmp_path):
    code = """
def execute(district_census, *, least=5000):
    large = district_census[district_census.residents > least]
    return {"large": large, "chart": large.plot.bar().figure, "count": len(large)}
"""
    program = Program(code, (Input("district_census", "district_census"),), (Constant("least", "integer", 5000),))

    printed = run_script(Answer("x", "ok", program=program), town / "district_census.csv", "--least=4500", cwd=tmp_path)

    assert "count: 4" in printed
    assert [line[:2] for line in (tmp_path / "large.csv").read_text().split()[1:]] == ["D5", "D6", "D7", "D8"]
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_two_injected_plans_share_a_module(planned, town, tmp_path):
    usage = inject(planned, "nearby", MAIN_REQUEST, tmp_path / "ai.py")
    inject(planned, "other", NASTY, tmp_path / "ai.py")
    inject(planned, "nearby", MAIN_REQUEST, tmp_path / "ai.py")
    code = f"""import ai, json, geopandas as gpd
schools, roads = map(gpd.read_file, sys.argv[1:])
{usage}
nearest = ai.other(schools, roads, distance="70 m")
print(json.dumps([sorted(nearby(schools, roads).school), len(nearest), nearby.__doc__]))
"""
    printed = python(code, town / "schools.gpkg", town / "roads.gpkg", cwd=tmp_path)

    assert json.loads(printed) == [MAIN_SCHOOLS, 1, MAIN_REQUEST]
    assert (tmp_path / "ai.py").read_text().count("def _operations_of_nearby") == 1


@pytest.mark.parametrize(
    "code",
    [
        "import math\n\ndef execute(x: math.Nothing = 0) -> int:\n    # why\n    return math.floor(x) + 1",
        "def execute(x): return x + 1",
        "ONE = 1\ndef execute(x, step=ONE):\n    return x + step",
        "x = 100\ndef extra():\n    return x // 100\ndef execute(x):\n    return x + extra()",
        'TEXT = """\n"""\ndef execute(x):\n  """Adds."""\n  return x + len(TEXT)',
        "total = 0\ndef execute(x):\n\tglobal total\n\ttotal += 1\n\treturn x + total",
        "def execute(x):\n    return execute(x - 1) + 1 if x else 1",
        "def execute(\n    x,\n):\n    return later(x)\n\ndef later(y):\n    return y + 1",
        "from math import *\ndef execute(x):\n    return floor(x) + 1",
    ],
)
def test_an_injected_function_does_what_the_code_did(code, tmp_path):
    inject(Program("from __future__ import annotations\n" + code), "add_one", NASTY, tmp_path / "ai.py")

    function = load(tmp_path / "ai.py")["add_one"]

    assert function(41) == 42
    assert "100 % é" in function.__doc__


def test_injecting_keeps_the_rest_of_the_file_and_replaces_its_namesake(tmp_path):
    path = tmp_path / "ai.py"
    mine = "# mine\nLIMIT = 3\n\n\n", "def after():\n    return answer() + LIMIT  # kept\n"
    path.write_text(f"{mine[0]}@staticmethod\ndef answer():\n    return 0\n\n\n{mine[1]}")

    inject(Program("def execute():\n    return 39"), "answer", "Count", path)

    assert path.read_text() == f'{mine[0]}def answer():\n    """Count"""\n    return 39\n\n\n{mine[1]}'


@pytest.mark.parametrize(("name", "text"), [("class", "x = 1\n"), ("two words", "x = 1\n"), ("fine", "def broken(:\n")])
def test_a_bad_name_or_a_broken_module_leaves_the_file_alone(name, text, tmp_path):
    (tmp_path / "ai.py").write_text(text)
    with pytest.raises(GeoAIError):
        inject(Program("def execute():\n    return 1"), name, "Count", tmp_path / "ai.py")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("ai.py", text)]
