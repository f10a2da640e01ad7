"""The verdict on one case, and totals over many."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from geoai_qgis.engine.evaluation.measures import is_right
from geoai_qgis.engine.evaluation.suite import Case
from geoai_qgis.protocol.account import finding_json
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.text import mark

Verdict = Literal["right", "right_flagged", "wrong_flagged", "wrong_silent", "question", "failed"]

VERDICTS: dict[Verdict, str] = {
    "right": mark("Right"),
    "right_flagged": mark("Right but flagged"),
    "wrong_flagged": mark("Wrong but flagged"),
    "wrong_silent": mark("Wrong in silence"),
    "question": mark("Asked a question"),
    "failed": mark("Failed"),
}
GROUPS = {"one": mark("One step"), "two": mark("Two steps"), "more": mark("More steps"), "all": mark("All")}

#: These change no result: every answer is a new layer already, and the rest only act on the map.
_IDLE = frozenset({"copy", "highlight", "zoom", "color_categories", "color_graduated", "label"})


@dataclass(frozen=True)
class CaseScore:
    id: str
    group: str
    requests: tuple[str, ...]
    verdict: Verdict
    status: str
    message: str
    findings: tuple[dict[str, str], ...]
    expected_operations: tuple[str, ...]
    operations: tuple[str, ...] | None  # None: the answer is not a plan
    same_operations: bool | None  # None: nothing to compare
    same_order: bool | None
    code: str
    replies: tuple[str, ...]
    model_calls: int
    tokens_in: int
    tokens_out: int
    seconds: tuple[float, ...]  # of each request


@dataclass(frozen=True)
class Totals:
    cases: int
    verdicts: dict[Verdict, int]
    plans: int  # the cases whose operations could be compared
    same_operations: int
    same_order: int
    model_calls: int
    tokens_in: int
    tokens_out: int
    median_seconds: float  # of a request


def score_case(case: Case, answers: Sequence[Answer], seconds: Sequence[float]) -> CaseScore:
    """Judge the last answer of a conversation, and count the cost of all of them."""
    last = answers[-1]
    plan = last.program.plan if last.program else None
    operations = tuple(step.op for step in plan.steps) if plan else None
    chosen, expected = ([op for op in ops if op not in _IDLE] for ops in (operations or (), case.steps))
    comparable = bool(plan and case.steps)
    exchanges = [exchange for answer in answers for exchange in answer.exchanges]
    return CaseScore(
        id=case.id,
        group={1: "one", 2: "two"}.get(len(case.steps), "more") if case.steps else "all",
        requests=(case.prompt, *case.then),
        verdict=_verdict(case, last),
        status=last.status,
        message=last.message,
        findings=tuple(map(finding_json, last.findings)),
        expected_operations=case.steps,
        operations=operations,
        same_operations=sorted(chosen) == sorted(expected) if comparable else None,
        same_order=chosen == expected if comparable else None,
        code=last.program.code if last.program else "",
        replies=tuple(exchange.reply for exchange in exchanges),
        model_calls=len(exchanges),
        tokens_in=sum(exchange.tokens_in for exchange in exchanges),
        tokens_out=sum(exchange.tokens_out for exchange in exchanges),
        seconds=tuple(round(each, 2) for each in seconds),
    )


def _verdict(case: Case, answer: Answer) -> Verdict:
    if answer.status == "unclear":
        return "question"
    if answer.status == "failed":
        return "failed"
    flagged = answer.status == "needs_review"
    if is_right(answer.outputs, case.accept):
        return "right_flagged" if flagged else "right"
    return "wrong_flagged" if flagged else "wrong_silent"


def totals_by_group(scores: Sequence[CaseScore]) -> dict[str, Totals]:
    """Totals for each number of steps that occurs, and under `all` for the whole run."""
    groups = {group: [score for score in scores if group in ("all", score.group)] for group in GROUPS}
    return {group: _totals(members) for group, members in groups.items() if members}


def _totals(scores: Sequence[CaseScore]) -> Totals:
    return Totals(
        cases=len(scores),
        verdicts={verdict: sum(score.verdict == verdict for score in scores) for verdict in VERDICTS},
        plans=sum(score.same_order is not None for score in scores),
        same_operations=sum(bool(score.same_operations) for score in scores),
        same_order=sum(bool(score.same_order) for score in scores),
        model_calls=sum(score.model_calls for score in scores),
        tokens_in=sum(score.tokens_in for score in scores),
        tokens_out=sum(score.tokens_out for score in scores),
        median_seconds=round(statistics.median(each for score in scores for each in score.seconds), 2),
    )
