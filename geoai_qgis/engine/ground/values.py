"""Finding the field values that a request names, whole or in part."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from geoai_qgis.engine.ground.flags import find_flags
from geoai_qgis.engine.ground.likeness import abbreviates, contracts
from geoai_qgis.engine.ground.mentions import FieldMention, Filter, LayerMention, Reading, Scan
from geoai_qgis.engine.ground.runs import SMALL
from geoai_qgis.engine.ground.spelling import is_english
from geoai_qgis.engine.ground.value_index import FEW, RESPELLED, ValueIndex, is_clerical, text_fields
from geoai_qgis.engine.ground.whole_area import is_whole_area
from geoai_qgis.engine.ground.words import key_of, keys, name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.plans import Condition

_DENIALS = {"no", "non", "not"}
_NAMING = {"name", "nm", "fullname", "street", "title", "label", "location", "place"}


def _spans(scan: Scan) -> Iterator[tuple[range, tuple[str, ...]]]:
    words = scan.words
    for start, first in enumerate(words):
        parts: tuple[str, ...] = ()
        for stop in range(start, min(start + 10, len(words)) if first.kind != "mark" else start):
            if stop in scan.taken or words[stop].key in (",", ";"):
                break
            if words[stop].kind != "mark":
                parts += (
                    (words[stop].key,)
                    if words[stop].raw.isalpha() or words[stop].key == "not"
                    else keys(words[stop].raw)
                )
                yield range(start, stop + 1), parts


def _one_of(field: str, values: list[str]) -> Condition:
    return Condition(field, "=", values[0]) if len(values) == 1 else Condition(field, "in", values)


def is_marked(scan: Scan, at: range) -> bool:
    """Is it quoted, or capitalised in mid-sentence?"""
    first = scan.words[at.start]
    opens = at.start == 0 or scan.words[at.start - 1].key in (".", "?", "!", ":")
    titled = sum(word.raw[0].isupper() for word in scan.words) > 0.7 * len(scan.words)
    return first.kind == "quoted" or (first.raw[0].isupper() and not opens and not titled and first.raw != "I")


@dataclass(frozen=True)
class _Place:
    """Some words of the request, tried against one field."""

    scan: Scan
    at: range
    parts: tuple[str, ...]
    profile: Profile
    field: FieldProfile
    index: ValueIndex
    layers: Sequence[LayerMention]
    fields: Sequence[FieldMention]
    context: Collection[str] = ()

    @property
    def in_play(self) -> bool:
        return self.profile.name in self.context or any(self.profile.name in m.layers for m in self.layers)

    @property
    def few(self) -> bool:
        return len(self.index.whole) <= FEW

    @property
    def holds_names(self) -> bool:
        naming = any(part in _NAMING or part.endswith("name") for part in name_keys(self.field.name))
        filled = self.profile.count - (self.field.nulls or 0)
        return bool(self.field.unique) or (naming and len(self.index.whole) > min(10, filled / 8))

    @property
    def its_mentions(self) -> list[range]:
        heads = [mention.at for mention in self.layers]  # "the parks with" is not about `park_type`
        own = (mention for mention in self.fields if (self.profile.name, self.field.name) in mention.fields)
        return [m.at for m in own if m.sure or m.at not in heads]

    @property
    def tied_to_field(self) -> bool:
        """As in "the name contains Mill", or "Mill in its name"."""
        scan, links = self.scan, ("is", "not", "one", "the", "contains", "starts", "has", "on", "grouped")
        return any(
            scan.only(at.stop, self.at.start, *links)
            or (scan.plays(self.at.stop, "in") and scan.only(self.at.stop + 1, at.start, "the"))
            for at in self.its_mentions
        )

    @property
    def beside_field(self) -> bool:
        return self.tied_to_field or any(self.at.stop == at.start for at in self.its_mentions)

    @property
    def before_layer(self) -> bool:
        return any(self.profile.name in mention.layers and mention.at.start == self.at.stop for mention in self.layers)

    @property
    def names_layer(self) -> bool:
        return any(mention.sure and self.at.stop - 1 in mention.at for mention in self.layers)

    @property
    def names_something(self) -> bool:
        return self.may_name_layer or any(mention.sure and mention.at == self.at for mention in self.fields)

    @property
    def names_own_field(self) -> bool:
        return any(self.at.start in m.at and self.profile.name in dict(m.fields) for m in self.fields)

    @property
    def names_a_field_in_play(self) -> bool:
        named = {layer for mention in self.layers if mention.sure for layer in mention.layers} - {self.profile.name}
        return any(m.at == self.at and m.sure and m.fields[0][0] in named for m in self.fields)

    @property
    def names_an_amount(self) -> bool:
        amounts = {(self.profile.name, f.name) for f in self.profile.fields if f.reads_as in ("integer", "decimal")}
        return any(mention.at == self.at and amounts.intersection(mention.fields) for mention in self.fields)

    @property
    def suits_a_value(self) -> bool:
        """Many words begin as some code does: "appreciate" is no APP."""
        scan = self.scan
        before = self.at.start - 1 - scan.plays(self.at.start - 1, "the", "one")
        named = any(before in mention.at for mention in (*self.layers, *self.fields))
        led = before < 0 or scan.plays(before, *SMALL, "asks", "says", "many", "only", "comma")
        led = led or (bool(scan.lexicon.cues.of(scan.words[before].key)) and self.in_play and scan.is_new(self.at.stop))
        return self.before_layer or self.beside_field or named or led or scan.plays(self.at.stop, "pronoun")

    @property
    def may_name_layer(self) -> bool:
        rivals = (mention for mention in self.layers if set(self.at) <= set(mention.at))
        spelled = {layer for m in self.layers for layer in m.layers if self.parts[0] in name_keys(layer)}
        return any(m.sure or {*m.layers} & {*spelled, self.profile.name} or not self.before_layer for m in rivals)

    @property
    def is_one_kind(self) -> bool:
        """Is it a word of some categories, and only a synonym of the layer's name, as "arterials" are of roads?"""
        rivals = [mention for mention in self.layers if set(self.at) <= set(mention.at)]
        own = all(mention.layers == (self.profile.name,) and not mention.sure for mention in rivals)
        own &= not self.scan.plays(self.at.stop, "generic")  # "bike routes" are all of a cycling network
        titled = (part == key or abbreviates(key, part) for part in self.parts for key in name_keys(self.profile.title))
        return own and self.few and not self.holds_names and not any(titled)

    @property
    def support(self) -> float:
        """How much the surroundings speak for this field."""
        placed = self.scan.plays(self.at.start - 1, "in") or self.scan.has_cue("clip", "parts")
        located = self.profile.geometry == "polygon" and placed
        return 0.1 * located + 0.5 * self.beside_field + 0.2 * self.before_layer + 0.1 * self.few + 0.05 * self.in_play

    def is_plain(self, part: str) -> bool:
        return part in self.scan.lexicon.common or part.isdigit() or len(part) < 2


