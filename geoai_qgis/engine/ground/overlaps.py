"""Deciding between mentions that claim the same words."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from geoai_qgis.engine.ground.flags import is_flag
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Filter, LayerMention, Mention, Quantity, Scan
from geoai_qgis.engine.ground.words import name_keys


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _rank(scan: Scan, mention: Mention, candidates: Sequence[Mention], in_play: Collection[str]) -> tuple[float, float]:
    """Longer mentions win, and among equally long ones the surer kind."""
    length = len(mention.at)
    if isinstance(mention, LayerMention):
        # A layer of roads may well have a field called `street`.
        its_field = any(
            isinstance(c, FieldMention) and c.at == mention.at and c.fields[0][0] in mention.layers for c in candidates
        )
        alone = sum(isinstance(c, LayerMention) and c.layers == mention.layers for c in candidates) == 1
        sibling = any(name_keys(a)[-1] == name_keys(b)[-1] for a in mention.layers for b in in_play if a != b)
        if sibling and not mention.sure:
            return length, 3.6  # "the county ones", beside `city_libraries`, are `county_libraries`
        grouping = scan.plays(mention.at.start - 1, "grouped") and any(
            isinstance(c, FieldMention) and c.at == mention.at and c.sure for c in candidates
        )
        its_field &= not grouping
        return length, 5 if mention.whole else 4 if mention.sure else 3.2 if its_field and alone else 2.5
    if isinstance(mention, FieldMention):
        at_hand = any(layer in in_play for layer, _ in mention.fields)
        generic = scan.plays(mention.at.stop - 1, "generic")
        own = any(
            isinstance(c, LayerMention) and c.at.start == mention.at.start and mention.fields[0][0] in c.layers
            for c in candidates
        )
        spelled = (
            "_" in mention.text
            or scan.plays(mention.at.start - 1, "by")
            or scan.plays(mention.at.stop, "equals", "field")
        )
        if own and generic and length > 1 and not spelled:
            return 1, 2  # "a flood zone" is one of the layer's features, although it has a field `FLOOD_ZONE`
        rivals = (c for c in candidates if isinstance(c, LayerMention) and _overlap(c.at, mention.at))
        if not mention.sure and any(c.sure or len(c.at) > 1 or c.at.stop == mention.at.stop or generic for c in rivals):
            length = 1  # loose likenesses do not add up to beat a layer's own name
        return length, (3 if mention.sure else 2) - (0 if at_hand else 0.7)
    if isinstance(mention, Cue):
        return length, 1.2 if "unsupported" in mention.intents else 2.8  # "minutes" may be what a field holds
    if isinstance(mention, Quantity):
        return length, 1
    assert isinstance(mention, Filter)  # nosec B101: narrows the type
    best = mention.readings[0]
    own = [c for c in candidates if isinstance(c, LayerMention) and _overlap(c.at, mention.at)]
    if best.condition.test == "blank" and any(c.sure for c in own):
        return 0, 0  # "with no school" is about the layer, although some field is called `school`
    if any(best.layer in c.layers and not c.whole for c in own) and best.score >= 1:
        return length, 4.5  # "hospitals", in a layer called `schools_and_hospitals`
    if not mention.sure and isinstance(best.condition.value, int | float) and best.layer not in in_play:
        return length, 2.1  # "100-year" is no year of some layer that the request does not name
    at_hand = any(
        isinstance(c, FieldMention) and c.at == mention.at and any(layer in in_play for layer, _ in c.fields)
        for c in candidates
    )
    if at_hand and all(reading.layer not in in_play for reading in mention.readings):
        return length, 1.9  # a field of a layer in play, before a value of one that is not
    namesake = any(isinstance(c, FieldMention) and c.sure and c.at == mention.at for c in candidates)
    describes = any(isinstance(c, LayerMention) and c.at.start == mention.at.stop for c in candidates)
    if namesake and best.named and not describes and (at_hand or best.layer not in in_play):
        return length, 2.25  # "by lanes" is about the field, although some value is `lane`
    return length, 3.5 if best.score >= 0.9 else 2.6 if mention.sure or best.named else 2.2


def settle(scan: Scan, candidates: Sequence[Mention], context: Collection[str]) -> list[Mention]:
    """The winners in reading order, their words marked as taken. Cues compete, but are left to be found again."""
    in_play = {*context, *(layer for c in candidates if isinstance(c, LayerMention) for layer in c.layers)}
    winners: list[Mention] = []
    for mention in sorted(candidates, key=lambda m: _rank(scan, m, candidates, in_play), reverse=True):
        rivals = [winner for winner in winners if _overlap(winner.at, mention.at)]
        if not rivals:
            winners.append(mention)
        elif isinstance(mention, Filter) and isinstance(rivals[0], Filter):
            winners[winners.index(rivals[0])] = _with_flags(rivals[0], mention)
    for position, winner in enumerate(winners):
        if isinstance(winner, Filter) and any(isinstance(c, LayerMention) and c.at == winner.at for c in candidates):
            winners[position] = replace(winner, sure=False)  # the words may only name the layer
        if not isinstance(winner, Cue) and not (isinstance(winner, FieldMention) and _is_plain(scan, winner)):
            scan.taken.update(winner.at)
    # A field keeps its claim beside a layer or cue of the same name: in "by district", either may be meant.
    shadows = [
        c for c in candidates
        if isinstance(c, FieldMention) and any(w.at == c.at and isinstance(w, LayerMention | Cue) for w in winners)
    ]  # fmt: skip
    return sorted((m for m in (*winners, *shadows) if not isinstance(m, Cue)), key=lambda mention: mention.at.start)


def _is_plain(scan: Scan, mention: FieldMention) -> bool:
    return all(scan.words[index].key in scan.lexicon.common for index in mention.at)


def _with_flags(winner: Filter, loser: Filter) -> Filter:
    """Keep a yes/no field as a second reading of a value: `level = 'Senior High'` or `senior = 'Y'`."""
    best = winner.readings[0]
    flags = [
        r
        for r in loser.readings
        if r.layer == best.layer and 0.9 <= r.score < best.score and is_flag(r.condition.value)
    ]
    return replace(winner, readings=(*winner.readings, *(flag for flag in flags if flag not in winner.readings)))
