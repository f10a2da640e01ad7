"""Small changes to the steps of a plan."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from geoai_qgis.protocol.plans import Step

Steps = tuple[Step, ...]


def with_args(steps: Steps, index: int, **args: Any) -> Steps:
    return (*steps[:index], replace(steps[index], args=steps[index].args | args), *steps[index + 1 :])


def conditions_in(steps: Steps) -> Iterator[tuple[int, int, dict[str, Any]]]:
    for index, step in enumerate(steps):
        yield from ((index, place, condition) for place, condition in enumerate(step.args.get("where", ())))


def with_condition(steps: Steps, index: int, place: int, *conditions: dict[str, Any]) -> Steps:
    old = list(steps[index].args["where"])
    if kept := [*old[:place], *conditions, *old[place + 1 :]]:
        return with_args(steps, index, where=kept)
    if index == len(steps) - 1:
        return (*steps[:index], Step("copy", {"layer": steps[index].args["layer"]}, steps[index].name))
    return redirected((*steps[:index], *steps[index + 1 :]), steps[index].name, steps[index].args["layer"])


def leading_to(steps: Steps, name: str) -> Steps:
    """The steps that this result is made by. Any text may name one, since users name their own parameters."""
    needed, kept = {name}, []
    for step in reversed(steps):
        if step.name in needed:
            needed |= {value for value in step.args.values() if isinstance(value, str)}
            kept.append(step)
    return tuple(reversed(kept))


def redirected(steps: Steps, old: str, new: str) -> Steps:
    def args(step: Step) -> dict[str, Any]:
        return {key: new if key in ("layer", "other") and value == old else value for key, value in step.args.items()}

    return tuple(replace(step, args=args(step)) for step in steps)


def renamed(steps: Steps, old: str, new: str) -> Steps:
    """The steps with `old` replaced in their names, so that a result is not called after what it no longer holds."""
    for index, step in enumerate(steps):
        name = step.name.replace(old, new)
        if name != step.name and all(other.name != name for other in steps):
            steps = redirected((*steps[:index], replace(steps[index], name=name), *steps[index + 1 :]), step.name, name)
    return steps
