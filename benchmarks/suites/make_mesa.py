"""Write the two Mesa Alta suites and their layers into the folder given; the requests are model-written."""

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
)
from mesa_layers import write_layers

OUT = Path(sys.argv[1])
paths = write_layers(OUT / "mesa")
hoods, streets, parks, facilities, stops, permits, housing = read_layers(paths).values()
joined = hoods.merge(housing.astype(int), on="NBHD_ID")

historic = hoods[hoods.HISTORIC == "Y"]
arterials = streets[streets.FUNC_CLASS == "ARTERIAL"]
bike_lanes = streets[streets.BIKE_LANE == "Y"]
preserves = parks[parks.category == "Nature Preserve"]
playgrounds = parks[parks.playground == "Y"]
dog_parks = parks[parks.dogs_allowed == "Y"]
fire = facilities[facilities.FAC_TYPE == "FIRE STATION"]
libraries = facilities[facilities.FAC_TYPE == "LIBRARY"]
pools = facilities[facilities.FAC_TYPE == "POOL"]
senior = facilities[facilities.FAC_TYPE == "SENIOR CENTER"]
sheltered = stops[stops.shelter == "Y"]
unsheltered = stops[stops.shelter == "N"]
new = permits[permits.WorkType == "NEW"]
demolitions = permits[permits.WorkType == "DEMO"]
solar = permits[permits.WorkType == "SOLAR"]
expired = permits[permits.Status == "Expired"]


def district(number):
    return hoods[hoods.COUNCIL_DIST.eq(number)]


def within(layer, other, metres):
    return rows_at(lambda limit: near(layer, other, limit), metres)


def outside(layer, other, metres):
    return rows_at(lambda limit: beyond(layer, other, limit), metres)


def polygons(layer):
    return rows(layer) | area(zone(layer))


def points(layer):
    return rows(layer) | {"geometry": "Point"}


def sums(areas, layer, field):
    return areas.geometry.apply(lambda shape: layer[field][layer.intersects(shape)].sum())


def per_area(values):
    """Areas with nothing in them may be kept or left out."""
    return column(values) | rows(values, values[values > 0])


def how_many(layer):
    """The number itself, or the features counted."""
    return value(len(layer)), rows(layer)


def top(layer, field, size):
    return column(layer.nlargest(size, field)[field])


