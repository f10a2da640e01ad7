"""What `execute` returned, brought to one of the result types and checked against those it may have."""

from __future__ import annotations

import datetime
import decimal
import numbers
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from geoai_qgis.protocol.answers import ResultType
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

_SPELLINGS: dict[ResultType, tuple[str, ...]] = {
    "int": ("int", "int64", "integer"),
    "float": ("float", "float64", "floating"),
    "str": ("str",),
    "bool": ("bool",),
    "list": ("list", "List", "tuple", "Tuple", "set", "Set", "Sequence", "ndarray"),
    "dict": ("dict", "Dict", "Mapping"),
    "DataFrame": ("DataFrame", "Series"),
    "GeoDataFrame": ("GeoDataFrame", "GeoSeries", "GeoDataFrameAI"),
    "Figure": ("Figure", "Axes"),
    "Map": ("Map",),
    "None": ("None",),
}
_MEANINGS = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings}


class WrongResult(GeoAIError):
    """`advice` is for the model: English, with no value from the data."""

    def __init__(self, message: str, advice: str) -> None:
        super().__init__(message)
        self.advice = advice


def declared_types(annotation: object) -> tuple[ResultType, ...]:
    """The types that a return annotation allows. Empty when there is none, or one that says nothing known."""
    if not isinstance(annotation, str):
        return ()
    text = annotation.strip("'\" ")
    if wrapped := re.fullmatch(r"(?:\w+\.)?(Optional|Union)\[(.*)\]", text):
        text = wrapped[2] + ("|None" if wrapped[1] == "Optional" else "")
    while (outer := re.sub(r"\[[^\[\]]*\]", "", text)) != text:
        text = outer
    names = [part.strip("'\" ").rpartition(".")[2] for part in re.split(r"[|,]", text)]
    return tuple(_MEANINGS[name] for name in names) if set(names) <= set(_MEANINGS) else ()


def settle(
    result: Any, declared: Collection[str], allowed: Collection[str], *, may_be_none: bool
) -> tuple[Any, ResultType]:
    """The result in plain form, and its type. Raises `WrongResult`."""
    wanted = allowed or declared
    if result is None and not may_be_none:
        result = _open_figure()
        if result is None:
            raise WrongResult(
                tr("The code returned nothing and wrote no file."), "execute returned None. Return the result."
            )
    if isinstance(result, pd.Series) and not isinstance(result, gpd.GeoSeries) and "DataFrame" not in wanted:
        result = result.to_dict() if "dict" in wanted else result.tolist() if "list" in wanted else result
    result = plain(result)
    # A list of layers is several results of the type that was declared.
    parts = parts_of(result)
    if declared and not _fits(result, declared) and not (parts and all(_fits(part, declared) for part in parts)):
        raise _mismatch(result, declared)
    if allowed and not _fits(result, allowed):
        raise _mismatch(result, allowed)
    if type(result) in (int, float) and wanted and type_of(result) not in wanted:
        result = float(result) if "float" in wanted else int(result)
    return result, type_of(result)


def plain(value: Any) -> Any:
    """The same thing made of result types only: no numpy scalar, Series, Axes, tuple or date."""
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if isinstance(value, (np.datetime64, np.timedelta64)):
        return plain(pd.Series([value]).iloc[0])
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return float(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (str, PurePath, datetime.timedelta, pd.Period, pd.Interval)):
        return str(value)
    if isinstance(value, gpd.GeoSeries):
        return gpd.GeoDataFrame(geometry=value.rename("geometry"))
    if isinstance(value, pd.Series):
        return value.to_frame("value" if value.name is None else value.name)
    if isinstance(value, pd.DataFrame):
        return _layer_or_table(value)
    if (drawing := _drawing(value)) is not None:
        return drawing
    return _plain_collection(value)


def type_of(value: Any) -> ResultType:
    """Of a plain value."""
    for kind in type(value).__mro__:
        if meaning := _MEANINGS.get("None" if value is None else kind.__name__):
            return meaning
    raise _no_result_type(value)


def parts_of(value: Any) -> list[Any]:
    """The items of a list or dict that holds layers, tables or drawings, at any depth; otherwise nothing."""
    items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    simple = (type(None), bool, int, float, str)
    rich = (parts_of(item) if isinstance(item, (list, dict)) else not isinstance(item, simple) for item in items)
    return items if any(rich) else []


def _plain_collection(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key if type(key) is str else str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return plain(value[()])
    if isinstance(value, (set, frozenset)):
        return sorted(map(plain, value), key=str)
    if isinstance(value, (Collection, Iterator)) and not isinstance(value, (bytes, bytearray)):
        items = list(map(plain, value))
        # `fig, ax` and an array of axes are one figure.
        if items and type_of(items[0]) == "Figure" and all(item is items[0] for item in items):
            return items[0]
        return items
    if hasattr(value, "to_epsg"):
        return str(value.to_string())
    raise _no_result_type(value)


def _layer_or_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A merge can leave geometries in a plain frame, and a choice of columns can leave a layer without any."""
    shapes = [name for name, kind in frame.dtypes.items() if isinstance(kind, gpd.array.GeometryDtype)]
    if not shapes:
        return frame if type(frame) is pd.DataFrame else pd.DataFrame(frame)
    if isinstance(frame, gpd.GeoDataFrame) and frame.active_geometry_name in shapes:
        return frame
    return gpd.GeoDataFrame(pd.DataFrame(frame), geometry="geometry" if "geometry" in shapes else shapes[0])


def _drawing(value: Any) -> Any:
    if "folium" in sys.modules and isinstance(value, sys.modules["folium"].Map):
        return value
    if "matplotlib.artist" in sys.modules and isinstance(value, sys.modules["matplotlib.artist"].Artist):
        return value.figure.figure  # the second step leaves a subfigure
    return _open_figure() if value is sys.modules.get("matplotlib.pyplot") else None


def _open_figure() -> Any:
    """Code that ends in `plt.show()` means its figure."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.gcf() if pyplot and pyplot.get_fignums() else None


def _fits(value: Any, types: Collection[str]) -> bool:
    kind = type_of(value)
    return (
        kind in types
        or (kind == "int" and "float" in types)
        or (kind == "float" and "int" in types and value.is_integer())
        or (kind == "GeoDataFrame" and "DataFrame" in types)
    )


def _mismatch(value: Any, types: Collection[str]) -> WrongResult:
    got, wanted = type_of(value), " | ".join(types)
    return WrongResult(
        tr("The code returned {got}, but the result must be {wanted}.", got=got, wanted=wanted),
        f"execute returned {got}, but it must return {wanted}.",
    )


def _no_result_type(value: Any) -> WrongResult:
    got = type(value).__name__
    return WrongResult(
        tr("The code returned {got}, which cannot be shown or stored.", got=got),
        f"execute returned {got}. Return one of: {', '.join(_SPELLINGS)}. Put a geometry in a GeoDataFrame with a CRS.",
    )
