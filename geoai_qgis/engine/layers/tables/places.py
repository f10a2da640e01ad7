"""Geometry in a table: a column of WKT, or columns of latitude and longitude."""

from __future__ import annotations

import re
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoai_qgis.engine.layers.columns import engine_name
from geoai_qgis.engine.layers.tables.sheet import Notes
from geoai_qgis.protocol.text import tr, trn

_LATITUDE = re.compile(r"(decimal ?)?(lat|latitude|latitud|breitengrad|纬度|緯度)( (dd|deg|degrees|wgs ?84))?")
_LONGITUDE = re.compile(
    r"(decimal ?)?(lon|long|lng|longitude|longitud|längengrad|经度|経度)( (dd|deg|degrees|wgs ?84))?"
)
_WKT = re.compile(r"(?i)(SRID=\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*(Z|M|ZM)?\s*(\(|EMPTY)")
_DEGREES = "EPSG:4326"


def located(frame: pd.DataFrame, lines: list[int], crs: Any, notes: Notes) -> pd.DataFrame:
    """A GeoDataFrame if the table says where its rows are, and else the table as it is."""
    for name, column in frame.items():
        first = column.first_valid_index()
        if first is not None and isinstance(column[first], str) and _WKT.match(column[first]):
            shapes, crs = _from_wkt(column, lines, crs, notes)
            return _with_geometry(frame.drop(columns=name), shapes, crs)
    latitude, longitude = _named(frame, _LATITUDE), _named(frame, _LONGITUDE)
    if latitude is None or longitude is None:
        return frame
    y, x = (_degrees(frame[name], limit, lines, crs, notes) for name, limit in ((latitude, 90), (longitude, 360)))
    if x is None or y is None:
        notes.add("no_points", tr("The coordinates are not decimal degrees, so the file was read as a plain table."))
        return frame
    known = np.isfinite(x) & np.isfinite(y)
    if not known.all():
        notes.add(
            "no_coordinates",
            trn(
                "{count} row has no coordinates, and so no geometry.",
                "{count} rows have no coordinates, and so no geometry.",
                (~known).sum(),
            ),
        )
    shapes = shapely.points(x, y)
    shapes[~known] = None
    return _with_geometry(frame, shapes, crs or _DEGREES)


def _with_geometry(frame: pd.DataFrame, shapes: np.ndarray, crs: Any) -> gpd.GeoDataFrame:
    return gpd.GeoDataFrame(frame.rename(columns=engine_name), geometry=gpd.array.from_shapely(shapes, crs=crs))


def _named(frame: pd.DataFrame, pattern: re.Pattern[str]) -> str | None:
    names = [name for name in frame.columns if pattern.fullmatch(re.sub(r"[\W_]+", " ", name.lower()).strip())]
    return names[0] if len(names) == 1 else None


def _degrees(column: pd.Series, limit: int, lines: list[int], crs: Any, notes: Notes) -> np.ndarray | None:
    if not pd.api.types.is_numeric_dtype(column) and column.notna().any():
        return None
    values = column.astype("Float64").to_numpy(float, na_value=np.nan)
    if crs is None and (beyond := np.flatnonzero(np.abs(values) > limit)).size:
        message = tr(
            "{value} in line {line} is out of range for {field}. Are the columns swapped, or not in degrees?",
            value=column.iloc[beyond[0]],
            line=lines[beyond[0]],
            field=column.name,
        )
        raise notes.error(message)
    return values


def _from_wkt(column: pd.Series, lines: list[int], crs: Any, notes: Notes) -> tuple[np.ndarray, Any]:
    codes = column.str.extract(r"(?i)^SRID=(\d+);", expand=False).dropna().unique()
    if len(codes) > 1:
        raise notes.error(tr("{field} has geometries in several CRSs. Save them in one.", field=column.name))
    texts = column.str.replace(r"(?i)^SRID=\d+;", "", regex=True).to_numpy(object, na_value=None)
    shapes = shapely.from_wkt(texts, on_invalid="ignore")
    if (broken := np.flatnonzero(shapely.is_missing(shapes) & column.notna().to_numpy())).size:
        message = tr(
            "The geometry in line {line} is not valid WKT. A spreadsheet may have cut it short.", line=lines[broken[0]]
        )
        raise notes.error(message)
    if crs is None and len(codes) and int(codes[0]):  # PostGIS writes 0 for none
        crs = f"EPSG:{codes[0]}"
    if crs is None and (np.abs(shapely.get_coordinates(shapes)) <= (180, 90)).all():
        crs = _DEGREES
        notes.add("crs_assumed", tr("The file names no CRS. Its coordinates were taken as longitude and latitude."))
    return shapes, crs
