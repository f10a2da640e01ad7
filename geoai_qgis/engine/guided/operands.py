"""The things that a step can act on: the request's subjects, each with the steps that narrow it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from geoai_qgis.engine.ground.comparisons import comparison
from geoai_qgis.engine.ground.mentions import OPPOSITE, Filter, Subject
from geoai_qgis.engine.ground.subjects import negate
from geoai_qgis.engine.ground.words import are_kin, fold
from geoai_qgis.engine.guided.clues import UNUSUAL, Clues, is_id, position_of
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans import shape_of
from geoai_qgis.operations.definition import Catalogue, Shape
from geoai_qgis.operations.units import AREAS
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.plans import Step

_ROW_NUMBERS = ("objectid", "fid", "oid", "ogc_fid", "gid", "_id")


@dataclass(frozen=True)
class Operand:
    text: str
    name: str  # by which a step refers to it
    shape: Shape
    layers: frozenset[str]  # the input layers whose fields it carries
    stem: str  # for naming what is made from it
    steps: tuple[Step, ...] = ()
    uses: frozenset[int] = frozenset()
    subject: Subject | None = None  # None: the result so far
    added: str = ""  # the numeric field that it last gained
    zone: bool = False  # it was made by buffering
    cost: float = 0.0


def fresh(wanted: str, taken: Collection[str]) -> str:
    """A Python name that is not taken."""
    base = re.sub(r"[^a-z0-9]+", "_", fold(wanted)).strip("_")[:48].rstrip("_")
    base = base if base[:1].isalpha() else f"result_{base}".rstrip("_")
    return next(name for name in (base, *(f"{base}_{n}" for n in range(2, len(taken) + 3))) if name not in taken)


def shape_after(op: str, args: Mapping[str, Any], shapes: Mapping[str, Shape], catalogue: Catalogue) -> Shape | None:
    """What a step gives, or None if the catalogue has no such step for inputs of these shapes."""
    if op not in catalogue:
        return None
    operation = catalogue[op]
    inputs = {p.name: shapes[args[p.name]] for p in operation.parameters if p.kind == "layer" and p.name in args}
    for parameter in operation.parameters:
        shape = inputs.get(parameter.name)
        if shape and (
            shape.kind not in ("layer", "table") or shape.geometry not in (parameter.geometry or (shape.geometry,))
        ):
            return None
    try:
        return operation.gives(
            inputs, {parameter.name: parameter.default for parameter in operation.parameters} | dict(args)
        )
    except GeoAIError:
        return None


def where(filters: Sequence[Filter], layers: Collection[str]) -> list[dict[str, Any]] | None:
    """The best reading of each filter on these layers, or None if one of them has none."""
    best = [next((r.condition for r in found.readings if r.layer in layers), None) for found in filters]
    return None if None in best else [encode(condition) for condition in best]


class Operands:
    """Builds the operands of one request, giving their steps names that nothing else has."""

    def __init__(self, profiles: Sequence[Profile], catalogue: Catalogue, taken: Collection[str]) -> None:
        self.profiles = {profile.name: profile for profile in profiles}
        self.catalogue = catalogue
        self.shapes = {profile.name: shape_of(profile) for profile in profiles}
        self.taken = {*self.profiles, *taken}

    def whole(self, layer: str, cost: float = 0.0) -> Operand:
        return Operand(layer.replace("_", " "), layer, self.shapes[layer], frozenset([layer]), layer, cost=cost)

    def _then(self, operand: Operand | None, wanted: str, op: str, **args: Any) -> Operand | None:
        args = {"layer": operand.name if operand else "", **args}
        shape = shape_after(op, args, self.shapes, self.catalogue) if operand else None
        if not operand or not shape:
            return None
        name = fresh(wanted, self.taken)
        self.taken.add(name)
        self.shapes[name] = shape
        return replace(operand, name=name, shape=shape, steps=(*operand.steps, Step(op, args, name)))

    def narrowed(self, subject: Subject, layer: str) -> Operand | None:
        text = re.sub(r"['’]s$", "", subject.text)
        text += ")" * (text.count("(") - text.count(")"))
        operand: Operand | None = replace(
            self.whole(layer), text=text, subject=subject, uses=frozenset([position_of(subject)])
        )
        if subject.filters:
            conditions = where(subject.filters, [layer])
            adjective = subject.head and subject.at.start < subject.head.at.start
            short = len(subject.at) <= 3 and (adjective or not subject.head)
            wanted = text if short else f"{layer}_by_{conditions[0]['field']}" if conditions else ""
            match = {"match": "any"} if subject.either else {}
            operand = self._then(operand, wanted, "filter", where=conditions, **match) if conditions else None
        for size in subject.sizes:
            operand = self._then(operand, f"{layer}_measured", "measure", unit=size.unit)
            field = operand.shape.fields[-1][0] if operand else ""
            wanted = f"{layer}_by_{'area' if size.unit in AREAS else 'length'}"
            operand = self._then(operand, wanted, "filter", where=[encode(comparison(field, size))])
        return replace(operand, stem=operand.name) if operand else None

    def together(self, one: Operand, other: Operand, text: str, cost: float = 0.0) -> Operand | None:
        if one.name == other.name or (one.shape.geometry != other.shape.geometry and cost):
            return None
        both = replace(
            one,
            text=text,
            steps=one.steps + other.steps,
            uses=one.uses | other.uses,
            layers=one.layers | other.layers,
            cost=cost,
        )
        merged = self._then(both, f"all_{text}", "merge", other=other.name)
        return replace(merged, stem=merged.name) if merged else None

    def of_subject(self, subject: Subject) -> Iterator[Operand]:
        options = [operand for layer in subject.layers if (operand := self.narrowed(subject, layer))]
        if len(options) == 1:
            echo = subject.again and not subject.filters and not subject.sizes
            table_filter = not subject.head and options[0].shape.geometry == "none"
            yield replace(options[0], cost=1.2 * echo + 2.0 * table_filter)
            return
        # "schools" is both `public_schools` and `private_schools`; `parcels_2019` and `parcels_2020` are a choice.
        kin = all(
            are_kin(a, b) and self.shapes[a].geometry == self.shapes[b].geometry for a, b in pairwise(subject.layers)
        )
        merged = options[0] if options and subject.head and kin else None
        for option in options[1:]:
            merged = self.together(merged, option, option.text) if merged else None
        yield from [merged] if merged else []
        for option in options:
            title = next(iter(option.layers)).replace("_", " ")
            yield replace(option, text=f"{option.text} ({title})", cost=2.0 if merged else 0.0)

    def of_request(self, clues: Clues) -> list[Operand]:
        grounding, scan = clues.grounding, clues.grounding.scan
        subjects = [subject for subject in grounding.subjects if subject.at.start < grounding.replaced_from]
        operands = [operand for subject in subjects for operand in self.of_subject(subject)]
        merging = frozenset(cue.at.start for cue in clues.cued("merge"))  # "merge both park layers"
        operands += [replace(o, uses=o.uses | merging) for o in operands if merging and len(o.layers) > 1]
        for first, second in pairwise(list(operands)):
            one, other = first.subject, second.subject
            if one and other and scan.lists(one.at, other.at):
                either = any(scan.plays(index, "or") for index in range(one.at.stop, other.at.start))
                both = self.together(
                    first, second, f"{first.text} {'or' if either else 'and'} {second.text}", 0 if either else 0.3
                )
                if both and either:
                    operands = [replace(o, cost=o.cost + 1) if o in (first, second) else o for o in operands]
                operands += [both] if both else []
        for verb in clues.cued("discard"):  # "get rid of the dry wells" asks for the others
            for subject in subjects:
                if scan.only(verb.at.stop, subject.at.start, "the") and (others := _all_but(subject)):
                    operands += [
                        replace(o, uses=o.uses | {verb.at.start}, cost=o.cost + 0.3) for o in self.of_subject(others)
                    ]
        # A field may be all that is said of its layer, and a table may need the layer that locates it.
        named = {layer for subject in subjects for layer in subject.layers}
        telling = [m for m in clues.fields if clues.weights.get(m.at.start, 0) >= UNUSUAL or not named]
        implied = [m.fields[0][0] for m in telling if not any(layer in named for layer, _ in m.fields)]
        tables = [layer for layer in (*named, *implied) if self.profiles[layer].geometry == "none"]
        implied += [
            p.name
            for table in tables
            for p in self.profiles.values()
            if p.geometry != "none" and key_between(p, self.profiles[table])
        ]
        if not named and len(self.profiles) == 1:
            implied += self.profiles
        # A table that only a filter names is joined whole, and the filter follows.
        whole = {layer for s in subjects for layer in s.layers if s.head or self.profiles[layer].geometry != "none"}
        return operands + [self.whole(layer, 0.3) for layer in dict.fromkeys((*implied, *tables)) if layer not in whole]


def _all_but(subject: Subject) -> Subject | None:
    """The rest of its layer, if one condition narrows it."""
    if len(subject.filters) + len(subject.sizes) != 1 or any(size.test not in OPPOSITE for size in subject.sizes):
        return None
    sizes = tuple(replace(size, test=OPPOSITE[size.test]) for size in subject.sizes)
    return replace(subject, text=f"all but {subject.text}", filters=tuple(map(negate, subject.filters)), sizes=sizes)


def key_between(one: Profile, other: Profile, wanted: Collection[str] = ()) -> tuple[str, str] | None:
    """The pair of fields on which two layers join best: named in the request, unique on one side, sharing values."""
    best, pair = 0.0, None
    for right in other.fields:
        theirs = {str(value) for value in right.values}
        for left in one.fields:
            same = fold(left.name) == fold(right.name)
            ours = {str(value) for value in left.values} if theirs and right.unique else set()
            shared = len(ours & theirs) / len(ours) if ours else 0.5 * (same and not theirs)
            twins = is_id(left.name) and is_id(right.name) and left.unique and len(ours & theirs) > 0.8 * len(theirs)
            by_chance = not (same or twins) or fold(left.name) in _ROW_NUMBERS
            counts = left.type == right.type == "integer" and by_chance and left.name not in wanted
            score = shared + 0.3 * same + (left.name in wanted) + (right.name in wanted)
            if shared >= 0.5 and not counts and score > best:
                best, pair = score, (left.name, right.name)
    return pair
