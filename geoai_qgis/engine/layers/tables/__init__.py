"""Tables as people save them: delimited text and Excel workbooks. Whatever was guessed or left out is said."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyproj.exceptions import CRSError

from geoai_qgis.engine.layers.frames import to_frame
from geoai_qgis.engine.layers.tables import delimited, workbooks
from geoai_qgis.engine.layers.tables.layout import find_table
from geoai_qgis.engine.layers.tables.places import located
from geoai_qgis.engine.layers.tables.sheet import Notes
from geoai_qgis.engine.layers.tables.values import typed_columns
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

_WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (".csv", ".tsv", ".txt", ".xls", *_WORKBOOKS)


def sheets(path: Path) -> list[str]:
    """The names of the tables in a file. A text file's one table has none."""
    return workbooks.sheets(path) if _is_workbook(path) else [""]


def read(
    path: Path,
    *,
    layer: str = "",
    encoding: str = "",
    sep: str = "",
    decimal: str = "",
    dayfirst: bool | None = None,
    crs: Any = None,
    **others: Any,
) -> tuple[pd.DataFrame, list[Finding]]:
    """Each option settles something that is otherwise worked out from the file."""
    notes = Notes(path.name)
    if others:
        names = "layer, encoding, sep, decimal, dayfirst, crs"
        raise notes.error(tr("There is no option {name}. The options are: {names}.", name=min(others), names=names))
    if len(sep) > 1 or decimal not in ("", ".", ","):
        raise notes.error(tr("sep= takes one character, and decimal= a point or a comma."))
    try:
        sheet = workbooks.read(path, layer) if _is_workbook(path) else delimited.read(path, encoding, sep, notes)
    except OSError as error:
        raise GeoAIError(tr("{file} cannot be read: {reason}", file=path.name, reason=error.strerror)) from error
    table = find_table(sheet, notes)
    frame = to_frame(pa.table(typed_columns(table, sheet.decimal, decimal, dayfirst, notes)))
    projection = path.with_suffix(".prj")
    if crs is None and projection.is_file():
        crs = projection.read_text(encoding="utf-8-sig", errors="replace").strip() or None
    try:
        return located(frame, table.lines, crs, notes), notes.findings
    except CRSError:
        message = tr("Its CRS is not known. Correct its .prj file or SRID, or give one such as EPSG:4326 with crs=.")
        raise notes.error(message) from None


def _is_workbook(path: Path) -> bool:
    if path.suffix.lower() == ".xls":
        raise GeoAIError(tr("{file} is in Excel's old format. Save it as .xlsx or .csv.", file=path.name))
    return path.suffix.lower() in _WORKBOOKS
