"""From a draft to a program that may run: the checks that need no run, and the user's review."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from geoai_qgis.engine.checks.coverage import check_coverage
from geoai_qgis.engine.context.brief import Brief
from geoai_qgis.engine.context.relation import infer_relation, last_result
from geoai_qgis.engine.form import Draft, Rejected
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.loop.author import Reply
from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.engine.plans import compile_plan, validate
from geoai_qgis.engine.run import read_code
from geoai_qgis.protocol.answers import Finding, Program, Relation
from geoai_qgis.protocol.host import Progress, Proposal
from geoai_qgis.protocol.plans import Plan
from geoai_qgis.protocol.text import tr


@dataclass(frozen=True)
class Candidate:
    program: Program
    relation: Relation = "new"
    findings: tuple[Finding, ...] = ()
    reply: Reply = Reply()  # noqa: RUF009 (it is frozen)
    draft: Draft | None = None  # as the cache would keep it
    edited: bool = False  # by the user, who has then decided what it should do


class Faulty(Rejected):
    """A program that was refused or failed. `retry` says whether another answer could help."""

    def __init__(self, message: str, advice: str, program: Program, retry: bool = True, at_limit: bool = False) -> None:
        super().__init__(message, advice)
        self.program, self.retry, self.at_limit = program, retry, at_limit


def check_draft(scene: Scene, brief: Brief, draft: Draft, reply: Reply) -> Candidate:
    """Raises `Rejected` for a draft that cannot run."""
    scene.host.progress(Progress("check", tr("Checking the answer")))
    program = to_program(scene, draft.answer, brief.profiles)
    relation = draft.relation or infer_relation(brief.request, program, brief.history)
    if not last_result(brief.history):
        relation = "new"
    findings = check_coverage(brief.request, brief.profiles, brief.history, program, relation)
    return Candidate(program, relation, (*draft.findings, *findings), reply, replace(draft, relation=relation))


def review(scene: Scene, profiles: Sequence[Profile], candidate: Candidate, why: str) -> Candidate:
    """The candidate as the user lets it run. An edit that is refused comes back to the user, not to the model."""
    shown = candidate.program
    while scene.settings.review_program:
        code = scene.host.review_program(Proposal(shown, candidate.reply.text, why))
        if code.strip() == candidate.program.code.strip():
            break
        try:
            return Candidate(to_program(scene, code, profiles), candidate.relation, reply=candidate.reply, edited=True)
        except Rejected as refusal:
            if code == shown.code:
                raise
            shown, why = Program(code), str(refusal)
    return candidate


def to_program(scene: Scene, answer: Plan | str, profiles: Sequence[Profile]) -> Program:
    if isinstance(answer, Plan):
        program = compile_plan(validate(answer, profiles, scene.catalogue), profiles, scene.catalogue)
    else:
        try:
            program = read_code(answer, profiles, scene.settings.libraries)
        except Rejected as refusal:
            raise Faulty(str(refusal), refusal.advice, Program(answer)) from None
    return with_layers(scene, program)


def with_layers(scene: Scene, program: Program) -> Program:
    """`program` with each input's title and id, by which the plugin finds the layer again."""
    inputs = tuple(
        replace(source, title=layer.title, layer_id=layer.id) if (layer := scene.layer(source.layer)) else source
        for source in program.inputs
    )
    return replace(program, inputs=inputs)


def vouched(scene: Scene, program: Program, profiles: Sequence[Profile]) -> Program:
    """A stored program keeps its plan, and the trust that goes with one, only if the plan compiles to its code."""
    if program.plan:
        try:
            if to_program(scene, program.plan, profiles).code == program.code:
                return program
        except Rejected:
            pass
    return replace(program, plan=None)
