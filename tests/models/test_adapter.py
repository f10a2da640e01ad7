"""SmolLM2's adapter: how it is added to the weights, and what it was taught."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from geoai_qgis.engine.guided.phrases import PHRASES
from geoai_qgis.engine.models import ModelFault
from geoai_qgis.engine.models.local.adapter import ADAPTERS, adapted
from geoai_qgis.protocol.local_models import candidates
from tests.support.weights import TENSORS, safetensors, tensors_in, write_adapter

ROOT = Path(__file__).parents[2]
LESSONS = [row.split("\t") for row in (ROOT / "tools/adapter/lessons/guided.tsv").read_text("utf-8").splitlines()[2:]]


def with_adapter(content, folder):
    (folder / "weights").write_bytes(content)
    return b"".join(adapted(folder / "weights", write_adapter(folder / "adapter.json")))


def test_even_a_slight_change_is_kept_and_other_tensors_are_left_alone(tmp_path):
    result = with_adapter(safetensors(), tmp_path)
    changed = [[0.5 + 1 / 1024, 1, -1 + 3 / 1024], [2 + 2 / 1024, -1, 4 + 8 / 1024]]  # the last is rounded from 6
    assert tensors_in(result) == {**TENSORS, "changed": changed}
    assert len(result) == len(safetensors())


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html>Sign in to this network</html>",
        safetensors({"first": [[1.0]]}),
        safetensors({"changed": [[1.0, 2.0]] * 3}),
        safetensors({"changed": TENSORS["changed"]})[:-2],
    ],
    ids=["empty", "a web page", "another model", "another shape", "cut short"],
)
def test_other_weights_are_refused(tmp_path, content):
    with pytest.raises(ModelFault, match="damaged, or not those"):
        with_adapter(content, tmp_path)


def test_another_adapter_has_another_tag_so_that_ollama_imports_it():
    (model,) = candidates("local:smollm2")
    assert model.tag.endswith(hashlib.sha256((ADAPTERS / model.adapter).read_bytes()).hexdigest()[:8])


def test_no_lesson_is_much_like_a_request_of_a_suite():
    def words(text):
        return frozenset(re.findall(r"\w+", text.lower()))

    folders = (ROOT / "geoai_qgis/engine/evaluation/suites", ROOT / "benchmarks/suites", ROOT.parent / "shared/suites")
    cases = [case for f in folders for path in f.glob("*.json") for case in json.loads(path.read_bytes())["cases"]]
    requests = {words(text) for case in cases for text in (case["prompt"], *case.get("then", ()))}
    lessons = {words(request) for _, request, *_ in LESSONS}
    assert len(requests) > 30
    assert not [(a, b) for a in lessons for b in requests if len(a & b) >= 0.7 * len(a | b)]


def test_a_sentence_of_the_menu_is_the_right_one_in_some_lesson():
    """One that is only ever a rival is taught to be wrong."""
    taught = [sentence for _, _, plan, _ in LESSONS for sentence in plan.split(", then ")]
    patterns = {p.says: ".+".join(map(re.escape, re.split(r"\{[^}]*\}", p.says))) for p in PHRASES}
    untaught = [says for says, pattern in patterns.items() if not any(re.fullmatch(pattern, s) for s in taught)]
    # Where this one is offered, its rivals go against the wording.
    assert untaught == ["count {layer} in each {distance} cell"]
