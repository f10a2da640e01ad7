"""`geoai-qgis doctor`: is everything there that a request needs?"""

from __future__ import annotations

import argparse
import json

from geoai_qgis.cli.terminal import Terminal
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.commands.models import Check, Diagnosis
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings_file import load_settings
from geoai_qgis.protocol.text import tr


def add_command(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("doctor", help=tr("Check the libraries, the sandbox and the model."))
    parser.add_argument(
        "--prepare",
        action="store_true",
        help=tr("download a local model if it is missing, and send the model one short test prompt"),
    )
    parser.add_argument("--json", action="store_true", help=tr("print the results as one JSON object"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    # Imported here so that `--help` and the other commands do not wait for them.
    from geoai_qgis.engine.doctor import diagnose
    from geoai_qgis.engine.models.status import try_model

    checks, settings = [], None
    try:
        settings = load_settings()
    except GeoAIError as error:
        checks.append(Check("settings", tr("Settings"), "problem", str(error)))
    if arguments.prepare and settings:
        try:
            checks.append(Check("reply", tr("Reply"), "ok", try_model(settings.profile, "", Terminal()).text))
        except GeoAIError as error:
            checks.append(Check("reply", tr("Reply"), "problem", str(error)))
    diagnosis = Diagnosis((*diagnose(settings).checks, *checks))
    print(json.dumps(encode(diagnosis)) if arguments.json else diagnosis.text)
    return int(any(check.status == "problem" for check in diagnosis.checks))
