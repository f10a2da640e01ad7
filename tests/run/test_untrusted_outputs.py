"""What a worker leaves behind is checked before anything else opens it."""

import csv
import json
import os
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest

from geoai_qgis.engine.run.collect import collect
from geoai_qgis.engine.run.scratch import scratch_in
from geoai_qgis.protocol.answers import Output
from geoai_qgis.protocol.jobs import Job, Outcome, RunError

VRT = "<OGRVRTDataSource><OGRVRTLayer name='a'><SrcDataSource>b.csv</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
LINKED_CRS = json.dumps({"type": "FeatureCollection", "crs": {"type": "link", "properties": {}}, "features": []})


@pytest.fixture
def scratch(tmp_path):
    """A worker's folder, filled by the test as an unconfined worker could."""
    with scratch_in(tmp_path / "results") as scratch:
        yield scratch


def collected(scratch, *outputs):
    return collect(Outcome(outputs), Job(scratch), Path(scratch.root).parent)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vrt", VRT),
        ("a.gpkg", VRT),
        ("a.csv", "x\n" + VRT),
        ("a.txt", VRT),
        ("a.html", "<html>" + VRT),
        ("a.geojson", LINKED_CRS),
        ("a.json", '{"type": "gdal_streamed_\\u0061lg"}'),
        ("a.kml", "<kml><NetworkLink/></kml>"),
        ("a.svg", "<svg><script/></svg>"),
        ("a.qml", "<qgis/>"),
        ("a.qgs", "<qgis/>"),
        ("ai.py", "print(1)"),
        ("a.pkl", "x"),
        (".hidden.txt", "x"),
        ("a\\..\\b.txt", "x"),
        ("nul.txt", "x"),
    ],
)
def test_a_file_that_could_open_or_run_something_is_refused_with_all_others(scratch, tmp_path, name, content):
    (scratch.exports / "0 fine.txt").write_text("fine")
    (scratch.exports / name).write_text(content)
    report = collected(scratch)
    assert (report.outputs, report.error.kind) == ((), "result")
    assert list((tmp_path / "results").glob("run-*")) == []


@pytest.mark.parametrize(
    "sql", ["CREATE VIEW v AS SELECT 1", "CREATE TABLE layer_styles (a)", "CREATE VIRTUAL TABLE v USING fts5(a)"]
)
def test_a_geopackage_with_more_than_tables_is_refused(run, sql):
    body = f"import sqlite3\nschools.to_file('a.gpkg')\nsqlite3.connect('a.gpkg').execute({sql!r})"
    assert "points to other data" in run(body).error.message


@pytest.mark.parametrize("make", [os.symlink, os.link, lambda _, path: os.mkfifo(path)])
@pytest.mark.parametrize("place", ["exports/a.png", "results/0.png"])
def test_a_link_or_a_pipe_is_not_followed(scratch, tmp_path, make, place):
    (private := tmp_path / "private.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    make(private, scratch.own / place)
    report = collected(scratch, *([Output("a", "figure")] if "results" in place else []))
    assert "link" in report.error.message
    assert private.exists()


def test_a_folder_that_became_a_link_is_not_followed(scratch, tmp_path):
    (private := tmp_path / "private").mkdir()
    (private / "a.txt").write_text("marker")
    scratch.exports.rmdir()
    scratch.exports.symlink_to(private)
    assert "link" in collected(scratch).error.message
    assert (private / "a.txt").exists()


def test_a_path_that_the_worker_names_is_ignored(scratch, tmp_path):
    (private := tmp_path / "private.txt").write_text("marker")
    report = collected(scratch, Output("a", "file", str(private)), Output("b", "value", str(private), 1))
    assert report.outputs == (Output("b", "value", value=1),)


@pytest.mark.parametrize("crs", ["elsewhere.prj", None])
def test_a_layer_that_is_damaged_or_names_a_file_as_its_crs_is_refused(scratch, crs):
    marks = {"ARROW:extension:name": "geoarrow.wkb", "ARROW:extension:metadata": json.dumps({"crs": crs or {}})}
    schema = pa.schema([pa.field("geometry", pa.binary(), metadata=marks)])
    with pa.ipc.new_file(path := scratch.results / "0.arrow", schema) as writer:
        writer.write_table(pa.table([[b""]], schema=schema))
    if crs is None:
        path.write_bytes(path.read_bytes()[:-20])
    assert "damaged" in collected(scratch, Output("a", "layer")).error.message


def test_a_traceback_holds_only_the_program_s_own_text(scratch, tmp_path):
    outcome = Outcome(error=RunError("code", "", "a value", traceback=("a value",)), error_lines=(2, 99))
    error = collect(outcome, Job(scratch, "one\n  two"), tmp_path).error
    assert (error.traceback, error.exception) == (("line 2: two",), "")


def test_exported_text_is_no_formula_in_a_spreadsheet(run):
    report = run(
        """
        table = pd.DataFrame({"=head": ["=1+1", "@a, b", "-2+3", "a\\n=b", "a;-b;=c"], "n": [-1.5, -2, 3, 4, 5]})
        table.to_csv("a.csv", index=False)
        table.to_excel("a.xlsx", index=False)
        """
    )
    with open(report.outputs[0].path, newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=head", "n"],
            ["'=1+1", "-1.5"],
            ["'@a, b", "-2.0"],
            ["'-2+3", "3.0"],
            ["a\n=b", "4.0"],
            ["a;-b;'=c", "5.0"],
        ]
    cell = openpyxl.load_workbook(report.outputs[1].path).active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
