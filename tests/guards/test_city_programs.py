"""Wrong and sound programs on real data, through the whole loop: guards and request coverage."""

import tomllib
from pathlib import Path

import pytest

from geoai_qgis.engine.conversation import Conversation, Options
from geoai_qgis.engine.layers import from_files
from geoai_qgis.protocol.layers import Project

PAIRS = tomllib.loads(Path(__file__).with_name("city_programs.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_the_wrong_program_is_flagged_and_its_sound_twin_is_not(pair, shared_data, model_server, tmp_path):
    layers = from_files([shared_data / name for name in pair["layers"]])

    def answer_with(code):
        model_server.default = f"```python\n{code}```"
        settings, project = model_server.settings(mode="code", use_cache=False), Project(results=str(tmp_path))
        return Conversation(layers, settings, project=project, options=Options(in_process=True)).ask(pair["request"])

    sound, wrong = answer_with(pair["sound"]), answer_with(pair["wrong"])
    assert (sound.status, len(sound.exchanges)) == ("ok", 1)
    assert pair["finding"] in [finding.code for finding in wrong.findings]
    if pair["finding"] == "repaired":  # before the code runs, so it finds nothing to drop
        assert wrong.outputs[0].rows == sound.outputs[0].rows == 143
    else:
        assert wrong.status == "needs_review"
