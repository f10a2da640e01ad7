"""Taking a dead worker's results out of its folder. Nothing that it says or left there is trusted."""

from __future__ import annotations

import array
import dataclasses
import json
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.run.file_types import admit_export, admit_result
from geoai_qgis.engine.run.report import RunReport
from geoai_qgis.protocol.answers import Origin, Output
from geoai_qgis.protocol.jobs import MOST_OUTPUTS, Job, Outcome, RunError, result_file
from geoai_qgis.protocol.text import tr

_MOST_NOTES = 200
_MOST_NAME = 80
_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff\u202a-\u202e]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


def collect(outcome: Outcome, job: Job, folder: Path) -> RunReport:
    """Check each file, and move all into a new folder inside `folder`; or none, if one is refused."""
    findings = tuple(dict.fromkeys(outcome.findings))
    report = RunReport((), outcome.steps[:_MOST_NOTES], findings[:_MOST_NOTES])
    if outcome.error:
        return dataclasses.replace(report, error=_with_code_lines(outcome.error, outcome.error_lines, job.code))
    target = Path(tempfile.mkdtemp(prefix="run-", dir=folder))
    try:
        outputs = (*_results(outcome.outputs, job, target), *_exports(job.scratch.exports, target / "exports"))
    except BaseException as error:
        shutil.rmtree(target, ignore_errors=True)
        if isinstance(error, Rejected):
            return dataclasses.replace(report, error=RunError("result", str(error), advice=error.advice))
        raise
    return dataclasses.replace(report, outputs=outputs, result_type=outcome.result_type)


def _with_code_lines(error: RunError, numbers: tuple[int, ...], code: str) -> RunError:
    """The traceback is made here, from line numbers, so that it can hold nothing but the program's own text."""
    lines = re.split(r"\r\n|\r|\n", code)
    traceback = tuple(f"line {n}: {lines[n - 1].strip()}" for n in numbers[:_MOST_NOTES] if 0 < n <= len(lines))
    exception = error.exception if error.exception.isidentifier() else ""
    return dataclasses.replace(error, traceback=traceback, exception=exception)


def _results(claimed: tuple[Output, ...], job: Job, target: Path) -> Iterator[Output]:
    if len(claimed) > MOST_OUTPUTS:
        raise _too_many()
    taken: set[str] = set()
    for number, claim in enumerate(claimed):
        name = _fit_name(claim.name, taken)
        if claim.kind == "value":
            yield Output(name, "value", value=claim.value)
        elif claim.kind != "file":
            path = _take(job.scratch.results, result_file(number, claim.kind), target)
            rows = admit_result(path, claim.kind)
            origin = None
            if claim.origin and claim.origin.input in job.inputs:
                ids = _take(job.scratch.results, result_file(number, "origin"), target)
                origin = _origin(claim.origin.input, ids, rows)
            yield Output(name, claim.kind, str(path), None, rows, claim.geometry, origin)


def _fit_name(claimed: str, taken: set[str]) -> str:
    """A result's name becomes a file's, and it can come from the data."""
    name = stem = _UNFIT_FOR_A_NAME.sub("_", claimed)[:_MOST_NAME].strip(". ") or "result"
    copy = 1
    while name.casefold() in taken or _DEVICE.fullmatch(name):
        copy += 1
        name = f"{stem.replace('.', '_')}_{copy}"
    taken.add(name.casefold())
    return name


def _origin(name: str, path: Path, rows: int | None) -> Origin | None:
    ids = array.array("q")
    if rows is None or path.stat().st_size != rows * ids.itemsize:
        return None
    ids.frombytes(path.read_bytes())
    path.write_text(json.dumps(ids.tolist()))
    return Origin(name, str(path))


def _exports(folder: Path, target: Path) -> Iterator[Output]:
    names = list(_file_names(folder, ""))
    if len(names) > MOST_OUTPUTS:
        raise _too_many()
    for name in names:
        path = _take(folder, name, target)
        admit_export(path, name)
        yield Output(name, "file", str(path))


def _file_names(folder: Path, prefix: str) -> Iterator[str]:
    _require_plain(folder, prefix or ".")
    for name in sorted(os.listdir(folder)):
        unfit = _UNFIT_FOR_A_NAME.search(name) or _DEVICE.fullmatch(name) or name != name.strip(". ")
        if unfit or len(prefix + name) > 200:
            raise Rejected(
                tr("The code wrote a file whose name is not allowed: {name}", name=ascii(prefix + name)),
                "Use plain file and folder names: letters, digits, spaces and underscores, and no leading dot.",
            )
        if stat.S_ISDIR((folder / name).lstat().st_mode):
            yield from _file_names(folder / name, f"{prefix}{name}/")
        else:
            yield prefix + name


def _take(folder: Path, name: str, target: Path) -> Path:
    _require_plain(folder, name)
    _require_plain(folder / name, name, file=True)
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    return (folder / name).rename(target / name)


def _require_plain(path: Path, name: str, *, file: bool = False) -> None:
    """No link of any kind, no junction, no pipe and no device."""
    try:
        status = path.lstat()
        plain = stat.S_ISREG(status.st_mode) and status.st_nlink == 1 if file else stat.S_ISDIR(status.st_mode)
        plain = plain and path.resolve() == path
    except FileNotFoundError:
        plain = False
    if not plain:
        raise Rejected(
            tr("The result was refused: {name} is missing, or is a link and not a file.", name=name),
            "Write ordinary files only, and no links.",
        )


def _too_many() -> Rejected:
    return Rejected(
        tr("The code made more than {count} files.", count=MOST_OUTPUTS),
        f"Write at most {MOST_OUTPUTS} files.",
    )
