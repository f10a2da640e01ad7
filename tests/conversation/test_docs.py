"""The manual's examples, run as they stand, with model-written replies."""

import copy
import dataclasses
import json
import re
import shlex
import sys
from pathlib import Path

import geopandas as gpd
import pytest

import geoai_qgis
from geoai_qgis import configure, write_town
from geoai_qgis.cli.main import main
from geoai_qgis.engine.evaluation.run import Evaluation
from geoai_qgis.engine.evaluation.scores import CaseScore, Totals
from geoai_qgis.engine.frame.configuration import Configuration
from geoai_qgis.protocol.commands.models import Check
from tests.support import village
from tests.support.town import MAIN_PLAN, MAIN_SCHOOLS
from tests.support.village import COUNT, code

DOCS = Path(__file__).parents[2] / "docs"
CLOSER = copy.deepcopy(MAIN_PLAN) | {"relation": "corrects"}
CLOSER["steps"][-1]["distance"] = "100 m"
REPLIES = {
    "Elementary schools within 200 m of arterial roads": MAIN_PLAN,
    "Make it 100 m": CLOSER,
    "How many pupils do they have in total?": code("return df_1.pupils.sum()", "df_1"),
    "Plot the roads": code("return roads.plot().figure", "roads"),
    "Add a legend by category": code("return roads.plot(column='category', legend=True).figure", "roads"),
    "How many schools are there?": COUNT,
}

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def model(library):
    library.default = lambda received: REPLIES[received.json["messages"][-1]["content"]]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def run_page(page):
    configure(executor="in_process")  # quicker; the page itself switches the sandbox back on
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    return names


def test_the_librarys_page(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    names = run_page("python.md")
    del sys.modules["ai"]
    assert sorted(names["result"].value["school"]) == MAIN_SCHOOLS
    assert 0 < len(names["closer"].value) < len(MAIN_SCHOOLS)


def named_in(page):
    return set(re.findall(r"[\w-]+", " ".join(re.findall("`+([^`]+)`+", (DOCS / page).read_text(encoding="utf-8")))))


def test_the_librarys_page_names_all_that_is_public(library):
    configure(executor="in_process")
    frame = geoai_qgis.GeoDataFrameAI(village.schools(), name="schools")
    members = {*dir(frame.chat("How many schools are there?")), *dir(frame)} - set(dir(village.schools()))
    public = {name for name in (*geoai_qgis.__all__, *members, *vars(Configuration())) if not name.startswith("_")}
    assert public - named_in("python.md") - named_in("privacy.md") == set()


def test_the_command_lines_page_names_every_option_variable_and_field(capsys):
    for command in ("ask", "eval", "doctor"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
    options = set(re.findall(r"--[\w-]+", capsys.readouterr().out)) - {"--help"}
    source = "".join(path.read_text(encoding="utf-8") for path in Path(geoai_qgis.__file__).parent.rglob("*.py"))
    variables = set(re.findall(r'"(GEOAI_\w+)"', source))
    fields = {field.name for kind in (Evaluation, CaseScore, Totals, Check) for field in dataclasses.fields(kind)}
    assert {*options, *variables, *fields} - named_in("cli.md") == set()


def test_the_privacy_page(capsys):
    write_town(Path("town"))
    run_page("privacy.md")
    printed = capsys.readouterr().out
    assert "real row" in printed and "schools: school, level, pupils, opened" in printed and '"operator"' not in printed


def test_the_command_lines_page(capsys):
    write_town(Path("town"))
    commands = "".join(blocks("cli.md", "sh")).replace("\\\n", "").splitlines()
    assert [main(shlex.split(command)[1:]) for command in commands] == [0, 0]
    report = json.loads(capsys.readouterr().out.splitlines()[0])
    assert report.keys() == json.loads(blocks("cli.md", "json")[0]).keys() and report["outputs"][0]["value"] == 14
    assert set(gpd.read_file("results/near_arterials.gpkg")["school"]) < set(MAIN_SCHOOLS)
    assert Path("near_arterials.py").exists()
