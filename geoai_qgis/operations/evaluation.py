"""The types and values of field expressions. A blank operand gives a blank, and so does division by zero."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from geoai_qgis.operations.account import doubt, note
from geoai_qgis.operations.columns import (
    blanks,
    column,
    folded,
    holds_dates,
    holds_text,
    moments,
    numbers,
    parsed_numbers,
    truths,
)
from geoai_qgis.operations.conditions import ORDERINGS
from geoai_qgis.operations.grammar import Node
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import FieldType
from geoai_qgis.protocol.text import tr, trn

COMPARISONS = {"=": operator.eq, "!=": operator.ne, **ORDERINGS}


def rounded(values: np.ndarray, digits: Any = 0) -> np.ndarray:
    """Halves go away from zero, as in QGIS and in spreadsheets."""
    return np.sign(values) * np.floor(np.abs(values) * 10.0**digits + 0.5) / 10.0**digits


def text_part(texts: pd.Series, counts: pd.Series, part: Callable[[str, int], str]) -> pd.Series:
    pairs = zip(texts, np.clip(counts.to_numpy(dtype=float, na_value=np.nan), 0, 1e9), strict=True)
    return pd.Series([None if pd.isna(t) or np.isnan(n) else part(t, int(n)) for t, n in pairs], dtype="string")


#: What each takes (n: number, t: text, b: boolean, d: date, a: anything; ?: optional, +: any more), gives and does.
#: `whole` is an integer if all operands are, and `same` is the type that the operands share.
FUNCTIONS: dict[str, tuple[str, str, Callable[..., Any]]] = {
    "+": ("nn", "whole", np.add), "-": ("nn", "whole", np.subtract), "*": ("nn", "whole", np.multiply),
    "/": ("nn", "decimal", np.divide), "%": ("nn", "whole", np.fmod), "^": ("nn", "decimal", np.power),
    "and": ("bb", "boolean", operator.and_), "or": ("bb", "boolean", operator.or_),
    "not": ("b", "boolean", operator.invert), "||": ("tt", "text", operator.add),
    "round": ("nn?", "decimal", rounded), "abs": ("n", "whole", np.abs), "sqrt": ("n", "decimal", np.sqrt),
    "floor": ("n", "integer", np.floor), "ceil": ("n", "integer", np.ceil),
    "ln": ("n", "decimal", np.log), "log10": ("n", "decimal", np.log10),
    "min": ("nn+", "whole", lambda *values: functools.reduce(np.fmin, values)),
    "max": ("nn+", "whole", lambda *values: functools.reduce(np.fmax, values)),
    "total": ("n", "whole", lambda values: np.full(len(values), np.nansum(values))),
    "upper": ("t", "text", lambda text: text.str.upper()), "lower": ("t", "text", lambda text: text.str.lower()),
    "trim": ("t", "text", lambda text: text.str.strip()), "length": ("t", "integer", lambda text: text.str.len()),
    "left": ("tn", "text", lambda texts, counts: text_part(texts, counts, lambda text, n: text[:n])),
    "right": ("tn", "text", lambda texts, counts: text_part(texts, counts, lambda text, n: text[-n:] if n else "")),
    "concat": ("t+", "text", lambda *texts: functools.reduce(operator.add, [text.fillna("") for text in texts])),
    "to_text": ("t", "text", lambda text: text), "to_number": ("a", "decimal", numbers),
    "year": ("d", "integer", lambda days: days.dt.year), "month": ("d", "integer", lambda days: days.dt.month),
    "day": ("d", "integer", lambda days: days.dt.day),
    "days_between": ("dd", "integer", lambda first, last: (last.dt.normalize() - first.dt.normalize()).dt.days),
    "is_blank": ("a", "boolean", blanks),
    "if": ("baa", "same", lambda test, yes, no: yes.where(truths(test), no)),
    "coalesce": ("aa+", "same", lambda *values: functools.reduce(lambda a, b: a.where(~blanks(a), b), values)),
    **{sign: ("aa", "boolean", compare) for sign, compare in COMPARISONS.items()},
}  # fmt: skip
ACCEPTED = {"n": ("integer", "decimal", "boolean"), "b": ("boolean",), "d": ("date", "datetime")}
LITERAL_TYPES: dict[type, FieldType] = {bool: "boolean", int: "integer", float: "decimal", str: "text"}


def operand_kinds(node: Node) -> str:
    """One letter of `FUNCTIONS` for each operand of a call."""
    if node.value not in FUNCTIONS:
        known = ", ".join(name for name in FUNCTIONS if name[0].isalpha())
        raise GeoAIError(tr("Expressions have no function {name}. They have: {known}.", name=node.value, known=known))
    takes, count = FUNCTIONS[node.value][0], len(node.operands)
    letters = takes.rstrip("?+")
    if count < len(letters) - takes.endswith("?") or (count > len(letters) and not takes.endswith("+")):
        raise GeoAIError(tr("{name} has the wrong number of arguments.", name=node.value))
    return letters.ljust(count, letters[-1])[:count]


def expression_type(node: Node, fields: Mapping[str, FieldType]) -> FieldType:
    """The type of an expression's result; `other` for null. Raises if it cannot be evaluated over such fields."""
    if node.kind == "value":
        return LITERAL_TYPES.get(type(node.value), "other")
    if node.kind == "field":
        alike = [node.value] if node.value in fields else [n for n in fields if n.lower() == node.value.lower()]
        if len(alike) != 1:
            raise GeoAIError(tr("The expression uses {field}, which is not a field of the layer.", field=node.value))
        return fields[alike[0]]
    letters, types = operand_kinds(node), [expression_type(operand, fields) for operand in node.operands]
    for letter, kind, operand in zip(letters, types, node.operands, strict=True):
        literal = operand.kind == "value" and (operand.value is None or (letter == "d" and kind == "text"))
        if letter in ACCEPTED and kind not in ACCEPTED[letter] and not literal:
            raise GeoAIError(tr("{name} cannot take a value of type {kind}.", name=node.value, kind=kind))
    gives: Any = FUNCTIONS[node.value][1]
    if gives == "whole":
        return "decimal" if "decimal" in types else "integer"
    if gives == "same":
        shared = {kind for letter, kind in zip(letters, types, strict=True) if letter == "a"} - {"other"}
        return shared.pop() if len(shared) == 1 else "decimal" if shared <= {"integer", "decimal"} else "text"
    return gives