EVERYDAY = [
    ("Draw a quarter-mile buffer around every bus stop.", "buffer", area(zone(stops, MILE / 4))),
    (
        "gimme 200 ft around the parks",
        "buffer",
        area(zone(parks, 200 * FOOT)),
        area(zone(parks, 200 * FOOT) - zone(parks)),
    ),
    ("List the permits valued at more than $250,000.", "filter", rows(permits[permits.Valuation > 250000])),
    ("which streets have bike lanes", "filter", rows(bike_lanes)),
    ("I need the bus stops that are no more than 300 yards from a park.", "near", within(stops, parks, 300 * YARD)),
    ("Which street segments run through a park?", "by_location", rows(meeting(streets, parks))),
    (
        "Build council district boundaries by merging the neighborhoods.",
        "dissolve",
        polygons(hoods.dissolve("COUNCIL_DIST")),
    ),
    ("turn the parks into points pls", "centroids", points(parks)),
    ("How many building permits fall in each neighborhood?", "count_in", column(counts(hoods, permits))),
    ("Calculate the acreage of each park in a new column.", "measure", column(parks.area / ACRE)),
    ("whats the total valuation of all the permits", "summarize", value(permits.Valuation.sum())),
    (
        "For every permit, record how far the closest bus stop is, in metres.",
        "nearest",
        column(distances(permits, stops)),
    ),
    ("Map a 1.5 km radius around each fire station.", "filter buffer", area(zone(fire, 1500))),
    ("Trim the street centerlines to council district 2.", "filter clip", length(streets.clip(zone(district(2))))),
    (
        "any demo permits within 500 ft of a bus stop? show me those",
        "filter near",
        within(demolitions, stops, 500 * FOOT),
    ),
    ("Pull the permits located in historic neighborhoods.", "filter by_location", rows(meeting(permits, historic))),
    (
        "Remove all land within 400 m of a bus stop from the neighborhood polygons.",
        "buffer erase",
        area(zone(hoods) - zone(stops, 400)),
    ),
    ("solar permit count for each neighborhood", "filter count_in", column(counts(hoods, solar))),
    ("Which parks are over a mile from the nearest library?", "filter near", outside(parks, libraries, MILE)),
    (
        "Attach the housing statistics to the neighborhoods and return those where median rent is below $1,100.",
        "join filter",
        polygons(joined[joined.median_rent < 1100]),
    ),
    ("just the 5 biggest parks", "measure top", polygons(parks.loc[parks.area.nlargest(5).index])),
    (
        "What is the combined length of the street network, in miles?",
        "measure summarize",
        value(streets.length.sum() / MILE),
    ),
    (
        "Total the average daily boardings of the sheltered stops in each neighborhood.",
        "filter sum_in",
        per_area(sums(hoods, sheltered, "avg_daily_boardings")),
    ),
    (
        "cut the streets down to only the bits within 250m of a city facility",
        "buffer clip",
        length(streets.clip(zone(facilities, 250))),
    ),
    (
        "Identify bus stops without a shelter that lie within half a mile of a senior center.",
        "filter filter near",
        within(unsheltered, senior, MILE / 2),
    ),
    (
        "how many miles of bike lane we got in district 5",
        "filter filter clip measure summarize",
        value(bike_lanes.clip(zone(district(5))).length.sum() / MILE),
    ),
    (
        "Show the portions of the historic neighborhoods that are farther than 600 m from a park with a playground.",
        "filter filter buffer erase",
        area(zone(historic) - zone(playgrounds, 600)),
    ),
    (
        "Using the housing table, compute vacant units as a percentage of housing units for each neighborhood "
        "and map the ones above 12 percent.",
        "join calculate filter",
        polygons(joined[joined.vacant_units / joined.housing_units > 0.12]),
    ),
    (
        "neighborhoods w/ 4 or more new construction permits",
        "filter count_in filter",
        polygons(hoods[counts(hoods, new) >= 4]),
    ),
    (
        "Where do the one-kilometre zones around libraries overlap the one-kilometre zones around pools?",
        "filter buffer filter buffer intersect",
        area(zone(libraries, 1000) & zone(pools, 1000)),
    ),
    (
        "Find permits that are within 300 m of an arterial yet more than 500 m from every park.",
        "filter near near",
        rows(
            beyond(near(permits, arterials, 298.5), parks, 502.5), beyond(near(permits, arterials, 301.5), parks, 497.5)
        ),
    ),
    (
        "ok so take the stops in district 4 with a shelter and put a 350 yard circle round each",
        "filter filter by_location buffer",
        area(zone(meeting(sheltered, district(4)), 350 * YARD)),
    ),
    (
        "What is the total valuation of remodel permits in council district 1?",
        "filter filter by_location summarize",
        value(meeting(permits[permits.WorkType == "REMODEL"], district(1)).Valuation.sum()),
    ),
    (
        "Rank the neighborhoods by people per square mile, taking population from the housing table, "
        "and keep the six densest.",
        "join measure calculate top",
        polygons(joined.loc[(joined.total_pop / joined.area).nlargest(6).index]),
    ),
    (
        "which historic neighborhoods dont have a fire station in them",
        "filter filter by_location",
        polygons(historic[counts(historic, fire) == 0]),
    ),
    (
        "Buffer the arterials by 100 yards, dissolve the result, and report its area in hectares.",
        "filter buffer dissolve measure",
        value(zone(arterials, 100 * YARD).area / HECTARE),
        column(arterials.dissolve().buffer(100 * YARD).area / HECTARE),
    ),
]

