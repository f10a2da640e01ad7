from pathlib import Path

import geopandas as gpd
import pytest

from geoai_qgis.engine.conversation import Conversation, Options
from geoai_qgis.engine.layers import from_files
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Project
from tests.support import village
from tests.support.village import code


class Consenting(Host):
    def allow_overwrite(self, path):
        return True


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


def export(conversation, model_server, name):
    model_server.script(code(f"schools.to_file({name!r})"))
    return conversation.ask(f"Export the schools to {name}")


@pytest.mark.parametrize(("host", "written"), [(Host(), "all_2.geojson"), (Consenting(), "all.geojson")])
def test_an_export_replaces_a_file_only_with_consent(converse, model_server, workspace, host, written):
    (workspace / "all.geojson").write_text("mine")
    answer = export(converse(host=host), model_server, "all.geojson")
    assert [(output.kind, output.path) for output in answer.outputs] == [("file", str(workspace / written))]
    assert len(gpd.read_file(workspace / written)) == 6
    kept = written != "all.geojson"
    assert ((workspace / "all.geojson").read_text() == "mine") == kept
    assert any(finding.code == "export_renamed" for finding in answer.findings) == kept


def test_the_parts_of_a_shapefile_are_renamed_together(converse, model_server, workspace):
    (workspace / "all.dbf").write_text("mine")
    answer = export(converse(), model_server, "all.shp")
    assert {Path(output.path).stem for output in answer.outputs} == {"all_2"}
    assert list(gpd.read_file(workspace / "all_2.shp")["pupils"]) == [100, 200, 300, 400, 500, 600]


def test_an_input_file_is_not_replaced_even_with_consent(model_server, workspace):
    source = workspace / "schools.gpkg"
    village.schools().to_file(source)
    before = source.read_bytes()
    conversation = Conversation(
        from_files([source]),
        model_server.settings(),
        project=Project(workspace=str(workspace)),
        host=Consenting(),
        options=Options(in_process=True),
    )
    assert export(conversation, model_server, "schools.gpkg").outputs[0].name == "schools_2.gpkg"
    assert source.read_bytes() == before


def test_a_failed_attempt_leaves_no_file(converse, model_server, workspace):
    model_server.script(code('schools.to_file("half.geojson")\nreturn 1 / 0'), village.COUNT)
    assert converse().ask("How many schools are there?").status == "ok"
    assert list(workspace.iterdir()) == []
