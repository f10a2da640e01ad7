"""Make the layers of an invented port city, named as untidily as real open data.

The requests asked of them, in `make_port.py`, are model-written. Everything is drawn in metres from the city's
south-west corner, with the sea to the west, and then written in several CRSs. The same seed gives the same city.
"""

from itertools import pairwise, product
from pathlib import Path
from random import Random
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
from shapely import Geometry, LineString, MultiPoint, Point, Polygon, box, voronoi_polygons

Record = dict[str, Any]

SEED = 4107
WIDTH, HEIGHT = 7200, 6000
UTM, EASTING, NORTHING = 32610, 428_000, 5_198_000
STATE_PLANE_FEET = 2286

SHORE = LineString([(700 + 380 * np.sin(y / 800) + 120 * np.sin(y / 270), y) for y in np.linspace(0, HEIGHT, 121)])
LAND = Polygon([*SHORE.coords, (WIDTH, HEIGHT), (WIDTH, 0)])

NEIGHBOURHOODS = {
    "South Shore": ("Cannery Flats", "Ropewalk", "Millpond", "Alder Bench"),
    "Central": ("Old Customs", "Chandlers Row", "Signal Hill", "Fairmount"),
    "North Shore": ("Gull Point", "Netloft", "Pilots Rest", "Cedar Heights"),
}
AVENUES = ("Harbor", "Capstan", "Keel", "Bosun", "Lantern", "Juniper", "Madrona", "Summit", "Quarry", "Orchard")
CROSS_STREETS = ("Tern", "Heron", "Osprey", "Plover", "Commerce", "Market", "Dunlin", "Curlew", "Petrel", "Brant")
LAND_USES = {"RES": 110, "COM": 210, "IND": 310, "WAREHOUSE": 340, "PARK": 610}
TERMINALS = ("South Basin", "Customs Quay", "Pier 9", "Gull Point Terminal")


def frame(records: list[Record], crs: int) -> gpd.GeoDataFrame:
    layer = gpd.GeoDataFrame(records, crs=UTM)
    layer.geometry = layer.translate(EASTING, NORTHING)
    layer.insert(0, "OBJECTID", range(1, len(layer) + 1))
    return layer.to_crs(crs)


def flag(random: Random, share: float) -> str:
    return "Y" if random.random() < share else "N"


def sometimes_null(random: Random, content: Any, share: float = 0.08) -> Any:
    return None if random.random() < share else content


def edited(random: Random) -> Record:
    date = f"{random.randint(2016, 2023)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
    return {"EDIT_USR": random.choice(("GISADMIN", "tkowal", "mreyes", None)), "EDIT_DT": date}


def neighbourhoods(random: Random) -> list[Record]:
    seeds = [
        Point(1500 + 1550 * column + random.uniform(-400, 400), 1000 + 2000 * row + random.uniform(-450, 450))
        for row, column in product(range(3), range(4))
    ]
    cells = voronoi_polygons(MultiPoint(seeds), extend_to=LAND, ordered=True).geoms
    names = [(district, name) for district, members in NEIGHBOURHOODS.items() for name in members]
    return [
        {"NBHD_CD": f"N{number:02}", "NBHD_NM": name, "PLAN_DIST": district, **edited(random), "geometry": cell & LAND}
        for number, ((district, name), cell) in enumerate(zip(names, cells, strict=True), 1)
    ]


def households(random: Random, areas: list[Record]) -> pd.DataFrame:
    records = []
    for area in areas:
        people = random.randint(1800, 12500)
        homes = round(people / random.uniform(1.9, 2.9))
        records.append(
            {
                "nbhd_code": area["NBHD_CD"],
                "acs_yr": 2022,
                "tot_pop": people,
                "tot_hh": homes,
                "hh_no_veh": round(homes * random.uniform(0.03, 0.3)),
                "med_hh_inc": random.randrange(36_050, 104_000, 100),
                "rev_note": sometimes_null(random, "revised", 0.75),
            }
        )
    random.shuffle(records)
    return pd.DataFrame(records)


def streets(random: Random) -> list[Record]:
    nodes = {
        (i, j): (1330 + 620 * i + random.uniform(-70, 70), 250 + 610 * j + random.uniform(-70, 70))
        for i, j in product(range(10), range(10))
    }
    routes = [(f"{name} Ave", i, [nodes[i, j] for j in range(10)]) for i, name in enumerate(AVENUES)]
    routes += [(f"{name} St", j, [nodes[i, j] for i in range(10)]) for j, name in enumerate(CROSS_STREETS)]
    records = []
    for name, position, points in routes:
        kind = {0: "ARTERIAL", 4: "ARTERIAL", 2: "COLLECTOR", 7: "COLLECTOR"}.get(position, "LOCAL")
        speed, traffic = {"ARTERIAL": (40, 19_000), "COLLECTOR": (30, 8000), "LOCAL": (25, 1800)}[kind]
        records += [
            {
                "SEG_ID": f"{name[:3].upper()}-{number:03}",
                "FULL_NM": name.upper(),
                "FUNC_CLS": kind,
                "TRUCK_RTE": flag(random, 0.03 if kind == "LOCAL" else 0.6),
                "SPD_LIM_MPH": speed + random.choice((-5, 0, 0, 5)),
                "AADT": sometimes_null(random, round(traffic * random.uniform(0.5, 1.5))),
                "SIDEWALK_YN": flag(random, 0.65),
                **edited(random),
                "geometry": LineString(ends),
            }
            for number, ends in enumerate(pairwise(points), 1)
        ]
    return records


