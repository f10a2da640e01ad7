"""The keys of a pandas merge or join, however its arguments name them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.api.types import is_hashable

from geoai_qgis.worker.guards.patches import Patches, Site

KeyPair = tuple[pd.Index, pd.Index]


def watch_merges(patches: Patches, observer: Callable[[Site, Any, Any, list[KeyPair]], None]) -> None:
    """Call `observer(site, result, left, keys)` after each merge on keys."""

    def merged(
        site: Site, result: Any, left: Any, right: Any, how: str = "inner", on: Any = None, *_: Any, **options: Any
    ) -> None:
        if how == "cross":
            return
        left, right = (side.to_frame() if isinstance(side, pd.Series) else side for side in (left, right))
        on = list(left.columns.intersection(right.columns)) if on is None else on
        ours = _keys(left, None if options.get("left_index") else options.get("left_on", on))
        theirs = _keys(right, None if options.get("right_index") else options.get("right_on", on))
        observer(site, result, left, list(zip(ours, theirs, strict=True)))

    def joined(site: Site, result: Any, left: Any, other: Any, on: Any = None, how: str = "left", **_: Any) -> None:
        if isinstance(other, pd.Series | pd.DataFrame):
            merged(site, result, left, other, how, left_on=on, right_index=True)

    patches.after(pd, "merge", merged)
    patches.after(pd.DataFrame, "merge", merged)
    patches.after(pd.DataFrame, "join", joined)


def _keys(frame: pd.DataFrame, names: Any) -> list[pd.Index]:
    """Columns, index levels or arrays; the whole index for None."""
    if names is None:
        return [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    return [_key(frame, name) for name in (names if isinstance(names, list | tuple) else [names])]


def _key(frame: pd.DataFrame, name: Any) -> pd.Index:
    if not is_hashable(name):
        return pd.Index(name)
    return pd.Index(frame[name]) if name in frame else frame.index.get_level_values(name)
