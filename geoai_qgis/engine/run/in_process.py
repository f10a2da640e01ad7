"""Running a job in this very process, for live Figure and Map objects. There is no sandbox and no limit here."""

from __future__ import annotations

import contextlib
import threading
from typing import Any

from geoai_qgis.engine.run.tiles import Tiles
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.jobs import Job, Outcome
from geoai_qgis.worker import basemaps
from geoai_qgis.worker.execute import run_job

#: The current folder and the guards belong to the whole process.
_one_at_a_time = threading.Lock()


def run_here(job: Job, host: Host, tiles: Tiles) -> tuple[Outcome, Any]:
    def step_begins(text: str) -> None:
        host.check_stop()
        host.progress(Progress("run", text))

    with (
        _one_at_a_time,
        contextlib.chdir(job.scratch.exports),
        basemaps.served_by(job, lambda *wanted: tiles.fetch(wanted)),
    ):
        outcome, live = run_job(job, step_begins)
    host.check_stop()
    return outcome, live
