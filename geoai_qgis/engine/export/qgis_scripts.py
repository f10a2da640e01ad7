"""Scripts that QGIS loads. They hold the code as text, and `plugin.scripting` runs it in the sandbox."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from geoai_qgis.engine.export.writing import program_of, render
from geoai_qgis.protocol.answers import Answer, Output
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.saved import (
    FORMAT,
    SavedInput,
    SavedParameter,
    SavedResult,
    result_kind,
    results_of,
    script_name,
)
from geoai_qgis.protocol.text import tr


def processing_script(
    answer: Answer, name: str, history: Sequence[Answer] = (), fields: Mapping[str, Sequence[str]] | None = None
) -> str:
    """`history` holds the answers before this one, and `fields` each layer's field names by its Python name."""
    program = program_of(answer)
    if not script_name(name):
        raise GeoAIError(tr("Give the script a name with at least one letter or digit."))
    taken = {"OUTPUT", "STATUS", "ALLOW_UNCONFINED"}
    words = _words(program.code)
    inputs = {
        _key(item.layer, taken): SavedInput(
            item.name,
            item.title or item.layer,
            item.geometry,
            tuple(field for field in (fields or {}).get(item.layer, ()) if field in words),
        )
        for item in program.inputs
    }
    parameters = {_key(item.name, taken): SavedParameter(item.name, item.kind, item.of) for item in program.constants}
    results = {
        _key(f"output_{output.name}", taken) if index else "OUTPUT": _result(output)
        for index, output in enumerate(results_of(answer))
    }
    return render(
        "processing",
        format=FORMAT,
        title=" ".join(name.split()),
        request="\n".join(_requests(answer, history)),
        code=program.code,
        inputs=inputs,
        parameters=parameters,
        results=results,
    )


def console_script(answer: Answer) -> str:
    return render("console", format=FORMAT, request=answer.request, program=program_of(answer))


def _key(name: str, taken: set[str]) -> str:
    key = re.sub(r"\W+", "_", name).upper()
    while key in taken:
        key += "_"
    taken.add(key)
    return key


def _result(output: Output) -> SavedResult:
    suffix = Path(output.path).suffix if output.kind in ("figure", "map", "file") else ""
    return SavedResult(output.name, result_kind(output), output.geometry, suffix)


def _requests(answer: Answer, history: Sequence[Answer]) -> list[str]:
    """The request, after those that it follows up."""
    chain = [answer]
    for earlier in reversed(history):
        if earlier.status == "failed":
            continue
        if chain[0].relation == "new" and earlier.status != "unclear":
            break
        chain.insert(0, earlier)
    return [item.request for item in chain]


def _words(code: str) -> set[str]:
    """Whatever in the code's body may name a field: strings, quoted names inside strings, and attributes."""
    tree = ast.parse(code)
    defaults = {default for node in ast.walk(tree) if isinstance(node, ast.arguments) for default in node.kw_defaults}
    words = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            words.add(node.attr)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in defaults:
            words.update([node.value, *re.findall(r'["`]([^"`]+)["`]', node.value)])
    return words - {"geometry"}
