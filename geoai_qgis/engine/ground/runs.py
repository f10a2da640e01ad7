"""The runs of words in a request that match the words of one name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from geoai_qgis.engine.ground.likeness import PART, SAME, abbreviates, likeness
from geoai_qgis.engine.ground.mentions import Scan
from geoai_qgis.engine.ground.spelling import is_english
from geoai_qgis.engine.ground.words import name_keys

CENTRELINES = ("centerline", "centreline")
SMALL = ("the", "one", "and", "or", "to", "from", "link", "in", "by", "not", "no", "is")


def runs(scan: Scan, name: str) -> Iterator[tuple[range, dict[str, float]]]:
    """Each run of words that matches words of the name, with how well each of those is matched."""
    parts, words, index = scan.lexicon.parts(name), scan.words, 0
    while index < len(words):
        matched: dict[str, float] = {}
        stop = index
        while stop < len(words) and stop not in scan.taken and words[stop].kind != "mark":
            word, step = words[stop], 1
            spelled = name_keys(word.raw)
            if "".join(spelled) == "".join(parts) or word.key == "".join(parts):
                found = dict.fromkeys(parts, SAME)
            elif len(pieces := scan.lexicon.parts(word.key)) > 1 and set(pieces) <= set(parts):
                found = dict.fromkeys(pieces, SAME)  # "flowlines" for NHD_Flowline
            elif pair := _run_together(word.key, parts):
                found = dict.fromkeys(pair, SAME)
            elif stop + 1 < len(words) and (joined := word.key + words[stop + 1].key) in parts:
                found, step = {joined: SAME}, 2
            elif short := _both_cut_short(scan, stop, parts):
                found, step = {short: PART}, 2
            elif (
                matched
                and (
                    word.key == "of"
                    or (word.key == "and" and len(parts) == 2 and not all(map(scan.lexicon.things.of, parts)))
                )
                and stop + 1 < len(words)
                and words[stop + 1].key in set(parts) - set(matched)
            ):
                found, step = {words[stop + 1].key: SAME}, 2  # "head of stock", "park and ride"
            elif not matched and _is_initial(scan, stop, parts):
                found = {parts[0]: PART}
            elif initials := _spelled_out(scan, stop, parts):
                found, step = {initials: PART}, len(initials)
            elif word.kind == "word" and spelled[-1:] and spelled[-1].isdigit() and set(spelled) <= set(parts):
                found = dict.fromkeys(spelled, SAME)  # ADM2
            elif "_" in word.raw or word.kind == "quoted":
                found = dict.fromkeys(spelled, SAME) if set(spelled) <= set(parts) else {}
            else:
                scores = {
                    part: likeness(word.key, part, scan.lexicon) for part in reversed(parts) if part not in matched
                }
                if (
                    sum(bool(scan.lexicon.things.of(part)) for part in parts) > 1
                ):  # of roads, unless it says of what else
                    scores = {part: score for part, score in scores.items() if part not in CENTRELINES or score == SAME}
                if word.key == "no" == parts[-1] and not matched:  # PERMIT_NO is a number
                    del scores["no"]
                best = max(scores, key=lambda part: (scores[part], part not in scan.lexicon.common), default="")
                found = {best: scores[best]} if best and scores[best] else {}
            if not found or not matched.keys().isdisjoint(found):
                break
            matched |= found
            stop += step
        if matched:
            index, stop = _with_abbreviations(scan, range(index, stop), parts, matched)
            yield range(index, stop), matched
        index = max(stop, index + 1)


def _with_abbreviations(scan: Scan, at: range, parts: Sequence[str], matched: dict[str, float]) -> tuple[int, int]:
    """Beside a match, a faint likeness is enough: "wards" after "council" for COUNCIL_WD. It is added to `matched`."""
    places = [place for place, part in enumerate(parts) if part in matched]
    start, stop = at.start, at.stop
    for index, place in ((start - 1, min(places) - 1), (stop, max(places) + 1)):
        noun = index == stop and index not in scan.taken and scan.plays(index, "filler", "generic")
        if (
            0 <= place < len(parts)
            and (scan.is_new(index) or noun)
            and abbreviates(parts[place], scan.words[index].key)
        ):
            matched[parts[place]] = PART
            start, stop = min(start, index), max(stop, index + 1)
    return start, stop


def _run_together(key: str, parts: Sequence[str]) -> tuple[str, ...]:
    """Two words of a name as one, the second perhaps cut short: "dogwalks" for `dog_walking`."""
    pairs = ((first, last) for first, last in pairwise(parts) if len(first) > 2 and key.startswith(first))
    return next((pair for pair in pairs if len(rest := key[len(pair[0]) :]) > 2 and pair[1].startswith(rest)), ())


def _both_cut_short(scan: Scan, index: int, parts: Sequence[str]) -> str:
    """The word of a name that stands for two words, as TRAFSIG does for "traffic signals"."""
    said = [word.key for word in scan.words[index : index + 2] if word.kind == "word"]
    if len(said) < 2 or not scan.is_new(index) or index + 1 in scan.taken or scan.plays(index + 1, *SMALL):
        return ""
    for part in (part for part in parts if part[0] == said[0][0] and len(part) > 4):
        for at in range(3, len(part) - 1):
            pairs = zip((part[:at], part[at:]), said, strict=True)
            if all(short == word or abbreviates(short, word) for short, word in pairs) and not is_english(part):
                return part
    return ""


def _is_initial(scan: Scan, index: int, parts: Sequence[str]) -> bool:
    """As "water" is in "water mains", for `wMain`."""
    said = [word.key for word in scan.words[index : index + 2]]
    return len(parts) > 1 and len(said) == 2 and scan.is_new(index) and (said[0][:1], said[1]) == tuple(parts[:2])


def _spelled_out(scan: Scan, start: int, parts: Sequence[str]) -> str:
    """The word of a name that the next words are the initials of: AADT for "annual average daily traffic"."""
    for part in (part for part in parts if 3 <= len(part) <= 5):
        at = range(start, min(start + len(part), len(scan.words)))
        initials = "".join(scan.words[i].key[:1] for i in at)
        a_word = scan.lexicon.knows(part) and not set(part.lstrip("a")).isdisjoint("aeiouy")
        if initials == part and not any(scan.plays(i, *SMALL) for i in at) and not a_word:
            return part
    return ""
