"""What a plan for one request has to account for, and how much it weighs to leave each thing out.

A clue is known by the position of its first word, so a word with two meanings is used up by either.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Scan, Subject
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.guided.field_cues import repeats
from geoai_qgis.engine.guided.intents import counted, intents_of
from geoai_qgis.engine.guided.senses import denial_of
from geoai_qgis.engine.guided.turns import turn_of_each_word
from geoai_qgis.operations.definition import Operation

# What it costs to leave a clue unused.
ESSENTIAL, FIRM, LIKELY, FAINT = 3.0, 2.0, 1.2, 0.25
# What a step costs, on the same scale.
STEP = 0.4
UNUSUAL = 0.7  # the wording usually means otherwise
UNCUED = 1.2  # no word of the request points to the phrase
AGAINST = 2.0  # the wording says otherwise

#: Hints so common that leaving them unused says nothing.
_WEIGHTLESS = frozenset([
    "back", "instead", "all", "replaced", "widen", "afresh", "join", "contain", "column", "each", "outside", "inside",
    "far", "few", "straight", "inward", "copy", "export", "clean", "descending",
])  # fmt: skip


@dataclass(frozen=True)
class Clues:
    grounding: Grounding
    cues: tuple[Cue, ...]
    fields: tuple[FieldMention, ...]
    negations: frozenset[int]  # those that no subject or distance has taken up
    back: frozenset[int]  # words that point to the last answer
    counted: frozenset[int]  # subjects whose number matters, as in "over 3 schools" and "the most trees"
    weights: dict[int, float]
    texts: dict[int, str]
    turns: tuple[int, ...]  # for each word, which of the request's orders it belongs to

    def cued(self, *intents: str) -> list[Cue]:
        return [cue for cue in self.cues if not set(intents).isdisjoint(cue.intents)]

    def in_one_sentence(self, one: int, other: int) -> bool:
        """A sentence that only says "drop those" belongs to the one before."""
        scan, (first, last) = self.grounding.scan, sorted((one, other))
        ends = sum(word.key in (".", "?", "!") for word in scan.words[first:last])
        bare = ends == 1 and one > other and not any(at > one for at in scan.taken)
        return not ends or bare

    def missing(self, used: frozenset[int], weight: float = ESSENTIAL) -> list[str]:
        """The words of at least this weight that are not accounted for."""
        return [self.texts[at] for at, heavy in sorted(self.weights.items()) if heavy >= weight and at not in used]

    def left(self, used: frozenset[int]) -> float:
        return sum(weight for position, weight in self.weights.items() if position not in used)


def is_id(field: str) -> bool:
    """PERMIT_NO is one, and NO_OF_ROOMS is not."""
    keys = name_keys(field)
    marks = {"id", "fid", "objectid", "geoid", "code", "shape", "ref", "sort", "seq"}
    return not marks.isdisjoint(keys) or not {"nr", "number"}.isdisjoint(keys[1:] or keys) or keys[-1:] == ("no",)


def position_of(subject: Subject) -> int:
    return (subject.head or subject).at.start


def grouped_by(grounding: Grounding) -> list[int]:
    """Words that stand where a field should, as in "dissolve by zoning", and match none."""
    scan = grounding.scan
    if not grounding.cue("dissolve", "color", "sort", "count", "total", "mean", "chart", "label"):
        return []
    generic = [] if grounding.cue("size") else [i for i in range(len(scan.words)) if scan.plays(i, "generic")]
    placed = scan.taken | {mention.at.start for mention in grounding.field_mentions}
    placed |= {index for index in grounding.unknown if scan.plays(index - 2, "unit")}  # "litres per second"
    return [
        index for index in (*grounding.unknown, *generic) if scan.plays(index - 1, "grouped") and index not in placed
    ]


def speaks_of_whole_features(clues: Clues) -> bool:
    """ "The roads that cross it" and "the lakes that are within 1 km" are whole, where "road within 1 km" is cut."""
    scan = clues.grounding.scan
    if clues.cued("amount"):
        return False  # "miles of road that cross it"
    if clues.grounding.asks_for_those_that_touch:
        return True
    ground = any(scan.plays(cue.at.stop, "in") for cue in clues.cued("parts"))  # "the land in the parishes that"
    return not clues.cued("clip") and not ground and any(
        scan.plays(s.at.stop, "relative") and scan.plays(s.at.start - 1, "the")
        and scan.words[(s.head or s).at.stop - 1].raw.lower().endswith("s")
        for s in clues.grounding.subjects[:1]
    )  # fmt: skip


def _cue_weight(cue: Cue, grounding: Grounding) -> float:
    if cue.firm:
        return FIRM
    scan = grounding.scan
    grouper = cue.at.stop + scan.plays(cue.at.stop, "the")
    if (
        scan.plays(cue.at.start, "grouped")
        and grounding.cue("dissolve")
        and any(m.at.start == grouper for m in grounding.field_mentions)
    ):
        return FIRM
    measured = any(q.at.start == cue.at.stop and q.role == "distance" for q in grounding.quantities)  # "by 9 m"
    if "each" in cue.intents and cue.at.stop in scan.taken and not measured:
        targets = {quantity.target for quantity in grounding.quantities}
        later = {subject.at.start for subject in grounding.subjects[1:] if not subject.again} - targets
        if cue.at.stop in later or grounding.cue("count", "total", "mean", "median", "size"):
            return LIKELY
    bare = cue.at.stop == len(scan.words) or scan.plays(cue.at.stop, "break", "comma", "pronoun")
    if "each" in cue.intents and bare and len(grounding.subjects) > 1 and grounding.cue("count"):
        return LIKELY  # "the parishes, with a count of the wells in each"
    if "total" in cue.intents and (len(cue.at) > 1 or "amount" in cue.intents) and not grounding.cue("each", "nearest"):
        return LIKELY
    if "parts" in cue.intents and scan.plays(cue.at.start, "ground") and not scan.plays(cue.at.start, "size"):
        return 2 * FAINT  # "the land within 1 km" asks for no whole features
    return 0 if _WEIGHTLESS.issuperset(cue.intents) else FAINT


def _field_weight(mention: FieldMention, grounding: Grounding) -> float:
    scan = grounding.scan
    filtered = {r.condition.field for s in grounding.subjects for found in s.filters for r in found.readings[:1]}
    plain = len(mention.at) == 1 and scan.is_idle(mention.at.start)  # "area", "name"
    noun = any(subject.at.stop == mention.at.start for subject in grounding.subjects)  # "bus routes"
    label = is_id(mention.fields[0][1]) or name_keys(mention.fields[0][1])[-1:] == ("name",)
    noun = not mention.sure and (label or (noun and not grounding.cue("total", "mean", "max")))
    dissolved_on = (
        (mention.sure or len(mention.at) > 1) and scan.plays(mention.at.start - 1, "on") and grounding.cue("dissolve")
    )
    summed = any(cue.at.stop == mention.at.start for cue in grounding.cues if {"total", "mean"} & set(cue.intents))
    plain &= not (summed and scan.lexicon.properties.of(scan.words[mention.at.start].key))  # "the total value"
    noun &= label or not grounding.cue("unique")  # "break down pump capacity by owner"
    if (
        (plain or noun or mention.fields[0][1] in filtered)
        and not scan.plays(mention.at.start - 1 - scan.plays(mention.at.start - 1, "relative"), "by", "into")
        and not dissolved_on
    ):
        return 0
    if any(cue.at.stop == mention.at.start and {"count", "total", "mean"} & set(cue.intents) for cue in grounding.cues):
        return FIRM
    if scan.plays(mention.at.start - 2, "grouped") and scan.words[mention.at.start - 1].kind == "number":
        return FIRM  # "per 1,000 residents"
    if grounding.layers and not any(layer in grounding.layers for layer, _ in mention.fields):
        if any(subject.head and subject.at.start == mention.at.stop for subject in grounding.subjects):
            return LIKELY  # it stands where a filter would
        return LIKELY if mention.sure and len(mention.at) > 1 else 0.7
    return FIRM if mention.sure else LIKELY


def _is_waived(mention: FieldMention, grounding: Grounding) -> bool:
    """ "Whatever the owner" and ", any owner" ask for no filter and no grouping."""
    scan = grounding.scan
    before = mention.at.start - 1 - (scan.words[mention.at.start - 1].key in ("the", "their", "its"))
    alone = scan.words[before].key == "any" and scan.plays(before - 1, "comma", "of")
    return before > 0 and not grounding.context and (alone or scan.words[before].key == "whatever")


def _subject_weight(subject: Subject) -> float:
    if subject.again and not subject.filters and not subject.sizes:
        return 0
    sure = any(found.sure for found in subject.filters) or bool(subject.head and subject.head.sure)
    return ESSENTIAL if sure else FIRM


def bare_comparisons(grounding: Grounding) -> Iterator[range]:
    """Words such as "or more" that no number has taken up."""
    scan = grounding.scan
    in_cues = {index for cue in grounding.cues for index in cue.at}
    for index in range(len(scan.words)):
        for table in (scan.lexicon.before_number, scan.lexicon.after_number):
            at = range(index, index + table.starting(scan.words, index)[0])
            if len(at) > 1 and scan.free(at) and in_cues.isdisjoint(at) and not scan.plays(at.stop - 1, "from", "to"):
                yield at


def _loose_blanks(grounding: Grounding) -> Iterator[int]:
    """ "Empty" beside a layer's name is a condition, also where no field is named for it."""
    scan = grounding.scan
    following = (
        index
        for subject in grounding.subjects
        for index in (subject.at.start - 1, *range(subject.at.stop, subject.at.stop + 3))
    )
    blanks = (index for index in following if scan.plays(index, "blank") and not scan.plays(index, "no"))
    return (index for index in blanks if index not in scan.taken and not grounding.cue("describe"))


