"""Keeping stand-ins for "no data", such as -9999, out of comparisons and statistics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from geoai_qgis.engine.guided.operands import fresh
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.plans import Step
from geoai_qgis.protocol.text import tr

_SENTINELS = (-999, -9999, -99999, -999999)
_STATISTICS = {
    "summarize": "layer",
    "group": "layer",
    "top": "layer",
    "summarize_in": "other",
    "area_weighted_sum": "other",
}


def without_sentinels(
    steps: Sequence[Step], profiles: Sequence[Profile]
) -> tuple[tuple[Step, ...], tuple[Finding, ...]]:
    read = {value for step in steps for value in step.args.values() if isinstance(value, str)}
    marks = {f.name: int(f.minimum) for p in profiles if p.name in read for f in p.fields if f.minimum in _SENTINELS}
    guards = {field: {"field": field, "test": "!=", "value": mark} for field, mark in marks.items()}
    present = [condition for step in steps for condition in step.args.get("where", ())]
    guards = {field: guard for field, guard in guards.items() if guard not in present}
    kept: list[Step] = []
    guarded: set[str] = set()
    for step in steps:
        fields = [c["field"] for c in step.args.get("where", ()) if c["test"] in ("<", "<=") and c["field"] in guards]
        if fields and step.args.get("match") != "any":
            step = replace(
                step, args=step.args | {"where": [*step.args["where"], *(guards[field] for field in fields)]}
            )
            guarded.update(fields)
        elif step.op in _STATISTICS and step.args.get("field") in guards:
            key, field = _STATISTICS[step.op], step.args["field"]
            name = fresh(f"with_{field}", {*read, *(other.name for other in (*steps, *kept))})
            kept.append(Step("filter", {"layer": step.args[key], "where": [guards[field]]}, name))
            step = replace(step, args=step.args | {key: name})
            guarded.add(field)
        kept.append(step)
    notes = (
        Finding(
            "no_data_value",
            "note",
            tr("{value} in {field} was read as “no data” and left out.", value=marks[field], field=field),
        )
        for field in sorted(guarded)
    )
    return tuple(kept), tuple(notes)
