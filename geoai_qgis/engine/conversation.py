"""The one conversation loop, behind the dock, the command line and `GeoDataFrameAI`."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.brief import Brief, ground_request
from geoai_qgis.engine.form import Rejected, Unclear
from geoai_qgis.engine.layers import Layer, TooLarge
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.loop.attempts import Attempts
from geoai_qgis.engine.loop.author import Author
from geoai_qgis.engine.loop.cache_key import cache_tag
from geoai_qgis.engine.loop.check import Candidate, Faulty, check_draft, review, vouched
from geoai_qgis.engine.loop.deliver import deliver
from geoai_qgis.engine.loop.describe import check_request, describe_layers
from geoai_qgis.engine.loop.run import Outcome, run_candidate
from geoai_qgis.engine.loop.scene import Options, Scene, Turn
from geoai_qgis.engine.plans import load_catalogue, map_actions
from geoai_qgis.engine.run import warm_up
from geoai_qgis.engine.scratch import scratch_folder
from geoai_qgis.protocol.answers import Answer, Program
from geoai_qgis.protocol.errors import GeoAIError, Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.settings import Settings
from geoai_qgis.protocol.text import tr

__all__ = ["Conversation", "Options"]


class Conversation:
    """Faults come back as answers with the status `failed`. Only `Stopped` is raised."""

    def __init__(
        self,
        layers: Sequence[Layer],
        settings: Settings,
        *,
        project: Project | None = None,
        host: Host | None = None,
        history: Sequence[Answer] = (),
        key: str = "",
        options: Options | None = None,
    ) -> None:
        self.layers, self.settings, self.history = tuple(layers), settings, tuple(history)
        self.project, self.host = project or Project(), host or Host()
        self.live: Any = None  # the last result itself, if it was made in this process
        self.cache_entry: cache.Entry | None = None  # of the last answer; it is stored only if that was `ok`
        self._key, self._options = key, options or Options()

    def ask(self, request: str, *, again: bool = False, hold: bool = False) -> Answer:
        """`again` passes over the cache. `hold` stops short of the run, with the status `needs_review`."""
        answer = self._take_turn(request, lambda scene, turn: self._answer(scene, turn, again, hold))
        self.history += (answer,)
        return answer

    def run(self, program: Program, constants: Mapping[str, Any] | None = None, request: str = "") -> Answer:
        """Run a program on today's data, with no model. The history stays as it is."""
        return self._take_turn(request, lambda scene, turn: self._rerun(scene, turn, program, constants))

    def _answer(self, scene: Scene, turn: Turn, again: bool, hold: bool) -> Answer:
        check_request(turn.request)
        profiles, turn.notes = describe_layers(scene, turn.request)
        author = Author(scene, self._brief(scene, turn, profiles), turn)
        brief = author.reword(again)
        if brief.grounding.question:
            raise Unclear(brief.grounding.question)
        attempts = Attempts(brief.veil, turn)

        def attempt(candidate: Candidate) -> None:
            if not hold:
                candidate = review(scene, profiles, candidate, attempts.why)
            attempts.ran(Outcome.unrun(candidate) if hold else run_candidate(scene, brief, candidate, turn.scratch))

        try:
            for reply in author.replies(attempts.for_model, again):  # the cache; then prompt, review, model
                try:
                    candidate = check_draft(scene, brief, author.read(reply), reply)
                    if attempts.worth_running(candidate):
                        attempt(candidate)
                except Rejected as fault:
                    attempts.failed(reply, fault)
                if attempts.over:
                    break
        except Stopped:
            raise
        except GeoAIError as fault:
            attempts.cut_short(fault)
        if attempts.deferred and not attempts.best:
            attempt(attempts.deferred)

        outcome = attempts.chosen()
        answer = self._deliver(scene, turn, outcome)
        if scene.settings.use_cache and outcome.candidate.draft:
            self.cache_entry = cache.Entry(author.cache_key, cache_tag(profiles[0]), outcome.candidate.draft)
            if answer.status == "ok" and not answer.cached:
                cache.remember(self.cache_entry)
        return answer

    def _rerun(self, scene: Scene, turn: Turn, program: Program, constants: Mapping[str, Any] | None) -> Answer:
        turn.program = program
        profiles = [layer.profile(scene.host) for layer in scene.layers]
        brief = self._brief(scene, turn, profiles)
        candidate = review(scene, profiles, Candidate(vouched(scene, program, profiles)), "")
        turn.program = candidate.program
        return self._deliver(scene, turn, run_candidate(scene, brief, candidate, turn.scratch, constants))

    def _brief(self, scene: Scene, turn: Turn, profiles: Sequence[Profile]) -> Brief:
        level = scene.settings.privacy  # a rewording may hold a value, which `schema` keeps from the model
        history = [replace(a, request=a.read_as) if a.read_as and level != "schema" else a for a in self.history]
        return ground_request(turn.request, profiles, history, level)

    def _deliver(self, scene: Scene, turn: Turn, outcome: Outcome) -> Answer:
        candidate, report = outcome.candidate, outcome.report
        turn.program, plan = candidate.program, candidate.program.plan
        outputs, notes = deliver(scene, candidate.program, report.outputs)
        findings = (*outcome.findings, *(doubt for doubt in turn.doubts if doubt not in outcome.findings), *notes)
        self.live = report.live
        return Answer(
            turn.request,
            "needs_review" if any(finding.severity == "doubt" for finding in findings) else "ok",
            program=candidate.program,
            outputs=outputs,
            steps=report.steps,
            findings=findings,
            actions=map_actions(plan, scene.catalogue) if plan else (),
            relation=candidate.relation,
            cached=candidate.reply.cached is not None and not turn.exchanges,
            result_type=report.result_type,
        )

    def _take_turn(self, request: str, work: Callable[[Scene, Turn], Answer]) -> Answer:
        turn = Turn(request.encode(errors="replace").decode().strip())
        self.live = self.cache_entry = None
        try:
            if not self._options.in_process:
                warm_up()
            scene = Scene(
                self.layers, self.settings, self.project, self.host, self._options, load_catalogue(), self._key
            )
            with scratch_folder() as turn.scratch:
                answer = work(scene, turn)
        except Stopped:
            raise
        except Exception as error:
            answer = _no_result(turn, error, self._key)
        findings, exchanges = answer.findings + turn.notes, tuple(turn.exchanges)
        return replace(answer, findings=findings, model=turn.model, exchanges=exchanges, read_as=turn.read_as)


def _no_result(turn: Turn, error: Exception, key: str) -> Answer:
    if isinstance(error, Unclear):
        return Answer(turn.request, "unclear", str(error))
    if isinstance(error, GeoAIError):
        message = str(error)
    elif isinstance(error, OSError):
        message = tr("A file could not be read or written: {reason}. Check the disk's free space.", reason=error)
    elif isinstance(error, MemoryError):
        message = tr("The layers do not fit in memory. Use a selection or a filter, or close other programs.")
    else:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        message = tr(
            "GeoAI Chat met a fault of its own. Try other words, and please report this: {fault}",
            fault=f"{type(error).__name__}: {error} ({Path(origin.filename).name}:{origin.lineno})",
        )
    program = error.program if isinstance(error, Faulty) else turn.program
    findings = (error.finding,) if isinstance(error, TooLarge) else ()
    return Answer(
        turn.request, "failed", message.replace(key, "***") if len(key) >= 8 else message, program, findings=findings
    )
