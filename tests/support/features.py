"""Making QGIS layers for tests, and reading them back as plain values. It needs QGIS's Python."""

from qgis.core import (
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsGeometry,
    QgsVariantUtils,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime


def memory_layer(kind, fields, rows, name="places", crs="EPSG:32611"):
    """`fields` is like "name:string size:long"; a row is its values and then, unless the kind is None, its WKT."""
    layer = QgsVectorLayer(f"{kind}?crs={crs}" + "".join(f"&field={f}" for f in fields.split()), name, "memory")
    add_rows(layer.dataProvider(), layer, rows)
    return layer


def add_rows(sink, layer, rows):
    features = []
    for row in rows:
        feature = QgsFeature(layer.fields())
        feature.setAttributes(list(row[: len(layer.fields())]))
        if layer.isSpatial() and row[-1]:
            feature.setGeometry(QgsGeometry.fromWkt(row[-1]))
        features.append(feature)
    sink.addFeatures(features)


def saved(layer, path, encoding="UTF-8", options=()):
    settings = QgsVectorFileWriter.SaveVectorOptions()
    settings.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    settings.fileEncoding, settings.layerOptions = encoding, list(options)
    error = QgsVectorFileWriter.writeAsVectorFormatV3(layer, str(path), QgsCoordinateTransformContext(), settings)
    assert not error[0], error
    return QgsVectorLayer(str(path), layer.name(), "ogr")


def plain(value):
    if isinstance(value, QByteArray):
        return None if value.isNull() else value.data()
    if QgsVariantUtils.isNull(value) and value != "":
        return None
    if isinstance(value, (QDateTime, QTime)):
        return value.toString(Qt.DateFormat.ISODateWithMs)
    if isinstance(value, QDate):
        return value.toString(Qt.DateFormat.ISODate)
    return value


def column(layer, name):
    index = layer.fields().names().index(name)
    return [plain(feature.attributes()[index]) for feature in layer.getFeatures()]


def shapes(layer):
    return [feature.geometry().asWkt() or None for feature in layer.getFeatures()]
