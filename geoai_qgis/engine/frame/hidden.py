"""Which of a frame's fields are hidden, and which of a result's, under whatever name the code gave them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import pandas as pd

from geoai_qgis.engine.context.privacy import is_hidden

#: In a frame's `attrs`, which pandas also hands to the plain frames made from it: a spatial join passes through one.
_KEY = "geoai_hidden_fields"


def hidden_in(objects: Iterable[object]) -> tuple[str, ...]:
    """The hidden fields of those that are frames or columns."""
    frames = [each for each in objects if isinstance(each, pd.DataFrame | pd.Series)]
    return tuple(dict.fromkeys(name for frame in frames for name in frame.attrs.get(_KEY, ())))


def hide(frame: pd.DataFrame, names: Iterable[str]) -> None:
    """Add to the frame's hidden fields."""
    if hidden := list(dict.fromkeys((*hidden_in([frame]), *names))):
        frame.attrs = {**frame.attrs, _KEY: hidden}


def hidden_in_result(result: pd.DataFrame, inputs: Sequence[pd.DataFrame], hidden: Collection[str]) -> list[str]:
    if not hidden:
        return []
    secrets = [column for frame in inputs for name, column in frame.items() if is_hidden(str(name), hidden)]
    known = {name for frame in inputs for name in frame.columns}
    return [
        str(name)
        for name, column in result.items()
        if is_hidden(str(name), hidden) or (name not in known and any(_repeats(column, each) for each in secrets))
    ]


def _repeats(column: pd.Series, secret: pd.Series) -> bool:
    """Small counts and flags are among a field's values by chance, so few numbers must match them all."""
    with suppress(TypeError):  # lists cannot be counted
        values = column.dropna().drop_duplicates()
        if len(values) and values.isin(secret).all():
            telling = not pd.api.types.is_numeric_dtype(values) or values.abs().max() > 100 or (values % 1).any()
            return bool(telling or len(values) == secret.nunique())
    return False
