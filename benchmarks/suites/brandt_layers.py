"""The layers of Brandt, a city in Kansas: all of this content is invented and model-written."""

from itertools import pairwise, product
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from answers import save_files
from numpy.random import Generator
from shapely.affinity import rotate, translate

UTM, STATE_PLANE_FEET, WEB_MERCATOR, DEGREES = 26914, 3419, 3857, 4326
WEST, SOUTH = 612_000, 4_352_000
CITY = shapely.Polygon([(0, 900), (1500, 0), (10200, 0), (11000, 2600), (11000, 8000), (2400, 8000), (0, 6100)])

NEIGHBORHOODS = (
    "Stockyards, Prairie View, Elm Grove, Southgate, Kessler, Lindale, Airport Heights, Westwood, Germantown, "
    "Depot Hill, Old Town, Millrace, Fairlawn, Eastborough, Sunset Acres, College Hill, Garfield, Courthouse Square, "
    "Riverside, Oakdale, Meadowlark, Quail Run, Highland, Bellview, Cottonwood, Northridge, Country Club, Stonegate"
)
AVENUES = "Adams Benton Custer Douglas Euclid Funston Grand Harvey Iron Jewell Kearny Lincoln"
STREETS = "1st 5th 9th 13th 17th 21st 25th 29th 33rd 37th 41st 45th 49th 53rd 57th"
SURNAMES = (
    "Albers Baxter Carver Dunlap Eberle Foster Gage Hauser Ingalls Jansen Koenig Landon Mercer Nolte Olsen Pruitt "
    "Quigley Ritter Sauer Thayer Ulrich Voss Weller Yoder Zeller Amundsen Burke Colby Dietz Engel Frey Groves Holt "
    "Irwin Judd Kline"
)


def frame(fields: dict[str, object], shapes: list[shapely.Geometry], crs: int) -> gpd.GeoDataFrame:
    """Shapes drawn in metres from the city's corner, as a layer in this CRS."""
    placed = [translate(shape, WEST, SOUTH) for shape in shapes]
    return gpd.GeoDataFrame(fields, geometry=placed, crs=UTM).to_crs(crs)


def jitter(rng: Generator, x: float, y: float, most: float) -> tuple[float, float]:
    return x + rng.uniform(-most, most), y + rng.uniform(-most, most)


def scatter(rng: Generator, count: int, apart: float, spread: float) -> list[shapely.Point]:
    """Points in the city, denser downtown and no closer together than `apart`."""
    inner = CITY.buffer(-250)
    points: list[shapely.Point] = []
    while len(points) < count:
        point = shapely.Point(rng.normal((5500, 3900), spread))
        if inner.contains(point) and (not points or shapely.distance(point, points).min() > apart):
            points.append(point)
    return points


def neighborhoods(rng: Generator) -> gpd.GeoDataFrame:
    seeds = [jitter(rng, 900 + 1550 * x, 1100 + 1950 * y, 600) for y, x in product(range(4), range(7))]
    cells = shapely.voronoi_polygons(shapely.MultiPoint(seeds), extend_to=CITY.buffer(5000)).geoms
    shapes = [next(cell for cell in cells if cell.contains(shapely.Point(seed))) & CITY for seed in seeds]
    fields: dict[str, object] = {
        "NBHD_ID": [f"N{number:02}" for number in range(1, 29)],
        "NBHD_NAME": NEIGHBORHOODS.split(", "),
        "COUNCIL_DIST": [int(digit) for digit in "1112222113332244333554444555"],
        "CDBG_ELIG": ["Y" if flag else "N" for flag in rng.random(28) < 0.38],
    }
    return frame(fields, shapes, STATE_PLANE_FEET)


def census(rng: Generator) -> pd.DataFrame:
    people = rng.integers(900, 7800, 28)
    fields: dict[str, object] = {
        "NBHD_ID": [f"N{number:02}" for number in range(1, 29)],
        "TOT_POP": people,
        "HSG_UNITS": (people / rng.uniform(1.9, 2.8, 28)).astype(int),
        "POP_65UP": (people * rng.uniform(0.07, 0.29, 28)).astype(int),
        "MED_HH_INC": rng.integers(29_000, 108_000, 28),
    }
    return pd.DataFrame(fields).iloc[rng.permutation(28)]


def centerlines(rng: Generator) -> gpd.GeoDataFrame:
    nodes = {(x, y): jitter(rng, 330 + 740 * x, 280 + 675 * y, 120) for x, y in product(range(15), range(12))}
    runs = [(f"{name} Ave", [nodes[x, y] for x in range(15)]) for y, name in enumerate(AVENUES.split())]
    runs += [(f"{name} St", [nodes[x, y] for y in range(12)]) for x, name in enumerate(STREETS.split())]
    kinds = ("LOCAL", "COLLECTOR", "ARTERIAL", "LOCAL")
    speeds = {"LOCAL": (20, 25, 30), "COLLECTOR": (30, 35, 40), "ARTERIAL": (35, 40, 45, 50)}
    segments = [
        (name, kinds[number % 4], line)
        for number, (name, run) in enumerate(runs)
        for line in map(shapely.LineString, pairwise(run))
        if CITY.buffer(-20).contains(line)
    ]
    count = len(segments)
    fields: dict[str, object] = {
        "SEG_ID": [f"S{1000 + number}" for number in range(count)],
        "FULL_NAME": [name.upper() for name, _, _ in segments],
        "FUNC_CLASS": [kind for _, kind, _ in segments],
        "SPD_LIM": [int(rng.choice(speeds[kind])) for _, kind, _ in segments],
        "PCI": rng.integers(18, 100, count),
        "BIKE_LN": rng.choice(["Y", "N"], count, p=[0.2, 0.8]),
    }
    return frame(fields, [line for _, _, line in segments], STATE_PLANE_FEET)


