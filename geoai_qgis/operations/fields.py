"""Operations that add, rename and drop fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import geopandas as gpd
import pandas as pd
import shapely

from geoai_qgis.operations.columns import column, with_field_set
from geoai_qgis.operations.definition import ROWS, Parameter, Shape
from geoai_qgis.operations.evaluation import evaluate_expression, expression_type
from geoai_qgis.operations.globe import globe_areas, globe_lengths, on_globe
from geoai_qgis.operations.grammar import Node, fields_in, parse_expression
from geoai_qgis.operations.planes import in_plane, plane_for
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, setting
from geoai_qgis.operations.units import AREAS, LENGTHS
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import mark, tr


def measure_name(unit: str) -> str:
    return f"area_{unit}" if unit in AREAS else f"length_{unit}"


def _measure_gives(shapes: Shapes, args: Args) -> Shape:
    if args["unit"] in AREAS and shapes["layer"].geometry == "line":
        raise GeoAIError(tr("Lines have no area. Measure them in a unit of length."))
    return setting(shapes["layer"], measure_name(args["unit"]), "decimal")


@operation(
    Parameter("layer", "layer", geometry=("line", "polygon", "mixed")),
    Parameter("unit", "unit", choices=(*AREAS, *LENGTHS)),
    summary="Add area_<unit> for a unit of area, or length_<unit> (of polygons, the perimeter) for a unit of length.",
    says=mark("Measure {layer} in {unit}"),
    example="How many acres is each field?",
    gives=_measure_gives,
)  # fmt: skip
def measure(layer: gpd.GeoDataFrame, unit: str) -> gpd.GeoDataFrame:
    plane = plane_for(layer)
    if unit in AREAS:
        sizes = shapely.area(in_plane(layer, plane)) * plane.unit**2 if plane else globe_areas(on_globe(layer))
    else:
        sizes = shapely.length(in_plane(layer, plane)) * plane.unit if plane else globe_lengths(on_globe(layer))
    return with_field_set(layer, measure_name(unit), sizes / (AREAS | LENGTHS)[unit])


def _is_density(node: Node) -> bool:
    divisors = fields_in(node.operands[1]) if node.kind == "call" and node.value == "/" else []
    return any(name.startswith("area_") for name in divisors) or any(map(_is_density, node.operands))


def _calculate_gives(shapes: Shapes, args: Args) -> Shape:
    kind = expression_type(parse_expression(args["expression"]), dict(shapes["layer"].fields))
    return setting(shapes["layer"], args["field"], kind)


@operation(
    ROWS, Parameter("field", "text"), Parameter("expression", "expression"),
    summary="Add a field from an expression over other fields. For area or length, measure first.",
    says=mark("Calculate {field} = {expression} in {layer}"),
    example="Work out the price per bedroom",
    gives=_calculate_gives,
    shades=lambda args: args["field"] if _is_density(parse_expression(args["expression"])) else "",
)  # fmt: skip
def calculate(layer: pd.DataFrame, field: str, expression: str) -> pd.DataFrame:
    return with_field_set(layer, field, evaluate_expression(parse_expression(expression), layer).array)


def _rename_gives(shapes: Shapes, args: Args) -> Shape:
    fields = shapes["layer"].fields
    if args["to"].lower() in {"geometry", *(name.lower() for name, _ in fields if name != args["field"])}:
        raise GeoAIError(tr("There is a field {field} already. Choose another name.", field=args["to"]))
    return replace(shapes["layer"], fields=tuple((args["to"] if n == args["field"] else n, kind) for n, kind in fields))


@operation(
    ROWS, Parameter("field", "field"), Parameter("to", "text"),
    summary="Give a field another name.",
    says=mark("Rename {field} to {to} in {layer}"),
    example="Call the DESCR column description",
    gives=_rename_gives,
)  # fmt: skip
def rename_field(layer: pd.DataFrame, field: str, to: str) -> pd.DataFrame:
    old = column(layer, field).name
    if to != old and to in layer.columns:
        raise GeoAIError(tr("There is a field {field} already. Choose another name.", field=to))
    return layer.rename(columns={old: to})


def _drop_gives(shapes: Shapes, args: Args) -> Shape:
    return replace(shapes["layer"], fields=tuple(f for f in shapes["layer"].fields if f[0] not in args["fields"]))


@operation(
    ROWS, Parameter("fields", "fields"),
    summary="Remove fields.",
    says=mark("Drop {fields} from {layer}"),
    example="Take out the phone and email columns",
    gives=_drop_gives,
)  # fmt: skip
def drop_fields(layer: pd.DataFrame, fields: Sequence[str]) -> pd.DataFrame:
    return layer.drop(columns=[column(layer, field).name for field in fields])
