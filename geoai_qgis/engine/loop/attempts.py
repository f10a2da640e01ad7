"""What has been tried for a request: what goes back to the model, when to stop, and which result to keep."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from geoai_qgis.engine.context.veil import Veil
from geoai_qgis.engine.form import Attempt, Rejected, Unclear
from geoai_qgis.engine.loop.author import Reply
from geoai_qgis.engine.loop.check import Candidate, Faulty
from geoai_qgis.engine.loop.run import Outcome
from geoai_qgis.engine.loop.scene import Turn
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class Attempts:
    def __init__(self, veil: Veil, turn: Turn) -> None:
        self.for_model: list[Attempt] = []
        self.why = ""  # for the user: what was wrong with the last one
        self.best: Outcome | None = None
        self.deferred: Candidate | None = None  # the best of those that went back to the model unrun
        self.fault: GeoAIError | None = None
        self.over = False
        self._veil, self._turn = veil, turn
        self._doubted: set[str] = set()
        self._ran: set[str] = set()
        self._limits_met = 0
        self._ended_badly = False

    def worth_running(self, candidate: Candidate) -> bool:
        """An answer that is already in doubt costs no run and no review, unless the model stands by it."""
        code = candidate.program.code
        self._turn.program = candidate.program
        if code in self._ran:
            self.over = True
            return False
        if code in self._doubted or not self._send_back(candidate, candidate.findings):
            return True
        if not self.deferred or _doubts(candidate.findings) <= _doubts(self.deferred.findings):
            self.deferred = candidate
        return False

    def ran(self, outcome: Outcome) -> None:
        candidate = outcome.candidate
        if not self.best or candidate.edited or _doubts(outcome.findings) <= _doubts(self.best.findings):
            self.best = outcome
        repeated = candidate.program.code in self._doubted
        self._ran.add(candidate.program.code)
        self.over = repeated or candidate.edited or not self._send_back(candidate, outcome.findings)

    def failed(self, reply: Reply, fault: Rejected) -> None:
        self.fault = fault
        if isinstance(fault, Faulty):
            # Code that ran into a limit may be slow or greedy, but each further try could take as long again.
            self._limits_met += fault.at_limit
            self._turn.program, self.over = fault.program, not fault.retry or self._limits_met > 1
            self._ended_badly = self.over
            if fault.at_limit:
                self._ran.add(fault.program.code)
            if self.deferred and self.deferred.program.code == fault.program.code:
                self.deferred = None
        self._tell(reply, self._veil.advice(fault.advice), str(fault))

    def cut_short(self, fault: GeoAIError) -> None:
        """No further try is possible. A question beats an answer that is in doubt and has not run."""
        self.fault, self._ended_badly = fault, True
        if isinstance(fault, Unclear):
            self.deferred = None

    def chosen(self) -> Outcome:
        if self.best and self.fault and self._ended_badly:
            note = Finding("retry_failed", "note", tr("A further try gave no result: {cause}", cause=self.fault))
            return replace(self.best, findings=(*self.best.findings, note))
        if self.best:
            return self.best
        raise self.fault or Rejected(tr("The model found no answer. Reword the request, or ask in smaller steps."))

    def _send_back(self, candidate: Candidate, findings: Sequence[Finding]) -> bool:
        doubts = [finding for finding in findings if finding.severity == "doubt" and finding.advice]
        if doubts:
            self._doubted.add(candidate.program.code)
            advice = "\n".join(dict.fromkeys(self._veil.advice(doubt.advice) for doubt in doubts))
            self._tell(candidate.reply, advice, " ".join(doubt.message for doubt in doubts))
        return bool(doubts)

    def _tell(self, reply: Reply, advice: str, why: str) -> None:
        self.why = why
        if not reply.cached:  # the model did not write that today, so it starts afresh
            self.for_model.append(Attempt(reply.text, advice))


def _doubts(findings: Sequence[Finding]) -> int:
    return sum(finding.severity == "doubt" for finding in findings)
