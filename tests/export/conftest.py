import pytest

from geoai_qgis.engine.sample import write_town


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    return write_town(tmp_path_factory.mktemp("town"))[0].parent
