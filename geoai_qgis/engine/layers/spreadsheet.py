"""Writing a table as CSV in which a spreadsheet finds no formula."""

from __future__ import annotations

import codecs
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from geoai_qgis.engine.layers.columns import is_text

_FORMULA = r"^([\t\r\n]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?$|^-$"


def write_csv(table: pa.Table, path: Path) -> None:
    names = _defused(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    safe = pa.table([_cells(column) for column in table.columns], names=names)
    with path.open("wb") as file:
        if not all(map(_is_ascii, [pa.array(names, pa.string()), *safe.columns])):
            file.write(codecs.BOM_UTF8)  # without it, Excel reads the file in a legacy encoding
        pyarrow.csv.write_csv(safe, file)


def _cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        column = pa.chunked_array([[None if v is None else v.hex() for v in column.to_pylist()]], pa.string())
    if is_text(column.type) or isinstance(column.type, pa.JsonType):
        return _defused(column.cast(pa.string()))
    return column


def _defused(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe before a cell makes a spreadsheet take it as text."""
    risky = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def _is_ascii(column: pa.Array | pa.ChunkedArray) -> bool:
    return not is_text(column.type) or pc.all(pc.string_is_ascii(column), min_count=0).as_py()
