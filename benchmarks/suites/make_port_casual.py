"""Write the invented port city and two suites of casually worded requests on it.

    python benchmarks/suites/make_port_casual.py FOLDER

FOLDER receives the layers, `port_casual_1.json` and `port_casual_2.json`. The requests are model-written.
"""

import sys
from pathlib import Path

import geopandas as gpd
import pandas as pd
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
)
from port_layers import write_port

MARGINS = (0.995, 1.005)


def clearly_near(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, metres: float) -> gpd.GeoDataFrame:
    """For a selection that later steps build on: no feature may lie within 0.5 % of the limit."""
    assert len({len(near(layer, other, metres * k)) for k in MARGINS}) == 1
    return near(layer, other, metres)


def inside(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> list[gpd.GeoDataFrame]:
    """The three readings of one polygon being in another: any part of it, its centre, or all of it."""
    shape = zone(other)
    return [meeting(layer, other), layer[layer.centroid.within(shape)], layer[layer.within(shape)]]


def picked(polygons: gpd.GeoDataFrame) -> dict[str, object]:
    """A few polygons, told from as many wrong ones by their area."""
    return rows(polygons) | area(zone(polygons))


def top(layer: gpd.GeoDataFrame, scores: pd.Series, number: int) -> gpd.GeoDataFrame:
    """The features with the highest scores. There may be no tie for the last place."""
    best = scores.dropna().nlargest(number, keep="all")
    assert len(best) == number
    return layer.loc[best.index]


def hood(name: str) -> gpd.GeoDataFrame:
    return hoods[name == hoods.NBHD_NM]


folder = Path(sys.argv[1])
paths = write_port(folder)
hoods, parcels, streets, tsunami, berths, tanks, acs = read_layers(paths).values()
acs = acs.astype(dict.fromkeys(("tot_pop", "tot_hh", "hh_no_veh", "med_hh_inc"), int))
peopled = hoods.merge(acs, left_on="NBHD_CD", right_on="nbhd_code")
north, south = (hoods[name == hoods.PLAN_DIST] for name in ("North Shore", "South Shore"))
homes, shops, parks, industry, warehouses = (
    parcels[use == parcels.LU_DESC] for use in ("RES", "COM", "PARK", "IND", "WAREHOUSE")
)
vacant = parcels[parcels.VACANT_FLG == "Y"]
port_owned, city_owned = (parcels[owner == parcels.OWN_TYP] for owner in ("PORT", "CITY"))
arterials, collectors = (streets[kind == streets.FUNC_CLS] for kind in ("ARTERIAL", "COLLECTOR"))
trucking = streets[streets.TRUCK_RTE == "Y"]
unwalkable = streets[streets.SIDEWALK_YN == "N"]
high, moderate, low = (tsunami[level == tsunami.HAZ_LVL] for level in ("HIGH", "MODERATE", "LOW"))
leaking = tanks[tanks.LEAK_YN == "Y"]
active, closed, abandoned = (tanks[status == tanks.STATUS] for status in ("ACTIVE", "CLOSED", "ABANDONED"))
diesel, gasoline, waste = (tanks[substance == tanks.SUBSTANCE] for substance in ("DIESEL", "GASOLINE", "WASTE OIL"))
fishing, container, passenger, liquid = (
    berths[cargo == berths.CARGO_TYP] for cargo in ("FISHING", "CONTAINER", "PASSENGER", "LIQUID BULK")
)
priciest = top(parcels, parcels.ASSD_VAL, 10)
biggest_tanks = top(abandoned, abandoned.CAP_GAL, 5)

FIRST_ONE_STEP = [
    ("berths + 180m buffer pls", "buffer", area(zone(berths, 180))),
    (
        "We're mailing notices about the repaving. Could you map everything up to 90 feet either side of the roads?",
        "buffer",
        area(zone(streets, 90 * FOOT)),
    ),
    ("where do the fishing boats tie up", "filter", rows(fishing)),
    ("Only interested in properties built before 1930.", "filter", rows(parcels[parcels.YR_BUILT < 1930])),
    (
        "Hi! Would you mind highlighting the lots that have a storage tank 100 metres away or closer? Thanks",
        "near",
        rows_at(lambda d: near(parcels, tanks, d), 100),
    ),
    ("parcels w/ a tank on them", "by_location", rows(meeting(parcels, tanks))),
    (
        "the tsunami map is in too many pieces, I want a single polygon per hazard level",
        "dissolve",
        {"rows": [3, 3]} | area(zone(tsunami)),
    ),
    ("stick a dot in the middle of each neighbourhood", "centroids", rows(hoods) | {"geometry": "Point"}),
    ("Number of berths, broken down by neighborhood polygon", "count_in", column(counts(hoods, berths))),
    ("how long is each street segment in feet? put it in the table", "measure", column(streets.length / FOOT)),
    (
        "My boss wants to know how many km each tank is from its nearest berth",
        "nearest",
        column(distances(tanks, berths) / 1000),
    ),
    (
        "what's left of the neighborhoods once you take away the tsunami zones",
        "erase",
        area(zone(hoods) - zone(tsunami)),
    ),
]
FIRST_TWO_STEPS = [
    ("waste oil tanks need a 0.2 mile setback drawn around them", "filter buffer", area(zone(waste, 0.2 * MILE))),
    (
        "I'm making a handout for Signal Hill, so crop the roads at that neighbourhood's edge",
        "filter clip",
        length(streets.clip(zone(hood("Signal Hill")))),
    ),
    (
        "Are there tanks witin 700 m of where the container ships dock? I'd like to see them on the map",
        "filter near",
        rows_at(lambda d: near(tanks, container, d), 700),
    ),
    ("North Shore district's storage tanks", "filter by_location", rows(meeting(tanks, north))),
    (
        "Kindly provide a per-neighbourhood count of the tanks that hold petrol.",
        "filter count_in",
        column(counts(hoods, gasoline)),
    ),
    (
        "population is in the acs csv. which neighborhoods have more than 9k people living there",
        "join filter",
        picked(peopled[peopled.tot_pop > 9000]),
    ),
    (
        "tiny lots, under 2500 sq m",
        "measure filter",
        rows_at(lambda size: parcels[parcels.area < size], 2500),
    ),
    (
        "I want one big blob covering anywhere that's 250 yards or less from a tank, not lots of separate circles",
        "buffer dissolve",
        {"rows": [1, 1]} | area(zone(tanks, 250 * YARD)),
    ),
    ("total assessed value of the land the port owns?", "filter summarize", value(port_owned.ASSD_VAL.sum())),
    (
        "Of the abandoned tanks, which five hold the most?",
        "filter top",
        column(biggest_tanks.CAP_GAL),
    ),
    (
        "Inspectors only have time for the remote ones this year: diesel tanks with no berth inside of 2 km",
        "filter near",
        rows_at(lambda d: beyond(diesel, berths, d), 2000),
    ),
    ("parks as points instead of polygons please", "filter centroids", rows(parks) | {"geometry": "Point"}),
]
FIRST_MORE_STEPS = [
    (
        "A resident called worried about abandoned tanks near housing. Which residential lots have one within 200 m?",
        "filter filter near",
        rows_at(lambda d: near(homes, abandoned, d), 200),
    ),
    (
        "km of street without sidewalks inside Netloft, one number",
        "filter filter clip measure summarize",
        value(unwalkable.clip(zone(hood("Netloft"))).length.sum() / 1000),
    ),
    (
        "looking for a vacant lot thats under 400m from a park but at least 150m away from any tank, any options?",
        "filter filter near near",
        rows(*(beyond(near(vacant, parks, 400 * k), tanks, 150 / k) for k in MARGINS)),
    ),
    (
        "Shade the bits of the South Shore district that are over a quarter mile from an arterial road",
        "filter filter buffer erase",
        area(zone(south) - zone(arterials, MILE / 4)),
    ),
    (
        "In which neighbourhoods do more than 15% of households not have a car? The ACS table has the numbers",
        "join calculate filter",
        picked(peopled[peopled.hh_no_veh / peopled.tot_hh > 0.15]),
    ),
    (
        "top 3 neighborhoods by number of diesel tanks",
        "filter count_in top",
        picked(top(hoods, counts(hoods, diesel), 3)),
    ),
    (
        "ok so take the liquid bulk berths, go out 900 m, melt that together and keep just what falls in Old Customs",
        "filter buffer dissolve filter clip",
        area(zone(liquid, 900) & zone(hood("Old Customs"))),
    ),
    (
        "If a tsunami hit the moderate zone, how many gallons of capacity do the active tanks in that zone add up to?",
        "filter filter by_location summarize",
        value(meeting(active, moderate).CAP_GAL.sum()),
    ),
    (
        "warehouse lots, 3+ acres, max 500 ft from a truck route",
        "filter measure filter filter near",
        rows(*(near(warehouses[warehouses.area >= 3 * ACRE / k], trucking, 500 * FOOT * k) for k in MARGINS)),
    ),
    (
        "Could I get 120 metre circles around the leaking tanks, but only the tanks in the North Shore district?",
        "filter filter by_location buffer",
        area(zone(meeting(leaking, north), 120)),
    ),
    (
        "Where is it both within 350 m of a park and within 350 m of an industrial parcel? Draw me the overlap",
        "filter buffer filter buffer intersect",
        area(zone(parks, 350) & zone(industry, 350)),
    ),
    (
        "how many people live in the neighborhoods that have a passenger berth (sum of ACS population)",
        "join filter by_location summarize",
        value(meeting(peopled, passenger).tot_pop.sum()),
    ),
]
SECOND_ONE_STEP = [
    ("can u do a tenth of a mile around all the tanks", "buffer", area(zone(tanks, MILE / 10))),
    (
        "To be on the safe side, let's widen the tsunami zones by 150 metres all round.",
        "buffer",
        area(zone(tsunami, 150)),
    ),
    ("roads where you're allowed to do 35 mph or faster", "filter", rows(streets[streets.SPD_LIM_MPH >= 35])),
    (
        "We have a ship coming that needs water deeper than 38 feet. Which berths would do?",
        "filter",
        rows(berths[berths.DEPTH_FT > 38]),
    ),
    ("docks with a tank no more than 300 yds off", "near", rows_at(lambda d: near(berths, tanks, d), 300 * YARD)),
    (
        "Good morning, I would like to see the tanks that are clear of the tsunami zones altogether.",
        "by_location",
        rows(tanks.drop(meeting(tanks, tsunami).index)),
    ),
    ("disolve parcels on land use", "dissolve", {"rows": [5, 5]} | area(zone(parcels))),
    ("10 most valuable properties", "top", picked(priciest)),
    (
        "For the council report I need each tsunami polygon to say how many tanks are in it",
        "count_in",
        column(counts(tsunami, tanks)),
    ),
    ("how big is each neighbourhood, in hectares", "measure", column(hoods.area / HECTARE)),
    ("berth to closest road, distance in m, for all of them", "nearest", column(distances(berths, streets))),
    (
        "Use the tsunami layer like a cookie cutter on the parcels and keep what's inside",
        "clip",
        area(zone(parcels) & zone(tsunami)),
    ),
]
SECOND_TWO_STEPS = [
    (
        "Truck noise carries about 80 m. Show that as a band along the truck routes",
        "filter buffer",
        area(zone(trucking, 80)),
    ),
    (
        "just the stretches of road that are 600 ft or less from a tank, chop off the rest",
        "buffer clip",
        length(streets.clip(zone(tanks, 600 * FOOT))),
    ),
    (
        "commerical lots within half a km of the berths",
        "filter near",
        rows_at(lambda d: near(shops, berths, d), 500),
    ),
    (
        "I just moved to Pilots Rest and I'm curious what storage tanks there are in my neighborhood",
        "filter by_location",
        rows(meeting(tanks, hood("Pilots Rest"))),
    ),
    (
        "tanks put in before 1985 - how many in each nbhd?",
        "filter count_in",
        column(counts(hoods, tanks[tanks.INSTALL_YR < 1985])),
    ),
    (
        "Hook the ACS spreadsheet up to the neighbourhoods and give me the four with the highest median income",
        "join top",
        picked(top(peopled, peopled.med_hh_inc, 4)),
    ),
    ("Which are the 7 largest lots by area?", "measure top", picked(top(parcels, parcels.area, 7))),
    (
        "lump all the city-owned parcels into one feature for me",
        "filter dissolve",
        {"rows": [1, 1]} | area(zone(city_owned)),
    ),
    (
        "quick question, what's the average assessed value of a warehouse lot here",
        "filter summarize",
        value(warehouses.ASSD_VAL.mean()),
    ),
    (
        "streets minus whatever lies in the low hazard tsunami zone (cut them at the boundary)",
        "filter erase",
        length(streets.difference(zone(low))),
    ),
    (
        "Please list the properties that are more than 0.4 miles from the closest park.",
        "filter near",
        rows_at(lambda d: beyond(parcels, parks, d), 0.4 * MILE),
    ),
    (
        "tag every tank with how many feet it is to the nearest residential lot",
        "filter nearest",
        column(distances(tanks, homes) / FOOT),
    ),
]
SECOND_MORE_STEPS = [
    (
        "closed tanks <250m from a collector road",
        "filter filter near",
        rows_at(lambda d: near(closed, collectors, d), 250),
    ),
    (
        "For a grant application: how many acres of residential land fall inside the tsunami zones, in total?",
        "filter clip measure summarize",
        value((zone(homes) & zone(tsunami)).area / ACRE),
    ),
    (
        "which industrial sites are within 1 km of a fishing berth and don't have a leaking tank within 200 m",
        "filter filter near filter near",
        rows(*(beyond(near(industry, fishing, 1000 * k), leaking, 200 / k) for k in MARGINS)),
    ),
    (
        "Start with Gull Point (the neighborhood), knock out 500 ft around every active tank, and show what remains",
        "filter filter buffer erase",
        area(zone(hood("Gull Point")) - zone(active, 500 * FOOT)),
    ),
    (
        "3 most crowded neighbourhoods, meaning ACS population per sq km",
        "join measure calculate top",
        picked(top(peopled, peopled.tot_pop / peopled.area, 3)),
    ),
    (
        "Is there any neighbourhood without a single waste oil tank? Pull those out, thanks",
        "filter count_in filter",
        picked(hoods[counts(hoods, waste) == 0]),
    ),
    (
        "find the middle of each park, draw 400 m around those points, then tell me which tanks land inside",
        "filter centroids buffer by_location",
        rows_at(lambda d: near(tanks, parks.centroid, d), 400),
    ),
    (
        "What are the vacant lots within 300 m of an arterial assessed at, all together?",
        "filter filter near summarize",
        value(clearly_near(vacant, arterials, 300).ASSD_VAL.sum()),
    ),
    (
        "The historical society is asking about residential parcels in the South Shore district built before 1940",
        "filter filter by_location",
        *(rows(found) for found in inside(homes[homes.YR_BUILT < 1940], south)),
    ),
    (
        "Safe routes study. I need only the pieces of sidewalk-less street that fall within 300 yards of a park",
        "filter filter buffer clip",
        length(unwalkable.clip(zone(parks, 300 * YARD))),
    ),
    (
        "gasoline tanks, 0.3 km buffer, merge into one, then keep the part overlapping the high tsunami zone",
        "filter buffer dissolve filter intersect",
        area(zone(gasoline, 300) & zone(high)),
    ),
    (
        "Per the ACS, some neighborhoods have a median income under $76k. What leaking tanks are in those?",
        "join filter filter by_location",
        rows(meeting(leaking, peopled[peopled.med_hh_inc < 76_000])),
    ),
]

SUITES = (
    (FIRST_ONE_STEP, FIRST_TWO_STEPS, FIRST_MORE_STEPS),
    (SECOND_ONE_STEP, SECOND_TWO_STEPS, SECOND_MORE_STEPS),
)
for number, (one, two, more) in enumerate(SUITES, 1):
    name = f"port_casual_{number}"
    head = {"name": name, "layers": [path.name for path in paths]}
    write_suite(folder / f"{name}.json", head, f"PC{number}-", [*one, *two, *more])
