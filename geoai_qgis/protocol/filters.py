"""A plan's conditions as a filter that SQLite and QGIS's expressions both understand.

The filter only saves reading: the plan still tests every row that comes through. So it may let too many rows
through and never too few, and a condition that the two sides might read differently is left out.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, Literal

from geoai_qgis.protocol.layers import Field
from geoai_qgis.protocol.plans import Condition

_MOST_VALUES = 200


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def pushed_filter(conditions: Sequence[Condition], fields: Sequence[Field], *, like: Literal["LIKE", "ILIKE"]) -> str:
    """`like` is the operator that ignores case. The result is empty where nothing can be pushed down."""
    names = [field.name.casefold() for field in fields]
    types = {field.name: field.type for field in fields if names.count(field.name.casefold()) == 1}
    parts = []
    for condition in conditions:
        kind, name = types.get(condition.field), quoted(condition.field)
        values = list(condition.value) if isinstance(condition.value, (list, tuple)) else [condition.value]
        if kind and condition.test == "not blank":
            parts.append(f"{name} IS NOT NULL")
        elif not 0 < len(values) <= _MOST_VALUES:
            continue
        elif kind in ("integer", "decimal") and all(map(_is_number, values)):
            parts.append(_on_numbers(name, condition.test, values))
        elif kind == "text" and all(isinstance(value, str) for value in values):
            parts.append(_on_text(name, condition.test, values, like))
    return " AND ".join(f"({part})" for part in parts if part)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53 and math.isfinite(value)


def _on_numbers(name: str, test: str, values: list[Any]) -> str:
    # Single-precision columns compare differently from one database to the next, hence the margin.
    low, high = min(values), max(values)
    above, below = f"{name} >= {low - abs(low) * 1e-6!r}", f"{name} <= {high + abs(high) * 1e-6!r}"
    if test in ("=", "in", "between"):
        return f"{above} AND {below}"
    return {">": above, ">=": above, "<": below, "<=": below}.get(test, "")


def _on_text(name: str, test: str, values: list[str], like: str) -> str:
    if test not in ("=", "in", "contains", "starts with"):
        return ""
    # Plans ignore case and outer spaces. Databases agree on case for ASCII only, so only that is compared.
    if not all(value.isascii() and re.search("[A-Za-z]", value) for value in values):
        return ""
    patterns = [re.sub("[^A-Za-z0-9]+", "%", f" {value} ") for value in values]
    return " OR ".join(f"{name} {like} '{pattern}'" for pattern in patterns)
