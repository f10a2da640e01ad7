"""The short suite behind "Test this model"."""

from __future__ import annotations

from geoai_qgis.engine.evaluation.report import report_path, summary, write_report
from geoai_qgis.engine.evaluation.run import evaluate
from geoai_qgis.engine.evaluation.suite import load_suite
from geoai_qgis.protocol.answers import Exchange
from geoai_qgis.protocol.commands.evaluate import EvaluateModel, ModelScore
from geoai_qgis.protocol.host import Host, Progress, Proposal
from geoai_qgis.protocol.text import trn


class _Unattended(Host):
    """Passes on Stop, the log of what was sent and a model's set-up, but not the stages of every request."""

    def __init__(self, face: Host) -> None:
        self.stop = face.stop
        self._face = face

    def progress(self, progress: Progress) -> None:
        if progress.stage == "setup":
            self._face.progress(progress)

    def record(self, exchange: Exchange) -> None:
        self._face.record(exchange)

    def allow_unconfined(self, proposal: Proposal) -> bool:
        return self._face.allow_unconfined(proposal)


def evaluate_model(command: EvaluateModel, host: Host) -> ModelScore:
    suite = load_suite("town").short()
    total = len(suite.cases)

    def announce(done: int) -> None:
        text = trn(
            "Answered {done} of {total} request", "Answered {done} of {total} requests", total, done=done, total=total
        )
        host.progress(Progress("model", text, done / total))

    announce(0)
    for evaluation in evaluate(suite, command.settings, _Unattended(host), command.key):
        announce(len(evaluation.cases))
    page = report_path(suite.name)
    write_report(evaluation, page)
    return ModelScore(summary(evaluation), evaluation.totals["all"].verdicts["right"], total, str(page))


HANDLERS = {EvaluateModel: evaluate_model}
