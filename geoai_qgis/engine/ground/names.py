"""Finding the layers and fields that a request names, through plurals, abbreviations, synonyms and typos."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.mentions import FieldMention, LayerMention, Scan
from geoai_qgis.engine.ground.words import Word, key_of, name_keys
from geoai_qgis.engine.layers.profile import Profile

SMALL = ("the", "one", "and", "or", "to", "from", "link", "in", "by", "not", "no", "is")
SAME, INFLECTED, PART, SYNONYM = 1.0, 0.8, 0.7, 0.6


def likeness(word: str, part: str, lexicon: Lexicon) -> float:
    """How well a word of the request matches one word of a name."""
    if word == part:
        return SAME
    if word in lexicon.common and not (lexicon.properties.of(word) or "statistics" in lexicon.things.of(word)):
        return 0.0
    if len(part) >= 4 and word.startswith(part.rstrip("e")) and word.endswith(("ed", "ing")):
        return INFLECTED
    if lexicon.alike(word, part):
        return SYNONYM
    if word in lexicon.common:
        return 0.0
    shortened = len(part) >= 3 and word.startswith(part) and part not in lexicon.common and not lexicon.things.of(part)
    # SPD for speed, BLDG for building
    shortened |= (
        len(part) >= max(3, 0.4 * len(word))
        and not set(part[1:]) & set("aeiou")
        and bool(re.match(".*".join(map(re.escape, part)), word))
    )
    compound = (len(word) >= 3 and part.startswith(word)) or (len(word) >= 4 and part.endswith(word))
    return PART if shortened or compound else 0.0


def mend_typos(scan: Scan, profiles: Sequence[Profile], known: set[str]) -> tuple[Word, ...]:
    """Read a word that means nothing as the one it nearly spells. `known` are the words of the data's values."""
    lexicon = scan.lexicon
    names = {key for profile in profiles for key in name_keys(profile.title)}
    layer_words = [key for key in names if len(key) >= 4]
    names |= {key for profile in profiles for field in profile.fields for key in name_keys(field.name)}
    targets = (
        names
        | known
        | {
            phrase[0]
            for table in (lexicon.cues, lexicon.units, lexicon.before_number, lexicon.things)
            for phrase in table.meanings
        }
    )

    def mended(index: int, word: Word) -> Word:
        key = word.key
        if word.kind != "word" or len(word.raw) < 4 or "_" in key or not scan.is_new(index):
            return word
        if key.removeprefix("un") in names or key in names or key in known or lexicon.knows(key):
            return word
        near = [
            other
            for other in (targets if len(word.raw) > 4 else names)
            if other[0] == key[0] and abs(len(other) - len(key)) <= 1
        ]
        near.sort()
        close = [other for other in near if sorted(other) == sorted(key)] or difflib.get_close_matches(
            key, near, 1, 0.85
        )
        close = close or [
            part for part in layer_words if key.startswith(part) and lexicon.things.of(key[len(part) :])
        ]  # firehouse
        return replace(word, key=close[0]) if close else word

    return tuple(mended(index, word) for index, word in enumerate(scan.words))


def _runs(scan: Scan, name: str) -> Iterator[tuple[range, dict[str, float]]]:
    """Each run of words that matches words of the name, with how well each of those is matched."""
    parts, words, index = name_keys(name), scan.words, 0
    while index < len(words):
        matched: dict[str, float] = {}
        stop = index
        while stop < len(words) and stop not in scan.taken and words[stop].kind != "mark":
            word, step = words[stop], 1
            spelled = name_keys(word.raw)
            if "".join(spelled) == "".join(parts) or word.key == "".join(parts):
                found = dict.fromkeys(parts, SAME)
            elif stop + 1 < len(words) and (joined := word.key + words[stop + 1].key) in parts:
                found, step = {joined: SAME}, 2
            elif (
                matched
                and word.key == "of"
                and stop + 1 < len(words)
                and words[stop + 1].key in set(parts) - set(matched)
            ):
                found, step = {words[stop + 1].key: SAME}, 2  # "head of stock"
            elif "_" in word.raw or word.kind == "quoted":
                found = dict.fromkeys(spelled, SAME) if set(spelled) <= set(parts) else {}
            else:
                scores = {part: likeness(word.key, part, scan.lexicon) for part in parts if part not in matched}
                best = max(scores, key=scores.__getitem__, default="")
                found = {best: scores[best]} if best and scores[best] else {}
            if not found or not matched.keys().isdisjoint(found):
                break
            matched |= found
            stop += step
        if matched:
            yield range(index, stop), matched
        index = max(stop, index + 1)


