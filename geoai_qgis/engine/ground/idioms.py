"""Turns of speech and shorthand, read as plainer words whatever the data is.

A new word keeps the place in the text of those that it stands for, so messages still quote the user.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from geoai_qgis.engine.ground.crs_names import named_crs
from geoai_qgis.engine.ground.mentions import Scan
from geoai_qgis.engine.ground.words import Word, split

_SHARES = {"half": 50, "third": 33.333, "quarter": 25, "fifth": 20, "tenth": 10}
_REMOVE = "remove|erase|delete|drop|lose|(?:rub|wipe|take|knock) out|wipe|get rid of"
_BORDER = "(?:line|border|boundary)"
_ENTERED = "(?:filled in|filled out|entered)"
_SHADING, _CLASSES = r"\b(?:colou?r|shade|choropleth|graduated)\b.*", "(?:class|break|bin|band|range)"
_SETTING = "leaving|setting(?=.* aside)|putting(?=.* aside)"
_CLAUSE_END = "(?: [,.?!]|$| (?:and|yet|that|within|then)\\b)"
#: Matched against the words' keys. The first group is read as the plainer words.
_PATTERNS = (
    (rf"\b((?:{_REMOVE}) (?:all )?(?:the )?{_BORDER} between)\b", "dissolve"),
    (rf"\b((?:{_REMOVE}) (?:all )?(?:the )?(?:internal|inner) {_BORDER}(?: between| of| in)?)\b", "dissolve"),
    (r"\bfrom \d{4} (on)(?: [,.?!]|$| (?:and|that|which|with|within|in|inside|near|then|by|per)\b)", "onwards"),
    (r"(?<! or)(?<!much) (less) (?:the|all|any|everything|anything|whatever)\b", "minus"),
    (r"\d (min)\b", "minute"),
    (r"\b(?:put|store|stick|add|write) (?:it|that|them) ((?:in|into|to) the (?:attribute )?table)\b", "in a column"),
    # "Nothing can be within 50 m of a well, so cut that out" denies it once.
    (r"\b(not) (?:be|build|dig|go) within [^.]+ so (?:\w+ ){0,3}(?:cut|chop|knock|take|punch) [^.]*out of\b", "simply"),
    (r"\b((?:people|ppl|person)(?: total| in total)?(?: got| were| was| have been)? (?:hurt|injured))\b", "injured"),
    (r"\b(by the) \w+(?: \w+)? (?:they|it|each)\b", "by"),
    (r"\b(id) (?:love|like|want|rather|need|appreciate)\b", "i"),
    (r"\b(?:people|person|\w+ing|unit|home|tree) (to the) (?:acre|hectare|mile|km)\b", "per"),
    (r"[.?!,] (only (?:count|counting|consider|include|use|do)|(?:counting|consider|use|include) only)\b", "only"),
    (r"\b(?:total|sum|add up|count|how many|how much)\b.*[.?!] (count only)\b", "only"),
    (r"[.?!,] ((?:ignore|skip|exclude|leave out) the) (?:\w+ ){1,2}one\b", "only the non"),
    (r"\bonly [^.?!]+ (count)(?: [.!]|$)", "matter"),
    (r"^(out of) (?:the|all|those|these|them|my|our)\b", "among"),
    (
        rf"\b((?:nobody|no one|noone|nothing)(?: has| have| is| was| ever| been)* {_ENTERED}(?: for| under)?)\b",
        "missing",
    ),
    (rf"\b((?:(?:was|were|has|have) )?(?:not|never)(?: yet| been)* {_ENTERED}){_CLAUSE_END}", "is blank"),
    (r"\b(?:not|without|never)(?: \w+)? (a single)\b(?! (?:shape|polygon|feature|layer|part))", "a"),
    (rf"\b(?:with|have|has|is|are|got)(?: \w+){{0,4}} (filled (?:in|out)){_CLAUSE_END}", "not blank"),
    (r"\b(other than) [^\W\d]", "except"),
    (rf"\b({_SETTING}) (?:\w+ ){{1,4}}(?:aside|out){_CLAUSE_END}", "except"),
    (rf"\bexcept (?:\w+ ){{1,4}}(aside|out){_CLAUSE_END}", "simply"),
    (r"^make .+ (valid)(?: [.!]|$)", "repair"),
    (r"^(change the name of|relabel) .*\b(?:field|column)\b.* to\b", "rename"),
    (r"^(change) .*\b(?:field|column) name to\b", "rename"),
    (r"^rename .*\b(?:field|column) (name) to\b", "itself"),
    (r", (highlighted)(?: please| [.!]|$)", "highlight"),
    (r"^(add) .+ (?:each one|each|they|it) (?:is|are|lie|fall|sit) (?:in|within)(?: [.!]|$)", "attach"),
    (rf"{_SHADING} (in|into|with) \d+ {_CLASSES}\b", ","),  # the number is no value of the field before it
    (rf"{_SHADING} \d+ ({_CLASSES})(?: [,.!]|$| and| then)", "simply"),
    (r"^(put|show|display|write) the (?:\w+ ){0,2}name (?:of (?:\w+ ){1,4})?on the map\b", "label"),
    (r"^(share|spread|split) .+ (?:out|over|across|among) .+ by area\b", "apportion"),
    (r"\b(union overlay|overlay union)\b", "union"),
    (r"^(exclude) [^.,]+ from\b", "remove"),
)
_CHANGING = frozenset(["change", "increase", "decrease", "raise", "lower", "reduce", "bump", "widen", "shrink", "go"])
_FROM_TO = re.compile(r"(?<!\bto )\bfrom [\d.,]+(?: [a-z]+){0,2}? (to) \d")
_BARE_CRS = re.compile(
    r"\b(?:reproject|transform|crs|srid|projection|coordinate system)\b.* (?:to|into) (\d{4,5})(?: [,.!]|$| and| then)"
)
_STEPS = frozenset(["buffer", "dissolve", "clip", "erase", "intersect", "join", "centroid"])


def in_place_of(old: Sequence[Word], text: str) -> list[Word]:
    return [replace(word, start=old[0].start, end=old[-1].end) for word in split(text)]


def in_plain_words(scan: Scan) -> tuple[Word, ...]:
    words = list(scan.words)
    for index in range(1, len(words) - 1) if scan.lexicon.language == "en" else ():
        _mend_comparison(scan, words, index)
        _spell_out(scan, words, index)
    words = [replace(w, key=_people_as(scan, at)) if w.key == "people" else w for at, w in enumerate(words)]
    words = [replace(w, key="thousand") if _is_a_grand(scan, at) else w for at, w in enumerate(words)]
    for pattern, plain in _PATTERNS:
        words = _rewritten(words, pattern, plain)
    words = _with_old_value_last(scan, _with_epsg(scan, words))
    said = " ".join(word.key for word in words)
    if said.startswith("exclude the "):
        words[0] = replace(words[0], key="omit")
    for index in reversed(range(len(words))):
        hyphenated = words[index].key == "no" and scan.request[words[index].end :][:1] == "-"
        if hyphenated and index + 2 < len(words) and not scan.lexicon.paraphrases.starting(words, index)[0]:
            zone = "buffer" in scan.lexicon.hints.of(words[index + 2].key)
            # "A no-build zone" denies nothing, and "no-shelter stops" only the shelter.
            words[index : index + 1 + zone] = [] if zone else [replace(words[index], key="non")]
        _share_as_percent(scan, words, index)
        length, meanings = scan.lexicon.idioms.starting(words, index)
        if length:
            words[index : index + length] = in_place_of(words[index : index + length], meanings[0])
    return tuple(words)


def _rewritten(words: list[Word], pattern: str, plain: str) -> list[Word]:
    keys = [word.key.replace(" ", "_") for word in words]
    if not (match := re.search(pattern, " ".join(keys))):
        return words
    start, stop = (match.string.count(" ", 0, end) for end in match.span(1))
    return [*words[:start], *in_place_of(words[start : stop + 1], plain), *words[stop + 1 :]]


def _with_epsg(scan: Scan, words: list[Word]) -> list[Word]:
    """In "reproject it to 27700", the number is a code, and in "to Web Mercator" the name stands for one."""
    if (named := named_crs(scan.request)) and (at := [i for i, word in enumerate(words) if word.start in named[0]]):
        return [*words[: at[0]], *in_place_of(words[at[0] : at[-1] + 1], f"EPSG:{named[1]}"), *words[at[-1] + 1 :]]
    match = _BARE_CRS.search(" ".join(word.key for word in words))
    return _rewritten(words, _BARE_CRS.pattern, f"EPSG:{match[1]}") if match else words


def _with_old_value_last(scan: Scan, words: list[Word]) -> list[Word]:
    """ "Change it from 50 to 80 m" is "change it to 80 m instead of 50 m", and no range."""
    verb = next((at for at, word in enumerate(words) if word.key in _CHANGING), None)
    match = _FROM_TO.search(" ".join(word.key.replace(" ", "_") for word in words))
    if verb is None or not match or not scan.only(0, verb, "filler", "comma", "and", "no"):
        return words
    start, to = (match.string.count(" ", 0, end) for end in (match.start(), match.start(1)))
    unit = words[to + 2 : to + 2 + scan.lexicon.units.starting(words, to + 2)[0]] if to == start + 2 else []
    old = words[start + 1 : to] + [replace(word, start=words[to - 1].start, end=words[to - 1].end) for word in unit]
    return [*words[:start], *words[to:], *in_place_of(words[start : start + 1], "instead of"), *old]


def _is_a_grand(scan: Scan, index: int) -> bool:
    said = [word.key for word in scan.words[index : index + 2]]
    before = scan.words[index - 1]
    counted = index > 0 and (before.kind == "number" or bool(scan.lexicon.numbers.of(before.key)))
    return counted and said[0] == "grand" and said[1:] != ["total"]


def _people_as(scan: Scan, index: int) -> str:
    """People are a capacity where they are what is held, and riders where they are the ones who get on."""
    before = " ".join(word.key for word in scan.words[:index])
    after = " ".join(word.key for word in scan.words[index + 1 :])
    if re.match(r"(?:(?:who|that|a|per|each|day|daily) )*(?:get(?:ting)? on|board(?:ing)?)\b", after):
        return "rider"
    held = re.search(r"\b(?:hold|holding|accommodate|room for)(?: (?!with|in|of|and)[\w.]+){0,4}$", before)
    asked = re.match(r"(?:can|could|do|doe|does|will|would) .*\b(?:hold|accommodate|room for)\b(?! an? )", after)
    return "capacity" if held or (asked and not re.search(r"\b(?:that|which|live)\b", asked[0])) else "people"


def _mend_comparison(scan: Scan, words: list[Word], index: int) -> None:
    before, word, after = words[index - 1 : index + 2]
    than = replace(word, key="than")
    if word.key in ("then", "as") and scan.lexicon.before_number.ending((before, than), 2)[0] == 2:
        words[index] = than
    unit = scan.lexicon.units.starting(words, index + 2)[0]
    if word.key == "top" and after.kind == "number" and (unit or word.raw.lower() == "tops"):
        words[index] = replace(word, key="over")  # "which lakes top 20 acres"
    if after.key == "than" and word.key.endswith("er") and not _is_known_comparative(scan, words, index):
        words[index] = replace(word, key="more")  # "steeper than"; those that mean less are listed


def _spell_out(scan: Scan, words: list[Word], index: int) -> None:
    """The number of words stays the same."""
    before, word, after = words[index - 1 : index + 2]
    if (word.key, after.key) == ("out", "of") and scan.plays(0, "builds") and not scan.has_cue("erase", "clip"):
        words[index : index + 2] = replace(word, key="simply"), replace(after, key="from")  # "make a layer out of"
    twice = word.key == "by" and before.raw.lower() == after.raw.lower() and scan.is_new(index - 1)
    if twice and "dissolve" not in scan.lexicon.cues.of(words[index - 2].key):  # "parish by parish"
        words[index - 1 : index + 1] = *in_place_of([before], "for"), *in_place_of([word], "each")
    if before.key in ("mind", "try") and word.key.endswith("ing"):  # "mind trimming"
        bases = (word.key[:-3], f"{word.key[:-3]}e", word.key[:-4])
        words[index] = replace(word, key=next(filter(scan.lexicon.cues.of, bases), word.key))
    if word.raw == "w" and not scan.plays(index - 1, "or", "and", "equals"):
        words[index] = replace(word, key="with")
    if word.key == ">" and _STEPS.intersection(scan.lexicon.cues.of(after.key)):
        words[index] = replace(word, key="then", kind="word")  # "buffer > dissolve"
    single = scan.plays(index + 1, "shape", "layer", "field") or after.key == "combined"
    if word.key == "1" and single and not (scan.plays(index - 1, "equals") or scan.is_new(index - 1)):
        words[index] = replace(word, key="one", kind="word")  # "into 1 layer", but not "ward 1 polygon"


def _share_as_percent(scan: Scan, words: list[Word], index: int) -> None:
    """ "Over a quarter of the people", and "over one in five"."""
    rest = [word.key for word in words[index : index + 4]]
    measured = any(scan.lexicon.units.starting(words, at)[0] for at in range(index, index + len(rest)))
    whole = scan.lexicon.numbers.of(rest[2]) if len(rest) > 2 and rest[:2] == ["one", "in"] else ()
    if whole and scan.lexicon.before_number.ending(words, index)[0]:
        words[index : index + 3] = in_place_of(words[index : index + 3], f"{100 / float(whole[0]):.5g} percent of")
    elif index > 1 and rest[1:2] == ["of"] and rest[0] in _SHARES and not measured:
        start = index - (words[index - 1].key in ("a", "one"))
        if scan.lexicon.before_number.ending(words, start)[0]:
            words[start : index + 1] = in_place_of(words[start : index + 1], f"{_SHARES[rest[0]]} percent")


def _is_known_comparative(scan: Scan, words: Sequence[Word], index: int) -> bool:
    tables = (scan.lexicon.before_number, scan.lexicon.idioms, scan.lexicon.hints, scan.lexicon.grammar)
    aged = "age" in scan.lexicon.properties.of(words[index].key)
    return aged or any(table.starting(words, index)[0] for table in tables)
