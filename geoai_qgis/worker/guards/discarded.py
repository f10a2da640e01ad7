"""Steps whose result is thrown away, as if they changed the layer in place."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.text import tr
from geoai_qgis.worker.guards.source import Source

#: Methods that give a new frame. Those that a list, a dict or a plot also has are left out.
_GIVE_A_COPY = {
    "assign", "buffer", "clip", "dissolve", "drop", "drop_duplicates", "dropna", "explode", "fillna", "make_valid",
    "merge", "overlay", "query", "set_crs", "set_geometry", "simplify", "sjoin", "sjoin_nearest", "sort_values",
    "to_crs",
}  # fmt: skip


def discarded_results(source: Source) -> Iterator[Finding]:
    for node in source.nodes:
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), keywords=keywords), lineno=line) if (
                name in _GIVE_A_COPY and not any(keyword.arg == "inplace" for keyword in keywords)
            ):
                message = tr("Line {line}: the result of {name} is not used.", line=line, name=name)
                advice = f"Line {line}: {name} gives a new frame, which is thrown away. Assign it, or remove the line."
                yield Finding("discarded", "doubt", message, advice)
