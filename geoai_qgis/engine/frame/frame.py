"""A GeoDataFrame that takes requests in plain words."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from types import ModuleType
from typing import Any

import geopandas as gpd
import pandas as pd

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.privacy import is_hidden
from geoai_qgis.engine.frame.configuration import BadArgument
from geoai_qgis.engine.frame.hidden import hidden_in, hide
from geoai_qgis.engine.frame.result import Result, inject_code, show_history
from geoai_qgis.engine.frame.session import Session, UnclearRequest
from geoai_qgis.engine.frame.values import type_names
from geoai_qgis.engine.loop.cache_key import cache_tag
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.text import tr


@dataclass(frozen=True, eq=False)
class _State:
    """Unchanging, so that a slice or a copy can share it and then go its own way."""

    description: str | None = None
    layer_name: str | None = None
    session: Session = Session()  # noqa: RUF009 (it is frozen)


def _keeping_state(method: Callable[..., Any]) -> Callable[..., Any]:
    """GeoPandas drops the class or its metadata in some methods, and in all of them the other frame's hidden fields."""

    @functools.wraps(method)
    def keeping(self: GeoDataFrameAI, *args: Any, **options: Any) -> Any:
        result = method(self, *args, **options)
        if not isinstance(result, gpd.GeoDataFrame):
            return result
        result = type(self)(result)
        result._geoai = self._state
        hide(result, hidden_in([self, *args, *options.values()]))
        return result

    return keeping


def _renaming(method: Callable[..., Any]) -> Callable[..., Any]:
    """A hidden field stays hidden under its new name."""

    @functools.wraps(method)
    def renaming(self: GeoDataFrameAI, *args: Any, **options: Any) -> Any:
        before = self.columns
        result = method(self, *args, **options)
        renamed = self if result is None else result
        if self.hidden_fields and isinstance(renamed, pd.DataFrame) and renamed.columns is not before:
            pairs = zip(before, renamed.columns, strict=True)
            hide(renamed, [str(new) for old, new in pairs if is_hidden(str(old), self.hidden_fields)])
        return result

    return renaming


