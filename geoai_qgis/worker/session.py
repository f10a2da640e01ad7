"""A worker's whole life: wait for a job, shut itself in, run the job, report."""

from __future__ import annotations

import dataclasses
import gc
import os
import tempfile
import time
from collections.abc import Callable

from geoai_qgis.protocol.codec import decode, encode
from geoai_qgis.protocol.jobs import Job, Outcome, RunError
from geoai_qgis.protocol.text import language, tr, use_language
from geoai_qgis.protocol.wire import Message
from geoai_qgis.worker import basemaps, webmaps
from geoai_qgis.worker.confine import confine
from geoai_qgis.worker.execute import run_job

#: A loop in model-written code can take thousands of steps a second. After these, a few a second are announced.
_STEPS_ALWAYS_ANNOUNCED = 100


def serve(
    send: Callable[[Message], bool], receive: Callable[[], Message | None], meanwhile: Callable[[], None] = lambda: None
) -> None:
    send({"ready": os.getpid()})
    meanwhile()
    if (message := receive()) is None:
        return
    job = decode(Job, message)
    if job.language != language():
        use_language(job.language)
    _move_into(job)
    protection = confine(job)

    def fetch_tile(provider: int, zoom: int, x: int, y: int) -> Message:
        send({"tile": [provider, zoom, x, y]})
        return receive() or {}

    if not job.code:
        outcome = Outcome()
    elif job.only_confined and not protection.confined:
        outcome = Outcome(error=RunError("unconfined", tr("The sandbox failed its self-test, so nothing was run.")))
    else:
        if job.plan:  # it has no loop to pile up garbage, and the collector would walk every geometry again and again
            gc.disable()
        webmaps.use_inputs(job.inputs.values())
        with basemaps.served_by(job, fetch_tile):
            outcome, _ = run_job(job, _announcer(send))
    send({"outcome": encode(dataclasses.replace(outcome, protection=protection))})
    receive()  # the engine ends this process; to exit now would only compete with it for the processor


def _move_into(job: Job) -> None:
    os.chdir(job.scratch.exports)
    tempfile.tempdir = str(job.scratch.temporary)
    for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "CPL_TMPDIR", "SQLITE_TMPDIR", "MPLCONFIGDIR"):
        os.environ[name] = tempfile.tempdir


def _announcer(send: Callable[[Message], bool]) -> Callable[[str], None]:
    count, last = 0, 0.0

    def announce(text: str) -> None:
        nonlocal count, last
        count += 1
        if count <= _STEPS_ALWAYS_ANNOUNCED or time.monotonic() - last > 0.2:
            last = time.monotonic()
            send({"step": text})

    return announce
