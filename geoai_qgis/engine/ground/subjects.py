"""Putting layers together with the filters, sizes and negations that belong to them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from geoai_qgis.engine.ground.mentions import (
    OPPOSITE,
    Cue,
    FieldMention,
    Filter,
    LayerMention,
    Mention,
    Quantity,
    Reading,
    Scan,
    Subject,
)  # fmt: skip
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.plans import Condition


def negate(found: Filter) -> Filter:
    """The opposite filter, without the readings that have none."""
    readings = tuple(
        replace(r, condition=replace(r.condition, test=OPPOSITE[r.condition.test]))  # type: ignore[arg-type]
        for r in found.readings
        if r.condition.test in OPPOSITE
    )
    return replace(found, readings=readings)


def _listed(condition: Condition, values: Sequence[Any]) -> list[Any] | None:
    if condition.test == "contains":
        return [value for value in values if condition.value.lower() in str(value).lower()]
    return {"=": [condition.value], "in": condition.value}.get(condition.test)


def _sharing_its_end(first: Condition, second: Condition, values: Sequence[str]) -> list[str]:
    """In "Upper or Lower Mill Road", the first word takes the rest of the second name."""
    name = f"{first.value} {str(second.value).partition(' ')[2]}".lower()
    return [value for value in values if (first.test, second.test) == ("contains", "=") and value.lower() == name]


def join_filters(scan: Scan, profiles: Sequence[Profile], mentions: Sequence[Mention]) -> list[Filter]:
    """Let each filter take in its field's name ("the north sector") and its list ("oak, elm or ash")."""
    fields = {(profile.name, field.name): field for profile in profiles for field in profile.fields}
    layer_starts = {mention.at.start for mention in mentions if isinstance(mention, LayerMention)}
    names = [m for m in mentions if isinstance(m, FieldMention) and m.at.start not in layer_starts]
    joined: list[Filter] = []
    for found in (mention for mention in mentions if isinstance(mention, Filter)):
        last = joined[-1] if joined else None
        if last and last.at.stop == found.at.start and last.readings[0].condition == found.readings[0].condition:
            at = range(joined.pop().at.start, found.at.stop)  # "ADA accessible" says one thing twice
            found, last = replace(last, at=at, text=scan.text(at)), None
        if (
            last
            and last.at.stop < found.at.start
            and scan.only(last.at.stop, found.at.start, "and", "or", "comma", "the", "lists", "in")
            and not scan.only(last.at.stop, found.at.start, "in", "the")
        ):
            both = []
            for one, other in ((a, b) for a in last.readings for b in found.readings):
                field = fields[one.layer, one.condition.field]
                lists = [_listed(reading.condition, field.values) for reading in (one, other)]
                lists[0] = _sharing_its_end(one.condition, other.condition, lists[0] or []) or lists[0]
                if (other.layer, other.condition.field) == (one.layer, field.name) and lists[0] and lists[1]:
                    values = list(dict.fromkeys(lists[0] + lists[1]))
                    both.append(
                        Reading(
                            one.layer,
                            Condition(field.name, "in", values),
                            max(one.score, other.score),
                            one.named + other.named,
                        )
                    )
            if both:
                at = range(joined.pop().at.start, found.at.stop)
                found = Filter(at, scan.text(at), tuple(both), last.sure and found.sure)
        for name in names:
            readings = tuple(r for r in found.readings if (r.layer, r.condition.field) in name.fields)
            before = scan.only(
                name.at.stop,
                found.at.start,
                "is",
                "not",
                "one",
                "the",
                "contains",
                "starts",
                "link",
                "field",
                "on",
                "grouped",
                "says",
            )
            after = name.at.start == found.at.stop + (scan.words[name.at.start - 1].key == "(")
            after |= scan.plays(found.at.stop, "in") and scan.only(found.at.stop + 1, name.at.start, "the")
            if readings and (before or after):
                at = range(min(name.at.start, found.at.start), max(name.at.stop, found.at.stop))
                denied = before and any(scan.plays(i, "not") for i in range(name.at.stop, found.at.start))
                found = Filter(at, scan.text(at), readings, True)
                found = negate(found) if denied else found
        joined.append(found)
    return [found for found in joined if found.readings]


