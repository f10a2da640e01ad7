"""Write the three Port Tatnall suites and their layers into the folder given.

The requests are model-written.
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
from tatnall_layers import write_layers

OUT = Path(sys.argv[1])
paths = write_layers(OUT / "tatnall")
L = read_layers(paths)
N, S, F, C, P, Z = (L[k] for k in ("Neighborhoods", "ST_CL", "Public_Facilities", "CE_CASES", "Parks", "S_FLD_HAZ_AR"))
J = N.merge(pd.read_csv(paths[-1]), on="NBHD_ID")


def eq(layer, field, *values):
    return layer[layer[field].isin(values)]


def fac(*k):
    return eq(F, "FAC_TYPE", *k)


def viol(*k):
    return eq(C, "VIOL_TYPE", *k)


def opened(x):
    return eq(x, "STATUS", "OPEN")


def hood(*k):
    return eq(N, "NAME", *k)


def dist(*k):
    return eq(N, "COUNCIL_DIST", *k)


def fz(*k):
    return eq(Z, "FLD_ZONE", *k)


def ptype(*k):
    return eq(P, "PARK_TYPE", *k)


def nr(a, b, m):
    assert len(near(a, b, m)) < len(a)
    return rows_at(lambda d: near(a, b, d), m)


def far(a, b, m):
    assert len(beyond(a, b, m)) < len(a)
    return rows_at(lambda d: beyond(a, b, d), m)


def cut(a, shape):
    return a.intersection(shape)


def outside(a, b):
    return a.drop(meeting(a, b).index)


def many(x):
    return [value(len(x)), rows(x)]


def total(polys, pts, field):
    return polys.geometry.apply(lambda g: pts[pts.intersects(g)][field].sum())


def tally(v):
    return [column(v)] + ([column(v[v > 0])] if (v == 0).any() else [])


def share(shape, field):
    return (J[field] * J.intersection(shape).area / J.area).sum()


def top(x, field, k, low=False):
    s = x[field].sort_values(ascending=low)
    return column(s.iloc[:k])


def mid(x):
    return x.set_geometry(x.centroid)


def one(shape):
    return {"rows": [1, 1]} | area(shape)


def limit(x, v, at):
    return rows(x[v > at * 0.995], x[v > at * 1.005])


fire, lib, school, clinic, center = (
    fac(k) for k in ("Fire Station", "Library", "School", "Health Clinic", "Community Center")
)
still_open, hist, art, evac, play = (
    opened(C),
    eq(N, "HISTORIC", "Y"),
    eq(S, "FUNC_CLASS", "ARTERIAL"),
    eq(S, "EVAC_RTE", "Y"),
    eq(P, "PLAYGROUND", "Y"),
)
dump, unsafe, weeds, junk, water = (
    viol(k) for k in ("ILLEGAL DUMPING", "UNSAFE STRUCTURE", "OVERGROWN LOT", "JUNK VEHICLE", "STANDING WATER")
)
gen, nogen, brick, dirt = (
    eq(F, "GENERATOR", "Yes"),
    eq(F, "GENERATOR", "No"),
    eq(S, "SURF_TYPE", "BRICK"),
    eq(S, "SURF_TYPE", "DIRT"),
)
when = pd.to_datetime(C.OPEN_DT)
PT = {"geometry": "Point"}


EVERYDAY = [
    ("Draw a quarter-mile buffer around every public facility", "buffer", area(zone(F, MILE / 4))),
    ("List the street segments with a PCI from 40 to 55 inclusive", "filter", rows(S[S.PCI.between(40, 55)])),
    ("Pull the code enforcement cases that have no inspector assigned", "filter", rows(C[C.INSPECTOR.isna()])),
    ("Which code cases lie within 600 feet of a park?", "near", nr(C, P, 600 * FOOT)),
    ("Select the public facilities that fall inside a flood hazard polygon", "by_location", rows(meeting(F, Z))),
    ("Combine the neighborhoods into one polygon per council district", "dissolve", rows(range(5)) | area(zone(N))),
    ("Convert the parks to centroids", "centroids", rows(P) | PT),
    ("Give each neighborhood a count of its code enforcement cases", "count_in", column(counts(N, C))),
    ("Calculate the acreage of each park in a new column", "measure", column(P.area / ACRE)),
    (
        "For every public facility, record how far the closest park is, in feet",
        "nearest",
        column(distances(F, P) / FOOT),
    ),
    ("Clip ST_CL to the flood hazard areas", "clip", length(cut(S, zone(Z)))),
    ("Show the cases opened on or after July 1, 2024", "filter", rows(C[when >= "2024-07-01"])),
    ("Put a 1.25 mile buffer on the fire stations", "filter buffer", area(zone(fire, 1.25 * MILE))),
    ("Cut the street centerlines to council district 3", "filter clip", length(cut(S, zone(dist(3))))),
    ("Find illegal dumping cases within 300 yards of a park", "filter near", nr(dump, P, 300 * YARD)),
    ("Select the public facilities located in historic neighborhoods", "filter by_location", rows(meeting(F, hist))),
    (
        "Remove the AE and VE flood zones from the neighborhood polygons",
        "filter erase",
        area(zone(N) - zone(fz("AE", "VE"))),
    ),
    ("Count unsafe structure cases per neighborhood", "filter count_in", *tally(counts(N, unsafe))),
    (
        "Attach acs22_nbhd to the neighborhoods and keep those with a median household income under $45,000",
        "join filter",
        rows(J[J.MED_HH_INC < 45000]),
    ),
    ("Which parks exceed 30 acres?", "measure filter", limit(P, P.area / ACRE, 30)),
    (
        "Buffer the parks by 1,500 ft and dissolve the result to a single polygon",
        "buffer dissolve",
        one(zone(P, 1500 * FOOT)),
    ),
    ("Identify code cases more than 2 km from a fire station", "filter near", far(C, fire, 2000)),
    (
        "What is the total of the fines on cases with status IN COURT?",
        "filter summarize",
        value(eq(C, "STATUS", "IN COURT").FINE_AMT.sum()),
    ),
    (
        "Extract just the portions of streets that are within 500 feet of a park",
        "buffer clip",
        length(cut(S, zone(P, 500 * FOOT))),
    ),
    ("Find open code cases within 1,000 feet of a school", "filter filter near", nr(still_open, school, 1000 * FOOT)),
    (
        "How many miles of evacuation route run through AE flood zones?",
        "filter filter clip measure summarize",
        value(cut(evac, zone(fz("AE"))).length.sum() / MILE),
    ),
    (
        "Map the parts of council district 2 that are over a mile from any fire station",
        "filter filter buffer erase",
        area(zone(dist(2)) - zone(fire, MILE)),
    ),
    (
        "Which neighborhoods have 7 or more overgrown lot cases?",
        "filter count_in filter",
        rows(N[counts(N, weeds) >= 7]),
    ),
    (
        "Using the ACS table, compute population per acre for the neighborhoods and return those above 6",
        "join measure calculate filter",
        limit(J, J.TOT_POP / J.area * ACRE, 6),
    ),
    (
        "Select facilities with a generator that are outside all flood hazard areas and within half a mile of"
        " an evacuation route",
        "filter by_location filter near",
        nr(outside(gen, Z), evac, MILE / 2),
    ),
    (
        "Estimate the total population living in the AE flood zones by area-weighting the neighborhood ACS figures",
        "join filter area_weighted summarize",
        value(share(zone(fz("AE")), "TOT_POP")),
        {"column_sum": round(share(zone(fz("AE")), "TOT_POP"), 3)},
    ),
    (
        "Show the area that is both within 1 km of a library and within 1 km of a school",
        "filter buffer filter buffer intersect",
        area(zone(lib, 1000) & zone(school, 1000)),
    ),
    (
        "Return the five neighborhoods with the most open cases, with their counts",
        "filter count_in top",
        top(N.assign(k=counts(N, still_open)), "k", 5),
    ),
    (
        "Take the schools in council district 4 and buffer them 1,200 feet",
        "filter filter by_location buffer",
        area(zone(meeting(school, dist(4)), 1200 * FOOT)),
    ),
    (
        "Which non-historic neighborhoods contain no community center?",
        "filter filter by_location",
        rows(outside(eq(N, "HISTORIC", "N"), center)),
    ),
    (
        "Buffer the arterials by 200 m, dissolve, and clip the result to the historic neighborhoods",
        "filter buffer dissolve filter clip",
        area(zone(art, 200) & zone(hist)),
    ),
]

CASUAL = [
    (
        "can u throw a 300 ft ring around all the parks, the whole filled in zone i mean, its for a mailer",
        "buffer",
        area(zone(P, 300 * FOOT)),
    ),
    ("wheres all the brick streets? preservation folks are asking again", "filter", rows(brick)),
    (
        "just the code complaints about junk cars or dumping pls",
        "filter",
        rows(viol("JUNK VEHICLE", "ILLEGAL DUMPING")),
    ),
    ("which city facilites are within 400 meters of a park, any kind is fine", "near", nr(F, P, 400)),
    ("storm's coming.. grab any parks that touch a flood area", "by_location", rows(meeting(P, Z))),
    ("smush the flood polygons together so theres one per zone type", "dissolve", rows(range(4)) | area(zone(Z))),
    ("need a dot in the middle of each neighborhood for labels", "centroids", rows(N) | PT),
    ("how many public facilities does each neigborhood have", "count_in", *tally(counts(N, F))),
    ("stick a column on the streets saying how long each piece is in miles", "measure", column(S.length / MILE)),
    ("for each code case how far is the nearest street? meters is fine", "nearest", column(distances(C, S))),
    ("punch the parks out of the neighborhoods, i only want whats left", "erase", area(zone(N) - zone(P))),
    (
        "boss wants the buildings that went up before 1960, from the facilities list",
        "filter",
        rows(F[F.YEAR_BUILT < 1960]),
    ),
    ("gimme half a mile around the libraries, doing a walk-to-read thing", "filter buffer", area(zone(lib, MILE / 2))),
    (
        "trim the roads down to just whats inside magnolia heights",
        "filter clip",
        length(cut(S, zone(hood("Magnolia Heights")))),
    ),
    (
        "mosquito control called lol. standing water complaints within a quarter mile of a park?",
        "filter near",
        nr(water, P, MILE / 4),
    ),
    (
        "councilwoman for district 5 wants to see every code case in her area",
        "filter by_location",
        rows(meeting(C, dist(5))),
    ),
    ("tally up the junk car cases by neighborhood for me", "filter count_in", *tally(counts(N, junk))),
    (
        "hook the census numbers onto the neighborhoods and show me ones with more than 900 seniors (65+)",
        "join filter",
        rows(J[J.POP_65UP > 900]),
    ),
    ("which parks are tiny, like under 2 hectares", "measure filter", limit(P, -P.area / HECTARE, -2)),
    ("go 700 yards out from every facility and make it all one big blob", "buffer dissolve", one(zone(F, 700 * YARD))),
    (
        "any facilities thats more than a mile from the hurricane evac routes? show me those",
        "filter near",
        far(F, evac, MILE),
    ),
    ("whats the avg pavement score on the arterials, plain average is ok", "filter summarize", value(art.PCI.mean())),
    (
        "i need the neighborhoods minus everything within 250 m of a flood area",
        "buffer erase",
        area(zone(N) - zone(Z, 250)),
    ),
    (
        "of the cases still marked open, how many does each violation type have? little table is fine",
        "filter summarize",
        column(still_open.groupby("VIOL_TYPE").size()),
    ),
    (
        "parents are complaining - unsafe buildings cases within 600 m of a school, can you find em",
        "filter filter near",
        nr(unsafe, school, 600),
    ),
    (
        "how many km of dirt road have we got inside the flood areas all told",
        "filter clip measure summarize",
        value(cut(dirt, zone(Z)).length.sum() / 1000),
    ),
    (
        "what bits of the historic neighborhoods are more than half a mile from a park w/ a playground",
        "filter filter buffer erase",
        area(zone(hist) - zone(play, MILE / 2)),
    ),
    (
        "which hoods have had at least 5 dumping cases? gonna put cameras up",
        "filter count_in filter",
        rows(N[counts(N, dump) >= 5]),
    ),
    (
        "pull in the acs table, figure out what % of households dont have a car and show the neighborhoods over 15%",
        "join calculate filter",
        rows(J[J.HH_NO_VEH / J.HOUSEHOLDS > 0.15]),
    ),
    (
        "uh oh, which facilities have no generator and also sit in an AE or VE flood zone",
        "filter filter by_location",
        rows(meeting(nogen, fz("AE", "VE"))),
    ),
    (
        "code cases that are within 500 m of a park but NOT within 150 m of any street, inspectors will have to hike",
        "near near copy",
        rows(beyond(near(C, P, 497.5), S, 150.75), beyond(near(C, P, 502.5), S, 149.25)),
    ),
    (
        "where could i live and be under a mile from a clinic and under a mile from a fire house too? just the area",
        "filter buffer filter buffer intersect",
        area(zone(clinic, MILE) & zone(fire, MILE)),
    ),
    (
        "top 3 neighborhoods by total fines, only count the tall grass / overgrown lot cases",
        "filter summarize_in top",
        top(N.assign(k=total(N, weeds, "FINE_AMT")), "k", 3),
    ),
    (
        "take the middle point of each regional park, go out 1 km, and tell me which facilities land in there",
        "filter centroids buffer by_location",
        nr(F, mid(ptype("Regional")), 1000),
    ),
    (
        "how many acres of park is inside district 1 altogether? only the part thats actually in it",
        "filter clip measure summarize",
        value(cut(P, zone(dist(1))).area.sum() / ACRE),
    ),
    (
        "show me schools in the lower income neighborhoods, say median under 50k",
        "join filter filter by_location",
        rows(meeting(school, J[J.MED_HH_INC < 50000])),
    ),
]

MIXED = [
    ("Street segments whose name contains BLVD, please.", "filter", rows(S[S.FULLNAME.str.contains("BLVD")])),
    (
        "hey y'all, 75 feet either side of every street would be great, right of way guesstimate",
        "buffer",
        area(zone(S, 75 * FOOT)),
    ),
    ("I need the convex hull of the public facilities as one polygon.", "hull", one(zone(F).convex_hull)),
    ("ok so which cases got opened during 2023? auditor's here", "filter", rows(C[when.dt.year == 2023])),
    ("Report the sum of FINE_AMT for each case status.", "summarize", column(C.groupby("STATUS").FINE_AMT.sum())),
    ("lemme see the 6 facilities that hold the most people", "top", top(F, "CAPACITY", 6)),
    ("Street segments that intersect a park should be selected.", "by_location", rows(meeting(S, P))),
    ("curious which code cases are way out, over 1 km from any public facility", "near", far(C, F, 1000)),
    ("Append each flood polygon's size in square kilometers to S_FLD_HAZ_AR.", "measure", column(Z.area / 1e6)),
    ("tag evry facility with the neighborhood its sitting in", "spatial_join", column(gpd.sjoin(F, N).COUNCIL_DIST)),
    ("Per park, the number of CE_CASES points inside it.", "count_in", *tally(counts(P, C))),
    ("just the soggy bits of the parks, ie where they overlap the flood layer", "clip", area(zone(P) & zone(Z))),
    (
        "Please prepare a 100-yard notification zone around the cases that are in court.",
        "filter buffer",
        area(zone(eq(C, "STATUS", "IN COURT"), 100 * YARD)),
    ),
    (
        "fixin to drive out to live oak and pecan grove, what code cases are in those two",
        "filter by_location",
        rows(meeting(C, hood("Live Oak", "Pecan Grove"))),
    ),
    (
        "For each code case, add the distance in miles to the nearest health clinic.",
        "filter nearest",
        column(distances(C, clinic) / MILE),
    ),
    ("whats the total fines on the junk vehicle cases, all added up?", "filter summarize", value(junk.FINE_AMT.sum())),
    (
        "Dissolve the historic neighborhoods on COUNCIL_DIST.",
        "filter dissolve",
        rows(hist.COUNCIL_DIST.unique()) | area(zone(hist)),
    ),
    (
        "pruitt's retiring, so how many of pruitts cases are in each neighborhood",
        "filter count_in",
        *tally(counts(N, eq(C, "INSPECTOR", "PRUITT"))),
    ),
    (
        "Link the ACS figures to Neighborhoods by NBHD_ID and give me the four most populous.",
        "join top",
        top(J, "TOT_POP", 4),
    ),
    (
        "turn the ball fields (athletic parks) into points for the brochure map",
        "filter centroids",
        rows(ptype("Athletic")) | PT,
    ),
    (
        "Of the segments posted at 45 mph or higher, which come within 0.3 km of a park?",
        "filter near",
        nr(S[S.SPD_LMT >= 45], P, 300),
    ),
    (
        "chop off whatever road is in a VE zone and give me the rest of the network",
        "filter erase",
        length(S.difference(zone(fz("VE")))),
    ),
    ("Which neighborhoods contain more than 20 code enforcement cases?", "count_in filter", rows(N[counts(N, C) > 20])),
    ("whats our biggest park? show it with the acres", "measure top", top(P.assign(k=P.area / ACRE), "k", 1)),
    (
        "For the resurfacing list: segments with PCI below 40 that are within a quarter mile of a school.",
        "filter filter near",
        nr(S[S.PCI < 40], school, MILE / 4),
    ),
    (
        "real quick, how many still-open cases are in the historic neighborhoods? just need the number",
        "filter filter by_location summarize",
        *many(meeting(still_open, hist)),
    ),
    (
        "Determine the total hectares of neighborhood land lying farther than 1.5 miles from every library.",
        "filter buffer erase measure summarize",
        value((zone(N) - zone(lib, 1.5 * MILE)).area / HECTARE),
    ),
    (
        "neighborhoods w/ over 4000 people and not one clinic in em, its for a grant",
        "join filter filter by_location",
        rows(outside(J[J.TOT_POP > 4000], clinic)),
    ),
    (
        "Calculate code cases per 1,000 residents for each neighborhood and retain those with a rate above 5.",
        "join count_in calculate filter",
        rows(J[counts(J, C) / J.TOT_POP * 1000 > 5]),
    ),
    (
        "which 3 schools are the farthest from a fire station, and how far in feet",
        "filter filter nearest top",
        top(school.assign(k=distances(school, fire) / FOOT), "k", 3),
    ),
    (
        "Create a 400-foot corridor on each side of COASTAL HWY, merge it into one shape, and subtract the "
        "flood hazard areas.",
        "filter buffer dissolve erase",
        area(zone(eq(S, "FULLNAME", "COASTAL HWY"), 400 * FOOT) - zone(Z)),
    ),
    (
        "if we open up every school thats not in any flood area as a shelter, whats the total capacity",
        "filter by_location summarize",
        value(outside(school, Z).CAPACITY.sum()),
    ),
    (
        "Keep the stretches of collector streets that lie within 800 meters of a community center.",
        "filter filter buffer clip",
        length(cut(eq(S, "FUNC_CLASS", "COLLECTOR"), zone(center, 800))),
    ),
    (
        "dumping cases over in districts 1 and 2, draw me 500ft around each of those would ya",
        "filter filter by_location buffer",
        area(zone(meeting(dump, dist(1, 2)), 500 * FOOT)),
    ),
    (
        "What is the combined 65-and-over population of the neighborhoods that intersect a VE flood zone? "
        "Count whole neighborhoods.",
        "join filter by_location summarize",
        value(meeting(J, fz("VE")).POP_65UP.sum()),
    ),
    (
        "need spots for a fish fry: parks with a playground that dont touch any flood area and are bigger than 5 acres",
        "filter by_location measure filter",
        limit(outside(play, Z), outside(play, Z).area / ACRE, 5),
    ),
]

layers = sorted(path.relative_to(OUT).as_posix() for path in paths)
write_suite(OUT / "tatnall.json", {"name": "tatnall", "layers": layers}, "A", EVERYDAY)
write_suite(OUT / "tatnall_casual.json", {"name": "tatnall_casual", "layers": layers}, "B", CASUAL)
write_suite(OUT / "tatnall_mixed.json", {"name": "tatnall_mixed", "layers": layers}, "C", MIXED)
