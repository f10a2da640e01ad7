"""A program's code as one function that holds all it needs, so that many can share a file without a clash."""

from __future__ import annotations

import ast
import itertools
import re
import symtable

from geoai_qgis.engine.export.standalone import own_parts
from geoai_qgis.engine.export.writing import escaped

_INDENT = "    "
_STAR = re.compile(r"^from [\w.]+ import \*", re.MULTILINE)


def helper_name(name: str) -> str:
    """Of the function beside `name` that holds the operations it uses."""
    return f"_operations_of_{name}"


def as_function(code: str, name: str, request: str) -> str:
    operations, code = own_parts(code)
    if operations:
        code = f"ops = {helper_name(name)}()\n{code}"
    stars, code = _STAR.findall(code), _STAR.sub("", code)  # Python allows these only outside functions
    tree = ast.parse(code)
    execute = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "execute"][-1]
    if _can_unwrap(code, tree, execute):
        function = _unwrapped(code, execute, name, request)
    else:
        body = f"{_nested(code)}\n\n{_INDENT}return execute(*args, **kwargs)"
        function = f"def {name}(*args, **kwargs):\n{_docstring(request, _INDENT)}\n{body}"
    if operations:
        function += f"\n\n\ndef {helper_name(name)}():\n{_nested(operations)}\n\n{_INDENT}return ops"
    return "\n\n\n".join([*stars, function])


def _can_unwrap(code: str, tree: ast.Module, execute: ast.FunctionDef) -> bool:
    """Do the lines around `execute` mean the same when they stand inside it?"""
    module = symtable.symtable(code, "<answer>", "exec")
    inner = [table for table in module.get_children() if table.get_name() == "execute"][-1]
    own = {symbol.get_name() for symbol in inner.get_symbols() if symbol.is_local()}
    around = [node for statement in tree.body if statement is not execute for node in ast.walk(statement)]
    outer = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_local()}
    outer |= {node.id for node in around if isinstance(node, ast.Name)}
    defaults = [*execute.args.defaults, *filter(None, execute.args.kw_defaults)]
    return not (
        own & outer
        or execute.decorator_list
        or code.split("\n")[execute.body[0].lineno - 1][: execute.body[0].col_offset].strip()  # def f(): return 1
        or any(isinstance(node, ast.Name) for default in defaults for node in ast.walk(default))
        or any(isinstance(node, ast.Global) or getattr(node, "id", "") == "execute" for node in ast.walk(tree))
    )


def _unwrapped(code: str, execute: ast.FunctionDef, name: str, request: str) -> str:
    lines, first = code.split("\n"), execute.body[0]
    start = min(node.lineno for node in (first, *getattr(first, "decorator_list", ()))) - 1
    indent = lines[start][: first.col_offset]
    if description := ast.get_docstring(execute):
        request, start = f"{request}\n\n{description}", first.end_lineno or start
    while not description and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    for node in ast.walk(execute.args):  # they may name what is only imported inside
        if isinstance(node, ast.arg):
            node.annotation = None
    around = "\n".join(lines[: execute.lineno - 1] + lines[execute.end_lineno :]).strip()
    return "\n".join(
        [
            f"def {name}({ast.unparse(execute.args)}):",
            _docstring(request, indent),
            *([_nested(around, indent), ""] if around else []),
            *lines[start : execute.end_lineno],
        ]
    )


def _docstring(text: str, indent: str) -> str:
    lines = escaped(text.strip()).split("\n")
    if len(lines) > 1 or lines[0].endswith('"'):
        lines.append("")
    return indent + '"""' + f"\n{indent}".join(lines).replace(f"\n{indent}\n", "\n\n") + '"""'


def _nested(code: str, indent: str = _INDENT) -> str:
    """Module-level code as a function's body. The later lines of a string keep their own indentation."""
    nodes = list(ast.walk(ast.parse(code)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings]
    kept = set(itertools.chain(*(range(node.lineno, node.end_lineno or 0) for node in texts)))
    lines = [line if index in kept or not line else indent + line for index, line in enumerate(code.split("\n"))]
    shared = sorted({name for node in nodes if isinstance(node, ast.Global) for name in node.names})
    return "\n".join([f"{indent}global {', '.join(shared)}"] * bool(shared) + lines)
