"""Names and values that are safe to write into code."""

from __future__ import annotations

import dataclasses
import keyword
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from geoai_qgis.operations.shapes import fresh_names

_RESERVED = ("ops", "execute", "output")


def identifier(wanted: str, taken: Iterable[str], fallback: str = "result") -> str:
    """A Python name like `wanted` that is not taken, in any case."""
    letters = unicodedata.normalize("NFKC", wanted[:60])  # as Python itself reads names
    name = re.sub("_+", "_", "".join(c if f"a{c}".isidentifier() else "_" for c in letters)).strip("_") or fallback
    if not name.isidentifier() or keyword.iskeyword(name):
        name = f"{fallback}_{name}"
    return fresh_names([unicodedata.normalize("NFKC", name)], (*taken, *_RESERVED))[0]


def input_name(layer: str) -> str:
    """The parameter of `execute` that takes a layer."""
    return "ops_layer" if layer == "ops" else layer


def literal(value: Any) -> str:
    """Text, numbers and tuples as Python; a dataclass as a dictionary of what differs from its defaults."""
    if dataclasses.is_dataclass(value):
        fields = [field.name for field in dataclasses.fields(value) if getattr(value, field.name) != field.default]
        return "{" + ", ".join(f'"{name}": {literal(getattr(value, name))}' for name in fields) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str) and '"' not in value and "'" not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