def _spelled(place: _Place) -> list[str]:
    """The values that the words spell in full, by a synonym, or as what a code stands for."""
    index, lexicon, (word, *rest) = place.index, place.scan.lexicon, place.parts
    if (
        exact := index.whole.get(place.parts)
        or index.respelled.get(place.parts)
        or (len(rest) == 1 and index.whole.get((word + rest[0],)))
    ):
        typed = place.scan.request[place.scan.words[place.at.start].start :].lower()
        longest = max((value.lower() for value in exact if typed.startswith(value.lower())), key=len, default="")
        rivals = {value.lower() for value in exact if re.search(r"[*+#]$", value)}  # II* is not II
        return [value for value in exact if value.lower() == longest] if rivals and longest else exact
    if len(rest) == 1 and len(word) >= 3 and place.scan.is_new(place.at.start) and rest[0] in RESPELLED:
        # "Penn Ave" for `Pennsylvania Ave`
        ends = (rest[0], RESPELLED[rest[0]])
        full = [w for end in ends for w in index.by_word.get(end, ()) if len(w) == 2 and w[0].startswith(word)]
        return index.whole[full[0]] if len(full) == 1 and not lexicon.things.of(word) else []
    if rest and place.few and not place.holds_names and not is_clerical(place.field):
        said = place.scan.text(place.at).lower()
        inside = any(_holds(whole, place.parts) for whole in index.by_word.get(word, ())) or "," in said
        return _shortened(place) or ([] if inside else index.unordered.get(frozenset(place.parts), []))
    if rest or not place.few or word in index.by_word or place.holds_names or is_clerical(place.field):
        return []
    singles = {whole[0]: values for whole, values in index.whole.items() if len(whole) == 1}
    alike = [
        values
        for key, values in singles.items()
        if len(key) > 3
        and (word in (f"{key}ly", f"{key}ed", f"{key}ing") or key == f"{word}ness" or lexicon.alike(word, key))
        and (lexicon.properties.of(word) or not place.names_something)
        and not (
            place.names_a_field_in_play and word not in (f"{key}ly", f"{key}ed", f"{key}ing") and not place.before_layer
        )
        and "population" not in lexicon.properties.of(word)
    ]
    if word in lexicon.common or len(alike) == 1:
        return alike[0] if len(alike) == 1 else []
    synonyms = {key_of(text) for kind in lexicon.properties.of(word) for text in lexicon.properties.listed[kind]}
    coded = [v for key, v in singles.items() if v[0].isupper() and len(key) > 2 and _starts_any(key, synonyms - {key})]
    if len(coded) == 1 and place.before_layer and not place.names_an_amount:
        return coded[0]  # AGR for "farm"
    if lexicon.things.of(word):  # RIV-STR for "rivers"
        short = [key for key in index.by_word if len(key) >= 3 and word.startswith(key) and not lexicon.knows(key)]
        return [v for key in short for whole in index.by_word[key] for v in index.whole[whole] if v.isupper()]
    clipped = [values for key, values in singles.items() if len(word) > 2 and key.startswith(word)]
    if len(clipped) == 1 and place.before_layer and not (place.names_something or place.names_own_field):
        return clipped[0]  # "demo permits"
    letter = singles.get(word[0], []) if all(len(key) == 1 for key in singles) and len(singles) > 2 else []
    if letter and place.scan.is_new(place.at.start) and any(place.at.stop == at.start for at in place.its_mentions):
        return letter  # P for "poor condition"
    codes = [
        values
        for key, values in singles.items()
        if (3 <= len(key) < len(word) - 1 and word.startswith(key)) or contracts(key, word)
    ]
    meant = (
        len(codes) == 1
        and (codes[0][0].isupper() or not is_english(codes[0][0]))
        and place.suits_a_value
        and not place.names_layer
    )
    plural = place.scan.text(place.at).lower().endswith("s")
    meant &= place.in_play or not plural or all(len(code[0]) > 3 for code in codes)  # "complaints" are not COM
    return codes[0] if meant else []  # RES


