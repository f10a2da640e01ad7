"""The Boise flood walk-through: its requests, model-written replies to them, and the known answers."""

from dataclasses import dataclass

#: The files in the shared data's `boise` folder, by the name that the requests and replies use.
FILES = {
    "flood": "boiseFlood200yr_v4.shp",
    "roads": "primaryHighways.gpkg",
    "facilities": "schoolsHospitalsPoliceFire.gpkg",
}
BOUNDS = (-116.5164, 43.6624, -116.2989, 43.6948)
AMENITIES = {"school", "fire_station", "hospital"}
FACILITIES, FLOODED = 26, 2


@dataclass(frozen=True)
class Turn:
    request: str
    code: str
    follows: bool = False  # it continues the conversation; every other turn starts a new one

    @property
    def reply(self):
        return f"```python\n{self.code.strip()}\n```"


FLOOD_BOUNDS = Turn(
    "What are the bounds of the flood?",
    """
def execute(flood) -> list:
    return flood.total_bounds.tolist()
""",
)

UNIQUE_AMENITIES = Turn(
    "List the unique amenities of the facilities",
    """
def execute(facilities) -> list:
    return sorted(facilities["amenity"].dropna().unique())
""",
)

FLOOD_PLOT = Turn(
    "Plot the flood",
    """
import matplotlib.pyplot as plt


def execute(flood) -> plt.Figure:
    figure, axes = plt.subplots()
    flood.plot(ax=axes, color="steelblue")
    axes.set_title("Flood area")
    return figure
""",
)

ROAD_MAP = Turn(
    "Make a web map of the roads",
    """
import folium


def execute(roads) -> folium.Map:
    lines = roads[["name", "geometry"]].to_crs(4326)
    west, south, east, north = lines.total_bounds
    web_map = folium.Map()
    folium.GeoJson(lines).add_to(web_map)
    web_map.fit_bounds([[south, west], [north, east]])
    return web_map
""",
)

_LEGEND = """
import html

import folium
from matplotlib import colormaps, colors


def execute(roads) -> folium.Map:
    lines = roads[["name", "geometry"]].to_crs(4326).fillna({"name": "Unnamed"})
    names = sorted(lines["name"].unique())
    colour = {name: colors.to_hex(colormaps["tab20"](place % 20)) for place, name in enumerate(names)}
    west, south, east, north = lines.total_bounds
    web_map = folium.Map()
    folium.GeoJson(lines, style_function=lambda road: {"color": colour[road["properties"]["name"]]}).add_to(web_map)
    rows = "".join(f'<div style="color:{colour[name]}">{html.escape(name)}</div>' for name in names)
    style = "position:fixed;bottom:20px;left:20px;z-index:999;background:white;SCROLL"
    web_map.get_root().html.add_child(folium.Element(f'<div id="legend" style="{style}">{rows}</div>'))
    web_map.fit_bounds([[south, west], [north, east]])
    return web_map
"""
ROAD_LEGEND = Turn("Add a legend by name", _LEGEND.replace("SCROLL", ""), follows=True)
SCROLLING_LEGEND = Turn(
    "Make the legend scrollable", _LEGEND.replace("SCROLL", "max-height:200px;overflow-y:auto"), follows=True
)

FACILITIES_FIGURE = Turn(
    "Plot the facilities",
    """
from matplotlib.figure import Figure


def execute(facilities) -> Figure:
    return facilities.plot(column="amenity", legend=True).figure
""",
)

FLOODED_COLUMN = Turn(
    "Add a Flooded column to the facilities, true where they meet the flood",
    """
import geopandas as gpd


def execute(facilities, flood) -> gpd.GeoDataFrame:
    joined = gpd.sjoin(facilities, flood[["geometry"]].to_crs(facilities.crs), predicate="intersects")
    marked_facilities = facilities.assign(Flooded=facilities.index.isin(joined.index))
    return marked_facilities
""",
)

EXPORT_FLOODED = Turn(
    "Export the flooded ones to Out/floodedSchools.gpkg",
    """
from pathlib import Path

import geopandas as gpd


def execute(facilities, flood) -> None:
    joined = gpd.sjoin(facilities, flood[["geometry"]].to_crs(facilities.crs), predicate="intersects")
    marked = facilities.assign(Flooded=facilities.index.isin(joined.index))
    Path("Out").mkdir(exist_ok=True)
    marked[marked["Flooded"]].to_file("Out/floodedSchools.gpkg")
""",
    follows=True,
)

WHOLE_MAP = Turn(
    "Make one web map of the facilities, the roads and the flood, and save it as map.html",
    """
import folium


def execute(facilities, roads, flood) -> folium.Map:
    web_map = folium.Map()
    layers = {"Flood": (flood, "blue"), "Roads": (roads, "grey"), "Facilities": (facilities, "red")}
    for name, (layer, colour) in layers.items():
        shapes = layer[["geometry"]].to_crs(4326)
        folium.GeoJson(shapes, name=name, style_function=lambda _, colour=colour: {"color": colour}).add_to(web_map)
    folium.LayerControl().add_to(web_map)
    west, south, east, north = roads.to_crs(4326).total_bounds
    web_map.fit_bounds([[south, west], [north, east]])
    web_map.save("map.html")
    return web_map
""",
)

TURNS = (
    FLOOD_BOUNDS,
    UNIQUE_AMENITIES,
    FLOOD_PLOT,
    ROAD_MAP,
    ROAD_LEGEND,
    SCROLLING_LEGEND,
    FACILITIES_FIGURE,
    FLOODED_COLUMN,
    EXPORT_FLOODED,
    WHOLE_MAP,
)
