"""Yes/no fields, which a request names instead of their values: "sheltered stops", "untreated weeds"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from geoai_qgis.engine.ground.mentions import FieldMention, LayerMention, Reading, Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.plans import Condition

_YES = ("y", "yes", "true", "t", "1")
_BLANK = ("", "<null>", "null", "n/a", "na", "unknown", "u", "-9999")
_NO = ("n", "no", "false", "f", "0")


def is_flag(value: object) -> bool:
    return str(value).lower() in _YES


def yes_value(field: FieldProfile) -> Any:
    """The value that means yes, if the field is a flag."""
    if field.type == "boolean":
        return True
    values = [value for value in field.values[:6] if str(value).lower() not in _BLANK]
    if 0 < len(values) <= 2 and all(str(value).lower() in _YES + _NO for value in values):
        return next((value for value in values if str(value).lower() in _YES), None)
    return None


def find_flags(
    scan: Scan, profiles: Sequence[Profile], layers: Sequence[LayerMention], fields: Sequence[FieldMention]
) -> Iterator[tuple[range, Reading]]:
    flags = {(p.name, field.name): yes for p in profiles for field in p.fields if (yes := yes_value(field)) is not None}
    for mention in (mention for mention in fields if not scan.plays(mention.at.start - 1, "by")):
        for layer, name in (field for field in mention.fields if field in flags):
            describes = any(layer in other.layers and other.at.start == mention.at.stop for other in layers)
            yield mention.at, Reading(layer, Condition(name, "=", flags[layer, name]), 0.9 + 0.2 * describes)
    for index, word in enumerate(scan.words):
        for (layer, name), yes in flags.items() if word.key.startswith("un") and scan.is_new(index) else ():
            if word.key[2:] in name_keys(name):
                yield range(index, index + 1), Reading(layer, Condition(name, "!=", yes))
