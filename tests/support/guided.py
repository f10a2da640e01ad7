"""The plan that fits a request best, with no model."""

import json

from geoai_qgis.engine.checks.coverage import check_coverage
from geoai_qgis.engine.guided import GuidedForm
from geoai_qgis.engine.plans import compile_plan, load_catalogue, validate
from geoai_qgis.protocol.answers import Answer
from tests.support.harbour import HARBOUR


def best(*requests, layers=HARBOUR):
    """The steps for the last request as text, and the doubts about them."""
    history, catalogue = [], load_catalogue()
    for request in requests:
        form = GuidedForm(request, layers, history, catalogue)
        draft = form.read(json.dumps({"plan": form.prompt(()).schema["properties"]["plan"]["enum"][0]}))
        program = compile_plan(validate(draft.answer, layers, catalogue), layers, catalogue)
        findings = (*draft.findings, *check_coverage(request, layers, history, program, draft.relation))
        history.append(Answer(request, "ok", program=program, relation=draft.relation, findings=findings))
    return "; ".join(written(step, layers) for step in draft.answer.steps), [
        f.message for f in findings if f.severity == "doubt"
    ]


def written(step, profiles):
    inputs = {profile.name for profile in profiles}
    layers = [step.args[key] if step.args[key] in inputs else "it" for key in ("layer", "other") if key in step.args]
    tests = [f"{c['field']} {c['test']} {c['value']}" for c in step.args.get("where", ())]
    rest = [str(step.args[key]) for key in ("distance", "by", "field", "statistic", "count") if key in step.args]
    return " ".join([step.op, *layers, *tests, *rest])
