"""The grammar of field expressions. They are parsed here and never reach Python's `eval`.

expression = operand, or expression OPERATOR expression, by the table below
operand    = number | 'text' | "field" | field | true | false | null | function(expression, ...)
           | (expression) | -operand | not expression
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

LONGEST_EXPRESSION = 2000
DEEPEST_EXPRESSION = 50

#: How tightly each operator binds.
BINDING = {
    "or": 1, "and": 2, "=": 4, "!=": 4, "<": 4, "<=": 4, ">": 4, ">=": 4, "||": 5,
    "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, "^": 9,
}  # fmt: skip
SPELLINGS = {"==": "=", "<>": "!=", "**": "^"}
LITERALS = {"true": True, "false": False, "null": None}
TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)|(?P<text>'(?:[^']|'')*')"""
    r"""|(?P<field>"(?:[^"]|"")+")|(?P<word>[^\W\d]\w*)|(?P<sign>\*\*|\|\||[=!<>]=|<>|[-+*/%^=<>(),]))"""
)


@dataclass(frozen=True)
class Node:
    kind: str  # `value`, `field`, or `call` for functions and operators
    value: Any
    operands: tuple[Node, ...] = ()
    depth: int = 0


def bad_expression(position: int) -> GeoAIError:
    return GeoAIError(
        tr("The expression cannot be read at character {position}. Put fields in double quotes and text in single "
           "quotes.", position=position + 1)
    )  # fmt: skip


def expression_tokens(text: str) -> list[tuple[str, str, int]]:
    tokens, position = [], 0
    while position < len(text):
        found = TOKEN.match(text, position)
        if found is None or found.lastgroup is None:
            raise bad_expression(position)
        kind, lexeme = found.lastgroup, found[found.lastgroup]
        if kind == "word" and lexeme.lower() in ("and", "or", "not"):
            kind, lexeme = "sign", lexeme.lower()
        tokens.append((kind, SPELLINGS.get(lexeme, lexeme), found.start(found.lastgroup)))
        position = found.end()
    return [*tokens, ("end", "", position)]


def parse_expression(text: str) -> Node:
    too_much = GeoAIError(tr("The expression is too long or too deeply nested. Split it into several steps."))
    if len(text) > LONGEST_EXPRESSION:
        raise too_much
    tokens = expression_tokens(text.rstrip())[::-1]

    def call(name: str, *operands: Node) -> Node:
        depth = 1 + max(operand.depth for operand in operands)
        if depth > DEEPEST_EXPRESSION:
            raise too_much
        return Node("call", name, operands, depth)

    def take(sign: str) -> bool:
        return tokens[-1][:2] == ("sign", sign) and bool(tokens.pop())

    def closed(node: Node) -> Node:
        if not take(")"):
            raise bad_expression(tokens[-1][2])
        return node

    def operand(depth: int) -> Node:
        kind, lexeme, position = tokens.pop()
        if kind == "number" and len(lexeme) < 40:
            return Node("value", int(lexeme) if lexeme.isdigit() and len(lexeme) < 19 else float(lexeme))
        if kind in ("text", "field"):
            return Node("value" if kind == "text" else "field", lexeme[1:-1].replace(lexeme[0] * 2, lexeme[0]))
        if kind == "word" and take("("):
            operands = [expression(0, depth)]
            while take(","):
                operands.append(expression(0, depth))
            return closed(call(lexeme.lower(), *operands))
        if kind == "word":
            return Node("value", LITERALS[lexeme.lower()]) if lexeme.lower() in LITERALS else Node("field", lexeme)
        if lexeme == "(":
            return closed(expression(0, depth))
        if lexeme in ("-", "not"):
            return (
                call("not", expression(3, depth))
                if lexeme != "-"
                else call("-", Node("value", 0), expression(8, depth))
            )
        raise bad_expression(position)

    def expression(looser: int, depth: int) -> Node:
        if depth > DEEPEST_EXPRESSION:
            raise too_much
        node = operand(depth + 1)
        while tokens[-1][0] == "sign" and BINDING.get(tokens[-1][1], 0) > looser:
            sign = tokens.pop()[1]
            node = call(sign, node, expression(BINDING[sign] - (sign == "^"), depth + 1))
        return node

    tree = expression(0, 0)
    if tokens[-1][0] != "end":
        raise bad_expression(tokens[-1][2])
    return tree


def fields_in(node: Node) -> list[str]:
    return [node.value] if node.kind == "field" else [name for operand in node.operands for name in fields_in(operand)]
