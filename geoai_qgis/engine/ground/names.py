"""Finding the layers and fields that a request names, through plurals, abbreviations, synonyms and typos."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, product

from geoai_qgis.engine.ground.lexicon import Lexicon
from geoai_qgis.engine.ground.likeness import PART, SAME, SYNONYM, likeness
from geoai_qgis.engine.ground.mentions import FieldMention, LayerMention, Scan
from geoai_qgis.engine.ground.runs import CENTRELINES, SMALL, runs
from geoai_qgis.engine.ground.whole_area import find_whole_area, is_whole_area
from geoai_qgis.engine.ground.words import are_kin, keys, name_keys, without_year_range
from geoai_qgis.engine.layers.profile import Profile

_INSTITUTIONS = {"school", "college", "daycare", "hospital", "police", "fire", "library", "church", "museum"}
_OFFICIAL = {"council", "census", "electoral", "municipal", "administrative"}
_DIVISIONS = {"ward", "tract", "neighbourhood"}
_COLLECTIONS = {"inv", "inventory", "database", "osm", "type"}
#: Words of field names that show what a layer holds, whatever it is called.
_SIGNS = {
    ("pipe", "line"): ("diameter", "diam", "dia"),
    ("road", "line"): ("aadt", "maxspeed", "oneway", "lane"),
    ("parcel", "polygon"): ("apn", "pin", "roll", "folio"),
    ("incident", "point"): ("offense", "offence", "ofn", "crime", "crm"),
    ("census", "none"): ("pop", "population"),
}


def _plural_nouns(name: str, lexicon: Lexicon) -> set[str]:
    plurals = {lexicon.parts(word)[-1] for word in re.findall(r"[A-Za-z][a-z]+s\b|[A-Z]+S\b", name.replace("_", " "))}
    return {part for part in plurals if "generic" not in lexicon.grammar.of(part)}


def _telling(name: str, lexicon: Lexicon) -> list[str]:
    """The words of a name that say what it holds."""
    parts, nouns = lexicon.parts(name), _plural_nouns(name, lexicon)  # "wells" is no adverb
    parts = parts[:1] + tuple(part for part in parts[1:] if part not in _COLLECTIONS)
    words = [part for part in parts if (len(part) > 2 or lexicon.things.of(part)) and not part.isdigit()]
    return [part for part in words if part not in lexicon.common or part in nouns] or list(parts)


def _restates(part: str, noun: str, lexicon: Lexicon) -> bool:
    """`community_districts` are communities."""
    return noun == "district" and lexicon.alike(part, noun)


def find_layers(scan: Scan, profiles: Sequence[Profile]) -> list[LayerMention]:
    """Candidates, which may overlap each other and other mentions."""
    titles = {profile.name: profile.title for profile in profiles}
    scored: dict[range, list[tuple[float, Profile, bool, bool]]] = {}
    for profile in profiles:
        title = without_year_range(titles.get(profile.selection_of, profile.title))
        telling = _telling(re.split(r"(?i)[_ ]by[_ ]", title)[0], scan.lexicon)  # `votes_by_ward` holds no wards
        listed = "and" in name_keys(title)  # `lakes_and_ponds` holds both
        if any(are_kin(title, other) for other in titles.values()):
            # `city_parks` beside `state_parks` is told apart by a word that otherwise says nothing.
            parts = scan.lexicon.parts(title)
            telling = [part for part in parts if part in telling or "qualifier" in scan.lexicon.grammar.of(part)]
        if not telling:
            continue
        nouns = [part for part in telling if scan.lexicon.things.of(part)] or telling[-1:]
        nouns = [part for part in nouns if part not in CENTRELINES] or nouns
        # `water_wells` are more surely wells than water, although only "water" is a listed thing.
        modifies = telling[-1] not in nouns and telling[-1] in _plural_nouns(title, scan.lexicon)
        for at, matched in runs(scan, title):
            hits = [matched[part] for part in telling if part in matched]
            if scan.plays(at.start, "grouped"):
                continue
            at = at[1:] if len(at) > 1 and scan.words[at.start].raw == "of" else at  # OF311_Requests
            if not hits and len(matched) > 1 and min(matched.values()) == SAME:  # "designated sites" in everyday words
                scored.setdefault(at, []).append((len(matched), profile, True, False))
            whole = len(hits) == len(telling) and min(hits, default=0) == SAME
            # `street_trees` holds trees, and streets only by a long shot.
            main = [part for part in nouns if listed or part == nouns[-1] or _restates(part, nouns[-1], scan.lexicon)]
            noun = max((matched.get(part, 0) / (1 if part in main else 10) for part in nouns), default=0)
            noun = max(noun, matched.get(telling[-1], 0) * modifies)
            if telling[-1] in matched and scan.lexicon.things.of(scan.words[at.stop - 1].key):
                noun = max(noun, min(matched[telling[-1]], PART))  # "districts" for FIRE_RESP_DIST
            if not noun and hits and profile.geometry == "polygon" and scan.plays(at.stop, "ground"):
                noun = max(hits) / 10  # "slide zones" for `landslide_hazard_areas`
            if not hits or (not noun and max(hits) < SAME and len(at) == 1):
                continue
            word = scan.words[at.start]
            as_noun = len(at) > 1 or word.raw.lower() != word.key or scan.plays(at.start - 1, "the", "one", "by", "no")
            as_noun &= len(at) > 1 or "back" not in scan.lexicon.hints.of(word.key) or word.raw.lower() != word.key
            if len(at) == 1 and word.raw.lower() == word.key and scan.lexicon.cues.of(word.key):
                as_noun &= not scan.plays(at.stop, "of")  # "the centre of each lake" is none of `youth_centres`
            if scan.plays(at.start, "qualifier") and len(at) == 1:  # "the city ones", "city and state parks"
                as_noun = scan.plays(at.stop, "pronoun", "and", "or") or scan.plays(at.start - 1, "and", "or")
            if len(at) == 1 and noun < SYNONYM and not whole and is_whole_area(scan, at.start):
                continue
            if word.key in scan.lexicon.common and not as_noun:
                continue
            if profile.selection_of:
                before = [i for i in range(max(at.start - 2, 0), at.start) if scan.plays(i, "selected")]
                if not before:
                    continue
                at = range(before[0], at.stop)
            at = _with_customary_words(scan, at, title, titles.values()) if max(hits) == SAME else at
            score = sum(matched.values()) + sum(hits) / len(telling) * (0.5 if whole else 0.01) + noun
            score -= 0.3 * (
                profile.geometry == "none" and telling[-1] not in matched and not scan.plays(at.stop, "table")
            )
            score -= 0.2 * (modifies and telling[-1] not in matched)
            # "Neighbourhoods" are districts, but less so those that the title says are for zoning.
            score -= 0.1 * (max(hits) < SAME and any(p not in matched and scan.lexicon.things.of(p) for p in telling))
            scored.setdefault(at, []).append((round(score, 1), profile, noun >= SAME, whole))
    mentions = []
    for at, matches in scored.items():
        best = [match for match in matches if match[0] == max(match[0] for match in matches)]
        best = [m for m in best if (m[1].geometry == "none") == scan.plays(at.stop, "table")] or best
        mentions.append(LayerMention(at, scan.text(at), tuple(m[1].name for m in best), best[0][2], best[0][3]))
    mentions += _by_other_signs(scan, profiles, mentions)
    mentions += find_whole_area(scan, profiles, mentions)
    selections = tuple(profile.name for profile in profiles if profile.selection_of)
    if selections and not any(set(mention.layers) & set(selections) for mention in mentions):
        for index in [index for index in range(len(scan.words)) if scan.plays(index, "selected")][:1]:
            # In "select the wells, then copy the selection", it is the request's own.
            yardstick = scan.plays(index - 1 - scan.plays(index - 1, "the"), "from", "in")
            if yardstick or all(mention.at.start > index for mention in mentions):
                at = range(index, index + 1)
                mentions.append(LayerMention(at, scan.text(at), selections, sure=False, whole=True))
    return mentions


def _with_customary_words(scan: Scan, at: range, title: str, titles: Iterable[str]) -> range:
    """A title may leave out either word of "council district"."""
    lexicon, used = scan.lexicon, {key for other in titles for key in name_keys(other)}
    free = [
        scan.words[i].key if scan.is_new(i) and scan.words[i].key not in used else "" for i in (at.start - 1, at.stop)
    ]
    official = free[0] in _OFFICIAL and not _DIVISIONS.isdisjoint(lexicon.things.of(scan.words[at.start].key))
    lacks_noun = not _plural_nouns(title, lexicon) and not any(map(lexicon.things.of, lexicon.parts(title)))
    return range(
        at.start - official,
        at.stop + bool(lacks_noun and lexicon.things.of(free[1]) and not lexicon.properties.of(free[1])),
    )


def _by_other_signs(scan: Scan, profiles: Sequence[Profile], found: Sequence[LayerMention]) -> Iterator[LayerMention]:
    """Layers that the request calls after what they are, where no title matches."""
    named = {layer for mention in found if mention.sure for layer in mention.layers}
    covered = {index for mention in found for index in mention.at}
    tables = tuple(profile.name for profile in profiles if profile.geometry == "none")
    for index, word in enumerate(scan.words):
        at, layers = range(index, index + 1), tuple[str, ...]()
        if index in covered or word.kind != "word" or index in scan.taken:
            continue
        if scan.plays(index, "table") and index - 1 not in covered and named.isdisjoint(tables):
            if scan.plays(index - 1, "the") or (scan.is_new(index - 1) and scan.plays(index - 2, "the")):
                at, layers = range(index - scan.is_new(index - 1), index + 1), tables  # "the population table"
        elif len(initials := word.raw.removesuffix("s").lower()) > 1 and word.raw[:2].isupper():
            layers = tuple(
                p.name
                for p in profiles
                if "".join(key[0] for key in name_keys(p.title)).startswith(initials)
                and len(name_keys(p.title)) <= len(initials) + 1
            )
        elif not scan.is_idle(index) and not scan.plays(index - 1, "grouped"):
            layers = tuple(p.name for p in profiles if not p.selection_of and _holds(p, word.key, scan.lexicon))
            if not layers and word.raw.lower() != word.key and index - 1 not in covered:
                layers = tuple(p.name for p in profiles if not p.selection_of and _classifies(p, word.key))
        elif scan.plays(index, "generic") and word.raw.lower() != word.key and _opens_subject(scan, index):
            # "Zones with ..." are those of the one layer whose title ends in that word.
            layers = tuple(p.name for p in profiles if name_keys(p.title)[-1:] == (word.key,) and p.name not in named)
        if layers and (len(layers) == 1 or len(at) > 1):
            yield LayerMention(at, scan.text(at), layers, sure=False)


def _opens_subject(scan: Scan, index: int) -> bool:
    return index == 0 or scan.plays(index - 1, "which", "asks", "unit") or scan.words[index - 1].key == "many"


def _classifies(profile: Profile, word: str) -> bool:
    """A layer with `customer_type` holds customers."""
    names = (name_keys(field.name) for field in profile.fields if profile.geometry != "none")
    return any(len(parts) == 2 and parts[0] == word and parts[1] in ("type", "class", "category") for parts in names)


def _holds(profile: Profile, word: str, lexicon: Lexicon) -> bool:
    """A layer with `incident_id` holds incidents, and one called `schools_and_hospitals` holds facilities."""
    if any(name_keys(field.name) == (word,) for field in profile.fields):
        return False
    for values in (field.values for field in profile.fields if 1 < len(field.values) <= 8 and lexicon.things.of(word)):
        alike = [key for value in values for key in keys(str(value))[-1:] if key != word and lexicon.alike(word, key)]
        if len(alike) > max(1, len(values) / 2):
            return True  # villages, hamlets and towns are settlements
    signs = {key for field in profile.fields for key in name_keys(field.name)}
    if any(not signs.isdisjoint(_SIGNS.get((kind, profile.geometry), ())) for kind in lexicon.things.of(word)):
        return True
    if "institution" in lexicon.things.of(word):
        kinds = {kind for key in name_keys(profile.title) for kind in lexicon.things.of(key)}
        return len(kinds & _INSTITUTIONS) > 1
    return any(
        len(parts := name_keys(field.name)) == 2
        and parts[1] in ("id", "num", "no", "nr", "ref", "name", "nm")
        and (field.distinct or 0) > 0.8 * profile.count
        and likeness(word, parts[0], lexicon) >= (PART if len(parts[0]) > 3 else SAME)
        for field in profile.fields
        if profile.geometry != "none"
    )


def _ranked(scores: dict[tuple[str, str], float]) -> tuple[tuple[str, str], ...]:
    """Best first. Beside a field of that very name, a faint likeness is chance."""
    least = 0.33 if max(scores.values()) == SAME else 0
    return tuple(sorted((field for field in scores if scores[field] >= least), key=lambda field: -scores[field]))


def _is_counted(scan: Scan, at: range) -> bool:
    """ "How many places", "total school places" and "visits per acre" may name a field by an everyday word."""
    word = scan.words[at.stop - 1]
    plural = word.raw.lower() != word.key and not scan.plays(at.stop - 1, "generic", *SMALL)
    return plural and (scan.plays(at.stop, "grouped") or any(scan.plays(at.start - back, "many") for back in (1, 2)))


def _is_about_worth(scan: Scan, at: range, unsaid: Iterable[str]) -> bool:
    """ "Homes" are counted in another field than HOME_VALUE."""
    plural = scan.words[at.stop - 1].raw.lower() == f"{scan.words[at.stop - 1].key}s"
    return plural and any({"price", "income"} & set(scan.lexicon.properties.of(part)) for part in unsaid)


def _kinds(scan: Scan, profile: Profile) -> Iterator[tuple[range, str]]:
    """ "By type" is by the field `amenity` in a layer of amenities, as OpenStreetMap has them."""
    namesakes = [f.name for f in profile.fields if name_keys(f.name) == name_keys(profile.title) and not f.unique]
    for index, word in enumerate(scan.words if namesakes else ()):
        if "type" in scan.lexicon.properties.of(word.key) and scan.plays(index - 1, "by"):
            yield range(index, index + 1), namesakes[0]


def _names(scan: Scan, profile: Profile) -> Iterator[tuple[range, str]]:
    """ "Whose name contains" is about the field `lane` in a layer of lanes that has no field for names."""
    named = any(part == "nm" or part.endswith("name") for field in profile.fields for part in name_keys(field.name))
    namesakes = [
        f.name for f in profile.fields if f.type == "text" and name_keys(f.name) == name_keys(profile.title)[-1:]
    ]
    for index, word in enumerate(scan.words if namesakes and not named else ()):
        held = scan.plays(index - 2, "in") and index + 1 == len(scan.words)  # "with Mill in the name"
        if word.key == "name" and (held or scan.plays(index + 1, "contains", "starts")):
            yield range(index, index + 1), namesakes[0]


def find_fields(scan: Scan, profiles: Sequence[Profile]) -> list[FieldMention]:
    """Candidates, which may overlap each other and other mentions."""
    scored: dict[range, dict[tuple[str, str], float]] = {}
    said = {word.key for word in scan.words if word.kind != "mark"}
    said |= {a.key + b.key for a, b in pairwise(scan.words)} | {key for w in scan.words for key in name_keys(w.raw)}
    initials = "".join(word.key[:1] for word in scan.words)

    @cache
    def echoed(part: str) -> bool:  # most fields of a large project share no word with the request
        return part in initials or any(likeness(word, part, scan.lexicon) for word in said)

    for profile in profiles:
        for at, name in (*_kinds(scan, profile), *_names(scan, profile)):
            scored.setdefault(at, {})[profile.name, name] = SYNONYM
        for field in profile.fields:
            for name in (
                n
                for n in (field.name, field.alias)
                if any(map(echoed, scan.lexicon.parts(n))) or "".join(name_keys(n)) in said
            ):
                parts, telling = set(scan.lexicon.parts(name)), _telling(name, scan.lexicon)
                for at, matched in runs(scan, name):
                    plain = all(scan.words[i].key in scan.lexicon.common for i in at)
                    score = sum(matched.values()) / len(parts)
                    score /= 1 + _is_about_worth(scan, at, parts - set(matched))
                    property_word = any(scan.lexicon.properties.of(scan.words[i].key) for i in at)
                    property_word |= (
                        plain and scan.plays(at.start - 1, "grouped") and not scan.only(at.start, at.stop, *SMALL)
                    )
                    amount = _is_counted(scan, at) or (
                        scan.plays(at.start, "unit") and not scan.plays(at.start, "time")
                    )
                    property_word |= plain and field.reads_as in ("integer", "decimal") and amount
                    if scan.only(at.start, at.stop, "qualifies") and score < SAME:
                        continue
                    if scan.only(at.start, at.stop, "percent") and scan.plays(at.stop, "of") and score < SAME:
                        continue  # "15 percent of the homes" is worked out
                    if plain and not property_word and (score < SAME or scan.only(at.start, at.stop, *SMALL)):
                        continue
                    if property_word or any(part in matched for part in telling) or scan.words[at.start].raw.isupper():
                        fields = scored.setdefault(at, {})
                        fields[profile.name, field.name] = max(score, fields.get((profile.name, field.name), 0))
    return [
        FieldMention(
            at,
            scan.text(at),
            _ranked(fields),
            max(fields.values()) == SAME,
            len(at) > 1 and max(fields.values()) >= PART,
        )
        for at, fields in scored.items()
    ]


def with_remainders(scan: Scan, fields: Sequence[FieldMention], layers: Sequence[LayerMention]) -> list[FieldMention]:
    """If "pier" is the layer in "pier width", "width" alone still names its field PR_WIDTH."""
    found = {mention.at: mention for mention in fields}
    for mention, layer in product(fields, layers):
        own = tuple(field for field in mention.fields if field[0] in layer.layers)
        at = range(layer.at.stop, mention.at.stop)
        if own and at and mention.at.start in layer.at and not mention.sure and not scan.plays(at.start, "generic"):
            rest = found.get(at) or FieldMention(at, scan.text(at), (), sure=False)
            found[at] = rest if rest.sure else replace(rest, fields=tuple(dict.fromkeys(own + rest.fields)))
    return list(found.values())
