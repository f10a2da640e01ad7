"""Every result type crosses from the worker as data."""

import datetime
import json
import struct
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pytest
import shapely

from geoai_qgis.engine.layers import read_arrow
from geoai_qgis.engine.run import run_program
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.settings import Settings
from tests.run.conftest import arrow_of


@pytest.mark.parametrize(
    ("body", "value", "result_type"),
    [
        ("return schools.pupils.sum()", 105, "int"),
        ("return schools.pupils.mean()", 26.25, "float"),
        ("return (schools.pupils > 40).any()", True, "bool"),
        ("return schools.name.iloc[1]", "Birch", "str"),
        ("return schools.kind.unique()", ["a", "b"], "list"),
        ("return schools.total_bounds", [500000, 5650000, 500300, 5650150], "list"),
        ("return {np.int64(1): (np.float32(0.5), pd.NA, np.nan)}", {"1": [0.5, None, None]}, "dict"),
        ("return pd.Timestamp('2020-02-03')", "2020-02-03T00:00:00", "str"),
        ("return 2**60 + 1", 1152921504606846977, "int"),
    ],
)
def test_values_arrive_as_plain_python(run, body, value, result_type):
    report = run(body)
    assert (report.error, report.result_type) == (None, result_type)
    assert report.outputs[0].value == value
    assert type(report.outputs[0].value) is type(value)


def test_a_result_that_is_not_a_number_is_doubted(run):
    report = run("return schools.pupils[schools.pupils > 99].mean()")
    assert report.outputs[0].value is None
    assert [(finding.code, finding.severity) for finding in report.findings] == [("not_a_number", "doubt")]


def test_a_series_becomes_a_table_that_keeps_its_groups(run):
    (output,) = run("return schools.groupby('kind').pupils.sum()").outputs
    assert read_arrow(output.path).to_dict("list") == {"kind": ["a", "b"], "pupils": [40, 65]}


def test_nested_column_names_and_categories_become_plain_fields(run):
    body = "return schools.groupby(pd.cut(schools.pupils, [0, 25, 50]).rename('band')).agg({'pupils': ['min', 'max']})"
    assert read_arrow(run(body).outputs[0].path).to_dict("list") == {
        "band": ["(0, 25]", "(25, 50]"],
        "pupils_min": [10, 30],
        "pupils_max": [20, 45],
    }


def test_a_geoseries_becomes_a_layer_in_its_crs(run):
    (output,) = run("zones = schools.buffer(10)\nreturn zones").outputs
    assert (output.name, output.kind, output.geometry, output.rows) == ("zones", "layer", "polygon", 4)
    assert read_arrow(output.path).crs == 32611


def test_field_types_and_heights_survive_the_round_trip(run):
    frame = gpd.GeoDataFrame(
        {
            "big": pd.array([2**53 + 1, None], "Int64"),
            "flag": pd.array([True, None], "boolean"),
            "text": ["北京 'x'\n", None],
            "when": pd.to_datetime(["2020-01-02 03:04:05", None]).tz_localize("UTC"),
            "time": [datetime.time(1, 2, 3), None],
        },
        geometry=[shapely.Point(500000, 5650000, 3), None],
        crs=32611,
    )
    back = read_arrow(run("return schools.to_crs(32612).to_crs(32611)", frame=frame).outputs[0].path)
    assert back.iloc[0].drop("geometry").tolist() == frame.iloc[0].drop("geometry").tolist()
    assert back.iloc[1].isna().all()
    assert back.geometry[0].z == 3


@pytest.mark.parametrize(
    ("body", "names", "result_type"),
    [
        ("return {'small': schools[:1], 'large': schools[1:]}", ["small", "large"], "dict"),
        ("small, large = schools[:1], schools[1:]\nreturn small, large", ["small", "large"], "list"),
        ("return [schools[:1], schools[1:]]", ["result_1", "result_2"], "list"),
        ("return {'../a': schools[:1], '..\\\\A': schools[1:]}", ["_a", "_A_2"], "dict"),
    ],
)
def test_several_frames_are_several_layers(run, body, names, result_type):
    report = run(body)
    assert [(output.name, output.rows) for output in report.outputs] == list(zip(names, [1, 3], strict=True))
    assert report.result_type == result_type


def test_an_empty_layer_keeps_the_geometry_type_of_its_input(run, schools):
    report = run("return schools[schools.pupils > 99]", frame=schools.set_geometry(schools.buffer(5)))
    assert (report.outputs[0].rows, report.outputs[0].geometry) == (0, "polygon")


@pytest.mark.parametrize(
    "body",
    [
        "return schools.plot()",
        "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\nschools.plot(ax=ax)\nreturn fig, ax",
        "import matplotlib.pyplot as plt\nschools.pupils.hist()\nplt.show()",
    ],
)
def test_a_plot_is_one_picture(run, body):
    report = run(body)
    assert (report.error, report.result_type) == (None, "Figure")
    assert [Path(output.path).read_bytes()[1:4] for output in report.outputs] == [b"PNG"]


def test_a_web_map_is_a_page(run):
    report = run("return schools.explore(column='pupils', scheme='quantiles', k=2)", returns="folium.Map")
    assert (report.error, report.result_type) == (None, "Map")
    assert "Cedar" in Path(report.outputs[0].path).read_text()


