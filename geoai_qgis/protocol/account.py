"""An answer's account as lines of plain text."""

from __future__ import annotations

from geoai_qgis.protocol.answers import Finding, StepAccount
from geoai_qgis.protocol.text import tr


def step_line(step: StepAccount) -> str:
    counts = [str(count) for count in (step.rows_in, step.rows_out) if count is not None]
    return f"{step.text} ({' → '.join(counts)})" if counts else step.text


def finding_line(finding: Finding) -> str:
    doubt = finding.severity == "doubt"
    return tr("Doubt: {text}", text=finding.message) if doubt else tr("Note: {text}", text=finding.message)
