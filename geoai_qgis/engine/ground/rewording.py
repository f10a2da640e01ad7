"""Reading a request in the data's own words: "firehouse" as "fire station", and a typo as the word it nearly spells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from geoai_qgis.engine.ground.flags import yes_value
from geoai_qgis.engine.ground.idioms import in_place_of, in_plain_words
from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.likeness import INFLECTED, PART, abbreviates, likeness, shares_root
from geoai_qgis.engine.ground.mentions import Mention, Scan
from geoai_qgis.engine.ground.runs import SMALL
from geoai_qgis.engine.ground.spelling import closest, in_one_spelling, is_english
from geoai_qgis.engine.ground.value_index import category_phrases
from geoai_qgis.engine.ground.words import Word, keys, name_keys
from geoai_qgis.engine.layers.profile import Profile

Phrase = tuple[str, ...]


def _names(profiles: Sequence[Profile]) -> Iterator[Phrase]:
    for profile in profiles:
        yield from map(name_keys, (profile.title, *(name for f in profile.fields for name in (f.name, f.alias))))


def paraphrased(scan: Scan, profiles: Sequence[Profile]) -> tuple[Word, ...]:
    """Read a phrase that the data does not use as one of the same meaning that it does."""
    words, table = in_plain_words(replace(scan, words=_spelled_apart(scan, profiles))), scan.lexicon.paraphrases
    if not any(table.starting(words, index)[0] for index in range(len(words))):
        return words

    @cache
    def data_of(described: tuple[str, ...]) -> str:
        layers = [p for p in profiles if not described or p.name in described]
        return "|".join(f" {' '.join(phrase)} " for phrase in (*_names(layers), *category_phrases(layers)))

    def in_title(text: str) -> bool:
        return any(set(keys(text.removeprefix("not "))) <= set(scan.lexicon.parts(p.title)) for p in profiles)

    def used(text: str, data: str) -> bool:
        *value, noun = keys(text.removeprefix("not ")) or ("",)
        typed = len(value) == 1 and f"| {value[0]} |" in f"|{data}|" and in_title(noun)  # `Secondary` among schools
        return "%" not in text and (f" {' '.join((*value, noun))} " in data or in_title(text) or typed)

    result: list[Word] = []
    index = 0
    while index < len(words):
        length, meanings = table.starting(words, index)
        said = words[index : index + max(length, 1)]
        following = [word.key for word in words[index + len(said) :][:1]]
        nouns = [said[-1].key, *following] if length > 1 else following
        # Before a layer's name, it is that layer's words that count.
        data = data_of(tuple(p.name for p in profiles if length and set(name_keys(p.title)[-1:]) & set(nouns)))
        others = [text for meaning in meanings for text in table.listed[meaning] if used(text, data)]
        as_said = used(" ".join(word.key for word in said), data)
        as_said |= bool(others) and _is_cut_short_in_a_name(said, following, profiles, scan.lexicon)
        kind = any("type" in scan.lexicon.properties.of(word.key) for word in words[index + 1 : index + 2])
        as_said |= kind and len(said) == 1  # "functional class" names a field
        as_said |= said[0].key.startswith("un") and f"| {said[0].key[2:]} |" in f"|{data}|"  # the opposite of a flag
        other = "" if as_said else max(others, key=in_title, default="")
        result += in_place_of(said, re.sub("^not ", "non ", other)) if other else said[:1]
        index += length if other else 1
    return tuple(result)


def _is_cut_short_in_a_name(
    said: Sequence[Word], following: Sequence[str], profiles: Sequence[Profile], lexicon: Lexicon
) -> bool:
    """As "council district" is in COUNCIL_DIST, and "conservation" in CONS_AREA if an area is what follows."""
    pairs = (pair for name in _names(profiles) for pair in pairwise(name))
    if len(said) == 1:
        return any([last] == following and likeness(said[0].key, first, lexicon) >= PART for first, last in pairs)
    return len(said) == 2 and any(
        all(part == word.key or abbreviates(part, word.key) for part, word in zip(pair, said, strict=True))
        for pair in pairs
        if pair[0] == said[0].key or pair[1] == said[1].key
    )


def _spelled_apart(scan: Scan, profiles: Sequence[Profile]) -> tuple[Word, ...]:
    """A tool's keyword, such as COMPLETELY_WITHIN, is its words, unless the data has such a name or value."""
    joined = [word for word in scan.words if "_" in word.raw and word.kind == "word"]
    data = {*_names(profiles), *category_phrases(profiles)} if joined else set()
    apart = {}
    for word in (word for word in joined if data.isdisjoint((keys(word.raw), name_keys(word.raw)))):
        keyword = word.raw.isupper() and all(key in scan.lexicon.common or key.endswith("ly") for key in keys(word.raw))
        apart[word] = _as_measure(word, scan.lexicon) or in_place_of([word], word.raw.replace("_", " ") * keyword)
    return tuple(piece for word in scan.words for piece in apart.get(word) or [word])


