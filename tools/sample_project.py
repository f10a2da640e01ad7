"""The project that the demonstration and the screenshots open: the sample town, or a folder of the user's."""

from __future__ import annotations

import subprocess
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsProject,
    QgsProviderRegistry,
    QgsProviderSublayerDetails,
    QgsRendererCategory,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas

from tools.desktop import run_in_engine

TOWN_REQUEST = "Select elementary schools within 200 metres of arterial roads"

_STYLES = {
    "districts": {"color": "#f4f1e8", "outline_color": "#b9b2a0"},
    "flood_zones": {"color": "120,170,220,60", "outline_style": "no"},
    "parks": {"color": "#c5e0b4", "outline_style": "no"},
    "buildings": {"color": "#d5cec2", "outline_style": "no"},
    "rivers": {"color": "#7fb0dc", "width": "1.2"},
    "bus_stops": {"color": "#8d99a6", "size": "1.4", "name": "square", "outline_style": "no"},
    "schools": {"color": "#ffffff", "size": "2.6", "outline_color": "#333333"},
}
_ROADS = {"Arterial": ("#d9973b", "0.9"), "Collector": ("#a8a29a", "0.45"), "Local": ("#c4bfb6", "0.2")}


def write_town(folder: Path) -> list[Path]:
    """The paths come in drawing order."""
    code = "import sys, pathlib; from geoai_qgis.engine.sample import write_town; "
    code += "print(*write_town(pathlib.Path(sys.argv[1])), sep='\\n')"
    folder.mkdir(parents=True, exist_ok=True)
    listed = run_in_engine("-c", code, str(folder), stdout=subprocess.PIPE, check=True).stdout
    return [Path(line) for line in listed.splitlines()]


def load_town(paths: list[Path], project: QgsProject, canvas: QgsMapCanvas) -> None:
    world = Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")
    countries = QgsVectorLayer(f"{world}|layername=countries", "countries")
    if countries.isValid():
        countries.renderer().setSymbol(QgsFillSymbol.createSimple({"color": "#fbfaf6", "outline_color": "#999999"}))
        _add(countries, project)
    layers = {path.stem: _town_layer(path) for path in paths}
    for layer in layers.values():
        _add(layer, project)
    _look_at(layers["districts"], project, canvas)


def load_folder(folder: Path, project: QgsProject, canvas: QgsMapCanvas) -> None:
    """Every vector layer and table in it, with points on top."""
    options = QgsProviderSublayerDetails.LayerOptions(project.transformContext())
    found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers
    layers = []
    for path in sorted(folder.iterdir()):
        beside_shapefile = path.suffix.lower() != ".shp" and path.with_suffix(".shp").exists()
        sidecar = beside_shapefile and path.suffix.lower() in (".dbf", ".shx", ".prj", ".xml")
        parts = found(str(path)) if path.is_file() and not sidecar else []
        for part in parts:
            layer = part.toLayer(options)
            layer.setName(path.stem if len(parts) == 1 else part.name())
            layers += [layer] if layer.isValid() else []
    for layer in sorted(layers, key=lambda layer: -int(layer.geometryType())):
        if layer.geometryType() == Qgis.GeometryType.Polygon:
            layer.setOpacity(0.4)  # they are stacked in no telling order
        _add(layer, project)
    if spatial := [layer for layer in layers if layer.isSpatial()]:
        _look_at(spatial[0], project, canvas)


def _town_layer(path: Path) -> QgsVectorLayer:
    layer = QgsVectorLayer(f"{path}|option:AUTODETECT_TYPE=YES" if path.suffix == ".csv" else str(path), path.stem)
    if path.stem == "roads":
        symbols = {name: QgsLineSymbol.createSimple({"color": c, "width": w}) for name, (c, w) in _ROADS.items()}
        categories = [QgsRendererCategory(name, symbol, name) for name, symbol in symbols.items()]
        layer.setRenderer(QgsCategorizedSymbolRenderer("category", categories))
    elif path.stem in _STYLES:
        kind = (QgsMarkerSymbol, QgsLineSymbol, QgsFillSymbol)[int(layer.geometryType())]
        layer.renderer().setSymbol(kind.createSimple(_STYLES[path.stem]))
    return layer


def _add(layer: QgsMapLayer, project: QgsProject) -> None:
    project.addMapLayer(layer, False)
    project.layerTreeRoot().insertLayer(0, layer)


def _look_at(layer: QgsMapLayer, project: QgsProject, canvas: QgsMapCanvas) -> None:
    QgsApplication.processEvents()  # QGIS now takes its CRS and extent from the first layer, which would undo ours
    project.setCrs(layer.crs())
    canvas.setDestinationCrs(layer.crs())
    extent = layer.extent()
    extent.scale(1.08)
    canvas.setExtent(extent)
    canvas.refresh()
    project.setDirty(False)
