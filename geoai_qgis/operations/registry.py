"""The decorator that puts a function into the catalogue, and into the account of each run."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import pandas as pd

from geoai_qgis.operations.account import note, open_account
from geoai_qgis.operations.definition import Gives, Operation, Parameter
from geoai_qgis.operations.wording import step_text
from geoai_qgis.protocol.answers import StepAccount
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

F = TypeVar("F", bound=Callable[..., Any])

BUILT_IN: dict[str, Operation] = {}


def operation(
    *parameters: Parameter,
    summary: str,
    says: str,
    example: str,
    gives: Gives,
    shades: Callable[[Mapping[str, Any]], str] | None = None,
) -> Callable[[F], F]:
    def define(function: F) -> F:
        name = function.__name__
        BUILT_IN[name] = defined = Operation(name, summary, says, parameters, example, gives, function, shades=shades)
        return _accounted(function, lambda args: step_text(defined, args), parameters)

    return define


def step(function: F) -> F:
    """Make each call of a user's operation a step in the account."""
    return _accounted(function, lambda args: f"{function.__name__}({', '.join(map(str, args.values()))})", [])


def _accounted(function: F, text_of: Callable[[Mapping[str, Any]], str], parameters: Sequence[Parameter]) -> F:
    @functools.wraps(function)
    def run(*args: Any, **keywords: Any) -> Any:
        order = [parameter.name for parameter in parameters] or map(str, range(len(args)))
        given = dict(zip(order, args, strict=False)) | keywords
        _check_choices(parameters, given)
        account = open_account()
        if account is None or account.names:  # an operation that another one calls is no step of its own
            return function(*args, **keywords)
        # Taking the names from the caller's variables keeps them out of the code that users read.
        variables = {id(value): name for name, value in sys._getframe(1).f_locals.items()}
        layers = {key: value for key, value in given.items() if isinstance(value, pd.DataFrame)}
        names = {id(layer): variables.get(id(layer), key) for key, layer in layers.items()}
        account.current = text = text_of({key: names.get(id(value), value) for key, value in given.items()})
        if account.on_step:
            account.on_step(text)
        account.names = names
        try:
            result = function(*args, **keywords)
        finally:
            account.names = {}
        rows_in = next((len(layer) for layer in layers.values()), None)
        rows_out = len(result) if isinstance(result, pd.DataFrame) else None
        account.steps.append(StepAccount(text, rows_in, rows_out))
        account.current = ""
        if rows_out == 0 and all(len(layer) for layer in layers.values()):
            note("empty", tr("Nothing was left after this step: {step}.", step=text))
        return result

    return cast(F, run)


def _check_choices(parameters: Sequence[Parameter], given: Mapping[str, Any]) -> None:
    """Edited code meets no validator, and a function would take a word that it does not know for another."""
    for parameter in parameters:
        if parameter.choices and given.get(parameter.name, parameter.default) not in (
            *parameter.choices,
            parameter.default,
        ):
            choices = ", ".join(parameter.choices)
            raise GeoAIError(tr("{parameter} must be one of: {choices}.", parameter=parameter.name, choices=choices))
