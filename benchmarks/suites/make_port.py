"""Write an invented port city and the two suites on it. The requests are model-written.

    python benchmarks/suites/make_port.py FOLDER

FOLDER receives the layers, `port.json` and `port_followups.json`.
"""

import sys
from pathlib import Path

import geopandas as gpd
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


def clearly_near(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, metres: float) -> gpd.GeoDataFrame:
    """For a selection that later steps build on: no feature may lie within 0.5 % of the limit."""
    assert len(near(layer, other, metres * 0.995)) == len(near(layer, other, metres * 1.005))
    return near(layer, other, metres)


def inside(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame) -> list[gpd.GeoDataFrame]:
    """The three readings of one polygon being in another: any part of it, its centre, or all of it."""
    shape = zone(other)
    return [meeting(layer, other), layer[layer.centroid.within(shape)], layer[layer.within(shape)]]


def picked(polygons: gpd.GeoDataFrame) -> dict[str, object]:
    """A few polygons, told from as many wrong ones by their area."""
    return rows(polygons) | area(zone(polygons))


folder = Path(sys.argv[1])
paths = write_port(folder)
hoods, parcels, streets, tsunami, berths, tanks, acs = read_layers(paths).values()
acs = acs.astype(dict.fromkeys(("tot_pop", "tot_hh", "hh_no_veh", "med_hh_inc"), int))
peopled = hoods.merge(acs, left_on="NBHD_CD", right_on="nbhd_code")
homes, parks, industry, warehouses = (parcels[use == parcels.LU_DESC] for use in ("RES", "PARK", "IND", "WAREHOUSE"))
vacant = parcels[parcels.VACANT_FLG == "Y"]
trucking = streets[streets.TRUCK_RTE == "Y"]
arterials = streets[streets.FUNC_CLS == "ARTERIAL"]
unwalkable = streets[streets.SIDEWALK_YN == "N"]
high = tsunami[tsunami.HAZ_LVL == "HIGH"]
leaking = tanks[tanks.LEAK_YN == "Y"]
active = tanks[tanks.STATUS == "ACTIVE"]
abandoned = tanks[tanks.STATUS == "ABANDONED"]
pier = berths[berths.TERM_NM == "Pier 9"]
passenger = berths[berths.CARGO_TYP == "PASSENGER"]

