import pytest

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.engine.plans import compile_plan, load_catalogue
from geoai_qgis.engine.run import read_code
from geoai_qgis.engine.run.code import only_operations
from geoai_qgis.protocol.answers import Constant
from geoai_qgis.protocol.plans import Plan, Step
from geoai_qgis.protocol.settings import LIBRARIES

PROFILES = (
    Profile("schools", "Schools", "point", 3, (FieldProfile("kind", "text"),)),
    Profile("roads", "Roads", "line", 3, ()),
)
OPS = "from geoai_qgis import operations as ops\n"


def read(code):
    return read_code(code, PROFILES, LIBRARIES)


@pytest.mark.parametrize(
    ("parameters", "layers"),
    [("roads", ["roads"]), ("df_2, df_1", ["roads", "schools"]), ("schools_gdf, roads=None", ["schools", "roads"])],
)
def test_parameters_bind_by_name_or_place(parameters, layers):
    assert [each.layer for each in read(f"def execute({parameters}): pass").inputs] == layers


def test_keyword_defaults_become_constants():
    program = read("def execute(schools, n=3, *, far='5 km', field='kind', on=True, of=('a',), f=len, z=-0.5): pass")
    assert program.constants == (
        Constant("n", "integer", 3),
        Constant("far", "distance", "5 km"),
        Constant("field", "field", "kind", of="schools"),
        Constant("on", "boolean", True),
        Constant("of", "list", ["a"]),
        Constant("z", "number", -0.5),
    )


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("def execute(parks): pass", "one of: schools, roads"),
        ("def execute(df_3): pass", "`df_3`"),
        ("def run(schools): pass", "def execute"),
        ("def execute(schools):\n  return (", "SyntaxError in line 2"),
        ("def execute(): pass\nreturn 1", "SyntaxError in line 2"),
        ("import requests\ndef execute(): pass", "Importing requests"),
        ("def execute():\n  from subprocess import run", "Importing subprocess"),
        ("from geoai_qgis import engine\ndef execute(): pass", "Importing geoai_qgis"),
        ("from . import x\ndef execute(): pass", "not allowed"),
        ("def execute(): pass\n" + "#" * 100_000, "shorter"),
        ("x = " + "(" * 5000, "SyntaxError"),
    ],
    ids=lambda text: text[:30],
)
def test_code_that_cannot_run_is_refused_with_advice(code, advice):
    with pytest.raises(Rejected) as refusal:
        read(code)
    assert advice in refusal.value.advice


def test_a_forgotten_import_obeys_the_allowed_libraries():
    with pytest.raises(Rejected, match="matplotlib"):
        read_code("def execute(): return plt.figure()", PROFILES, ("geopandas",))


def test_forgotten_imports_are_added_so_that_the_code_stands_alone():
    code = read(
        '"""Doc."""\ndef execute(roads: GeoDataFrame) -> Optional[pd.DataFrame]:\n'
        "    box = 2\n    return [np.sqrt(n) * box for n in (4, 9)]"
    ).code
    namespace = {}
    exec(code, namespace)
    assert namespace["execute"](None) == [4, 6]
    assert "shapely" not in code
    assert read(code).code == code


def test_a_compiled_plan_counts_as_a_plan():
    where = [{"field": "kind", "test": "in", "value": ["a", "b"]}]
    steps = (
        Step("filter", {"layer": "schools", "where": where}, "some"),
        Step("near", {"layer": "some", "other": "roads", "distance": "5 m"}, "close"),
        Step("export", {"layer": "close", "file": "a.gpkg"}, "file"),
        Step("centroids", {"layer": "roads"}, "middles"),
    )
    assert only_operations(compile_plan(Plan(steps), PROFILES, load_catalogue()).code)


def test_an_example_call_after_the_function_is_dropped():
    code = "def execute(schools):\n    return LIMIT\nLIMIT = 5\nschools = load('x.shp')\nprint(execute(schools))\n"
    assert read(code).code == "def execute(schools):\n    return LIMIT\nLIMIT = 5\n"


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (OPS + "def execute(a, *, d='5 m'):\n    b = ops.buffer(a, distance=d, x=[-1, {'k': 2}])\n    return b", True),
        (OPS + "def execute(a):\n    return a.to_file('x')", False),
        (OPS + "def execute(a, d=open('x')):\n    return a", False),
        (OPS + "def execute(a):\n    return ops.buffer(eval('1'))", False),
        (OPS + "def execute(a):\n    return ops.buffer(a, eval)", False),
        (OPS + "def execute(a):\n    return ops.__getattribute__('x')", False),
        (OPS + "def execute(a):\n    ops = a\n    return ops.to_file('x')", False),
        (OPS + "def execute(ops):\n    return ops.to_file('x')", False),
        (OPS + "def mine(a):\n    return a\ndef execute(a):\n    return a", False),
        ("from os import path as ops\ndef execute(a):\n    return ops.exists('x')", False),
    ],
)
def test_only_calls_of_built_in_operations_count_as_a_plan(code, verdict):
    assert only_operations(code) is verdict
