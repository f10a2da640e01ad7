"""Yes/no fields, which a request names instead of their values: "sheltered stops", "untreated weeds"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from geoai_qgis.engine.ground.mentions import FieldMention, LayerMention, Reading, Scan
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.plans import Condition

_YES = ("y", "yes", "true", "t", "1")
_BLANK = ("", "<null>", "null", "n/a", "na", "unknown", "unk", "u", "-9999")
_PARTLY = ("partial", "partly", "limited", "part")
_NO = ("n", "no", "false", "f", "0")


def _word(value: object) -> str:
    """Bilingual data says `yes/oui`."""
    return re.sub(r"^(yes|no)\s*/.*", r"\1", str(value).lower())


def is_flag(value: object) -> bool:
    return _word(value) in _YES


def yes_value(field: FieldProfile) -> Any:
    """The value that means yes, if the field is a flag."""
    if field.type == "boolean":
        return True
    values = [value for value in field.values[:12] if _word(value) not in _BLANK + _PARTLY]
    if 0 < len({_word(v) for v in values}) <= 2 and all(_word(value) in _YES + _NO for value in values):
        return next((value for value in values if _word(value) in _YES), None)
    return None


def _no_value(profiles: Sequence[Profile], layer: str, name: str) -> Any:
    values = (value for p in profiles if p.name == layer for f in p.fields if f.name == name for value in f.values)
    return next((value for value in values if _word(value) in _NO), False)


def _is_amount(scan: Scan, mention: FieldMention, layers: Sequence[LayerMention]) -> bool:
    """Is it grouped by or counted, as in "by shelter" and "over 900 patients"?"""
    before = mention.at.start - 1
    counted = before >= 0 and (scan.words[before].kind == "number" or scan.plays(before, "many")) and not mention.sure
    ranked = before >= 0 and {"max", "min"} & set(scan.lexicon.cues.of(scan.words[before].key))
    counted |= bool(ranked) and not mention.sure
    return scan.plays(before, "grouped") or (counted and all(other.at.start != mention.at.stop for other in layers))


def _edits_fields(scan: Scan) -> bool:
    """In "drop the fields LIT and PAVED" and "rename LIT to LAMPS", no value is meant."""
    said = " ".join(word.key for word in scan.words)
    dropped = (
        r"(?:drop|delete|remove)(?: the)?(?: (?!with|where|that|which|whose|in|and add)\w+| ,){0,5}? (?:field|column)"
    )
    return bool(re.match(rf"(?:please )?(?:rename|{dropped})\b", said))


def find_flags(
    scan: Scan, profiles: Sequence[Profile], layers: Sequence[LayerMention], fields: Sequence[FieldMention]
) -> Iterator[tuple[range, Reading]]:
    if _edits_fields(scan):
        return
    flags = {(p.name, field.name): yes for p in profiles for field in p.fields if (yes := yes_value(field)) is not None}
    flagged = ((p.name, field) for p in profiles for field in p.fields if (p.name, field.name) in flags)
    graded = {(layer, f.name) for layer, f in flagged if any(_word(value) in _PARTLY for value in f.values[:12])}
    denied = [
        (index, layer, name)
        for index, word in enumerate(scan.words)
        if (word.key.startswith("un") or word.key.endswith("less")) and scan.is_new(index)
        for layer, name in flags
        if any(word.key in (f"un{key}", f"un{key}d", f"un{key}ed", f"{key}less") for key in name_keys(name))
    ]
    for index, layer, name in denied:
        rest = [m.at.stop for m in fields if m.at.start == index + 1 and (layer, name) in m.fields]  # "unpaid levy"
        condition = Condition(name, "!=", flags[layer, name])
        condition = Condition(name, "=", _no_value(profiles, layer, name)) if (layer, name) in graded else condition
        yield range(index, max(rest, default=index + 1)), Reading(layer, condition)
    turned = {index for index, _, _ in denied}
    for mention in (m for m in fields if not _is_amount(scan, m, layers) and m.at.start not in turned):
        for layer, name in (field for field in mention.fields if field in flags):
            describes = any(layer in other.layers and other.at.start == mention.at.stop for other in layers)
            exact = scan.words[mention.at.start].key in name_keys(name)
            a_layer = any(set(mention.at) <= set(o.at) and (o.sure or not exact) for o in layers)
            if a_layer and not (mention.sure or describes or mention.text.isupper()):
                continue  # "parks" are the layer, and not those with `DOG_PARK`
            at, condition = mention.at, Condition(name, "=", flags[layer, name])
            if scan.plays(at.stop, "is") and scan.plays(at.stop + 1, "false"):  # "lit = no"
                at, condition = range(at.start, at.stop + 2), Condition(name, "=", _no_value(profiles, layer, name))
            elif (layer, name) in graded and scan.plays(at.start - 1, "no", "not"):  # what is partly lit is not unlit
                at, condition = range(at.start - 1, at.stop), Condition(name, "=", _no_value(profiles, layer, name))
            yield at, Reading(layer, condition, 0.9 + 0.2 * describes)
