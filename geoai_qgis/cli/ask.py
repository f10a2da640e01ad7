"""`geoai-qgis ask`: a request, and any follow-ups, on layers in files."""

from __future__ import annotations

import argparse
import math
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from geoai_qgis.cli.arguments import WrongUsage, check_folder, user_path
from geoai_qgis.cli.report import as_json, as_text
from geoai_qgis.cli.terminal import Terminal
from geoai_qgis.engine.printing import printable
from geoai_qgis.protocol.answers import Answer, Exchange
from geoai_qgis.protocol.drafts import draft_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.settings import Mode, Privacy, Settings
from geoai_qgis.protocol.settings_file import load_settings
from geoai_qgis.protocol.text import tr

if TYPE_CHECKING:
    from geoai_qgis.engine.conversation import Conversation
    from geoai_qgis.engine.layers import Layer

DEFAULT_FOLDER = "out"


def add_command(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("ask", help=tr("Answer a request about layers in files."))
    add = parser.add_argument
    add("request", metavar="REQUEST", help=tr("what you want, in plain words"))
    add("layers", metavar="LAYER", nargs="+", help=tr("a vector file or a table; the layer is named by its stem"))
    add("--mode", choices=get_args(Mode), help=tr("the form of the model's answer"))
    add("--out", metavar="DIR", type=user_path, help=tr("the folder for results and exports (default: out)"))
    add("--json", action="store_true", help=tr("print the answer as one JSON object"))
    add("--no-cache", action="store_true", help=tr("neither read nor write the cache"))
    add("--privacy", choices=get_args(Privacy), help=tr("how much of the data the model sees"))
    add("--hide", metavar="FIELD", action="append", default=[], help=tr("keep a field from the model altogether"))
    add("--show-prompt", action="store_true", help=tr("print all that is sent to the model"))
    add("--timeout", metavar="SECONDS", type=_seconds, help=tr("the limit for one run of the code"))
    add("--save-script", metavar="FILE", type=user_path, help=tr("save the answer as a QGIS Processing script"))
    add("--overwrite", action="store_true", help=tr("let an export or the script replace an existing file"))
    add("--then", metavar="FOLLOW-UP", action="append", default=[], help=tr("continue the conversation"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    try:
        _check_usage(arguments)
        conversation = _converse(arguments)
    except GeoAIError as error:
        if arguments.json:
            print(as_json(Answer(arguments.request, "failed", str(error))))
        raise
    answer = conversation.history[-1]
    if arguments.show_prompt and not answer.exchanges:
        print(tr("Nothing was sent to a model for this answer."), file=sys.stderr)
    if arguments.json:
        print(as_json(answer))
    else:
        print(as_text(answer), file=sys.stderr if answer.status == "failed" else sys.stdout)
    if answer.succeeded and arguments.save_script:
        _save_script(conversation, arguments.save_script)
    return 0 if answer.succeeded else 1


class _Asking(Terminal):
    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(every_stage=True, overwrite=arguments.overwrite)
        self._arguments = arguments

    def record(self, exchange: Exchange) -> None:
        if self._arguments.show_prompt:
            heading = tr("Sent to {model} at {place}:", model=exchange.model, place=exchange.destination)
            print(printable(f"{heading}\n{exchange.sent}\n"), file=sys.stderr if self._arguments.json else sys.stdout)


def _converse(arguments: argparse.Namespace) -> Conversation:
    # Imported here so that `--help` and wrong usage do not wait for GeoPandas.
    from geoai_qgis.engine.conversation import Conversation, Options
    from geoai_qgis.engine.layers import from_files
    from geoai_qgis.engine.scratch import scratch_folder

    settings = _settings(arguments)
    out = str(arguments.out or user_path(settings.workspace or DEFAULT_FOLDER))
    layers, host = from_files(arguments.layers), _Asking(arguments)
    _check_hidden(arguments.hide, layers, host)
    options = Options(hidden_fields=frozenset(arguments.hide), keep_origins=False)
    conversation = Conversation(layers, settings, host=host, options=options)
    requests = [arguments.request, *arguments.then]
    with scratch_folder() as unreported:
        conversation.project = Project(workspace=out, results=str(unreported))
        for request in requests[:-1]:
            answer = conversation.ask(request)
            if answer.message:
                print(printable(f"{request}: {answer.message}"), file=sys.stderr)
    conversation.project = Project(workspace=out, results=out)
    conversation.ask(requests[-1])
    return conversation


def _settings(arguments: argparse.Namespace) -> Settings:
    settings = load_settings()
    return replace(
        settings,
        mode=arguments.mode or settings.mode,
        privacy=arguments.privacy or settings.privacy,
        use_cache=settings.use_cache and not arguments.no_cache,
        limits=replace(settings.limits, seconds=arguments.timeout or settings.limits.seconds),
        review_prompt=False,
        review_program=False,
    )


def _check_usage(arguments: argparse.Namespace) -> None:
    if not all(request.strip() for request in (arguments.request, *arguments.then)):
        raise WrongUsage(tr("The request is empty. Say what you want to do with the layers."))
    if missing := [path for path in arguments.layers if not os.path.exists(os.path.expanduser(path))]:
        raise WrongUsage(tr("There is no file {path}. Check the name and the folder.", path=missing[0]))
    check_folder(arguments.out)
    script = arguments.save_script
    if script and script.suffix != ".py":  # which also keeps --overwrite away from the layers
        raise WrongUsage(tr("QGIS loads only scripts whose name ends in .py. Choose another name."))
    if script and script.exists() and not (script.is_file() and _Asking(arguments).allow_overwrite(str(script))):
        raise WrongUsage(tr("{file} already exists. Choose another name, or add --overwrite.", file=script))


def _check_hidden(names: Sequence[str], layers: Sequence[Layer], host: Terminal) -> None:
    """With a misspelt name, the field that was meant would be sent."""
    from geoai_qgis.engine.context.privacy import is_hidden

    for name in names:
        if not any(is_hidden(field.name, [name]) for layer in layers for field in layer.profile(host).fields):
            raise WrongUsage(tr("There is no field {field} to hide. Check its spelling.", field=name))


def _save_script(conversation: Conversation, path: Path) -> None:
    from geoai_qgis.engine.export import processing_script

    *history, answer = conversation.history
    used = {source.layer for source in answer.program.inputs} if answer.program else set()
    layers = [layer for layer in conversation.layers if layer.name in used]  # another may be unreadable
    fields = {layer.name: [field.name for field in layer.profile(conversation.host).fields] for layer in layers}
    text = processing_script(answer, path.stem, history, fields=fields)
    try:
        with draft_of(path) as draft:
            draft.write_text(text, encoding="utf-8")
    except OSError as error:
        raise GeoAIError(tr("{file} cannot be written: {reason}.", file=path, reason=error.strerror)) from None
    print(tr("Saved the script as {file}.", file=path), file=sys.stderr)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(tr("give a number of seconds above zero"))
    return seconds
