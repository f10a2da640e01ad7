"""Finding the table in a sheet: below its titles, above its totals and footnotes, and without its empty rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest

from geoai_qgis.engine.layers.columns import free_name
from geoai_qgis.engine.layers.tables.sheet import Notes, Sheet, Table
from geoai_qgis.engine.layers.tables.values import NO_VALUE
from geoai_qgis.protocol.text import tr, trn

_NUMBER = re.compile(r"[-+−(]?[$€£]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%]?")
_TOTAL = re.compile(
    r"(?i)(grand |sub-?)?(totals?|totale|totaal|totaux|sum|summe|suma|gesamt|insgesamt|итого|合计|合計)\W*"
)
_RULE = re.compile(r"[-=_+`:| ]+")
_LOOKED_AT = 200

Row = list[str]


def find_table(sheet: Sheet, notes: Notes) -> Table:
    kept = [index for index, row in enumerate(sheet.rows) if any(row) and not _is_rule(row)]
    if not kept:
        raise notes.error(tr("The file is empty."))
    rows, lines = [sheet.rows[index] for index in kept], [sheet.lines[index] for index in kept]
    gaps = {position for position in range(1, len(kept)) if kept[position] - kept[position - 1] > 1}
    top = _header_position(rows, gaps)
    header, body = rows[top], list(range(top + 1, len(rows)))
    if all(_NUMBER.fullmatch(cell) for cell in header if cell):
        notes.add("no_header", tr("Line {line} holds only numbers, so it was read as data.", line=lines[top]))
        header, body = [""] * len(header), [top, *body]
    elif top:
        header = _qualified(header, rows[top - 1])
    if top:
        notes.add(
            "title_rows", tr("The table starts in line {line}; the lines above it were left out.", line=lines[top])
        )
    left_out = {position for position in body if rows[position] == header}
    left_out |= _footer(rows, body, gaps) | _units_row(rows, body)
    if left_out:
        message = trn(
            "Line {lines} holds headings, units, totals or footnotes, and was left out.",
            "Lines {lines} hold headings, units, totals or footnotes, and were left out.",
            len(left_out),
            lines=", ".join(str(lines[position]) for position in sorted(left_out)[:10]),
        )
        notes.add("rows_left_out", message)
        body = [position for position in body if position not in left_out]
    for position in body if sheet.ragged_is_error else ():
        if any(rows[position][len(header) :]):
            message = tr(
                "Line {line} has {found} cells and the header has {expected}. "
                "Put quotation marks around values that hold the separator.",
                line=lines[position],
                found=len(rows[position]),
                expected=len(header),
            )
            raise notes.error(message)
    return Table(_columns(header, [rows[position] for position in body]), [lines[position] for position in body])


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _numbers(row: Row) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in row)


def _is_rule(row: Row) -> bool:
    return row[0][:1] in "-=_+`" and all(_RULE.fullmatch(cell) for cell in row if cell)


def _header_position(rows: Sequence[Row], gaps: set[int]) -> int:
    start = rows[:_LOOKED_AT]
    widest = max(map(_filled, start))
    # A title is one cell, and a line such as "Exported, 2024-05-01" is two.
    narrow = 2 if widest > 3 else 1
    top = next(position for position, row in enumerate(start) if _filled(row) > narrow or _filled(row) == widest)
    if top and _numbers(rows[top]) and not _numbers(rows[top - 1]) and _filled(rows[top - 1]) == narrow == 2:
        is_heading = top not in gaps and len(rows[top - 1]) >= widest and _numbers(rows[top]) * 2 > widest
        return top - 1 if is_heading and top == 1 else top  # a header in which most columns have no name
    for position in sorted(gaps):
        is_preamble = position < 12 and top < position and all(_filled(row) <= 2 for row in rows[:position])
        if is_preamble and _filled(rows[position]) == widest and _is_header(rows, position):
            return position
    has_groups = top + 1 < len(rows) and _filled(rows[top]) < _filled(rows[top + 1]) == widest
    return top + 1 if has_groups and _is_header(rows, top + 1) else top


def _is_header(rows: Sequence[Row], position: int) -> bool:
    """Does the row have words above every column of numbers?"""
    cells = [rows[position][index : index + 1] for index in _number_columns(rows[position + 1 : position + _LOOKED_AT])]
    return bool(cells) and all(cell and _is_word(cell[0]) for cell in cells)


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_VALUE and not _NUMBER.match(cell)


def _number_columns(rows: Sequence[Row]) -> list[int]:
    return [
        index
        for index, column in enumerate(zip_longest(*rows, fillvalue=""))
        if (values := [cell for cell in column if cell.lower() not in NO_VALUE]) and _numbers(values) == len(values)
    ]


def _qualified(header: Row, above: Row) -> Row:
    """Under a row of group headings, names that repeat take their group's name."""
    names, group = [], ""
    for name, heading in zip_longest(header, above[: len(header)], fillvalue=""):
        group = heading or group
        names.append(f"{group} {name}".strip() if name and header.count(name) > 1 and _filled(above) > 1 else name)
    return names


def _units_row(rows: Sequence[Row], body: Sequence[int]) -> set[int]:
    if len(body) < 2 or _numbers(first := rows[body[0]]):
        return set()
    numeric = _number_columns([rows[position] for position in body[1:_LOOKED_AT]])
    units = [cell for index, cell in enumerate(first) if index in numeric and _is_word(cell)]
    # A first record with words for its numbers has a name or a code as well.
    others = [cell for index, cell in enumerate(first) if index not in numeric and cell and cell[0] not in "([-"]
    return {body[0]} if units and not others else set()


def _footer(rows: Sequence[Row], body: Sequence[int], gaps: set[int]) -> set[int]:
    footer: set[int] = set()
    last_gap = max(gaps.intersection(body[1:]), default=None)
    if (
        last_gap
        and all(_filled(row) == 1 and " " in "".join(row) for row in rows[last_gap:])
        and all(_filled(rows[position]) > 1 for position in body[:_LOOKED_AT] if position < last_gap)
    ):
        footer = set(range(last_gap, len(rows)))
    last = len(rows) - len(footer) - 1
    if len(body) - len(footer) > 1:
        words = [cell for cell in rows[last] if _is_word(cell)]
        if len(words) == 1 and _TOTAL.fullmatch(words[0]) and _numbers(rows[last]):
            column = rows[last].index(words[0])
            if not any(rows[position][column : column + 1] == words for position in body if position < last):
                footer.add(last)
    return footer


def _columns(header: Row, rows: Sequence[Row]) -> dict[str, tuple[str, ...]]:
    columns: dict[str, tuple[str, ...]] = {}
    for number, cells in enumerate(zip_longest(header, *rows, fillvalue=""), 1):
        if any(cells):
            name = " ".join(cells[0].split()) or f"field_{number}"
            columns[free_name(name, columns) if name in columns else name] = cells[1:]
    return columns
