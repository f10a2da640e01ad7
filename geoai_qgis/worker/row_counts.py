"""The account of code that is no plan: the lines of `execute` that change a number of rows."""

from __future__ import annotations

import ast
import sys
import textwrap
from typing import Any

import pandas as pd

from geoai_qgis.protocol.answers import StepAccount

HOOK = "__count_rows__"
_MOST_CHARACTERS = 100


class RowCounts:
    """`tree` is the code with a call of `HOOK` before each statement of `execute`. That name must stand for `count`."""

    def __init__(self, code: str) -> None:
        self.tree = ast.parse(code)
        self._counts: dict[int, dict[str, int]] = {}  # before each statement: the rows in each variable
        self._statements: list[ast.stmt] = []
        functions = [node for node in self.tree.body if isinstance(node, ast.FunctionDef) and node.name == "execute"]
        for execute in functions[-1:]:
            self._statements, execute.body = execute.body, []
            for place, statement in enumerate(self._statements):
                hook = ast.Expr(ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(place)], []))
                execute.body += [ast.fix_missing_locations(ast.copy_location(hook, statement)), statement]

    def count(self, place: int) -> None:
        variables = sys._getframe(1).f_locals
        self._counts[place] = {name: len(value) for name, value in variables.items() if _has_rows(value)}

    def steps(self, result: Any) -> list[StepAccount]:
        steps: list[StepAccount] = []
        for place, before in sorted(self._counts.items()):
            match statement := self._statements[place]:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    rows_in, rows_out = _rows_read(value, before), self._counts.get(place + 1, {}).get(name)
                    if None not in (rows_in, rows_out) and rows_in != rows_out:
                        steps.append(StepAccount(_text(statement), rows_in, rows_out))
                case ast.Return(value=ast.expr() as value):
                    rows_in, rows_out = _rows_read(value, before), len(result) if _has_rows(result) else None
                    if not steps or rows_out not in (None, rows_in):
                        steps.append(StepAccount(_text(statement), rows_in, rows_out))
        return steps


def _has_rows(value: Any) -> bool:
    return isinstance(value, pd.DataFrame | pd.Series)


def _rows_read(expression: ast.expr, counts: dict[str, int]) -> int | None:
    """Of the first frame that it names."""
    names = [node for node in ast.walk(expression) if isinstance(node, ast.Name) and node.id in counts]
    return counts[min(names, key=lambda node: (node.lineno, node.col_offset)).id] if names else None


def _text(statement: ast.stmt) -> str:
    return textwrap.shorten(ast.unparse(statement), _MOST_CHARACTERS, placeholder=" …")
