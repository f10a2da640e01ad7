"""Filling the slots of a phrase from the request. Each filler gives every value that could be meant."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from geoai_qgis.engine.ground.comparisons import comparison, in_range, in_years, is_date, is_numeric, plain
from geoai_qgis.engine.ground.mentions import OPPOSITE, Quantity
from geoai_qgis.engine.ground.subjects import negate
from geoai_qgis.engine.ground.words import name_keys
from geoai_qgis.engine.guided.clues import Clues, is_id, position_of
from geoai_qgis.engine.guided.formulas import conversions, formulas, quoted
from geoai_qgis.engine.guided.operands import Operand, key_between, where
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.operations.definition import NUMERIC
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.codec import encode

GUESS = 1.0  # the cost of a field that the request does not name
_UNIT_WORDS = {"m": "metres", "m2": "square metres", "km2": "square kilometres"}
_STATISTICS = {"total": ("total", "sum"), "mean": ("average", "mean"), "median": ("median", "median"),
               "max": ("maximum", "max"), "min": ("minimum", "min")}  # fmt: skip


@dataclass(frozen=True)
class Fill:
    text: str
    value: Any
    uses: frozenset[int] = frozenset()
    cost: float = 0.0
    parts: Mapping[str, Any] = field(default_factory=dict)  # what `{slot.part}` stands for
    quantity: Quantity | None = None
    guess: str = ""  # the field that was guessed


@dataclass(frozen=True)
class Context:
    clues: Clues
    profiles: Mapping[str, Profile]
    used: frozenset[int]
    layer: Operand
    other: Operand | None

    def quantities(self, *roles: str) -> list[Quantity]:
        grounding = self.clues.grounding
        return [
            q
            for q in grounding.quantities
            if q.role in roles and q.at.start not in self.used and q.at.start < grounding.replaced_from
        ]

    def known_fields(self, operand: Operand) -> list[FieldProfile]:
        names = dict(operand.shape.fields)
        return [f for layer in sorted(operand.layers) for f in self.profiles[layer].fields if f.name in names]


def _one(quantity: Quantity) -> frozenset[int]:
    return frozenset([quantity.at.start])


def written(quantity: Quantity, number: float | None = None) -> str:
    return f"{plain(round(quantity.numbers[-1] if number is None else number, 6))} {quantity.unit}"


def _said(context: Context, quantity: Quantity) -> str:
    said = context.clues.grounding.scan.text(range(quantity.first, quantity.at.stop))
    return said if said[-1].isalpha() and quantity.first in quantity.at else written(quantity)


def distance(context: Context) -> Iterator[Fill]:
    for quantity in context.quantities("distance"):
        inward = [
            cue for cue in context.clues.cued("inward") if "inside" not in cue.intents and "parts" not in cue.intents
        ]
        if inward and context.other is None and "buffer" not in inward[0].intents and quantity.numbers[0] > 0:
            yield Fill(
                f"minus {_said(context, quantity)}",
                written(quantity, -quantity.numbers[0]),
                _one(quantity),
                quantity=quantity,
            )
        elif len(quantity.numbers) == 1:
            yield Fill(_said(context, quantity), written(quantity), _one(quantity), quantity=quantity)


def distances(context: Context) -> Iterator[Fill]:
    found = context.quantities("distance")
    listed = all(b.at.start - a.at.stop <= 2 and a.target is None for a, b in pairwise(found))
    if (
        len(found) > 1
        and listed
        and not any(q.at.start in context.used for q in context.clues.grounding.quantities if q.role == "distance")
    ):
        values = [written(quantity) for quantity in found]
        yield Fill(", ".join(values), values, frozenset(quantity.at.start for quantity in found))


def _unit(context: Context, units: Iterable[str], default: str) -> Iterator[Fill]:
    asked = [quantity for quantity in context.quantities("unit") if quantity.unit in units]
    yield from (Fill(quantity.text, quantity.unit, _one(quantity)) for quantity in asked)
    yield from [] if asked else [Fill(_UNIT_WORDS[default], default)]


def _size_unit(context: Context, operand: Operand | None) -> Iterator[Fill]:
    area = operand is not None and operand.shape.geometry == "polygon" and not context.clues.cued("perimeter")
    return _unit(context, AREAS, "m2") if area else _unit(context, LENGTHS, "m")


def _mentioned(context: Context, operand: Operand, fits: Callable[[str], bool]) -> Iterator[Fill]:
    seen = set()
    for mention in context.clues.fields:
        name = next((name for layer, name in mention.fields if layer in operand.layers and fits(name)), None)
        if (
            name
            and is_id(name)
            and not mention.sure
            and not context.clues.grounding.scan.plays(mention.at.start - 1, "by")
        ):
            continue
        if name and name not in seen and mention.at.start < context.clues.grounding.replaced_from:
            seen.add(name)
            same = [m for m in context.clues.fields if m is mention or m.fields[0][1] == name]
            is_subject = any(position_of(subject) == mention.at.start for subject in context.clues.grounding.subjects)
            if mention.at.start not in operand.uses:
                yield Fill(
                    mention.text,
                    name,
                    frozenset(m.at.start for m in same),
                    0.6 * is_subject + 0.5 * (mention.at.start in context.used),
                )


def _numeric(context: Context, operand: Operand | None) -> Iterator[Fill]:
    if operand is None:
        return
    known = {f.name: f for f in context.known_fields(operand)}
    numeric = [
        name for name, kind in operand.shape.fields if kind in NUMERIC or (name in known and is_numeric(known[name]))
    ]
    named = list(_mentioned(context, operand, numeric.__contains__))
    yield from named
    if operand.added:
        yield Fill(
            name_keys(operand.added)[0], operand.added, cost=0.5 * any(not fill.uses <= context.used for fill in named)
        )
    elif not named and context.clues.grounding.unknown:
        yield from (Fill(name, name, cost=GUESS, guess=name) for name in numeric if not is_id(name))


def _category(context: Context, text_only: bool = False) -> Iterator[Fill]:
    known = {f.name: f for f in context.known_fields(context.layer)}
    named = list(
        _mentioned(
            context,
            context.layer,
            lambda name: (
                name in known and not (text_only and is_numeric(known[name]) and (known[name].distinct or 0) > 8)
            ),
        )
    )
    scan = context.clues.grounding.scan
    for fill in named:
        grouping = any(scan.plays(at - 1, "by") or scan.plays(at - 2, "by") for at in fill.uses)
        yield replace(fill, cost=fill.cost + 0.7 * (not grouping and is_numeric(known[fill.value])))


def _name(context: Context) -> Iterator[Fill]:
    """A field to label or to group by: one that the request names, or else the one that names the features."""
    names = dict(context.layer.shape.fields)
    yield from _mentioned(context, context.layer, names.__contains__)
    texts = [
        f for f in context.known_fields(context.layer) if f.type == "text" and not is_numeric(f) and not is_date(f)
    ]
    if texts:
        best = max(texts, key=lambda f: ("name" in f.name.lower(), not is_id(f.name), f.distinct or 0))
        scan = context.clues.grounding.scan
        said = [index for index in context.clues.grounding.unknown if scan.lexicon.alike(scan.words[index].key, "name")]
        yield Fill(best.name, best.name, frozenset(said), 0.3)


def _filters(context: Context, unwanted: bool) -> Iterator[Fill]:
    layer = context.layer
    for subject in context.clues.grounding.subjects:
        if not subject.filters or subject.sizes or subject.either or position_of(subject) in context.used | layer.uses:
            continue
        if subject.at.start >= context.clues.grounding.replaced_from:
            continue
        flip = unwanted != subject.negated
        if flip and len(subject.filters) > 1:
            continue
        conditions = where([negate(found) if flip else found for found in subject.filters], layer.layers)
        if conditions and all(condition["field"] in dict(layer.shape.fields) for condition in conditions):
            text = ("not " if subject.negated else "") + " and ".join(found.text for found in subject.filters)
            text += ")" * (text.count("(") - text.count(")"))
            yield Fill(text, conditions, frozenset([position_of(subject)]))


def threshold(context: Context) -> Iterator[Fill]:
    layer = context.layer
    for quantity in context.quantities("threshold", "number", "distance", "size"):
        unit = layer.added.rpartition("_")[2]
        table = LENGTHS if quantity.unit in LENGTHS else AREAS
        if layer.added and (not quantity.unit or (unit in table and quantity.test)):
            scale = table[quantity.unit] / table[unit] if quantity.unit else 1
            yield Fill(
                quantity.text,
                [encode(comparison(layer.added, quantity, scale))],
                _one(quantity),
                0 if quantity.test else 0.8,
            )
        elif quantity.role == "threshold":
            year = all(1000 <= number <= 2200 for number in quantity.numbers)
            for known in context.known_fields(layer):
                if is_numeric(known) and not is_id(known.name) and in_range(known, quantity):
                    condition = comparison(known.name, quantity)
                elif is_date(known) and year:
                    condition = in_years(known.name, quantity)
                else:
                    continue
                named = [m.at.start for m in context.clues.fields if any(name == known.name for _, name in m.fields)]
                text, guess = f"{known.name} {quantity.text}", "" if named else known.name
                yield Fill(
                    text,
                    [encode(condition)],
                    _one(quantity) | set(named),
                    GUESS * all(abs(at - quantity.at.start) > 5 for at in named),
                    guess=guess,
                )


def unwanted_threshold(context: Context) -> Iterator[Fill]:
    for fill in threshold(context):
        if (test := fill.value[0]["test"]) in OPPOSITE:
            yield replace(fill, value=[fill.value[0] | {"test": OPPOSITE[test]}])


def size(context: Context) -> Iterator[Fill]:
    for quantity in context.quantities("size"):
        yield Fill(
            quantity.text, [encode(comparison("{added}", quantity))], _one(quantity), parts={"unit": quantity.unit}
        )


def statistic(context: Context) -> Iterator[Fill]:
    cues = context.clues.cued(*_STATISTICS)
    for cue in cues:
        intent = next(intent for intent in cue.intents if intent in _STATISTICS)
        same = frozenset(other.at.start for other in cues if intent in other.intents)
        yield Fill(*_STATISTICS[intent], same, 0.4 * (intent in ("max", "min")))
    if not context.clues.cued("total"):
        yield Fill("total", "sum", cost=0.6)


def _cued(context: Context, choices: Mapping[str, tuple[str, str]]) -> Iterator[Fill]:
    for intent, (text, value) in choices.items():
        yield from (Fill(text, value, frozenset([cue.at.start])) for cue in context.clues.cued(intent)[:1])


def _numbers(context: Context, default: int | None) -> Iterator[Fill]:
    for quantity in context.quantities("number"):
        if not quantity.unit and (default is None or quantity.numbers[0] == int(quantity.numbers[0]) > 0):
            yield Fill(str(plain(quantity.numbers[0])), plain(quantity.numbers[0]), _one(quantity))
    yield from [Fill(str(default), default, cost=0.2)] if default else []


def operand_of_formula(context: Context) -> Iterator[Fill]:
    for fill in _numeric(context, context.layer):
        if fill.uses:
            first = all(m.at.start >= min(fill.uses) for m in context.clues.fields if m.at.start not in context.used)
            yield Fill(fill.text, quoted(fill.value), fill.uses, 0.5 * first)
    yield from (Fill(fill.text, str(fill.value), fill.uses) for fill in _numbers(context, None))


def formula(context: Context) -> Iterator[Fill]:
    clues = context.clues
    for found in (*formulas(clues, context.layer), *conversions(clues, context.layer)):
        name = found.name or next((name.text for name in clues.grounding.new_names), "result")
        yield Fill(clues.grounding.scan.text(found.at), found.expression, frozenset(found.at), parts={"name": name})


def key(context: Context) -> Iterator[Fill]:
    wanted = {name for mention in context.clues.fields if mention.sure for _, name in mention.fields}
    for ours in sorted(context.layer.layers):
        for theirs in sorted(context.other.layers if context.other else ()):
            pair = key_between(context.profiles[ours], context.profiles[theirs], wanted) if ours != theirs else None
            if pair and pair[0] in dict(context.layer.shape.fields):
                named = [m.at.start for m in context.clues.fields if any(name in pair for _, name in m.fields[:2])]
                table_first = context.layer.shape.geometry == "none" != context.profiles[theirs].geometry
                yield Fill(pair[0], pair[0], frozenset(named), 2.0 * table_first, {"other": pair[1]})
                return


def _literal(context: Context, kind: str) -> Iterator[Fill]:
    for index, word in enumerate(context.clues.grounding.scan.words):
        if word.kind == kind and index not in context.used:
            value = word.raw if kind == "file" else f"{word.raw[:4].upper()}:{word.raw[4:].strip(' :')}"
            yield Fill(word.raw, value, frozenset([index]))


def _coordinate(context: Context, *names: str) -> Iterator[Fill]:
    for known in context.known_fields(context.layer):
        if is_numeric(known) and not set(names).isdisjoint(name_keys(known.name)):
            named = [m.at.start for m in context.clues.fields if any(name == known.name for _, name in m.fields)]
            yield Fill(known.name, known.name, frozenset(named))


def _all_fields(context: Context) -> Iterator[Fill]:
    named = [
        fill
        for fill in _mentioned(context, context.layer, dict(context.layer.shape.fields).__contains__)
        if not fill.cost
    ]
    if named:
        yield Fill(
            ", ".join(f.text for f in named), [f.value for f in named], frozenset().union(*(f.uses for f in named))
        )


def _either(context: Context, intent: str, cued: str, otherwise: str) -> list[Fill]:
    return [Fill("", cued if context.clues.cued(intent) else otherwise)]


FILLERS: dict[str, Callable[[Context], Iterable[Fill]]] = {
    "distance": distance,
    "distances": distances,
    "unit": lambda c: _size_unit(c, c.layer),
    "other_unit": lambda c: _size_unit(c, c.other),
    "area_unit": lambda c: _unit(c, AREAS, "km2"),
    "length_unit": lambda c: _unit(c, LENGTHS, "m"),
    "field": lambda c: _numeric(c, c.layer),
    "other_field": lambda c: _numeric(c, c.other),
    "any_field": lambda c: _mentioned(c, c.layer, dict(c.layer.shape.fields).__contains__),
    "fields": _all_fields,
    "by": _category,
    "category": lambda c: _category(c, text_only=True),
    "name": _name,
    "filter": lambda c: _filters(c, unwanted=False),
    "unwanted": lambda c: _filters(c, unwanted=True),
    "threshold": threshold,
    "unwanted_threshold": unwanted_threshold,
    "size": size,
    "statistic": statistic,
    "order": lambda c: _cued(c, {"max": ("largest", "largest"), "min": ("smallest", "smallest")}),
    "closeness": lambda c: _cued(c, {"nearest": ("closest", "smallest"), "farthest": ("farthest", "largest")}),
    "direction": lambda c: _either(c, "ascending", "smallest", "largest"),
    "cell": lambda c: _either(c, "hexagon", "hexagon", "square"),
    "count": lambda c: _numbers(c, 1),
    "classes": lambda c: _numbers(c, 5),
    "number": lambda c: _numbers(c, None),
    "operand": operand_of_formula,
    "formula": formula,
    "key": key,
    "crs": lambda c: _literal(c, "crs"),
    "file": lambda c: _literal(c, "file"),
    "x": lambda c: _coordinate(c, "x", "lon", "lng", "long", "longitude", "easting"),
    "y": lambda c: _coordinate(c, "y", "lat", "latitude", "northing"),
    "new": lambda c: (Fill(name.text, name.text, frozenset([name.at.start])) for name in c.clues.grounding.new_names),
}
