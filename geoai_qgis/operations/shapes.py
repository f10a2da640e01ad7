"""Building blocks for an operation's `gives`, and the naming of fields that `gives` and the code share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from geoai_qgis.operations.definition import Gives, Shape
from geoai_qgis.protocol.layers import FieldType, Geometry

Shapes = Mapping[str, Shape]
Args = Mapping[str, Any]


def fresh_names(wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Number the names that are taken, as QGIS does: `name_2`. A GeoPackage ignores case, so this does too."""
    used = {str(name).lower() for name in taken} | {"geometry"}
    names = []
    for name in wanted:
        fresh, number = name, 1
        while str(fresh).lower() in used:
            number += 1
            fresh = f"{name}_{number}"
        used.add(str(fresh).lower())
        names.append(fresh)
    return names


def unchanged(shapes: Shapes, args: Args) -> Shape:
    return shapes["layer"]


def becomes(geometry: Geometry) -> Gives:
    return lambda shapes, args: replace(shapes["layer"], kind="layer", geometry=geometry)


def plus(shape: Shape, *fields: tuple[str, FieldType]) -> Shape:
    """`shape` with more fields, renamed where their names are taken."""
    names = fresh_names([name for name, _ in fields], dict(shape.fields))
    return replace(shape, fields=(*shape.fields, *zip(names, [kind for _, kind in fields], strict=True)))


def setting(shape: Shape, field: str, kind: FieldType) -> Shape:
    """`shape` with `field` as its last, in place of any of that name."""
    kept = [item for item in shape.fields if item[0].lower() != field.lower()]
    return replace(shape, fields=(*kept, (field, kind)))


def both_fields(shapes: Shapes, args: Args) -> Shape:
    return plus(shapes["layer"], *shapes["other"].fields)
