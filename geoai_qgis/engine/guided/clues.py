"""What a plan for one request has to account for, and how much it weighs to leave each thing out.

A clue is known by the position of its first word, so a word with two meanings is used up by either.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Subject
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.operations.definition import Operation
from geoai_qgis.operations.units import AREAS

ESSENTIAL, FIRM, LIKELY, FAINT = 3.0, 2.0, 1.2, 0.25
_WEIGHTLESS = {
    "back",
    "instead",
    "all",
    "replaced",
    "join",
    "contain",
    "column",
    "each",
    "outside",
    "copy",
    "export",
    "inside",
    "far",
}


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

    def cued(self, *intents: str) -> list[Cue]:
        return [cue for cue in self.cues if not set(intents).isdisjoint(cue.intents)]

    def missing(self, used: frozenset[int], weight: float = ESSENTIAL) -> list[str]:
        """The words of at least this weight that are not accounted for."""
        return [self.texts[at] for at, heavy in sorted(self.weights.items()) if heavy >= weight and at not in used]

    def left(self, used: frozenset[int]) -> float:
        return sum(weight for position, weight in self.weights.items() if position not in used)


def position_of(subject: Subject) -> int:
    return (subject.head or subject).at.start


def _counted(grounding: Grounding) -> frozenset[int]:
    ends = {quantity.at.stop for quantity in grounding.quantities if quantity.role in ("threshold", "number")}
    ends |= {cue.at.stop for cue in grounding.cues if "most" in cue.intents}
    per = {
        s.at.start for s in grounding.subjects[:1] if grounding.scan.plays(s.at.stop, "grouped")
    }  # "trees per block"
    if per and len(grounding.subjects) > 1 and grounding.subjects[1].at.start == grounding.subjects[0].at.stop + 1:
        return frozenset(per)
    return frozenset(
        subject.at.start for subject in grounding.subjects[1:] or grounding.subjects if subject.at.start in ends
    )


def _implied_cues(grounding: Grounding, custom: Sequence[Operation]) -> Iterator[Cue]:
    scan = grounding.scan
    for quantity in grounding.quantities:
        if quantity.role == "unit":
            per = quantity.unit in AREAS and scan.plays(quantity.at.start - 1, "by", "one")
            yield Cue(quantity.at, quantity.text, ("density",) if per else ("size",), per)
            if not per and scan.plays(quantity.at.stop, "from") and not grounding.cue("total", "mean", "median"):
                yield Cue(
                    range(quantity.at.stop, quantity.at.stop + 1), quantity.text, ("total",), False
                )  # "miles of road"
    if _counted(grounding):
        yield Cue(range(-1, 0), "", ("count",), False)
    for operation in custom:
        parts = set(name_keys(operation.name)) - scan.lexicon.common or set(name_keys(operation.name))
        hits = [index for index, word in enumerate(scan.words) if word.key in parts or word.raw == operation.name]
        if len(hits) * 2 >= len(parts):
            yield from (Cue(range(i, i + 1), scan.words[i].raw, (operation.name,), True) for i in hits)


def grouped_by(grounding: Grounding) -> list[int]:
    """Words that stand where a field should, as in "dissolve by zoning", and match none."""
    scan = grounding.scan
    groups = grounding.cue("dissolve", "color", "sort", "count", "total", "mean", "chart", "label")
    loose = [
        i
        for i in range(len(scan.words))
        if scan.plays(i, "generic") and i not in scan.taken and not grounding.cue("size")
    ]
    placed = {mention.at.start for mention in grounding.field_mentions}
    return [i for i in (*grounding.unknown, *loose) if groups and scan.plays(i - 1, "grouped") and i not in placed]


def _in_context(cue: Cue, grounding: Grounding) -> Cue:
    """ "How many" before a unit or a field asks for a total, and not for a count of features."""
    amounts = (*(q for q in grounding.quantities if q.role == "unit"), *grounding.field_mentions)
    subjects = {subject.at.start for subject in grounding.subjects}
    if "count" in cue.intents and cue.at.stop not in subjects and any(m.at.start == cue.at.stop for m in amounts):
        return replace(cue, intents=("total",))
    if "buffer" in cue.intents and any(
        q.role == "distance" and q.test and q.at.stop == cue.at.start for q in grounding.quantities
    ):
        return replace(cue, firm=False)  # "within a 50 m buffer of" needs no buffer of its own
    return cue


def _loose_negations(grounding: Grounding) -> Iterator[int]:
    scan = grounding.scan
    outside = {cue.at.start for cue in grounding.cues if "outside" in cue.intents}
    outside -= {quantity.at.stop for quantity in grounding.quantities if quantity.test}
    in_cues = {index for cue in grounding.cues if cue.firm for index in cue.at}
    holders = [s.at.start for s in grounding.subjects if s.negated and (s.filters or not s.again)]
    holders += [quantity.at.start for quantity in grounding.quantities]
    for index in range(1, len(scan.words)):
        if index not in scan.taken | in_cues and (index in outside or scan.plays(index, "not", "no")):
            following = min((at for at in scan.taken if at > index), default=-1)
            inside = any(index in subject.at for subject in grounding.subjects)
            paused = scan.plays(index + 1, "comma") or (scan.plays(index - 1, "comma") and scan.plays(index, "no"))
            if not inside and not paused and following not in holders:
                yield index


def find_clues(grounding: Grounding, custom: Sequence[Operation], follows: bool) -> Clues:
    weights: dict[int, float] = {}
    texts: dict[int, str] = {}

    def weigh(position: int, text: str, weight: float) -> None:
        if position >= 0 and position < grounding.replaced_from and weight >= weights.get(position, 0):
            weights[position], texts[position] = weight, text

    scan = grounding.scan
    heads = {position_of(subject) for subject in grounding.subjects}
    fields = tuple(m for m in grounding.field_mentions if m.sure or m.at.start not in heads)
    cues = (*(_in_context(cue, grounding) for cue in grounding.cues), *_implied_cues(grounding, custom))
    aggregates = grounding.cue("count", "total", "mean", "median", "size") is not None
    targets = {quantity.target for quantity in grounding.quantities}
    later = {subject.at.start for subject in grounding.subjects[1:] if not subject.again} - targets
    for cue in cues:
        groups = "each" in cue.intents and cue.at.stop in scan.taken and (aggregates or cue.at.stop in later)
        groups |= (
            "total" in cue.intents and (len(cue.at) > 1 or cue not in grounding.cues) and not grounding.cue("each")
        )
        weight = FIRM if cue.firm else LIKELY if groups else 0 if _WEIGHTLESS.issuperset(cue.intents) else FAINT
        weigh(cue.at.start, cue.text, weight)
    for mention in fields:
        known = any(layer in grounding.layers for layer, _ in mention.fields) or not grounding.layers
        plain = all(scan.words[index].key in scan.lexicon.common for index in mention.at)
        if plain and not scan.plays(mention.at.start - 1, "grouped"):
            continue  # "area" and "name" are mostly just words
        weigh(mention.at.start, mention.text, FIRM if mention.sure and known else LIKELY if known else 0.7)
    for quantity in grounding.quantities:
        weigh(quantity.at.start, quantity.text, FIRM if quantity.role in ("number", "unit") else ESSENTIAL)
    for subject in grounding.subjects:
        sure = any(found.sure for found in subject.filters) or bool(subject.head and subject.head.sure)
        echo = subject.again and not subject.filters and not subject.sizes
        weights.pop(position_of(subject), None)
        weigh(position_of(subject), subject.text, 0 if echo else ESSENTIAL if sure else FIRM)
    for index, word in enumerate(scan.words):
        if word.kind in ("file", "crs"):
            weigh(index, word.raw, ESSENTIAL)
    for index in grouped_by(grounding):
        weigh(index, scan.words[index].raw, FIRM)
    for index in range(len(scan.words)):
        for table in (scan.lexicon.before_number, scan.lexicon.after_number):
            at = range(index, index + table.starting(scan.words, index)[0])
            if (
                len(at) > 1
                and scan.free(at)
                and not any(set(at) & set(cue.at) for cue in cues)
                and not scan.plays(at.stop - 1, "from")
            ):
                weigh(index, scan.text(at), FIRM)  # a comparison with no number
    negations = frozenset(_loose_negations(grounding))
    for index in negations:
        weigh(index, scan.words[index].raw, FIRM)
    first = min((subject.at.start for subject in grounding.subjects if subject.head), default=len(scan.words))
    back = [
        cue
        for cue in cues
        if follows and (("back" in cue.intents and cue.at.start < first) or "instead" in cue.intents)
    ]
    for cue in back:
        weigh(cue.at.start, cue.text, LIKELY if cue is back[0] or "instead" in cue.intents else 0)
    return Clues(
        grounding, cues, fields, negations, frozenset(cue.at.start for cue in back), _counted(grounding), weights, texts
    )
