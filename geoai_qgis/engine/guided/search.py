"""Listing the plans that could answer a request: chains of phrases whose types fit and that use what it mentions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

from geoai_qgis.engine.guided.clues import AGAINST, FAINT, FIRM, STEP, UNCUED, UNUSUAL, Clues
from geoai_qgis.engine.guided.fit import fit
from geoai_qgis.engine.guided.operands import Operand, Operands, fresh, shape_after
from geoai_qgis.engine.guided.phrases import SHOWING, Phrase
from geoai_qgis.engine.guided.slots import FILLERS, Context, Fill
from geoai_qgis.operations.definition import NUMERIC, Shape
from geoai_qgis.protocol.answers import Relation
from geoai_qgis.protocol.plans import Step

DEEPEST = 6
BEAM = 30
_WHOLE_ANSWERS = ("select {layer}", "copy {layer}")
_SLOT = re.compile(r"\{(\w+)(?:([.:])(\w+))?\}")


@dataclass(frozen=True)
class Option:
    """A plan, whole or in the making, and the sentences that say it."""

    sentences: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    result: Operand | None = None
    used: frozenset[int] = frozenset()
    cost: float = 0.0
    relation: Relation = "new"
    guesses: tuple[str, ...] = ()  # fields that the request does not name
    uncued: tuple[str, ...] = ()  # sentences that no word of the request points to
    anchor: int = -1  # the place in the request of the last step's own words

    @property
    def sentence(self) -> str:
        return ", then ".join(self.sentences)


@cache
def _slots(says: str, steps: str) -> tuple[str, ...]:
    found = (match[1] for match in _SLOT.finditer(says + steps) if match[2] != ":")
    return tuple(dict.fromkeys(slot for slot in found if slot not in ("layer", "it", "added")))


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if isinstance(template, dict):
        return {key: _filled(item, values) if key != "value" else item for key, item in template.items()}
    if not isinstance(template, str):
        return template

    def value(match: re.Match[str]) -> Any:
        return values.get(match[1], match[3]) if match[2] == ":" else values.get(match[0][1:-1], match[0])

    if whole := _SLOT.fullmatch(template):
        return _filled(value(whole), {"added": values["added"]}) if isinstance(value(whole), list) else value(whole)
    return _SLOT.sub(lambda match: str(value(match)), template)


class Search:
    def __init__(self, clues: Clues, operands: Operands, phrases: Sequence[Phrase], slack: float) -> None:
        self.clues, self.builder, self.slack = clues, operands, slack
        self.operands = operands.of_request(clues)
        self.phrases = [(phrase, _slots(phrase.says, str(phrase.steps))) for phrase in phrases]

    def total(self, option: Option) -> float:
        return option.cost + self.clues.left(option.used)

    def complete(self, starts: Sequence[Option]) -> list[Option]:
        """Every chain from these starts that is within the slack of the best."""
        found: list[Option] = []
        frontier, best = list(starts), float("inf")
        for _ in range(DEEPEST):
            grown = [longer for option in frontier for longer in self._grow(option) if longer.cost <= best + self.slack]
            grown.sort(key=self.total)
            found += grown
            best = min([best, *map(self.total, grown[:1])])
            frontier = self._promising(grown)
        return [option for option in found if self.total(option) <= best + self.slack]

    def _promising(self, options: Sequence[Option]) -> list[Option]:
        """The chains worth growing: the cheapest few for each set of clues used."""
        kept: list[Option] = []
        alike: Counter[frozenset[int]] = Counter()
        for option in sorted(options, key=lambda option: option.cost + 0.2 * self.clues.left(option.used)):
            unfinished = option.result and option.result.shape.kind in ("layer", "table")
            if unfinished and option.phrases[-1] not in _WHOLE_ANSWERS and self.clues.left(option.used) > STEP:
                alike[option.used] += 1
                kept += [option] if alike[option.used] <= 3 else []
        return kept[:BEAM]

    def _grow(self, option: Option) -> Iterator[Option]:
        result = option.result
        read = {value for step in option.steps for value in step.args.values() if isinstance(value, str)}
        fresh_ones = others = [o for o in self.operands if not o.uses & option.used and (o.uses or o.name not in read)]
        shown = bool(option.phrases) and self.builder.catalogue[option.steps[-1].op].acts_on_map
        for phrase, slots in self.phrases:
            if shown and phrase not in SHOWING:
                continue
            if option.uncued and phrase.cues and not self.clues.cued(*phrase.cues):
                continue
            pairs: list[tuple[Operand, Operand | None]]
            if "other" not in slots:
                repeats = option.phrases == (phrase.says,)  # "buffer the roads by 20 m and the rivers by 50 m"
                pairs = [(result, None)] if result else []
                pairs += [
                    (replace(o, cost=o.cost + UNUSUAL * repeats), None) for o in fresh_ones if repeats or not result
                ]
            elif result:
                pairs = [pair for o in others for pair in ((result, o), (o, result))]
            else:
                pairs = [(a, b) for a in others for b in others if a.name != b.name and not a.uses & b.uses]
            for layer, other in pairs:
                if layer.shape.geometry in (phrase.layer or (layer.shape.geometry,)) and not (
                    other and phrase.other and other.shape.geometry not in phrase.other
                ):
                    context = Context(self.clues, self.builder.profiles, option.used, layer, other)
                    names = [slot for slot in slots if slot != "other"]
                    for fills in product(*(list(FILLERS[slot](context)) for slot in names)):
                        if (
                            longer := self._extend(option, phrase, context, dict(zip(names, fills, strict=True)))
                        ) is not None:
                            yield longer

    def _extend(self, option: Option, phrase: Phrase, context: Context, fills: Mapping[str, Fill]) -> Option | None:
        layer, other = context.layer, context.other
        named = [fill.value for slot, fill in fills.items() if slot in ("field", "by", "name")]
        claims = [position for fill in fills.values() for position in fill.uses]
        if len(set(named)) < len(named) or ("operand" in fills and len(set(claims)) < len(claims)):
            return None
        if phrase.says.endswith(("{filter}", "{unwanted}")) and layer is not option.result:
            return None
        if not phrase.steps and (not layer.steps or layer is option.result):
            return None
        fitted = fit(phrase, context, fills)
        new = fitted.uses - option.used
        if (
            option.sentences
            and not any(self.clues.weights.get(position, 0) > FAINT for position in new)
            and not _hinted(phrase, self.clues, new)
        ):
            return None
        needed = any(self.clues.weights.get(position, 0) >= FIRM for position in new - layer.uses)
        alone = not option.sentences and not self.clues.missing(option.used | fitted.uses, FIRM)
        if not fitted.cued and "operand" in fills:
            return None
        if not fitted.cued and (option.uncued or not (needed or alone)):
            return None  # a step that no word asks for is offered only where it is all that could be meant
        steps = self._steps(option, phrase, context, fills)
        if steps is None:
            return None
        own = [
            position
            for position in new - layer.uses - (other.uses if other else frozenset())
            if self.clues.weights.get(position, 0) >= UNCUED
        ]
        anchor = min(own, default=max(new, default=option.anchor))
        texts = {"layer": layer.text, "other": other.text if other else ""} | {
            slot: fill.text for slot, fill in fills.items()
        }
        sentence = _SLOT.sub(lambda match: texts[match[1]], phrase.says).replace("each them", "each of them")
        return Option(
            (*option.sentences, sentence),
            (*option.phrases, phrase.says),
            steps[0],
            steps[1],
            option.used | fitted.uses,
            option.cost
            + fitted.cost
            + 0.4 * (anchor < option.anchor and not phrase.frames)
            + _after(option, phrase, steps[0], self.clues),
            option.relation,
            (*option.guesses, *(fill.guess for fill in fills.values() if fill.guess)),
            option.uncued if fitted.cued else (*option.uncued, sentence),
            anchor,
        )

    def _steps(
        self, option: Option, phrase: Phrase, context: Context, fills: Mapping[str, Fill]
    ) -> tuple[tuple[Step, ...], Operand] | None:
        layer, other = context.layer, context.other
        operands = [layer, *([other] if other else [])]
        steps = [*option.steps, *(step for operand in operands for step in operand.steps if step not in option.steps)]
        shapes: dict[str, Shape] = {operand.name: operand.shape for operand in operands}
        values = {slot: fill.value for slot, fill in fills.items()}
        values |= {f"{slot}.{part}": value for slot, fill in fills.items() for part, value in fill.parts.items()}
        values |= {"layer": layer.name, "other": other.name if other else "", "it": layer.name, "added": layer.added}
        if self.clues.grounding.new_names:
            values["new"] = self.clues.grounding.new_names[0].text
        wanted = phrase.name.format(layer=layer.stem, other=other.stem if other else "")
        for index, (op, template) in enumerate(phrase.steps):
            args = _filled(template, values)
            if (
                op == "measure"
                and len(phrase.steps) > 1
                and "summarize" in dict(phrase.steps)
                and steps
                and steps[-1].op == "buffer"
            ):
                name = fresh(f"{layer.stem}_merged", {*self.builder.taken, *(step.name for step in steps)})
                steps.append(Step("dissolve", {"layer": args["layer"]}, name))  # overlaps count once in a total
                shapes[name], args["layer"] = replace(layer.shape, fields=()), name
            shape = shape_after(op, args, shapes, self.builder.catalogue)
            if shape is None:
                return None
            last = index == len(phrase.steps) - 1
            source = other if other and args.get("layer") == other.name else layer
            name = fresh(
                wanted if last else f"{source.stem}_{op}", {*self.builder.taken, *(step.name for step in steps)}
            )
            steps.append(Step(op, args, name))
            before = shapes[args["layer"]].fields if "layer" in args else ()
            if (
                shape.fields
                and shape.fields[-1] not in before
                and shape.fields[-1][1] in NUMERIC
                and op not in _BORROWING
            ):
                values["added"] = shape.fields[-1][0]
            shapes[name], values["it"] = shape, name
        shape = shapes[values["it"]]
        layers = layer.layers | (
            other.layers if other and any(op in (*_BORROWING, "nearest") for op, _ in phrase.steps) else frozenset()
        )
        added = values["added"] if values["added"] in dict(shape.fields) and not phrase.cuts else ""
        stem = wanted if "_by_" in phrase.name else layer.stem
        zone = any(step.name == values["it"] and step.op == "buffer" for step in steps) or (layer.zone and not added)
        return tuple(steps), Operand("them", values["it"], shape, layers, stem, added=added, zone=zone)


_BORROWING = (
    "join",
    "spatial_join",
    "intersect",
    "union",
    "merge",
    "symmetric_difference",
)  # of another layer's fields


def _hinted(phrase: Phrase, clues: Clues, new: frozenset[int]) -> bool:
    """Is a mere hint reason for this further step? "Area" by itself is too common a word to ask for a measurement."""
    hinted = any(cue.at.start in new and clues.weights.get(cue.at.start) for cue in clues.cued(*phrase.cues))
    return hinted and not phrase.frames and ("size" not in phrase.cues or bool(clues.cued("column")))


def _contradicts(before: Sequence[Step], after: Sequence[Step]) -> bool:
    """Does the new step want a field to equal one value, where the step before wanted another?"""
    fields = [
        {c["field"] for c in steps[-1].args.get("where", ()) if c["test"] in ("=", "in")}
        for steps in (before, after)
        if steps
    ]
    return len(fields) == 2 and after[-1].args.get("layer") == before[-1].name and bool(fields[0] & fields[1])


def _after(option: Option, phrase: Phrase, steps: Sequence[Step], clues: Clues) -> float:
    """The cost of a phrase, given the step before it."""
    last = option.steps[-1].op if option.sentences and option.steps else ""
    whole = any(clues.grounding.scan.plays(cue.at.start - 1, "relative") for cue in clues.cued("touch"))
    totals = [op for op, _ in phrase.steps] == ["measure", "summarize"]
    if totals and last in ("near", "by_location") and not whole:
        return UNCUED  # the length of road in an area is that of its parts, not of every road that enters it
    if (
        last in ("filter", "top")
        and "{key}" in str(phrase.steps)
        and option.result
        and option.result.shape.geometry == "none"
    ):
        return 2 * AGAINST  # a join keeps every feature, so narrowing the table first narrows nothing
    if _contradicts(option.steps, steps):
        return AGAINST
    if last == "measure" and (phrase.cuts or (phrase.steps and phrase.steps[-1][0] == "summarize")):
        return AGAINST  # a size is stale once the feature is cut, and a total has a phrase of its own
    return 0.0
