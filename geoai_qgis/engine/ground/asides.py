"""Words of a request that ask for nothing: courtesies, hesitations, and remarks on blanks and defaults.

They are overwritten with spaces, so that the other words keep their places.
"""

from __future__ import annotations

import re
from functools import reduce

#: Blanks and no-data values are left out anyway.
_BLANKS = re.compile(
    r"(?i)(?<=[,(]) ?(?:but |and )?(?:ignor|skip|exclud|omit|leav)[^,.;)]*?"
    r"(?:-9999|unknown|unrated|missing|blank|null|no.?data)[^,.;)]*"
)
#: "Cut away the rest" only says that features are cut, and not kept whole.
_CUT = re.compile(
    r"(?i)\b(?:cut|trim|clip|chop|crop|snip|slice|lop)\w* (?:(?:them|it|right|exactly|away|off|out) )*"
    r"(?:(?:the rest|everything else)(?: off| away)?|where (?:the |it |they )(?:\w+ ){0,2}(?:end|stop)s?"
    r"|at (?:[\w'’]+ ){1,3}(?:border|boundary|boundaries|edge|limit|line|distance)s?)\b"
)
#: "Not a lot of separate circles" asks for one shape.
_APART = re.compile(
    r"(?i)(?<=, )(?:not|(?:I )?do(?:n['’]?t| not) want|rather than|instead of) (?:\w+ ){0,3}"
    r"(?:sep[ae]rate|individual|overlapp?ing) (?:circles|shapes|buffers|rings|pieces|polygons|ones)\b"
)
_COURTESIES = re.compile(
    r"""(?ix)
      ^(?:dear|hi|hiya|howdy|hello|hey|(?:good\ )?(?:morning|afternoon|evening))\b(?:\ \w+)?(?=\ ?[,!—–])
    | (?<=[.?!]\ )(?:(?:kind|best|warm)\ )?(?:regards|wishes|cheers|(?:many\ )?thanks|thank\ you)
      (?:\ (?:in\ advance|so\ much|very\ much|a\ lot|again))?(?:,\ \w+)?[.!]?$
    | \bif\ (?:it(?:\ is|['’]s)\ not\ too\ much\ trouble|you\ (?:don['’]t|wouldn['’]t|do\ not)\ mind
             |you\ (?:have|get)\ a\ (?:moment|minute|sec(?:ond)?|chance)|you(?:['’]d|\ would)\ be\ so\ kind)
    | \bwhen\ you\ (?:have|get)\ a\ (?:moment|minute|sec(?:ond)?|chance)
    | \b(?:no\ (?:rush|hurry)|I\ (?:don['’]t|do\ not)\ suppose)\b
    """
)
#: In capitals, UH and OH are codes.
_HESITATIONS = re.compile(
    r"(?:, (?:uh+|um+|erm?|oh|like|(?:you |y['’])know|[Ii] guess|[Ii] dunno|let['’]?s say))+,"
    r"|\b(?:[Uu]h+|[Uu]m+|[Ee]rm)\b,?"
)
_MARK = re.compile(r"(?i)(?:^|(?<=[.;,:] )|(?<=then ))(?:step (\d)\b[:.,]?|\(?([a-f1-9])\)|(\d)\.(?= [a-z]))")
#: They say what a plan does anyway.
_DEFAULTS = re.compile(
    r"""(?ix)
      (?<=[,.;(—–])\ ?(?:and\ |but\ )?(?:I\ )?
      (?: (?:none\ of|not|no\ need\ for|(?:don['’]?t|do\ not)\ (?:need|want|show|care\ about))
          \ the\ (?:others?|rest|(?:bits|parts)\ outside)\b(?:\ [a-z]+){0,2}
        | (?:whatever|regardless\ of|irrespective\ of|no\ matter)(?:\ (?:the|their|its|what))?\ [a-z]+(?:\ [a-z]+)?
        | (?:all|any)\ (?:status|type|kind|class|year|size|categor)[a-z]*
        | [a-z]+(?:\ [a-z]+){0,3}\ (?:doesn['’]?t|does\ not)\ matter
        | count(?:ing)?\ overlaps?\ (?:only\ )?once
        | (?<=\()0\ ?(?:-|to)\ ?100
        | (?:no|without|don['’]?t|do\ not)\ (?:dissolv|merg|double[ -]count)\w*(?:\ (?:them|it|the|overlaps?|buffers))*
        | (?:keep|include|including|keeping)\ (?:the\ )?(?:\w+\ )?with\ (?:zero|none|0)(?:\ (?:in|there|too|as|well))*
      )(?=\ ?(?:[,.;)!?]|$))
    """
)


def blanked(request: str, span: tuple[int, int]) -> str:
    return request[: span[0]] + " " * (span[1] - span[0]) + request[span[1] :]


def without_remarks(request: str) -> str:
    request = _CUT.sub(lambda cut: "parts".ljust(len(cut[0])), request)
    request = _APART.sub(lambda apart: "dissolved".ljust(len(apart[0])), request)
    request = _without_numbering(request)
    for remarks in (_BLANKS, _COURTESIES, _HESITATIONS, _DEFAULTS):
        request = remarks.sub(lambda remark: " " * len(remark[0]), request)
    return request


def _without_numbering(request: str) -> str:
    """Marks number steps only if they count up from the start, and none closes a bracket: "(zones 1, 2)" is a list."""
    marks = [
        mark
        for mark in _MARK.finditer(request)
        if not mark[2]
        or mark[0][0] == "("
        or request.count("(", 0, mark.start()) <= request.count(")", 0, mark.start())
    ]
    labels = "".join(label for mark in marks for label in mark.groups() if label).lower()
    counting = len(labels) > 1 and ("123456789".startswith(labels) or "abcdef".startswith(labels))
    return reduce(blanked, (mark.span() for mark in marks if counting or mark[1] or not mark.start()), request)
