"""A program as a named function in the user's own module, which then runs without this package."""

from __future__ import annotations

import ast
import keyword
import shutil
import tokenize
from pathlib import Path

from geoai_qgis.engine.export.function import as_function, helper_name
from geoai_qgis.protocol.answers import Program
from geoai_qgis.protocol.drafts import draft_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

_HEADER = (
    '"""Functions written by GeoAI Chat. They need GeoPandas, and no model."""\n\nfrom __future__ import annotations\n'
)


def inject(program: Program, name: str, request: str, path: str | Path = "ai.py") -> str:
    """Write the function, in the place of an earlier one of that name, and give the lines that call it."""
    if not name.isidentifier() or keyword.iskeyword(name):
        raise GeoAIError(
            tr("“{name}” cannot name a function. Use letters, digits and _, starting with a letter.", name=name)
        )
    path = Path(path)
    try:
        text, encoding = _read(path)
        _write(path.resolve(), _with_function(text, name, as_function(program.code, name, request)), encoding)
    except OSError as error:
        raise GeoAIError(tr("{path} cannot be written: {reason}.", path=path, reason=error.strerror)) from error
    except (SyntaxError, ValueError) as error:
        raise GeoAIError(
            tr("{path} was left as it is: {reason}. Mend it, or choose another file.", path=path, reason=error)
        ) from error
    return f"from {path.stem} import {name}\n{name}({', '.join(item.layer for item in program.inputs)})"


def _read(path: Path) -> tuple[str, str]:
    if not path.exists():
        return _HEADER, "utf-8"
    with tokenize.open(path) as file:
        return file.read(), file.encoding


def _with_function(text: str, name: str, function: str) -> str:
    lines = text.split("\n")
    earlier = [
        node
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef) and node.name in (name, helper_name(name))
    ]
    for node in reversed(earlier):
        start = min([node.lineno, *(item.lineno for item in node.decorator_list)]) - 1
        end = node.end_lineno or node.lineno
        while end < len(lines) and not lines[end].strip():
            end += 1
        lines[start:end] = [function, "", ""] if node is earlier[0] else []
    merged = "\n".join(lines).rstrip() + ("" if earlier else f"\n\n\n{function}")
    compile(merged, name, "exec", dont_inherit=True)
    return merged.lstrip("\n") + "\n"


def _write(path: Path, text: str, encoding: str) -> None:
    """All or nothing: the file may hold the user's own work."""
    with draft_of(path) as draft:
        draft.write_text(text, encoding)
        if path.exists():
            shutil.copymode(path, draft)
    # Python trusts bytecode whose source has the same size and was written in the same second.
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
        cached.unlink(missing_ok=True)
