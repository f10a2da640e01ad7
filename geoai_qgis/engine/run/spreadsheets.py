"""Exported tables, rewritten so that a spreadsheet takes none of their text for a formula."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path

# A cell begins a line or follows a separator; which separator counts is up to the spreadsheet that opens the file.
_CELL = re.compile(rb'"(?:[^"]|"")*+"|[^,;\t\r\n]+')
_FORMULA = re.compile(rb"\s*[=+@-]")
_NUMBER = re.compile(rb"\s*[+-]?(\d*([.,]\d*)?([eE][+-]?\d+)?|inf)\s*")
_BOM = b"\xef\xbb\xbf"
_ACTIVE_PART = re.compile(r"externalLink|vbaProject|connections|embeddings|activeX", re.IGNORECASE)
_MOST_UNPACKED_BYTES = 2 << 30


def defuse_csv(path: Path) -> bool:
    """Put an apostrophe before text that starts like a formula. Every other byte stays."""
    content = path.read_bytes()
    bom = _BOM if content.startswith(_BOM) else b""
    header = content.partition(b"\n")[0]
    separator = max(b",;\t", key=header.count)
    path.write_bytes(bom + _CELL.sub(lambda cell: _as_text(cell, separator), content[len(bom) :]))
    return True


def _as_text(cell: re.Match[bytes], separator: int) -> bytes:
    inside_a_value = cell.start() and cell.string[cell.start() - 1] not in (separator, *b"\r\n")
    if inside_a_value and not cell[0].startswith(b"="):  # "a; -b" is common, and must stay as it is
        return cell[0]
    quote = b'"' if cell[0].startswith(b'"') else b""
    text = cell[0][len(quote) :]
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text.removesuffix(quote)):
        return quote + b"'" + text
    return cell[0]


def defuse_workbook(path: Path) -> bool:
    """pandas stores text that starts with = as a formula. False for a workbook with links or macros."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > _MOST_UNPACKED_BYTES:
            return False
        if "xl/workbook.xml" not in archive.namelist() or any(_ACTIVE_PART.search(part.filename) for part in parts):
            return False
        if not any(re.search(rb"<(\w+:)?f[\s>]", archive.read(part)) for part in parts):
            return True
    import openpyxl

    try:
        workbook = openpyxl.load_workbook(path, keep_links=False)
    except Exception:  # a damaged workbook fails in too many ways to list
        return False
    for sheet in workbook:
        for row in sheet.iter_rows():
            for cell in row:
                if cell.data_type == "f":
                    cell.value = str(cell.value)
                    cell.data_type = "s"
    workbook.save(path)
    return True