def parcels(random: Random, roads: list[Record]) -> list[Record]:
    taken: list[Geometry] = [road["geometry"] for road in roads]
    records: list[Record] = []
    while len(records) < 520:
        x, y = random.triangular(300, WIDTH, 900), random.uniform(0, HEIGHT)
        waterfront = SHORE.distance(Point(x, y)) < 1300
        (use,) = random.choices(list(LAND_USES), (3, 2, 3, 3, 0.7) if waterfront else (8, 2, 0.7, 0.6, 0.9))
        side = 70 if use in ("RES", "COM") else 125
        shape = box(x, y, x + side * random.uniform(0.5, 1.6), y + side * random.uniform(0.5, 1.6))
        if not LAND.contains(shape) or shape.dwithin(taken, 8).any():
            continue
        taken.append(shape)
        vacant = "N" if use == "PARK" else flag(random, 0.18)
        records.append(
            {
                "APN": f"{random.randint(100, 999)}-{len(records):04}",
                "LU_CD": LAND_USES[use],
                "LU_DESC": use,
                "OWN_TYP": "CITY" if use == "PARK" else random.choices(("PRIVATE", "PORT", "CITY"), (8, 1.5, 1))[0],
                "VACANT_FLG": vacant,
                "YR_BUILT": None if vacant == "Y" or use == "PARK" else random.randint(1895, 2021),
                "ASSD_VAL": round(shape.area * random.uniform(30, 260)),
                **edited(random),
                "geometry": shape,
            }
        )
    return records


def tsunami_zones() -> list[Record]:
    records = []
    covered = Polygon()
    for hazard, reach in (("HIGH", 480), ("MODERATE", 1050), ("LOW", 1750)):
        inland = [(x + reach * (1 + 0.35 * np.sin(y / 520 + reach)), y) for x, y in SHORE.coords]
        flooded = Polygon([*SHORE.coords, *reversed(inland)])
        for south, north in pairwise((0, 2100, 4000, HEIGHT)):
            shape = (flooded - covered) & box(0, south, WIDTH, north)
            records.append({"HAZ_LVL": hazard, "MDL_RUN": "L1-2019b", "ADOPTED": "Y", "geometry": shape})
        covered |= flooded
    return records


def berths(random: Random) -> list[Record]:
    records = []
    for number in range(44):
        along = (number + random.uniform(0.2, 0.8)) / 44
        quay = SHORE.interpolate(along, normalized=True)
        records.append(
            {
                "BERTH_NO": f"B-{number + 1:02}",
                "TERM_NM": TERMINALS[int(along * len(TERMINALS))],
                "CARGO_TYP": random.choice(("CONTAINER", "DRY BULK", "LIQUID BULK", "FISHING", "PASSENGER")),
                "DEPTH_FT": sometimes_null(random, random.randint(14, 52) + 0.5),
                "SHORE_PWR": flag(random, 0.4),
                "REMARKS": sometimes_null(random, "see 2018 survey", 0.85),
                "geometry": Point(quay.x + 15, quay.y),
            }
        )
    return records


def tanks(random: Random) -> list[Record]:
    records: list[Record] = []
    while len(records) < 150:
        point = Point(random.triangular(200, WIDTH, 700), random.uniform(0, HEIGHT))
        if LAND.buffer(-20).contains(point):
            records.append(
                {
                    "TANK_ID": f"T{7000 + 13 * len(records)}",
                    "SUBSTANCE": random.choices(("DIESEL", "GASOLINE", "HEATING OIL", "WASTE OIL"), (4, 3, 2, 1))[0],
                    "CAP_GAL": sometimes_null(random, random.randrange(550, 30_000, 100)),
                    "STATUS": random.choices(("ACTIVE", "CLOSED", "ABANDONED"), (6, 2.5, 1.5))[0],
                    "LEAK_YN": flag(random, 0.22),
                    "INSTALL_YR": sometimes_null(random, random.randint(1958, 2020)),
                    **edited(random),
                    "geometry": point,
                }
            )
    return records


def write_port(folder: Path) -> list[Path]:
    """Write the seven files, and return their paths."""
    random = Random(SEED)
    areas, roads = neighbourhoods(random), streets(random)
    layers = {
        "PLN_Nbhd_Bndy.shp": frame(areas, STATE_PLANE_FEET),
        "tax_parcels_2023.gpkg": frame(parcels(random, roads), STATE_PLANE_FEET).astype({"YR_BUILT": "Int64"}),
        "Street_CL.gpkg": frame(roads, UTM).astype({"AADT": "Int64"}),
        "tsunami_haz_v2.gpkg": frame(tsunami_zones(), 3857),
        "port_berths_pt.geojson": frame(berths(random), 4326),
        "ENV_StorageTanks.gpkg": frame(tanks(random), 4326).astype({"CAP_GAL": "Int64", "INSTALL_YR": "Int64"}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, layer in layers.items():
        (folder / name).unlink(missing_ok=True)
        layer.to_file(folder / name)
    table = folder / "acs_nbhd_est.csv"
    households(random, areas).to_csv(table, index=False)
    return [*(folder / name for name in layers), table]
