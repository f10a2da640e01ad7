"""Words of a request that ask for nothing: courtesies, remarks on blanks, and the reasons that people give.

They are overwritten with spaces, so that the other words keep their places.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce

#: Blanks and no-data values are left out anyway.
_BLANKS = re.compile(
    r"(?i)(?<=[,(]) ?(?:but |and )?(?:ignor|skip|exclud|omit|leav)[^,.;)]*?"
    r"(?:-9999|unknown|unrated|missing|blank|null|no.?data)[^,.;)]*"
)
#: "Cut away the rest" only says that features are cut, and not kept whole.
_CUT = re.compile(
    r"(?i)\b(?:cut|trim|clip|chop|crop)\w* (?:right |exactly )?(?:away |off |out )?"
    r"(?:the rest|everything else|at (?:[\w'’]+ ){1,3}(?:border|boundary|boundaries|edge|limit|distance)s?)\b"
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
_HESITATIONS = re.compile(
    r"(?i)(?:, (?:uh+|um+|erm?|oh|like|(?:you |y['’])know|I guess|I dunno|let['’]?s say))+,|\b(?:uh+|um+|erm)\b,?"
)
_MARK = re.compile(r"(?i)(?:^|(?<=[.;,:] )|(?<=then ))(?:step (\d)\b[:.,]?|\(?([a-f1-9])\)|(\d)\.(?= [a-z]))")
#: They say what a plan does anyway.
_DEFAULTS = re.compile(
    r"""(?ix)
      (?<=[,.;(—–])\ ?(?:and\ |but\ )?(?:I\ )?
      (?: (?:none\ of|not|no\ need\ for|(?:don['’]?t|do\ not)\ (?:need|want|show|care\ about))
          \ the\ (?:others?|rest)\b(?:\ [a-z]+){0,2}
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
_REST = r"(?:[^.?!;:]|\.(?=\d))+"
_SPEAKER = r"(?:I|we)(?:['’](?:m|re|ve)| am| are| have| had| was| were| may)|(?:it|this|that)(?:['’]s| is) for"
_WISH = r" (?:just |only )?(?:after|looking|interested|trying to (?:find|get an?|see)\b|wondering|curious|hoping|to\b)"
_REASONS = re.compile(
    rf"""(?ix)
      (?:^|(?<=[.?!]\ )){_REST},\ so\ (?!that\b|I\b|we\b|the\b|it\b|there\b)
    | ^For\ (?:the|our|my|an?)\ [^.?!;:,]+[:,]
    | (?:,\ (?:so|since|as)|\ because|\ so\ that)\ (?=I\b|we\b|the\b|my\b|our\b|it\b|they\b){_REST}
    | (?:^|(?<=[.?!,]\ ))(?:{_SPEAKER.replace(" ", "[ ]")})(?!{_WISH.replace(" ", "[ ]")})\b(?:[^.?!;:,]|\.(?=\d))+
    """
)
_ASKING = r"(?:please|could|can|would|will|which|what|where|how|show|give|find|list|get|keep|take|rank|select|I|we)\b"
_OCCASIONS = re.compile(
    rf"""(?ix)
      ^\ *(?:following|if|since|to|ahead\ of|as\ part\ of|before|after)\ [^.?!;:,]+,(?=\ {_ASKING})
    | (?:^|(?<=[.?!]\ ))(?:the|my|our|an?)(?:\ [\w'’]+){{1,3}}?
      \ (?:has\ asked|asked|is\ asking|would\ like|wants|needs)(?:\ me)?(?:\ to\ (?:see|know))?\b
    | (?:(?<=[.?!]\ )|,\ )(?:I\ |we\ )?need\ (?:it|this|that|them)\ (?:for|by|before)\ {_REST}
    """
)
#: A first sentence, or a heading before a colon or a dash.
_OPENING = re.compile(r"^ *(?:[^.?!;:—–]|\.(?=\d))+?(?:\. (?=[A-Z])(?<!xcl\. )|[!:] | [-–] | ?— ?)(?=.*\w)")
_NARROWS = re.compile(r"(?i)\b(?:only|just|except|exclud\w+|ignore|ones|those|without)\b")


def blanked(request: str, span: tuple[int, int]) -> str:
    return request[: span[0]] + " " * (span[1] - span[0]) + request[span[1] :]


def without_remarks(request: str) -> str:
    request = _CUT.sub(lambda cut: "parts".ljust(len(cut[0])), request)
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


def reasons(request: str) -> Iterator[tuple[int, int]]:
    """Where a clause has the form of a reason. It may still hold a part of the request."""
    return (match.span() for match in _REASONS.finditer(request))


def occasions(request: str) -> Iterator[tuple[int, int]]:
    """Where a clause stands as the occasion for a request would. It is more likely than a reason to be part of it."""
    found = (match for pattern in (_OCCASIONS, _OPENING) for match in pattern.finditer(request))
    return (match.span() for match in found if not _NARROWS.search(match[0]))
