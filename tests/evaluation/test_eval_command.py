import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from geoai_qgis.cli.main import main
from geoai_qgis.engine.evaluation.suite import SHIPPED
from geoai_qgis.engine.sample import write_town
from geoai_qgis.engine.serve.evaluate import evaluate_model
from geoai_qgis.protocol.commands.evaluate import EvaluateModel
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.host import Host


def plan(op, layer, relation="new", **arguments):
    steps = [{"op": op, "layer": layer, **arguments, "name": "result"}]
    return {"relation": relation, "steps": steps, "code": "", "question": ""}


QUESTION = {"relation": "new", "steps": [], "code": "", "question": "Which <b>ones</b>?"}
CATCHMENTS = plan("buffer", "bus_stops", distance="250 m")


def test_eval_scores_each_case_and_writes_a_report(model_server, tmp_path, capsys):
    model_server.script(CATCHMENTS, QUESTION)
    assert main(["eval", "town", "--only", "T01,T14", "--json", "--out", str(tmp_path / "out")]) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert [(case["id"], case["verdict"]) for case in result["cases"]] == [("T01", "right"), ("T14", "question")]
    assert (result["totals"]["one"]["same_order"], result["totals"]["all"]["tokens_in"]) == (1, 240)
    assert "[2/2] T14" in printed.err
    [page] = (tmp_path / "out").glob("*.html")
    assert json.loads(page.with_suffix(".json").read_text()) == result
    assert '<rect class="right"' in page.read_text()
    assert "<b>" not in page.read_text()


def test_a_second_run_asks_the_model_again(model_server, capsys):
    model_server.default = CATCHMENTS
    for _ in range(2):
        main(["eval", "town", "--only", "T01"])
    assert len(model_server.requests) == 2
    assert "Wrong in silence" in capsys.readouterr().out


def test_a_conversation_is_judged_by_its_last_answer(model_server, capsys):
    model_server.script(
        plan("buffer", "parks", distance="100 m"), plan("buffer", "parks", "corrects", distance="500 ft")
    )
    main(["eval", "town_followups", "--only", "U01", "--json"])
    [case] = json.loads(capsys.readouterr().out)["cases"]
    assert (case["verdict"], case["model_calls"]) == ("right", 2)


@pytest.mark.parametrize(("arguments", "cause"), [(["town", "--only", "X9"], "no case X9"), (["no.json"], "no.json")])
def test_wrong_usage_exits_with_2_and_names_the_cause(arguments, cause, capsys):
    assert main(["eval", *arguments]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer"),
        ({"cases": [{"id": "A", "request": "Count", "accept": []}]}, "cases[0] lacks the entry prompt"),
        ({"cases": [{"id": "A", "prompt": "Count", "accept": [{"value": 1}, {"rows": 6}]}]}, "accept[1].rows"),
    ],
)
def test_a_fault_in_a_suite_is_named_with_its_place(tmp_path, capsys, change, cause):
    (tmp_path / "suite.json").write_text(json.dumps({"sample_town": True, **change}))
    assert main(["eval", str(tmp_path / "suite.json")]) == 2
    assert cause in capsys.readouterr().err


def test_a_model_that_cannot_be_reached_is_not_just_a_bad_score(model_server, capsys):
    model_server.key = "another"
    main(["eval", "town", "--only", "T01,"])
    assert "needs an API key" in capsys.readouterr().err
    assert "needs an API key" in evaluate_model(EvaluateModel(model_server.settings()), Host()).summary


class Listener(Host):
    def __init__(self, stop_at=None):
        super().__init__()
        self.fractions, self.stop_at = [], stop_at

    def progress(self, progress):
        self.fractions.append(progress.fraction)
        if progress.fraction == self.stop_at:
            self.stop.set()


def test_the_model_test_runs_the_short_suite_with_progress(model_server):
    model_server.script(CATCHMENTS).default = QUESTION
    host = Listener()
    score = evaluate_model(EvaluateModel(model_server.settings()), host)
    assert (score.right, score.total) == (1, 9)
    assert "Asked a question: 8 / 9" in score.summary
    assert host.fractions == [done / 9 for done in range(10)]
    assert Path(score.report_path).is_file()


def test_the_model_test_can_be_stopped(model_server):
    model_server.default = QUESTION
    with pytest.raises(Stopped):
        evaluate_model(EvaluateModel(model_server.settings()), Listener(stop_at=1 / 9))
    assert len(model_server.requests) == 1


def test_the_shipped_answers_are_those_of_todays_sample_town(tmp_path, monkeypatch):
    scripts = shutil.copytree(Path(__file__).parents[2] / "benchmarks" / "suites", tmp_path / "benchmarks" / "suites")
    written = tmp_path / "geoai_qgis" / "engine" / "evaluation" / "suites"
    written.mkdir(parents=True)
    write_town(tmp_path / "town")
    monkeypatch.syspath_prepend(scripts)
    monkeypatch.setattr(sys, "argv", ["make_town.py", str(tmp_path / "town")])
    runpy.run_path(str(scripts / "make_town.py"))
    for path in SHIPPED.glob("*.json"):
        made, shipped = (json.loads(each.read_text())["cases"] for each in (written / path.name, path))
        for new, old in zip(made, shipped, strict=True):
            for exact in ("rows", "geometry"):
                assert new["accept"][0].pop(exact, None) == old["accept"][0].pop(exact, None)
            assert new["accept"][0] == pytest.approx(old["accept"][0], rel=1e-3)
