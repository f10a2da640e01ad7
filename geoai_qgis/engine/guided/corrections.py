"""Ways in which a follow-up could correct the last plan: another distance, value, field or layer, or the opposite."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from geoai_qgis.engine.ground.comparisons import comparison, plain
from geoai_qgis.engine.ground.mentions import OPPOSITE, Mention, Quantity
from geoai_qgis.engine.ground.words import are_kin
from geoai_qgis.engine.guided.clues import AGAINST, FAINT, STEP, UNCUED, UNUSUAL, Clues, bare_comparisons, position_of
from geoai_qgis.engine.guided.edits import (
    Steps,
    conditions_in,
    leading_to,
    redirected,
    renamed,
    with_args,
    with_condition,
)
from geoai_qgis.engine.guided.operands import Operand, Operands
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.guided.slots.quantities import written
from geoai_qgis.operations.units import AREAS
from geoai_qgis.protocol.codec import encode
from geoai_qgis.protocol.plans import Step

_CHANGE = "change {old} to {new}"
_FLIPPED = {"within": "beyond", "beyond": "within", "disjoint": "intersects", "intersects": "disjoint",
            "inside": "disjoint", "contains": "disjoint", "largest": "smallest", "smallest": "largest"}  # fmt: skip
_FACTORS = {"double": 2, "triple": 3, "halve": 0.5}
_LIFTING = ("drop", "remove", "forget", "ignore", "lose", "lift", "skip", "without", "no")
_CONDITIONS = ("filter", "condition", "restriction", "criterion", "criteria", "requirement")
_STATISTICS = {"total": "sum", "mean": "mean", "median": "median", "max": "max", "min": "min"}


@dataclass(frozen=True)
class Edit:
    sentence: str
    steps: Steps  # the plan after it
    uses: frozenset[int]
    cost: float = 0.0


def _change(old: object, new: Mention, steps: Steps, cost: float = 0.0, said: str = "") -> Edit:
    return Edit(_CHANGE.format(old=old, new=said or new.text), steps, frozenset([new.at.start]), cost)


def _quantities(steps: Steps, clues: Clues) -> Iterator[Edit]:
    grounding = clues.grounding
    replaced = {written(q) for q in grounding.quantities if q.numbers and q.at.start >= grounding.replaced_from}
    for quantity in (q for q in grounding.quantities if q.at.start < grounding.replaced_from):
        for index in range(len(steps)):
            early = 0.1 * (len(steps) - 1 - index)  # the last step is the likeliest to be meant
            # "And 50 m around them" asks for a zone.
            zone = steps[index].op != "buffer" and any(cue.at.start == quantity.at.stop for cue in clues.cued("buffer"))
            yield from _distance(steps, index, quantity, replaced, early + UNUSUAL * (zone and not quantity.test))
            yield from _count_or_unit(steps, index, quantity, early)
        for index, place, old in conditions_in(steps):
            if isinstance(old["value"], int | float) and quantity.numbers and old["field"].endswith(quantity.unit):
                new = encode(comparison(old["field"], replace(quantity, test=quantity.test or old["test"])))
                yield _change(old["field"], quantity, with_condition(steps, index, place, new))


def _distance(steps: Steps, index: int, quantity: Quantity, replaced: set[str], cost: float) -> Iterator[Edit]:
    step = steps[index]
    key = "size" if "size" in step.args else "distance"
    if not isinstance(old := step.args.get(key), str) or quantity.unit in AREAS:
        return
    number, unit = old.split()
    if quantity.role == "unit":
        new = f"{number} {quantity.unit}"
        yield _change(old, quantity, with_args(steps, index, **{key: new}), cost, new)
    elif quantity.role in ("distance", "number"):
        args = {key: written(replace(quantity, unit=quantity.unit or unit))}
        if quantity.test and step.op == "near":
            args["keep"] = "beyond" if quantity.test.startswith(">") else "within"
        cost += UNCUED * bool(replaced and old not in replaced)
        yield _change(old, quantity, with_args(steps, index, **args), cost)


def _count_or_unit(steps: Steps, index: int, quantity: Quantity, cost: float) -> Iterator[Edit]:
    args = steps[index].args
    if "count" in args and quantity.role == "number":
        yield _change(args["count"], quantity, with_args(steps, index, count=plain(quantity.numbers[0])), cost)
    if "unit" in args and quantity.role == "unit" and (args["unit"] in AREAS) == (quantity.unit in AREAS):
        suffix, changed = f"_{args['unit']}", with_args(steps, index, unit=quantity.unit)
        for later in range(index + 1, len(steps)):  # the measured field is named after its unit
            if (field := str(steps[later].args.get("field", ""))).endswith(suffix):
                changed = with_args(changed, later, field=f"{field.removesuffix(suffix)}_{quantity.unit}")
        yield _change(args["unit"], quantity, changed, cost)


def _sources(steps: Steps, builder: Operands) -> list[str]:
    read = (step.args.get(key) for step in steps for key in ("layer", "other"))
    return list(dict.fromkeys(name for name in read if name in builder.profiles))


def _subjects(steps: Steps, clues: Clues, operands: Sequence[Operand], builder: Operands) -> Iterator[Edit]:
    sources = _sources(steps, builder)
    for operand in (operand for operand in operands if operand.subject):
        for source in sources:
            filters = [step for step in steps if step.op == "filter" and step.args["layer"] == source]
            if operand.layers == {source} and operand.steps:
                yield from _other_filter(steps, clues, operand, source, filters)
            elif operand.layers.isdisjoint(sources) or (operand.layers == {source} and filters and clues.cued("all")):
                yield _other_layer(steps, clues, operand, source, filters, builder)
                if (
                    clues.cued("widen")
                    and not filters
                    and (both := builder.together(builder.whole(source), operand, operand.stem, 0.1))
                ):
                    uses = operand.uses | {cue.at.start for cue in clues.cued("merge")}
                    yield Edit(
                        f"also include {operand.text}",
                        (*both.steps, *redirected(steps, source, both.name)),
                        uses,
                        -STEP,
                    )


def _other_filter(steps: Steps, clues: Clues, operand: Operand, source: str, filters: list[Step]) -> Iterator[Edit]:
    """Put the operand's filter in place of one, beside its value, or on top of all."""
    new = [condition for step in operand.steps for condition in step.args.get("where", ())]
    clash = False
    for index, place, old in conditions_in(steps):
        same = [condition for condition in new if condition["field"] == old["field"]]
        clash |= any(condition["test"] == old["test"] for condition in same)
        if len(operand.steps) == 1 and (same or (clues.cued("instead") and steps[index] in filters)):
            changed = renamed(with_condition(steps, index, place, *new), steps[index].name, operand.name)
            yield Edit(_CHANGE.format(old=old["field"], new=operand.text), changed, operand.uses, 0 if same else 0.1)
        if len(same) == len(new) == 1 and {old["test"], new[0]["test"]} <= {"=", "in"}:
            values = [value for c in (old, *new) for value in (c["value"] if c["test"] == "in" else [c["value"]])]
            changed = with_condition(steps, index, place, old | {"test": "in", "value": values})
            changed = renamed(changed, steps[index].name, f"{source}_kept")
            yield Edit(f"also include {operand.text}", changed, operand.uses, -STEP if clues.cued("widen") else UNCUED)
    if not (operand.subject and operand.subject.negated):
        changed = (*operand.steps, *redirected(steps, source, operand.name))
        yield Edit(f"use only {operand.text}", changed, operand.uses, 0.2 + AGAINST * clash)


