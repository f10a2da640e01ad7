"""The clauses of an English request, and what their form alone says of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from geoai_qgis.engine.ground.mentions import Scan

Span = tuple[int, int]

_BREAK = re.compile(
    r"""(?ix) [.!?]+(?=\s|$) | [,;:](?!\d)(?!(?<=\d,)\ \d{4}\b) | [()—–] | [ ]-[ ]
      | (?=\ (?:because|cos|cuz|coz|in\ case|so\ (?:that\ )?(?:I|we|they|nobody|people))\b)
      | (?<=\ would\ like)(?=\ the\b)
      | (?:(?<=\ asking)|(?<=\ asked)|(?<=\ to\ know)|\ so)(?=\ (?:what|which|how|where|can|could)\b)
      | (?<=\w)(?<!\bits)(?<!\bis)(?<!['’]s)(?=\ for\ (?:the|an?|my|our|some)\ [^.!?,;:]+[.!?]?$)"""
)
JOINING = frozenset([
    "so", "but", "because", "bc", "cos", "cuz", "coz", "since", "otherwise", "anyway", "lol", "haha", "ugh", "please",
    "pls", "thank", "thx",
])  # fmt: skip
_LEAD = re.compile(r"(?i)(?:(?:and|but|so|then|oh|ok|okay|also|well|like|please)\b ?)*")
_REASON = re.compile(r"(?i)(?:because|cos|cuz|coz|in case|(?:that )?(?:I|we) can|(?:it|this|that)(?:['’]?s| is) for)\b")
_WAIVER = re.compile(
    r"(?i)\b(?:do(?:es)?(?:n['’]?t| not) (?:matter|ask|worry)|(?:is|are) (?:fine|ok|okay)|no (?:worries|pressure))\b"
)
_INCLUSION = re.compile(r"(?i)(?:[\w-]+ ){1,3}(?:ones|counts?|ones count|included) (?:too|as well)")
_EXCEPTION = re.compile(r"(?i)(?:[\w-]+ ){1,3}do(?:es)?(?:n['’]?t| not) count")
_TIES = re.compile(
    r"""(?ix)
      ^(?:only|just|except|exclud\w*|ignor\w*|skip\w*|without|minus|not|none|nothing|no|unless|if|provided|preferably
         |ideally|specifically|i\.e|namely|make\ sure|must|should|(?:has|have|needs?)\ to\ be|they|each|all|any\w*
         |every\w*|those|these|with|whose|where|which|that\ (?:are|have|has|is)|by|per|as|in|inside|within|or|from
         |using|take|(?:can|could|may)\ (?:I|we)\ (?:get|have|see)
         |(?:I\ |we\ )?(?:do(?:n['’]?t|\ not)\ )?(?:need|want)(?!\ (?:it\b|some|to\b)))\b
    | \b(?:ones|I\ meant?)\b | \b(?:only|too|instead|as\ well)$
    | \b(?:I|we)\ (?:only|just)\b | \b(?:I|we)(?:['’]m|['’]re|\ am|\ are)\ (?:only|just|after|looking|interested)\b
    """
)
_GOSSIP = re.compile(
    r"""(?ix)\b(?: asking | asked | boss | manager | client | waiting | gonna | gotta | ugh | lol | haha | sorry
      | thinking | (?:ca|wo|need)n['’]?t
      | (?<=\w\ )(?<!\bI\ )(?<!\bwe\ )(?<!you\ )(?<!just\ )(?<!only\ )(?:wants?|says?|would\ like) )\b"""
)
_SPEAKS = re.compile(r"(?i) (?:wants?|says?|asked|(?:is |are )?asking)\b")
_POINTS_BACK = re.compile(
    r"(?i)(?<!are )(?<!is )\bthere\b|\b(?:in|to|within|inside) (?:just )?(?:his|her|that|their)\b"
)
_PREAMBLE = re.compile(
    r"""(?ix) \ *(?:the|our|my|an?|we|I|\w+s)\ [^.?!]+\.\ (?:[^.?!,]+,\ )?(?:please|could|can|would)\b
        (?!.*\b(?:they|them|their|those|these|it|there|his|her)\b)"""
)


@dataclass(frozen=True)
class Clause:
    scan: Scan
    span: Span  # in the text
    at: range  # among the words

    @property
    def _text(self) -> str:
        return _LEAD.sub("", self.scan.request[slice(*self.span)].strip(), count=1)

    @property
    def is_a_reason(self) -> bool:
        return bool(_REASON.match(self._text))

    @property
    def is_a_waiver(self) -> bool:
        """It says that something is of no concern."""
        return bool(_WAIVER.search(self._text))

    @property
    def is_an_inclusion(self) -> bool:
        return bool(_INCLUSION.fullmatch(self._text))

    @property
    def is_an_exception(self) -> bool:
        return bool(_EXCEPTION.fullmatch(self._text))

    @property
    def is_a_preamble(self) -> bool:
        """It is a statement, before a polite request that does not refer to it."""
        request, (start, stop) = self.scan.request, self.span
        return request[stop:].startswith(".") and bool(_PREAMBLE.match(request, start))

    @property
    def is_tied(self) -> bool:
        """Its wording ties it to what is asked for, as in "only if ..." and "they must ..."."""
        scan, before = self.scan, self.at.start - 1
        unfinished = scan.plays(before - 1, "is", "the", "one", "in", "from") or scan.words[before - 1].key == "with"
        broken_off = scan.plays(before, "comma") and unfinished
        return broken_off or scan.plays(self.at.start, "only") or bool(_TIES.search(self._text))

    @property
    def is_pointed_to(self) -> bool:
        """A later "there" or "in that parish" may stand for a place in it."""
        return bool(_POINTS_BACK.search(self.scan.request, self.span[1]))

    @property
    def gossip(self) -> set[int]:
        """The words that tell what other people do or want, or why something will not do."""
        starts = {match.start() for match in _GOSSIP.finditer(self.scan.request)}
        return {index for index in self.at if self.scan.words[index].start in starts}

    def is_spoken_by(self, at: range) -> bool:
        """As it is by "the county" in "the county wants to know"."""
        scan = self.scan
        speaks = _SPEAKS.match(scan.request, scan.words[at.stop - 1].end)
        return bool(speaks) and not scan.plays(at.start - 1, "link", "in", "from")


def clauses_of(scan: Scan) -> Iterator[Clause]:
    within = {at for word in scan.words if word.kind != "mark" for at in range(word.start + 1, word.end)}
    breaks = [match.span() for match in _BREAK.finditer(scan.request) if match.start() not in within]
    start = 0
    for stop, after in (*breaks, (len(scan.request), 0)):
        if clause := clause_at(scan, (start, stop)):
            yield clause
        start = after


def clause_at(scan: Scan, span: Span) -> Clause | None:
    at = [index for index, word in enumerate(scan.words) if span[0] <= word.start < span[1]]
    return Clause(scan, span, range(at[0], at[-1] + 1)) if at else None


def is_a_seam(scan: Scan, index: int) -> bool:
    """Could a clause end just before this word?"""
    if not 0 < index < len(scan.words):
        return True
    before, word = scan.words[index - 1 : index + 1]
    gap = scan.request[before.end : word.start].strip()
    return "mark" in (before.kind, word.kind) or gap not in ("", "-") or not JOINING.isdisjoint((before.key, word.key))
