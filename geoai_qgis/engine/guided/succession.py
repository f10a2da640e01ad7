"""Steps that make little sense after certain others."""

from __future__ import annotations

from collections.abc import Sequence

from geoai_qgis.engine.guided.clues import AGAINST, STEP, UNCUED, UNUSUAL, Clues, speaks_of_whole_features
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.guided.phrases import Phrase
from geoai_qgis.protocol.plans import Step

_PLACING = (("near",), ("by_location",))


def _contradicts(before: Sequence[Step], after: Sequence[Step]) -> bool:
    """Does the new step want a field to equal one value, where the step before wanted another?"""
    fields = [
        {c["field"] for c in steps[-1].args.get("where", ()) if c["test"] in ("=", "in")}
        for steps in (before, after)
        if steps
    ]
    return len(fields) == 2 and after[-1].args.get("layer") == before[-1].name and bool(fields[0] & fields[1])


def cost_after(option: Option, phrase: Phrase, steps: Sequence[Step], clues: Clues) -> float:
    """The cost of a phrase, given the step before it."""
    last = option.steps[-1].op if option.sentences and option.steps else ""
    totals = phrase.ops == ("measure", "summarize")
    placed = next((step.op for step in reversed(option.steps) if step.op != "filter"), "") if last else ""
    if totals and placed in ("near", "by_location") and not speaks_of_whole_features(clues):
        return UNCUED  # the length of road in an area is that of its parts, not of every road that enters it
    if last in ("filter", "top") and "key" in phrase.slots and option.result and option.result.shape.geometry == "none":
        return 2 * AGAINST  # a join keeps every feature, so narrowing the table first narrows nothing
    if _contradicts(option.steps, steps):
        return AGAINST
    if last == "measure" and (phrase.cuts or phrase.ops[-1:] in (("summarize",), ("buffer",), ("dissolve",))):
        return AGAINST  # a size is stale once the feature changes, and a total has a phrase of its own
    if last == "measure" and phrase.ops in _PLACING and not clues.cued("column"):
        return STEP  # a size asked for with a place is more likely a total
    if last == "buffer" and phrase.ops == ("buffer",) and all(q.test for q in clues.grounding.quantities):
        return UNUSUAL  # "within 50 m of a road and 90 m of a well" is one area
    aimed = any(quantity.target is not None for quantity in clues.grounding.quantities)
    if last in ("intersect", "erase") and phrase.ops == ("buffer",) and aimed:
        return UNUSUAL  # "intersect it with a 50 m zone around the lakes" buffers first
    if last in ("erase", "clip") and phrase.negative and not phrase.cuts and clues.cued("parts"):
        return UNUSUAL  # ground that is cut by one layer is cut by the next
    adding = next((step.op for step in reversed(option.steps) if step.op != "join"), "") if last else ""
    if adding in ("count_in", "calculate") and option.result and phrase.ops == ("summarize",):
        return AGAINST * (steps[-1].args.get("field", option.result.added) != option.result.added)  # it would go unused
    if adding == "calculate" and option.result and option.result.added == "percent" and "percent" in phrase.cues:
        return AGAINST  # a percentage of a percentage
    if last == "count_in" and phrase.says == "count {layer} by {by}":
        return UNCUED  # it would count the polygons, and not what is in them
    if last in ("color_graduated", "color_categories", "label") and phrase.ops == (last,):
        return 2 * AGAINST  # the second would replace the first
    if last == "grid" and phrase.ops[-1:] == ("summarize",) and clues.cued("binned"):
        return AGAINST  # it would count the cells, and not what is in them
    if last == "dissolve" and phrase.ops in (("union",), ("merge",)):
        return STEP  # layers are put together first
    if last == "filter" and option.result and option.result.added and "{number} {operand}" in phrase.says:
        return UNUSUAL  # in "under 5 wells per 100 people", the rate is what is compared
    if option.result and option.result.added and phrase.ops == ("dissolve",):
        return AGAINST  # it would lose the field that was just added
    if last == "top" and option.steps[-1].args.get("count") == 1 and phrase.ops[-1:] in (("summarize",), ("top",)):
        return AGAINST  # there is nothing to average in one row
    in_turn = any(clues.grounding.scan.plays(at, "then") for at in range(len(clues.grounding.scan.words)))
    if last == "top" and phrase.negative is not None and not in_turn:
        return STEP  # "the 5 deepest wells that are outside" ranks those that are outside
    if last in ("convex_hull", "bounding_box", "voronoi") and phrase.ops in _PLACING and not in_turn:
        return UNUSUAL  # "the hull of the wells in the park" is drawn round those in the park
    if last == "top" and phrase.ops == ("top",):
        return UNUSUAL  # "the busiest, top 3" is one ranking
    if last == "top" and phrase.ops[-1:] == ("calculate",):
        return STEP  # what is calculated is more likely what is ranked
    return 0.0
