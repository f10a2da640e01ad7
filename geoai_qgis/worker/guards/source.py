"""What the watched code does with a measurement, read from its text."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable
from enum import IntEnum

from geoai_qgis.worker.guards.patches import Site

_MEASURES = {"area", "length", "distance"}
_RANKINGS = {"idxmax", "idxmin", "argmax", "argmin", "argsort", "rank", "index", "qcut"}
SORTS = {"sort_values", "nlargest", "nsmallest"}


class Use(IntEnum):
    NONE = 0  # unused, or compared with zero
    RELATIVE = 1  # ranked, or divided by its like: the unit cancels out
    ABSOLUTE = 2


class Source:
    def __init__(self, code: str) -> None:
        self.nodes = list(ast.walk(ast.parse(code)))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        constants = [node.value for node in self.nodes if isinstance(node, ast.Constant)]
        self.numbers = {float(each) for each in constants if isinstance(each, int | float) and 0 < each < 1e15}
        operands = [part for node in self.nodes if isinstance(node, ast.BinOp) for part in (node.left, node.right)]
        factors = [part.value for part in operands if isinstance(part, ast.Constant)]
        raised = any(isinstance(node, ast.Pow) for node in self.nodes)
        #: The numbers that can enter a product only once: 1000 turns metres into km, but not square metres into km².
        self.used_once = {n for n in self.numbers if not raised and n in factors and constants.count(n) == 1}
        self.words = {word for node in self.nodes if (word := word_of(node))}

    def use(self, site: Site, kept: Collection[object] | None) -> Use:
        """What becomes of the number made at `site`. `kept` are the result's columns; None: any may be kept."""
        end = site.end()
        for node in self.nodes:
            if isinstance(node, ast.Attribute | ast.Call) and (node.end_lineno, node.end_col_offset) == end:
                return _Flow(self, kept).follow(node)
        return Use.ABSOLUTE


def word_of(node: ast.AST) -> str:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.Constant(value=str(word)) | ast.keyword(arg=str(word)):
            return word
    return ""


class _Flow:
    """Follows a value outwards through expressions, variables and columns. What it cannot follow is absolute."""

    def __init__(self, source: Source, kept: Collection[object] | None) -> None:
        self._source, self._kept = source, kept
        self._seen: set[str] = set()

    def follow(self, node: ast.AST) -> Use:
        parent = self._source.parents[node]
        match parent:
            case ast.Compare(left=left, comparators=[right]):
                other = right if node is left else left
                if isinstance(other, ast.Constant) and type(other.value) in (int, float) and other.value == 0:
                    return Use.NONE
                return Use.RELATIVE if self._is_measure(other) else Use.ABSOLUTE
            case ast.BinOp(op=ast.Div(), left=left, right=right) if self._is_measure(right if node is left else left):
                return Use.RELATIVE
            case ast.Attribute(attr=name) | ast.Call(func=ast.Attribute(attr=name)) if name in _RANKINGS:
                return Use.RELATIVE
            case ast.keyword(arg="key" | "weights"):
                return Use.RELATIVE
            case ast.Call(func=ast.Name(id="print")):
                return Use.NONE
            case ast.Assign(targets=[ast.Name(id=name)]):
                return self._variable(name)
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name)))]):
                return self._column(name)
            case ast.keyword(arg=str(name)) if self._method(parent) == "assign":
                return self._column(name)
            case ast.expr() | ast.keyword():
                return self.follow(parent)
        return Use.ABSOLUTE

    def _variable(self, name: str) -> Use:
        reads = [node for node in self._reads(name) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        return _worst(map(self.follow, reads))

    def _column(self, name: str) -> Use:
        if self._kept is None or name in self._kept:
            return Use.ABSOLUTE
        return _worst(self._column_read(node) for node in self._reads(name))

    def _column_read(self, node: ast.AST) -> Use:
        if isinstance(node, ast.Attribute):
            return self.follow(node)
        if not isinstance(node, ast.Constant):
            return Use.NONE
        parent = self._source.parents[node]
        if isinstance(parent, ast.Subscript):
            return self.follow(parent) if isinstance(parent.ctx, ast.Load) else Use.NONE
        method = self._method(node)
        return Use.NONE if method == "drop" else Use.RELATIVE if method in SORTS else Use.ABSOLUTE

    def _reads(self, name: str) -> list[ast.AST]:
        if name in self._seen:
            return []
        self._seen.add(name)
        return [node for node in self._source.nodes if word_of(node) == name]

    def _method(self, node: ast.AST) -> str:
        """The name of the call that `node` is an argument of."""
        while isinstance(node := self._source.parents[node], ast.List | ast.keyword):
            pass
        return word_of(node.func) if isinstance(node, ast.Call) else ""

    def _is_measure(self, expression: ast.AST, depth: int = 3) -> bool:
        """Is this a measurement too, or a variable or column that was given one?"""
        words = {word_of(node) for node in ast.walk(expression)} - {""}
        if any(isinstance(node, ast.Attribute) and node.attr in _MEASURES for node in ast.walk(expression)):
            return True
        for node in self._source.nodes if depth else ():
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name)))], value=value)
                    | ast.keyword(arg=str(name), value=value)
                ) if name in words and not self._makes_frame(value) and self._is_measure(value, depth - 1):
                    return True
        return False

    def _makes_frame(self, value: ast.AST) -> bool:
        return any(word_of(node) in ("assign", "overlay", "sjoin", "merge") for node in ast.walk(value))


def _worst(uses: Iterable[Use]) -> Use:
    return max(uses, default=Use.NONE)
