"""Keys and searches that match too little or too much, and rows lost to null keys."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import geopandas as gpd
import pandas as pd
from pandas.api.types import is_bool_dtype, is_list_like, is_numeric_dtype, is_string_dtype
from pandas.core.strings.accessor import StringMethods

from geoai_qgis.protocol.text import tr, trn
from geoai_qgis.worker.guards.merges import KeyPair, watch_merges
from geoai_qgis.worker.guards.patches import Patches, Site
from geoai_qgis.worker.guards.scene import Scene

_MOST_KEYS = 5000
_PART_WANTED = re.compile(r"\b(contain|includ|start|begin|like|names?\b|enth|contien|commen|empie)", re.I)


class Keys:
    def __init__(self, scene: Scene, patches: Patches) -> None:
        self._scene = scene
        watch_merges(patches, self._merged)
        for name in ("__eq__", "__ne__"):
            patches.after(pd.Series, name, self._compared)
        for name in ("__lt__", "__le__", "__gt__", "__ge__", "min", "max"):
            patches.after(pd.Series, name, partial(self._ordered, name))
        patches.after(pd.Series, "isin", self._looked_up)
        patches.after(StringMethods, "contains", self._searched)
        for name in ("contains", "startswith", "match"):
            patches.after(StringMethods, name, self._found_inside_words)
        patches.before(pd.Series, "map", self._mapped)
        patches.before(gpd.GeoDataFrame, "dissolve", self._dissolved)
        patches.before(pd.DataFrame, "groupby", self._grouped)
        patches.after(pd.Series, "value_counts", self._tallied)

    def _merged(self, site: Site, _: Any, __: Any, keys: list[KeyPair]) -> None:
        for ours, theirs in keys:
            self._match(site, ours, theirs)
            if self._has_better_key(ours, theirs) or self._has_better_key(theirs, ours):
                message = tr("Few keys match in this join, though another field would match.")
                advice = "these two fields hold different things, so few rows match. Join on fields that share values."
                self._scene.log.doubt("wrong_key", site, message, advice)

    def _has_better_key(self, key: pd.Index, other: pd.Index) -> bool:
        """Does an input match hardly any of the `other` keys by this field, and most of them by another?"""
        wanted = pd.Series(other.dropna().unique()[:_MOST_KEYS])
        if len(wanted) < 5 or is_numeric_dtype(wanted):  # any run of small numbers matches another
            return False
        for frame in (frame for frame in self._scene.frames.values() if key.name in frame):
            fields = [name for name in frame if is_string_dtype(frame[name])]
            if key.name in fields and max(wanted.isin(key).mean(), wanted.isin(frame[key.name]).mean()) < 0.25:
                return any(wanted.isin(frame[name]).mean() > 0.75 for name in fields)
        return False

    def _compared(self, site: Site, _: Any, series: pd.Series, other: Any) -> None:
        if not is_list_like(other):
            self._match(site, series, [other])

    def _ordered(self, method: str, site: Site, result: Any, series: pd.Series, *args: Any, **_: Any) -> None:
        """As text, "10" is less than "5"."""
        if not is_string_dtype(series.dtype) or not all(isinstance(each, str) for each in args):
            return
        numbers = pd.to_numeric(series, errors="coerce")
        limits = pd.to_numeric(pd.Series(args, dtype=object), errors="coerce")
        if not 0 < numbers.count() == series.count() or limits.hasnans:
            return
        expected = getattr(numbers, method)(*limits)
        if (result != expected).any() if args else float(result) != expected:
            message = tr("Numbers are compared as text, where 10 comes before 5.")
            advice = "this field holds numbers as text, which is ordered by letter. Convert it with pandas.to_numeric."
            self._scene.log.doubt("key_types", site, message, advice)

    def _looked_up(self, site: Site, _: Any, series: pd.Series, values: Any) -> None:
        self._match(site, series, values if isinstance(values, pd.Series | pd.Index) else list(values))

    def _mapped(self, site: Site, series: pd.Series, *args: Any, **kwargs: Any) -> None:
        table = (*args, *kwargs.values())[0]
        if isinstance(table, Mapping | pd.Series):
            self._match(site, series, list(table) if isinstance(table, Mapping) else table.index)

    def _searched(self, site: Site, found: Any, texts: Any, *args: Any, **options: Any) -> None:
        if len(args) == 1 and not found.any() and texts.contains(*args, **options | {"case": False}).any():
            self._misspelt(site)

    def _found_inside_words(self, site: Site, found: Any, texts: Any, pat: Any, *_: Any, **__: Any) -> None:
        """A search for a whole value that also finds longer ones: "NORTH" in "NORTHEAST", "Ward 1" in "Ward 10"."""
        word = re.compile(rf"(?<!\w){re.escape(str(pat))}(s|es)?(?!\w)", re.I)
        if not word.search(self._scene.request) or _PART_WANTED.search(self._scene.request):
            return
        matches = set(texts._data[found.fillna(False).astype(bool)].dropna().unique()[:_MOST_KEYS])
        unasked = [
            text for text in matches if not word.search(text) and text.lower() not in self._scene.request.lower()
        ]
        if unasked and str(pat).casefold() in _folded(matches):
            message = tr("The search for “{words}” also finds “{other}”.", words=pat, other=min(unasked))
            advice = "this text is a whole value, and the search also finds it inside longer words. Compare with ==."
            self._scene.log.doubt("loose_match", site, message, advice)

    def _match(self, site: Site, ours: Any, theirs: Any) -> None:
        sides = [pd.Series(side) for side in (ours, theirs)]
        self._match_as_numbers(site, sides)
        if all(is_string_dtype(side.dtype) for side in sides):
            first, second = ({key for key in side.unique()[:_MOST_KEYS] if isinstance(key, str)} for side in sides)
            # Code that lists several spellings has found the data's own if one of them matches.
            if (_folded(first) & _folded(second)) - _folded(first & second):
                self._misspelt(site)

    def _misspelt(self, site: Site) -> None:
        message = tr("Text fails to match only because of its case or the spaces around it.")
        advice = (
            "the data spells this text in another case, or with spaces around it. Compare both sides after "
            ".str.strip().str.lower(), or pass case=False."
        )
        self._scene.log.doubt("spelling", site, message, advice)

    def _match_as_numbers(self, site: Site, sides: list[pd.Series]) -> None:
        """Would more keys match if both sides were read as numbers? So 7, "7", "7.0" and "007" are all caught."""
        if all(map(is_numeric_dtype, sides)) or not all(map(_may_hold_numbers, sides)):
            return
        first, second = (pd.Series(side.dropna().unique()[:_MOST_KEYS], dtype=object) for side in sides)
        first_numbers, second_numbers = (pd.to_numeric(side, errors="coerce") for side in (first, second))
        matched = first.isin(second)
        # "1.1" and "1.10" can be two codes: a key that has its exact match is not another's lost one.
        unclaimed = second_numbers[~second.isin(first)].dropna()
        if (first_numbers.isin(unclaimed) & ~matched).any():
            message = tr(
                "Keys fail to match because one side is text and the other a number, or is written differently."
            )
            advice = (
                "keys that are equal as numbers do not match, since one side is text (perhaps with leading zeros or "
                "a decimal point). Convert both sides with pandas.to_numeric, or compare text with text."
            )
            self._scene.log.doubt("key_types", site, message, advice)

    def _dissolved(self, site: Site, frame: Any, by: Any = None, *_: Any, dropna: bool = True, **__: Any) -> None:
        names = _columns(frame, by)
        if dropna and (lost := int(frame[names].isna().any(axis=1).sum())):
            message = trn(
                "The dissolve drops {count} feature with no {field}.",
                "The dissolve drops {count} features with no {field}.",
                lost,
                field=", ".join(names),
            )
            advice = (
                "dissolve drops the rows whose key is null. Pass dropna=False, or filter them out first if asked to."
            )
            self._scene.log.doubt("null_keys", site, message, advice)

    def _tallied(self, site: Site, _: Any, values: pd.Series, *__: Any, dropna: bool = True, **___: Any) -> None:
        self._grouped(site, values.to_frame(), values.name, dropna=dropna)

    def _grouped(self, site: Site, frame: Any, by: Any = None, *_: Any, dropna: bool = True, **__: Any) -> None:
        """Only a note, and only for blanks in the data: a join leaves nulls that are meant to drop out."""
        for name in _columns(frame, by) if dropna and "dissolve" not in self._scene.source.words else ():
            blank = any(name in each and each[name].hasnans for each in self._scene.frames.values())
            if blank and (lost := int(frame[name].isna().sum())):
                message = trn(
                    "{count} row with no {field} is in no group.",
                    "{count} rows with no {field} are in no group.",
                    lost,
                    field=name,
                )
                self._scene.log.note("null_keys", message)


def _columns(frame: pd.DataFrame, by: Any) -> list[str]:
    return [name for name in (by if isinstance(by, list) else [by]) if isinstance(name, str) and name in frame]


def _folded(texts: set[str]) -> set[str]:
    return {text.strip().casefold() for text in texts} - {""}


def _may_hold_numbers(keys: pd.Series) -> bool:
    if is_bool_dtype(keys) or is_numeric_dtype(keys):
        return not is_bool_dtype(keys)
    return any(isinstance(key, str | int | float) and str(key)[-1:].isdigit() for key in keys.iloc[:200])
