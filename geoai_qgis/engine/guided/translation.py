"""Requests in other languages. The model puts them into English, which is what the menu is built from."""

from __future__ import annotations

import re
from dataclasses import dataclass

from geoai_qgis.engine.context.templates import render
from geoai_qgis.engine.form import Ask, Prompt
from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.quantities import read_number
from geoai_qgis.engine.ground.words import name_keys, split
from geoai_qgis.engine.guided.foreign_measures import units_in, with_english_measures
from geoai_qgis.engine.guided.reading import Reading

_STAND_IN = re.compile(r"\bX(\d+)s?\b")
_OF = r"(?i: d(?:[eu]s?|el) | d['’])"  # joins the words of a name in French and Spanish
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")  # Thai, Lao, Japanese and Chinese
#: Of 1,320 model-written translations, 99 % have this share of the request's letters. A shorter one has lost a part.
_SHORTEST = 0.69


def is_foreign(grounding: Grounding) -> bool:
    """Has it the small words of another language, or are half of its words unknown?"""
    scan, unknown = grounding.scan, len(grounding.unknown)
    words = sum(word.kind == "word" for word in scan.words)
    unspaced = any(_UNSPACED.search(scan.words[index].raw) for index in grounding.unknown)
    return scan.lexicon.language != "en" or unspaced or unknown >= max(3, words / 2)


@dataclass(frozen=True)
class Translation:
    text: str
    sure: bool


def in_english(reading: Reading, ask: Ask) -> Translation | None:
    """There is none if the model has lost or changed a number or one of the data's own words."""
    request, own = _with_stand_ins(reading)
    request = with_english_measures(request, reading.grounding.scan.lexicon.language)
    reply = ask(Prompt(render("translation", request=request), max_tokens=32 + len(request), partial=True))
    reply = reply.strip().partition("\n")[0]
    if set(_STAND_IN.findall(reply)) != set(_STAND_IN.findall(request)) or _numbers(request) - _numbers(reply):
        return None
    sure = units_in(reply) <= units_in(request) and len(reply) >= _SHORTEST * len(request)
    return Translation(_STAND_IN.sub(lambda match: own.get(match[0].rstrip("s"), match[0]), reply), sure)


def _numbers(text: str) -> set[float | None]:
    return {read_number(word.raw) for word in split(text) if word.kind == "number"}


def _with_stand_ins(reading: Reading) -> tuple[str, dict[str, str]]:
    """The request with X1, X2 ... for the words that the data shares, which would match nothing once translated."""
    scan, spans = reading.grounding.scan, list[tuple[int, int]]()
    for index in sorted(scan.taken):
        word = scan.words[index]
        spellings = {word.raw, " ".join(name_keys(word.raw))}  # the second takes camel case apart
        if word.kind in ("word", "quoted") and not scan.is_idle(index) and any(map(reading.is_in_data, spellings)):
            joined = spans and re.fullmatch(f"[ -]*|{_OF}", scan.request[spans[-1][1] : word.start])
            spans.append((spans.pop()[0] if joined else word.start, word.end))
    request, own = scan.request, {}
    for number, (start, end) in reversed(list(enumerate(spans, 1))):
        own[f"X{number}"] = re.sub(_OF, " ", request[start:end])
        request = f"{request[:start]}X{number}{request[end:]}"
    return request, own