def _shortened(place: _Place) -> list[str]:
    """Several words where they or the value are cut short: `SENIOR CTR`, "rec center", or CI for "cast iron"."""
    scan, parts = place.scan, place.parts
    found = [
        values
        for whole, values in place.index.whole.items()
        if len(whole) == len(parts)
        and any(short == word for short, word in zip(whole, parts, strict=True))
        and all(
            short == word
            or abbreviates(short, word)
            or (scan.lexicon.alike(short, word) and not place.is_plain(word))
            or (abbreviates(word.removesuffix("s"), short) and not place.is_plain(word))
            for short, word in zip(whole, parts, strict=True)
        )
    ]
    new = [scan.is_new(i) and not any(i in m.at for m in (*place.layers, *place.fields)) for i in place.at]
    # "High schools" are HS, and the longer a code is, the less likely its letters are to meet by chance.
    fresh = all(new) or (new[0] and place.names_layer) or (len(parts) > 2 and any(map(scan.is_new, place.at)))
    fresh &= not any(scan.plays(i, *SMALL, "link") or scan.words[i].kind != "word" for i in place.at)
    initials = place.index.whole.get(("".join(part[0] for part in parts),), [])
    if not found and parts[-1].isdigit() and len(parts) > 2:  # FZ3 for "flood zone 3"
        return place.index.whole.get(("".join(part[0] for part in parts[:-1]) + parts[-1],), [])
    if (
        not found
        and fresh
        and (place.in_play or (len(parts) > 2 and sum(new) > 1))
        and initials
        and initials[0].isupper()
    ):
        return initials
    return found[0] if len(found) == 1 else []


def _starts_any(code: str, words: Collection[str]) -> bool:
    return any(word.startswith(code) for word in words)


