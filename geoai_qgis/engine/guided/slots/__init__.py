"""Filling the slots of a phrase from the request. Each filler gives every value that could be meant."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from geoai_qgis.engine.guided.slots.conditions import filters, opposites, size, threshold
from geoai_qgis.engine.guided.slots.fields import (
    all_fields,
    category,
    contest,
    coordinate,
    formula,
    key,
    mentioned,
    name_field,
    numeric,
    operand_of_formula,
    whole,
)
from geoai_qgis.engine.guided.slots.fill import Context, Fill
from geoai_qgis.engine.guided.slots.quantities import band, distance, distances, numbers, size_unit, unit
from geoai_qgis.engine.guided.slots.words import around, cued, direction, either, literal, statistic
from geoai_qgis.operations.units import AREAS, LENGTHS

__all__ = ["FILLERS", "Context", "Fill"]

_MOST_CLASSES = 20  # a larger number is meant as something else

FILLERS: dict[str, Callable[[Context], Iterable[Fill]]] = {
    "distance": distance,
    "band": band,
    "distances": distances,
    "unit": lambda c: size_unit(c, c.layer),
    "other_unit": lambda c: size_unit(c, c.other),
    "area_unit": lambda c: unit(c, AREAS, "km2"),
    "length_unit": lambda c: unit(c, LENGTHS, "m"),
    "field": lambda c: numeric(c, c.layer),
    "other_field": lambda c: numeric(c, c.other),
    "any_field": lambda c: mentioned(c, c.layer, dict(c.layer.shape.fields).__contains__),
    "measured_distance": lambda c: [Fill("", c.layer.added)] if c.layer.added.startswith("distance_") else [],
    "fields": all_fields,
    "by": category,
    "category": lambda c: category(c, text_only=True),
    "name": name_field,
    "filter": lambda c: filters(c, unwanted=False),
    "unwanted": lambda c: filters(c, unwanted=True),
    "threshold": threshold,
    "unwanted_threshold": lambda c: opposites(threshold(c)),
    "size": size,
    "unwanted_size": lambda c: opposites(size(c)),
    "statistic": statistic,
    "order": lambda c: cued(c, {"max": ("largest", "largest"), "min": ("smallest", "smallest")}),
    "closeness": lambda c: cued(c, {"nearest": ("closest", "smallest"), "farthest": ("farthest", "largest")}),
    "direction": direction,
    "cell": lambda c: either(c, "hexagon", "hexagon", "square"),
    "around": around,
    "count": lambda c: numbers(c, 1),
    "classes": lambda c: (fill for fill in numbers(c, 5) if fill.value <= _MOST_CLASSES),
    "number": lambda c: numbers(c, None),
    "operand": operand_of_formula,
    "whole": whole,
    "contest": contest,
    "formula": formula,
    "key": key,
    "crs": lambda c: literal(c, "crs"),
    "file": lambda c: literal(c, "file"),
    "x": lambda c: coordinate(c, "x", "lon", "lng", "long", "longitude", "easting"),
    "y": lambda c: coordinate(c, "y", "lat", "latitude", "northing"),
    "new": lambda c: (Fill(name.text, name.text, frozenset([name.at.start])) for name in c.clues.grounding.new_names),
}