def _loose_keys(grounding: Grounding) -> Iterator[int]:
    """ "A repeated well number" is about a field, also where none is found for it."""
    scan = grounding.scan
    for cue in (cue for cue in grounding.cues if "duplicates" in cue.intents):
        at = range(cue.at.stop, cue.at.stop + 2)
        if not any(mention.at.start in at for mention in grounding.field_mentions):
            yield from (index for index in at if scan.plays(index, "numbered"))


def _loose_negations(grounding: Grounding) -> Iterator[int]:
    scan = grounding.scan
    outside = {cue.at.start for cue in grounding.cues if "outside" in cue.intents}
    outside -= {quantity.at.stop for quantity in grounding.quantities if quantity.test}
    outside -= {index for cue in grounding.cues if "erase" in cue.intents for index in cue.at}  # "cut out of them"
    bound = scan.taken | {index for cue in grounding.cues if cue.firm or len(cue.at) > 1 for index in cue.at} - outside
    bound |= {index for subject in grounding.subjects for index in subject.at}
    faults = (cue for cue in grounding.cues if {"duplicates", "invalid"} & set(cue.intents))
    bound |= {at for cue in faults if (at := denial_of(cue, scan)) is not None}
    holders = [s.at.start for s in grounding.subjects if s.negated and (s.filters or not s.again)]
    holders += [quantity.at.start for quantity in grounding.quantities]
    for index in range(1, len(scan.words)):
        if index not in bound and (index in outside or scan.plays(index, "not", "no")):
            aside = scan.plays(index + 1, "comma") or (scan.plays(index - 1, "comma") and scan.plays(index, "no"))
            aside |= index == len(scan.words) - 2 and scan.plays(index + 1, "filler") and not grounding.context
            aside |= any(
                q.target is not None and index < q.target < q.at.start and q.test[:1] == ">"
                for q in grounding.quantities
            )
            if not aside and min((at for at in scan.taken if at > index), default=-1) not in holders:
                yield index