class _Assembly:
    """Walks the mentions from left to right."""

    def __init__(
        self,
        scan: Scan,
        cues: Sequence[Cue],
        quantities: Sequence[Quantity],
        context: Collection[str],
        profiles: Sequence[Profile],
    ) -> None:
        self.scan, self.context = scan, context
        self.spatial = {profile.name for profile in profiles if profile.geometry != "none"}
        self.points = {profile.name for profile in profiles if profile.geometry == "point"}
        self.touches = {cue.at.start for cue in cues if "touch" in cue.intents}
        self.stops = {
            *(q.at.start for q in quantities if q.role != "size"),
            *(cue.at.start for cue in cues if cue.firm or "replaced" in cue.intents),
        }
        compared = [quantity.at.stop for quantity in quantities if quantity.test]
        # In "over 1 km away from", the comparison has already said which side is meant.
        self.outside = {cue.at.start for cue in cues if "outside" in cue.intents} - set(compared)
        self.outside -= {index for cue in cues if "erase" in cue.intents for index in cue.at}  # "cut out of the parks"
        self.has_distance = any(quantity.role == "distance" for quantity in quantities)
        self.distances = {q.at.start for q in quantities if q.role == "distance" and not scan.plays(q.at.stop, "from")}
        self.verbs = [cue.at.start for cue in cues if cue.firm]
        self.subjects: list[Subject] = []

    def negated_before(self, start: int) -> bool:
        """Is there a negation since the previous mention, in the same clause?"""
        count = 0
        for index in range(start - 1, -1, -1):
            if (
                index in self.scan.taken
                or self.scan.plays(index, "break", "comma")
                or self.scan.words[index].key == ")"
            ):
                break
            if self.scan.plays(index, "relative") and self.scan.is_new(index - 1):
                break  # in "with no alarm that lie in", it is the alarm that is denied
            count += (self.scan.plays(index, "not", "no") and index not in self.verbs) or index in self.outside
        return count > 0

    def follows(self, mention: Mention) -> Subject | None:
        """The subject that a mention stands after, with only small words between."""
        if not self.subjects:
            return None
        last = self.subjects[-1]
        between = range(last.at.stop, mention.at.start)
        # Points do not touch each other: in "crashes that hit a deer", the deer is a value of the crashes.
        own = isinstance(mention, Filter) and mention.readings[0].layer in self.points.intersection(last.layers)
        stops = self.stops - self.touches if own else self.stops
        broken = any(index in stops or self.scan.plays(index, "break") for index in between)
        return last if len(between) <= 6 and not broken else None

    def add_layer(self, head: LayerMention, adjectives: list[Filter]) -> None:
        layers = head.layers
        for found in adjectives:
            layers = tuple(layer for layer in layers if any(r.layer == layer for r in found.readings)) or layers
        earlier = [layer for subject in self.subjects for layer in subject.layers]
        known = tuple(layer for layer in layers if layer in earlier) or tuple(x for x in layers if x in self.context)
        start = min(mention.at.start for mention in (head, *adjectives))
        at = range(start - (bool(adjectives) and self.scan.plays(start - 1, "non")), head.at.stop)
        filters = tuple(negate(f) if self.scan.plays(f.at.start - 1, "non") else f for f in adjectives)
        again = any(layer in earlier for layer in layers)
        subject = Subject(at, "", known or layers, head, filters, negated=self.negated_before(at.start), again=again)
        self.subjects.append(subject)

    def add_filter(self, found: Filter, joined: Collection[str]) -> None:
        negated = self.negated_before(found.at.start) or self.scan.plays(found.at.start - 1, "non")
        last, best = self.follows(found), found.readings[0].score
        own = [
            r
            for r in found.readings
            if last and r.layer in last.layers and r.layer not in joined and r.score >= best - 0.25
        ]
        fields = {f.readings[0].condition.field for f in last.filters} if last else set()
        if negated and own and own[0].condition.field in fields and own[0].named and self.has_distance:
            own = []  # "schools with no hospital within 1 km", in one layer of both
        if (
            own
            and own[0].named
            and found.at.stop in self.distances
            and self.scan.plays(found.at.start - 1, "one", "no")
        ):
            own = []  # the same, where the first was told by another field
        another = last and self.scan.plays(last.at.stop, "and") and self.scan.plays(last.at.stop + 1, "one")
        if another and own and own[0].condition.field in fields and own[0].named:
            own = []  # "near a library and a pool", in one layer of both
        if last and own and not (negated and not negate(found).readings):
            either = bool(last.filters) and any(self.scan.plays(i, "or") for i in range(last.at.stop, found.at.start))
            layers = tuple(dict.fromkeys(reading.layer for reading in own))
            filters = (*last.filters, negate(found) if negated else found)
            at = range(last.at.start, found.at.stop)
            self.subjects[-1] = replace(last, at=at, layers=layers, filters=filters, either=last.either or either)
        else:
            layers = tuple(
                dict.fromkeys(
                    r.layer for r in found.readings if r.score + 0.3 * (r.layer in self.context) >= best - 0.04
                )
            )
            for likelier in (self.context, self.spatial):
                layers = tuple(layer for layer in layers if layer in likelier) or layers
            self.subjects.append(Subject(found.at, "", layers, None, (found,), negated=negated))

    def add_pronoun(self, distance: Quantity) -> None:
        """In "outside the lake but within 50 m of it", the last subject is the yardstick again."""
        at = range(distance.at.stop + 1, distance.at.stop + 2)
        said = (
            self.scan.plays(distance.at.stop, "from")
            and self.scan.plays(at.start, "pronoun")
            and at.stop not in self.scan.taken
        )
        said &= len(self.subjects) == 2 and not self.scan.plays(self.subjects[-1].at.start - 1, "which")
        if said:  # in "wells that have a lake within 50 m of them", they are the wells
            start = self.subjects[-1].at.start
            said = not self.scan.plays(start - 1 - self.scan.plays(start - 1, "one", "the", "no"), "has", "had")
        if said and not any(verb < at.start for verb in self.verbs):
            self.subjects.append(replace(self.subjects[-1], at=at, head=None, negated=False))

    def add_size(self, size: Quantity) -> bool:
        last = self.follows(size)
        if last:
            self.subjects[-1] = replace(last, at=range(last.at.start, size.at.stop), sizes=(*last.sizes, size))
        return last is not None


