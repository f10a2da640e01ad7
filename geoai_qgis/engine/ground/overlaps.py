"""Deciding between mentions that claim the same words."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from geoai_qgis.engine.ground.flags import is_flag
from geoai_qgis.engine.ground.mentions import Cue, FieldMention, Filter, LayerMention, Mention, Scan
from geoai_qgis.engine.ground.words import are_kin, name_keys


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


#: Fields that say where a feature is or whose it is, and not what it is.
_CIRCUMSTANCES = {"location", "premise", "prem", "steward", "owner", "department", "dept", "agency", "manager"}
Rank = tuple[int, float]


class _Contest:
    """Longer mentions win, and among equally long ones the surer kind."""

    def __init__(
        self, scan: Scan, candidates: Sequence[Mention], context: Collection[str], geometries: Mapping[str, str]
    ) -> None:
        self.scan, self.geometries = scan, geometries
        self.layers = [c for c in candidates if isinstance(c, LayerMention)]
        self.fields = [c for c in candidates if isinstance(c, FieldMention)]
        self.filters = [c for c in candidates if isinstance(c, Filter)]
        self.in_play = {*context, *(layer for mention in self.layers for layer in mention.layers)}

    def rank(self, mention: Mention) -> Rank:
        if isinstance(mention, LayerMention):
            return self._of_layer(mention)
        if isinstance(mention, FieldMention):
            return self._of_field(mention)
        if isinstance(mention, Filter):
            return self._of_filter(mention)
        if isinstance(mention, Cue):  # "minutes" may be what a field holds
            return len(mention.at), 1.2 if "unsupported" in mention.intents else 2.8
        return len(mention.at), 1

    def _at_hand(self, mention: FieldMention) -> bool:
        return any(layer in self.in_play for layer, _ in mention.fields)

    def _of_layer(self, mention: LayerMention) -> Rank:
        length, namesakes = len(mention.at), [field for field in self.fields if field.at == mention.at]
        if not mention.sure and any(are_kin(a, b) for a in mention.layers for b in self.in_play):
            return length, 3.6  # "the county ones", beside `city_libraries`, are `county_libraries`
        beside = (
            f for f in self.filters if mention.at.start == f.at.stop and f.readings[0].layer not in mention.layers
        )
        tested = {(f.readings[0].layer, f.readings[0].condition.field) for f in beside}
        if not mention.sure and any(tested.intersection(field.fields) for field in namesakes):
            return length, 1  # in "the 2nd ward", the word names the value's field
        valued = any(
            f.at == mention.at and r.score >= 1 and r.layer in self.in_play and r.layer not in mention.layers
            for f in self.filters
            for r in f.readings
        )
        word = self.scan.words[mention.at.start]
        begins = all(word.key in name_keys(layer)[:-1] for layer in mention.layers) and word.raw.lower() == word.key
        placed = self.scan.plays(mention.at.start - 1, "the", "one", "by", "in", "from")
        if length == 1 and valued and begins and not placed and not self.scan.plays(mention.at.stop, "generic"):
            return length, 1  # "permits that are open" are not about `open_spaces`
        if self._heads_a_list(mention):
            return length, 1  # "district and regional parks"
        elsewhere = (f for f in namesakes if set(mention.layers).isdisjoint(dict(f.fields)))
        if not mention.whole and any(f.sure or f.whole for f in elsewhere) and length > 1:
            return length, 1  # "council district" is a field, although some layer holds other districts
        if mention.whole or mention.sure:
            return length, 5 if mention.whole else 4
        # A layer of roads may well have a field called `street`.
        its_field = any(field.fields[0][0] in mention.layers for field in namesakes)
        a_table = all(self.geometries[layer] == "none" for layer in mention.layers)
        counted = self.scan.lexicon.properties.of(word.key)
        if its_field and a_table and counted and not self.scan.plays(mention.at.stop, "table"):
            return length, 1  # "homes" are what a table of housing counts
        grouping = self.scan.plays(mention.at.start - 1, "grouped") and any(field.sure for field in namesakes)
        alone = sum(other.layers == mention.layers for other in self.layers) == 1
        return length, 3.2 if its_field and alone and not grouping else 2.5

    def _heads_a_list(self, mention: LayerMention) -> bool:
        def fields(start: int) -> set[tuple[str, str]]:
            values = (r for f in self.filters if f.at.start == start for r in f.readings if r.named and r.score >= 1)
            return {(r.layer, r.condition.field) for r in values if r.layer not in mention.layers}

        singular = not mention.text.lower().endswith("s")
        listed = singular and self.scan.plays(mention.at.stop, "and", "or")
        return listed and bool(fields(mention.at.start) & fields(mention.at.stop + 1))

    def _of_field(self, mention: FieldMention) -> Rank:
        scan, at, length = self.scan, mention.at, len(mention.at)
        rivals = [layer for layer in self.layers if _overlap(layer.at, at)]
        a_unit = length == 1 and scan.lexicon.units.of(scan.words[at.start].key) and not mention.sure
        if a_unit and (not self._at_hand(mention) or self.geometries[mention.fields[0][0]] == "polygon"):
            return 1, 0.5  # "acres" are measured, although some layer has GIS_ACRES
        generic = scan.plays(at.stop - 1, "generic")
        own = any(layer.at.start == at.start and mention.fields[0][0] in layer.layers for layer in rivals)
        spelled = "_" in mention.text or scan.plays(at.start - 1, "by") or scan.plays(at.stop, "equals", "field")
        if own and generic and length > 1 and not spelled:
            return 1, 2  # "a flood zone" is one of the layer's features, although it has a field `FLOOD_ZONE`
        plural = scan.words[at.stop - 1].raw.lower().endswith("s") and not spelled
        if plural and any(c.sure and c.at.stop == at.stop and c.at.start > at.start for c in rivals):
            length = 1  # "pocket-type parks" are parks, although they have a field `PARK_TYPE`
        grouped = scan.plays(at.start - 1, "grouped")  # "by delivery day", beside `delivery_areas`
        fuller = mention.whole and length > 1 and all(set(c.at) <= set(at) and (grouped or not c.whole) for c in rivals)
        fuller &= not any(c.at == at and mention.fields[0][0] in c.layers for c in rivals)
        if not (mention.sure or fuller) and any(
            c.sure or len(c.at) > 1 or ((c.at.stop == at.stop or generic) and not mention.whole) for c in rivals
        ):
            length = 1  # loose likenesses do not add up to beat a layer's own name
        return length, (3 if mention.sure else 2) - (0 if self._at_hand(mention) else 0.7)

    def _of_filter(self, mention: Filter) -> Rank:
        length, best = len(mention.at), mention.readings[0]
        rivals = [layer for layer in self.layers if _overlap(layer.at, mention.at)]
        described = [
            layer for layer in self.layers if layer.at.start == mention.at.stop and best.layer not in layer.layers
        ]
        if best.condition.test == "blank" and any(layer.sure for layer in (*rivals, *described)):
            return 0, 0  # "with no school" is about the layer, although some field is called `school`
        if any(best.layer in layer.layers and not layer.whole for layer in rivals) and (
            best.score >= 1 or (best.named and not any(layer.sure for layer in rivals))
        ):
            return length, 4.5  # "hospitals", in a layer called `schools_and_hospitals`
        if not mention.sure and isinstance(best.condition.value, int | float) and best.layer not in self.in_play:
            return length, 2.1  # "100-year" is no year of some layer that the request does not name
        incidental = not _CIRCUMSTANCES.isdisjoint(name_keys(best.condition.field))
        if incidental and best.layer not in self.in_play and any(c.at == mention.at for c in rivals):
            return length, 2  # "schools" are those of `education_sites`, and not the crimes that happened at one
        if best.layer not in self.in_play and any(c.sure and c.at.start == mention.at.start for c in rivals):
            others = (f for f in self.filters if f.at == mention.at and f.readings[0].layer in self.in_play)
            if any(others):
                return length, 2  # "Ward 5" is one of the wards, although other layers note their ward
        namesakes = [field for field in self.fields if field.at == mention.at]
        at_hand = any(map(self._at_hand, namesakes)) and best.score < 1.5  # not if its own field is named beside it
        if at_hand and all(reading.layer not in self.in_play for reading in mention.readings):
            return length, 1.9  # a field of a layer in play goes before a value of one that is not
        describes = any(layer.at.start == mention.at.stop for layer in self.layers)
        outright = any(field.sure for field in namesakes) and (at_hand or best.layer not in self.in_play)
        if outright and best.named and not describes:
            return length, 2.25  # "by lanes" is about the field, although some value is `lane`
        return length, 3.5 if best.score >= 0.9 else 2.6 if mention.sure or best.named else 2.2


def settle(
    scan: Scan, candidates: Sequence[Mention], context: Collection[str], geometries: Mapping[str, str]
) -> list[Mention]:
    """The winners in reading order, their words marked as taken. Cues compete, but are left to be found again."""
    winners: list[Mention] = []
    for mention in sorted(candidates, key=_Contest(scan, candidates, context, geometries).rank, reverse=True):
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
