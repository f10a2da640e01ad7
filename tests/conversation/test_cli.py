import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import pytest

import geoai_qgis
from geoai_qgis.cli.main import main
from geoai_qgis.engine.layers import Layer
from tests.support import village
from tests.support.village import COUNT, code, near

FILES = ["schools.gpkg", "roads.geojson"]


@pytest.fixture
def ask(library, capsys):
    village.schools().to_file(FILES[0])
    village.roads().to_crs(4326).to_file(FILES[1])

    def run(request, *options):
        status = main(["ask", request, *FILES, *options])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in options else printed.out, printed.err

    return run


def test_the_last_answer_is_reported_in_the_public_form_and_saved_as_a_script(ask, library):
    library.script(near(), near("300 m", relation="corrects"))
    options = ["--then", "Make it 300 m", "--json", "--out", "results", "--save-script", "near.py", "--show-prompt"]
    status, report, errors = ask("Schools within 500 m of roads", *options)
    assert (status, report["status"], report["cached"], report["model_calls"]) == (0, "ok", False, 1)
    assert report["outputs"] == [{"name": "near_roads", "kind": "layer", "path": str(Path("results/near_roads.gpkg"))}]
    assert list(gpd.read_file("results/near_roads.gpkg")["title"]) == ["Alder", "Birch"]
    assert [(step["rows_in"], step["rows_out"]) for step in report["steps"]] == [(6, 2)]
    assert "def execute(schools, roads" in report["code"] and "300 m" in Path("near.py").read_text(encoding="utf-8")
    assert all(finding.keys() >= {"code", "severity", "message"} for finding in report["findings"])
    assert library.requests[1].json["messages"][0]["content"] in errors


def test_only_the_layers_in_use_are_loaded_and_a_hit_needs_no_litellm(ask, library, monkeypatch):
    loaded, arrow = [], Layer.arrow
    monkeypatch.setattr(Layer, "arrow", lambda self, *a, **k: loaded.append(self.name) or arrow(self, *a, **k))
    library.script(COUNT)
    assert ask("How many schools are there?")[1].endswith("result: 6\n") and loaded == ["schools"]

    command = [sys.executable, "-X", "importtime", "-m", "geoai_qgis.cli", "ask", "How many schools are there?"]
    files = [Path(file).absolute() for file in FILES]
    root = Path(geoai_qgis.__file__).parent.parent
    done = subprocess.run([*command, *files, "--json"], cwd=root, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert (report["cached"], report["model_calls"], report["outputs"][0]["value"]) == (True, 0, 6)
    assert "diskcache" in done.stderr and "litellm" not in done.stderr


def test_no_result_is_exit_status_one(ask, library):
    status, report, _ = ask("Schools near roads", "--json")
    assert (status, report["status"], report["outputs"], report["model_calls"]) == (1, "unclear", [], 0)
    library.default = code("while len(schools):\n    pass")
    status, printed, errors = ask("How many schools are there?", "--timeout", "0.5")
    assert (status, printed) == (1, "") and "while len" in errors and "0.5" in errors


def test_the_folder_for_results_gets_nothing_else_and_may_start_with_a_tilde(ask, library, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "me"))
    library.script(near())
    ask("Schools within 500 m of roads", "--out=~/results", "--hide", "Title")
    assert [path.name for path in (tmp_path / "me" / "results").iterdir()] == ["near_roads.gpkg"]
    assert b"title" not in library.raw


def test_a_script_is_saved_although_an_unused_table_is_unreadable(ask, library):
    Path("notes.csv").touch()
    library.script(COUNT)
    assert ask("How many schools are there?", "notes.csv", "--save-script", "count.py")[0] == 0
    assert Path("count.py").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe in another way")
def test_a_reader_that_has_gone_causes_no_traceback(ask):
    command = [sys.executable, "-m", "geoai_qgis.cli", "ask", "Schools near roads", *map(os.path.abspath, FILES)]
    root = Path(geoai_qgis.__file__).parent.parent
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 128 + signal.SIGPIPE)


def test_a_home_that_cannot_be_written_is_named(ask, geoai_home):
    (geoai_home / "layers").touch()
    status, report, _ = ask("How many schools are there?", "--json")
    assert (status, report["status"]) == (1, "failed") and "GEOAI_HOME" in report["message"]


def test_a_file_that_is_no_layer_is_named(ask):
    Path("broken.gpkg").write_text("not a GeoPackage")
    status, report, _ = ask("How many schools are there?", "--json", "broken.gpkg")
    assert (status, report["status"]) == (1, "failed") and "broken" in report["message"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["missing.gpkg"], "missing.gpkg"),
        ([""], "no file"),
        (["--then", " "], "empty"),
        (["--save-script", "mine.py"], "already exists"),
        (["--save-script", FILES[0], "--overwrite"], ".py"),
        (["--hide", "titel"], "titel"),
        (["--out", "mine.py/results"], "mine.py is a file"),
    ],
)
def test_wrong_usage_is_exit_status_two(ask, library, options, cause):
    Path("mine.py").touch()
    status, _, errors = ask("How many schools are there?", *options)
    assert (status, library.calls) == (2, 0) and cause in errors


@pytest.mark.parametrize("options", [["--timeout", "-1"], ["--mode", "magic"], ["--unknown"]])
def test_a_wrong_option_is_exit_status_two(ask, options):
    with pytest.raises(SystemExit, match="2"):
        ask("How many schools are there?", *options)
