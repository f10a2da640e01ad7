"""An evaluation as a table of text, as JSON, and as a page with a chart."""

from __future__ import annotations

import json
import time
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from geoai_qgis.engine.evaluation.run import Evaluation
from geoai_qgis.engine.evaluation.scores import GROUPS, VERDICTS, Totals
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home, resource_folder
from geoai_qgis.protocol.text import language, tr, trn


def as_json(evaluation: Evaluation) -> str:
    return json.dumps(encode(evaluation), indent=1)


def as_text(evaluation: Evaluation) -> str:
    rows = _table(evaluation)
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join([_title(evaluation), "", *lines])


def summary(evaluation: Evaluation) -> str:
    """A few lines for someone who wants to know how far to trust their model."""
    whole = evaluation.totals["all"]
    lines = [f"{tr(VERDICTS[verdict])}: {count} / {whole.cases}" for verdict, count in whole.verdicts.items()]
    seconds = tr("Median time for a request: {seconds} s", seconds=f"{whole.median_seconds:.1f}")
    if whole.verdicts["failed"] == whole.cases:  # a wrong key or address, more likely than a poor model
        lines.append(tr("Failed: {text}", text=evaluation.cases[-1].message))
    return "\n".join([_title(evaluation), *lines, seconds])


def report_path(name: str, folder: Path | None = None) -> Path:
    """Where the page of a run that starts now belongs. The time in its name keeps earlier reports."""
    return (folder or home() / "evaluations") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.html"


def write_report(evaluation: Evaluation, path: Path) -> None:
    """Write the page, and its JSON beside it."""
    environment = Environment(
        loader=FileSystemLoader(resource_folder("templates")), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template("evaluation.html.j2").render(
        language=language(),
        title=_title(evaluation),
        evaluation=evaluation,
        table=_table(evaluation),
        verdicts={verdict: tr(label) for verdict, label in VERDICTS.items()},
        groups={group: tr(label) for group, label in GROUPS.items()},
        headings=(tr("Case"), tr("Request"), tr("Verdict"), tr("Operations"), tr("Model calls"), tr("Seconds")),
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".json").write_text(as_json(evaluation), encoding="utf-8")
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise GeoAIError(
            tr("Cannot write the report in {folder}: {reason}.", folder=path.parent, reason=error.strerror)
        ) from None


def _title(evaluation: Evaluation) -> str:
    return trn(
        "{model} on {suite}, {done} of {planned} case ({hardware})",
        "{model} on {suite}, {done} of {planned} cases ({hardware})",
        evaluation.planned,
        model=evaluation.model,
        suite=evaluation.suite,
        done=len(evaluation.cases),
        planned=evaluation.planned,
        hardware=evaluation.hardware,
    )


def _table(evaluation: Evaluation) -> list[list[str]]:
    columns = [_figures(totals) for totals in evaluation.totals.values()]
    head = ["", *(tr(GROUPS[group]) for group in evaluation.totals)]
    return [head, *([label, *(str(column[label]) for column in columns)] for label in columns[0])]


def _figures(totals: Totals) -> dict[str, object]:
    return {
        tr("Cases"): totals.cases,
        **{tr(VERDICTS[verdict]): count for verdict, count in totals.verdicts.items()},
        tr("Plans with the expected operations"): f"{totals.same_operations}/{totals.plans}",
        tr("Plans with them in the expected order"): f"{totals.same_order}/{totals.plans}",
        tr("Model calls"): totals.model_calls,
        tr("Tokens sent"): totals.tokens_in,
        tr("Tokens received"): totals.tokens_out,
        tr("Median seconds a request"): f"{totals.median_seconds:.1f}",
    }