CASUAL = [
    ("throw a half mile ring around all the city facilities, filled in", "buffer", area(zone(facilities, MILE / 2))),
    ("fatten the streets out 40 ft each side", "buffer", area(zone(streets, 40 * FOOT))),
    ("parks i can bring my dog to?", "filter", polygons(dog_parks)),
    ("lemme see streets w pci under 40", "filter", rows(streets[streets.PCI < 40])),
    ("permits 200m or less from a park", "near", within(permits, parks, 200)),
    ("only want the street bits that are inside parks, chop off the rest", "clip", length(streets.clip(zone(parks)))),
    ("squash the parks together so its one shape per category", "dissolve", polygons(parks.dissolve("category"))),
    ("stick a dot in the middle of every neighborhood", "centroids", points(hoods)),
    ("bus stops per neighborhood, how many", "count_in", column(counts(hoods, stops))),
    ("can u add a column for how long each street segment is in feet", "measure", column(streets.length / FOOT)),
    ("top 10 busiest bus stops", "top", top(stops, "avg_daily_boardings", 10)),
    ("punch the parks out of the neighborhoods", "erase", area(zone(hoods) - zone(parks))),
    ("need 800 yd circles on the pools", "filter buffer", area(zone(pools, 800 * YARD))),
    ("what bus stops are in district 3", "filter by_location", rows(meeting(stops, district(3)))),
    (
        "expired permits that r more than a quarter mile from any bus stop",
        "filter near",
        outside(expired, stops, MILE / 4),
    ),
    (
        "hey how far is each bus stop from its closest library? meters is fine",
        "filter nearest",
        column(distances(stops, libraries)),
    ),
    (
        "got any parks over 25 acres? which ones",
        "measure filter",
        rows_at(lambda limit: parks[parks.area > limit], 25 * ACRE),
    ),
    (
        "hook the housing csv up to the neighborhoods n show me the ones with over 5k people",
        "join filter",
        polygons(joined[joined.total_pop > 5000]),
    ),
    ("tally up the stops with no shelter by neighborhood", "filter count_in", per_area(counts(hoods, unsheltered))),
    ("whats a solar permit worth on average", "filter summarize", value(solar.Valuation.mean())),
    (
        "go 300m out from the bus stops and make it all one blob",
        "buffer dissolve",
        {"rows": [1, 1]} | area(zone(stops, 300)),
    ),
    ("crop the streets to just the historic neighborhoods thx", "filter clip", length(streets.clip(zone(historic)))),
    ("add up permit $ in each neighborhood, new builds only", "filter sum_in", per_area(sums(hoods, new, "Valuation"))),
    (
        "which 3 neighborhoods have the most permit money in em, all added up",
        "sum_in top",
        polygons(hoods.loc[sums(hoods, permits, "Valuation").nlargest(3).index]),
    ),
    (
        "looking for playground parks within 400 m of a bus stop that has a shelter",
        "filter filter near",
        within(playgrounds, sheltered, 400),
    ),
    (
        "what parts of district 6 arent within a mile of a fire station",
        "filter filter buffer erase",
        area(zone(district(6)) - zone(fire, MILE)),
    ),
    (
        "arterials with pci below 50, how many km is that all together",
        "filter measure summarize",
        value(arterials[arterials.PCI < 50].length.sum() / 1000),
    ),
    (
        "how many demo permits ended up in historic neighborhoods",
        "filter filter by_location summarize",
        *how_many(meeting(demolitions, historic)),
    ),
    (
        "show me neighborhoods that have zero sheltered bus stops",
        "filter count_in filter",
        polygons(hoods[counts(hoods, sheltered) == 0]),
    ),
    (
        "shade whatever's both within 1/2 mile of a senior center and 500 yds of a park",
        "filter buffer buffer intersect",
        area(zone(senior, MILE / 2) & zone(parks, 500 * YARD)),
    ),
    (
        "grab the nature preserves, find their center points, then do 1 km around those",
        "filter centroids buffer",
        area(zone(preserves.centroid, 1000)),
    ),
    (
        "permits in the pricey neighborhoods, like median rent over 1600 in the housing csv",
        "join filter by_location",
        rows(meeting(permits, joined[joined.median_rent > 1600])),
    ),
    (
        "total daily boardings for the stops within 2000 ft of a library?",
        "filter near summarize",
        value(near(stops, libraries, 2000 * FOOT).avg_daily_boardings.sum()),
    ),
    (
        "5 most expensive remodel permits in district 2, go",
        "filter filter by_location top",
        top(meeting(permits[permits.WorkType == "REMODEL"], district(2)), "Valuation", 5),
    ),
    (
        "work out bus stops per sq km for each neighborhood, keep the ones over 3",
        "count_in measure calculate filter",
        rows_at(lambda limit: hoods[counts(hoods, stops) / hoods.area * 1e6 > limit], 3),
    ),
    (
        "i want just the stretches of bike lane that fall within 300 m of a dog friendly park",
        "filter filter buffer clip",
        length(bike_lanes.clip(zone(dog_parks, 300))),
    ),
]

layers = [path.relative_to(OUT).as_posix() for path in paths]
write_suite(OUT / "mesa.json", {"name": "mesa", "layers": layers}, "M", EVERYDAY)
write_suite(OUT / "mesa_casual.json", {"name": "mesa_casual", "layers": layers}, "MC", CASUAL)
