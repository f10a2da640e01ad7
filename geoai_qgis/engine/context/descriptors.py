"""How a layer is put into words for a model."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from typing import Any

from geoai_qgis.engine.layers.profile import FieldProfile, Profile

MOST_VALUE_CHARACTERS = 120
MOST_NOTE_CHARACTERS = 1500

_SYNTHETIC: dict[str, tuple[Any, Any]] = {
    "text": ("abc", "xyz"),
    "integer": (1, 2),
    "decimal": (0.5, 1.5),
    "boolean": (True, False),
    "date": ("2000-01-01", "2000-01-02"),
    "time": ("00:00:01", "00:00:02"),
    "datetime": ("2000-01-01T00:00:01", "2000-01-02T00:00:02"),
    "other": (None, None),
}


class ADescriptor(ABC):
    """Subclass this, and pass an instance to `configure(descriptor=...)`, to decide what a model reads of a layer."""

    @abstractmethod
    def describe(self, profile: Profile) -> str:
        """The text for one layer. `profile` holds only what the privacy level allows."""


class PublicDescriptor(ADescriptor):
    """The default: everything that the privacy level allows, one line a field."""

    def describe(self, profile: Profile) -> str:
        lines = [headline(profile)]
        if profile.description:
            lines.append(f"  description: {_quote(profile.description, MOST_NOTE_CHARACTERS)}")
        if profile.extent:
            lines.append(f"  extent: {', '.join(f'{edge:.7g}' for edge in profile.extent)}")
        if profile.sampled:
            lines.append("  (statistics and values are from a sample)")
        lines += [f"  - {_field(field)}" for field in profile.fields]
        if profile.rows:
            rows = [[row.get(field.name) for field in profile.fields] for row in profile.rows]
            lines += [f"  real row: {_row(row)}" for row in rows]
        elif profile.fields:
            rows = [[_SYNTHETIC[field.holds or field.type][n] for field in profile.fields] for n in (0, 1)]
            lines += [f"  synthetic row: {_row(_as_stored(row, profile))}" for row in rows]
        return "\n".join(lines)


def headline(profile: Profile) -> str:
    """A layer in one line, without its fields."""
    title = f" {_quote(profile.title)}" if profile.title != profile.name else ""
    parts = ["table" if profile.geometry == "none" else f"{profile.geometry} layer"]
    if profile.count >= 0:
        parts.append(f"{profile.count} rows")
    if profile.geometry != "none":
        parts.append(f"CRS {profile.crs} in {profile.crs_unit or 'unknown units'}" if profile.crs else "no CRS")
    if profile.selection_of:
        parts.append(f"the selected features of {profile.selection_of}")
    return f"{profile.name}{title}: {', '.join(parts)}"


def _field(field: FieldProfile) -> str:
    parts = [f"text holding {field.holds} values" if field.holds else field.type]
    parts += [_quote(note, MOST_NOTE_CHARACTERS // 5) for note in (field.alias, field.comment) if note]
    if field.unique:
        parts.append("unique")
    if field.nulls:
        parts.append("has nulls")
    if isinstance(field.minimum, int | float) and field.minimum >= 0:
        parts.append("non-negative")
    statistics = {"min": field.minimum, "max": field.maximum, "mean": field.mean, "variance": field.variance}
    parts += [f"{name} {_quote(value)}" for name, value in statistics.items() if value is not None]
    if field.values:
        complete = len(field.values) >= (field.distinct or 0)
        parts.append(f"{'values' if complete else f'{field.distinct} values, among them'} {_row(field.values)}")
    elif field.distinct and field.type == "text" and not field.unique:
        parts.append(f"{field.distinct} values")
    return f"{_quote(field.name)}: {', '.join(parts)}"


def _as_stored(row: list[Any], profile: Profile) -> list[Any]:
    return [str(value) if field.holds else value for value, field in zip(row, profile.fields, strict=True)]


def _row(values: Any) -> str:
    return f"[{', '.join(_quote(value) for value in values)}]"


def _quote(value: Any, most: int = MOST_VALUE_CHARACTERS) -> str:
    """As JSON, so that no quote or line break in the data can pass for part of the prompt."""
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, str) and len(value) > most:
        value = value[:most] + "…"
    return json.dumps(value, ensure_ascii=False, default=str)