def evaluate_expression(node: Node, layer: pd.DataFrame) -> pd.Series:
    if node.kind == "field":
        return column(layer, node.value).reset_index(drop=True)
    if node.kind == "value":
        dtype = {bool: "boolean", int: "Int64", str: "string"}.get(type(node.value), "Float64")
        return pd.Series(node.value, index=range(len(layer)), dtype=dtype)
    letters, operands = operand_kinds(node), [evaluate_expression(operand, layer) for operand in node.operands]
    _, gives, function = FUNCTIONS[node.value]
    if gives == "same" or node.value in COMPARISONS:
        first = letters.index("a")
        operands[first:] = of_one_type(operands[first:], node.value)
    operands = [converted(values, letter) for values, letter in zip(operands, letters, strict=True)]
    if node.value in ("=", "!=") and any(isinstance(o.value, str) and o.kind == "value" for o in node.operands):
        check_spelling(*operands)
    if node.value in COMPARISONS:
        return function(*operands).astype("boolean").mask(operands[0].isna() | operands[1].isna())
    if letters[0] != "n":
        return pd.Series(function(*operands))
    arrays = [values.to_numpy(dtype=float, na_value=np.nan) for values in operands]
    with np.errstate(all="ignore"):
        result = function(*arrays)
    undefined = ~np.isfinite(result)
    if count := int((undefined & np.isfinite(arrays).all(axis=0)).sum()):
        note(
            "undefined",
            trn(
                "{count} row is blank because {name} is undefined there.",
                "{count} rows are blank because {name} is undefined there.",
                count,
                name=node.value,
            ),
        )
    result = pd.Series(np.where(undefined, np.nan, result))
    whole = gives == "integer" or (gives == "whole" and all(map(pd.api.types.is_integer_dtype, operands)))
    if whole and (result.abs() >= 2**53).any():
        note("rounded", tr("Some results are too large to be exact whole numbers."))
        return result
    return result.astype("Int64") if whole else result


def converted(values: pd.Series, letter: str) -> Any:
    if letter == "n":
        return numbers(values)
    if letter == "t":
        return values.astype("string")
    if letter == "b":
        return values.astype("boolean")
    return moments(values) if letter == "d" else values


def check_spelling(first: pd.Series, second: pd.Series) -> None:
    """A filter passes over case and outer spaces. An expression, like QGIS's, does not."""
    if holds_text(first) and holds_text(second) and truths((first != second) & (folded(first) == folded(second))).any():
        advice = "The data spells this text in another case, or with spaces. Compare lower(trim(...)) with lower case."
        doubt("spelling", tr("Text fails to match only because of its case or the spaces around it."), advice)


def of_one_type(operands: list[pd.Series], call: str) -> list[pd.Series]:
    """Bring values that are compared or chosen between to the type that they share. Failing one, that is text."""
    filled = [values for values in operands if values.notna().any()]
    if filled and all(pd.api.types.infer_dtype(values, skipna=True) == "boolean" for values in filled):
        return [values.astype("boolean") for values in operands]
    dated = [values for values in filled if holds_dates(values)]
    if not all(map(holds_text, dated)) or (call in COMPARISONS and len(dated) == len(operands)):
        return [moments(values) for values in operands]
    if call in ORDERINGS or any(map(pd.api.types.is_numeric_dtype, filled)):  # as text, 10 comes before 9
        parsed = [parsed_numbers(values) for values in operands]
        if all((new.isna().to_numpy() == blanks(old)).all() for new, old in zip(parsed, operands, strict=True)):
            whole = all(pd.api.types.is_integer_dtype(values) or values.isna().all() for values in parsed)
            return [values.astype("Int64" if whole else "Float64") for values in parsed]
    return [values.astype("string") for values in operands]
