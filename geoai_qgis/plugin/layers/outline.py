"""What QGIS knows about a layer without reading its features, in the protocol's terms."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Optional

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsExpression,
    QgsFeatureRequest,
    QgsFields,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Field, FieldType, Geometry, Source
from geoai_qgis.protocol.text import tr

#: By the numbers that QVariant.Type (QGIS 3.34) and QMetaType.Type (later) share.
_TYPES: dict[int, FieldType] = {
    1: "boolean", 2: "integer", 3: "integer", 4: "integer", 5: "integer", 6: "decimal",
    7: "text", 10: "text", 14: "date", 15: "time", 16: "datetime",
}  # fmt: skip
_KINDS: dict[Qgis.GeometryType, Geometry] = {
    Qgis.GeometryType.Point: "point",
    Qgis.GeometryType.Line: "line",
    Qgis.GeometryType.Polygon: "polygon",
    Qgis.GeometryType.Null: "none",
}
#: Formats in which every version of GDAL finds the same rows with the same ids.
_DIRECT = (".gpkg", ".shp", ".geojson", ".fgb")


def fields_of(fields: QgsFields, hidden: Collection[str] = ()) -> tuple[Field, ...]:
    return tuple(
        Field(
            field.name(),
            _TYPES.get(int(getattr(field.type(), "value", field.type())), "other"),
            field.alias(),
            field.comment(),
            field.name() in hidden,
        )
        for field in fields
    )


def geometry_of(wkb_type: Qgis.WkbType) -> Geometry:
    return _KINDS.get(QgsWkbTypes.geometryType(wkb_type), "mixed")


def crs_text(crs: QgsCoordinateReferenceSystem) -> str:
    if not crs.isValid():
        return ""
    if crs.authid().startswith(("EPSG:", "ESRI:", "OGC:", "IGNF:")):
        return str(crs.authid())
    return str(crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED))


def file_of(layer: QgsVectorLayer) -> str:
    """The file on this machine that the layer comes from, if any."""
    path = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path")
    return str(Path(path).absolute()) if path and os.path.exists(path) else ""


def virtual_fields(layer: QgsVectorLayer) -> list[str]:
    return [expression for index in layer.attributeList() if (expression := _expression(layer, index))]


def _expression(layer: QgsVectorLayer, index: int) -> str:
    is_virtual = layer.fields().fieldOrigin(index) == QgsFields.FieldOrigin.OriginExpression
    return str(layer.expressionField(index)) if is_virtual else ""


def direct_source(layer: QgsVectorLayer) -> Optional[Source]:
    """The layer's file, if reading it gives exactly what QGIS shows."""
    if layer.providerType() != "ogr" or layer.vectorJoins() or virtual_fields(layer):
        return None
    provider = layer.dataProvider()
    if layer.isModified() or (layer.isEditable() and provider.transaction()):
        return None
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    path = Path(file_of(layer))
    others = [value for key, value in parts.items() if key not in ("path", "layerName", "databaseName", "subset")]
    if path.suffix.lower() not in _DIRECT or any(others):
        return None
    where = layer.subsetString().strip()
    if where and (path.suffix.lower() != ".gpkg" or re.search(r"(?i)\bselect\b", where)):
        return None  # a whole query has fields and ids of its own
    encoding = provider.encoding() if path.suffix.lower() == ".shp" else ""
    return None if encoding == "System" else Source(str(path), parts.get("layerName") or "", encoding, where)


def quick_count(layer: QgsVectorLayer) -> int:
    """-1 where counting might hold up the main thread, or be a guess, as it is for a large filtered GeoPackage."""
    quick = layer.providerType() in ("ogr", "memory", "delimitedtext") and not layer.subsetString()
    return max(int(layer.featureCount()), -1) if quick else -1


def check_filter(expression: str, layer: QgsVectorLayer) -> None:
    """A filter that names a missing field would match nothing, and say nothing."""
    parsed = QgsExpression(expression)
    if parsed.hasParserError() or not expression.strip():
        raise GeoAIError(tr("The filter cannot be read: {reason}", reason=parsed.parserErrorString().strip()))
    for name in sorted(parsed.referencedColumns() - {QgsFeatureRequest.ALL_ATTRIBUTES}):
        if layer.fields().lookupField(name) < 0:
            message = tr("The filter on {layer} names {field}, which it lacks.", layer=layer.name(), field=name)
            raise GeoAIError(message)
