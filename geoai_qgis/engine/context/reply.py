"""Finding the plan, the code or the question in a model's reply, however it is wrapped."""

from __future__ import annotations

import ast
import json
import re
import textwrap
import warnings
from dataclasses import dataclass
from typing import Any, cast, get_args

from geoai_qgis.engine.form import Rejected
from geoai_qgis.protocol.answers import Relation
from geoai_qgis.protocol.text import tr

#: Each try at an opening bracket may read to the end of the reply.
_MOST_JSON_TRIES = 50

_FENCE = re.compile(r"(?:^|(?<=[:.>]))[ \t]*(?:`{3,}|~{3,})[ \t]*[\w+-]{0,20}[ \t]*$", re.MULTILINE)
_EXECUTE = re.compile(r"^[ \t]*def execute\b", re.MULTILINE)
_CODE_START = re.compile(r"^(?:import \w|from [\w.]+ import |def \w|# relation)", re.MULTILINE)
_RELATION = re.compile(r"^[ \t]*#[ \t]*relation:[ \t]*(\w+)[^\n]*\n?", re.MULTILINE | re.IGNORECASE)
_QUESTION = re.compile(r"^[ \t*]*question[*]*:[ \t*]*(\S.*)", re.MULTILINE | re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Reply:
    """One of `steps`, `code` and `question` is filled."""

    steps: list[Any] | None = None
    code: str = ""
    question: str = ""
    relation: Relation | None = None


def parse_reply(text: str) -> Reply:
    """Raises `Rejected` if the reply holds no answer. The model has already limited it and removed its reasoning."""
    text = text.replace("\r\n", "\n").lstrip("\ufeff")
    # JSON comes first only when the reply starts with it: code may well hold a dict that looks like an answer.
    readers = (_from_json, _from_code) if text.lstrip().startswith(("{", "[")) else (_from_code, _from_json)
    for reader in readers:
        if reply := reader(text):
            return reply
    if question := _QUESTION.search(text):
        return Reply(question=question[1].strip())
    raise Rejected(
        tr(
            "The model replied with neither a plan nor code that defines execute. Reword the request, or choose "
            "another model. It said: {reply}",
            reply=textwrap.shorten(text[:1000], 300, placeholder="…"),
        ),
        "Your reply held no complete answer: no valid JSON plan and no `def execute`. Answer in the form asked for.",
    )


def _from_code(text: str) -> Reply | None:
    blocks = [textwrap.dedent(block).strip("\n") for block in _FENCE.split(text)[1::2]]
    defining = [block for block in blocks if _EXECUTE.search(block) and not block.lstrip().startswith("{")]
    if defining:
        code = "\n\n".join(
            [*(block for block in blocks if block not in defining and _only_defines(block)), defining[-1]]
        )
    elif not blocks and _EXECUTE.search(text) and (start := _CODE_START.search(text)):
        code = _without_closing_prose(text[start.start() :])
    else:
        return None
    stated = _RELATION.search(code)
    code = _RELATION.sub("", code).strip().removesuffix("```").rstrip() + "\n"
    return Reply(code=code, relation=_relation(stated and stated[1].lower()))


def _only_defines(block: str) -> bool:
    """Imports, constants and helpers may have a block of their own, unlike an example of the call."""
    tree = _parsed(block)
    return isinstance(tree, ast.Module) and all(
        isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)
        or (isinstance(node, ast.Assign) and not any(isinstance(part, ast.Name) for part in ast.walk(node.value)))
        for node in tree.body
    )


def _without_closing_prose(code: str) -> str:
    """With no fence, the code ends at a paragraph that is neither indented nor Python."""
    error, lines = _parsed(code), code.split("\n")
    end = (error.lineno or 0) - 1 if isinstance(error, SyntaxError) else 0
    if 0 < end < len(lines) and not lines[end - 1].strip() and re.match(r"[A-Z*-]\S* ", lines[end]):
        head = "\n".join(lines[:end])
        return head if _EXECUTE.search(head) else code
    return code


def _parsed(code: str) -> ast.Module | Exception:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


def _from_json(text: str) -> Reply | None:
    decoder, found, position = json.JSONDecoder(strict=False), None, 0
    for _ in range(_MOST_JSON_TRIES):
        start = re.compile(r'\{\s*"|\[\s*\{').search(text, position)
        if not start:
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.start() + 1
            continue
        # A list within a broken object is not the whole plan.
        if isinstance(value, dict) or not re.search(r'"\s*:\s*$', text[max(0, start.start() - 20) : start.start()]):
            found = _from_value(value) or found
    return found


def _from_value(value: Any) -> Reply | None:
    if isinstance(value, list):
        return Reply(steps=value) if all(isinstance(step, dict) and "op" in step for step in value) else None
    relation, steps, code, question = (value.get(key) for key in ("relation", "steps", "code", "question"))
    if isinstance(steps, list) and steps:
        return Reply(steps=steps, relation=_relation(relation))
    if isinstance(code, str) and code.strip():
        inner = _from_code(code) or Reply(code=code)
        return Reply(code=inner.code, relation=_relation(relation) or inner.relation)
    if isinstance(question, str) and question.strip():
        return Reply(question=question.strip())
    return None


def _relation(value: object) -> Relation | None:
    return cast(Relation, value) if value in get_args(Relation) else None
