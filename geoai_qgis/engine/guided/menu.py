"""The menu of plans that a small model chooses from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from geoai_qgis.engine.form import Rejected, Unclear
from geoai_qgis.engine.ground import Grounding
from geoai_qgis.engine.guided.clues import STEP, UNCUED, Clues, find_clues
from geoai_qgis.engine.guided.corrections import corrections
from geoai_qgis.engine.guided.operands import Operand, Operands, shape_after
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.guided.phrases import PHRASES, phrase_for
from geoai_qgis.engine.guided.roles import is_yardstick
from geoai_qgis.engine.guided.search import Search
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans import validate
from geoai_qgis.operations.definition import NUMERIC, Catalogue
from geoai_qgis.protocol.plans import Plan
from geoai_qgis.protocol.text import tr

LONGEST = 40
MOST_MENTIONS = 10  # of layers and numbers
#: How much worse than the best fit a plan may be and still be offered: enough for another operation or the opposite
#: sense, which are the model's to choose.
SLACK = 3.5


@dataclass(frozen=True)
class Menu:
    clues: Clues
    options: tuple[Option, ...]  # best fit first
    misfit: float  # how far even the best one is from the wording


def build_menu(grounding: Grounding, profiles: Sequence[Profile], previous: Plan | None, catalogue: Catalogue) -> Menu:
    custom = [operation for operation in catalogue.values() if operation.code]
    clues = find_clues(grounding, custom, follows=previous is not None)
    if len(grounding.subjects) + len(grounding.quantities) > MOST_MENTIONS:
        raise Unclear(tr("That is more than this model can plan at once. Ask for it in several steps."))
    earlier = tuple(previous.steps) if previous else ()
    builder = Operands(profiles, catalogue, [step.name for step in earlier])
    search = Search(clues, builder, [*PHRASES, *filter(None, map(phrase_for, custom))], SLACK)
    starts = [Option()]
    if previous and (start := _from_result(previous, clues, builder)):
        starts.append(start)
    options = search.complete(starts) + (corrections(earlier, clues, search.operands, builder) if previous else [])

    offered: dict[str, Option] = {}
    best = None
    for option in sorted(options, key=search.total):
        if len(offered) == LONGEST or (best is not None and search.total(option) > best + SLACK):
            break
        if best is not None and len(clues.missing(option.used)) > len(clues.missing(next(iter(offered.values())).used)):
            continue  # a plan that drops a layer, a value or a number is not on offer
        try:
            validate(Plan(option.steps), profiles, catalogue)
        except Rejected:
            continue
        best = search.total(option) if best is None else best
        offered.setdefault(option.sentence, replace(option, cost=search.total(option)))
    options = [replace(option, cost=option.cost - (best or 0)) for option in offered.values()]
    return Menu(clues, tuple(options), (best or 0) - STEP * len(options[0].sentences) if options else 0)


def _from_result(previous: Plan, clues: Clues, builder: Operands) -> Option | None:
    """The start of a plan that carries on from the last layer or table that the previous one made."""
    shapes, layers = dict(builder.shapes), {name: frozenset([name]) for name in builder.profiles}
    result, count = None, 0
    for number, step in enumerate(previous.steps, 1):
        inputs = [step.args[key] for key in ("layer", "other") if key in step.args]
        shape = (
            shape_after(step.op, step.args, shapes, builder.catalogue)
            if all(name in shapes for name in inputs)
            else None
        )
        if shape is None or shape.kind not in ("layer", "table") or not inputs:
            break
        shapes[step.name], layers[step.name] = shape, frozenset().union(*(layers[name] for name in inputs))
        own = {field.name for name in layers[step.name] for field in builder.profiles[name].fields}
        added = [name for name, kind in shape.fields if kind in NUMERIC and name not in own]
        zone = step.op == "buffer" or bool(result and result.zone and step.op in ("dissolve", "clip", "erase"))
        stem = result.stem if result and len(step.name) > 32 else step.name
        result, count = (
            Operand("them", step.name, shape, layers[step.name], stem, added=added[-1] if added else "", zone=zone),
            number,
        )
    if result is None:
        return None
    subjects = clues.grounding.subjects
    back = {cue.at.start for cue in clues.cued("back")} & clues.back
    # In "buffer those schools", the layer's name is a way to say "those".
    limited = len(subjects) == 1 and any(quantity.role == "threshold" for quantity in clues.grounding.quantities)
    earlier = any(clues.grounding.scan.plays(at, "earlier") for at in back)
    first = subjects[:1] if earlier or (result.added and (back or limited)) else ()
    echoes = {
        s.head.at.start
        for s in subjects
        if s.head and not s.filters and (s.head.at.start - 1 in back or s in first) and result.layers & set(s.layers)
    }
    anew = any(subject.head and not is_yardstick(subject, clues) for subject in subjects)
    cost = 0 if (back or echoes or not anew) and not clues.cued("afresh") else UNCUED
    return Option(
        steps=previous.steps[:count], result=result, used=frozenset(back | echoes), cost=cost, relation="extends"
    )
