# ruff: noqa: E501 (a table, one phrase a line)
"""The sentences in which a small model may answer, and the catalogue steps that each stands for.

A `{slot}` is filled from the request (see `slots/`); `{slot:text}` has a default. In a step, `{it}` is the result of the step before, and
`{added}` the field that this result last gained.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from geoai_qgis.operations.definition import Operation

SLOT = re.compile(r"\{(\w+)(?:([.:])(\w+))?\}")

_EVERYDAY = {"buffer", "dissolve", "centroid", "size", "count", "clip", "parts", "join", "inside", "touch"}

Template = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Phrase:
    says: str
    name: str  # of the result
    steps: tuple[Template, ...]
    cues: tuple[str, ...] = ()  # intents, any of which makes it likely; none: it needs no word of its own
    explains: tuple[str, ...] = ()  # further intents that it accounts for
    negative: bool | None = None  # does it keep what lies away from `other`? None: it has no such sense
    layer: tuple[str, ...] = ()  # geometry types, where the phrase is narrower than its operations
    other: tuple[str, ...] = ()
    cost: float = 0.0

    @cached_property
    def ops(self) -> tuple[str, ...]:
        return tuple(op for op, _ in self.steps)

    @cached_property
    def slots(self) -> tuple[str, ...]:
        found = (match[1] for match in SLOT.finditer(self.says + str(self.steps)) if match[2] != ":")
        return tuple(dict.fromkeys(slot for slot in found if slot not in ("layer", "other", "it", "added")))

    @property
    def rare(self) -> bool:
        """Is it hardly ever asked for without its own word?"""
        return _EVERYDAY.isdisjoint(self.cues)

    @property
    def frames(self) -> bool:
        """Is it said first but done last, as in "count the ..." and "highlight the ..."?"""
        return bool(self.steps) and (self in SHOWING or self.steps[-1][0] in ("summarize", "group", "export", "top"))

    @property
    def cuts(self) -> bool:
        """Does it keep parts of features, where a selection keeps them whole?"""
        return self.negative is not None and self.steps[-1][0] in ("clip", "erase", "intersect")


def _phrase(says: str, name: str, *steps: Template, cues: str = "", explains: str = "", **rest: Any) -> Phrase:
    return Phrase(says, name, steps, tuple(cues.split()), tuple(explains.split()), **rest)


def _on(op: str, layer: str = "{layer}", **args: Any) -> Template:
    return op, {"layer": layer, **args}


def _both(op: str, **args: Any) -> Template:
    return _on(op, other="{other}", **args)


_CUT = ("line", "polygon")
_AREA = ("polygon",)
_NEAR = {"distance": "{distance}"}
_MEASURE = _on("measure", unit="{unit}")
_ZONE = _on("buffer", "{other}", **_NEAR)

# fmt: off
SELECTING = (
    _phrase("select {layer}", "{layer}"),
    _phrase("keep those with {filter}", "{layer}_kept", _on("filter", where="{filter}")),
    _phrase("remove those with {unwanted}", "{layer}_kept", _on("filter", where="{unwanted}"), cues="discard", explains="drop"),
    _phrase("keep {layer} with {filter}", "{layer}_kept", _on("filter", where="{filter}")),
    _phrase("remove {layer} with {unwanted}", "{layer}_kept", _on("filter", where="{unwanted}"), cues="discard", explains="drop"),
    _phrase("keep {layer} with {threshold}", "{layer}_kept", _on("filter", where="{threshold}")),
    _phrase("remove {layer} with {unwanted_threshold}", "{layer}_kept", _on("filter", where="{unwanted_threshold}"), cues="discard"),
    _phrase("keep {layer} with {size}", "{layer}_kept", _on("measure", unit="{size.unit}"), _on("filter", "{it}", where="{size}"), explains="size"),
    _phrase("remove {layer} with {unwanted_size}", "{layer}_kept", _on("measure", unit="{unwanted_size.unit}"), _on("filter", "{it}", where="{unwanted_size}"), cues="discard", explains="size"),
    _phrase("select {layer} within {distance} of {other}", "{layer}_near_{other}", _both("near", **_NEAR, keep="within"), negative=False, explains="near"),
    _phrase("select {layer} more than {distance} from {other}", "{layer}_away_from_{other}", _both("near", **_NEAR, keep="beyond"), negative=True, explains="near"),
    _phrase("select {layer} {band} from {other}", "{layer}_around_{other}", _both("near", distance="{band}", keep="within"), _on("near", "{it}", other="{other}", distance="{band.inner}", keep="beyond"), negative=False),
    _phrase("select {layer} in {other}", "{layer}_in_{other}", _both("by_location", relation="intersects"), cues="inside touch contain", negative=False, other=_AREA),
    _phrase("select {layer} entirely inside {other}", "{layer}_inside_{other}", _both("by_location", relation="inside"), cues="entirely", explains="inside contain", negative=False, other=_AREA),
    _phrase("select {layer} that touch {other}", "{layer}_meeting_{other}", _both("by_location", relation="intersects"), cues="touch contain", negative=False, layer=_CUT, other=_CUT),
    _phrase("select {layer} that have {other}", "{layer}_with_{other}", _both("by_location", relation="intersects"), cues="contain touch inside", negative=False, layer=_AREA, other=("point",)),
    _phrase("select {layer} without {other}", "{layer}_without_{other}", _both("by_location", relation="disjoint"), negative=True, explains="touch contain"),
    _phrase("keep the {count} {layer} with the {order} {field}", "top_{layer}", _on("top", field="{field}", order="{order}", count="{count}"), cues="max min", explains="sort count"),
    _phrase("keep the {count} {order} {layer}", "top_{layer}", _MEASURE, _on("top", "{it}", field="{added}", order="{order}", count="{count}"), cues="size", explains="sort", cost=0.1),
    _phrase("sort {layer} by {field}", "{layer}_sorted", _on("top", field="{field}", order="{direction}"), cues="sort", explains="max min ascending each"),
    _phrase("keep the {count} {layer} {closeness} to {other}", "{layer}_by_distance", _both("nearest"), _on("top", "{it}", field="{added}", order="{closeness}", count="{count}"), cues="nearest farthest", cost=0.2),
    _phrase("keep the {count} {closeness} of {layer}", "{layer}_by_distance", _on("top", field="{measured_distance}", order="{closeness}", count="{count}"), cues="nearest farthest"),
    _phrase("keep {layer} where {field} exceeds {operand}", "{layer}_kept", _on("calculate", field="excess", expression='"{field}" - {operand}'), _on("filter", "{it}", where=[{"field": "{added}", "test": ">", "value": 0}]), cues="exceeds"),
    _phrase("keep {layer} where {contest}", "{layer}_kept", _on("calculate", field="excess", expression="{contest}"), _on("filter", "{it}", where=[{"field": "{added}", "test": "{contest.test}", "value": 0}]), cues="compared"),
    _phrase("copy {layer}", "{layer}_copy", _on("copy"), explains="copy", cost=0.8),
)
OVERLAYS = (
    _phrase("buffer {layer} by {distance}", "{layer}_buffer", _on("buffer", **_NEAR), cues="buffer"),
    _phrase("buffer {layer} by {distances}", "{layer}_rings", _on("rings", distances="{distances}"), cues="rings buffer"),
    _phrase("keep the parts of {layer} within {distance} of {other}", "{layer}_near_{other}", _ZONE, _on("clip", other="{it}"), cues="parts clip intersect size", explains="buffer", negative=False, layer=_CUT),
    _phrase("keep the parts of {layer} more than {distance} from {other}", "{layer}_away_from_{other}", _ZONE, _on("erase", other="{it}"), cues="parts clip size", explains="buffer", negative=True, layer=_CUT),
    _phrase("clip {layer} to {other}", "{layer}_in_{other}", _both("clip"), cues="clip parts size", explains="touch", negative=False),
    _phrase("erase {other} from {layer}", "{layer}_outside_{other}", _both("erase"), cues="parts size", explains="clip touch", negative=True),
    _phrase("intersect {layer} with {other}", "{layer}_and_{other}", _both("intersect"), cues="intersect", explains="parts clip", negative=False),
    _phrase("union {layer} with {other}", "{layer}_or_{other}", _both("union"), cues="union"),
    _phrase("union {layer} with {other} buffered by {distance}", "{layer}_or_{other}", _ZONE, _on("union", other="{it}"), cues="union merge", explains="buffer", layer=_AREA, cost=0.2),
    _phrase("keep what is in only one of {layer} and {other}", "{layer}_xor_{other}", _both("symmetric_difference"), cues="symmetric", explains="parts outside"),
    _phrase("append {other} to {layer}", "{layer}_and_{other}", _both("merge"), cues="merge"),
    _phrase("dissolve {layer} into one", "{layer}_dissolved", _on("dissolve"), cues="dissolve", layer=_CUT),
    _phrase("dissolve {layer} by {by}", "{layer}_dissolved", _on("dissolve", by="{by}"), cues="dissolve", explains="each"),
    _phrase("join {other} to {layer}", "{layer}_joined", _both("join", key="{key}", other_key="{key.other}"), cues="join", explains="column"),
    _phrase("tag {layer} with their {other}", "{layer}_with_{other}", _both("spatial_join"), cues="join column", explains="each", cost=0.6),
)
MEASURING = (
    _phrase("measure each {layer} in {unit}", "{layer}_measured", _MEASURE, cues="size perimeter", explains="each column"),
    _phrase("{statistic} the {unit} of {layer}", "{layer}_size", _MEASURE, _on("summarize", "{it}", field="{added}", statistic="{statistic}"), cues="size", explains="count"),
    _phrase("total the {other_unit} of {other} in each {layer}", "{other}_by_{layer}", _on("intersect", "{other}", other="{layer}"), _on("measure", "{it}", unit="{other_unit}"), _on("summarize_in", other="{it}", field="{added}"), cues="size", explains="each total count parts touch", other=_CUT, cost=0.3),
    _phrase("compute the percentage of each {layer} in {other}", "{other}_by_{layer}", _on("dissolve", "{other}"), _on("intersect", "{it}", other="{layer}"), _on("measure", "{it}", unit="m2"), _on("summarize_in", other="{it}", field="{added}", into="covered_m2"), _on("measure", "{it}", unit="m2"), _on("calculate", "{it}", field="{new:percent}", expression='100 * "covered_m2" / "{added}"'), cues="percent", explains="each size parts touch column inside total", layer=_AREA, other=_AREA),
    _phrase("compute {field} per {area_unit}", "{layer}_density", _on("measure", unit="{area_unit}"), _on("calculate", "{it}", field="{new:density}", expression='"{field}" / "{added}"'), cues="density", explains="size per each column"),
    _phrase("compute {field} per {length_unit} of {layer}", "{layer}_rate", _on("measure", unit="{length_unit}"), _on("calculate", "{it}", field="{new:rate}", expression='"{field}" / "{added}"'), cues="along", explains="size per each column", layer=("line",)),
    _phrase("compute {field} per {operand}", "{layer}_ratio", _on("calculate", field="{new:ratio}", expression='"{field}" / {operand}'), cues="per", explains="each column mean total"),
    _phrase("compute {field} as a percentage of {operand}", "{layer}_percent", _on("calculate", field="{new:percent}", expression='100 * "{field}" / {operand}'), cues="percent", explains="each column total"),
    _phrase("compute {field} as a percentage of {whole}", "{layer}_percent", _on("calculate", field="{new:percent}", expression='100 * "{field}" / "{whole}"'), cues="percent", explains="each column total"),
    _phrase("compute {field} per {number} {operand}", "{layer}_rate", _on("calculate", field="{new:rate}", expression='{number} * "{field}" / {operand}'), cues="per", explains="each column"),
    _phrase("compute {formula}", "{layer}_calculated", _on("calculate", field="{formula.name}", expression="{formula}"), explains="each column"),
    _phrase("add the distance from {layer} to the nearest {other}", "{layer}_to_{other}", _both("nearest", unit="{length_unit}"), cues="nearest", explains="each column join"),
    _phrase("count {other} in each {layer}", "{other}_by_{layer}", _both("count_in"), cues="count total", explains="each column contain touch"),
    _phrase("count {layer} in each {distance} cell", "{layer}_by_cell", _on("grid", size="{distance}", shape="{cell}"), _on("count_in", "{it}", other="{layer}"), cues="binned", explains="grid hexagon count each inside column"),
    _phrase("count {other} within {distance} of each {layer}", "{other}_by_{layer}", _on("buffer", **_NEAR), _on("count_in", "{it}", other="{other}"), cues="count", explains="each column buffer", cost=0.3),
    _phrase("{statistic} {other_field} of {other} in each {layer}", "{other}_by_{layer}", _both("summarize_in", field="{other_field}", statistic="{statistic}"), cues="total count mean median max min", explains="each column"),
    _phrase("share out {other_field} of {other} over {layer}", "{other}_by_{layer}", _both("area_weighted_sum", field="{other_field}"), cues="weighted", explains="each total count size parts"),
    _phrase("share out {other_field} of {other} over all of {layer}", "{other}_in_{layer}", _on("dissolve"), _on("area_weighted_sum", "{it}", other="{other}", field="{other_field}"), _on("summarize", "{it}", field="{added}", statistic="sum"), cues="weighted", explains="each total count size parts", layer=_AREA),
    _phrase("share out {field} of {layer} within {distance} of {other}", "{layer}_near_{other}", _ZONE, _on("dissolve", "{it}"), _on("area_weighted_sum", "{it}", other="{layer}", field="{field}"), _on("summarize", "{it}", field="{added}", statistic="sum"), cues="weighted", explains="total count size buffer each", negative=False, layer=_AREA),
    _phrase("count {layer}", "{layer}_count", _on("summarize", statistic="count"), cues="count", explains="total"),
    _phrase("{statistic} {field} of {layer}", "{layer}_summary", _on("summarize", field="{field}", statistic="{statistic}"), cues="total count mean median max min"),
    _phrase("count {layer} by {by}", "{layer}_counts", _on("group", by="{by}", statistic="count"), cues="count unique", explains="each total"),
    _phrase("{statistic} {field} of {layer} by {by}", "{layer}_summary", _on("group", by="{by}", field="{field}", statistic="{statistic}"), cues="total count mean median max min", explains="each"),
    _phrase("{statistic} the {unit} of {layer} by {by}", "{layer}_summary", _MEASURE, _on("group", "{it}", by="{by}", field="{added}", statistic="{statistic}"), cues="size", explains="each count"),
    _phrase("describe {layer}", "{layer}_fields", _on("describe"), cues="describe", explains="column"),
)
RESHAPING = (
    _phrase("take the centres of {layer}", "{layer}_centres", _on("centroids"), cues="centroid", explains="each", layer=_CUT),
    _phrase("draw the convex hull of {layer}", "{layer}_hull", _on("convex_hull", around="{around}"), cues="hull", explains="min each"),
    _phrase("draw the bounding box of {layer}", "{layer}_box", _on("bounding_box", around="{around}"), cues="box", explains="min each"),
    _phrase("draw Voronoi polygons around {layer}", "{layer}_voronoi", _on("voronoi"), cues="voronoi"),
    _phrase("lay a {distance} grid over {layer}", "grid", _on("grid", size="{distance}", shape="{cell}"), cues="grid", explains="hexagon"),
    _phrase("simplify {layer} by {distance}", "{layer}_simplified", _on("simplify", **_NEAR), cues="simplify"),
    _phrase("explode {layer}", "{layer}_parts", _on("explode"), cues="explode", explains="parts"),
    _phrase("repair {layer}", "{layer}_repaired", _on("repair"), cues="repair", explains="invalid clean", layer=_CUT),
    _phrase("select the invalid {layer}", "invalid_{layer}", _on("by_validity", keep="invalid"), cues="invalid", layer=_CUT),
    _phrase("remove the invalid {layer}", "valid_{layer}", _on("by_validity", keep="valid"), cues="valid", explains="discard drop", layer=_CUT),
    _phrase("select the duplicates among {layer}", "duplicate_{layer}", _on("find_duplicates"), cues="duplicates"),
    _phrase("select {layer} with the same {fields}", "duplicate_{layer}", _on("find_duplicates", fields="{fields}"), cues="duplicates", explains="each"),
    _phrase("remove duplicates from {layer}", "{layer}_unique", _on("remove_duplicates"), cues="dedupe", explains="discard drop clean"),
    _phrase("remove duplicates from {layer} by {fields}", "{layer}_unique", _on("remove_duplicates", fields="{fields}"), cues="dedupe", explains="discard drop clean each"),
    _phrase("reproject {layer} to {crs}", "{layer}_reprojected", _on("reproject", crs="{crs}"), explains="reproject"),
    _phrase("make points from {layer}", "{layer}_points", _on("points", x="{x}", y="{y}"), cues="points centroid", layer=("none",)),
    _phrase("rename {any_field} to {new}", "{layer}_renamed", _on("rename_field", field="{any_field}", to="{new}"), cues="rename", explains="column"),
    _phrase("drop the fields {fields} from {layer}", "{layer}_trimmed", _on("drop_fields", fields="{fields}"), cues="drop", explains="column"),
    _phrase("export {layer} to {file}", "{layer}_file", _on("export", file="{file}"), explains="export"),
)
SHOWING = (
    _phrase("chart {layer} by {by}", "{layer}_chart", _on("bar_chart", by="{by}"), cues="chart", explains="each count"),
    _phrase("chart {field} of {layer} by {name}", "{layer}_chart", _on("bar_chart", by="{name}", field="{field}", statistic="{statistic}"), cues="chart", explains="each count"),
    _phrase("draw a histogram of {field} of {layer}", "{layer}_histogram", _on("histogram", field="{field}"), cues="histogram", explains="chart"),
    _phrase("highlight {layer}", "{layer}_highlighted", _on("highlight"), cues="highlight"),
    _phrase("zoom to {layer}", "{layer}_zoomed", _on("zoom"), cues="zoom"),
    _phrase("colour {layer} by {category}", "{layer}_coloured", _on("color_categories", field="{category}"), cues="color", explains="each"),
    _phrase("shade {layer} by {field}", "{layer}_shaded", _on("color_graduated", field="{field}", classes="{classes}"), cues="color", explains="each"),
    _phrase("label {layer} with {name}", "{layer}_labelled", _on("label", field="{name}"), cues="label", explains="each"),
)
# fmt: on

PHRASES = (*SELECTING, *OVERLAYS, *MEASURING, *RESHAPING, *SHOWING)

_SLOT_OF_KIND = {"distance": "distance", "distances": "distances", "field": "any_field", "number": "number",
                 "integer": "count", "crs": "crs", "file": "file"}  # fmt: skip


def phrase_for(operation: Operation) -> Phrase | None:
    """A user's operation, whose own name is its cue, if a request can fill all that it requires."""
    layers = iter(("layer", "other"))
    args: dict[str, str] = {}
    for parameter in operation.parameters:
        slot = next(layers, None) if parameter.kind == "layer" else _SLOT_OF_KIND.get(parameter.kind)
        if slot and f"{{{slot}}}" not in args.values() and (parameter.required or slot in ("distance", "number")):
            args[parameter.name] = f"{{{slot}}}"
        elif parameter.required:
            return None
    says = f"{operation.name.replace('_', ' ')} {' '.join(args.values())}"
    return Phrase(says, operation.name, ((operation.name, args),), (operation.name,)) if "{layer}" in says else None
