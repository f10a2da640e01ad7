"""One run of a program: approve, prepare a folder, run, check what came back."""

from __future__ import annotations

import dataclasses
import errno
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from geoai_qgis.engine.run.code import only_operations
from geoai_qgis.engine.run.collect import collect
from geoai_qgis.engine.run.limits import in_force
from geoai_qgis.engine.run.report import RunFailed, RunReport
from geoai_qgis.engine.run.scratch import scratch_in
from geoai_qgis.engine.run.supervise import supervise
from geoai_qgis.engine.run.tiles import Tiles
from geoai_qgis.engine.run.workers import pool
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.host import Host, Proposal
from geoai_qgis.protocol.jobs import BARRIERS, Job, Protection, RunError, disk_full
from geoai_qgis.protocol.settings import Limits, Settings
from geoai_qgis.protocol.text import language, mark, tr

_OPEN = {
    "read": mark("read your files"),
    "write": mark("change your files"),
    "network": mark("use the network"),
    "programs": mark("start programs"),
    "processes": mark("reach other processes"),
}

_observed: Protection | None = None


def warm_up() -> None:
    """Start a worker in the background. Returns at once."""
    pool.refill()


def protection(host: Host | None = None) -> Protection:
    """What a worker's self-test found on this machine."""
    global _observed
    if _observed is None:
        try:
            with scratch_in(Path(tempfile.gettempdir())) as scratch:
                job = Job(scratch, limits=in_force(Limits()))
                _observed = supervise(job, host or Host(), Tiles(()), 0).protection
        except (RunFailed, OSError) as error:
            return Protection(summary=tr("The sandbox could not be tested. {reason}", reason=error))
    return _summarised(_observed)


def run_program(
    program: Program,
    inputs: Mapping[str, Path],
    *,
    settings: Settings,
    host: Host,
    folder: Path,
    constants: Mapping[str, Any] | None = None,
    result_types: Sequence[str] = (),
    units: Sequence[str] = (),
    request: str = "",
    in_process: bool = False,
) -> RunReport:
    """Run `program` on Arrow files, by parameter name. A fault is the report's `error`; only `Stopped` is raised."""
    host.check_stop()
    tiles = Tiles(settings.tile_providers)
    # Judged by the code itself: `program.plan` may come from a project file, or use an operation of the user's own.
    plan = only_operations(program.code)

    def attempt(only_confined: bool) -> RunReport:
        with scratch_in(folder, program.code) as scratch:
            job = Job(
                scratch,
                program.code,
                {name: str(Path(path).absolute()) for name, path in inputs.items()},
                dict(constants or {}),
                tuple(result_types),
                tuple(units),
                request,
                in_force(settings.limits),
                language(),
                only_confined,
                plan,
                tiles.names,
            )
            if in_process:
                from geoai_qgis.engine.run.in_process import run_here  # it imports the worker's libraries

                outcome, live = run_here(job, host, tiles)
                return dataclasses.replace(collect(outcome, job, folder), live=live)
            outcome = supervise(job, host, tiles, len(program.step_texts))
            if only_confined and outcome.error and outcome.error.kind == "unconfined":
                raise _NeedsApproval(outcome.protection)
            return collect(outcome, job, folder)

    try:
        try:
            return attempt(only_confined=not plan)
        except _NeedsApproval as refusal:
            reason = _summarised(refusal.protection).summary
        if host.allow_unconfined(Proposal(program, reason=reason)):
            return attempt(only_confined=False)
        return RunReport(error=RunError("unconfined", tr("The code was not run. {reason}", reason=reason)))
    except RunFailed as failure:
        return RunReport(error=failure.error)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return RunReport(error=disk_full())
        message = tr("The run could not use the folder {folder} ({reason}).", folder=folder, reason=error.strerror)
        return RunReport(error=RunError("disk", message))


class _NeedsApproval(Exception):
    def __init__(self, protection: Protection) -> None:
        self.protection = protection


def _summarised(found: Protection) -> Protection:
    if found.confined:
        summary = tr(
            "Sandboxed ({mechanism}): code cannot reach your files, the network or other programs.",
            mechanism=found.mechanism,
        )
    else:
        summary = tr(
            "Not fully sandboxed: code can {open}. Plans run; other code needs your approval each time.",
            open=", ".join(tr(_OPEN[barrier]) for barrier in BARRIERS if barrier not in found.blocked),
        )
    return dataclasses.replace(found, summary=summary)
