"""Words of a request that ask for nothing: remarks on blanks, and the reasons that people give.

They are overwritten with spaces, so that the other words keep their places.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

#: Blanks and no-data values are left out anyway.
_BLANKS = re.compile(
    r"(?i)(?<=[,(]) ?(?:but |and )?(?:ignor|skip|exclud|omit|leav)[^,.;)]*?"
    r"(?:-9999|unknown|unrated|missing|blank|null|no.?data)[^,.;)]*"
)
#: "Cut away the rest" only says that features are cut, and not kept whole.
_CUT = re.compile(
    r"(?i)\b(?:cut|trim|clip|chop|crop)\w* (?:away |off |out )?"
    r"(?:the rest|everything else|at (?:[\w']+ ){1,3}(?:border|boundary|boundaries|edge|limit)s?)\b"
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


def blanked(request: str, span: tuple[int, int]) -> str:
    return request[: span[0]] + " " * (span[1] - span[0]) + request[span[1] :]


def without_remarks(request: str) -> str:
    request = _CUT.sub(lambda cut: "parts".ljust(len(cut[0])), request)
    return _BLANKS.sub(lambda remark: " " * len(remark[0]), request)


def reasons(request: str) -> Iterator[tuple[int, int]]:
    """Where a clause has the form of a reason. It may still hold a part of the request."""
    return (match.span() for match in _REASONS.finditer(request))