def _lies_in(pronoun: int, scan: Scan) -> bool:
    rest = [word.key for word in scan.words[pronoun + 1 :] if word.kind == "word"]
    return len(rest) == 2 and rest[0] in ("is", "are", "lie", "fall", "sit") and rest[1] in ("in", "within")


def _back_references(grounding: Grounding) -> Iterator[tuple[Cue, float]]:
    """Words that lean on the last answer. After a layer has been named, "them" more likely means that layer."""
    scan = grounding.scan
    heads = [subject.at.start for subject in grounding.subjects if subject.head]
    verbs = [cue.at.start for cue in grounding.cues if cue.firm and "count" not in cue.intents]
    weight = LIKELY
    for cue in grounding.cues:
        at = cue.at.start
        governed = scan.plays(at, "pronoun") and scan.plays(at - 1, "in", "from") and at + 1 not in scan.taken
        if "instead" in cue.intents:
            yield cue, LIKELY
        elif "back" in cue.intents and governed and len(heads) == 1 and not any(verb < at for verb in verbs):
            yield cue, ESSENTIAL  # "wells within 50 m of them"
        elif "back" in cue.intents and scan.plays(at, "pronoun") and scan.words[at - 1].key in ("doe", "do"):
            yield cue, ESSENTIAL  # "which wells does it contain?"
        elif "back" in cue.intents and len(heads) == 1 and at > heads[0] and _lies_in(at, scan):
            yield cue, ESSENTIAL  # "add the parish that each one is in"
        elif "back" in cue.intents and scan.plays(at, "earlier"):
            yield cue, weight
        elif "back" in cue.intents and scan.plays(at, "last") and at == len(scan.words) - 1 and len(heads) == 1:
            yield cue, weight  # "dry wells only"
        elif "back" in cue.intents and at < min(heads, default=len(scan.words)):
            yield cue, weight
            weight = 0