ONE_STEP = [
    ("Generate 350 ft buffers for the storage tanks", "buffer", area(zone(tanks, 350 * FOOT))),
    ("which berths have shore power?", "filter", rows(berths[berths.SHORE_PWR == "Y"])),
    ("Extract parcels with an assessed value greater than 2,000,000", "filter", rows(parcels[parcels.ASSD_VAL > 2e6])),
    ("tanks where nobody filled in the install year", "filter", rows(tanks[tanks.INSTALL_YR.isna()])),
    (
        "any tanks less than a quarter mile from a berth? show them",
        "near",
        rows_at(lambda d: near(tanks, berths, d), MILE / 4),
    ),
    (
        "Select by location: street segments that intersect the tsunami hazard layer",
        "by_location",
        rows(meeting(streets, tsunami)),
    ),
    (
        "Fuse the neighborhoods together so there's one shape for each planning district",
        "dissolve",
        {"rows": [3, 3]} | area(zone(hoods)),
    ),
    ("Convert the tax parcels to centroids", "centroids", rows(parcels) | {"geometry": "Point"}),
    ("how many storage tanks has each neighborhood got", "count_in", column(counts(hoods, tanks))),
    ("I need the acreage of every lot as a new column", "measure", column(parcels.area / ACRE)),
    (
        "For every tank, calculate the distance to the closest street centerline, in feet",
        "nearest",
        column(distances(tanks, streets) / FOOT),
    ),
    ("cut the streets down to just the bits inside the tsunami zones", "clip", length(streets.clip(zone(tsunami)))),
]
TWO_STEPS = [
    ("put a 200 yard circle round each tank that's leaked", "filter buffer", area(zone(leaking, 200 * YARD))),
    (
        "Clip the street centerlines using the Chandlers Row neighborhood boundary",
        "filter clip",
        length(streets.clip(zone(hoods[hoods.NBHD_NM == "Chandlers Row"]))),
    ),
    (
        "Select vacant parcels lying within 0.6 km of a berth",
        "filter near",
        rows_at(lambda d: near(vacant, berths, d), 600),
    ),
    ("what tanks are sitting in the high tsunami hazard zone", "filter by_location", rows(meeting(tanks, high))),
    (
        "Tally the disused tanks, the ones marked abandoned, neighbourhood by neighbourhood",
        "filter count_in",
        column(counts(hoods, abandoned)),
    ),
    (
        "Join acs_nbhd_est to the neighborhoods and select those where median household income is below 60000",
        "join filter",
        picked(peopled[peopled.med_hh_inc < 60_000]),
    ),
    (
        "got any parcels bigger than 4 acres? show me",
        "measure filter",
        rows_at(lambda size: parcels[parcels.area > size], 4 * ACRE),
    ),
    (
        "Berths: buffer 275 m, then dissolve to a single feature",
        "buffer dissolve",
        {"rows": [1, 1]} | area(zone(berths, 275)),
    ),
    (
        "how many gallons can the diesel tanks hold altogether?",
        "filter summarize",
        value(tanks[tanks.SUBSTANCE == "DIESEL"].CAP_GAL.sum()),
    ),
    ("Erase the high hazard tsunami polygons from the neighborhoods", "filter erase", area(zone(hoods) - zone(high))),
    (
        "Tanks that are over 400 metres away from every lorry route, please",
        "filter near",
        rows_at(lambda d: beyond(tanks, trucking, d), 400),
    ),
    (
        "for each berth tell me how far the nearest park parcel is, in meters",
        "filter nearest",
        column(distances(berths, parks)),
    ),
]
MORE_STEPS = [
    (
        "Identify residential parcels within 750 feet of a leaking tank",
        "filter filter near",
        rows_at(lambda d: near(homes, leaking, d), 750 * FOOT),
    ),
    (
        "how many miles of truck route run through the tsunami zones, all told?",
        "filter clip measure summarize",
        value(trucking.clip(zone(tsunami)).length.sum() / MILE),
    ),
    (
        "Select active tanks that are within 1.5 km of a Pier 9 berth and more than 150 m from any arterial street",
        "filter filter near filter near",
        rows(*(beyond(near(active, pier, 1500 * k), arterials, 150 / k) for k in (0.995, 1.005))),
    ),
    (
        "what part of the Central planning district isn't within 300 m of a park parcel",
        "filter filter buffer erase",
        area(zone(hoods[hoods.PLAN_DIST == "Central"]) - zone(parks, 300)),
    ),
    (
        "Using the ACS table, compute population per square mile for the neighborhoods and return those over 6,000",
        "join measure calculate filter",
        picked(peopled[peopled.tot_pop / peopled.area * MILE**2 > 6000]),
    ),
    (
        "neighborhoods with 3 or more leaky tanks in them",
        "filter count_in filter",
        picked(hoods[counts(hoods, leaking) >= 3]),
    ),
    (
        "Buffer the arterials by 120 m, dissolve, and clip the result to the moderate tsunami hazard zone",
        "filter buffer dissolve filter clip",
        area(zone(arterials, 120) & zone(tsunami[tsunami.HAZ_LVL == "MODERATE"])),
    ),
    (
        "What's the combined assessed worth of the warehouse properties that touch the high-risk tsunami area?",
        "filter filter by_location summarize",
        value(meeting(warehouses, high).ASSD_VAL.sum()),
    ),
    (
        "I'm after empty lots of more than half a hectare, no further than 250 m from a freight route",
        "filter measure filter filter near",
        rows(*(near(vacant[vacant.area > HECTARE / 2 / k], trucking, 250 * k) for k in (0.995, 1.005))),
    ),
    (
        "grab the gasoline tanks in Ropewalk and give each one a 500 ft buffer",
        "filter filter by_location buffer",
        area(zone(meeting(tanks[tanks.SUBSTANCE == "GASOLINE"], hoods[hoods.NBHD_NM == "Ropewalk"]), 500 * FOOT)),
    ),
    (
        "Intersect a half-mile buffer of the passenger berths with a 200 m buffer of the truck routes",
        "filter buffer filter buffer intersect",
        area(zone(passenger, MILE / 2) & zone(trucking, 200)),
    ),
    (
        "Add up the carless households in all the neighbourhoods that the high tsunami zone reaches into",
        "join filter by_location summarize",
        value(meeting(peopled, high).hh_no_veh.sum()),
    ),
]
CONVERSATIONS = [
    (["Draw a 100 m buffer on the berths", "hmm, too small, try 600 feet"], "buffer", area(zone(berths, 600 * FOOT))),
    (
        ["Select the tanks that fall inside the tsunami zones", "just the active ones"],
        "by_location filter",
        rows(meeting(active, tsunami)),
    ),
    (["pull up the warehouse parcels", "oops, industrial is what I wanted"], "filter", rows(industry)),
    (
        ["streets with no sidewalk", "and what does that come to in miles?"],
        "filter measure summarize",
        value(unwalkable.length.sum() / MILE),
    ),
    (["Count storage tanks by neighborhood", "same thing for berths"], "count_in", column(counts(hoods, berths))),
    (
        ["Find parcels within 500 ft of a truck route", "now all the ones that aren't"],
        "filter near",
        rows_at(lambda d: beyond(parcels, trucking, d), 500 * FOOT),
    ),
    (
        ["Show the leaking tanks", "Buffer them 0.25 km", "trim that to the tsunami zones"],
        "filter buffer clip",
        area(zone(leaking, 250) & zone(tsunami)),
    ),
    (
        ["Which docks handle containers?", "Something else: give the streets a length column in yards"],
        "measure",
        column(streets.length / YARD),
    ),
    (
        ["Select the Old Customs neighborhood", "which vacant parcels are in it?"],
        "filter filter by_location",
        *(rows(found) for found in inside(vacant, hoods[hoods.NBHD_NM == "Old Customs"])),
    ),
    (
        ["tanks within 300 m of a berth", "go out to 550", "what's their total capacity?"],
        "near summarize",
        value(clearly_near(tanks, berths, 550).CAP_GAL.sum()),
    ),
]

head = {"name": "port", "layers": [path.name for path in paths]}
write_suite(folder / "port.json", head, "P", [*ONE_STEP, *TWO_STEPS, *MORE_STEPS])
write_suite(folder / "port_followups.json", head, "PF", CONVERSATIONS)
