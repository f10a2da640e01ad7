"""Steps whose result is thrown away, as if they changed the layer in place."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.source import Source, word_of

#: Methods that give a new frame. Those that a list, a dict or a plot also has are left out.
_GIVE_A_COPY = {
    "assign", "buffer", "clip", "dissolve", "drop", "drop_duplicates", "dropna", "explode", "fillna", "make_valid",
    "merge", "overlay", "query", "set_crs", "set_geometry", "simplify", "sjoin", "sjoin_nearest", "sort_values",
    "to_crs",
}  # fmt: skip
_TESTS = {"isin", "contains", "startswith", "between", "eq", "ne", "lt", "le", "gt", "ge"}


def discarded_results(source: Source) -> Iterator[Finding]:
    for node in source.nodes:
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), keywords=keywords), lineno=line) if (
                name in _GIVE_A_COPY and not any(keyword.arg == "inplace" for keyword in keywords)
            ):
                message = tr("Line {line}: the result of {name} is not used.", line=line, name=name)
                advice = f"Line {line}: {name} gives a new frame, which is thrown away. Assign it, or remove the line."
                yield Finding("discarded", "doubt", message, advice)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Subscript() | ast.Call() as value, lineno=line) if (
                _is_only_filter(value, source) and not _is_read(name, source)
            ):
                message = tr("Line {line}: the result of {name} is not used.", line=line, name=ast.unparse(value))
                advice = f"Line {line}: these filtered rows are never used. Go on with them, or remove the line."
                yield Finding("discarded", "doubt", message, advice)


def _is_only_filter(value: ast.expr, source: Source) -> bool:
    """Does this select rows by a value that the code has nowhere else? Request coverage takes that value as used."""
    own = list(ast.walk(value))
    masks = [part for node in own if isinstance(node, ast.Subscript) for part in ast.walk(node.slice)]
    selects = any(isinstance(node, ast.Compare) or word_of(node) in _TESTS for node in masks)
    elsewhere = {node.value for node in source.nodes if isinstance(node, ast.Constant) and node not in own}
    return (selects or "query" in map(word_of, own)) and any(
        isinstance(node, ast.Constant) and node.value not in elsewhere for node in own
    )


def _is_read(name: str, source: Source) -> bool:
    return any(
        isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load) for node in source.nodes
    )
