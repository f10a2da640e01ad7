"""Where the values in a plan's total come from, so that the run can check that each counts once and in full."""

from __future__ import annotations

from collections.abc import Sequence

from geoai_qgis.engine.plans.validator import Checked

#: The arguments of a total that name the layers to check it by.
SOURCES = ("cut", "copied")

#: These keep whole features by where they lie, or cut them, and leave their fields as they were.
_PICKING = ("by_location", "spatial_join")
_CUTTING = ("clip", "erase", "intersect", "union", "symmetric_difference")
#: These may give one row of `other` to several rows.
_JOINING = ("join", "spatial_join", "nearest")
_KEEP_ROWS = ("filter", "top", "copy", "join", "calculate", "measure", "rename_field", "drop_fields", "reproject")


def sources_of_total(checked: Checked, steps: Sequence[Checked]) -> dict[str, tuple[str, ...]]:
    """For a step that adds up a field, the layers for each of `SOURCES` that applies."""
    step = checked.step
    adds = step.op in ("summarize", "group", "bar_chart") and (step.args.get("statistic") or "sum") == "sum"
    if not adds or not step.args.get("field"):
        return {}
    by_name = {earlier.step.name: earlier for earlier in steps}
    found = {"cut": _cut(checked, by_name), "copied": _copied(checked, by_name)}
    return {keyword: names for keyword, names in found.items() if names}


def _cut(checked: Checked, by_name: dict[str, Checked]) -> tuple[str, ...]:
    """For lines or polygons that were picked or cut: their layer, and the polygons that picked them."""
    layer, field = checked.layers["layer"], checked.step.args["field"]
    made = False  # whether the field was measured or calculated after the cut, and so may allow for it
    while (source := by_name.get(layer.name)) and _keeps_rows(source):
        made |= _makes(source, field)
        if source.step.op == "rename_field" and source.step.args["to"] == field:
            field = source.step.args["field"]
        layer = source.layers["layer"]
    if source is None or source.result.shape.geometry not in ("line", "polygon"):
        return ()
    if source.step.op in _PICKING and source.step.args.get("relation") not in ("disjoint", "touches", "contains"):
        first, other = source.layers.values()
        return (first.name, other.name) if other.shape.geometry == "polygon" else ()
    if source.step.op in _CUTTING and not made:
        first, other = source.layers.values()
        owner = other if _comes_from_other(source, field) else first
        return (owner.name,) if owner.shape.geometry == source.result.shape.geometry else ()
    return ()


def _copied(checked: Checked, by_name: dict[str, Checked]) -> tuple[str, ...]:
    """The layer whose values a join or a split may have given to several rows."""
    layer, field = checked.layers["layer"], checked.step.args["field"]
    while (source := by_name.get(layer.name)) and not _makes(source, field):
        layer = source.layers.get("layer", layer)
        if source.step.op in _JOINING and _comes_from_other(source, field):
            other = source.layers["other"]
            return (other.name,) if field in dict(other.shape.fields) else ()
        if source.step.op == "explode" or source.step.args.get("matches") == "every":
            return (layer.name,)
        renamed = source.step.op == "rename_field" and source.step.args["to"] == field
        if renamed or not (_keeps_rows(source) or source.step.op in (*_JOINING, "by_location", "near")):
            break
    return ()


def _keeps_rows(step: Checked) -> bool:
    return step.step.op in _KEEP_ROWS or step.operation.acts_on_map


def _makes(step: Checked, field: str) -> bool:
    return step.step.op in ("measure", "calculate") and step.result.shape.fields[-1][0] == field


def _comes_from_other(step: Checked, field: str) -> bool:
    return field in dict(step.result.shape.fields[len(step.layers["layer"].shape.fields) :])