def assemble(
    scan: Scan, mentions: Sequence[Mention], cues: Sequence[Cue], context: Collection[str], profiles: Sequence[Profile]
) -> tuple[list[Subject], list[Quantity]]:
    """The subjects, and the quantities that are part of none.

    A filter stays apart from a table that is joined: before the join, it would drop no feature.
    """
    several = len({mention.layers for mention in mentions if isinstance(mention, LayerMention)}) > 1
    joined = {profile.name for profile in profiles if several and profile.geometry == "none"}
    assembly, loose = _Assembly(scan, cues, [m for m in mentions if isinstance(m, Quantity)], context, profiles), []
    adjectives: dict[Mention, list[Filter]] = {}
    for position, head in enumerate(mentions):
        start = head.at.start
        for found in reversed(mentions[:position]) if isinstance(head, LayerMention) else ():
            gap = scan.words[start - 1].key if found.at.stop == start - 1 else ""
            beside = found.at.stop == start or gap == "s" or gap.endswith("ed") or (gap and scan.is_new(start - 1))
            if not (isinstance(found, Filter) and beside and any(r.layer in head.layers for r in found.readings)):  # type: ignore[attr-defined]
                break
            adjectives.setdefault(head, []).insert(0, found)
            start = found.at.start
    placed = [found for listed in adjectives.values() for found in listed]
    for mention in mentions:
        if isinstance(mention, LayerMention):
            assembly.add_layer(mention, adjectives.get(mention, []))
        elif isinstance(mention, Filter) and mention not in placed:
            assembly.add_filter(mention, joined)
        elif isinstance(mention, Quantity):
            if mention.test in OPPOSITE and assembly.negated_before(mention.at.start):
                mention = replace(mention, test=OPPOSITE[mention.test])
            elif mention.role == "distance" and not mention.test and assembly.negated_before(mention.at.start):
                mention = replace(mention, test=">")
            if mention.role == "distance" and mention.test:
                assembly.add_pronoun(mention)
            if mention.role != "size" or not assembly.add_size(mention):
                loose.append(mention)
    subjects = [replace(s, text=scan.text(s.at), filters=_possible(s, profiles)) for s in assembly.subjects]
    subjects = _with_afterthoughts(scan, subjects)
    aimed = [_aimed(scan, quantity, subjects) for quantity in loose]
    last = aimed[-1] if aimed and subjects and subjects[-1].negated else None
    if last and last.role == "distance" and last.test.startswith(">") and last.at.start > subjects[-1].at.stop:
        # "Well clear of the lakes, over 1 km away" says it twice, and does not deny it twice.
        aimed[-1], subjects[-1] = replace(last, target=subjects[-1].at.start), replace(subjects[-1], negated=False)
    return subjects, sorted([*aimed, *_repeated(scan, aimed, subjects)], key=lambda quantity: quantity.at.start)


def _with_afterthoughts(scan: Scan, subjects: Sequence[Subject]) -> list[Subject]:
    """In "wells per parish, dry wells only", the last words narrow the first."""
    kept: list[Subject] = []
    for subject in subjects:
        before = subject.at.start - 1 - scan.plays(subject.at.start - 1, "non")
        before -= scan.plays(before, "the")
        leads = scan.plays(before, "only") and scan.plays(before - 1, "comma", "break")
        leads |= scan.plays(before, "break") and any(scan.plays(index, "must") for index in subject.at)
        trails = scan.plays(subject.at.stop, "only") and scan.plays(before, "comma", "break")
        if leads and subject.negated and len(subject.filters) == 1 and scan.plays(subject.at.start - 1, "non"):
            subject = replace(subject, filters=(negate(subject.filters[0]),), negated=False)
        narrows = (leads or trails) and subject.filters and not (subject.negated or subject.either)
        same = [other for other in kept if narrows and other.layers == subject.layers and not other.either]
        same = [other for other in same if _conditions(other, subject.filters)] or same  # in a layer of several kinds
        if len(same) != 1:
            kept.append(subject)
            continue
        first = same[0]
        added = [found for found in subject.filters if not _conditions(first, [found])]
        said = " ".join("not " * scan.plays(found.at.start - 1, "non") + found.text for found in added)
        text = f"{first.text} ({said})" if added else first.text
        both = replace(first, text=text, filters=(*first.filters, *added), sizes=(*first.sizes, *subject.sizes))
        kept[kept.index(first)] = both
    return kept


