"""An answer as the command line prints it: for people, or as one JSON object."""

from __future__ import annotations

import json

from geoai_qgis.engine.printing import printable
from geoai_qgis.protocol.account import finding_json, finding_line, step_line
from geoai_qgis.protocol.answers import Answer, Output
from geoai_qgis.protocol.text import tr


def as_json(answer: Answer) -> str:
    report = {
        "status": answer.status,
        "message": answer.message,
        "cached": answer.cached,
        "model": answer.model,
        "model_calls": len(answer.exchanges),
        "code": answer.program.code if answer.program else "",
        "outputs": [
            {"name": output.name, "kind": output.kind}
            | ({"value": output.value} if output.kind == "value" else {"path": output.path})
            for output in answer.outputs
        ],
        "steps": [{"text": step.text, "rows_in": step.rows_in, "rows_out": step.rows_out} for step in answer.steps],
        "findings": [finding_json(finding) for finding in answer.findings],
    }
    return json.dumps(report)


def as_text(answer: Answer) -> str:
    lines = [f"{number}. {step_line(step)}" for number, step in enumerate(answer.steps, 1)]
    if answer.program and (answer.status == "failed" or not answer.program.plan):
        lines.insert(0, answer.program.code.rstrip() + "\n")
    for finding in answer.findings:
        lines.append(finding_line(finding))
        if finding.follow_up:
            lines.append("  " + tr('For the other reading, add: --then "{request}"', request=finding.follow_up))
    if answer.actions:
        lines.append(tr("Note: {text}", text=tr("Styles, labels, highlights and zooms apply only in QGIS.")))
    lines += map(_output, answer.outputs)
    if answer.status == "needs_review":
        lines.append(tr("Check this result before you use it."))
    if answer.message:
        lines.append(tr("Failed: {text}", text=answer.message) if answer.status == "failed" else answer.message)
    return printable("\n".join(lines))


def _output(output: Output) -> str:
    if output.kind == "value":
        value = output.value if isinstance(output.value, str) else json.dumps(output.value, ensure_ascii=False)
        return f"{output.name}: {value}"
    if output.rows is None:
        return f"{output.name}: {output.path}"
    return tr("{name}: {path} (rows: {rows})", name=output.name, path=output.path, rows=output.rows)
