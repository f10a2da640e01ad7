"""Numbers and units in other languages. A small model turns "200 voet" into "200 m", so code puts them into English."""

from __future__ import annotations

import re

from geoai_qgis.engine.ground.lexicon import lexicon_for
from geoai_qgis.engine.ground.quantities import read_number
from geoai_qgis.engine.ground.words import fold, key_of, split

#: In German, French, Spanish, Dutch, Portuguese and Italian, without accents.
_IMPERIAL = {
    "feet": "fuss|pieds?|pies?|voet|voeten|pes?|pied[ei]",
    "miles": "meilen?|millas?|mijl|mijlen|milhas?|migli[ao]",
    "yards": "[ijy]ard[ae]s?|verges?",
    "acres": "acr[io]",
}
#: These begin alike in many languages, and the model knows them.
_METRIC = {"m": r"met[er]|метр|米", "km": r"[kc]h?ilom|quilom|километр|公里", "ha": r"he[ck]t|ettar|гектар"}


def with_english_measures(request: str, language: str) -> str:
    """ "1.500 piedi" is "1500 feet". Where the language is not known, three digits after any mark are thousands."""
    words = split(request)
    for index, word in reversed(list(enumerate(words))):
        english = word.raw
        if word.kind == "number" and re.fullmatch(r"-?\d+(?:[.,\s']\d+)+", word.raw):
            grouped = language == "en" and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", word.raw)
            if (number := read_number(word.raw, "en" if grouped else "other")) is not None:
                english = f"{number:.12g}"
        elif index and words[index - 1].kind == "number":
            english = _imperial(word.raw) or english
        request = request if english == word.raw else request[: word.start] + english + request[word.end :]
    return request


def _imperial(word: str) -> str:
    return next((unit for unit, names in _IMPERIAL.items() if re.fullmatch(names, fold(word))), "")


def units_in(text: str) -> set[str]:
    """The units that a text names in any language. A square one counts as its side."""
    units = lexicon_for(()).units
    words = [fold(word.raw).removeprefix("quadrat") for word in split(text)]
    known = {unit for word in words for unit in units.of(key_of(_imperial(word) or word))}
    metric = {unit for unit, start in _METRIC.items() if any(re.match(start, word) for word in words)}
    return {unit.removesuffix("2") for unit in known | metric}
