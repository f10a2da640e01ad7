"""Write the held-out suites on the City of Cambridge's open data. The requests are model-written.

    python benchmarks/suites/make_cambridge.py

Do not read them while tuning prompts, examples or grounding: they measure how well that work carries over.
"""

from pathlib import Path

from answers import (
    ACRE,
    FOOT,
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

HERE = Path(__file__).parent
NAMES = ("floodplain", "major_roads", "neighborhoods", "precincts", "private_schools", "public_schools", "water")
PATHS = [f"../../../shared/data/cambridge/{name}.geojson" for name in NAMES]

flood, roads, hoods, precincts, private, public, water = read_layers(HERE / path for path in PATHS).values()
ponds = water[water.TYPE == "POND"]
shelters = public[public.SHELTER == "YES"]
mass_ave = roads[roads.STREET == "Massachusetts Ave"]
charles = water[water.NAME == "Charles River"]
populous = precincts[precincts.TOTALPOP > 3600]


def hood(name):
    return hoods[name == hoods.NAME]


def street(name):
    return roads[name == roads.STREET]


CASES = [
    ("draw a quarter mile circle around every public school", "buffer", area(zone(public, MILE / 4))),
    ("I need a 75 yard setback around the water", "buffer", area(zone(water, 75 * YARD))),
    ("which precincts have a population over 3,600?", "filter", rows(populous)),
    ("just the ponds please", "filter", rows(ponds)),
    ("any private schools less than 1000 ft from the floodplain?", "near",
     rows_at(lambda d: near(private, flood, d), 1000 * FOOT)),
    ("what neighborhoods does the floodplain reach into", "by_location", rows(meeting(hoods, flood))),
    ("combine the precincts into their wards", "dissolve", {"rows": [11, 11]} | area(zone(precincts))),
    ("turn the precincts into center points", "centroids", rows(precincts) | {"geometry": "Point"}),
    ("how many private schools does each neighborhood have?", "count_in", column(counts(hoods, private))),
    ("work out the acreage of every neighborhood", "measure", column(hoods.area / ACRE)),
    ("put the length in miles on each road segment", "measure", column(roads.length / MILE)),
    ("for every public school, how far is the closest private school in feet?", "nearest",
     column(distances(public, private) / FOOT)),
    ("give me a 200 ft buffer along Massachusetts Ave", "filter buffer", area(zone(mass_ave, 200 * FOOT))),
    ("cut the roads down to what's inside Cambridgeport", "filter clip", length(roads.clip(hood("Cambridgeport")))),
    ("public schools that are shelters and sit within 300 feet of a major road", "filter near",
     rows_at(lambda d: near(shelters, roads, d), 300 * FOOT)),
    ("list the private schools located in North Cambridge", "filter by_location",
     rows(meeting(private, hood("North Cambridge")))),
    ("take the neighborhoods and remove everything within 500 ft of water", "buffer erase",
     area(zone(hoods).difference(zone(water, 500 * FOOT)))),
    ("what's the total population of ward 5?", "filter summarize",
     value(precincts[precincts.Ward == "5"].TOTALPOP.sum())),
    ("make 0.3 mile buffers on the private schools and melt them into a single shape", "buffer dissolve",
     {"rows": [1, 1]} | area(zone(private, 0.3 * MILE))),
    ("tally up the Harvard College owned private schools per precinct", "filter count_in",
     column(counts(precincts, private[private.OWNER.str.contains("Harvard College", na=False)]))),
    ("public schools that aren't within half a mile of the Charles River", "filter near",
     rows_at(lambda d: beyond(public, charles, d), MILE / 2)),
    ("how many miles of major roads are there altogether?", "measure summarize", value(roads.length.sum() / MILE)),
    ("I only want the stretches of road that are within 250 yards of a public school", "buffer clip",
     length(roads.clip(zone(public, 250 * YARD)))),
    ("neighborhoods smaller than 300 acres", "measure filter", rows(hoods[hoods.area < 300 * ACRE])),
    ("grab the precincts with more than 3600 people that are within 500 feet of water and save them as a new layer",
     "filter near copy", rows_at(lambda d: near(populous, water, d), 500 * FOOT)),
    ("which shelter public schools are no more than 0.4 miles from Massachusetts Ave?", "filter filter near",
     rows_at(lambda d: near(shelters, mass_ave, d), 0.4 * MILE)),
    ("private schools within 600 yards of a public school but over 1,500 ft away from the floodplain, as a copy",
     "near near copy", rows_at(lambda d: beyond(near(private, public, d), flood, 1500 * FOOT), 600 * YARD)),
    ("what part of West Cambridge is farther than a quarter mile from any public school?", "filter buffer erase",
     area(zone(hood("West Cambridge")).difference(zone(public, MILE / 4)))),
    ("buffer Memorial Dr 400 ft, dissolve it, then trim it to the Riverside neighborhood",
     "filter buffer dissolve filter clip", area(zone(street("Memorial Dr"), 400 * FOOT) & zone(hood("Riverside")))),
    ("precincts with over 3500 people and no public school inside", "filter count_in filter",
     rows(precincts[(precincts.TOTALPOP > 3500) & (counts(precincts, public) == 0)])),
    ("find the private schools in ward 8, then put 800 foot buffers on them", "filter by_location buffer",
     area(zone(meeting(private, precincts[precincts.Ward == "8"]), 800 * FOOT))),
    ("total miles of road running through East Cambridge?", "filter clip measure summarize",
     value(roads.clip(hood("East Cambridge")).length.sum() / MILE)),
    ("figure out people (TOTALPOP) per acre for the precincts and keep the ones above 50", "measure calculate filter",
     rows(precincts[precincts.TOTALPOP / (precincts.area / ACRE) > 50])),
    ("count shelter public schools by neighborhood and show only neighborhoods with 2 or more",
     "filter count_in filter",
     rows(hoods[counts(hoods, shelters) >= 2])),
    ("get the centers of the ponds, buffer those half a mile, and pick out the private schools that fall inside",
     "filter centroids buffer by_location", rows_at(lambda d: near(private, ponds.centroid, d), MILE / 2)),
    ("where is it both within 1200 ft of a public school and within 1200 ft of a private school?",
     "buffer buffer intersect", area(zone(public, 1200 * FOOT) & zone(private, 1200 * FOOT))),
]  # fmt: skip

FOLLOW_UPS = [
    (["put a 1000 ft buffer on the private schools", "hmm, too big. 600 ft"], "buffer",
     area(zone(private, 600 * FOOT))),
    (["public schools within half a mile of water", "ok now draw 100 yards around them"], "near buffer",
     area(zone(near(public, water, MILE / 2), 100 * YARD))),
    (["water within 500 feet of a major road", "ponds only"], "filter near",
     rows_at(lambda d: near(ponds, roads, d), 500 * FOOT)),
    (["number of public schools per precinct", "actually use neighborhoods"], "count_in",
     column(counts(hoods, public))),
    (["pull up Broadway from the roads", "oops, I wanted Memorial Dr"], "filter", rows(street("Memorial Dr"))),
    (["show Massachusetts Ave", "how long is all that in miles?"], "filter measure summarize",
     value(mass_ave.length.sum() / MILE)),
    (["buffer the public schools a quarter mile", "dissolve them", "keep just the part in Mid-Cambridge"],
     "buffer dissolve filter clip", area(zone(public, MILE / 4) & zone(hood("Mid-Cambridge")))),
    (["private schools within 200 ft of a major road", "and the ones that aren't?"], "near",
     rows_at(lambda d: beyond(private, roads, d), 200 * FOOT)),
    (["100 ft buffer around the floodplain", "how many private schools are in each precinct?"], "count_in",
     column(counts(precincts, private))),
    (["count the private schools in every neighborhood", "drop any with fewer than 3"], "count_in filter",
     rows(hoods[counts(hoods, private) >= 3])),
]  # fmt: skip

write_suite(HERE / "cambridge.json", {"name": "cambridge", "layers": PATHS}, "M", CASES)
write_suite(HERE / "cambridge_followups.json", {"name": "cambridge_followups", "layers": PATHS}, "N", FOLLOW_UPS)
