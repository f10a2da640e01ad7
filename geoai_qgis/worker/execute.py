"""Running a job's `execute` function under the guards."""

from __future__ import annotations
import __future__

import errno
import inspect
import os
import shutil
import warnings
from collections.abc import Callable
from typing import Any

from geoai_qgis.operations.account import recording
from geoai_qgis.protocol.jobs import CODE_FILE, Job, Outcome
from geoai_qgis.worker import guards, results
from geoai_qgis.worker.failures import code_lines, explain
from geoai_qgis.worker.frames import Loaded, load
from geoai_qgis.worker.outputs import write_outputs
from geoai_qgis.worker.row_counts import HOOK, RowCounts


def run_job(job: Job, on_step: Callable[[str], None]) -> tuple[Outcome, Any]:
    """What the job came to, and the result itself. The current folder must be the job's folder for exports."""
    with recording(on_step) as account, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            inputs = {name: load(name, path) for name, path in job.inputs.items()}
            rows = RowCounts(job.code)
            result, result_type = _call(job, inputs, rows)
            outputs = write_outputs(result, job, inputs)
            if not shutil.disk_usage(job.scratch.own).free:  # some writers cut a file short and say nothing
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except (Exception, SystemExit) as error:
            failure, lines = explain(error, job.limits, account.current), code_lines(error)
            return Outcome((), tuple(account.steps), tuple(account.findings), None, failure, lines), None
    steps = account.steps or ([] if job.plan else rows.steps(result))
    return Outcome(outputs, tuple(steps), tuple(account.findings), result_type), result


def _call(job: Job, inputs: dict[str, Loaded], rows: RowCounts) -> tuple[Any, Any]:
    frames = {name: loaded.own_copy() for name, loaded in inputs.items()}
    namespace: dict[str, Any] = {"__name__": "answer", HOOK: rows.count}
    watched = "" if job.plan else job.code
    with guards.watching(frames, filename=CODE_FILE, units=job.units, request=job.request, code=watched) as watch:
        tree = watch.instrument(rows.tree, namespace)
        # Annotations stay text, so a name that only they use cannot fail.
        code = compile(tree, CODE_FILE, "exec", flags=__future__.annotations.compiler_flag, dont_inherit=True)
        exec(code, namespace)  # nosec B102 - running the program is the worker's purpose; it is confined by now
        execute = namespace["execute"]
        parameters = inspect.signature(execute).parameters.values()
        given = {**job.constants, **frames}
        by_position = [given.pop(p.name, p.default) for p in parameters if p.kind is p.POSITIONAL_ONLY]
        result = execute(*by_position, **given)
        declared = results.declared_types(getattr(execute, "__annotations__", {}).get("return"))
        exported = any(path.is_file() for path in job.scratch.exports.rglob("*"))
        only_on_the_map = job.plan and job.code.rstrip().endswith("return None")  # such a plan has no result
        result, result_type = results.settle(
            result, declared, job.result_types, may_be_none=exported or only_on_the_map
        )
        watch.inspect(result)
    return result, result_type
