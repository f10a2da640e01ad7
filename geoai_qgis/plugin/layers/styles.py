"""Symbols, classes and labels that can be read on any basemap."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any, Optional

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsClassificationPrettyBreaks,
    QgsClassificationQuantile,
    QgsExpression,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVariantUtils,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QLocale
from qgis.PyQt.QtGui import QColor

from geoai_qgis.plugin.layers.outline import quick_count
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

#: Okabe and Ito's colours, which stay apart for colour-blind readers. Yellow is left to QGIS's selection.
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_OTHERS = "#b0b0b0"
_NO_VALUE = -1e30
_MOST_CATEGORIES = 40
#: Classes come from this many features at most, since they are read on the main thread.
_MOST_READ = 4000
_RUN = 7  # neighbouring features share a page of their file, so a sample is read in runs


def style_result(layer: QgsVectorLayer, number: int) -> None:
    if layer.isSpatial():
        layer.setRenderer(QgsSingleSymbolRenderer(_symbol(layer, _colour(number % len(_COLOURS)), opacity=0.4)))


def colour_categories(layer: QgsVectorLayer, field: str) -> None:
    values, complete = _values(layer, field)
    by_text = {str(value): value for value in values if value is not None}
    commonest = Counter(str(value) for value in values if value is not None).most_common(_MOST_CATEGORIES)
    shown = sorted((by_text[text] for text, _ in commonest), key=lambda value: (_number(value) or 0, str(value)))
    formatter = layer.fields().field(field)
    categories = [
        QgsRendererCategory(value, _symbol(layer, _colour(number)), formatter.displayString(value))
        for number, value in enumerate(shown)
    ]
    if not complete or None in values or len(shown) < len(by_text):
        categories.append(QgsRendererCategory(None, _symbol(layer, QColor(_OTHERS)), tr("Other values")))
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))


def colour_graduated(layer: QgsVectorLayer, field: str, classes: int) -> None:
    values, complete = _values(layer, field)
    numbers = [number for value in values if (number := _number(value)) is not None]
    if not numbers:
        return  # a graduated style would draw nothing at all
    bounds = _bounds(numbers, classes)
    ramp = QgsGradientColorRamp(QColor("#fee8c8"), QColor("#7f0000"), False, [QgsGradientStop(0.5, QColor("#fc8d59"))])
    ranges = []
    for number, (low, high) in enumerate(bounds):
        label = _text(low) if low == high else f"{_text(low)} – {_text(high)}"
        if not complete and number == 0:
            low, label = _NO_VALUE / 2, f"≤ {_text(high)}"
        if not complete and number == len(bounds) - 1:
            high, label = -_NO_VALUE, f"> {_text(low)}" if number else tr("All values")
        symbol = _symbol(layer, ramp.color((number + 0.5) / len(bounds)))
        ranges.append(QgsRendererRange(low, high, symbol, label))
    attribute = field
    if len(numbers) < len(values) or not complete:
        # A graduated style does not draw NULL, so those features get a class of their own below the others.
        attribute = f"coalesce({QgsExpression.quotedColumnRef(field)}, {_NO_VALUE!r})"
        ranges.insert(
            0, QgsRendererRange(_NO_VALUE * 2, _NO_VALUE / 2, _symbol(layer, QColor(_OTHERS)), tr("No value"))
        )
    renderer = QgsGraduatedSymbolRenderer(attribute, ranges)
    renderer.setSourceColorRamp(ramp)
    renderer.setSourceSymbol(_symbol(layer, _colour(0)))
    layer.setRenderer(renderer)


def label(layer: QgsVectorLayer, field: str) -> None:
    _index(layer, field)
    halo = QgsTextBufferSettings()
    halo.setEnabled(True)
    halo.setColor(QColor("white"))
    text = QgsTextFormat()
    text.setSize(9)
    text.setBuffer(halo)
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    settings.setFormat(text)
    if layer.geometryType() == Qgis.GeometryType.Line:
        settings.placement = Qgis.LabelPlacement.Curved
    elif layer.geometryType() == Qgis.GeometryType.Point:
        settings.dist = 1.5
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def _bounds(numbers: list[float], classes: int) -> list[tuple[float, float]]:
    """Quantiles, or round steps where so many values are equal that quantiles would give one class."""
    edges: list[float] = []
    for method in (QgsClassificationQuantile(), QgsClassificationPrettyBreaks()):
        edges = sorted({found.upperBound() for found in method.classes(numbers, classes)} | {max(numbers)})
        if len(edges) > 2:
            break
    return list(zip([min(numbers), *edges], edges))


def _index(layer: QgsVectorLayer, field: str) -> int:
    index = int(layer.fields().indexOf(field))
    if index < 0:
        raise GeoAIError(tr("{layer} no longer has the field {field}.", layer=layer.name(), field=field))
    return index


def _values(layer: QgsVectorLayer, field: str) -> tuple[list[Any], bool]:
    """A field's values, and whether they are those of every feature."""
    index, count = _index(layer, field), quick_count(layer)
    request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry).setSubsetOfAttributes([index])
    features = []
    if count > _MOST_READ:
        # Ids usually count up from one. Spread over them, the sample is fair to a sorted layer.
        starts = range(1, count, 2 * _RUN * count // _MOST_READ + 1)
        spread = QgsFeatureRequest(request).setFilterFids([start + n for start in starts for n in range(_RUN)])
        features = list(layer.getFeatures(spread))
    complete = count <= _MOST_READ
    if len(features) < _MOST_READ // 10:
        features = list(layer.getFeatures(request.setLimit(_MOST_READ + 1)))
        complete = len(features) <= _MOST_READ
    values = (feature.attribute(index) for feature in features)
    return [None if QgsVariantUtils.isNull(value) else value for value in values], complete


def _number(value: Any) -> Optional[float]:
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


def _text(number: float) -> str:
    decimals = 0 if number == int(number) or abs(number) >= 100 else 2 - math.floor(math.log10(abs(number)))
    return str(QLocale().toString(float(number), "f", min(decimals, 10)))


def _colour(number: int) -> QColor:
    if number < len(_COLOURS):
        return QColor(_COLOURS[number])
    return QColor.fromHsvF(number * 0.381966 % 1, 0.45 + 0.2 * (number % 3), 0.9 - 0.2 * (number % 2))


def _symbol(layer: QgsVectorLayer, colour: QColor, opacity: float = 0.85) -> QgsSymbol:
    if layer.geometryType() == Qgis.GeometryType.Point:
        return QgsMarkerSymbol.createSimple(
            {"color": colour.name(), "size": "3", "outline_color": "white", "outline_width": "0.3"}
        )
    if layer.geometryType() == Qgis.GeometryType.Line:
        return QgsLineSymbol.createSimple({"color": colour.name(), "width": "0.8", "capstyle": "round"})
    fill = f"{colour.red()},{colour.green()},{colour.blue()},{round(255 * opacity)}"
    return QgsFillSymbol.createSimple(
        {"color": fill, "outline_color": colour.darker(140).name(), "outline_width": "0.35"}
    )