def _as_measure(word: Word, lexicon: Lexicon) -> list[Word]:
    """The name of a field to be made may say what it holds: `area_ha`."""
    size, _, unit = word.key.partition("_")
    said = size in ("area", "length", "len") and lexicon.units.of(unit)
    return in_place_of([word], f"{'area' if size == 'area' else 'length'} in {unit}") if said else []


def nouns_of_the_data(scan: Scan, profiles: Sequence[Profile]) -> frozenset[str]:
    """Everyday words that are used as nouns here, and that the data's names hold: "wells", "the repair bill"."""
    idle = {
        word.key
        for index, word in enumerate(scan.words)
        if scan.lexicon.grammar.of(word.key) == ("filler",)
        and (scan.plays(index - 1, "which") or not scan.plays(index - 1, "relative"))  # not in "that runs"
        and (word.raw.lower() == f"{word.key}s" or scan.plays(index - 1, "many"))
    }
    found = idle.intersection(key for name in _names(profiles) for key in name[:1]) if idle else set()
    if any("parcel" in scan.lexicon.things.of(key) for profile in profiles for key in name_keys(profile.title)):
        found |= {word.key for word in scan.words if word.raw.lower() == "properties"}
    if not any(word.key in ("geometry", "invalid", "valid", "polygon", "shape") for word in scan.words):
        mending = {word.key for word in scan.words if scan.lexicon.cues.of(word.key) == ("repair",)}
        found |= {key for name in _names(profiles) for key in name if key in mending} if mending else set()
    found |= _towns(scan, profiles)
    found |= _values_in_everyday_words(scan, profiles)
    return frozenset(
        found | ({word.key for word in scan.words} & _sole_nouns(scan.lexicon, profiles)) | _adjectives(scan, profiles)
    )


def _towns(scan: Scan, profiles: Sequence[Profile]) -> set[str]:
    """ "City" mostly says whose the data is, but is a noun beside a layer such as `City_Limits`."""
    lexicon = scan.lexicon
    titles = ([key for key in name_keys(p.title) if not key.isdigit()] for p in profiles if p.geometry == "polygon")
    held = any(
        any("city" in lexicon.things.of(key) for key in title)
        and all(
            "city" in lexicon.things.of(key) or (key in lexicon.common and not lexicon.things.of(key)) for key in title
        )
        for title in titles
    )
    said = ("city" in lexicon.things.of(word.key) and not scan.is_new(at + 1) for at, word in enumerate(scan.words))
    counted = (  # "each town" and "the cities" cannot be the whole area
        word.key
        for at, word in enumerate(scan.words)
        if word.key in ("city", "town")
        and (word.raw.lower() in ("cities", "towns") or scan.words[at - 1].key in ("each", "per", "any", "which"))
        and not scan.is_new(at + 1)
    )
    return {"city", "town"} if held and any(said) else set(counted)


