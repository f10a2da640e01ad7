"""The `geoai-qgis` command."""

from __future__ import annotations

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from geoai_qgis import __version__
from geoai_qgis.cli import ask, doctor, evaluate
from geoai_qgis.cli.arguments import WrongUsage
from geoai_qgis.engine.printing import printable
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 for a result, 1 for none, 2 for wrong usage."""
    if argv is None:
        _own_process()
    parser = argparse.ArgumentParser(prog="geoai-qgis", description=tr("Ask for GIS analyses in plain words."))
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command in (ask, evaluate, doctor):
        command.add_command(subparsers)
    arguments, rest = parser.parse_known_args(argv)
    # argparse takes a list of files in one piece only, and people put options among them.
    if rest and (arguments.command != "ask" or any(word.startswith("-") for word in rest)):
        parser.error(tr("unrecognized arguments: {words}", words=" ".join(rest)))
    if rest:
        arguments.layers += rest
    try:
        status = int(arguments.run(arguments))
        sys.stdout.flush()
        return status
    except GeoAIError as error:
        print(printable(str(error)), file=sys.stderr)
        return 2 if isinstance(error, WrongUsage) else 1
    except KeyboardInterrupt:
        print(tr("Stopped."), file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as with `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED


def _own_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os.environ["PROJ_NETWORK"] = "OFF"  # as in the plugin's engine, so that both give the same coordinates
    # An ordinary exit removes scratch files and stops the worker and the local model.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
