"""Numbers as people type them, with their units and comparisons."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from geoai_qgis.engine.ground.mentions import OPPOSITE, Quantity, Scan
from geoai_qgis.operations.units import AREAS, LENGTHS


def read_number(text: str, language: str = "en") -> float | None:
    """`1,000` is a thousand in English and `1.000` elsewhere; `0,5` and `0.5` are a half everywhere."""
    if text in ("½", "¼", "¾"):
        return unicodedata.numeric(text)
    if fraction := re.fullmatch(r"(\d+)/(0*[1-9]\d*)", text):
        return int(fraction[1]) / int(fraction[2])
    text = re.sub(r"(?i)[\s']|(?:st|nd|rd|th)$", "", text)
    if "," in text and "." in text:
        text = text.replace("," if text.rfind(".") > text.rfind(",") else ".", "")
    elif grouped := re.fullmatch(r"-?[1-9]\d{0,2}(?:([.,])\d{3})+", text):
        mark = grouped[1]
        if text.count(mark) > 1 or mark == ("," if language == "en" else "."):
            text = text.replace(mark, "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _term(scan: Scan, index: int) -> float | None:
    if index >= len(scan.words) or index in scan.taken:
        return None
    word = scan.words[index]
    if word.kind == "number":
        return read_number(word.raw, scan.lexicon.language)
    return next((float(value) for value in scan.lexicon.numbers.of(word.key)), None)


def _number(scan: Scan, start: int) -> tuple[float | None, int]:
    """The number at a word and where it ends: "two hundred and fifty", "one and a half", "half a", "50k"."""
    total, current, stop = 0.0, _term(scan, start), start + 1
    if current is None:
        return None, start
    while True:
        skip = stop
        while scan.plays(skip, "and", "one") and skip < stop + 2:
            skip += 1
        term = _term(scan, skip)
        spelled = term is not None and scan.words[skip].kind == "word"
        if stop < len(scan.words) and scan.words[stop].key == "k" and not _measures_ground(scan, stop + 1):
            current, skip = current * 1000, stop
        elif term is None:
            break
        elif term < 1 and spelled and skip == stop and current > 1 and not _is_share_of_something(scan, skip):
            break  # "the 3 quarters with the most shops" are parts of a town
        elif term < 1 and (spelled or current == int(current)) and (skip == stop or spelled):
            current = current * term if spelled and skip == stop else current + term
        elif spelled and term >= 1000 and (skip == stop or (current < 1 and skip == stop + 1)):  # "half a million"
            total, current = total + current * term, 0.0
        elif (spelled and skip <= stop + 1 and term == 12 and scan.words[skip].key == "dozen") or (
            spelled and skip == stop and term == 100
        ):
            current *= term
        elif spelled and (total + current) % 10 == 0 and term < total + current and scan.words[stop - 1].kind == "word":
            current += term
        else:
            break
        stop = skip + 1
    return total + current, stop


def _measures_ground(scan: Scan, index: int) -> bool:
    """Is the "k" before this word a kilometre, as in "2k from" and "2k catchments"?"""
    meanings = (*scan.lexicon.cues.starting(scan.words, index)[1], *scan.lexicon.hints.starting(scan.words, index)[1])
    return scan.plays(index, "from") or "buffer" in meanings


def _is_share_of_something(scan: Scan, index: int) -> bool:
    return scan.plays(index + 1, "from") or bool(_unit(scan, index + 1, 0)[0])


def _unit(scan: Scan, start: int, number: float) -> tuple[str, int]:
    at = start
    while number < 1 and scan.plays(at, "one", "from") and at < start + 2:  # "a quarter of a mile"
        at += 1
    length, units = scan.lexicon.units.starting(scan.words, at)
    if not units and at < len(scan.words) and scan.words[at].key == "k":
        return "km", at + 1
    return (units[0], at + length) if units else ("", start)


def _plain(scan: Scan) -> list[Quantity]:
    found, index = [], 0
    while index < len(scan.words):
        number, stop = _number(scan, index)
        units = LENGTHS | AREAS if scan.lexicon.before_number.ending(scan.words, index)[0] else LENGTHS
        if number is None and scan.plays(index, "one") and _unit(scan, index + 1, 1)[0] in units:
            number, stop = 1.0, index + 1
        if number is None:
            index += 1
            continue
        plus = stop + 1 < len(scan.words) and scan.words[stop].key == "+" and bool(_unit(scan, stop + 1, number)[0])
        unit, stop = _unit(scan, stop + plus, number)
        rest = _term(scan, stop + 2) if unit and scan.plays(stop, "and") and scan.plays(stop + 1, "one") else None
        if rest and rest < 1 and not _unit(scan, stop + 3, 0)[0]:  # "a mile and a half"
            number, stop = number + rest, stop + 3
        start = index - 1 if scan.plays(index - 1, "one") and scan.words[index].kind == "word" else index
        found.append(Quantity(range(start, stop), "", (number,), unit, ">=" * plus, first=start))  # "2+ miles"
        index = stop
    for position in range(len(found) - 2, -1, -1):  # "100, 200 and 500 m" share their unit
        this, following = found[position], found[position + 1]
        listed = scan.only(this.at.stop, following.at.start, "and", "or", "to", "comma")
        listed &= not _is_a_pronoun(scan, this, following)
        # "Around the wells 100, 200 and 500 m" has three distances.
        several = scan.words[this.first - 1].raw.lower().endswith("s") and following.at.stop == following.first + 1
        if not this.unit and following.unit and listed and (several or not _named(scan, this)):
            found[position] = replace(this, unit=following.unit)
    return found


def _is_a_pronoun(scan: Scan, this: Quantity, following: Quantity) -> bool:
    """ "Quick one, 50 m around ..." lists nothing, while "by one, 2 and 5 km" does."""
    one = this.numbers == (1,) and scan.words[this.first].kind == "word" and scan.plays(this.at.stop, "comma")
    spelled = scan.words[following.first].kind == "word"
    goes_on = scan.plays(following.at.stop, "and", "or", "comma") and following.numbers > this.numbers
    return one and not (goes_on or (spelled and following.numbers > this.numbers))


def _named(scan: Scan, quantity: Quantity) -> bool:
    """Does the number belong to the word before it, as in "Ward 7, 500 m"?"""
    before = quantity.at.start - 1
    return scan.is_new(before) or before in scan.taken


def _compared(scan: Scan, quantity: Quantity) -> Quantity:
    start, stop = quantity.at.start, quantity.at.stop
    lead = start - 1 if scan.plays(start - 1, "about", "one") else start
    length, before = scan.lexicon.before_number.ending(scan.words, lead)
    if scan.plays(lead - 1, "than") and not before:  # "more ground than"
        length, before = (
            3,
            scan.lexicon.before_number.ending((*scan.words[: lead - 2], scan.words[lead - 1]), lead - 1)[1],
        )
    before = () if quantity.unit and "time" in before else before
    if before:
        start = lead - length
    length, after = scan.lexicon.after_number.starting(scan.words, stop)
    if (
        not after
        and not quantity.unit
        and scan.plays(stop, "unit")
        and scan.lexicon.cues.starting(scan.words, stop)[0] < 2
    ):  # "30 inches or more"
        length, after = scan.lexicon.after_number.starting(scan.words, stop + 1)
        length += 1
    if after == ("size",) and not quantity.unit:
        length, after = 0, ()  # "three long fences"
    stop += length
    if after and scan.words[stop - 1].key == "older" and quantity.numbers[0] < 1000:
        after = (">=",)  # an age, and not a year
    meanings = (*after, *before)
    test = next((meaning for meaning in meanings if meaning in OPPOSITE or meaning == "between"), quantity.test)
    if test in OPPOSITE and before and scan.plays(start - 1, "not", "no"):
        test, start = OPPOSITE[test], start - 1
    if quantity.unit in AREAS or (
        quantity.unit in LENGTHS and "size" in meanings and not scan.plays(stop, "away", "source")
    ):
        role = "size" if test else "number"
    elif "dimension" in meanings:
        role = "threshold"  # a height or a depth, and no distance
    else:
        role = "distance" if quantity.unit in LENGTHS else "threshold" if test else "number"
    return replace(quantity, at=range(start, stop), test=test, role=role)  # type: ignore[arg-type]


def _without_test(scan: Scan, quantity: Quantity) -> Quantity:
    at = range(quantity.first, quantity.at.stop)
    role = "number" if quantity.role in ("threshold", "size") else quantity.role
    return replace(quantity, at=at, text=scan.text(at), test="", role=role)


def _opens_range(scan: Scan, first: Quantity, second: Quantity) -> bool:
    """ "Grades 1 to 3", "from 1990 through 1995" and "2-5 ha"."""
    dash = scan.request[scan.words[first.at.stop - 1].end : scan.words[second.at.start].start] in ("-", "–", " – ")
    linked = dash or (second.at.start == first.at.stop + 1 and scan.plays(first.at.stop, "to"))
    tested = second.test or (first.test and scan.words[first.at.start].key != "within")
    if tested or not linked or first.numbers >= second.numbers or first.unit not in ("", second.unit):
        return False
    if second.unit in LENGTHS:
        measured = scan.lexicon.properties.starting(scan.words, second.at.stop)[0] > 0 or second.role == "size"
        return dash or measured or scan.plays(second.at.stop, "source", "of", "away")
    return dash or scan.is_new(first.at.start - 1) or scan.plays(first.at.start - 1, "source", "is", "in", "about")


def _as_range(scan: Scan, first: Quantity, second: Quantity) -> Quantity:
    at = range(first.at.start - scan.plays(first.at.start - 1, "source"), first.at.stop)
    return replace(first, at=at, test="between", role="distance" if second.unit in LENGTHS else "threshold")


def find_quantities(scan: Scan) -> list[Quantity]:
    """Every number in the request. Nothing is marked as taken: a number may yet be part of a name."""
    found: list[Quantity] = []
    for plain in _plain(scan):
        quantity = _compared(scan, plain)
        last = found[-1] if found else None
        if last and _opens_range(scan, last, quantity):
            last = replace(_as_range(scan, last, quantity), unit=quantity.unit)
        if last and last.test == "between" and len(last.numbers) == 1 and plain.at.start <= last.at.stop + 1:
            scale = (LENGTHS | AREAS).get(last.unit, 1) / (LENGTHS | AREAS).get(quantity.unit or last.unit, 1)
            role = "size" if quantity.unit in AREAS or "size" in (last.role, quantity.role) else last.role
            numbers = (last.numbers[0] * scale, quantity.numbers[0])
            at = range(last.at.start, quantity.at.stop)
            quantity = replace(last, at=at, numbers=numbers, unit=quantity.unit, role=role)
            found.pop()
        found.append(replace(quantity, text=scan.text(quantity.at)))
    found = [_without_test(scan, q) if q.test == "between" and len(q.numbers) == 1 else q for q in found]
    spelled_one = [q for q in found if q.role == "number" and not q.unit and scan.words[q.at.stop - 1].kind == "word"]
    return [q for q in found if q not in spelled_one or q.numbers[0] > 1]  # "one" and "half" are mostly not numbers


def find_units(scan: Scan) -> list[Quantity]:
    """Units that stand without a number, as in "the area in hectares"."""
    found, index = [], 0
    while index < len(scan.words):
        length, units = scan.lexicon.units.starting(scan.words, index)
        at = range(index, index + max(length, 1))
        if units and scan.free(at):
            found.append(Quantity(at, scan.text(at), (), units[0], role="unit", first=index))
        index = at.stop
    return found
