"""The cells of a text file, whatever its encoding and separator."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import charset_normalizer

from geoai_qgis.engine.layers.tables.sheet import Notes, Sheet, plain_text
from geoai_qgis.protocol.text import tr

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_SCRIPTS = ["cp1251", "gbk", "cp932", "cp949", "cp950", "cp1253", "cp1255", "cp1256", "cp874"]
#: In order of preference: a comma may also be a decimal mark, and the others are seldom there by chance.
_SEPARATORS = "\t;,|"
_SNIFFED = 200

csv.field_size_limit(max(csv.field_size_limit(), 2**30))  # a detailed polygon's WKT passes the default


def read(path: Path, encoding: str, separator: str, notes: Notes) -> Sheet:
    text = plain_text(_decode(path.read_bytes(), encoding, notes))
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = separator or hint[1], text[hint.end() :]
    separator = separator or _separator(text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, lines, line = [], [], 1
    for row in reader:
        rows.append([cell.strip() for cell in row])
        lines.append(line)
        line = reader.line_num + 1
    # An unclosed quote swallows the rest of the file into one cell.
    if rows and rows[-1] and reader.line_num > lines[-1] and text.count('"') % 2:
        raise notes.error(tr("A quotation mark in line {line} is never closed. Close or remove it.", line=lines[-1]))
    return Sheet(rows, lines, {",": ".", ";": ","}.get(separator, ""), ragged_is_error=True)


def _decode(data: bytes, encoding: str, notes: Notes) -> str:
    encoding = encoding or next((name for mark, name in _MARKS if data.startswith(mark)), "")
    start = data[:2000]
    if not encoding and start.count(0) > len(start) // 4:
        encoding = "utf-16-be" if start[::2].count(0) > start[1::2].count(0) else "utf-16-le"
    if not encoding and start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise notes.error(tr("This is a workbook, not text. Save it as .xlsx or .csv."))
    try:
        return data.decode(encoding or "utf-8")
    except (UnicodeError, LookupError):
        if encoding:
            raise notes.error(tr("The text is not in {encoding}. Save it as UTF-8.", encoding=encoding)) from None
    encoding = _legacy_encoding(data)
    message = tr(
        "The text is not UTF-8 and was read as {encoding}. If letters look wrong, save it as UTF-8.",
        encoding=encoding.upper(),
    )
    notes.add("encoding_guessed", message)
    return data.decode(encoding, errors="replace")


def _legacy_encoding(data: bytes) -> str:
    """Western text has an accent here and there; in other scripts whole words are outside ASCII."""
    runs = re.findall(rb"[\x80-\xff]+", data[:1_000_000])
    if sum(len(run) for run in runs if len(run) > 2) * 3 > sum(map(len, runs)):
        words = b" ".join(re.findall(rb"(?:[\x80-\xff][\x40-\x7e]?)+", data[:1_000_000])[:5000])
        if best := charset_normalizer.from_bytes(words, cp_isolation=_OTHER_SCRIPTS, threshold=1).best():
            return best.encoding
    return "cp1252"


def _separator(text: str) -> str:
    """The one that splits the most rows, the header among them, into the same number of cells."""

    def agreement(separator: str) -> int:
        reader = csv.reader(io.StringIO(text[:1_000_000], newline=""), delimiter=separator, skipinitialspace=True)
        rows = [row for row in islice(reader, _SNIFFED) if any(row)]
        width, count = max(Counter(len(row) for row in rows).items(), key=lambda item: item[::-1], default=(1, 0))
        if width == 1:
            return 0
        # One column of decimal commas splits evenly too, but not its heading.
        first = next(row for row in rows if len(row) == width)
        return 0 if len(rows[0]) == 1 and width == 2 and first[1].isdigit() else count

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else "\t"
