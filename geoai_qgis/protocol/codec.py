"""Frozen dataclasses to JSON values and back, checked against their annotations."""

from __future__ import annotations

import dataclasses
import typing
from functools import cache
from typing import Any, Literal, TypeVar, Union

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

T = TypeVar("T")


class Malformed(GeoAIError):
    """A JSON value does not have the shape that its dataclass declares."""


def encode(value: Any) -> Any:
    """Turn dataclasses, tuples and dicts into plain JSON values."""
    if dataclasses.is_dataclass(value):
        return {field.name: encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    return value


def decode(kind: type[T], value: Any) -> T:
    """Build a `kind` from untrusted JSON. Unknown keys are ignored and missing ones take their defaults."""
    return typing.cast(T, _decode(kind, value, kind.__name__))


@cache
def _hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _required(kind: type) -> list[str]:
    return [f.name for f in dataclasses.fields(kind) if f.default is f.default_factory is dataclasses.MISSING]


def _decode(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return value
    if origin is Union:  # only Optional[X] is in use
        return None if value is None else _decode(arguments[0], value, where)
    if origin is Literal and value in arguments:
        return value
    if origin is tuple and isinstance(value, (list, tuple)):
        kinds = [arguments[0]] * len(value) if arguments[-1] is Ellipsis else arguments
        if len(kinds) == len(value):
            return tuple(_decode(kinds[index], item, f"{where}[{index}]") for index, item in enumerate(value))
    if origin is dict and isinstance(value, dict):
        return {key: _decode(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        hints = _hints(kind)
        given = {key: _decode(hints[key], item, f"{where}.{key}") for key, item in value.items() if key in hints}
        try:
            return kind(**given)
        except TypeError:
            missing = ", ".join(name for name in _required(kind) if name not in given)
            raise Malformed(tr("{where} lacks the entry {name}.", where=where, name=missing)) from None
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise Malformed(tr("{where} has a value of the wrong kind.", where=where))
