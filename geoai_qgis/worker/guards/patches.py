"""Seeing the calls that the watched code makes into its libraries, and no others."""

from __future__ import annotations

import functools
import logging
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from types import CodeType, FrameType
from typing import Any

#: Modules that only hand a call on, as `apply` does. A call from anywhere else, the operations included, is its own.
_RELAYS = (
    "pandas.core.", "pandas.util.", "numpy.", "shapely.decorators",
    "geopandas.base", "geopandas.geodataframe", "geopandas.geoseries",
)  # fmt: skip

Observer = Callable[..., object]


@dataclass(frozen=True)
class Site:
    """A place in the watched code."""

    code: CodeType
    instruction: int
    line: int

    def end(self) -> tuple[int | None, int | None]:
        """The line and column at which the expression that makes the call ends."""
        _, line, _, column = next(islice(self.code.co_positions(), self.instruction // 2, None))
        return line, column


class Patches(ExitStack):
    """Wraps library functions until it is closed."""

    def __init__(self, filename: str) -> None:
        super().__init__()
        self._filename = filename
        self._calls: Counter[tuple[int, int, int]] = Counter()
        self._observers: dict[tuple[Any, str], list[Observer]] = {}

    def before(self, owner: Any, name: str, observer: Observer) -> None:
        """Call `observer(site, *arguments)` first. What the function calls in turn still counts as the code's doing."""
        function = getattr(owner, name)

        def relaying(*args: Any, **kwargs: Any) -> Any:
            if site := self._site(function, sys._getframe(1)):
                observe(observer, site, *args, **kwargs)
            return function(*args, **kwargs)

        self._replace(owner, name, functools.wraps(function)(relaying))

    def after(self, owner: Any, name: str, observer: Observer) -> None:
        """Call `observer(site, result, *arguments)` afterwards. What the function calls in turn is its own affair."""
        observers = self._observers.setdefault((owner, name), [])
        observers.append(observer)
        if len(observers) > 1:
            return
        original = getattr(owner, name)
        function: Any = original.fget if isinstance(original, property) else original

        @functools.wraps(function)
        def enclosing(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            if site := self._site(function, sys._getframe(1)):
                for each in observers:
                    observe(each, site, result, *args, **kwargs)
            return result

        self._replace(owner, name, original.getter(enclosing) if isinstance(original, property) else enclosing)

    def _replace(self, owner: Any, name: str, replacement: Any) -> None:
        if name in vars(owner):
            self.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.callback(delattr, owner, name)
        setattr(owner, name, replacement)

    def _site(self, function: object, frame: FrameType | None) -> Site | None:
        while frame is not None and frame.f_code.co_filename != self._filename:
            module = frame.f_globals.get("__name__", "")
            if not (module.startswith(_RELAYS) or (module == __name__ and frame.f_code.co_name == "relaying")):
                return None
            frame = frame.f_back
        if frame is None:
            return None
        # Only the 1st, 2nd, 4th, 8th... call from one place is looked at, so that a loop over rows stays cheap.
        key = (id(function), id(frame.f_code), frame.f_lasti)
        self._calls[key] = calls = self._calls[key] + 1
        return None if calls & (calls - 1) else Site(frame.f_code, frame.f_lasti, frame.f_lineno)


def observe(observer: Observer, /, *args: Any, **kwargs: Any) -> None:
    """Code may pass its libraries anything. An observer that cannot make sense of it must not break the run."""
    try:
        observer(*args, **kwargs)
    except Exception:
        logging.getLogger(__name__).warning("A guard could not judge a call.", exc_info=True)
