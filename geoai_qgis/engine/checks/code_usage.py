"""Reading the layers, constants, row tests and negations out of Python code, without running it."""

from __future__ import annotations

import ast
import operator
from collections.abc import Collection, Iterator
from typing import Any

from geoai_qgis.engine.checks.usage import Junction, RowTest, Usage, note_constant
from geoai_qgis.engine.ground.mentions import OPPOSITE
from geoai_qgis.protocol.answers import Program

_TESTS = {
    ast.Eq: "=", ast.NotEq: "!=", ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_METHODS = {
    "eq": "=", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<=", "isin": "in", "between": "between",
    "contains": "contains", "startswith": "contains", "match": "contains", "fullmatch": "contains",
    "isna": "blank", "isnull": "blank", "notna": "not blank", "notnull": "not blank",
}  # fmt: skip
_ARITHMETIC = {ast.Mult: operator.mul, ast.Div: operator.truediv, ast.Add: operator.add, ast.Sub: operator.sub}
_MEETS = {"intersects", "within", "dwithin", "covered_by", "sjoin", "sjoin_nearest"}
_STATISTICS = {
    "total": {"sum", "nansum", "fsum", "cumsum", "len", "size", "count", "value_counts"},
    "mean": {"mean", "nanmean", "fmean", "average", "describe", "pivot_table", "div", "divide"},
}
_EXCLUDES = {"disjoint", "difference"}
_MAY_EXCLUDE = {
    "drop",
    "dropna",
    "setdiff1d",
    "symmetric_difference",
    "logical_not",
    "invert",
    "left_only",
    "beyond",
    "erase",
}


class _Reader:
    def __init__(self, tree: ast.AST) -> None:
        self.tree = tree
        self.followed: set[tuple[ast.AST, bool]] = set()  # masks that were read where they are used, and if negated
        self.bound: dict[str, list[ast.expr]] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        self.bound.setdefault(target.id, []).append(node.value)
            elif isinstance(node, ast.arguments):
                positional = zip(reversed(node.args), reversed(node.defaults), strict=False)
                for argument, default in (*positional, *zip(node.kwonlyargs, node.kw_defaults, strict=True)):
                    self.bound.setdefault(argument.arg, []).extend([default] if default else [])

    def constants(self, node: ast.AST, depth: int = 0) -> tuple[Any, ...]:
        """The constant, or the list of them, that an expression comes to."""
        if depth > 8:
            return ()
        if isinstance(node, ast.Constant):
            return (node.value,)
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return tuple(value for item in node.elts for value in self.constants(item, depth + 1))
        if isinstance(node, ast.Name) and len(self.bound.get(node.id, ())) == 1:
            return self.constants(self.bound[node.id][0], depth + 1)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return tuple(-value for value in self.constants(node.operand, depth + 1) if isinstance(value, int | float))
        if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            both = (*self.constants(node.left, depth + 1), *self.constants(node.right, depth + 1))
            if len(both) == 2 and all(isinstance(value, int | float) and 0 < abs(value) < 1e100 for value in both):
                return (_ARITHMETIC[type(node.op)](*both),)
        return ()

    def behind(self, node: ast.AST, seen: set[str] | None = None) -> Iterator[ast.AST]:
        """An expression's nodes, and those of whatever its names were assigned from."""
        seen = set() if seen is None else seen
        for inner in ast.walk(node):
            yield inner
            if isinstance(inner, ast.Name) and inner.id not in seen:
                seen.add(inner.id)
                for value in self.bound.get(inner.id, ()):
                    yield from self.behind(value, seen)

    def root(self, node: ast.AST, inputs: Collection[str], depth: int = 0) -> str:
        """The input at the start of the chain that an expression comes from."""
        while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
            if isinstance(node, ast.Call) and any(keyword.arg == "how" for keyword in node.keywords):
                return ""  # a join may keep either side
            method = isinstance(node, ast.Call) and not ast.unparse(node.func).startswith(
                ("gpd.", "geopandas.", "ops.")
            )
            node = (
                (node.func if method or not node.args else node.args[0]) if isinstance(node, ast.Call) else node.value
            )
        if not isinstance(node, ast.Name) or node.id in inputs or depth > 8:
            return getattr(node, "id", "")
        return next((self.root(value, inputs, depth + 1) for value in self.bound.get(node.id, ())), "")

    def column(self, node: ast.AST) -> frozenset[str]:
        """The names along a chain such as `roads["kind"].str.lower()`."""
        names: set[str] = set()
        while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
            if isinstance(node, ast.Subscript):
                return frozenset(names | {value for value in self.constants(node.slice) if isinstance(value, str)})
            if isinstance(node, ast.Attribute):
                names.add(node.attr)
            node = node.func if isinstance(node, ast.Call) else node.value
        return frozenset(names | ({node.id} if isinstance(node, ast.Name) and not names else set()))

    def tests(self, node: ast.AST, negated: bool = False, selects: bool = False) -> Iterator[RowTest]:
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert | ast.Not):
            negated = not negated
        found: list[tuple[ast.AST, str, tuple[Any, ...]]] = []
        if isinstance(node, ast.Compare):
            for left, sign, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
                test = _TESTS.get(type(sign), "")
                if values := self.constants(right):
                    found.append((left, test, values))
                elif values := self.constants(left):
                    found.append((right, _MIRRORED.get(test, test), values))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            values = tuple(value for argument in node.args for value in self.constants(argument))
            if node.func.attr in _METHODS:
                found.append((node.func.value, _METHODS[node.func.attr], values))
            elif node.func.attr == "query" and values and isinstance(values[0], str):
                yield from self.tests(_parse(values[0].replace("@", "").replace("`", "")), negated, True)
        for subject, test, values in found:
            yield RowTest(self.column(subject), OPPOSITE.get(test, "") if negated else test, values, selects)
        for child in ast.iter_child_nodes(node):
            inside = isinstance(node, ast.Subscript) and child is node.slice
            if inside:
                yield from self._named_masks(child, negated=False)
            if not (isinstance(node, ast.Assign) and {(child, False), (child, True)} & self.followed):
                yield from self.tests(child, negated and not isinstance(node, ast.Subscript), selects or inside)

    def _named_masks(self, node: ast.AST, negated: bool) -> Iterator[RowTest]:
        """The tests behind the names in an index such as `[dry & ~deep]`, each in the sense it has there."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            yield from self._named_masks(node.operand, not negated)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr):
            yield from self._named_masks(node.left, negated)
            yield from self._named_masks(node.right, negated)
        elif isinstance(node, ast.Name):
            for mask in (mask for mask in self.bound.get(node.id, ()) if (mask, negated) not in self.followed):
                self.followed.add((mask, negated))
                yield from self.tests(mask, negated, True)
                yield from self._named_masks(mask, negated)

    def row_tests(self) -> list[RowTest]:
        """A mask counts where it is used and not where it is made, so a first pass finds which are used."""
        used = [test for test in self.tests(self.tree) if test.selects]
        return list(dict.fromkeys([*used, *self.tests(self.tree)]))

    def junctions(self) -> Iterator[Junction]:
        """Under a negation "and" and "or" change places, so only those outside any are read."""
        nodes = list(ast.walk(self.tree))
        turned = [n for n in nodes if isinstance(n, ast.UnaryOp) and isinstance(n.op, ast.Invert | ast.Not)]
        negated = {part for node in turned for part in self.behind(node)}
        for node in (node for node in nodes if node not in negated):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr):
                yield Junction(self._terms(node.left), self._terms(node.right), isinstance(node.op, ast.BitOr))

    def _terms(self, node: ast.AST) -> frozenset[object]:
        parts = list(self.behind(node))
        names = [part.attr for part in parts if isinstance(part, ast.Attribute)]
        return frozenset([*names, *(value for part in parts for value in self.constants(part))])

    def reaches(self) -> Iterator[tuple[float, set[str]]]:
        """Each number that a call or a comparison takes, with the names behind the rest of it."""
        for node in ast.walk(self.tree):
            operands: list[ast.expr] = []
            if isinstance(node, ast.Call):
                operands = [*node.args, *(keyword.value for keyword in node.keywords)]
            elif isinstance(node, ast.Compare):
                operands = [node.left, *node.comparators]
            for value in (value for operand in operands for value in self.constants(operand)):
                if isinstance(value, int | float) and abs(value) < 1e100:
                    yield value, {part.id for part in self.behind(node) if isinstance(part, ast.Name)}

    def excludes(self, node: ast.AST) -> bool:
        """Does this node turn a spatial match around?"""
        if isinstance(node, ast.Attribute):
            return node.attr == "disjoint"
        if not (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert)):
            return False
        last = (
            node.operand.func.attr
            if isinstance(node.operand, ast.Call) and isinstance(node.operand.func, ast.Attribute)
            else ""
        )
        if last not in (*_MEETS, "isin") and not isinstance(node.operand, ast.Name):
            return False
        called = {part.attr for part in self.behind(node.operand) if isinstance(part, ast.Attribute)}
        return bool(called & _MEETS) and (last != "" or not called & {"duplicated", "isna", "is_empty"})


def _kept_end(call: ast.AST, reader: _Reader) -> Iterator[str]:
    """Which few rows a call such as `sort_values(...).head(5)` keeps."""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return
    name = call.func.attr
    if name in ("nlargest", "nsmallest"):
        yield name[1:]
    elif name in ("head", "tail", "sample") and "groupby" not in ast.unparse(call):
        sorts = [
            n
            for n in reader.behind(call.func.value)
            if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "sort_values"
        ]
        if len(sorts) != 1 or name == "sample":
            yield from [] if sorts and name != "sample" else ["any"]
        else:
            descending = any(
                k.arg == "ascending" and reader.constants(k.value)[:1] == (False,) for k in sorts[0].keywords
            )
            yield "largest" if descending == (name == "head") else "smallest"


def _parse(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def code_usage(program: Program) -> Usage:
    reader, usage = _Reader(_parse(program.code)), Usage()
    nodes = list(ast.walk(reader.tree))
    prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}  # a docstring uses nothing
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    unread = {
        id(part)
        for name, values in reader.bound.items()
        if name not in read
        for v in values
        for part in ast.walk(v)
        if reader.constants(v)
    }
    usage.layers = {source.layer for source in program.inputs if source.name in read}
    for node in nodes:
        if isinstance(node, ast.Constant | ast.BinOp) and id(node) not in prose | unread:
            for value in reader.constants(node):
                note_constant(usage, value)
        elif isinstance(node, ast.Attribute):
            usage.texts.add(node.attr)
    usage.tests = reader.row_tests()
    usage.junctions = list(reader.junctions())
    usage.texts.update(name for test in usage.tests for name in test.fields)
    usage.texts.update(value for test in usage.tests for value in test.values if isinstance(value, str))
    returned = [part for node in nodes if isinstance(node, ast.Return) for part in reader.behind(node)]
    usage.kept_ends = {end for part in returned for end in _kept_end(part, reader)}
    layers = {source.name: source.layer for source in program.inputs}
    usage.reaches = [(number, {layers[name] for name in names & {*layers}}) for number, names in reader.reaches()]
    words = usage.texts | read
    usage.statistics = {name for name, signs in _STATISTICS.items() if signs & words}
    if any(isinstance(node, ast.AugAssign) for node in nodes):
        usage.statistics.add("total")
    if any(
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and not reader.constants(node.right)
        for node in nodes
    ):
        usage.statistics.add("mean")
    roots = {reader.root(node.value, layers) for node in nodes if isinstance(node, ast.Return) and node.value}
    usage.result_of = layers.get(roots.pop(), "") if len(roots) == 1 else ""
    buffers = [
        n.args[-1] for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "buffer" and n.args
    ]
    sizes = [
        size for node in buffers for size in reader.constants(node) or (1,) if isinstance(size, int | float) and size
    ]
    usage.shrinks = bool(sizes) and max(sizes) < 0
    usage.excludes = any(reader.excludes(node) for node in nodes)
    signs = (ast.Invert, ast.Not, ast.NotIn, ast.NotEq, ast.Sub)
    usage.negates = (
        usage.excludes
        or any(isinstance(node, signs) and not _tidies(node, nodes) for node in nodes)
        or bool(usage.texts & (_EXCLUDES | _MAY_EXCLUDE))
        or any(test.test in ("blank", ">", ">=") or test.values in ((0,), (1,)) for test in usage.tests)
    )
    return usage


def _tidies(sign: ast.AST, nodes: list[ast.AST]) -> bool:
    """Is every use of this sign a clean-up, such as `~frame.index.duplicated()`?"""
    uses = [node for node in nodes if isinstance(node, ast.UnaryOp) and node.op is sign]
    return bool(uses) and all(
        ast.unparse(use).endswith(("duplicated()", "is_empty", "duplicated(keep='first')")) for use in uses
    )
