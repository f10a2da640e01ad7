"""What the suites' scripts share: measures of a reference result, and the writing of a suite's file.

The reference results are plain GeoPandas in a local equidistant CRS. Nothing is imported from the product.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import geopandas as gpd
import pandas as pd

FOOT, YARD, MILE = 0.3048, 0.9144, 1609.344
ACRE, HECTARE = 4046.8564224, 1e4


def read_layers(paths):
    """The files by their stems, in one azimuthal equidistant CRS centred on the first that has a geometry."""
    frames = {Path(path).stem: gpd.read_file(path) for path in paths}
    layers = {name: frame for name, frame in frames.items() if isinstance(frame, gpd.GeoDataFrame)}
    west, south, east, north = next(iter(layers.values())).to_crs(4326).total_bounds
    local = f"+proj=aeqd +lon_0={(west + east) / 2} +lat_0={(south + north) / 2} +datum=WGS84"
    for name, layer in layers.items():
        frames[name] = layer.to_crs(local)
        frames[name].geometry = frames[name].make_valid()
    return frames


def zone(layer, metres=0):
    return (layer.buffer(metres, 32) if metres else layer).union_all()


def distances(layer, other):
    return layer.distance(other.union_all())


def near(layer, other, metres):
    return layer[distances(layer, other) <= metres]


def beyond(layer, other, metres):
    return layer[distances(layer, other) > metres]


def meeting(layer, other):
    return layer[layer.intersects(other.union_all())]


def clear(measured: pd.Series, limit: float) -> pd.Series:
    """These measurements, none of which may lie within 1 % of the limit."""
    assert not measured.between(limit * 0.99, limit * 1.01).any(), f"a feature lies within 1 % of {limit}"
    return measured


def sums(polygons: gpd.GeoDataFrame, points: gpd.GeoDataFrame, field: str) -> pd.Series:
    return polygons.geometry.apply(lambda polygon: points.loc[points.intersects(polygon), field].sum())


def counts(polygons, points):
    return polygons.geometry.apply(lambda polygon: int(points.intersects(polygon).sum()))


def rows(*selections):
    """Between the smallest and the largest of these selections."""
    sizes = [len(selection) for selection in selections]
    assert min(sizes), "an empty answer would be met by too many wrong ones"
    return {"rows": [min(sizes), max(sizes)]}


def rows_at(select, metres):
    """A feature within 0.5 % of the limit may fall on either side of it."""
    return rows(select(metres * 0.995), select(metres * 1.005))


def area(shape):
    assert shape.area
    return {"area_m2": round(shape.area)}


def length(layer):
    assert layer.length.sum()
    return {"length_m": round(layer.length.sum())}


def column(values):
    return rows(values) | {"column_sum": round(float(values.sum()), 3)}


def value(number):
    return {"value": round(float(number), 3)}


def save_files(folder: Path, files: Mapping[str, pd.DataFrame]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in files.items():
        (folder / name).unlink(missing_ok=True)
        if name.endswith(".csv"):
            frame.to_csv(folder / name, index=False)
        else:
            frame.to_file(folder / name)
    return [folder / name for name in files]


def write_suite(path, head, prefix, cases, short=()):
    """`cases` are (a request or a list of them, the steps in one string, the accepted readings...)."""
    lines = []
    for number, (requests, steps, *accept) in enumerate(cases, 1):
        prompt, *then = [requests] if isinstance(requests, str) else requests
        case = {"id": f"{prefix}{number:02}", "prompt": prompt}
        case |= {"then": then} if then else {}
        case |= {"steps": steps.split(), "accept": accept}
        case |= {"short": True} if number in short else {}
        lines.append("  " + json.dumps(case))
    opening = json.dumps({"version": 1, **head}, indent=1).removesuffix("\n}")
    Path(path).write_text(opening + ',\n "cases": [\n' + ",\n".join(lines) + "\n ]\n}\n", encoding="utf-8")