def _other_layer(
    steps: Steps, clues: Clues, operand: Operand, source: str, filters: list[Step], builder: Operands
) -> Edit:
    old = filters[0].name if filters and filters[0] is not steps[-1] else source
    rest = redirected(tuple(step for step in steps if step.name != old), old, operand.name)
    unlike = builder.shapes[source].geometry != operand.shape.geometry
    unlike &= len(_sources(steps, builder)) > 1 or not clues.cued("instead")
    replaced = [subject for subject in clues.grounding.subjects if subject.at.start >= clues.grounding.replaced_from]
    cost = (UNCUED + 0.3 * (source == _sources(steps, builder)[0])) * unlike
    kin = [name for name in _sources(steps, builder) if any(are_kin(name, layer) for layer in operand.layers)]
    cost += STEP * bool(kin and source not in kin)  # `local_parks` takes the place of `state_parks`
    cost += AGAINST * any(source not in subject.layers for subject in replaced)
    sentence = _CHANGE.format(old=source.replace("_", " "), new=operand.text)
    return Edit(sentence, (*operand.steps, *renamed(rest, old, operand.stem)), operand.uses, cost)


def _choices(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for index, args in enumerate(step.args for step in steps):
        for cue in clues.cued("max", "min") if "order" in args and not clues.grounding.quantities else ():
            order = "largest" if "max" in cue.intents else "smallest"
            yield _change(args["order"], cue, with_args(steps, index, order=order))
        for key in (key for key in ("by", "field") if key in args and "expression" not in args):
            for mention in clues.fields:
                for name in dict.fromkeys(name for _, name in mention.fields if name != args[key]):
                    yield _change(args[key], mention, with_args(steps, index, **{key: name}))
        for cue in clues.cued(*_STATISTICS) if "statistic" in args and "field" in args else ():
            statistic = next(_STATISTICS[intent] for intent in cue.intents if intent in _STATISTICS)
            yield _change(args["statistic"], cue, with_args(steps, index, statistic=statistic))


def _scaled(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for cue in clues.cued(*_FACTORS):
        factor = next(_FACTORS[intent] for intent in cue.intents if intent in _FACTORS)
        uses = frozenset(other.at.start for other in (cue, *clues.cued("far", "buffer")))
        for index, step in enumerate(steps):
            if isinstance(old := step.args.get("distance"), str):
                new = f"{plain(float(old.split()[0]) * factor)} {old.split()[1]}"
                yield Edit(_CHANGE.format(old=old, new=new), with_args(steps, index, distance=new), uses)


def _entirely(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for cue in clues.cued("entirely"):
        for index in (index for index, step in enumerate(steps) if step.args.get("relation") == "intersects"):
            changed = with_args(steps, index, relation="inside")
            yield Edit("keep only what is entirely inside", changed, frozenset([cue.at.start]))


def _opposite(steps: Steps, clues: Clues) -> Iterator[Edit]:
    turns = [cue.at.start for cue in clues.cued("reverse", "outside")]
    turns += [at.start for at in bare_comparisons(clues.grounding) if not clues.grounding.subjects]  # "no, fewer than"
    uses, cost = frozenset([*turns, *clues.negations]), 0.0 if turns or clues.negations else UNCUED
    read = {value for step in steps for value in step.args.values() if isinstance(value, str)}
    cost += UNUSUAL * any(s.head and read.isdisjoint(s.layers) for s in clues.grounding.subjects)  # "wells outside it"
    for index in reversed(range(len(steps))):
        step = steps[index]
        key = next((key for key in ("keep", "relation", "order") if step.args.get(key) in _FLIPPED), None)
        conditions = step.args.get("where", ())
        if key:
            changed = with_args(steps, index, **{key: _FLIPPED[step.args[key]]})
        elif step.op in ("clip", "erase"):
            changed = (*steps[:index], replace(step, op="erase" if step.op == "clip" else "clip"), *steps[index + 1 :])
        elif conditions and all(condition["test"] in OPPOSITE for condition in conditions):
            flipped = [condition | {"test": OPPOSITE[condition["test"]]} for condition in conditions]
            changed = with_args(steps, index, where=flipped, match="all" if step.args.get("match") == "any" else "any")
        else:
            continue
        last = changed[-1].name
        name = last.replace("_near_", "_away_from_") if "_near_" in last else f"{last}_opposite"
        yield Edit("take the opposite", (*changed[:-1], replace(changed[-1], name=name)), uses, cost)
        return


def _undone(steps: Steps, clues: Clues) -> Iterator[Edit]:
    for cue in clues.cued("undo") if len(steps) > 1 else ():
        made = [step.name for step in steps[:-1]]
        before = layer if (layer := steps[-1].args.get("layer", "")) in made else made[-1]
        yield Edit("remove the last step", leading_to(steps, before), frozenset([cue.at.start]), -STEP)


def _lifted(steps: Steps, clues: Clues) -> Iterator[Edit]:
    """ "Forget the depth filter" and "any owner, not just the council" take a condition away."""
    scan = clues.grounding.scan
    named = [(m.at, {name for _, name in m.fields}) for m in clues.fields]
    named += [(f.at, {f.readings[0].condition.field}) for s in clues.grounding.subjects for f in s.filters]
    for index, place, old in conditions_in(steps):
        for at in (at for at, fields in named if old["field"] in fields):
            verb = at.start - 1 - (scan.words[at.start - 1].key == "the")
            said = [word.key for word in (*scan.words[verb : verb + 1], *scan.words[at.stop : at.stop + 1])]
            lifts = len(said) == 2 and said[0] in _LIFTING and said[1] in _CONDITIONS
            if lifts or (said[:1] == ["any"] and clues.grounding.replaced_from <= at.stop + 1):
                uses = frozenset(range(verb, at.stop + lifts))
                changed = with_condition(steps, index, place)
                yield Edit(_CHANGE.format(old=old["field"], new="any"), changed, uses, -2 * STEP)


def _start(steps: Steps, clues: Clues) -> Option:
    """The last plan, at the cost of reading the request as a correction at all."""
    scan, subjects = clues.grounding.scan, clues.grounding.subjects
    terse = len(scan.words) - len(scan.taken) <= 3 and not any(scan.plays(i, "asks") for i in range(len(scan.words)))
    leans = terse or clues.back or scan.plays(0, "and", "or", "link") or not any(subject.head for subject in subjects)
    cost = (
        0.0
        if clues.cued("instead", "reverse")
        else STEP - FAINT * bool(clues.cued("widen"))
        if leans
        else UNCUED + UNUSUAL
    )
    cost -= 1.25 * STEP * (terse and scan.plays(0, "and", "or") and not any(cue.firm for cue in clues.cues))  # "and Y?"
    # A correction may repeat the layers and the verbs of what it corrects.
    read = {str(value) for step in steps for value in step.args.values()}
    restated = {position_of(subject) for subject in subjects if not subject.filters and read & set(subject.layers)}
    verbs = [step.op.removesuffix("_in") for step in steps]
    verbs += ["max", "min"] if "top" in verbs and clues.grounding.quantities else []
    narrows = any(scan.plays(at, "only") for at in range(3)) and any(subject.filters for subject in subjects)
    repeated = {cue.at.start for cue in clues.cued(*verbs) if clues.cued("instead") or narrows}
    stands_alone = any(cue.firm for cue in clues.cues) or any(subject.head for subject in subjects)
    if clues.cued("afresh"):
        cost = cost + AGAINST if stands_alone else -FAINT  # "scratch that, zone 9" corrects
    repeated |= {cue.at.start for cue in clues.cued("parts") if not {"clip", "erase"}.isdisjoint(s.op for s in steps)}
    return Option(steps=steps, used=clues.back | restated | repeated, cost=cost, relation="corrects")


def corrections(steps: Steps, clues: Clues, operands: Sequence[Operand], builder: Operands) -> list[Option]:
    """Plans after one or two edits. They are not validated yet."""

    def edited(option: Option) -> Iterator[Option]:
        kinds = (_quantities, _choices, _scaled, _entirely, _opposite, _undone, _lifted)
        others = (edit for kind in kinds for edit in kind(option.steps, clues))
        for edit in (*_subjects(option.steps, clues, operands, builder), *others):
            if edit.steps != option.steps and not (option.sentences and edit.uses <= option.used):
                yield replace(
                    option,
                    sentences=(*option.sentences, edit.sentence),
                    phrases=(*option.phrases, _CHANGE if edit.sentence.startswith("change") else edit.sentence),
                    steps=edit.steps,
                    used=option.used | edit.uses,
                    cost=option.cost + STEP + edit.cost,
                )

    start = _start(steps, clues)
    once = list(edited(start))
    # An edit that no word asks for is offered only by itself.
    return once + [twice for option in once if option.used != start.used for twice in edited(option)]