def _whole(place: _Place, values: list[str]) -> Reading | None:
    """A value that is also an ordinary word, such as NORTH or A, needs some sign that it is meant."""
    scan, at = place.scan, place.at
    if len(at) == 1 and is_whole_area(scan, at.start) and not (place.beside_field or place.before_layer):
        return None  # "roads in the county" are all roads, although some are the county's own
    article = scan.words[at.start].raw == "a" and not scan.plays(at.start - 1, "the", "one")
    if len(at) > 1 and article and not place.tied_to_field:
        return None  # "a road" is any road, and "an A road" one of the class
    plural = scan.text(at).islower() and scan.text(at).endswith("s")
    if plural and place.parts[-1] in RESPELLED and place.holds_names and len(values) == 1:
        return None  # "the main streets" are not Main St
    if all(map(place.is_plain, place.parts)) or (len("".join(place.parts)) <= 3 and not place.few):
        marked, beside = is_marked(scan, at), place.beside_field
        small = all(
            scan.words[i].kind == "number"
            or set(scan.lexicon.grammar.of(scan.words[i].key))
            - {"filler", "qualifier", "descriptive", "shape", "limiting", "graded"}
            for i in at
        )
        as_spelled = marked and place.few and scan.text(at) in values
        as_spelled |= scan.text(at) in values and bool(re.fullmatch(r"[A-Z]+-\d+|\d+[A-Z]", scan.text(at)))  # I-70
        as_spelled |= len(at) > 1 and place.few and place.names_layer and not any(scan.plays(i, *SMALL) for i in at)
        if not (
            as_spelled
            or (beside and (marked or (place.tied_to_field and scan.words[at.start].kind == "number")))
            or (
                place.few
                and place.in_play
                and scan.plays(at.start, "descriptive")
                and not scan.has_cue("color", "chart", "highlight")
            )
            or (not small and (beside or marked or (place.before_layer and place.few)))
        ):
            return None
    score = place.support + (1.0 if place.parts in place.index.whole or place.parts in place.index.respelled else 0.8)
    return Reading(place.profile.name, _one_of(place.field.name, values), score, tuple(values))


def _partial(place: _Place) -> Reading | None:
    scan, at, parts, field, index = place.scan, place.at, place.parts, place.field, place.index
    small = any(scan.plays(edge, *SMALL) for edge in (at.start, at.stop - 1))
    numbered = scan.words[at.stop - 1].kind == "number"
    stated = place.tied_to_field or (place.beside_field and not place.holds_names)
    if len(at) == 1 and parts[0] in RESPELLED and not stated:
        return None  # "roads" are not whatever stands on a Road
    stated |= (
        any(scan.words[index].kind == "number" for index in at) and len(at) > 1 and place.few and not place.holds_names
    )  # "zone 2" for `Flood Zone 2`
    if small or (
        not stated
        and (numbered or (place.may_name_layer and not place.is_one_kind) or place.names_layer or is_clerical(field))
    ):
        return None
    grouped = scan.plays(at.start - 1, "grouped") and scan.has_cue("dissolve", "count", "total")
    if grouped and (place.names_own_field or not scan.words[at.start - 2].key.endswith("ed")):
        return None  # "by management" is by that field, although some firm has the word in its name
    if place.names_an_amount and not (stated or place.before_layer):
        return None  # "dwellings" are what a field counts, although descriptions speak of them too
    if (numbered and len(at) == 1) or (not stated and all(map(place.is_plain, parts))):
        return None
    meant = stated or place.before_layer or is_marked(scan, at) or scan.plays(at.start - 1, "contains")
    # One word of a name, in lower case, is more likely chatter unless it stands where a place would.
    placed = scan.plays(at.start - 1 - scan.plays(at.start - 1, "the", "one"), "in", "from", "and", "or", "grouped")
    meant |= len(field.values) <= 4 * FEW and (not place.holds_names or len(at) > 1 or placed or not place.layers)
    holders = [whole for whole in index.by_word[parts[0]] if _holds(whole, parts)]
    if not meant or len(holders) in (0, len(index.whole)):
        return None
    affirmed = [whole for whole in holders if _DENIALS.isdisjoint(whole[: whole.index(parts[0])])]
    denies, holders = 0 < len(affirmed) < len(holders), affirmed or holders  # `Not lighted` is not "lighted"
    values = [value for whole in holders for value in index.whole[whole]]
    text = " ".join(scan.words[i].raw for i in at)
    condition = _one_of(field.name, values)
    if not (numbered or denies) and all(text.lower() in value.lower() for value in values):
        condition = Condition(field.name, "starts with" if scan.plays(at.start - 2, "starts") else "contains", text)
    category = len(field.values) < place.profile.count / 2 and not field.unique
    return Reading(
        place.profile.name, condition, place.support + 0.3 + 0.2 * category, tuple(values[:3]) if category else ()
    )


