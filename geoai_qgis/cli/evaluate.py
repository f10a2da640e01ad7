"""`geoai-qgis eval`: how often a model gets a suite of requests right."""

from __future__ import annotations

import argparse
import sys
import textwrap
from pathlib import Path

from geoai_qgis.cli.arguments import WrongUsage, check_folder, user_path
from geoai_qgis.cli.terminal import Terminal
from geoai_qgis.engine.printing import printable
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings_file import load_settings
from geoai_qgis.protocol.text import tr


def add_command(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("eval", help=tr("Run a suite of requests with known answers, and score the model."))
    parser.add_argument("suite", metavar="SUITE.json", help=tr("a suite's file, or town or town_followups"))
    parser.add_argument("--only", metavar="ID,...", default="", help=tr("run only these cases"))
    parser.add_argument("--json", action="store_true", help=tr("print the results as one JSON object"))
    parser.add_argument("--out", metavar="DIR", type=user_path, help=tr("the folder for the report and its JSON"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    # Imported here so that `--help` and the other commands do not wait for GeoPandas.
    from geoai_qgis.engine.evaluation.report import as_json, as_text, report_path, write_report
    from geoai_qgis.engine.evaluation.run import evaluate
    from geoai_qgis.engine.evaluation.scores import VERDICTS
    from geoai_qgis.engine.evaluation.suite import load_suite

    check_folder(arguments.out)
    try:
        suite = load_suite(user_path(arguments.suite))
        if ids := [each.strip() for each in arguments.only.split(",") if each.strip()]:
            suite = suite.only(ids)
    except GeoAIError as error:
        raise WrongUsage(str(error)) from None
    page = report_path(Path(arguments.suite).stem, arguments.out)
    for evaluation in evaluate(suite, load_settings(), Terminal()):
        # Written after every case, so that a run that is cut short loses nothing.
        write_report(evaluation, page)
        case = evaluation.cases[-1]
        print(
            f"[{len(evaluation.cases)}/{evaluation.planned}] {case.id}",
            tr(
                "{verdict} (model calls: {calls}, {seconds} s)",
                verdict=tr(VERDICTS[case.verdict]),
                calls=case.model_calls,
                seconds=f"{sum(case.seconds):.1f}",
            ),
            file=sys.stderr,
        )
        if case.verdict == "failed":
            print(printable(textwrap.indent(case.message, "    ")), file=sys.stderr)
    print(as_json(evaluation) if arguments.json else as_text(evaluation))
    print(tr("Report: {path}", path=page), file=sys.stderr)
    return 0