class GeoDataFrameAI(gpd.GeoDataFrame):
    """A GeoDataFrame with `chat` and `improve`.

    `description` tells the model what the data is. `name` is what requests and code call this frame; without one it
    is `df_1`, `df_2` and so on, by its place in the request. `hidden_fields` are kept from the model altogether.
    """

    _metadata = [*gpd.GeoDataFrame._metadata, "_geoai"]  # noqa: RUF012 (pandas reads a list here)
    _geoai: _State | None = None  # pandas sets None after a merge with a plain frame

    def __init__(
        self,
        data: Any = None,
        description: str | None = None,
        *args: Any,
        name: str | None = None,
        hidden_fields: Iterable[str] = (),
        **options: Any,
    ) -> None:
        # pandas passes an index in the place of the description.
        if not isinstance(description, str) and (description is not None or args):
            description, args = None, (description, *args)
        if isinstance(data, str | PathLike):
            raise BadArgument(tr("GeoDataFrameAI takes a frame. Open a file with read_file()."))
        data = data._as_frame() if isinstance(data, Result) else data
        if isinstance(data, gpd.GeoDataFrame) and data.active_geometry_name in data.columns:
            options.setdefault("geometry", data.active_geometry_name)
        super().__init__(data, *args, **options)
        source = data._state if isinstance(data, GeoDataFrameAI) else _State()
        hidden = _names(hidden_fields)
        if missing := [field for field in hidden if field not in (*self.columns, *self.index.names)]:
            raise BadArgument(tr("There is no field {field} to hide. Check its spelling.", field=missing[0]))
        self._geoai = _State(description or source.description, str(name) if name else source.layer_name)
        hide(self, (*hidden_in([data]), *hidden))

    def __finalize__(self, other: Any, method: str | None = None, **options: Any) -> Any:
        """In a join or a concatenation, pandas keeps `attrs` only if all the frames have the same."""
        result = super().__finalize__(other, method, **options)
        if method in ("merge", "concat"):
            hide(result, hidden_in(other.input_objs))
        return result

    dissolve = _keeping_state(gpd.GeoDataFrame.dissolve)
    overlay = _keeping_state(gpd.GeoDataFrame.overlay)
    merge = _keeping_state(gpd.GeoDataFrame.merge)
    sjoin = _keeping_state(gpd.GeoDataFrame.sjoin)
    sjoin_nearest = _keeping_state(gpd.GeoDataFrame.sjoin_nearest)
    rename = _renaming(gpd.GeoDataFrame.rename)
    set_axis = _renaming(gpd.GeoDataFrame.set_axis)
    add_prefix = _renaming(gpd.GeoDataFrame.add_prefix)
    add_suffix = _renaming(gpd.GeoDataFrame.add_suffix)
    _set_axis = _renaming(gpd.GeoDataFrame._set_axis)  # `frame.columns = ...` ends here

    @property
    def description(self) -> str | None:
        return self._state.description

    @description.setter
    def description(self, text: str | None) -> None:
        self._geoai = replace(self._state, description=text)

    @property
    def layer_name(self) -> str | None:
        return self._state.layer_name

    @property
    def hidden_fields(self) -> tuple[str, ...]:
        return hidden_in([self])

    @property
    def history(self) -> tuple[Answer, ...]:
        return self._state.session.history

    @property
    def code(self) -> str | None:
        """The current code. A column of this name is `frame["code"]`."""
        last = self._state.session.last
        return last.program.code if last and last.program else None

    def chat(self, request: str, *frames: Any, return_type: Any = None, provided_libraries: Any = None) -> Result:
        """Start a conversation about this frame and `frames`, and run the answer.

        `return_type` is a type or several; without it the model picks. `provided_libraries` names what the code may
        import besides GeoPandas and pandas, in place of the default list.
        """
        return self._ask(Session(), request, frames, return_type, provided_libraries)

    def improve(self, request: str, *frames: Any, return_type: Any = None, provided_libraries: Any = None) -> Result:
        """Continue the conversation. Whatever is not given again is kept."""
        return self._ask(self._state.session, request, frames, return_type, provided_libraries)

    def execute(self) -> Any:
        """Run the current code on the frames as they are now, and return the value. No model is called."""
        return self._state.session.run(self)

    def inspect(self) -> str:
        """Print the conversation, and return that text."""
        return show_history(self._state.session)

    def inject(self, name: str, path: str | PathLike[str] = "ai.py") -> None:
        """Write the current code into `path` as the function `name`, and print how to call it."""
        inject_code(self._state.session, name, path)

    def reset_cache(self, chat_wise: bool = True) -> None:
        """Forget the cached answers of the current conversation, or else of every conversation on this frame."""
        for entry in self._state.session.cache_entries:
            cache.forget(entry.key)
        if not chat_wise:
            cache.forget_tagged(cache_tag(Session().layers(self)[0].profile(Host())))

    @property
    def _state(self) -> _State:
        return self._geoai or _State()

    @classmethod
    def _of(cls, data: pd.DataFrame) -> GeoDataFrameAI:
        return data if isinstance(data, GeoDataFrameAI) else cls(data)

    def _ask(self, session: Session, request: str, frames: Sequence[Any], return_type: Any, libraries: Any) -> Result:
        if not isinstance(request, str):
            raise BadArgument(tr("The request comes first, as text; other frames follow it."))
        if frames:
            session = replace(session, linked=tuple(map(_frame_in, frames)))
        if return_type is not None:
            session = replace(session, result_types=type_names(return_type))
        if libraries is not None:
            session = replace(session, libraries=_names(libraries))
        session, answer, value = session.ask(self, request)
        self._geoai = replace(self._state, session=session)
        if answer.status == "unclear":
            raise UnclearRequest(answer.message)
        return Result(self, session, answer, value)


def _frame_in(data: Any) -> pd.DataFrame:
    data = data._as_frame() if isinstance(data, Result) else data
    if not isinstance(data, pd.DataFrame):
        raise BadArgument(tr("Only frames and results can follow the request, not a {kind}.", kind=type(data).__name__))
    return data


def _names(names: Any) -> tuple[str, ...]:
    """From a name, a module, or several of either."""
    several = [names] if isinstance(names, str | ModuleType) else names
    return tuple(each.__name__ if isinstance(each, ModuleType) else each for each in several)