def parks(rng: Generator) -> gpd.GeoDataFrame:
    kinds = rng.permutation(["Neighborhood"] * 17 + ["Community"] * 8 + ["Pocket"] * 7 + ["Nature Preserve"] * 4)
    halves = {"Pocket": (20, 40), "Neighborhood": (55, 130), "Community": (130, 210), "Nature Preserve": (170, 240)}
    shapes = []
    for kind, centre in zip(kinds, scatter(rng, 36, 750, 4000), strict=True):
        wide, high = rng.uniform(*halves[kind], 2)
        outline = shapely.box(centre.x - wide, centre.y - high, centre.x + wide, centre.y + high)
        shapes.append(rotate(outline, rng.uniform(-20, 20)) & CITY)
    fields: dict[str, object] = {
        "PARK_NAME": [f"{name} Park" for name in SURNAMES.split()],
        "PARK_TYPE": kinds,
        "PLAYGROUND": rng.choice(["Yes", "No"], 36, p=[0.55, 0.45]),
        "YEAR_EST": rng.integers(1905, 2021, 36),
    }
    return frame(fields, shapes, WEB_MERCATOR)


def flood_zones() -> gpd.GeoDataFrame:
    river = shapely.LineString([(x, 2300 + 0.3 * x + 650 * np.sin(x / 950)) for x in range(-500, 11600, 200)])
    creek = shapely.LineString([(3900 + 420 * np.sin(y / 600), y) for y in range(3000, 8500, 200)])
    wide = (river.buffer(240) | creek.buffer(120)) & CITY
    fringe = ((river.buffer(430) | creek.buffer(250)) & CITY) - wide
    panels = [shapely.box(x, -100, x + 2800, 8100) for x in range(-100, 11000, 2800)]
    pieces = [
        (code, chance, part)
        for code, chance, shape in (("AE", "100-YEAR", wide), ("X500", "500-YEAR", fringe))
        for panel in panels
        for part in shapely.get_parts(shape & panel)
        if part.area > 100
    ]
    fields: dict[str, object] = {
        "FLD_AR_ID": [f"20901C_{number}" for number in range(1, len(pieces) + 1)],
        "FLD_ZONE": [code for code, _, _ in pieces],
        "FLD_EVENT": [chance for _, chance, _ in pieces],
    }
    return frame(fields, [part for _, _, part in pieces], UTM)


def facilities(rng: Generator) -> gpd.GeoDataFrame:
    sizes = {"Fire Station": 8, "Library": 6, "Recreation Center": 7, "Police Station": 4, "Storm Shelter": 19}
    kinds = [kind for kind, size in sizes.items() for _ in range(size)]
    names = [
        f"Fire Station {number + 1}" if kind == "Fire Station" else f"{SURNAMES.split()[number * 5 % 36]} {kind}"
        for number, kind in enumerate(kinds)
    ]
    fields: dict[str, object] = {
        "FAC_NAME": names,
        "FAC_TYPE": kinds,
        "YR_BUILT": rng.integers(1938, 2023, len(kinds)),
        "GENERATOR": rng.choice(["Y", "N"], len(kinds)),
    }
    return frame(fields, scatter(rng, len(kinds), 600, 3500), DEGREES)


def permits(rng: Generator) -> gpd.GeoDataFrame:
    count = 420
    typical = {"NEW RESIDENTIAL": 290e3, "NEW COMMERCIAL": 950e3, "REMODEL": 48e3, "ROOFING": 14e3}
    typical |= {"DEMOLITION": 19e3, "SOLAR": 24e3}
    kinds = rng.choice(list(typical), count, p=[0.18, 0.09, 0.27, 0.24, 0.1, 0.12])
    issued = pd.Timestamp("2022-01-03") + pd.to_timedelta(np.sort(rng.integers(0, 1090, count)), unit="D")
    firms = ["Voss Builders LLC", "Smoky Hill Construction", "Tri-County Contracting", "Dietz & Sons", None]
    fields: dict[str, object] = {
        "PERMIT_NO": [f"BP{day:%y}-{number:04}" for number, day in enumerate(issued, 1)],
        "PMT_TYPE": kinds,
        "STATUS": rng.choice(["OPEN", "FINALED", "EXPIRED"], count, p=[0.3, 0.56, 0.14]),
        "ISSUE_DT": issued,
        "VALUATION": [int(typical[kind] * rng.lognormal(0, 0.55)) for kind in kinds],
        "CONTRACTOR": [firms[number] for number in rng.choice(5, count, p=[0.2, 0.25, 0.25, 0.18, 0.12])],
    }
    return frame(fields, scatter(rng, count, 30, 2900), STATE_PLANE_FEET)


def write_layers(folder: Path) -> list[Path]:
    """Writes the seven layers, the same each time, and returns their paths."""
    streams = [np.random.default_rng([1871, number]) for number in range(6)]
    layers = {
        "Neighborhoods": neighborhoods(streams[0]),
        "ST_CNTRLN": centerlines(streams[1]),
        "Parks": parks(streams[2]),
        "FLD_HAZ_AR": flood_zones(),
        "City_Facilities": facilities(streams[3]),
        "BLDG_PMTS": permits(streams[4]),
    }
    files = {f"{name}.gpkg": layer for name, layer in layers.items()}
    return save_files(folder, files | {"ACS_NBHD_2022.csv": census(streams[5])})
