"""GeoPandas's readers, giving a `GeoDataFrameAI`."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import geopandas as gpd

from geoai_qgis.engine.frame.frame import GeoDataFrameAI
from geoai_qgis.engine.layers import read_table


def read_file(
    path: Any,
    description: str | None = None,
    *,
    name: str | None = None,
    hidden_fields: Iterable[str] = (),
    **options: Any,
) -> GeoDataFrameAI:
    """Read a vector file, or a table as people save it. The frame is named by the file's stem."""
    data = read_table(path, **options) if isinstance(path, str | PathLike) else gpd.read_file(path, **options)
    layer = options.get("layer")
    name = name or (layer if isinstance(layer, str) else _stem(path))
    return GeoDataFrameAI(data, description, name=name, hidden_fields=hidden_fields)


def read_parquet(
    path: Any,
    description: str | None = None,
    *,
    name: str | None = None,
    hidden_fields: Iterable[str] = (),
    **options: Any,
) -> GeoDataFrameAI:
    data = gpd.read_parquet(path, **options)
    return GeoDataFrameAI(data, description, name=name or _stem(path), hidden_fields=hidden_fields)


def read_postgis(
    sql: Any,
    con: Any,
    *args: Any,
    description: str | None = None,
    name: str | None = None,
    hidden_fields: Iterable[str] = (),
    **options: Any,
) -> GeoDataFrameAI:
    """As `geopandas.read_postgis`. Neither the query nor the connection is kept."""
    return GeoDataFrameAI(
        gpd.read_postgis(sql, con, *args, **options), description, name=name, hidden_fields=hidden_fields
    )


def _stem(path: Any) -> str | None:
    """An address may hold a token, and a connection string a password, so only a file lends its name."""
    return Path(path).stem if isinstance(path, str | PathLike) and Path(path).expanduser().exists() else None
