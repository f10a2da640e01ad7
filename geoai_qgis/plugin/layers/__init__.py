"""The project's layers on their way to the engine, and the engine's results on their way to the map."""

from geoai_qgis.plugin.layers.actions import apply_actions
from geoai_qgis.plugin.layers.active import ActiveLayers, Entry
from geoai_qgis.plugin.layers.results import add_output, add_results, open_output, remove_results, result_layer
from geoai_qgis.plugin.layers.selecting import select_in_source
from geoai_qgis.plugin.layers.snapshot import Snapshot, source_layer_id

__all__ = [
    "ActiveLayers",
    "Entry",
    "Snapshot",
    "add_output",
    "add_results",
    "apply_actions",
    "open_output",
    "remove_results",
    "result_layer",
    "select_in_source",
    "source_layer_id",
]
