"""Ways in which a follow-up could correct the last plan: another distance, value, field or layer, or the opposite."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from geoai_qgis.engine.ground.comparisons import comparison, plain
from geoai_qgis.engine.ground.mentions import OPPOSITE
from geoai_qgis.engine.guided.clues import AGAINST, STEP, UNCUED, UNUSUAL, Clues
from geoai_qgis.engine.guided.operands import Operand, Operands
from geoai_qgis.engine.guided.search import Option
from geoai_qgis.engine.guided.slots import written
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.plans import Step

Steps = tuple[Step, ...]
Edit = tuple[str, Steps, frozenset[int], float]  # the sentence, the plan after it, the clues used, the cost

_CHANGE = "change {old} to {new}"
_FLIPPED = {"within": "beyond", "beyond": "within", "disjoint": "intersects", "intersects": "disjoint",
            "inside": "disjoint", "contains": "disjoint", "largest": "smallest", "smallest": "largest"}  # fmt: skip
_FACTORS = {"double": 2, "triple": 3, "halve": 0.5}
_STATISTICS = {"total": "sum", "mean": "mean", "median": "median", "max": "max", "min": "min"}


def _with(steps: Steps, index: int, **args: Any) -> Steps:
    return (*steps[:index], replace(steps[index], args=steps[index].args | args), *steps[index + 1 :])


def _conditions(steps: Steps) -> Iterator[tuple[int, int, dict[str, Any]]]:
    for index, step in enumerate(steps):
        yield from ((index, place, condition) for place, condition in enumerate(step.args.get("where", ())))


def _with_condition(steps: Steps, index: int, place: int, *conditions: dict[str, Any]) -> Steps:
    old = list(steps[index].args["where"])
    if kept := [*old[:place], *conditions, *old[place + 1 :]]:
        return _with(steps, index, where=kept)
    if index == len(steps) - 1:
        return (*steps[:index], Step("copy", {"layer": steps[index].args["layer"]}, steps[index].name))
    return _redirected((*steps[:index], *steps[index + 1 :]), steps[index].name, steps[index].args["layer"])


def _redirected(steps: Steps, old: str, new: str) -> Steps:
    def args(step: Step) -> dict[str, Any]:
        return {key: new if key in ("layer", "other") and value == old else value for key, value in step.args.items()}

    return tuple(replace(step, args=args(step)) for step in steps)


def _numbers(steps: Steps, clues: Clues) -> Iterator[Edit]:
    grounding = clues.grounding
    old_ones = {written(q) for q in grounding.quantities if q.numbers and q.at.start >= grounding.replaced_from}
    for quantity in (q for q in grounding.quantities if q.at.start < grounding.replaced_from):
        uses = frozenset([quantity.at.start])
        for index, step in enumerate(steps):
            late = 0.1 * (len(steps) - 1 - index)
            for key in ("distance", "size"):
                old = step.args.get(key)
                if isinstance(old, str) and quantity.role in ("distance", "number") and quantity.unit not in AREAS:
                    new = written(replace(quantity, unit=quantity.unit or old.split()[-1]))
                    sense = (
                        {"keep": "beyond" if quantity.test[0] == ">" else "within"}
                        if quantity.test and step.op == "near"
                        else {}
                    )
                    cost = late + UNCUED * bool(old_ones and old not in old_ones)
                    yield (
                        _CHANGE.format(old=old, new=quantity.text),
                        _with(steps, index, **{key: new}, **sense),
                        uses,
                        cost,
                    )
            if (
                quantity.role == "unit"
                and quantity.unit in LENGTHS
                and isinstance(old := step.args.get("distance"), str)
            ):
                new = f"{old.split()[0]} {quantity.unit}"
                yield _CHANGE.format(old=old, new=new), _with(steps, index, distance=new), uses, late
            if "count" in step.args and quantity.role == "number":
                yield (
                    _CHANGE.format(old=step.args["count"], new=quantity.text),
                    _with(steps, index, count=plain(quantity.numbers[0])),
                    uses,
                    late,
                )
            if (
                quantity.role == "unit"
                and "unit" in step.args
                and (step.args["unit"] in AREAS) == (quantity.unit in AREAS)
            ):
                old_end, changed = f"_{step.args['unit']}", _with(steps, index, unit=quantity.unit)
                for later in range(index + 1, len(steps)):
                    if str(field := steps[later].args.get("field", "")).endswith(old_end):
                        changed = _with(changed, later, field=f"{field.removesuffix(old_end)}_{quantity.unit}")
                yield _CHANGE.format(old=step.args["unit"], new=quantity.text), changed, uses, late
        for index, place, old in _conditions(steps):
            if isinstance(old["value"], int | float) and quantity.numbers and old["field"].endswith(quantity.unit):
                new = encode(comparison(old["field"], replace(quantity, test=quantity.test or old["test"])))
                yield (
                    _CHANGE.format(old=old["field"], new=quantity.text),
                    _with_condition(steps, index, place, new),
                    uses,
                    0.0,
                )


def _subjects(steps: Steps, clues: Clues, operands: Sequence[Operand], builder: Operands) -> Iterator[Edit]:
    sources = list(
        dict.fromkeys(v for s in steps for k, v in s.args.items() if k in ("layer", "other") and v in builder.profiles)
    )
    instead = bool(clues.cued("instead"))
    for operand in (operand for operand in operands if operand.subject):
        for source in sources:
            filters = [i for i, step in enumerate(steps) if step.op == "filter" and step.args["layer"] == source]
            if operand.layers == {source} and operand.steps:
                new = [condition for step in operand.steps for condition in step.args.get("where", ())]
                for index, place, old in _conditions(steps):
                    same = any(condition["field"] == old["field"] for condition in new)
                    if len(operand.steps) == 1 and (same or (instead and index in filters)):
                        changed = _with_condition(steps, index, place, *new)
                        yield (
                            _CHANGE.format(old=old["field"], new=operand.text),
                            changed,
                            operand.uses,
                            0 if same else 0.1,
                        )
                for index, place, old in _conditions(steps) if len(new) == 1 else ():
                    if old["field"] == new[0]["field"] and {old["test"], new[0]["test"]} <= {"=", "in"}:
                        values = [v for c in (old, new[0]) for v in (c["value"] if c["test"] == "in" else [c["value"]])]
                        changed = _with_condition(steps, index, place, old | {"test": "in", "value": values})
                        yield (
                            f"also include {operand.text}",
                            changed,
                            operand.uses,
                            -STEP if clues.cued("widen") else UNCUED,
                        )
                clash = any(
                    old["field"] == c["field"] and old["test"] == c["test"]
                    for _, _, old in _conditions(steps)
                    for c in new
                )
                if not operand.subject.negated:  # type: ignore[union-attr]
                    yield (
                        f"use only {operand.text}",
                        (*operand.steps, *_redirected(steps, source, operand.name)),
                        operand.uses,
                        0.2 + 2 * clash,
                    )
            elif not operand.layers & set(sources) or (operand.layers == {source} and filters and clues.cued("all")):
                old_name = steps[filters[0]].name if filters and filters[0] < len(steps) - 1 else source
                rest = tuple(step for step in steps if step.name != old_name)
                unlike = builder.shapes[source].geometry != operand.shape.geometry
                named = [s for s in clues.grounding.subjects if s.at.start >= clues.grounding.replaced_from]
                cost = (UNCUED + 0.3 * (source == sources[0])) * unlike + 2 * any(
                    source not in subject.layers for subject in named
                )
                changed = (*operand.steps, *_redirected(rest, old_name, operand.name))
                renamed = tuple(replace(s, name=s.name.replace(old_name, operand.stem)) for s in changed[-1:])
                yield (
                    _CHANGE.format(old=source.replace("_", " "), new=operand.text),
                    (*changed[:-1], *renamed),
                    operand.uses,
                    cost,
                )


def _choices(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for index, step in enumerate(steps):
        for cue in clues.cued("max", "min") if "order" in step.args and not clues.grounding.quantities else ():
            order = "largest" if "max" in cue.intents else "smallest"
            yield (
                _CHANGE.format(old=step.args["order"], new=cue.text),
                _with(steps, index, order=order),
                frozenset([cue.at.start]),
                0.0,
            )
        for mention in clues.fields:
            for key in ("by", "field"):
                if key in step.args and step.op != "calculate":
                    for name in dict.fromkeys(name for _, name in mention.fields if name != step.args[key]):
                        changed = _with(steps, index, **{key: name})
                        yield (
                            _CHANGE.format(old=step.args[key], new=mention.text),
                            changed,
                            frozenset([mention.at.start]),
                            0.0,
                        )
        for cue in clues.cued(*_STATISTICS) if "statistic" in step.args and "field" in step.args else ():
            new = next(_STATISTICS[intent] for intent in cue.intents if intent in _STATISTICS)
            changed = _with(steps, index, statistic=new)
            yield _CHANGE.format(old=step.args["statistic"], new=cue.text), changed, frozenset([cue.at.start]), 0.0


def _scaled(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for cue in clues.cued(*_FACTORS):
        for index, step in enumerate(steps):
            if isinstance(old := step.args.get("distance"), str):
                number, unit = old.split()
                new = f"{plain(float(number) * _FACTORS[cue.intents[0]])} {unit}"
                uses = frozenset([cue.at.start, *(other.at.start for other in clues.cued("far", "buffer"))])
                yield _CHANGE.format(old=old, new=new), _with(steps, index, distance=new), uses, 0.0


def _entirely(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for cue in clues.cued("entirely"):
        for index in (index for index, step in enumerate(steps) if step.args.get("relation") == "intersects"):
            yield (
                "keep only what is entirely inside",
                _with(steps, index, relation="inside"),
                frozenset([cue.at.start]),
                0.0,
            )


def _opposite(steps: Steps, clues: Clues) -> Iterator[Edit]:
    turns = [cue.at.start for cue in clues.cued("reverse", "outside")]
    uses, cost = frozenset([*turns, *clues.negations]), 0.0 if turns or clues.negations else UNCUED
    for index in reversed(range(len(steps))):
        step = steps[index]
        key = next((key for key in ("keep", "relation", "order") if step.args.get(key) in _FLIPPED), None)
        conditions = step.args.get("where", ())
        if key:
            changed = _with(steps, index, **{key: _FLIPPED[step.args[key]]})
        elif step.op in ("clip", "erase"):
            changed = (*steps[:index], replace(step, op="erase" if step.op == "clip" else "clip"), *steps[index + 1 :])
        elif conditions and all(condition["test"] in OPPOSITE for condition in conditions):
            flipped = [condition | {"test": OPPOSITE[condition["test"]]} for condition in conditions]
            changed = _with(steps, index, where=flipped, match="all" if step.args.get("match") == "any" else "any")
        else:
            continue
        last = changed[-1].name
        name = last.replace("_near_", "_away_from_") if "_near_" in last else f"{last}_opposite"
        yield "take the opposite", (*changed[:-1], replace(changed[-1], name=name)), uses, cost
        return


def corrections(steps: Steps, clues: Clues, operands: Sequence[Operand], builder: Operands) -> list[Option]:
    """Plans after one or two edits. They are not validated yet."""
    scan = clues.grounding.scan
    terse = len(scan.words) - len(scan.taken) <= 3 and not any(scan.plays(i, "asks") for i in range(len(scan.words)))
    leans = (
        terse or clues.back or scan.plays(0, "and", "or", "link") or not any(s.head for s in clues.grounding.subjects)
    )
    restated = [
        s
        for s in clues.grounding.subjects
        if not s.filters and any(set(s.layers) & set(map(str, step.args.values())) for step in steps)
    ]
    repeated = [cue for cue in clues.cued(*(step.op for step in steps)) if clues.cued("instead")]
    given = clues.back | {(s.head or s).at.start for s in restated} | {cue.at.start for cue in repeated}
    cost = 0.0 if clues.cued("instead", "reverse") else STEP if leans else UNCUED + UNUSUAL
    cost += AGAINST * bool(clues.cued("afresh"))
    frontier = [Option(steps=steps, used=given, cost=cost, relation="corrects")]
    found: list[Option] = []
    for _ in range(2):
        frontier = [
            _edited(option, edit)
            for option in frontier
            for edit in (
                *_subjects(option.steps, clues, operands, builder),
                *(e for kind in _KINDS for e in kind(option.steps, clues)),
            )
            if edit[1] != option.steps and (not edit[2] <= option.used or not option.sentences)
        ]
        found += frontier
    return found


_KINDS = (_numbers, _choices, _scaled, _entirely, _opposite)


def _edited(option: Option, edit: Edit) -> Option:
    sentence, steps, uses, cost = edit
    sentences, phrases = (
        (*option.sentences, sentence),
        (*option.phrases, _CHANGE if sentence.startswith("change") else sentence),
    )
    return replace(
        option,
        sentences=sentences,
        phrases=phrases,
        steps=steps,
        used=option.used | uses,
        cost=option.cost + STEP + cost,
    )
