import threading

import pytest
from qgis.core import QgsProcessingContext, QgsProcessingFeatureSource

from geoai_qgis.plugin.layers import Snapshot, features
from geoai_qgis.protocol.errors import Stopped
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Needs, RowsWanted
from geoai_qgis.protocol.plans import Condition
from geoai_qgis.protocol.rows import read_batches
from tests.support.features import column, memory_layer

USES = ["House", " house ", "Shop", "two\nhouses", None]


@pytest.fixture
def layer():
    return memory_layer("Point", "n:integer use:string", [(n, use, "Point (1 2)") for n, use in enumerate(USES)])


def numbers(snapshot, spec, needs):
    """Fetched on another thread, as the dock does."""
    sources = []
    thread = threading.Thread(target=lambda: sources.append(snapshot.fetch_rows(RowsWanted(spec.id, needs), Host())))
    thread.start()
    thread.join()
    with open(sources[0].path, "rb") as file:
        return sorted(n for batch in read_batches(file) for n in batch.columns["n"])


def test_a_pushed_filter_ignores_case_and_stays_within_a_selection(layer, project):
    layer.selectByIds([1, 3])
    snapshot = Snapshot([layer], project)
    needs = Needs(("n",), (Condition("use", "contains", "HOUSE"),))
    assert [numbers(snapshot, spec, needs) for spec in snapshot.specs] == [[0, 1, 3], [0]]


def test_stop_ends_a_fetch(layer, project):
    host = Host()
    host.stop.set()
    with pytest.raises(Stopped):
        Snapshot([layer], project).fetch_rows(RowsWanted(layer.id()), host)


def test_a_large_memory_layer_is_read_again_after_a_repaint_but_not_after_a_selection(send, layer, monkeypatch):
    monkeypatch.setattr(features, "_COMPARED", 2)
    send(layer)
    layer.selectByIds([1])
    layer.removeSelection()
    assert send(layer).fetched == []
    layer.dataProvider().changeAttributeValues({1: {0: 99}})
    layer.triggerRepaint()
    assert column(send(layer).layer, "n")[0] == 99


def test_a_source_of_processing_is_an_input(send, layer, project):
    context = QgsProcessingContext()
    source = QgsProcessingFeatureSource(layer, context, False, 2)
    assert column(send(Snapshot.of_sources([("first", source, None)], project)).layer, "n") == [0, 1]
