"""Seeing one job through a worker: progress, tiles, Stop, and the limits on time and output."""

from __future__ import annotations

import os
import queue
import re
import signal
import sys
import threading
import time
from pathlib import Path

from geoai_qgis.engine.run.report import RunFailed
from geoai_qgis.engine.run.tiles import Tiles
from geoai_qgis.engine.run.workers import Worker, pool
from geoai_qgis.protocol.codec import Malformed, decode, encode
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.jobs import (
    OUT_OF_MEMORY_STATUS,
    Job,
    Outcome,
    Preload,
    RunError,
    out_of_memory,
    too_much_output,
)
from geoai_qgis.protocol.text import tr
from geoai_qgis.protocol.wire import MEGABYTE, BadMessage, Message

_START_SECONDS = 300.0
_POLL_SECONDS = 0.05
_MEASURE_SECONDS = 0.25
_MOST_ENTRIES = 5000
_SIGNS = {
    Preload.CLASSIFYING: re.compile(r"explore|scheme|mapclassify"),
    Preload.DRAWING: re.compile(r"plot|plt|hist|chart|folium|branca|contextily"),
}


def supervise(job: Job, host: Host, tiles: Tiles, step_count: int) -> Outcome:
    """Raises `RunFailed` or `Stopped`. When it returns the worker is dead, so its files can change no more."""
    worker = _ready_worker(job, host)
    try:
        outcome = _Run(worker, job, host, tiles, step_count).outcome()
        worker.end(wait=True)
        if _over_output_limit(job):
            raise RunFailed(too_much_output(job.limits))
        return outcome
    finally:
        worker.end(wait=False)
        pool.refill()


def _ready_worker(job: Job, host: Host) -> Worker:
    """The start of a worker does not count towards a run's time. One that died waiting is replaced once."""
    deadline = time.monotonic() + _START_SECONDS
    preload = next((level for level, signs in _SIGNS.items() if signs.search(job.code)), Preload.DATA)
    reason = ""
    for _ in range(2):
        worker = pool.take(preload)
        try:
            while worker.messages.empty() and time.monotonic() < deadline:
                host.stop.wait(0.002)
                host.check_stop()
            if not worker.messages.empty() and not worker.gone and worker.messages.get() is not None:
                worker.wire.send(encode(job))
                return worker
        except BaseException:
            worker.end(wait=False)
            raise
        worker.end(wait=False)
        reason = worker.source.last_words()
    message = tr("The worker could not start. Repair the engine in GeoAI's options. {reason}", reason=reason)
    raise RunFailed(RunError("crash", message.strip()))


class _Run:
    def __init__(self, worker: Worker, job: Job, host: Host, tiles: Tiles, step_count: int) -> None:
        self._worker, self._job, self._host, self._tiles, self._step_count = worker, job, host, tiles, step_count
        self._deadline = time.monotonic() + job.limits.seconds
        self._measure_at = time.monotonic() + _MEASURE_SECONDS
        self._step, self._steps_begun = "", 0
        self._fetching: threading.Thread | None = None

    def outcome(self) -> Outcome:
        while True:
            message = self._next_message()
            if "outcome" in message:
                try:
                    return decode(Outcome, message["outcome"])
                except Malformed:
                    raise self._garbled() from None
            if isinstance(message.get("step"), str):
                self._begin_step(message["step"][:500])
            elif "tile" in message:
                self._fetch(message["tile"])
            else:
                raise self._garbled()

    def _next_message(self) -> Message:
        while True:
            self._check_limits()
            try:
                message = self._worker.messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if message is None:
                raise RunFailed(self._death())
            if isinstance(message, BadMessage):
                raise RunFailed(RunError("crash", str(message)))
            return message

    def _check_limits(self) -> None:
        self._host.check_stop()
        now = time.monotonic()
        if now > self._deadline:
            message = tr(
                "The run took longer than its time limit of {seconds} s. "
                "Work on a selection or a filtered layer, or raise the limit in GeoAI's options.",
                seconds=f"{self._job.limits.seconds:g}",
            )
            raise RunFailed(RunError("time", message, step=self._step))
        if now > self._measure_at:
            self._measure_at = now + _MEASURE_SECONDS
            if _over_output_limit(self._job):
                raise RunFailed(too_much_output(self._job.limits))

    def _begin_step(self, text: str) -> None:
        fraction = self._steps_begun / self._step_count if self._steps_begun < self._step_count else None
        self._step, self._steps_begun = text, self._steps_begun + 1
        self._host.progress(Progress("run", text, fraction))

    def _fetch(self, wanted: object) -> None:
        """On a thread, so that neither a slow provider nor a worker that does not listen can hold up Stop."""
        while self._fetching and self._fetching.is_alive():
            self._check_limits()
            self._fetching.join(_POLL_SECONDS)
        self._fetching = threading.Thread(target=lambda: self._worker.wire.send(self._tiles.fetch(wanted)), daemon=True)
        self._fetching.start()

    def _death(self) -> RunError:
        status = self._worker.end(wait=True)
        if status == OUT_OF_MEMORY_STATUS:
            return out_of_memory(self._job.limits, self._step)
        if sys.platform != "win32" and status == -signal.SIGXFSZ:
            return too_much_output(self._job.limits)
        message = tr(
            "The worker stopped unexpectedly ({status}), perhaps for lack of memory. Nothing was changed; run again.",
            status=signal.strsignal(-status) if status and status < 0 else status or "?",
        )
        return RunError("crash", message, step=self._step)

    def _garbled(self) -> RunFailed:
        return RunFailed(RunError("crash", tr("The worker's report was damaged, so its result was discarded.")))


def _over_output_limit(job: Job) -> bool:
    """The system limits each file. This limits their sum and their number."""
    size = entries = 0
    folders = [job.scratch.own]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(Path(entry.path))
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
                    if entries > _MOST_ENTRIES or size >= job.limits.output_mb * MEGABYTE:
                        return True
        except FileNotFoundError:  # the code removed it just now
            continue
        except OSError:  # what cannot be measured is not let through
            return True
    return False