def _telling(name: str, lexicon: Lexicon) -> list[str]:
    """The words of a name that say what it holds."""
    parts = name_keys(name)
    plurals = {key_of(word) for word in re.findall(r"[A-Za-z][a-z]+s\b|[A-Z]+S\b", name.replace("_", " "))}
    nouns = {part for part in plurals if "generic" not in lexicon.grammar.of(part)}  # "wells" is no adverb
    words = [part for part in parts if len(part) > 2 and not part.isdigit()]
    return [part for part in words if part not in lexicon.common or part in nouns] or list(parts)


def find_layers(scan: Scan, profiles: Sequence[Profile]) -> list[LayerMention]:
    """Candidates, which may overlap each other and other mentions."""
    titles = {profile.name: profile.title for profile in profiles}
    scored: dict[range, list[tuple[float, Profile, bool, bool]]] = {}
    for profile in profiles:
        title = titles.get(profile.selection_of, profile.title)
        telling = _telling(title, scan.lexicon)
        nouns = [part for part in telling if scan.lexicon.things.of(part)] or telling[-1:]
        for at, matched in _runs(scan, title):
            hits = [matched[part] for part in telling if part in matched]
            whole = len(hits) == len(telling) and min(hits, default=0) == SAME
            # `street_trees` holds trees, and streets only by a long shot.
            noun = max((matched.get(part, 0) / (1 if part == nouns[-1] else 10) for part in nouns), default=0)
            if not hits or (not noun and max(hits) < SAME):
                continue
            word = scan.words[at.start]
            as_noun = len(at) > 1 or word.raw.lower() != word.key or scan.plays(at.start - 1, "the", "one", "by", "no")
            if word.key in scan.lexicon.common and not as_noun:
                continue
            if profile.selection_of:
                before = [i for i in range(max(at.start - 2, 0), at.start) if scan.plays(i, "selected")]
                if not before:
                    continue
                at = range(before[0], at.stop)
            score = sum(matched.values()) + sum(hits) / len(telling) * (0.5 if whole else 0.01) + noun
            scored.setdefault(at, []).append((round(score, 1), profile, noun >= SAME, whole))
    mentions = []
    for at, matches in scored.items():
        best = [match for match in matches if match[0] == max(match[0] for match in matches)]
        best = [m for m in best if (m[1].geometry == "none") == scan.plays(at.stop, "table")] or best
        mentions.append(LayerMention(at, scan.text(at), tuple(m[1].name for m in best), best[0][2], best[0][3]))
    selections = tuple(profile.name for profile in profiles if profile.selection_of)
    if selections and not any(set(mention.layers) & set(selections) for mention in mentions):
        for index in [index for index in range(len(scan.words)) if scan.plays(index, "selected")][:1]:
            # In "select the wells, then copy the selection", it is the request's own.
            yardstick = scan.plays(index - 1 - scan.plays(index - 1, "the"), "from", "in")
            if yardstick or all(mention.at.start > index for mention in mentions):
                at = range(index, index + 1)
                mentions.append(LayerMention(at, scan.text(at), selections, sure=False, whole=True))
    return mentions


def find_fields(scan: Scan, profiles: Sequence[Profile]) -> list[FieldMention]:
    """Candidates, which may overlap each other and other mentions."""
    scored: dict[range, dict[tuple[str, str], float]] = {}
    said = {word.key for word in scan.words if word.kind != "mark"}
    said |= {a.key + b.key for a, b in pairwise(scan.words)} | {key for w in scan.words for key in name_keys(w.raw)}

    @cache
    def echoed(part: str) -> bool:  # most fields of a large project share no word with the request
        return any(likeness(word, part, scan.lexicon) for word in said)

    for profile in profiles:
        for field in profile.fields:
            for name in (
                n for n in (field.name, field.alias) if any(map(echoed, name_keys(n))) or "".join(name_keys(n)) in said
            ):
                parts, telling = set(name_keys(name)), _telling(name, scan.lexicon)
                for at, matched in _runs(scan, name):
                    plain = all(scan.words[i].key in scan.lexicon.common for i in at)
                    score = sum(matched.values()) / len(parts)
                    property_word = any(scan.lexicon.properties.of(scan.words[i].key) for i in at)
                    property_word |= (
                        plain and scan.plays(at.start - 1, "grouped") and not scan.only(at.start, at.stop, *SMALL)
                    )
                    if scan.only(at.start, at.stop, "qualifies") and score < SAME:
                        continue
                    if plain and not property_word and (score < SAME or scan.only(at.start, at.stop, *SMALL)):
                        continue
                    if property_word or any(part in matched for part in telling) or scan.words[at.start].raw.isupper():
                        fields = scored.setdefault(at, {})
                        fields[profile.name, field.name] = max(score, fields.get((profile.name, field.name), 0))
    return [
        FieldMention(at, scan.text(at), tuple(sorted(fields, key=lambda f: -fields[f])), max(fields.values()) == SAME)
        for at, fields in scored.items()
    ]
