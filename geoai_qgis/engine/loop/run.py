"""Running a candidate: on an excerpt if the layers are large, then on all of them, and what that shows."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from geoai_qgis.engine.checks.coverage import as_asked
from geoai_qgis.engine.context.brief import Brief
from geoai_qgis.engine.layers import Layer, excerpts
from geoai_qgis.engine.loop.check import Candidate, Faulty
from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.engine.plans import needs
from geoai_qgis.engine.run import RunError, RunReport, run_program
from geoai_qgis.protocol.answers import Finding, Input, Program, StepAccount
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Progress
from geoai_qgis.protocol.layers import Needs
from geoai_qgis.protocol.text import in_english, tr

NOT_RUN = "not_run"

#: What code raises when a row or value that it looks for is not there, as may happen in an excerpt alone.
_LACK_OF_ROWS = ("IndexError", "ValueError", "ZeroDivisionError", "StopIteration", "AssertionError", "RuntimeError")
_LIMIT_ADVICE = {
    "time": "It ran out of time. Use a spatial index and column operations, and no loop over rows.",
    "memory": "It ran out of memory. Filter first, and never pair every row with every other.",
}


@dataclass(frozen=True)
class Outcome:
    candidate: Candidate
    report: RunReport
    findings: tuple[Finding, ...]

    @classmethod
    def unrun(cls, candidate: Candidate) -> Outcome:
        held = Finding(NOT_RUN, "doubt", tr("Safe mode is on, so this code has not run. Read it, then call execute()."))
        return cls(candidate, RunReport(), (*candidate.findings, held))


def run_candidate(
    scene: Scene, brief: Brief, candidate: Candidate, scratch: Path, constants: Mapping[str, Any] | None = None
) -> Outcome:
    """Raises `Faulty` if the run fails. The outputs stay in `scratch`."""
    program, host, memory_mb = candidate.program, scene.host, scene.settings.limits.memory_mb
    layers = {source.name: _layer_for(scene, source) for source in program.inputs}
    wanted = needs(program, brief.profiles, constants or {})

    def run(inputs: Mapping[str, Path], text: str) -> RunReport:
        host.progress(Progress("run", text))
        return run_program(
            program,
            inputs,
            settings=scene.settings,
            host=host,
            folder=Path(tempfile.mkdtemp(dir=scratch)),
            constants=constants,
            result_types=scene.options.result_types,
            # The guards compare the code's distances with the request's, which no longer count once they are changed.
            units=brief.grounding.units,
            request=""
            if candidate.edited or constants
            else "\n".join([*(a.request for a in brief.history), brief.request]),
            in_process=scene.options.in_process,
        )

    untried = candidate.reply.text and not program.plan
    if untried and (parts := excerpts(list(layers.values()), host, memory_mb=memory_mb)):
        trial = run({name: parts[layer.name] for name, layer in layers.items()}, tr("Trying it on an excerpt"))
        if trial.error and not _may_lack_rows(trial.error, brief):
            raise _fault(trial.error, trial.findings, candidate, brief)
    inputs = {name: layer.arrow(host, wanted.get(name, Needs()), memory_mb=memory_mb) for name, layer in layers.items()}
    report = run(inputs, tr("Running"))
    if report.error:
        raise _fault(report.error, report.findings, candidate, brief)
    unkept = (finding for layer in layers.values() for finding in layer.findings)
    findings = (*candidate.findings, *unkept, *as_asked(report.findings, brief.grounding), *_emptiness(report))
    if candidate.draft and candidate.draft.tentative and any(finding.code == "empty" for finding in findings):
        message = tr("The result is empty, and the request can be read in another way. Check the steps.")
        findings = (*findings, Finding("empty_guess", "doubt", message))
    report = replace(report, steps=_from_whole_layers(report.steps, program, brief))
    return Outcome(candidate, report, tuple(dict.fromkeys(findings)))


def _from_whole_layers(steps: tuple[StepAccount, ...], program: Program, brief: Brief) -> tuple[StepAccount, ...]:
    """A filter that was applied as a large layer was read still starts from all of that layer's rows."""
    if not program.plan or len(steps) != len(program.plan.steps):
        return steps
    counts = {profile.name: profile.count for profile in brief.profiles if profile.sampled}
    return tuple(
        replace(account, rows_in=counts[step.args["layer"]]) if step.args.get("layer") in counts else account
        for account, step in zip(steps, program.plan.steps, strict=True)
    )


def _layer_for(scene: Scene, source: Input) -> Layer:
    if layer := scene.layer(source.layer):
        return layer
    raise GeoAIError(tr("The layer {layer} is missing. Add it again, or ask anew.", layer=source.title or source.layer))


def _may_lack_rows(error: RunError, brief: Brief) -> bool:
    if error.exception == "KeyError":  # a missing column is a fault; a missing category need not be
        values = (value for profile in brief.profiles for field in profile.fields for value in (0, *field.values))
        return any(error.message.endswith(repr(value)) for value in values)
    return error.exception in _LACK_OF_ROWS or (error.retry and any(n in error.message for n in ("NoneType", "empty")))


def _fault(error: RunError, findings: Sequence[Finding], candidate: Candidate, brief: Brief) -> Faulty:
    program = candidate.program
    doubts = [finding for finding in findings if finding.severity == "doubt"]
    where = tr("The step “{step}” failed.", step=error.step) if error.step else ""
    message = "\n".join(filter(None, [where, error.message, *error.traceback[-1:], *(d.message for d in doubts)]))
    advice = [error.advice or _LIMIT_ADVICE.get(error.kind, ""), *(doubt.advice for doubt in doubts)]
    if error.exception:
        said = brief.veil.error(in_english(error.message).removeprefix(f"{error.exception}: "), program.code)
        kind = brief.veil.exception(error.exception, program.code)
        advice[:0] = ["Traceback (… marks withheld data):", *error.traceback, f"{kind}: {said}"]
    at_limit = error.kind in _LIMIT_ADVICE and not program.plan
    retry = (error.retry or at_limit) and not candidate.edited  # the user's own code is not sent to the model
    return Faulty(message, "\n".join(filter(None, advice)) or "It failed.", program, retry, at_limit)


def _emptiness(report: RunReport) -> list[Finding]:
    """Operations name the step that emptied a result; this is for other code. Empty may well be right."""
    said = any(finding.code == "empty" for finding in report.findings)
    if said or not any(output.rows == 0 for output in report.outputs):
        return []
    if step := next((step for step in report.steps if step.rows_out == 0), None):
        return [Finding("empty", "note", tr("The result is empty: no rows were left after “{step}”.", step=step.text))]
    return [Finding("empty", "note", tr("The result is empty."))]
