"""Columns of text as the numbers, dates and truth values that they spell."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from geoai_qgis.engine.layers.tables.dates import as_dates
from geoai_qgis.engine.layers.tables.sheet import Notes, Table
from geoai_qgis.protocol.text import tr, trn

#: Among numbers or dates these mean "no value". Among words they are words: NA is Namibia.
NO_VALUE = (
    "", "-", "--", "–", "—", "?", ".", "..", "na", "n/a", "n.a.", "nan", "null", "none", "\\n",
    "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv",
)  # fmt: skip
_TRUTH = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}
_SYMBOL = r"[$€£¥%]"


def _pattern(decimal: str) -> str:
    groups = "[ '" + ("," if decimal == "." else ".") + "]"
    whole = rf"(0|[1-9]\d*|[1-9]\d{{0,2}}({groups}\d\d\d)+|[1-9]\d?({groups}\d\d)+{groups}\d\d\d)"
    # "12E3" is more often a code than a number, so a bare exponent needs its sign.
    return rf"^[-+]?(({whole}?[{decimal}]\d+)([eE][-+]?\d+)?|{whole}([eE][-+]\d+)?|(?i:inf|infinity))$"


def typed_columns(table: Table, usual: str, decimal: str, dayfirst: bool | None, notes: Notes) -> dict[str, pa.Array]:
    """`usual` is the decimal mark that the kind of file suggests, and `decimal` the one that the user gave."""
    texts = {name: pa.array(cells, pa.string()) for name, cells in table.columns.items()}
    values = {name: _without(text, NO_VALUE) for name, text in texts.items()}
    digits = {name: _digits(column) for name, column in values.items()}
    marks = {
        name: [mark for mark in decimal or ".," if _all(column, _pattern(mark))] for name, column in digits.items()
    }
    # Columns that can be read in only one way show how the file writes its numbers.
    shown = {found[0] for found in marks.values() if len(found) == 1}
    columns = {}
    for name, text in texts.items():
        column = None
        if marks[name]:
            mark = marks[name][0] if len(marks[name]) == 1 else _likely_mark(name, digits[name], shown, usual, notes)
            column = _numbers(digits[name], mark)
        elif values[name].null_count < len(text):
            column = _truths(values[name])
            if column is None:
                column = as_dates(name, values[name], dayfirst, notes)
        if column is None:
            _explain_text(name, digits[name], text, table.lines, notes)
            column = _without(text, ("",))
        elif blanked := values[name].null_count - _without(text, ("",)).null_count:
            message = trn(
                "{count} cell of {field}, such as n/a, was read as blank.",
                "{count} cells of {field}, such as n/a, were read as blank.",
                blanked,
                field=name,
            )
            notes.add("cells_blank", message)
        columns[name] = column
    return columns


def _without(text: pa.Array, words: tuple[str, ...]) -> pa.Array:
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(words)), None, text)


def _all(column: pa.Array, pattern: str) -> bool:
    present = column.drop_null()
    return all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (present[:20], present))


def _digits(column: pa.Array) -> pa.Array:
    """Numbers without the ways in which accountants, word processors and East Asian keyboards dress them."""
    if _all(column, r"^-?[\d.,]+$") or not pc.any(pc.match_substring_regex(column.drop_null()[:50], r"\p{Nd}")).as_py():
        return column
    # Normalising would make 52 of 5².
    column = pc.if_else(pc.match_substring_regex(column, r"\p{No}"), column, pc.utf8_normalize(column, "NFKC"))
    symbols = pc.struct_field(pc.extract_regex(column, f"(?P<symbol>{_SYMBOL})"), "symbol")
    if pc.count_distinct(symbols).as_py() == 1:
        column = pc.replace_substring_regex(column, rf"^([-(]?){_SYMBOL} ?| ?{_SYMBOL}$", r"\1")
    for pattern, plain in (("^[−–]", "-"), ("’", "'"), (r"^\(([\d.,' ]+)\)$", r"-\1"), (r"^([\d.,' ]+)-$", r"-\1")):
        column = pc.replace_substring_regex(column, pattern, plain)
    return column


def _likely_mark(name: str, column: pa.Array, shown: set[str], usual: str, notes: Notes) -> str:
    """For a column that fits both marks, as 1,234 does."""
    marked = column.filter(pc.match_substring_regex(column, "[.,]"))
    if not len(marked):
        return "."
    if len(shown) == 1:
        return next(iter(shown))
    example = marked[0].as_py()
    if usual == "." or (usual == "," and "," in example):
        return usual
    message = tr(
        "{value} in {field} could have a decimal mark or a thousands separator. It was read as {number}. "
        "If that is wrong, save the file without thousands separators, or as .xlsx.",
        value=example,
        field=name,
        number=example.replace(",", ""),
    )
    notes.add("ambiguous_number", message, "doubt")
    return "."


def _numbers(column: pa.Array, mark: str) -> pa.Array | None:
    if _all(column, r"^\+[\d ]{8,}$"):
        return None  # telephone numbers
    plain = pc.replace_substring_regex(column, r"^\+|[ '" + ("," if mark == "." else ".") + "]", "")
    try:
        return plain.cast(pa.int64()) if _all(plain, r"^-?\d+$") else pc.replace_substring(plain, ",", ".").cast("f8")
    except pa.ArrowInvalid:
        return None  # too long for an integer, so a code that a float would round


def _truths(column: pa.Array) -> pa.Array | None:
    positions = pc.index_in(pc.utf8_lower(column), pa.array(list(_TRUTH)))
    return pa.array(list(_TRUTH.values())).take(positions) if positions.null_count == column.null_count else None


def _explain_text(name: str, digits: pa.Array, text: pa.Array, lines: list[int], notes: Notes) -> None:
    """Name the cell that keeps a column of numbers from being one."""
    if pc.any(pc.match_substring_regex(digits, r"^0\d")).as_py():
        return  # codes
    fits = max((pc.match_substring_regex(digits, _pattern(mark)) for mark in ".,"), key=lambda fit: fit.true_count)
    if 0 < fits.false_count <= fits.true_count or _all(digits, r"^-?[\d.,]+ ?(m|km|ft|mi|ha|kg|t|m2|km2)$"):
        row = pc.index(fits, False).as_py()
        message = tr(
            "{field} was read as text, because {value} in line {line} is not a number.",
            field=name,
            value=text[row].as_py(),
            line=lines[row],
        )
        notes.add("field_as_text", message)