def test_exports_keep_their_relative_names(run):
    report = run("schools[:2].to_file('Out/some.gpkg')", returns="None")
    assert (report.error, report.result_type) == (None, "None")
    assert [(output.kind, output.name) for output in report.outputs] == [("file", "Out/some.gpkg")]
    assert gpd.read_file(report.outputs[0].path).name.tolist() == ["Ash", "Birch"]


def test_the_usual_formats_can_be_exported(run):
    report = run(
        """
        for name in ("a.shp", "a.geojson", "a.fgb"):
            schools.to_file(name)
        schools.to_file("a.kml", driver="KML")
        schools.to_parquet("a.parquet")
        schools.to_csv("a.csv")
        schools.drop(columns="geometry").to_excel("a.xlsx")
        schools.drop(columns="geometry").to_json("a.json")
        schools.explore().save("a.html")
        figure = schools.plot().figure
        for name in ("a.png", "a.jpg", "a.svg", "a.pdf"):
            figure.savefig(name)
        """
    )
    assert report.error is None
    suffixes = "cpg csv dbf fgb geojson html jpg json kml parquet pdf png prj shp shx svg xlsx"
    assert " ".join(output.name.removeprefix("a.") for output in report.outputs) == suffixes


@pytest.mark.parametrize(
    ("body", "options", "advice"),
    [
        ("return len(schools)", {"returns": "gpd.GeoDataFrame"}, "returned int, but it must return GeoDataFrame"),
        ("return schools", {"result_types": ("int", "float")}, "returned GeoDataFrame, but it must return int | float"),
        ("return schools[['name']]", {"returns": "'GeoDataFrame'"}, "returned DataFrame"),
        ("return 1.5", {"returns": "Optional[int]"}, "must return int | None"),
        ("print(schools)", {}, "returned None"),
        ("return schools.union_all()", {}, "returned MultiPoint"),
        ("return 'x' * 5_000_000", {}, "too large"),
    ],
)
def test_a_wrong_result_goes_back_with_advice(run, body, options, advice):
    error = run(body, **options).error
    assert (error.kind, error.retry) == ("result", True)
    assert advice in error.advice


@pytest.mark.parametrize(
    ("body", "returns", "value"),
    [
        ("return 4", "float", 4.0),
        ("return 4.0", "int", 4),
        ("return schools.kind.value_counts()", "Dict[str, int]", {"a": 2, "b": 2}),
        ("return 'x'", "SomethingElse", "x"),
    ],
)
def test_a_result_that_means_the_declared_type_is_taken_as_it(run, body, returns, value):
    got = run(body, returns=returns).outputs[0].value
    assert (got, type(got)) == (value, type(value))


def test_an_error_names_the_lines_of_the_code_and_no_others(run):
    error = run("def inner():\n    return schools['nope']\nreturn inner()").error
    assert (error.kind, error.exception, error.message) == ("code", "KeyError", "KeyError: 'nope'")
    assert error.traceback == ("line 5: return inner()", "line 4: return schools['nope']")


@pytest.mark.parametrize(
    ("body", "ids"),
    [
        ("return schools[schools.kind == 'b']", [1, 3]),
        ("return schools.nlargest(2, 'pupils').reset_index(drop=True)", [3, 2]),
        ("return schools.to_crs(4326).iloc[[2]].assign(extra=1)", [2]),
        ("return schools.assign(geometry=schools.buffer(5))", None),
        ("schools.loc[0, 'pupils'] = 0\nreturn schools", None),
        ("schools.loc[0, 'geometry'] = shapely.Point(500001, 5650000)\nreturn schools", None),
        ("return schools.iloc[[1, 1]]", None),
    ],
)
def test_only_unchanged_features_have_an_origin(run, body, ids):
    origin = run(body).outputs[0].origin
    assert (origin and json.loads(Path(origin.ids_path).read_text())) == ids


def test_a_plan_s_steps_are_announced_and_counted(run, tmp_path):
    class Watching(Host):
        def progress(self, progress):
            seen.append(progress.text)

    seen = []
    body = "from geoai_qgis import operations as ops\nreturn ops.centroids(ops.buffer(schools, distance='5 m'))"
    report = run(body, host=Watching())
    assert [(step.rows_in, step.rows_out) for step in report.steps] == [(4, 4), (4, 4)]
    assert len(seen) == 2


def test_in_process_gives_the_live_figure_and_leaves_the_current_folder(run):
    before = Path.cwd()
    report = run(
        "from matplotlib.figure import Figure\nf = Figure()\nf.suptitle('Here')\nf.savefig('x.png')\nreturn f",
        in_process=True,
    )
    assert report.live.get_suptitle() == "Here"
    assert [output.kind for output in report.outputs] == ["figure", "file"]
    assert Path.cwd() == before


def test_a_geometry_that_cannot_be_read_is_counted(schools, tmp_path):
    table = pa.ipc.open_file(arrow_of(schools)).read_all()
    line_of_one_point = struct.pack("<BIIdd", 1, 2, 1, 0, 0)
    shapes = pa.array([line_of_one_point, None, *table["geometry"].to_pylist()[2:]], table["geometry"].type)
    table = table.set_column(table.num_columns - 1, table.field("geometry"), shapes)
    with pa.ipc.new_file(path := tmp_path / "damaged.arrow", table.schema) as writer:
        writer.write_table(table)
    program = Program("def execute(a): return len(a)")
    (finding,) = run_program(program, {"a": path}, settings=Settings(), host=Host(), folder=tmp_path).findings
    assert (finding.code, finding.severity) == ("unreadable_geometry", "doubt")
    assert finding.message.endswith(": 1.")
