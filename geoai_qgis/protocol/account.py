"""An answer's account as lines of plain text, and as public JSON."""

from __future__ import annotations

from geoai_qgis.protocol.answers import Finding, StepAccount
from geoai_qgis.protocol.text import tr


def step_line(step: StepAccount) -> str:
    counts = [str(count) for count in (step.rows_in, step.rows_out) if count is not None]
    return f"{step.text} ({' → '.join(counts)})" if counts else step.text


def finding_line(finding: Finding) -> str:
    doubt = finding.severity == "doubt"
    return tr("Doubt: {text}", text=finding.message) if doubt else tr("Note: {text}", text=finding.message)


def finding_json(finding: Finding) -> dict[str, str]:
    """Without what is meant for the model or the dock."""
    public = {"code": finding.code, "severity": finding.severity, "message": finding.message}
    return public | ({"follow_up": finding.follow_up} if finding.follow_up else {})
