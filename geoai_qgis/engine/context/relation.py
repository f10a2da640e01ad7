"""How an answer relates to the one before it, for a reply that does not say."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from geoai_qgis.protocol.answers import Answer, Program, Relation

_CORRECTS = re.compile(
    r"^\W*(no|non|nein|sorry|oops|wait)\b|\b(instead|actually|rather|i meant?|make (it|that|them)|should (be|have)"
    r"|change (it|that|the)|plutôt|en fait|stattdessen|lieber|doch|mejor|en (vez|lugar) de)\b",
    re.IGNORECASE,
)
_REFERS = re.compile(
    r"\b(those|these|them|their|ones|the result|that (layer|result|map|plot|chart|table)"
    r"|ceux|celles|ces|le résultat|davon|diese[nr]?|das ergebnis|es[oa]s|est[oa]s|ell[oa]s|el resultado)\b"
    r"|^\W*(now|then|and|also|only|just|keep|add|maintenant|puis|jetzt|nun|dann|ahora|luego)\b",
    re.IGNORECASE,
)
_PICTURE = re.compile(r"\b(folium|matplotlib)\b|\.(plot|explore)\(")


def last_result(history: Sequence[Answer]) -> Answer | None:
    """The answer that "those" means."""
    return next((a for a in reversed(history) if a.program and a.succeeded), None)


def infer_relation(request: str, program: Program, history: Sequence[Answer]) -> Relation:
    """Calling it a correction takes the earlier result off the map, so that needs the strongest signs."""
    before = last_result(history)
    if not before or not before.program:
        return "new"
    old, new = ({source.layer for source in each.inputs} for each in (before.program, program))
    if _CORRECTS.search(request):
        return "corrects"
    if not old & new:
        return "new"
    same_steps = _outline(program.code) == _outline(before.program.code)
    if _REFERS.search(request):
        redrawn = before.result_type in ("Figure", "Map") and _PICTURE.search(program.code)
        return "corrects" if redrawn else "extends"
    # "300 m" or "what about high schools?" cannot stand alone, unlike a whole request that happens to look alike.
    return "corrects" if same_steps and len(request.split()) <= len(before.request.split()) / 2 + 1 else "new"


def _outline(code: str) -> list[str]:
    """The calls that code makes, whatever its names and constants."""
    try:
        nodes = ast.walk(ast.parse(code))
    except (SyntaxError, ValueError):
        return [code]
    return [node.func.attr for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)]
