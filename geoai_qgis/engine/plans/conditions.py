"""Checking a filter's conditions against the fields' types and values."""

from __future__ import annotations

import dataclasses
from typing import Any, get_args

from geoai_qgis.engine.layers.profile import FieldProfile
from geoai_qgis.engine.plans.arguments import LONGEST_TEXT, Known, field, is_storable, listed
from geoai_qgis.engine.plans.refusal import refusal
from geoai_qgis.operations.conditions import TRUTH_WORDS, as_number, as_time
from geoai_qgis.operations.definition import NUMERIC, Parameter
from geoai_qgis.operations.periods import period
from geoai_qgis.protocol.layers import FieldType
from geoai_qgis.protocol.plans import Condition, Test
from geoai_qgis.protocol.text import mark

_SPELLINGS = {"==": "=", "<>": "!=", "equals": "=", "is": "=", "is null": "blank", "is not null": "not blank"}
_EQUALITIES = ("=", "!=", "in", "not in")
_ON_TEXT = ("contains", "not contains", "starts with")


def conditions(value: Any, parameter: Parameter, layer: Known) -> list[dict[str, Any]]:
    return [_condition(item, parameter, layer) for item in listed(value, parameter)]


def _condition(given: Any, parameter: Parameter, layer: Known) -> dict[str, Any]:
    given = dataclasses.asdict(given) if isinstance(given, Condition) else given
    if not isinstance(given, dict) or not {"field", "test"} <= given.keys() <= {"field", "test", "value"}:
        raise refusal(mark("A condition needs a field, a test and a value, and nothing else."))
    name = field(given["field"], parameter, layer)
    test = given["test"].strip().lower().replace("_", " ") if isinstance(given["test"], str) else ""
    test = _SPELLINGS.get(test, test)
    if test not in get_args(Test):
        raise refusal(
            mark("{parameter} must be one of: {choices}."), parameter="test", choices=", ".join(get_args(Test))
        )
    if test in ("blank", "not blank"):
        return {"field": name, "test": test, "value": None}
    kind, profile = dict(layer.shape.fields)[name], layer.sources[name][1] if name in layer.sources else None
    values = [
        _value(item, test, name, kind, profile) for item in listed(given.get("value"), Parameter("value", "text"))
    ]
    if len(values) > 1:
        test = {"=": "in", "!=": "not in"}.get(test, test)
    if len(values) != 2 if test == "between" else len(values) > 1 and test.startswith(("<", ">")):
        raise refusal(mark("The test {test} on {field} has the wrong number of values."), test=test, field=name)
    many = len(values) > 1 or test in ("in", "not in")
    return {"field": name, "test": test, "value": values if many else values[0]}


def _value(value: Any, test: str, name: str, kind: FieldType, profile: FieldProfile | None) -> Any:
    usable = isinstance(value, str) and 0 < len(value.strip()) <= LONGEST_TEXT and is_storable(value)
    if not (usable or isinstance(value, bool) or (not isinstance(value, str) and as_number(value) is not None)):
        raise refusal(mark("The test on {field} needs a value."), "For missing values use the test blank.", field=name)
    wording = str(value if isinstance(value, (str, bool)) else as_number(value))
    if test in _ON_TEXT:
        return wording
    if kind in ("date", "datetime") or (test == "during" and kind == "integer"):
        if period(wording) is None:
            advice = "Write 2024-05-31, 2024-05, 2024, today, 3 years ago, last month or last 30 days."
            raise refusal(mark("{value} is not a date or a period."), advice, value=wording)
        return wording.strip()
    if test == "during" or (test not in _EQUALITIES and kind not in (*NUMERIC, "time")):
        raise refusal(
            mark("The test {test} does not suit {field}, which holds {kind}."), test=test, field=name, kind=kind
        )
    if kind == "time":
        if as_time(wording) is None:
            raise refusal(mark("{value} is not a time such as 08:30."), value=wording)
        return as_time(wording)
    if kind == "boolean":
        if wording.strip().lower() not in TRUTH_WORDS:
            raise refusal(mark("{field} can only be true or false."), field=name)
        return TRUTH_WORDS[wording.strip().lower()]
    if kind in NUMERIC:
        number = as_number(value)
        if number is None:
            raise refusal(mark("{field} holds numbers, and {value} is not one."), field=name, value=wording)
        as_stored = test in _EQUALITIES and profile is not None and profile.type == "text" and wording in profile.values
        return wording if as_stored else number
    _check_occurs(wording, name, profile)
    return wording


def _check_occurs(value: str, name: str, profile: FieldProfile | None) -> None:
    """The value keeps the model's spelling: the data's own could reach a prompt that may not hold it."""
    if profile is None or profile.hidden or not profile.values or profile.distinct != len(profile.values):
        return
    if value.strip().lower() not in {str(known).strip().lower() for known in profile.values}:
        advice = "Use a value that the field has, another field or the test contains; or ask the user."
        raise refusal(mark("No row has {value} in {field}."), advice, value=value, field=name)
