"""The test suite's own guard against the default model."""

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.layers import from_files
from geoai_qgis.engine.models.local.server import own_server
from geoai_qgis.protocol.settings import Settings


def test_a_test_that_names_no_model_is_refused_and_downloads_nothing(default_model_prompts, geoai_home, tmp_path):
    (tmp_path / "wells.csv").write_text("depth\n4\n7\n")
    answer = Conversation(from_files([tmp_path / "wells.csv"]), Settings()).ask("How many wells are there?")

    assert answer.status == "failed" and "fell back to the local model" in answer.message
    assert not own_server.running and not (geoai_home / "models").exists()
    assert default_model_prompts
    default_model_prompts.clear()
