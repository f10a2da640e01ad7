"""Run calls of operations on a folder of GeoPackages, in the engine's Python: `python -m ... FOLDER < calls.json`.

Each result becomes `ours_NAME.gpkg` there, and the catalogue's operations and file formats `catalogue.json`.
"""

import json
import os
import sys
from pathlib import Path

import pandas as pd
import pyogrio
from matplotlib.figure import Figure

from geoai_qgis import operations
from geoai_qgis.engine.layers import from_files
from geoai_qgis.engine.plans.catalogue import built_in
from geoai_qgis.operations.files import FILE_FORMATS
from geoai_qgis.protocol.host import Host


def as_rows(result):
    """Of a chart, the bars as they are drawn."""
    if isinstance(result, Figure):
        [axes] = result.axes
        labels = {label.get_position()[1]: label.get_text() for label in axes.get_yticklabels()}
        bars = [(labels.get(round(bar.get_center()[1])), *bar.get_bbox().bounds) for bar in axes.patches]
        return pd.DataFrame(bars, columns=["label", "left", "bottom", "width", "height"])
    return result if isinstance(result, pd.DataFrame) else pd.DataFrame({"value": [result]})


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    layers = {layer.name: layer.frame(Host()) for layer in from_files(folder.glob("*.gpkg"))}
    os.chdir(folder)  # where exports go
    for name, (op, inputs, keywords) in json.load(sys.stdin).items():
        result = getattr(operations, op)(*(layers[layer] for layer in inputs), **keywords)
        pyogrio.write_dataframe(as_rows(result), f"ours_{name}.gpkg")
    Path("catalogue.json").write_text(json.dumps({"operations": list(built_in()), "formats": FILE_FORMATS}))
