"""Errors that the code catches while it runs, and then carries on without what failed."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from geoai_qgis.protocol.text import trn
from geoai_qgis.worker.guards.log import Log
from geoai_qgis.worker.guards.patches import Site
from geoai_qgis.worker.guards.source import word_of

_HOOK = "__hidden_errors__"
_MOST_CHARACTERS = 200
#: A handler that calls nothing but these reports the error or makes a stand-in. It does not try another way.
_IDLE = {
    "print", "print_exc", "format_exc", "warn", "warning", "error", "exception", "info", "debug", "getLogger",
    "str", "repr", "type", "format", "len", "float", "int", "list", "dict", "set", "append", "add", "copy", "head",
    "assign", "zeros", "full", "DataFrame", "GeoDataFrame", "Series", "GeoSeries", "Point", "Polygon",
}  # fmt: skip
#: How Python complains of a null, or of a text with no number in it. Skipping such a value loses nothing.
_BLANK = re.compile(r"NoneType|NAType|NaN|'float' object|(to float|base 10): '\D*'$")


@dataclass
class _Attempt:
    """A `try` or a `suppress` in the code."""

    tries: int = 0
    failures: int = 0
    site: Site | None = None
    kind: str = ""
    text: str = ""
    foreseen: bool = True  # every failure was a blank value or a missing key


class HiddenErrors:
    def __init__(self) -> None:
        self._attempts: list[_Attempt] = []

    def instrument(self, tree: ast.Module, namespace: dict[str, Any]) -> None:
        """Make the code, which is to run in `namespace`, tell of its attempts and of those that it gives up."""
        namespace[_HOOK] = self
        for node in list(ast.walk(tree)):
            match node:
                case ast.Try() if not _is_optional(node.body):
                    self._watch(node, [handler for handler in node.handlers if _gives_up(handler)])
                case ast.With(items=[ast.withitem(context_expr=ast.Call(func=function, args=kinds))]) if word_of(
                    function
                ) == "suppress" and not _is_optional(node.body):
                    handler = ast.ExceptHandler(ast.Tuple(kinds, ast.Load()), None, [ast.Raise()])
                    attempt = ast.copy_location(ast.Try(node.body, [handler], [], []), node)
                    node.body = [ast.fix_missing_locations(attempt)]
                    self._watch(attempt, [handler])

    def _watch(self, attempt: ast.Try, handlers: Iterable[ast.ExceptHandler]) -> None:
        place = len(self._attempts)
        self._attempts.append(_Attempt())
        attempt.body.insert(0, _hook("tried", attempt, place))
        for handler in handlers:
            named = {word_of(node) for node in ast.walk(handler.type or ast.Pass())}
            handler.body.insert(0, _hook("failed", handler, place, bool(named & {"KeyError", "IndexError"})))

    def tried(self, place: int) -> None:
        self._attempts[place].tries += 1

    def failed(self, place: int, looks_up: bool) -> None:
        error, attempt = sys.exception(), self._attempts[place]
        if not isinstance(error, Exception) or isinstance(error, StopIteration) or not error.__traceback__:
            return
        attempt.failures += 1
        if attempt.foreseen:  # the first failure that was not is the one to show
            trace, text = error.__traceback__, str(error)
            attempt.site = Site(trace.tb_frame.f_code, trace.tb_lasti, trace.tb_lineno)
            attempt.kind, attempt.text = type(error).__name__, text[:_MOST_CHARACTERS]
            expected = (LookupError, ZeroDivisionError) if looks_up else ZeroDivisionError
            attempt.foreseen = isinstance(error, expected) or bool(_BLANK.search(text))

    def conclude(self, log: Log) -> None:
        for attempt in (each for each in self._attempts if each.failures):
            message = trn(
                "The code hid an error in {count} of {tries} try: {error}",
                "The code hid an error in {count} of {tries} tries: {error}",
                attempt.tries,
                count=attempt.failures,
                tries=attempt.tries,
                error=f"{attempt.kind}: {attempt.text}",
            )
            if attempt.foreseen and attempt.failures < attempt.tries:
                log.note("hidden_error", message)
            else:
                advice = (
                    f"this raised {attempt.kind}, which the code caught and hid, so the result lacks that work. "
                    "Put the cause right and do not catch the error. Test for blank values with if."
                )
                log.doubt("hidden_error", attempt.site, message, advice)


def _hook(method: str, at: ast.AST, *arguments: int) -> ast.stmt:
    function = ast.Attribute(ast.Name(_HOOK, ast.Load()), method, ast.Load())
    call = ast.Expr(ast.Call(function, [ast.Constant(each) for each in arguments], []))
    return ast.fix_missing_locations(ast.copy_location(call, at))


def _calls(statements: Iterable[ast.stmt]) -> set[str]:
    return {word_of(node.func) for each in statements for node in ast.walk(each) if isinstance(node, ast.Call)}


def _gives_up(handler: ast.ExceptHandler) -> bool:
    """A handler that does the work another way is watched like any other code."""
    return not isinstance(handler.body[-1], ast.Raise) and _calls(handler.body) <= _IDLE


def _is_optional(body: list[ast.stmt]) -> bool:
    """No answer depends on finding out whether a library is there, or on a map's backdrop."""
    calls = _calls(body)
    return "add_basemap" in calls or (not calls and isinstance(body[0], ast.Import | ast.ImportFrom))
