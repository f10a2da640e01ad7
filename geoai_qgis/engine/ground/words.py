"""A request, a name or a value as a row of comparable words."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Kind = Literal["quoted", "file", "crs", "number", "word", "mark"]

_TOKEN = re.compile(
    r"""(?P<quoted>(?<!\w)(?:"[^"\n]+"|'[^'\n]+'|“[^”\n]+”|«[^»\n]+»|`[^`\n]+`)(?!\w))
      | (?P<file>(?<![\w/\\.-])[\w/\\.-]+\.(?:gpkg|shp|geojson|json|csv|xlsx|fgb|kml|parquet|html|png|pdf|svg|txt)\b)
      | (?P<crs>\b(?:epsg|esri)\s*:?\s*\d{4,6}\b)
      | (?P<number>(?:(?<![\w.-])-)?(?:\d{4}-\d\d-\d\d|\d+/\d+(?![\d/])|\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)
            |\d+(?:st|nd|rd|th)\b|\d+(?:[.,]\d+)*|(?<!\w)\.\d+|[½¼¾]))
      | (?P<word>km/h\b|mg/l\b|(?<!\d)(?<!\d\s)[$£€](?!\s?[\d.]|\w)|w/(?:in|o)\b|\bw/|(?<=\d)['′](?!\w)
            |[^\W\d]\w*(?:['’](?:t|s|d|m|re|ll|ve)\b)?)
      | (?P<mark>(?<=\s)-(?=\s)|[-=]+>|→|[<>!=]=|<>|[<>=≥≤,;:.?!()%+*/&\#])""",
    re.VERBOSE | re.IGNORECASE,
)
_CURRENCIES, _MAGNITUDES = "$£€", {"m": "million", "mil": "million", "bn": "billion"}  # $2m is no distance
_SHORTHAND = {"km/h": "kmh", "mg/l": "mg", "w/": "with", "w/in": "within", "w/o": "without", "'": "ft", "′": "ft"}
_SHORTHAND |= dict.fromkeys(_CURRENCIES, "amount")  # with no number, as in "total $"
#: Typed without the apostrophe.
_DENIAL = re.compile("(?:is|are|was|were|do|does|did|has|have|had|ca|could|wo|would|should|ai)nt")
_NAME_PART = re.compile(r"(?<![A-Za-z])k(?:Wh?|V)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


@dataclass(frozen=True)
class Word:
    raw: str
    key: str  # folded and singular: what is compared
    kind: Kind
    start: int
    end: int


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


@lru_cache(maxsize=100_000)
def key_of(word: str) -> str:
    word = fold(word).replace("’", "'")
    word = _SHORTHAND.get(word, word)
    if word.endswith("n't") or _DENIAL.fullmatch(word):
        return "not"
    word = word.partition("'")[0]
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("sses", "shes", "ches", "xes", "buses", "tuses", "puses")):
        return word[:-2]
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        return word[:-1]
    return word


@lru_cache(maxsize=100_000)
def stem_of(key: str) -> str:
    """What "managing", "manager" and "management" share. A bare stem stays apart: parking is no park."""
    stem = re.sub(r"(?:ing|ed|er|or|ment|ation|ion|al|ance|ship)$", "", key)
    return f"{stem.rstrip('e')}-" if 4 <= len(stem) < len(key) else key


def are_kin(one: str, other: str) -> bool:
    """Are they names for one kind of thing, as `city_parks` and `state_parks` are, or `wells_old` and `wells_new`?"""
    first, second = name_keys(one), name_keys(other)
    if one == other or not (first and second) or any(key.isdigit() for key in {*first} ^ {*second}):
        return False
    return first[-1] == second[-1] or (first[0] == second[0] and fold(one).startswith(f"{first[0]}s"))


def split(text: str) -> tuple[Word, ...]:
    words: list[Word] = []
    for match in _TOKEN.finditer(re.sub(r"(?i)<(null)>", r" \1 ", text)):
        if re.fullmatch(r"\d\d?(?:,\d\d?){2,}", match[0]):  # a list with no spaces
            for item in re.finditer(r"\d+|,", match[0]):
                start, end = (match.start() + at for at in item.span())
                words.append(Word(item[0], item[0], "mark" if item[0] == "," else "number", start, end))
            continue
        kind: Kind = match.lastgroup  # type: ignore[assignment]
        raw = match[0][1:-1] if kind == "quoted" else match[0]
        key = key_of(raw) if kind == "word" else " ".join(keys(raw)) if kind == "quoted" else raw.lower()
        if words and words[-1].kind == "number" and text[: words[-1].start].endswith(tuple(_CURRENCIES)):
            key = _MAGNITUDES.get(key, key)
        words.append(Word(raw, key, kind, match.start(), match.end()))
    return tuple(words)


def keys(text: str) -> tuple[str, ...]:
    """The words of a value, without its punctuation."""
    return tuple(key_of(word) for word in re.findall(r"\d+|[^\W\d_][^\W_]*(?:['’]s\b)?", text))


@lru_cache(maxsize=50_000)
def name_keys(name: str) -> tuple[str, ...]:
    """The words of a name in snake case, camel case or plain words."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return tuple(key_of(part) for part in _NAME_PART.findall(plain))


def without_year_range(title: str) -> str:
    """Beside `floods_2019_2024`, "2024" picks out some floods and does not name the layer."""
    return re.sub(r"(?<=[^\W\d_])[ _-]*[12]\d{3}(?:[ _-]|[ _]to[ _])[12]\d{3}$", "", title)
