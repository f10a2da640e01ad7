"""Brandt's two suites, held out of tuning: the city and the requests are invented and model-written."""

import sys
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import shapely
from answers import (
    ACRE,
    FOOT,
    HECTARE,
    MILE,
    YARD,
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
from brandt_layers import write_layers

Layer = gpd.GeoDataFrame
Case = tuple[Any, ...]


def above(values: pd.Series, limit: float) -> pd.Series:
    """Which measured values exceed the limit; none may lie within 1 % of it."""
    return clear(values, limit) > limit


def near(layer: Layer, other: Layer, metres: float) -> Layer:
    return layer[~above(distances(layer, other), metres)]


def beyond(layer: Layer, other: Layer, metres: float) -> Layer:
    return layer[above(distances(layer, other), metres)]


def meeting(layer: Layer, other: Layer) -> Layer:
    """The features that meet the other layer; half a metre either way must not change them."""
    shape = zone(other)
    found = layer.intersects(shape.buffer(0.5))
    assert found.equals(layer.intersects(shape.buffer(0.1).buffer(-0.6))), "a feature lies on an edge"
    return layer[found]


def outside(layer: Layer, other: Layer) -> Layer:
    return layer.drop(meeting(layer, other).index)


def tally(polygons: Layer, points: Layer) -> pd.Series:
    """The points in each polygon; none may lie on an edge."""
    assert distances(points, polygons.boundary).min() > 0.1, "a point lies on an edge"
    return counts(polygons, points)


def clipped(layer: Layer, shape: shapely.Geometry) -> gpd.GeoSeries:
    return layer.intersection(shape)


class City:
    """The layers in the measuring CRS, and selections from them."""

    def __init__(self, paths: list[Path]) -> None:
        self.layers = read_layers(paths)
        table = self.layers["ACS_NBHD_2022"].set_index("NBHD_ID").astype(int)
        self.layers["Neighborhoods"] = self.layers["Neighborhoods"].join(table, on="NBHD_ID")

    def select(self, name: str, conditions: tuple[str, ...]) -> Layer:
        layer = self.layers[name]
        for condition in conditions:
            layer = layer.query(condition)
        return layer

    def hoods(self, *conditions: str) -> Layer:
        return self.select("Neighborhoods", conditions)

    def streets(self, *conditions: str) -> Layer:
        return self.select("ST_CNTRLN", conditions)

    def parks(self, *conditions: str) -> Layer:
        return self.select("Parks", conditions)

    def flood(self, *conditions: str) -> Layer:
        return self.select("FLD_HAZ_AR", conditions)

    def sites(self, *conditions: str) -> Layer:
        return self.select("City_Facilities", conditions)

    def permits(self, *conditions: str) -> Layer:
        return self.select("BLDG_PMTS", conditions)


FIRE, LIBRARY = "FAC_TYPE == 'Fire Station'", "FAC_TYPE == 'Library'"
SHELTER, REC = "FAC_TYPE == 'Storm Shelter'", "FAC_TYPE == 'Recreation Center'"
HOMES, COMMERCIAL = "PMT_TYPE == 'NEW RESIDENTIAL'", "PMT_TYPE == 'NEW COMMERCIAL'"
DEMOLITION, SOLAR, OPEN = "PMT_TYPE == 'DEMOLITION'", "PMT_TYPE == 'SOLAR'", "STATUS == 'OPEN'"
ARTERIAL, BIKE = "FUNC_CLASS == 'ARTERIAL'", "BIKE_LN == 'Y'"
AE, CDBG, PLAYGROUND = "FLD_ZONE == 'AE'", "CDBG_ELIG == 'Y'", "PLAYGROUND == 'Yes'"


def ordinary(city: City) -> list[Case]:
    """An analyst's requests; every third is casually worded."""
    hoods, streets, parks = city.hoods, city.streets, city.parks
    flood, sites, permits = city.flood, city.sites, city.permits
    by_district = hoods().dissolve("COUNCIL_DIST")
    eligible_by_district = hoods(CDBG).dissolve("COUNCIL_DIST")
    dearest = meeting(permits(), hoods("COUNCIL_DIST == 4")).nlargest(5, "VALUATION")
    solar_counts = tally(hoods(), permits(SOLAR))
    return [
        ("Generate 1,200 ft buffers for all city facilities", "buffer", area(zone(sites(), 1200 * FOOT))),
        ("List the street segments whose PCI is below 40", "filter", rows(streets("PCI < 40"))),
        ("can you pull up just the demolition permits", "filter", rows(permits(DEMOLITION))),
        (
            "Extract the building permits located within 250 feet of a park",
            "near",
            rows(near(permits(), parks(), 250 * FOOT)),
        ),
        ("Select every park that intersects a flood hazard area", "by_location", rows(meeting(parks(), flood()))),
        (
            "need council district polygons, just dissolve the neighborhoods on their district",
            "dissolve",
            rows(by_district) | area(zone(by_district)),
        ),
        ("Convert the parks to centroid points", "centroids", rows(parks()) | {"geometry": "Point"}),
        (
            "For every neighborhood, give the number of building permits that fall in it",
            "count_in",
            column(tally(hoods(), permits())),
        ),
        ("stick an acreage column on the parks pls", "measure", column(parks().area / ACRE)),
        (
            "Clip the street centerlines with the flood hazard areas",
            "clip",
            length(clipped(streets(), zone(flood()))),
        ),
        (
            "Calculate how far each city facility is from its closest park, in feet",
            "nearest",
            column(distances(sites(), parks()) / FOOT),
        ),
        ("give me a 75 yard buffer on the parks, thanks", "buffer", area(zone(parks(), 75 * YARD))),
        (
            "Draw a three-quarter-mile buffer around each fire station",
            "filter buffer",
            area(zone(sites(FIRE), 0.75 * MILE)),
        ),
        (
            "Cut the street centerlines down to the portion inside the College Hill neighborhood",
            "filter clip",
            length(clipped(streets(), zone(hoods("NBHD_NAME == 'College Hill'")))),
        ),
        (
            "any open permits sitting in a flood hazard area? show me those",
            "filter by_location",
            rows(meeting(permits(OPEN), flood())),
        ),
        (
            "Identify the storm shelters that are no more than 400 m from a park",
            "filter near",
            rows(near(sites(SHELTER), parks(), 400)),
        ),
        (
            "Combine the CDBG-eligible neighborhoods into one feature per council district",
            "filter dissolve",
            rows(eligible_by_district) | area(zone(eligible_by_district)),
        ),
        (
            "how many roofing permits has each neighborhood got",
            "filter count_in",
            column(tally(hoods(), permits("PMT_TYPE == 'ROOFING'"))),
        ),
        (
            "Attach the ACS table to Neighborhoods by NBHD_ID and keep median household incomes under $55,000",
            "join filter",
            rows(hoods("MED_HH_INC < 55000")),
        ),
        ("Which parks cover more than 12 acres?", "measure filter", rows(parks()[above(parks().area, 12 * ACRE)])),
        (
            "take the zone AE flood areas out of the neighborhoods so i can see what's left",
            "filter erase",
            area(zone(hoods()) - zone(flood(AE))),
        ),
        (
            "Return the city facilities farther than 2,000 feet from any arterial street",
            "filter near",
            rows(beyond(sites(), streets(ARTERIAL), 2000 * FOOT)),
        ),
        (
            "Produce a single dissolved polygon of everything within a quarter mile of a park",
            "buffer dissolve",
            {"rows": [1, 1]} | area(zone(parks(), MILE / 4)),
        ),
        (
            "just want the bits of street that are within 500 ft of a city facility, trim off the rest",
            "buffer clip",
            length(clipped(streets(), zone(sites(), 500 * FOOT))),
        ),
        (
            "Show new residential permits that lie within 0.5 km of a park with a playground",
            "filter filter near",
            rows(near(permits(HOMES), parks(PLAYGROUND), 500)),
        ),
        (
            "Map the portions of council district 2 that are over a mile from every fire station",
            "filter filter buffer erase",
            area(zone(hoods("COUNCIL_DIST == 2")) - zone(sites(FIRE), MILE)),
        ),
        (
            "so which of the CDBG eligible neighborhoods don't have a storm shelter",
            "filter filter count_in filter",
            rows(hoods(CDBG)[tally(hoods(CDBG), sites(SHELTER)) == 0]),
        ),
        (
            "What is the total mileage of arterial streets inside flood zone AE?",
            "filter filter clip measure summarize",
            value(clipped(streets(ARTERIAL), zone(flood(AE))).length.sum() / MILE),
        ),
        (
            "Using TOT_POP from the ACS table, find the neighborhoods with more than 4,000 people per square mile",
            "join measure calculate filter",
            rows(hoods()[above(hoods().TOT_POP / hoods().area * MILE**2, 4000)]),
        ),
        (
            "tally up solar permits by neighborhood and only show me the ones with 3 or more",
            "filter count_in filter",
            rows(solar_counts[solar_counts >= 3]),
        ),
        (
            "Select permits issued in 2024 that are within 300 feet of an arterial and outside all flood hazard areas",
            "filter filter near by_location",
            rows(outside(near(permits("ISSUE_DT >= '2024-01-01'"), streets(ARTERIAL), 300 * FOOT), flood())),
        ),
        (
            "Buffer the libraries by 1 km and the recreation centers by 1.5 km, and output where the two overlap",
            "filter buffer filter buffer intersect",
            area(zone(sites(LIBRARY), 1000) & zone(sites(REC), 1500)),
        ),
        (
            "grab the 5 highest valuation permits in council district 4 for me",
            "filter by_location top",
            column(dearest.VALUATION),
        ),
        (
            "Put a 600 foot buffer on the demolition permits that are in CDBG-eligible neighborhoods",
            "filter filter by_location buffer",
            area(zone(meeting(permits(DEMOLITION), hoods(CDBG)), 600 * FOOT)),
        ),
        (
            "Find the centroids of the parks of type Community, then select the city facilities within 900 m of them",
            "filter centroids near",
            rows(near(sites(), parks("PARK_TYPE == 'Community'").centroid, 900)),
        ),
        (
            "ok buffer the streets with bike lanes 200 m, dissolve that, then clip it to district 3",
            "filter buffer dissolve filter clip",
            area(zone(streets(BIKE), 200) & zone(hoods("COUNCIL_DIST == 3"))),
        ),
    ]


def casual(city: City) -> list[Case]:
    """Requests in a chat tone, with asides, typos and everyday words."""
    hoods, streets, parks = city.hoods, city.streets, city.parks
    flood, sites, permits = city.flood, city.sites, city.permits
    by_zone = flood().dissolve("FLD_ZONE")
    biggest = parks().assign(size=parks().area).nlargest(3, "size")
    shelter_counts = tally(hoods(), sites(SHELTER, "GENERATOR == 'Y'"))
    open_counts = tally(hoods(), permits(OPEN))
    return [
        (
            "hey we're mailing notices about the mowing schedule, can i get a 300 ft ring around all the parks",
            "buffer",
            area(zone(parks(), 300 * FOOT)),
            area(zone(parks(), 300 * FOOT) - zone(parks())),
        ),
        (
            "which permits have nobody filled in for the contractor? auditor is asking",
            "filter",
            rows(permits("CONTRACTOR.isna()")),
        ),
        ("show me the roads where ur allowed to go 45 or faster", "filter", rows(streets("SPD_LIM >= 45"))),
        (
            "doing a history display for the lobby, i need the city facilites that went up before 1970",
            "filter",
            rows(sites("YR_BUILT < 1970")),
        ),
        (
            "big rain coming thursday... which of our facilities are in any of the flood areas",
            "by_location",
            rows(meeting(sites(), flood())),
        ),
        (
            "permits within like 150 yards of a city facility, can u highlight those",
            "near",
            rows(near(permits(), sites(), 150 * YARD)),
        ),
        (
            "the flood layer is chopped into a bunch of pieces, smush them together so theres one shape per zone",
            "dissolve",
            rows(by_zone) | area(zone(by_zone)),
        ),
        (
            "i just need a dot in the middle of each neighbourhood to hang labels on",
            "centroids",
            rows(hoods()) | {"geometry": "Point"},
        ),
        (
            "curious how many city facilities each neighborhood has, could you add that",
            "count_in",
            column(tally(hoods(), sites())),
        ),
        (
            "paving guys want to know how long each street segment is, in feet. add it as a column?",
            "measure",
            column(streets().length / FOOT),
        ),
        (
            "for every permit tell me how far away the closest park is, meters is fine",
            "nearest",
            column(distances(permits(), parks())),
        ),
        (
            "chop the flood areas out of the parks, i only want the ground that stays dry",
            "erase",
            area(zone(parks()) - zone(flood())),
        ),
        (
            "tornado season again lol. half mile circles around the storm shelters please",
            "filter buffer",
            area(zone(sites(SHELTER), MILE / 2)),
        ),
        (
            "got a meeting in germantown tonight, trim the streets to just that neighborhood",
            "filter clip",
            length(clipped(streets(), zone(hoods("NBHD_NAME == 'Germantown'")))),
        ),
        (
            "worried about dust, are there teardown permits within 1000 ft of a park? show me wich ones",
            "filter near",
            rows(near(permits(DEMOLITION), parks(), 1000 * FOOT)),
        ),
        (
            "the councilwoman for district 5 wants to see all the permits in her district, can you pull them",
            "filter by_location",
            rows(meeting(permits(), hoods("COUNCIL_DIST == 5"))),
        ),
        (
            "where are the new homes going? count the new residential permits for each nieghborhood",
            "filter count_in",
            column(tally(hoods(), permits(HOMES))),
        ),
        (
            "hook the acs numbers up to the neighborhoods and show the ones with over 900 seniors (65 and up)",
            "join filter",
            rows(hoods("POP_65UP > 900")),
        ),
        (
            "settle a bet for me, what are our 3 biggest parks",
            "measure top",
            rows(biggest) | area(zone(biggest)),
            column(biggest.area / ACRE),
            column(biggest.area / HECTARE),
            column(biggest.area),
        ),
        (
            "whats the total dollar value of all the solar permits, its for the sustainability newsletter",
            "filter summarize",
            value(permits(SOLAR).VALUATION.sum()),
        ),
        (
            "chief asked which permits are more than 1.8 miles from a firehouse, straight line is fine",
            "filter near",
            rows(beyond(permits(), sites(FIRE), 1.8 * MILE)),
        ),
        (
            "can you go 350 m out from every city facility and melt it all into one blob",
            "buffer dissolve",
            {"rows": [1, 1]} | area(zone(sites(), 350)),
        ),
        (
            "looking for park deserts, so whatever's left of the neighborhoods once u remove everything within "
            "600 meters of a park",
            "buffer erase",
            area(zone(hoods()) - zone(parks(), 600)),
        ),
        (
            "my kid's scout troop needs a map lol. parks that have a playground, but as points not shapes",
            "filter centroids",
            rows(parks(PLAYGROUND)) | {"geometry": "Point"},
        ),
        (
            "inspector is heading out, find him the permits that are still open and within a half mile of a libary",
            "filter filter near",
            rows(near(permits(OPEN), sites(LIBRARY), MILE / 2)),
        ),
        (
            "for the grant app: how many miles of street with bike lanes do we have inside the cdbg neighborhoods, "
            "one number is all i need",
            "filter filter clip measure summarize",
            value(clipped(streets(BIKE), zone(hoods(CDBG))).length.sum() / MILE),
        ),
        (
            "what parts of district 1 are more than 1 km from a storm shelter? ppl keep calling about it",
            "filter filter buffer erase",
            area(zone(hoods("COUNCIL_DIST == 1")) - zone(sites(SHELTER), 1000)),
        ),
        (
            "if the power goes out we're in trouble, which neighborhoods dont have a single storm shelter with a "
            "generator",
            "filter count_in filter",
            rows(shelter_counts[shelter_counts == 0]),
        ),
        (
            "trying to see where we're backed up. count open permits per neighborhood, keep the ones with more than 6",
            "filter count_in filter",
            rows(open_counts[open_counts > 6]),
        ),
        (
            "which neighborhoods are at least 20% seniors? the acs table has the 65+ count and the total",
            "join calculate filter",
            rows(hoods()[above(hoods().POP_65UP / hoods().TOT_POP, 0.2)]),
        ),
        (
            "roughly how many acres of parkland are in the 100 year floodplain, all added up",
            "filter clip measure summarize",
            value((zone(parks()) & zone(flood(AE))).area / ACRE),
        ),
        (
            "apartment hunting for my mom haha, show me the area thats within a mile of a library and also within "
            "a quarter mile of a park",
            "filter buffer buffer intersect",
            area(zone(sites(LIBRARY), MILE) & zone(parks(), MILE / 4)),
        ),
        (
            "need the beat up streets (pci under 50) that come within 500 feet of a rec center, whole segments pls",
            "filter filter near",
            rows(near(streets("PCI < 50"), sites(REC), 500 * FOOT)),
        ),
        (
            "gotta notify the neighbors, so take the new commercial permits in district 3 and draw 400 ft around each",
            "filter filter by_location buffer",
            area(zone(meeting(permits(COMMERCIAL), hoods("COUNCIL_DIST == 3")), 400 * FOOT)),
        ),
        (
            "show me remodel permits that are close to a park, say 300 m, but not in any flood area",
            "filter near by_location",
            rows(outside(near(permits("PMT_TYPE == 'REMODEL'"), parks(), 300), flood())),
        ),
        (
            "budget thing, for each of the cdbg neighborhoods add up what the permits issued in 2023 there were worth",
            "filter filter summarize_in",
            column(sums(hoods(CDBG), permits("ISSUE_DT.dt.year == 2023"), "VALUATION")),
        ),
    ]


def main(folder: Path) -> None:
    paths = write_layers(folder)
    city = City(paths)
    layers = sorted(path.name for path in paths)
    for name, prefix, cases in (("brandt", "B", ordinary(city)), ("brandt_casual", "BC", casual(city))):
        write_suite(folder / f"{name}.json", {"name": name, "layers": layers}, prefix, cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
