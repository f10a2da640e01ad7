"""The operation that writes a file."""

from __future__ import annotations

import re
from pathlib import Path, PurePosixPath

import pandas as pd
import pyogrio

from geoai_qgis.operations.account import doubt, note
from geoai_qgis.operations.columns import attributes, has_geometry, holds_days, holds_text, with_field
from geoai_qgis.operations.definition import ROWS, Parameter, Shape
from geoai_qgis.operations.projection import LONLAT
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.reshaping import reproject
from geoai_qgis.operations.shapes import Args, Shapes, fresh_names
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import mark, tr

LAYER_FORMATS = (".geojson", ".shp", ".fgb", ".kml")
FILE_FORMATS = (".gpkg", *LAYER_FORMATS, ".csv", ".xlsx")


def export_path(file: str) -> PurePosixPath:
    """`file` as a name within the workspace. One with no ending becomes a GeoPackage."""
    path = PurePosixPath(file.strip().replace("\\", "/"))
    if path.is_absolute() or not path.name or re.search(r'[\x00-\x1f<>:"|?*]|(^|/)[.~]', str(path)):
        raise GeoAIError(tr("A file needs a plain name within the workspace, such as results/sites.gpkg."))
    if path.suffix.lower() not in ("", *FILE_FORMATS):
        raise GeoAIError(tr("Files can be written as {formats}.", formats=", ".join(FILE_FORMATS)))
    return path.with_suffix(path.suffix.lower() or ".gpkg")


def _export_gives(shapes: Shapes, args: Args) -> Shape:
    if shapes["layer"].kind == "table" and export_path(args["file"]).suffix in LAYER_FORMATS:
        raise GeoAIError(tr("A table has no geometry. Write it as .csv, .xlsx or .gpkg."))
    return Shape("file")


@operation(
    ROWS, Parameter("file", "file"),
    summary=f"Write a file in the workspace ({' '.join(FILE_FORMATS)}), only when a file is asked for.",
    says=mark("Export {layer} to {file}"),
    example="Save the stops as stops.geojson",
    gives=_export_gives,
)  # fmt: skip
def export(layer: pd.DataFrame, file: str) -> None:
    path = Path(export_path(file))
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".csv":
        table = (
            with_field(attributes(layer), "WKT", layer.geometry.to_wkt(rounding_precision=-1))
            if has_geometry(layer)
            else layer
        )
        spreadsheet_safe(table).to_csv(path, index=False, encoding="utf-8-sig")
        return
    if path.suffix in (".geojson", ".kml") and layer.crs and not layer.crs.equals(LONLAT, ignore_axis_order=True):
        note("reprojected", tr("{file} is in longitude and latitude, as its format requires.", file=path.name))
        layer = reproject(layer, LONLAT)
    if path.suffix == ".shp":
        check_shapefile_limits(attributes(layer))
    # A field named fid would be taken for the GeoPackage's own key, which must be a unique integer.
    options = {"FID": fresh_names(["fid"], layer.columns)[0]} if path.suffix == ".gpkg" else {}
    if path.suffix == ".fgb":
        options = {"SPATIAL_INDEX": "NO"}  # the index reorders rows and refuses those with no geometry
    rows = attributes(layer) if path.suffix == ".xlsx" else layer
    days = {name: "date32[pyarrow]" for name, values in rows.items() if holds_days(values)}
    if path.suffix == ".kml":  # it would store 64-bit integers as text
        whole = [name for name, values in rows.items() if pd.api.types.is_integer_dtype(values)]
        rows = rows.astype({name: "Int32" for name in whole if not (rows[name].abs() >= 2**31).any()})
    driver = "LIBKML" if path.suffix == ".kml" else None
    # Only through Arrow does a date field stay one. A standalone script has no such field, and may have no Arrow.
    pyogrio.write_dataframe(rows.astype(days), path, driver=driver, layer_options=options, use_arrow=bool(days))


def check_shapefile_limits(table: pd.DataFrame) -> None:
    if any(len(str(name).encode()) > 10 for name in table.columns):
        note("field_renamed", tr("A Shapefile cuts field names to ten letters. A GeoPackage keeps them."))
    for name, values in table.items():
        if holds_text(values) and any(len(text.encode()) > 254 for text in values.dropna().unique()):
            doubt("text_cut", tr("A Shapefile cuts the long texts in {field}. A GeoPackage keeps them.", field=name))


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def defused(texts: pd.Series) -> pd.Series:
        texts = texts.astype("string")
        formula = texts.str.match(r"\s*[=+\-@]|[\t\r]") & ~texts.str.fullmatch(r"[-+]?[\d.]+")
        return texts.mask(formula.fillna(False), "'" + texts)

    safe = pd.DataFrame({name: defused(values) if holds_text(values) else values for name, values in table.items()})
    safe.columns = defused(pd.Series(table.columns)).tolist()
    return safe
