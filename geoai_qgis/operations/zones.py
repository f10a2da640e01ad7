"""Operations that count and sum up what lies in each polygon."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import shapely

from geoai_qgis.operations.account import name_of, note
from geoai_qgis.operations.columns import floats, with_field
from geoai_qgis.operations.definition import INTO, NUMERIC, OTHER, OTHER_POLYGONS, POLYGONS, Parameter, Shape, choice
from geoai_qgis.operations.geometries import dimension_of, middles_of, own_sizes, present
from geoai_qgis.operations.globe import globe_areas, on_globe
from geoai_qgis.operations.pairs import SLIVER, common_parts, marked, meeting, shares
from geoai_qgis.operations.partial import check_whole_counts
from geoai_qgis.operations.planes import comparable, in_plane, plane_between
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, plus
from geoai_qgis.operations.statistics import STATISTICS, measured_values, statistic_field, statistic_name
from geoai_qgis.protocol.text import mark, tr, trn

RULE = Parameter("rule", "choice", required=False, choices=("centre", "overlap"))
AMOUNT = Parameter("field", "field", of="other", types=NUMERIC)


def members(zones: np.ndarray, parts: np.ndarray, rule: str | None, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each zone and each part that belongs to it. The rule is reported."""
    dimension = dimension_of(parts)
    if dimension == 0:
        zone, part = meeting(zones, parts)
    elif (rule or ("centre" if dimension == 2 else "overlap")) == "centre":
        zone, part = meeting(zones, middles_of(parts))
        note("rule", tr("Each feature of {layer} belongs to the polygon that holds its interior point.", layer=name))
    else:
        zone, part = meeting(zones, parts)
        dimensions = shapely.get_dimensions(parts)[part]
        smaller = np.minimum(own_sizes(parts)[part], shapely.area(zones)[zone] ** (dimensions / 2))
        real = (own_sizes(common_parts(parts, zones, part, zone), dimensions) > SLIVER * smaller) | (dimensions == 0)
        zone, part = zone[real], part[real]
        note("rule", tr("Each feature of {layer} belongs to every polygon that it enters, slivers aside.", layer=name))
    if outside := int((present(parts) & ~marked(len(parts), part)).sum()):
        note(
            "outside",
            trn(
                "{count} feature of {layer} is in none of the polygons.",
                "{count} features of {layer} are in none of the polygons.",
                outside,
                layer=name,
            ),
        )
    if shared := int((np.bincount(part) > 1).sum()):
        note(
            "shared",
            trn(
                "{count} feature of {layer} counts in more than one polygon.",
                "{count} features of {layer} count in more than one polygon.",
                shared,
                layer=name,
            ),
        )
    return zone, part


@operation(
    POLYGONS, OTHER, RULE, INTO,
    summary="Add count: how many features of other are in each polygon. Polygons count by centre, lines by overlap.",
    says=mark("Count {other} in each of {layer}[, {rule}]"),
    example="How many street lights does each block have?",
    gives=lambda shapes, args: plus(shapes["layer"], (args.get("into") or "count", "integer")),
    shades=lambda args: args.get("into") or "count",
)  # fmt: skip
def count_in(
    layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, rule: str | None = None, into: str | None = None
) -> gpd.GeoDataFrame:
    zone, _ = members(*comparable(layer, other), rule, name_of(other))
    return with_field(layer, into or "count", np.bincount(zone, minlength=len(layer)))


def _summarize_in_gives(shapes: Shapes, args: Args) -> Shape:
    name, kind = statistic_field(shapes["other"], {**args, "statistic": args.get("statistic") or "sum"})
    return plus(shapes["layer"], (args.get("into") or name, kind))


@operation(
    POLYGONS, OTHER, AMOUNT, choice("statistic", *STATISTICS[1:], "count"), RULE, INTO,
    summary="Add <statistic>_<field> over the features of other in each polygon.",
    says=mark("Take the {statistic} of {field} over {other} in each of {layer}[, {rule}]"),
    example="The mean sale price in each postcode area",
    gives=_summarize_in_gives,
    shades=lambda args: args.get("into") or statistic_name(args["statistic"], args["field"]),
)  # fmt: skip
def summarize_in(
    layer: gpd.GeoDataFrame,
    other: gpd.GeoDataFrame,
    field: str,
    statistic: str = "sum",
    rule: str | None = None,
    into: str | None = None,
) -> gpd.GeoDataFrame:
    zones, parts = comparable(layer, other)
    zone, part = members(zones, parts, rule, name_of(other))
    counted, place = np.unique(part, return_inverse=True)
    values = measured_values(other, statistic, field, counted).iloc[place]
    if statistic == "sum" and dimension_of(parts) > 0:
        check_whole_counts(floats(values), shares(parts, zones, part, zone))
    results = values.groupby(zone).agg(statistic)
    filler = 0 if statistic in ("sum", "count") else np.nan
    results = results.reindex(range(len(layer)), fill_value=filler)
    return with_field(layer, into or statistic_name(statistic, field), results.array)


@operation(
    POLYGONS, OTHER_POLYGONS, AMOUNT, INTO,
    summary="Add sum_<field>, sharing out the value of each polygon of other by area. For totals such as population.",
    says=mark("Share out {field} of {other} among {layer} by area"),
    example="Estimate the population of each catchment from the census tracts",
    gives=lambda shapes, args: plus(shapes["layer"], (args.get("into") or f"sum_{args['field']}", "decimal")),
    shades=lambda args: args.get("into") or f"sum_{args['field']}",
)  # fmt: skip
def area_weighted_sum(
    layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, field: str, into: str | None = None
) -> gpd.GeoDataFrame:
    plane = plane_between(layer, other)
    zones, parts = (in_plane(frame, plane, valid=True) if plane else on_globe(frame) for frame in (layer, other))
    area = shapely.area if plane else globe_areas
    part, zone = meeting(parts, zones)
    common = area(common_parts(parts, zones, part, zone))
    share = common / area(parts)[part]
    # A sliver is small for the polygon and for the zone: a small zone within a large polygon is none.
    real = (share > SLIVER / 10) | (common > SLIVER / 10 * area(zones)[zone])
    part, zone, share = part[real], zone[real], share[real]
    counted, place = np.unique(part, return_inverse=True)
    values = np.nan_to_num(floats(measured_values(other, "sum", field, counted)))[place]
    note(
        "rule",
        tr("Each value of {field} is taken as spread evenly over its polygon. Slivers are ignored.", field=field),
    )
    return with_field(
        layer, into or f"sum_{field}", np.bincount(zone, values * share, minlength=len(layer)).astype(float)
    )
