"""The cells of an Excel workbook."""

from __future__ import annotations

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from geoai_qgis.engine.layers.tables.sheet import Sheet, plain_text
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


@contextmanager
def _opened(path: Path, *, formulas: bool = False) -> Iterator[Any]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and validation, which are not read
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=not formulas)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # some programs declare fewer rows than they write
                yield book
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        message = tr("{file} is not a readable workbook. It may be damaged or have a password.", file=path.name)
        raise GeoAIError(message) from error


def sheets(path: Path) -> list[str]:
    """The visible sheets that hold a table, and not just a few lines of notes."""
    with _opened(path) as book:
        shapes = {
            sheet.title: [sum(v is not None for v in row) for row in islice(sheet.iter_rows(values_only=True), 100)]
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        }
    tables = [name for name, widths in shapes.items() if sum(width > 1 for width in widths) > 1]
    names = tables or [name for name, widths in shapes.items() if any(widths)]
    if not names:
        raise GeoAIError(tr("{file} holds no vector layer or table.", file=path.name))
    return names


def read(path: Path, name: str) -> Sheet:
    names = [name] if name else sheets(path)
    with _opened(path) as book:
        if len(names) > 1 or names[0] not in book.sheetnames:
            listed = ", ".join(book.sheetnames)
            raise GeoAIError(tr("{file} has the sheets {names}. Choose one with layer=.", file=path.name, names=listed))
        rows, unvalued = [], set()
        for row in book[names[0]].iter_rows():
            rows.append([_text(cell) for cell in row])
            unvalued |= {cell.coordinate for cell in row if cell.value is None and _may_be_formula(cell)}
    if unvalued:
        _refuse_uncalculated(path, names[0], unvalued)
    return Sheet(rows, list(range(1, len(rows) + 1)), ".")


def _may_be_formula(cell: Any) -> bool:
    return hasattr(cell, "coordinate") and cell.data_type == "n"


def _refuse_uncalculated(path: Path, name: str, unvalued: set[str]) -> None:
    with _opened(path, formulas=True) as book:
        for cell in (cell for row in book[name].iter_rows() for cell in row):
            if cell.data_type == "f" and cell.coordinate in unvalued:
                message = tr(
                    "{file}: the formula in {cell} has no saved value. Open the workbook and save it again.",
                    file=path.name,
                    cell=cell.coordinate,
                )
                raise GeoAIError(message)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)  # a workbook has only one kind of number
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # a code that shows its leading zeros
    return plain_text(str(value)).strip()