def _conditions(subject: Subject, filters: Sequence[Filter]) -> list[Condition]:
    """Those of its own that are among these."""
    theirs = [found.readings[0].condition for found in filters]
    return [found.readings[0].condition for found in subject.filters if found.readings[0].condition in theirs]


def _possible(subject: Subject, profiles: Sequence[Profile]) -> tuple[Filter, ...]:
    """Its filters. Of two that no value passes together, the weaker is only a manner of speech."""
    values = {field.name: field.values for p in profiles if p.name == subject.layers[0] for field in p.fields}
    passing: dict[str, set[Any]] = {}
    kept = []
    for found in sorted(subject.filters, key=lambda found: -found.readings[0].score):
        condition = next((r for r in found.readings if r.layer == subject.layers[0]), found.readings[0]).condition
        listed = _listed(condition, values.get(condition.field, ())) if found.readings[0].score else None
        both = passing.get(condition.field, set(listed or ())) & set(listed or ())
        if both or not listed or subject.either or found.readings[0].score >= 1:
            kept.append(found)
            passing |= {condition.field: both} if both else {}
    return tuple(found for found in subject.filters if found in kept)


def _repeated(scan: Scan, quantities: Sequence[Quantity], subjects: Sequence[Subject]) -> Iterator[Quantity]:
    """ "Within 500 m of both a school and a park" says its distance once and means it twice."""
    for quantity in quantities:
        for one, other in pairwise(subjects):
            joint = range(one.at.stop, other.at.start)
            both = scan.plays(one.at.start - 1, "both") or scan.plays(one.at.start - 2, "both")
            listed = scan.plays(joint.start, "and") and scan.only(joint.start + 1, joint.stop, "one", "the", "from")
            if quantity.target == one.at.start and listed and (both or scan.plays(joint.start + 1, "one", "from")):
                yield replace(quantity, at=range(joint.start, joint.start + 1), target=other.at.start)


def _aimed(scan: Scan, quantity: Quantity, subjects: Sequence[Subject]) -> Quantity:
    """Tie a distance to the subject that it is measured from, as in "500 m of a park"."""
    following = next((subject for subject in subjects if subject.at.start >= quantity.at.stop), None)
    if quantity.role != "distance":
        return quantity
    for subject in subjects[1:] if not quantity.test else ():  # "... and buffer the lakes by 50 m"
        verb = subject.at.start - 1 - scan.plays(subject.at.start - 1, "the")
        buffered = "buffer" in scan.lexicon.cues.of(scan.words[verb].key)
        buffered |= scan.plays(verb, "and") and scan.lexicon.units.ending(scan.words, verb)[0] > 0  # "... m and the"
        if buffered and scan.only(subject.at.stop, quantity.at.start, "grouped"):
            return replace(quantity, target=subject.at.start)
    for subject in subjects[1:] if not quantity.test else ():  # "without the lakes plus 50 m around them"
        added = scan.plays(subject.at.stop, "and") and scan.only(subject.at.stop + 1, quantity.at.start, "one")
        if added and (following is None or scan.plays(quantity.at.stop + 1, "pronoun")):
            return replace(quantity, target=subject.at.start)
    if following is None:
        return quantity
    between = range(quantity.at.stop, following.at.start)
    if not between and "buffer" in scan.lexicon.cues.starting(scan.words, following.at.stop)[1]:  # "a 50 m lake buffer"
        return replace(quantity, target=following.at.start)
    made = between and not quantity.test and "buffer" in scan.lexicon.cues.of(scan.words[between.start].key)
    if made and len(between) > 1 and scan.words[between[1]].key in ("for", "on"):  # "50 m buffers for the wells"
        return (
            replace(quantity, target=following.at.start) if scan.only(between[1] + 1, between.stop, "the") else quantity
        )
    broken = any(scan.plays(index, "break", "comma", "and", "link") for index in between)
    broken |= any(index in scan.taken for index in between[:-1])  # the last word may describe the subject
    if broken or len(between) > 5 or not any(scan.plays(index, "from") for index in between):
        return quantity
    return replace(quantity, target=following.at.start)
