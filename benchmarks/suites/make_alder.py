"""Alder's two held-out suites, written to the folder given: all content is invented and model-written."""

import sys
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
from alder_layers import write_layers
from answers import (
    ACRE,
    FOOT,
    HECTARE,
    MILE,
    area,
    clear,
    column,
    counts,
    distances,
    length,
    read_layers,
    rows,
    sums,
    value,
    write_suite,
    zone,
)

Case = tuple[Any, ...]
POINTS = {"geometry": "Point"}


def where(layer: gpd.GeoDataFrame, condition: str) -> gpd.GeoDataFrame:
    return layer.query(condition, engine="python")


def within(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, metres: float) -> gpd.GeoDataFrame:
    return layer[clear(distances(layer, other), metres) <= metres]


def farther(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, metres: float) -> gpd.GeoDataFrame:
    return layer[clear(distances(layer, other), metres) > metres]


def touching(layer: gpd.GeoDataFrame, polygons: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The features that meet the polygons, which half a metre either way must not change."""
    shape = zone(polygons)
    met = layer.intersects(shape.buffer(0.5))
    assert met.equals(layer.intersects(shape.buffer(-0.5))), "a feature lies on a boundary"
    return layer[met]


def tally(polygons: gpd.GeoDataFrame, points: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The polygons with `n`, the number of points in each."""
    assert points.distance(polygons.boundary.union_all()).min() > 0.1, "a point lies on a boundary"
    return polygons.assign(n=counts(polygons, points))


def centres(layer: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    return layer.set_geometry(layer.centroid)


def how_many(layer: gpd.GeoDataFrame) -> tuple[dict[str, Any], ...]:
    """The number, or the features themselves."""
    return value(len(layer)), rows(layer)


def ordinary(frames: dict[str, gpd.GeoDataFrame]) -> list[Case]:
    hoods, wards, parks, roads, stops, permits, census = frames.values()
    people = hoods.merge(census, on="NBHD_ID")
    return [
        ("Put a 350 m buffer on every transit stop", "buffer", area(zone(stops, 350))),
        (
            "List the building permits with a construction value of more than $750,000",
            "filter",
            rows(where(permits, "CONST_VALUE > 750000")),
        ),
        ("just the parks that have an outdoor rink please", "filter", rows(where(parks, "OUTDOOR_RINK == 'Y'"))),
        ("Select permits issued during 2023", "filter", rows(where(permits, "ISSUE_DATE.dt.year == 2023"))),
        ("Which transit stops are within 200 metres of a park?", "near", rows(within(stops, parks, 200))),
        ("any road segments that run through a park? show me those", "by_location", rows(touching(roads, parks))),
        (
            "Combine the neighbourhoods into one polygon per planning district",
            "dissolve",
            rows(hoods.dissolve("PLANNING_DISTRICT")) | area(zone(hoods)),
        ),
        ("Convert the parks to centroids", "centroids", rows(parks) | POINTS),
        ("how many permits does each ward have", "count_in", column(tally(wards, permits).n)),
        ("Calculate every park's area in acres", "measure", column(parks.area / ACRE)),
        (
            "For each building permit, find the closest transit stop and record the distance in metres",
            "nearest",
            column(distances(permits, stops)),
        ),
        (
            "can you hook the census profiles up to the neighbourhoods",
            "join",
            column(people.POP_2021) | area(zone(people)),
        ),
        (
            "Draw a 250 foot buffer along the arterial roads",
            "filter buffer",
            area(zone(where(roads, "ROAD_CLASS == 'Arterial'"), 250 * FOOT)),
        ),
        (
            "Cut the road centrelines down to the portions inside Ward 3",
            "filter clip",
            length(roads.clip(where(wards, "WARD_NO == 3"))),
        ),
        (
            "Find demolition permits no more than 400 m from a transit stop",
            "filter near",
            rows(within(where(permits, "WORK_TYPE == 'Demolition'"), stops, 400)),
        ),
        (
            "grab the transit stops that are in mixed use neighbourhoods",
            "filter by_location",
            rows(touching(stops, where(hoods, "OP_DESIGNATION == 'Mixed Use'"))),
        ),
        (
            "Remove from the wards everything that lies within 300 m of a road",
            "buffer erase",
            area(zone(wards).difference(zone(roads, 300))),
        ),
        (
            "Give me the number of sheltered stops per neighbourhood",
            "filter count_in",
            column(tally(hoods, where(stops, "SHELTER == 'Yes'")).n),
        ),
        (
            "need a quarter mile around the parks, all melted into a single shape",
            "buffer dissolve",
            {"rows": [1, 1]} | area(zone(parks, MILE / 4)),
        ),
        (
            "Using the census profiles, show the neighbourhoods where median household income is under $80,000",
            "join filter",
            rows(where(people, "MEDIAN_HH_INCOME < 80000")),
        ),
        (
            "Which parks cover less than 3 hectares?",
            "measure filter",
            rows(parks[clear(parks.area / HECTARE, 3) < 3]),
        ),
        (
            "whats the total construction value of the cancelled permits",
            "filter summarize",
            value(where(permits, "PERMIT_STATUS == 'Cancelled'").CONST_VALUE.sum()),
        ),
        (
            "Identify the parks that are over 1.2 km from any arterial road",
            "filter near",
            rows(farther(parks, where(roads, "ROAD_CLASS == 'Arterial'"), 1200)),
        ),
        (
            "Extract the stretches of road that fall within 150 m of a park",
            "buffer clip",
            length(roads.clip(zone(parks, 150))),
        ),
        (
            "Select new construction permits within 500 m of a stop with more than 150 weekday boardings",
            "filter filter near",
            rows(within(where(permits, "WORK_TYPE == 'New Construction'"), where(stops, "WKDY_BOARDINGS > 150"), 500)),
        ),
        (
            "Show the portions of the Central planning district that are farther than 500 m from a transit stop",
            "filter buffer erase",
            area(zone(where(hoods, "PLANNING_DISTRICT == 'Central'")).difference(zone(stops, 500))),
        ),
        (
            "which neighbourhoods have zero accessible stops in them",
            "filter count_in filter",
            rows(where(tally(hoods, where(stops, "ACCESSIBLE == 'Yes'")), "n == 0")),
        ),
        (
            "What is the total length, in kilometres, of the collector roads within Ward 5?",
            "filter filter clip measure summarize",
            value(where(roads, "ROAD_CLASS == 'Collector'").clip(where(wards, "WARD_NO == 5")).length.sum() / 1000),
        ),
        (
            "Attach the census profiles to the neighbourhoods, compute private dwellings per hectare, "
            "and select those with more than 12",
            "join measure calculate filter",
            rows(people[clear(people.PRIVATE_DWELLINGS / (people.area / HECTARE), 12) > 12]),
        ),
        (
            "ok so stops within 200 m of a park but more than 250 m from any building permit, stick em in a new layer",
            "near near copy",
            rows(farther(within(stops, parks, 200), permits, 250)),
        ),
        (
            "Make 200 m buffers around the stops in Ward 2 that have no shelter",
            "filter filter by_location buffer",
            area(zone(touching(where(stops, "SHELTER == 'No'"), where(wards, "WARD_NO == 2")), 200)),
        ),
        (
            "Which wards have 10 or more new construction permits?",
            "filter count_in filter",
            rows(where(tally(wards, where(permits, "WORK_TYPE == 'New Construction'")), "n >= 10")),
        ),
        (
            "where am i within 300 m of a transit stop and within 300 m of a park at the same time? want the area "
            "as a layer",
            "buffer buffer intersect",
            area(zone(stops, 300).intersection(zone(parks, 300))),
        ),
        (
            "Create centroids for the community parks, buffer those by 800 m, and return the transit stops that fall "
            "in the buffers",
            "filter centroids buffer by_location",
            rows(within(stops, centres(where(parks, "PARK_CLASS == 'Community Park'")), 800)),
        ),
        (
            "Buffer the road segments with an AADT above 20,000 by 400 m, dissolve the result, and keep only what "
            "lies inside residential neighbourhoods",
            "filter buffer dissolve filter clip",
            area(
                zone(where(roads, "AADT > 20000"), 400).intersection(
                    zone(where(hoods, "OP_DESIGNATION == 'Residential'"))
                )
            ),
        ),
        (
            "add up the units created for permits in the Northeast planning district, just need the one number",
            "filter by_location summarize",
            value(touching(permits, where(hoods, "PLANNING_DISTRICT == 'Northeast'")).UNITS_CREATED.sum()),
        ),
    ]


def casual(frames: dict[str, gpd.GeoDataFrame]) -> list[Case]:
    hoods, wards, parks, roads, stops, permits, census = frames.values()
    people = hoods.merge(census, on="NBHD_ID")
    return [
        (
            "hey could u throw a 120 m buffer round all the parks, its for a mailout",
            "buffer",
            area(zone(parks, 120)),
        ),
        (
            "got a resident on the phone asking which parks let dogs run off leash, pull those up?",
            "filter",
            rows(where(parks, "OFF_LEASH == 'Y'")),
        ),
        (
            "doing some data cleanup.. show me permits where nobody filled in the contractor",
            "filter",
            rows(where(permits, "CONTRACTOR.isna()")),
        ),
        (
            "which bits of road are posted at 40 or slower? vision zero folks want to know",
            "filter",
            rows(where(roads, "SPEED_LIMIT <= 40")),
        ),
        (
            "looking for parks with a bus stop 300 metres away or closer, thx",
            "near",
            rows(within(parks, stops, 300)),
        ),
        (
            "weird one but are there permits sitting inside a park? select them, probly geocoding errors",
            "by_location",
            rows(touching(permits, parks)),
        ),
        (
            "smoosh the wards together so i just get one outline of the city for my inset map",
            "dissolve",
            {"rows": [1, 1]} | area(zone(wards)),
        ),
        ("i need a dot in the middle of each neighborhood to hang labels on", "centroids", rows(hoods) | POINTS),
        (
            "councillors are bickering again lol. how many bus stops has each ward got",
            "count_in",
            column(tally(wards, stops).n),
        ),
        (
            "can the roads get a column for how long each piece is, in miles (american consultant, dont ask)",
            "measure",
            column(roads.length / MILE),
        ),
        (
            "for every bus stop how far is it to the closest park? metres is fine",
            "nearest",
            column(distances(stops, parks)),
        ),
        (
            "gimme the 15 busiest bus stops, going by weekday boardings",
            "top",
            column(stops.nlargest(15, "WKDY_BOARDINGS").WKDY_BOARDINGS),
        ),
        (
            "winter rec map time! draw half a mile around the parks with a skating rink",
            "filter buffer",
            area(zone(where(parks, "OUTDOOR_RINK == 'Y'"), MILE / 2)),
        ),
        (
            "councillor wong only cares about her own ward so trim the streets to that",
            "filter clip",
            length(roads.clip(where(wards, "COUNCILLOR == 'A. Wong'"))),
        ),
        (
            "worried about dust, which teardown permits are within 1000 ft of a park",
            "filter near",
            rows(within(where(permits, "WORK_TYPE == 'Demolition'"), parks, 1000 * FOOT)),
        ),
        (
            "im covering ward 6 while dave is away, whcih building permits are in there",
            "filter by_location",
            rows(touching(permits, where(wards, "WARD_NO == 6"))),
        ),
        (
            "take the neighbourhoods and chop out anything within 450m of a bus stop, i wanna see whats left over",
            "buffer erase",
            area(zone(hoods).difference(zone(stops, 450))),
        ),
        (
            "for the housing update can i get a count of new builds in each neighbourhood (permits, any status)",
            "filter count_in",
            column(tally(hoods, where(permits, "WORK_TYPE == 'New Construction'")).n),
        ),
        (
            "which neighbourhoods have over 1200 seniors living in them? should be in the census sheet somewhere",
            "join filter",
            rows(where(people, "POP_65_PLUS > 1200")),
        ),
        (
            "we need somewhere roomy for canada day so show me parks bigger then 20 acres",
            "measure filter",
            rows(parks[clear(parks.area / ACRE, 20) > 20]),
        ),
        (
            "quick q, all told how many weekday boardings happen at stops that dont have a shelter",
            "filter summarize",
            value(where(stops, "SHELTER == 'No'").WKDY_BOARDINGS.sum()),
        ),
        (
            "grab the neighbourhoods designated residential and blob them together by planning district pls",
            "filter dissolve",
            rows((homes := where(hoods, "OP_DESIGNATION == 'Residential'")).dissolve("PLANNING_DISTRICT"))
            | area(zone(homes)),
        ),
        (
            "bus stops that are more than 800m from any cycle track? thinking about where bike racks are pointless",
            "filter near",
            rows(farther(stops, where(roads, "BIKE_FACILITY == 'Cycle Track'"), 800)),
        ),
        (
            "finance wants the construction value added up per ward, but only the permits from 2024",
            "filter summarize_in",
            column(sums(wards, where(permits, "ISSUE_DATE.dt.year == 2024"), "CONST_VALUE")),
        ),
        (
            "ppl are getting splashed waiting for the bus. find stops with no shelter within 50 m of a road "
            "thats 60 km/h or faster",
            "filter filter near",
            rows(within(where(stops, "SHELTER == 'No'"), where(roads, "SPEED_LIMIT >= 60"), 50)),
        ),
        (
            "what parts of ward 4 are over a km from an off leash park? the dog owners have a petition going",
            "filter filter buffer erase",
            area(zone(where(wards, "WARD_NO == 4")).difference(zone(where(parks, "OFF_LEASH == 'Y'"), 1000))),
        ),
        (
            "curious which neighbourhoods havent had a single demolition permit, can u map those",
            "filter count_in filter",
            rows(where(tally(hoods, where(permits, "WORK_TYPE == 'Demolition'")), "n == 0")),
        ),
        (
            "repainting budget is due, how many km of road with painted bike lanes is there inside ward 1 altogether",
            "filter filter clip measure summarize",
            value(
                where(roads, "BIKE_FACILITY == 'Painted Lane'").clip(where(wards, "WARD_NO == 1")).length.sum() / 1000
            ),
        ),
        (
            "use the census numbers to figure out what percent of each neighbourhood is 65+ and keep the ones "
            "over 18, its for the age friendly plan",
            "join calculate filter",
            rows(people[clear(100 * people.POP_65_PLUS / people.POP_2021, 18) > 18]),
        ),
        (
            "so i want parks that are handy to transit, like within 500 m of a stop, but also nowhere near an "
            "arterial (say more than 250 m away)",
            "near filter near",
            rows(farther(within(parks, stops, 500), where(roads, "ROAD_CLASS == 'Arterial'"), 250)),
        ),
        (
            "gotta send notices out. 150 m circles around the permits in ward 7 that are worth over 200k",
            "filter filter by_location buffer",
            area(zone(touching(where(permits, "CONST_VALUE > 200000"), where(wards, "WARD_NO == 7")), 150)),
        ),
        (
            "count up the stops that arent accessible in each ward and just show me wards with 5 or more, "
            "the aoda report is due friday",
            "filter count_in filter",
            rows(where(tally(wards, where(stops, "ACCESSIBLE == 'No'")), "n >= 5")),
        ),
        (
            "map me the land thats both within 600 m of a natural area and within 200 m of a road, "
            "its a turtle crossing thing",
            "filter buffer buffer intersect",
            area(zone(where(parks, "PARK_CLASS == 'Natural Area'"), 600).intersection(zone(roads, 200))),
        ),
        (
            "how many bus stops are in the neighbourhoods where median household income is below 75k? "
            "one total is all i need",
            "join filter by_location summarize",
            *how_many(touching(stops, where(people, "MEDIAN_HH_INCOME < 75000"))),
        ),
        (
            "boss wants the 5 priciest permits out of the ones in the central planning district, sorry for the rush",
            "filter by_location top",
            column(
                touching(permits, where(hoods, "PLANNING_DISTRICT == 'Central'")).nlargest(5, "CONST_VALUE").CONST_VALUE
            ),
        ),
        (
            "last one i promise - total hectares of parkland that falls inside ward 8? only count the bits "
            "actually in the ward",
            "filter clip measure summarize",
            value(parks.clip(where(wards, "WARD_NO == 8")).area.sum() / HECTARE),
        ),
    ]


def main(folder: Path) -> None:
    paths = write_layers(folder)
    frames = read_layers(paths)
    frames[paths[-1].stem] = pd.read_csv(paths[-1])  # GDAL reads the numbers of a CSV file as text
    layers = sorted(path.name for path in paths)
    for name, prefix, cases in (("alder", "AL", ordinary(frames)), ("alder_casual", "AC", casual(frames))):
        write_suite(folder / f"{name}.json", {"name": name, "layers": layers}, prefix, cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
