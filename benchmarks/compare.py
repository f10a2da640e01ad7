"""Whether the contenders gave the same result: rows, fields, each feature's area and bounds, and a sound index."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from benchmarks.workloads import WORKLOADS, result_file

_MILLIMETRE = 1e-3


def differences(cases: list[tuple[str, int]], folder: str) -> list[str]:
    found = []
    for name, size in cases:
        fields = WORKLOADS[name].fields
        paths = {who: result_file(Path(folder), who, name, size) for who in ("geoai", "native", "plain")}
        results = {who: _outline(path, fields) for who, path in paths.items() if path.exists()}
        for who, result in results.items():
            if fault := _difference(results["geoai"], result) or _index_fault(paths[who], len(result)):
                found.append(f"{name} at {size:,}, {who}: {fault}")
    return found


def _outline(path: Path, fields: tuple[str, ...]) -> pd.DataFrame:
    layer = gpd.read_file(path, columns=list(fields), use_arrow=True).sort_values(fields[0], ignore_index=True)
    return pd.concat([layer[list(fields)], layer.bounds], axis=1).assign(area=shapely.area(layer.geometry.array))


def _difference(ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    if len(ours) != len(theirs) or ours.empty:
        return f"{len(theirs)} rows against GeoAI's {len(ours)}"
    for name, column in ours.items():
        numeric = pd.api.types.is_numeric_dtype(column)
        same = np.isclose(column, theirs[name], rtol=0, atol=_MILLIMETRE) if numeric else column == theirs[name]
        if not same.all():
            return f"{name} differs in {(~same).sum()} rows"
    return ""


def _index_fault(path: Path, rows: int) -> str:
    with closing(sqlite3.connect(path)) as database:
        table, column = database.execute("SELECT table_name, column_name FROM gpkg_geometry_columns").fetchone()
        [indexed] = database.execute(f'SELECT count(*) FROM "rtree_{table}_{column}_rowid"').fetchone()
    return "" if indexed == rows else f"the spatial index holds {indexed} of {rows} rows"
