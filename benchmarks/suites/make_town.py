"""Write the suites on the sample town, which ship with the product. The requests are model-written.

    python benchmarks/suites/make_town.py FOLDER

FOLDER holds the town's files, as `geoai_qgis.engine.sample.write_town` writes them.
"""

import sys
from pathlib import Path

from answers import (
    ACRE,
    FOOT,
    HECTARE,
    MILE,
    YARD,
    area,
    beyond,
    column,
    counts,
    distances,
    length,
    meeting,
    near,
    read_layers,
    rows,
    rows_at,
    value,
    write_suite,
    zone,
)  # fmt: skip

SHIPPED = Path(__file__).resolve().parents[2] / "geoai_qgis" / "engine" / "evaluation" / "suites"
NAMES = ("districts", "flood_zones", "parks", "buildings", "rivers", "roads", "bus_stops", "schools")

town = Path(sys.argv[1])
layers = read_layers([*(town / f"{name}.gpkg" for name in NAMES), town / "district_census.csv"])
districts, flood, parks, buildings, rivers, roads, stops, schools, census = layers.values()
peopled = districts.merge(census.astype({"residents": int, "households": int}), on="district_id")
homes = buildings[buildings.use == "Residential"]
shops = buildings[buildings.use == "Commercial"]
arterials = roads[roads.category == "Arterial"]
high_risk = flood[flood.risk == "High"]
suburbs = districts[districts.character == "Suburban"]
sports = parks[parks.kind == "Sports"]
creek = rivers[rivers.river == "Mill Creek"]


def district(name):
    return districts[districts.district == name]


def route(name):
    return stops[stops.route == name]


CASES = [
    ("Can you draw 250m catchments around the bus stops?", "buffer", area(zone(stops, 250))),
    ("mark out a strip 120 feet either side of the rivers", "buffer", area(zone(rivers, 120 * FOOT))),
    ("I'm after the buildings that have 4 floors or more", "filter", rows(buildings[buildings.floors >= 4])),
    ("every road except the local ones", "filter", rows(roads[roads.category != "Local"])),
    ("bus stops no further than 0.2 km from a park", "near", rows_at(lambda d: near(stops, parks, d), 200)),
    ("Which buildings overlap a flood zone?", "by_location", rows(meeting(buildings, flood))),
    ("lump the districts together by character", "dissolve", {"rows": [4, 4]} | area(zone(districts))),
    ("swap each building footprint for a dot in its middle", "centroids", rows(buildings) | {"geometry": "Point"}),
    ("bus stop totals for each district", "count_in", column(counts(districts, stops))),
    ("How big is each park, in acres?", "measure", column(parks.area / ACRE)),
    ("what's the average assessed value of the buildings", "summarize", value(buildings.assessed_value.mean())),
    ("Tag every school with its distance to the closest bus stop, in yards", "nearest",
     column(distances(schools, stops) / YARD)),
    ("noise corridor of 80 metres along the arterial roads", "filter buffer", area(zone(arterials, 80))),
    ("Crop the roads to Old Town", "filter clip", length(roads.clip(district("Old Town")))),
    ("are there commercial buildings closer than 150 m to a bus stop? show them", "filter near",
     rows_at(lambda d: near(shops, stops, d), 150)),
    ("Which bus stops are in the suburban districts?", "filter by_location", rows(meeting(stops, suburbs))),
    ("subtract the high risk flood zone from the districts", "filter erase", area(zone(districts) - zone(high_risk))),
    ("How many pupils go to the private schools, all told?", "filter summarize",
     value(schools[schools.operator == "Private"].pupils.sum())),
    ("one single polygon covering everything up to 350 m from a park", "buffer dissolve",
     {"rows": [1, 1]} | area(zone(parks, 350))),
    ("For each district, the number of bus stops with over 200 boardings", "filter count_in",
     column(counts(districts, stops[stops.boardings > 200]))),
    ("buildings at least a mile away from Mill Creek", "filter near",
     rows_at(lambda d: beyond(buildings, creek, d), MILE)),
    ("attach the census figures to the districts, then give me those with under 1,800 households", "join filter",
     rows(peopled[peopled.households < 1800])),
    ("the three schools with the most pupils, with a 600 m ring around each", "top buffer",
     area(zone(schools.nlargest(3, "pupils"), 600))),
    ("Do any districts cover more than 120 ha?", "measure filter", rows(districts[districts.area > 120 * HECTARE])),
    ("Pick residential buildings built before 1950 within 100 yards of a river and export them to a new layer",
     "filter near copy", rows_at(lambda d: near(homes[homes.year_built < 1950], rivers, d), 100 * YARD)),
    ("residential buildings within 300m of a Red route bus stop", "filter filter near",
     rows_at(lambda d: near(homes, route("Red"), d), 300)),
    ("We want buildings that have a school within 400 m, and no river within 250 m. Duplicate them as a layer.",
     "near near copy", rows_at(lambda d: beyond(near(buildings, schools, d), rivers, 250), 400)),
    ("show the land in the historic districts that has no bus stop within 300 metres", "filter buffer erase",
     area(zone(districts[districts.character == "Historic"]) - zone(stops, 300))),
    ("Widen the collector roads by 60 m, fuse the result, and keep only what falls in the high risk flood zone",
     "filter buffer dissolve filter clip", area(zone(roads[roads.category == "Collector"], 60) & zone(high_risk))),
    ("which districts have fewer than two elementary schools", "filter count_in filter",
     rows(districts[counts(districts, schools[schools.level == "Elementary"]) < 2])),
    ("Blue route stops in Northgate, buffered 500 ft", "filter filter by_location buffer",
     area(zone(meeting(route("Blue"), district("Northgate")), 500 * FOOT))),
    ("What length of road, in km, would be under water in the high risk flood zone?", "filter clip measure summarize",
     value(roads.clip(high_risk).length.sum() / 1000)),
    ("Link district_census to the districts, calculate residents per hectare, and list the ones under 40",
     "join measure calculate filter", rows(peopled[peopled.residents / (peopled.area / HECTARE) < 40])),
    ("add up the boardings at Gold route stops that lie within half a kilometre of a school", "filter near summarize",
     value(near(route("Gold"), schools, 500).boardings.sum())),
    ("From the midpoint of each sports park go out 450 m. Which bus stops does that take in?",
     "filter centroids buffer by_location", rows_at(lambda d: near(stops, sports.centroid, d), 450)),
    ("overlap between a 200 m zone around parks and a 200 m zone around bus stops", "buffer buffer intersect",
     area(zone(parks, 200) & zone(stops, 200))),
]  # fmt: skip

