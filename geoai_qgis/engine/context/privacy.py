"""What each privacy level lets a model know about a layer."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.protocol.settings import Privacy

#: A field with no more values than this has categories, provided that they repeat.
MOST_CATEGORIES = 20
SAMPLE_ROWS = 3

_LOCATION = re.compile(
    r"""
      \b[a-z][\w+.-]{1,20}://\S+                                  # a URL
    | \b(?:dbname|host|hostaddr|user|password|passwd|pwd|uid|server|service|authcfg|sslmode|dsn)
      =(?:'[^']*'|"[^"]*"|\S+)                                    # part of a connection string
    | (?P<quote>['"])(?:[a-z]:[\\/]|\\\\|~?/\w)[^'"\n]*(?P=quote) # a quoted path
    | (?:\b[a-z]:[\\/]|\\\\\w|(?<![\w/.<])(?:~|\.\.?)?/[\w.-]+[^/\n,;]{0,40}/)
      (?:[^\\/\n,;]{1,60}[\\/])*[^\s,;]*                          # a bare path, whose folders may hold spaces
    """,
    re.IGNORECASE | re.VERBOSE,
)


def without_locations(text: str) -> str:
    """`text` with no file path, address or connection string."""
    return text and _LOCATION.sub("[location]", text)


def is_hidden(field: str, names: Collection[str]) -> bool:
    """Whether `field` is one of `names`, in any case, also under the suffix that a join gives it."""
    spellings = {field.casefold(), re.sub(r"_(x|y|left|right|\d)$", "", field).casefold()}
    return any(name.casefold() in spellings for name in names)


def visible(profile: Profile, level: Privacy, named: Collection[tuple[str, str, Any]] = ()) -> Profile:
    """The part of `profile` that may be sent. `named` lists the (layer, field, value) that the user's words name."""
    fields = [field for field in profile.fields if not field.hidden]
    shown = Profile(
        name=profile.name,
        title=without_locations(profile.title),
        geometry=profile.geometry,
        count=-1,
        fields=tuple(_declared(field) for field in fields),
        crs=crs_name(profile.crs),
        crs_unit=profile.crs_unit,
        description=without_locations(profile.description),
        selection_of=profile.selection_of,
    )
    if level == "schema":
        return shown
    rows = profile.rows[:SAMPLE_ROWS] if level == "sample" else ()
    return replace(
        shown,
        count=profile.count,
        extent=profile.extent,
        sampled=profile.sampled,
        fields=tuple(
            _summarised(field, profile, [value for *where, value in named if where == [profile.name, field.name]])
            for field in fields
        ),
        rows=tuple({field.name: _cell(row.get(field.name)) for field in fields} for row in rows),
    )


def _declared(field: FieldProfile) -> FieldProfile:
    return FieldProfile(
        field.name, field.type, without_locations(field.alias), without_locations(field.comment), holds=field.holds
    )


def _summarised(field: FieldProfile, profile: Profile, named: list[Any]) -> FieldProfile:
    values = (*named, *(field.values if _has_categories(field, profile) else ()))
    return replace(
        _declared(field),
        nulls=field.nulls,
        distinct=field.distinct,
        unique=field.unique,
        minimum=field.minimum,
        maximum=field.maximum,
        mean=field.mean,
        variance=field.variance,
        values=tuple(dict.fromkeys(value for value in values if _cell(value) == value)),
    )


def _has_categories(field: FieldProfile, profile: Profile) -> bool:
    """A short table's names and addresses are few as well, but they identify its rows rather than group them."""
    distinct = field.distinct or len(field.values)
    filled = profile.count - (field.nulls or 0)
    return distinct <= MOST_CATEGORIES and not field.unique and (profile.count < 0 or distinct <= 0.8 * filled)


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        value = str(value)
    return without_locations(value) if isinstance(value, str) else value


def crs_name(crs: str) -> str:
    """A custom CRS's definition says where the data lies, and may name a grid file."""
    return crs if re.fullmatch(r"(\w+:[\w.+]+)?", crs) else "custom"
