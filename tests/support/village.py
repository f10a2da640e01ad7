"""Two tiny layers whose answers can be worked out by eye, and replies about them. For the engine's Python only."""

import textwrap

import geopandas as gpd
from shapely import LineString, Point

EAST, NORTH, UTM = 500_000, 5_650_000, "EPSG:32611"


def schools():
    """They lie 100, 200, 400, 800, 1,600 and 3,200 m north of the road."""
    return gpd.GeoDataFrame(
        {
            "title": ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir"],
            "level": ["Elementary", "High", "Elementary", "Elementary", "High", "Elementary"],
            "pupils": [100, 200, 300, 400, 500, 600],
        },
        geometry=[Point(EAST + 100 * n, NORTH + 100 * 2**n) for n in range(6)],
        crs=UTM,
    )


def roads():
    line = LineString([(EAST - 1000, NORTH), (EAST + 2000, NORTH)])
    return gpd.GeoDataFrame({"road": ["Main"]}, geometry=[line], crs=UTM)


def code(body, parameters="schools", returns=""):
    """A fenced reply whose `execute` has this body."""
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"```python\ndef execute({parameters}){returns and ' -> ' + returns}:\n{lines}\n```"


def near(distance="500 m", level="", relation="new"):
    """A plan for the schools near the roads."""
    where = [{"field": "level", "test": "=", "value": level}]
    steps = [{"op": "filter", "layer": "schools", "where": where, "name": "chosen"}] if level else []
    source = "chosen" if level else "schools"
    steps.append({"op": "near", "layer": source, "other": "roads", "distance": distance, "name": "near_roads"})
    return {"relation": relation, "steps": steps, "code": "", "question": ""}


COUNT = code("return len(schools)", returns="int")