FOLLOW_UPS = [
    (["Put 100 m around the parks", "try 500 feet"], "buffer", area(zone(parks, 500 * FOOT))),
    (["bus stops within 400 m of a river", "great, give each of them a 50 m radius"], "near buffer",
     area(zone(near(stops, rivers, 400), 50))),
    (["Which buildings are within 120 m of a park?", "narrow it down to residential"], "filter near",
     rows_at(lambda d: near(homes, parks, d), 120)),
    (["How many schools has each district got?", "same thing for bus stops"], "count_in",
     column(counts(districts, stops))),
    (["Get me the Green route bus stops", "no wait, Red"], "filter", rows(route("Red"))),
    (["Find the sports parks", "What do they add up to in hectares?"], "filter measure summarize",
     value(sports.area.sum() / HECTARE)),
    (["200 m buffer on the rivers", "join it up into one piece", "now cut away anything outside Eastbrook"],
     "buffer dissolve filter clip", area(zone(rivers, 200) & zone(district("Eastbrook")))),
    (["buildings within 250 m of a bus stop", "what about all the others?"], "near",
     rows_at(lambda d: beyond(buildings, stops, d), 250)),
    (["Schools with more than 400 pupils", "Give me the length of every road in km"], "measure",
     column(roads.length / 1000)),
    (["Count bus stops by district", "which of these have at least five?"], "count_in filter",
     rows(districts[counts(districts, stops) >= 5])),
]  # fmt: skip

SHORT = (1, 3, 9, 14, 15, 18, 26, 30, 32)
write_suite(SHIPPED / "town.json", {"name": "town", "sample_town": True}, "T", CASES, SHORT)
write_suite(SHIPPED / "town_followups.json", {"name": "town_followups", "sample_town": True}, "U", FOLLOW_UPS)
