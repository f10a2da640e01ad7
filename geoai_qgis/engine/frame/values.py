"""An answer's outputs as Python objects, and result types as programmers name them."""

from __future__ import annotations

import html
from collections.abc import Callable, Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

import pandas as pd

from geoai_qgis.engine.frame.configuration import BadArgument
from geoai_qgis.engine.layers import read_arrow
from geoai_qgis.protocol.answers import Answer, Output, ResultType
from geoai_qgis.protocol.text import tr


@dataclass(frozen=True)
class Picture:
    """A figure that was drawn in the sandbox."""

    png: bytes

    def savefig(self, path: str | PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".png":
            raise BadArgument(
                tr('This figure is a PNG image. For other formats, use configure(executor="in_process") and execute().')
            )
        Path(path).expanduser().write_bytes(self.png)

    def __repr__(self) -> str:
        return tr("A figure. Write it to a PNG file with savefig(path).")

    def _repr_png_(self) -> bytes:
        return self.png


@dataclass(frozen=True)
class WebMap:
    """A folium map that was made in the sandbox."""

    html: str

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).expanduser().write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return tr("A web map. Write it to an HTML file with save(path).")

    def _repr_html_(self) -> str:
        # The page is the code's work, so its scripts must not reach the notebook around it.
        style = "width:100%;height:500px;border:none"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def value_of(answer: Answer, live: Any, adopt: Callable[[pd.DataFrame], Any]) -> Any:
    """Several results come as a dict by name, or as a list if the code returned one. Each frame passes `adopt`."""
    results = [output for output in answer.outputs if output.kind != "file"]
    if live is not None and any(output.kind in ("figure", "map") for output in results):
        return _adopted(live, adopt)
    values = {output.name: _read(output, adopt) for output in results}
    if not values:
        return None
    if len(results) == 1 and (results[0].kind == "value" or answer.result_type not in ("list", "dict")):
        return values[results[0].name]
    return list(values.values()) if answer.result_type == "list" else values


def type_names(return_type: Any) -> tuple[str, ...]:
    """From a type, its name, a union or a collection of those."""
    if get_origin(return_type) in (Union, UnionType):
        return_type = get_args(return_type)
    several = isinstance(return_type, Collection) and not isinstance(return_type, str | type)
    return tuple(dict.fromkeys(map(_type_name, return_type if several else [return_type])))


def _type_name(kind: Any) -> str:
    if kind is None or kind is type(None):
        return "None"
    names = [kind.rpartition(".")[2]] if isinstance(kind, str) else [c.__name__ for c in getattr(kind, "__mro__", ())]
    if name := next((name for name in names if name in get_args(ResultType)), None):
        return name
    raise BadArgument(
        tr("{kind} is not a result type. Use one of: {types}.", kind=kind, types=", ".join(get_args(ResultType)))
    )


def _read(output: Output, adopt: Callable[[pd.DataFrame], Any]) -> Any:
    match output.kind:
        case "layer" | "table":
            return adopt(read_arrow(output.path))
        case "figure":
            return Picture(Path(output.path).read_bytes())
        case "map":
            return WebMap(Path(output.path).read_text(encoding="utf-8", errors="replace"))
    return output.value


def _adopted(value: Any, adopt: Callable[[pd.DataFrame], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _adopted(item, adopt) for key, item in value.items()}
    if isinstance(value, list):
        return [_adopted(item, adopt) for item in value]
    return adopt(value) if isinstance(value, pd.DataFrame) else value