def find_clues(grounding: Grounding, custom: Sequence[Operation], follows: bool) -> Clues:
    scan, cues = grounding.scan, intents_of(grounding, custom)
    heads = {position_of(subject) for subject in grounding.subjects}
    # "Homes" may be a layer of buildings, or another layer's count of dwellings.
    loose = {s.head.at.start: s.layers for s in grounding.subjects if s.head and not s.head.sure and not s.filters}
    fields = tuple(
        m
        for m in grounding.field_mentions
        if m.sure
        or repeats(m, scan)
        or m.at.start not in heads
        or (m.at.start in loose and m.fields[0][0] not in loose[m.at.start])
    )
    fields = tuple(mention for mention in fields if not _is_waived(mention, grounding))
    negations = frozenset(_loose_negations(grounding))
    back = list(_back_references(grounding)) if follows else []
    literals = [index for index, word in enumerate(scan.words) if word.kind in ("file", "crs")]
    weighed = [
        *((cue.at.start, cue.text, _cue_weight(cue, grounding)) for cue in cues),
        *((m.at.start, m.text, _field_weight(m, grounding)) for m in fields if m.at.start not in heads),
        *((m.at.start, m.text, FIRM) for m in fields if repeats(m, scan)),
        *((index, scan.words[index].raw, FIRM) for index in _loose_keys(grounding)),
        *((q.at.start, q.text, FIRM if q.role in ("number", "unit") else ESSENTIAL) for q in grounding.quantities),
        *((position_of(subject), subject.text, _subject_weight(subject)) for subject in grounding.subjects),
        *((index, scan.words[index].raw, ESSENTIAL) for index in literals),
        *((index, scan.words[index].raw, FIRM) for index in (*grouped_by(grounding), *negations)),
        *((index, scan.words[index].raw, FIRM) for index in _loose_blanks(grounding)),
        *((at.start, scan.text(at), FIRM) for at in bare_comparisons(grounding)),
        *((cue.at.start, cue.text, weight) for cue, weight in back),
    ]
    heaviest = [clue for clue in sorted(weighed, key=lambda clue: clue[2]) if 0 <= clue[0] < grounding.replaced_from]
    return Clues(
        grounding,
        cues,
        fields,
        negations,
        frozenset(cue.at.start for cue, _ in back),
        counted(grounding),
        {at: weight for at, _, weight in heaviest},
        {at: text for at, text, _ in heaviest},
        turn_of_each_word(scan, cues),
    )
