"""Run calls of operations on a folder of GeoPackages, in the engine's Python: `python -m ... FOLDER < calls.json`."""

import json
import sys
from pathlib import Path

import pandas as pd
import pyogrio

from geoai_qgis import operations

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    layers = {path.stem: pyogrio.read_dataframe(path) for path in folder.glob("*.gpkg")}
    for name, (op, inputs, keywords) in json.load(sys.stdin).items():
        result = getattr(operations, op)(*(layers[layer] for layer in inputs), **keywords)
        rows = result if isinstance(result, pd.DataFrame) else pd.DataFrame({"value": [result]})
        pyogrio.write_dataframe(rows, folder / f"ours_{name}.gpkg")
