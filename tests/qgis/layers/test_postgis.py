"""Against a real PostgreSQL with PostGIS, started here on loopback."""

import os

import pytest
from qgis.core import QgsDataSourceUri, QgsGeometry, QgsVectorLayer

from geoai_qgis.plugin.layers import Snapshot, select_in_source
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Needs, RowsWanted
from geoai_qgis.protocol.plans import Condition
from geoai_qgis.protocol.rows import read_batches
from tests.support.features import column, shapes
from tests.support.postgis import postgis_server

TABLE = """
CREATE TABLE {name} (id serial PRIMARY KEY, name text, "Name" text, big bigint, price numeric(8, 2), open boolean,
    day date, seen timestamptz, tags text[], extra jsonb, shape geometry(PointZ, 32611));
INSERT INTO {name} VALUES
    (DEFAULT, 'École', 'upper', 9007199254740993, 12.5, true, '2024-02-29', '2024-03-01 10:00+00', '{{a,b}}',
     '{{"k": 1}}', 'SRID=32611;POINT Z (500000 5600000 7)'),
    (DEFAULT, 'park', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
"""


@pytest.fixture(scope="module")
def server():
    if not os.environ.get("GEOAI_TEST_POSTGIS"):
        pytest.skip("GEOAI_TEST_POSTGIS names no PostGIS installation; `make test` sets it.")
    with postgis_server(os.environ["GEOAI_TEST_POSTGIS"]) as running:
        yield running


def layer_of(server, name):
    uri = QgsDataSourceUri()
    uri.setConnection("127.0.0.1", str(server.port), "postgres", "tester", "")
    uri.setDataSource("public", name, "shape", "", "id")
    layer = QgsVectorLayer(uri.uri(False), name, "postgres")
    assert layer.isValid()
    return layer


@pytest.fixture
def table(server, project, request):
    name = request.node.name[5:40]
    server.run(TABLE.format(name=name))
    return project.addMapLayer(layer_of(server, name))


def test_every_type_comes_back(send, table):
    trip = send(table)
    expected = {
        "name": ["École", "park"],
        "Name_2": ["upper", None],
        "big": [2**53 + 1, None],
        "price": [12.5, None],
        "open": [True, None],
        "day": ["2024-02-29", None],
        "seen": ["2024-03-01T10:00:00.000Z", None],
        "tags": [["a", "b"], None],
        "extra": [{"k": 1}, None],
    }
    assert {name: column(trip.layer, name) for name in expected} == expected
    assert shapes(trip.layer) == [QgsGeometry.fromWkt("Point Z (500000 5600000 7)").asWkt(), None]


def test_rows_are_read_once_until_another_client_changes_them(send, server, table):
    assert len(send(table).fetched) == 1
    assert send(table).fetched == []
    server.run(f"UPDATE {table.name()} SET name = 'pond' WHERE id = 2")
    assert sorted(column(send(table).layer, "name")) == ["pond", "École"]


def test_a_view_follows_its_table(send, server, table):
    server.run(f"CREATE VIEW parks AS SELECT * FROM {table.name()}")
    view = layer_of(server, "parks")
    assert send(view, "len(rows)").value == 2
    server.run(f"DELETE FROM {table.name()} WHERE id = 2")
    assert send(view, "len(rows)").value == 1


def test_a_filtered_layer_selects_its_own_features(send, table, project):
    table.setSubsetString("big IS NOT NULL")
    trip = send(table)
    select_in_source(trip.answer.outputs[0], trip.answer.program, project)
    assert [feature["name"] for feature in table.selectedFeatures()] == ["École"]


def test_the_database_does_the_filtering_and_sends_only_the_needed_columns(server, table, project):
    snapshot = Snapshot([table], project)
    needs = Needs(("price",), (Condition("price", ">", 10),))
    with open(snapshot.fetch_rows(RowsWanted(table.id(), needs), Host()).path, "rb") as file:
        assert [batch.columns for batch in read_batches(file)] == [{"price": [12.5]}]
    query = [line for line in server.log().splitlines() if "DECLARE" in line and table.name() in line][-1]
    assert '"price" >= 9.9999' in query
    assert '"extra"' not in query


def test_the_connection_never_reaches_the_engine(table, project):
    assert "tester" not in repr(Snapshot([table], project).specs)


def test_a_dropped_table_is_an_error_and_not_an_empty_result(send, server, table):
    server.run(f"DROP TABLE {table.name()}")
    answer = send(table).answer
    assert answer.status == "failed"
    assert "changed or was lost" in answer.message
