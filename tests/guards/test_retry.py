"""The guards as a user meets them: in the sandbox, through the conversation loop."""

from dataclasses import replace

import pytest

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.protocol.layers import Project
from tests.guards.corpus import layers

IN_MERCATOR = "```python\ndef execute(schools):\n    return schools.set_geometry(schools.to_crs(3857).buffer(500))\n```"


@pytest.fixture
def conversation(model_server, tmp_path):
    settings = replace(model_server.settings(), mode="code", privacy="schema")
    schools = from_frames([("schools", layers()["schools"], "")])
    return Conversation(schools, settings, project=Project(results=str(tmp_path)))


def test_a_doubt_goes_back_to_the_model_and_the_corrected_code_is_ok(model_server, conversation):
    model_server.script(IN_MERCATOR, IN_MERCATOR.replace("3857", "schools.estimate_utm_crs()"))
    answer = conversation.ask("Buffer the schools by 500 m")
    assert "distorts it by more than 1 %" in model_server.requests[1].text
    assert (answer.status, [finding.code for finding in answer.findings]) == ("ok", ["reprojected"])


def test_a_doubt_that_persists_is_never_ok(model_server, conversation):
    model_server.default = IN_MERCATOR
    assert conversation.ask("Buffer the schools by 500 m").status in ("needs_review", "failed")
