"""The source of operations, for scripts that run without this package."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable
from pathlib import Path

#: A script keeps no account and has no translations, so these take the place of what does that.
STAND_INS = '''
class GeoAIError(Exception):
    """A fault whose message names the cause and the way out."""


def tr(text, /, **values):
    return text.format(**values)


def trn(one, many, number, /, **values):
    return (one if number == 1 else many).format(**{"count": number, **values})


def note(code, message):
    logging.getLogger("geoai").info(message)


def doubt(code, message, advice=""):
    warnings.warn(message, stacklevel=2)


def name_of(layer):
    return "the layer"


def step(function):
    return function
'''
_OWN_IMPORTS = (
    "import logging\nimport warnings\nfrom types import SimpleNamespace\nfrom typing import Any as FieldType\n"
)
_LEFT_OUT = ("__init__", "account", "definition", "display", "registry", "standalone", "wording")


@functools.cache
def _definitions() -> dict[str, tuple[str, frozenset[str]]]:
    """The source of each top-level name, and the names that it uses."""
    texts = [
        path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py")) if path.stem not in _LEFT_OUT
    ]
    found = {}
    for text in (*texts, _OWN_IMPORTS + STAND_INS):
        lines = text.splitlines()
        for node in ast.parse(text).body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                module = getattr(node, "module", None)
                for alias in node.names if not (module or "").startswith(("geoai_qgis", "__future__")) else ():
                    source = (f"from {module} " if module else "") + f"import {ast.unparse(alias)}"
                    found[alias.asname or alias.name] = (source, frozenset[str]())
            elif name := _name_of(node):
                decorators = getattr(node, "decorator_list", [])
                decorators[:] = [item for item in decorators if not ast.unparse(item).startswith("operation(")]
                first = min(item.lineno for item in (node, *decorators))
                found[name] = ("\n".join(lines[first - 1 : node.end_lineno]), _globals_used(node))
    return found


def _name_of(node: ast.stmt) -> str:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return node.name
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    return target.id if isinstance(target, ast.Name) else ""


def _globals_used(node: ast.stmt) -> frozenset[str]:
    names = [item for item in ast.walk(node) if isinstance(item, ast.Name)]
    local = {item.id for item in names if isinstance(item.ctx, ast.Store)}
    local |= {item.arg for item in ast.walk(node) if isinstance(item, ast.arg)}
    return frozenset(item.id for item in names) - local


def source_of(names: Iterable[str]) -> str:
    """A module's source that defines these operations and all that they use, and gathers them as `ops`.

    Given a program's code in place of names, it takes those that the code uses.
    """
    if isinstance(names, str):
        uses = [node for node in ast.walk(ast.parse(names)) if isinstance(node, ast.Attribute)]
        names = [node.attr for node in uses if isinstance(node.value, ast.Name) and node.value.id == "ops"]
    wanted, definitions = sorted(set(names)), _definitions()
    seen: set[str] = set()
    ordered: list[str] = []

    def add(name: str) -> None:
        if name in definitions and name not in seen:
            seen.add(name)
            for used in sorted(definitions[name][1]):
                add(used)
            ordered.append(definitions[name][0])

    if unknown := [name for name in wanted if name not in definitions]:
        raise KeyError(", ".join(unknown))
    for name in ("SimpleNamespace", *wanted):
        add(name)
    imports = sorted((s for s in ordered if s.startswith(("import ", "from "))), key=lambda s: (s[0] == "f", s))
    body = [source for source in ordered if source not in imports]
    gathered = f"ops = SimpleNamespace({', '.join(f'{name}={name}' for name in wanted)})"
    return "\n\n\n".join(["from __future__ import annotations\n\n" + "\n".join(imports), *body, gathered]) + "\n"
