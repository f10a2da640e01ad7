"""What grounding, the schema, the examples, the adapter and the checks add to the score of GEOAI_MODEL."""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from geoai_qgis.engine.evaluation.run import evaluate
from geoai_qgis.engine.evaluation.suite import load_suite
from geoai_qgis.engine.form import Prompt
from geoai_qgis.engine.guided import form
from geoai_qgis.engine.loop import author
from geoai_qgis.engine.models import open_model
from geoai_qgis.engine.models.local import model as local
from geoai_qgis.protocol.answers import Exchange
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.local_models import Embedded, candidates
from geoai_qgis.protocol.settings import ModelProfile
from geoai_qgis.protocol.settings_file import load_settings

#: These run on the weights as published, which are imported a second time.
UNTRAINED = ("no-grounding", "no-schema", "no-examples", "examples", "examples-retry")
VARIANTS = (*UNTRAINED, "adapter", "no-rewording", "shipped", "no-model")

#: With the whole catalogue, two cores read the prompt for minutes, and a small model may repeat steps without end.
PATIENCE_SECONDS, LONGEST_REPLY = 3600, 400

_replies: dict[str, Exchange] = {}  # the temperature is 0, so a prompt that two variants share is sent once


class Intercepted:
    """The real model, with something done to each prompt."""

    def __init__(self, profile: ModelProfile, key: str, variant: str) -> None:
        self._model = open_model(replace(profile, guided=variant != "no-grounding", timeout=PATIENCE_SECONDS), key)
        self._variant = variant

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def complete(self, prompt: Prompt, host: Host) -> Exchange:
        if self._variant == "no-model" and prompt.schema:
            return Exchange("", "", "", json.dumps({"plan": prompt.schema["properties"]["plan"]["enum"][0]}))
        prompt = replace(prompt, schema=None) if self._variant == "no-schema" else prompt
        prompt = replace(prompt, max_tokens=prompt.max_tokens or LONGEST_REPLY)
        key = repr((self._model.trained, prompt))
        if key not in _replies:
            _replies[key] = self._model.complete(prompt, host)
        return _replies[key]


def as_published(name: str) -> tuple[Embedded, ...]:
    return tuple(replace(m, adapter="", tag=m.tag.rpartition("-")[0]) if m.adapter else m for m in candidates(name))


@contextmanager
def changed(variant: str) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(patch.object(author, "open_model", lambda profile, key: Intercepted(profile, key, variant)))
        if variant in UNTRAINED:
            stack.enter_context(patch.object(local, "candidates", as_published))
        if variant != "shipped":
            stack.enter_context(patch.object(author, "reworded", lambda reading, *_: (reading.request, ())))
        if variant not in (
            "shipped",
            "no-rewording",
            "examples-retry",
        ):  # the first reply stands, whatever the checks say
            stack.enter_context(patch.object(author, "RETRIES", 0))
            stack.enter_context(patch.multiple(form, TRUST=float("inf"), WIDEST_TRUST=float("inf")))
        if variant == "no-examples":
            stack.enter_context(patch.object(form, "EXAMPLES", 0))
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("variants", nargs="*", default=VARIANTS, help=", ".join(VARIANTS))
    parser.add_argument("--every", type=int, default=1, help="take only every Nth case; no-grounding is slow")
    arguments = parser.parse_args()
    if unknown := set(arguments.variants) - set(VARIANTS):
        parser.error(f"no such variant: {', '.join(unknown)}")
    suite = load_suite(arguments.suite)
    suite = replace(suite, cases=suite.cases[:: arguments.every])
    for variant in arguments.variants:
        with changed(variant):
            for evaluation in evaluate(suite, load_settings(), Host()):
                print(variant, evaluation.cases[-1].id, evaluation.cases[-1].verdict, file=sys.stderr, flush=True)
        print(variant, dict(Counter(case.verdict for case in evaluation.cases)), flush=True)


if __name__ == "__main__":
    main()
