"""Words for the whole area that the data covers: "in the county", "the parts of the city"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from geoai_qgis.engine.ground.mentions import LayerMention, Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import Profile

_WHOLES = {"city", "town", "county", "borough", "shire", "municipality"}
_DIVISIONS = {"neighbourhood", "ward", "tract", "county", "township", "division"}


def is_whole_area(scan: Scan, index: int) -> bool:
    adjective = scan.plays(index + 1, "pronoun") and not scan.plays(index + 1, "relative")  # "the county ones"
    framed = scan.plays(index - 2, "in", "of") and not adjective
    return framed and scan.words[index].raw in _WHOLES and scan.words[index - 1].key == "the"


def _divides(profile: Profile, scan: Scan) -> bool:
    kinds = {kind for key in name_keys(profile.title) for kind in (key, *scan.lexicon.things.of(key))}
    return profile.geometry == "polygon" and not _DIVISIONS.isdisjoint(kinds)


def find_whole_area(scan: Scan, profiles: Sequence[Profile], found: Sequence[LayerMention]) -> Iterator[LayerMention]:
    """Its parts are parts of the first layer that divides it into districts."""
    covered = {index for mention in found for index in mention.at}
    dividing = tuple(profile.name for profile in profiles if _divides(profile, scan))[:1]
    for index in range(3, len(scan.words)) if dividing else ():
        parts = "parts" in scan.lexicon.cues.of(scan.words[index - 3].key)
        if parts and is_whole_area(scan, index) and covered.isdisjoint((index, index + 1)):
            yield LayerMention(range(index, index + 1), scan.words[index].raw, dividing, sure=False)