def _values_in_everyday_words(scan: Scan, profiles: Sequence[Profile]) -> set[str]:
    """ "New build" is a value, although each word is an everyday one. So is "express" before its layer's noun."""
    said = f" {' '.join(word.key for word in scan.words)} "
    phrases: list[Phrase] = []
    for profile in profiles:
        phrases += (name_keys(field.name) for field in profile.fields if yes_value(field) is not None)
        for phrase in category_phrases([profile]):
            phrases += (phrase, (*phrase, *name_keys(profile.title)[-1:]))
        flags = (name_keys(field.name)[:1] for field in profile.fields if yes_value(field) is not None)
        phrases += ((having, *flag) for flag in flags for having in ("have", "has", "with", "without", "no"))
    spelled = {key for phrase in phrases if len(phrase) > 1 and f" {' '.join(phrase)} " in said for key in phrase}
    roles = {key: set(scan.lexicon.grammar.of(key)) for key in spelled}
    return {key for key in spelled if roles[key] & {"filler", "generic", "creates"} and roles[key].isdisjoint(SMALL)}


def _adjectives(scan: Scan, profiles: Sequence[Profile]) -> set[str]:
    """Verbs of GIS that describe features here, as "shaded" does in "shaded benches" beside a field SHADE."""
    return {
        word.key
        for index, word in enumerate(scan.words)
        if word.key.endswith("ed")
        and scan.lexicon.cues.of(word.key)
        and (scan.is_new(index + 1) or scan.plays(index + 1, "pronoun"))
        and any(word.key in (f"{key}d", f"{key}ed", key) for name in _names(profiles) for key in name)
    }


def _sole_nouns(lexicon: Lexicon, profiles: Sequence[Profile]) -> set[str]:
    """General words that are all that a title says of its features, as in `MTA_Routes`, and a name's "forecast"."""
    titles = [name_keys(profile.title) for profile in profiles if not profile.selection_of]
    fields = [keys for profile in profiles for field in profile.fields if len(keys := name_keys(field.name)) == 1]
    return {
        title[-1]
        for title in titles
        if title
        and "generic" in lexicon.grammar.of(title[-1])
        and not (lexicon.hints.of(title[-1]) or "filler" in lexicon.grammar.of(title[-1]))
        and not any(lexicon.things.of(key) for key in title[:-1])
        and sum(title[-1] in other for other in titles) == 1
    } | {key for name in (*titles, *fields) for key in name if lexicon.cues.of(key) == ("unsupported",)}


def without_typos(scan: Scan, profiles: Sequence[Profile], spared: Sequence[Mention]) -> tuple[Word, ...]:
    """Read a word that means nothing as another form of a value's word, or as the one it nearly spells."""
    lexicon = scan.lexicon
    names = {key for phrase in _names(profiles) for key in phrase}
    values = {key for phrase in category_phrases(profiles) for key in phrase}
    known = names | values
    tables = (lexicon.cues, lexicon.units, lexicon.before_number, lexicon.things)
    targets = known | {phrase[0] for table in tables for phrase in table.meanings}
    targets -= {key for key in targets - known if len(key) < 5 and lexicon.cues.of(key)}  # "loose" is not "lose"

    def mended(index: int, word: Word) -> Word:
        key = word.key
        if word.kind != "word" or len(word.raw) < 4 or not key.isalpha() or not scan.is_new(index):
            return word
        if any(index in mention.at for mention in spared):
            return word
        if key.removeprefix("un") in names or key in known or lexicon.knows(key) or lexicon.paraphrases.of(key):
            return word
        # A short noun is no form of a longer adjective: "block" of BLOCKED, "season" of `Seasonal`.
        forms = [v for v in values if shares_root(key, v) and (len(v) <= len(key) or v.endswith(("ing", "ness")))]
        forms = [form for form in forms if form not in lexicon.common]
        singular = word.raw.lower() == key  # "signals" are no signs
        if singular and len(forms) == 1 and not any(likeness(key, name, lexicon) >= INFLECTED for name in names):
            return replace(word, key=forms[0])
        close = closest(key, targets if len(word.raw) > 4 else names, known)
        english = lexicon.language == "en"
        close = close or (closest(key, lexicon.everyday, known) if english and word.raw.islower() else "")
        if not close or (english and in_one_spelling(close) != in_one_spelling(key) and is_english(word.raw)):
            return word
        # "planted" is a form of a word in PLANT_YR, and no slip for "planned"
        meant = close not in names and any(likeness(key, name, lexicon) >= INFLECTED for name in names)
        return word if meant else replace(word, key=close)

    return tuple(mended(index, word) for index, word in enumerate(scan.words))