def _prefixes(
    scan: Scan, profiles: Sequence[Profile], layers: Sequence[LayerMention], fields: Sequence[FieldMention]
) -> Iterator[tuple[range, Reading]]:
    """The start of a code or a word: "postcodes in SW1", "names that begin with Al"."""
    for start, word in enumerate(scan.words):
        code = word.raw.isalnum() and word.kind == "word" and not word.raw.isalpha()
        if (
            start not in scan.taken
            and word.kind != "mark"
            and (code or (scan.plays(start - 2, "starts") and scan.plays(start - 1, "has")))
        ):
            for profile, field, index in text_fields(profiles):
                if any(str(value).lower().startswith(word.raw.lower()) for value in field.values):
                    place = _Place(scan, range(start, start + 1), (word.key,), profile, field, index, layers, fields)
                    condition = Condition(field.name, "starts with", word.raw)
                    yield place.at, Reading(profile.name, condition, 0.65 + place.support)


def _possible_words(scan: Scan, spans: Sequence[tuple[str, ...]]) -> set[str]:
    """A value that matches holds one of these, so most fields of a large project need no closer look."""
    words = {part for parts in spans for part in parts}
    tables = (scan.lexicon.properties, scan.lexicon.things)
    synonyms = {
        key_of(text) for table in tables for word in words for kind in table.of(word) for text in table.listed[kind]
    }
    codes = {word[:length] for word in words | synonyms for length in range(3, len(word))}
    codes |= {word[0] + re.sub("[aeiou]", "", word[1:]) for word in words if word}
    codes |= {f"{word}ness" for word in words}
    codes |= {RESPELLED[word] for word in words if word in RESPELLED}
    codes |= {"".join(part[:1] for part in parts) for parts in spans if len(parts) <= 4}
    codes |= {"".join(part[:1] for part in parts[:-1]) + parts[-1] for parts in spans if len(parts) == 3}
    return words | synonyms | codes | {"".join(parts) for parts in spans if len(parts) == 2}


def find_values(
    scan: Scan,
    profiles: Sequence[Profile],
    layers: Sequence[LayerMention],
    fields: Sequence[FieldMention],
    context: Collection[str],
) -> list[Filter]:
    """Candidates, which may overlap each other and other mentions."""
    spans = [(at, parts) for at, parts in _spans(scan) if parts and not scan.plays(at.stop, "equals")]
    found: dict[range, list[Reading]] = {}
    said = _possible_words(scan, [parts for _, parts in spans])
    phrases = {parts for _, parts in spans}
    clipped = tuple(scan.words[m.at.start - 1].key for m in layers if scan.is_new(m.at.start - 1))
    for profile, field, index in text_fields(profiles):
        begun = clipped and len(index.whole) <= FEW and any(key.startswith(clipped) for key in index.by_word)
        if said.isdisjoint(index.by_word) and not begun and index.respelled.keys().isdisjoint(phrases):
            continue
        for at, parts in (span for span in spans if len(span[1]) <= 4 or span[1][0] in index.by_word):
            place = _Place(scan, at, parts, profile, field, index, layers, fields, context)
            values = _spelled(place)
            if scan.plays(at.start - 1, "offers") and parts[0] in index.by_word and _partial(place):
                values = []  # "serving lunch" is also true of `Breakfast/Lunch`
            if reading := _whole(place, values) if values else parts[0] in index.by_word and _partial(place):
                found.setdefault(at, []).append(reading)
    for at, reading in _prefixes(scan, profiles, layers, fields):
        same = [r for r in found.setdefault(at, []) if r.condition.field == reading.condition.field]
        if all(r.condition.test == "contains" for r in same):
            found[at] = [r for r in found[at] if r not in same] + [reading]
    stated = {reading.condition.field for readings in found.values() for reading in readings}
    for at, reading in find_flags(scan, profiles, layers, fields):
        if reading.condition.field not in stated:
            found.setdefault(at, []).append(reading)
    ranked = {at: sorted(readings, key=lambda reading: -reading.score) for at, readings in found.items()}
    return [Filter(at, scan.text(at), tuple(readings), readings[0].score >= 0.7) for at, readings in ranked.items()]


def _holds(whole: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    return any(whole[start : start + len(parts)] == parts for start in range(len(whole)))
