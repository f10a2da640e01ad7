"""Small layers for tests of operations, and running plans on them."""

import geopandas as gpd
import shapely

from geoai_qgis.engine.layers import from_frames
from geoai_qgis.engine.plans import compile_plan, load_catalogue, read_plan
from geoai_qgis.operations.account import recording
from geoai_qgis.protocol.host import Host

UTM, EAST, NORTH = "EPSG:32633", 500_000, 5_000_000


def site(*wkt, **fields):
    """Geometries given in metres from a spot in a UTM zone."""
    shapes = gpd.GeoSeries.from_wkt(list(wkt), crs=UTM).translate(EAST, NORTH)
    return gpd.GeoDataFrame(fields, geometry=shapes)


def box(*bounds):
    return shapely.box(*bounds).wkt


def lonlat(*wkt, **fields):
    return gpd.GeoDataFrame(fields, geometry=gpd.GeoSeries.from_wkt(list(wkt), crs=4326))


def noticed(operation, *args, **keywords):
    """The result, and the findings by code."""
    with recording() as account:
        result = operation(*args, **keywords)
    return result, {finding.code: finding for finding in account.findings}


def doubts(findings):
    return [code for code, finding in findings.items() if finding.severity == "doubt"]


def profiles_of(frames):
    return [layer.profile(Host()) for layer in from_frames([(name, frame, "") for name, frame in frames.items()])]


def step(op, layer, name="", **args):
    return {"op": op, "layer": layer, **args, "name": name}


def where(field, test, value=None):
    return [{"field": field, "test": test, "value": value}]


def compiled(profiles, *steps):
    return compile_plan(read_plan(list(steps)), profiles, load_catalogue())


def run(program, frames, **constants):
    """The result of a compiled plan, and its account."""
    namespace = {}
    exec(program.code, namespace)
    with recording() as account:
        return namespace["execute"](*(frames[item.layer] for item in program.inputs), **constants), account
