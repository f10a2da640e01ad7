"""What the first release stored opens in this one. The files in `home_version_1` must never change."""

import shutil
from pathlib import Path

import geopandas as gpd
import pytest

from geoai_qgis.engine.context.examples import add_example
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import Limits, ModelProfile, Settings
from geoai_qgis.protocol.settings_file import stored_settings


@pytest.fixture
def first_home(geoai_home):
    return shutil.copytree(Path(__file__).with_name("home_version_1"), geoai_home, dirs_exist_ok=True)


def test_its_settings_are_read(first_home):
    office = ModelProfile(
        "Büro",
        "openai/house",
        api_base="https://llm.example/v1",
        auth_id="abc1234",
        may_write_code=False,
        guided=True,
        context_tokens=16000,
        timeout=45,
    )
    assert stored_settings() == Settings(
        profiles=(ModelProfile("local", "local", timeout=120), office),
        active="Büro",
        mode="plan",
        privacy="sample",
        review_prompt=False,
        review_program=False,
        use_cache=False,
        libraries=("geopandas", "pandas", "numpy"),
        limits=Limits(seconds=90, memory_mb=4096, output_mb=512),
        tile_providers=("OpenStreetMap.Mapnik",),
        workspace="exports",
    )


def test_its_examples_are_shown_and_its_operation_runs(first_home, converse, model_server):
    (first_home / "examples" / "._plan.json").write_bytes(b"\0what macOS adds on a shared drive")
    model_server.script({"steps": [{"op": "scaled", "rows": "schools", "field": "pupils", "name": "doubled"}]})
    answer = converse().ask("Double the pupils of the schools")
    assert list(gpd.read_file(answer.outputs[0].path)["scaled"]) == [200, 400, 600, 800, 1000, 1200]
    sent = model_server.requests[0].text
    assert '"rows": "academies"' in sent and "colleges.pupils * 3" in sent


def test_a_later_releases_example_is_not_overwritten(geoai_home):
    program = Program("def execute(parks):\n    return len(parks)")
    add_example("Count the parks", program, [])
    (path,) = (geoai_home / "examples").iterdir()
    path.write_text('{"version": 2}')
    with pytest.raises(GeoAIError, match="newer"):
        add_example("Count the parks", program, [])
    assert path.read_text() == '{"version": 2}'
