"""Putting a suite to a model."""

from __future__ import annotations

import os
import platform
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.evaluation.scores import CaseScore, Totals, score_case, totals_by_group
from geoai_qgis.engine.evaluation.suite import Case, Suite
from geoai_qgis.engine.layers import Layer, from_files
from geoai_qgis.engine.models import open_model, warm_up
from geoai_qgis.engine.run import warm_up as warm_up_worker
from geoai_qgis.engine.sample import write_town
from geoai_qgis.engine.scratch import scratch_folder
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.settings import Settings


@dataclass(frozen=True)
class Evaluation:
    suite: str
    model: str
    mode: str
    privacy: str
    hardware: str
    planned: int  # more than there are cases, when the run was cut short
    totals: dict[str, Totals]
    cases: tuple[CaseScore, ...]
    version: int = 1


def evaluate(suite: Suite, settings: Settings, host: Host, key: str = "") -> Iterator[Evaluation]:
    """Yield the evaluation so far after each case. The cache is neither read nor written."""
    settings = replace(settings, use_cache=False, review_prompt=False, review_program=False)
    # Downloads, imports and the start of a local model are no part of a request's time.
    warm_up_worker()
    model = open_model(settings.profile, key)
    model.prepare(host)
    warm_up(settings.profile)
    scores: list[CaseScore] = []
    with scratch_folder() as folder:
        layers = from_files([*map(Path, suite.layers), *(write_town(folder) if suite.sample_town else ())])
        for case in suite.cases:
            host.check_stop()
            scores.append(_run_case(case, layers, settings, host, key))
            yield Evaluation(
                suite=suite.name,
                model=model.name,
                mode=settings.mode,
                privacy=settings.privacy,
                hardware=f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPU",
                planned=len(suite.cases),
                totals=totals_by_group(scores),
                cases=tuple(scores),
            )


def _run_case(case: Case, layers: Sequence[Layer], settings: Settings, host: Host, key: str) -> CaseScore:
    with scratch_folder() as folder:
        project = Project(workspace=str(folder), results=str(folder))
        conversation = Conversation(layers, settings, project=project, host=host, key=key)
        answers, seconds = [], []
        for request in (case.prompt, *case.then):
            start = time.perf_counter()
            answers.append(conversation.ask(request))
            seconds.append(time.perf_counter() - start)
        return score_case(case, answers, seconds)
