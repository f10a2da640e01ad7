"""Steps that act on the map. They have no code: the plugin carries them out from the validated plan."""

from __future__ import annotations

from geoai_qgis.operations.definition import LAYER, NUMERIC, Operation, Parameter
from geoai_qgis.operations.shapes import unchanged
from geoai_qgis.protocol.text import mark

MAP_ACTIONS = (
    Operation(
        "highlight", "Highlight these features in their existing layer.", mark("Highlight {layer} on the map"),
        (LAYER,), "Highlight the vacant lots", unchanged,
    ),
    Operation(
        "zoom", "Zoom the map to these features.", mark("Zoom to {layer}"),
        (LAYER,), "Take me to the harbour", unchanged,
    ),
    Operation(
        "color_categories", "Give each value of a field its own colour.", mark("Colour {layer} by {field}"),
        (LAYER, Parameter("field", "field")), "Colour the parcels by land use", unchanged,
    ),
    Operation(
        "color_graduated", "Shade by a numeric field.", mark("Shade {layer} by {field} in {classes} classes"),
        (LAYER, Parameter("field", "field", types=NUMERIC), Parameter("classes", "integer", required=False, default=5)),
        "A choropleth of median income", unchanged,
    ),
    Operation(
        "label", "Label the features with a field.", mark("Label {layer} with {field}"),
        (LAYER, Parameter("field", "field")), "Show the station names on the map", unchanged,
    ),
)  # fmt: skip
