"""The everyday words of GIS requests, read from `languages/`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from geoai_qgis.engine.ground.words import Word, key_of, name_keys, split

_PLACES = ("area", "site", "zone", "well", "stop", "line", "point", "school", "park", "road", "station")
_ENDINGS = ("name", "zone", "poly")
_IDLE = frozenset(["filler", "creates", "asks", "keeps"])
LANGUAGES = Path(__file__).with_name("languages")


class Phrases:
    """Phrases of one or more words, each with the meanings under which a table lists it."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self.meanings: dict[tuple[str, ...], tuple[str, ...]] = {}
        self.listed: dict[str, list[str]] = {}
        for table in tables:
            for meaning, listed in table.items():
                for text in listed.split(","):
                    self.listed.setdefault(meaning, []).append(text.strip())
                    phrase = tuple(word.key for word in split(text))
                    if phrase and meaning not in self.meanings.get(phrase, ()):
                        self.meanings[phrase] = (*self.meanings.get(phrase, ()), meaning)

    def starting(self, words: Sequence[Word], start: int) -> tuple[int, tuple[str, ...]]:
        """The length and meanings of the longest phrase that starts at a word."""
        for length in range(min(5, len(words) - start), 0, -1):
            if found := self.meanings.get(tuple(word.key for word in words[start : start + length])):
                return length, found
        return 0, ()

    def ending(self, words: Sequence[Word], stop: int) -> tuple[int, tuple[str, ...]]:
        """The same for a phrase that ends just before a word."""
        for length in range(min(5, stop), 0, -1):
            if found := self.meanings.get(tuple(word.key for word in words[stop - length : stop])):
                return length, found
        return 0, ()

    def of(self, key: str) -> tuple[str, ...]:
        return self.meanings.get((key,), ())


@dataclass(frozen=True, eq=False)
class Lexicon:
    language: str
    grammar: Phrases
    numbers: Phrases
    units: Phrases
    before_number: Phrases
    after_number: Phrases
    cues: Phrases  # words that ask for an operation, so an answer without it is incomplete
    hints: Phrases  # words that only make an operation likely
    things: Phrases  # synonyms for what layers hold
    properties: Phrases  # synonyms for what fields and their values say
    paraphrases: Phrases  # phrases that can stand for each other
    idioms: Phrases  # phrases that are always read as plainer ones
    common: frozenset[str]  # words of the language itself, which name nothing in the data

    @cached_property
    def _phrase_words(self) -> frozenset[str]:
        tables = (self.before_number, self.after_number, self.cues, self.hints, self.things, self.properties)
        return frozenset(key for table in tables for phrase in table.meanings for key in phrase)

    @cached_property
    def everyday(self) -> frozenset[str]:
        """All the words that it lists."""
        tables = (self.paraphrases, self.units)
        return self.common | self._phrase_words | {key for table in tables for p in table.meanings for key in p}

    def knows(self, key: str) -> bool:
        """Is it a word of any phrase?"""
        return key in self._phrase_words

    def says_percent(self, name: str) -> bool:
        return any("percent" in self.properties.of(key) for key in name_keys(name))

    def is_idle_form(self, key: str) -> bool:
        """Is it "identifying" or "spatially", a form of a word that says nothing? One in -ed may describe features."""
        stem = re.sub(r"(?:ing|ly)$", "", key)
        return len(key) > len(stem) > 3 and any(
            _IDLE.issuperset(self.grammar.of(base) or "?") for base in (stem, f"{stem}e")
        )

    @lru_cache(maxsize=50_000)  # noqa: B019 (lexicons are few, and live as long as the process)
    def parts(self, name: str) -> tuple[str, ...]:
        """The words of a name, also where they are run together, as in TOTALPOP."""
        return tuple(piece for part in name_keys(name) for piece in self._pieces(part))

    def _pieces(self, part: str) -> tuple[str, ...]:
        def listed(key: str) -> bool:
            return bool(self.things.of(key) or self.properties.of(key) or self.units.of(key))

        splits = ((key_of(part[:at]), part[at:]) for at in range(3, len(part) - 2) if not listed(part))
        pairs = (
            (first, last) for first, last in splits
            if (listed(first) and listed(last)) or (len(first) > 4 and last in _PLACES) or last in _ENDINGS
        )  # fmt: skip
        return (part,) if part in self.common else next(pairs, (part,))

    @lru_cache(maxsize=100)  # noqa: B019
    def with_nouns(self, keys: frozenset[str]) -> Lexicon:
        """The same, except that these words may name something."""
        return replace(self, common=self.common - keys) if keys else self

    def plays(self, word: Word, *roles: str) -> bool:
        return any(role in roles for role in (("comma",) if word.key == "," else self.grammar.of(word.key)))

    def alike(self, one: str, other: str) -> bool:
        return any(set(table.of(one)) & set(table.of(other)) for table in (self.things, self.properties))


@cache
def _read(language: str) -> dict[str, Any]:
    return tomllib.loads((LANGUAGES / f"{language}.toml").read_text(encoding="utf-8"))


@cache
def _lexicon(language: str) -> Lexicon:
    names = ("grammar", "numbers", "units", "before_number", "after_number", "cues", "hints", "things", "properties",
             "paraphrases", "idioms")  # fmt: skip
    shared = ("units", "before_number", "things", "properties")  # symbols, and layers with English names
    tables = {
        name: Phrases(_read("en")[name] if name in shared else {}, _read(language).get(name, {})) for name in names
    }
    common = {phrase[0] for name in names[:7] for phrase in tables[name].meanings if len(phrase) == 1}
    return Lexicon(language, common=frozenset(common), **tables)


@cache
def _own_words(language: str) -> Phrases:
    return Phrases(*(_read(language)[table] for table in ("grammar", "cues", "hints")))


def lexicon_for(words: Sequence[Word]) -> Lexicon:
    """The lexicon whose words the request uses most; English where that is a tie."""
    languages = sorted((path.stem for path in LANGUAGES.glob("*.toml")), key=lambda name: name != "en")
    return _lexicon(max(languages, key=lambda name: sum(bool(_own_words(name).of(word.key)) for word in words)))
