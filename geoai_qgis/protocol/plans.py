"""A plan: ordered steps from the catalogue of operations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Test = Literal[
    "=", "!=", ">", ">=", "<", "<=", "between", "in", "not in",
    "contains", "not contains", "starts with", "blank", "not blank", "during",
]  # fmt: skip


@dataclass(frozen=True)
class Condition:
    """A test on a field. `between` and `in` take a list; `during` takes a period such as `last month` or `2019`."""

    field: str
    test: Test
    value: Any = None


@dataclass(frozen=True)
class Step:
    op: str
    args: dict[str, Any]  # JSON values by parameter; a layer is given by its name or by an earlier step's
    name: str  # of the step's result, a Python identifier


@dataclass(frozen=True)
class Plan:
    """Every step whose result no later step reads is an output."""

    steps: tuple[Step, ...]
