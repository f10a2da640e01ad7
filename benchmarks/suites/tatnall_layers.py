"""Seeded layers of Port Tatnall, an invented city, for suites whose requests are model-written."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from answers import save_files
from shapely import LineString, MultiPoint, Point, Polygon

HOME = "+proj=aeqd +lon_0=-81.55 +lat_0=31.85 +datum=WGS84"
CITY = Polygon([(-6000, -4200), (-500, -5000), (5600, -4300), (6300, 500), (5200, 4600), (-1000, 5000), (-6200, 3900)])
NAMES = (
    "Old Town,Magnolia Heights,Cotton Exchange,Live Oak,Pecan Grove,Shell Bluff,Indigo Point,Millville,Cypress Bend,"
    "Tabby Row,Laurel Hill,Depot Square,Sweetgum,Heron Landing,Rice Hope,Beaulieu,Carver Village,Fairmount,Sandfly,"
    "Palmetto Acres,Bethel,Camellia Woods,Dunbar,Longleaf,Oyster Point,Pinecrest,Rosedale,Turpentine Flats,Whitfield,"
    "Yamacraw"
)
STREETS = (
    "JEFFERSON ST,AZALEA DR,VICTORY BLVD,PEACHTREE ST,DOGWOOD LN,MLK JR BLVD,FERRY RD,HABERSHAM ST,CHURCH ST,"
    "BAY ST,PLANTERS RD,COASTAL HWY,GWINNETT ST,MOSS AVE,WHARF RD,OGLETHORPE AVE,JASMINE ST,CANAL ST"
)
PARKS = (
    "Forsyth,Daffin,Emmet,Bacon,Hull,Tompkins,Wells,Cann,Davant,Myers,Baldwin,Kensington,Sylvan,Tremont,Ridgewood,"
    "Coffee,Blackshear,Dixon,Feiler,Hitch,Lamara,Mohawk,Pierpont,Savary,Tatem,Windsor"
)
IDS = [f"N{i:02}" for i in range(1, 31)]


def layer(fields, shapes):
    return gpd.GeoDataFrame(fields, geometry=list(shapes), crs=HOME)


def blob(rng, centre, radius, corners=11):
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    reaches = radius * rng.uniform(0.75, 1.2, corners)
    return Polygon([(centre.x + np.cos(t) * d, centre.y + np.sin(t) * d) for t, d in zip(angles, reaches, strict=True)])


def scatter(rng, size, apart=0, inset=60):
    points, inner = [], CITY.buffer(-inset)
    while len(points) < size:
        point = Point(rng.uniform(-6300, 6300), rng.uniform(-5000, 5000))
        if inner.contains(point) and (not apart or all(point.distance(other) > apart for other in points)):
            points.append(point)
    return points


def neighborhoods(rng):
    seeds = scatter(rng, 30, 1350)
    cells = shapely.voronoi_polygons(MultiPoint(seeds), extend_to=CITY.buffer(5000)).geoms
    fields = {
        "NBHD_ID": IDS,
        "NAME": NAMES.split(","),
        "COUNCIL_DIST": [1 + int((np.arctan2(s.y, s.x) + np.pi) / (2 * np.pi) * 5) for s in seeds],
        "HISTORIC": ["Y" if i % 4 == 0 else "N" for i in range(30)],
    }
    return layer(fields, [next(c for c in cells if c.contains(s)).intersection(CITY) for s in seeds])


def streets(rng):
    lines, names, classes = [], [], []
    for i, name in enumerate(STREETS.split(",")):
        across = (i % 9 - 4) * (1000 if i < 9 else 1280) + rng.uniform(-150, 150)
        xy = [(t + rng.uniform(-90, 90), across + rng.uniform(-130, 130)) for t in np.arange(-6400, 6401, 400)]
        xy = xy if i < 9 else [p[::-1] for p in xy]
        for j in range(0, len(xy) - 2, 2):
            piece = LineString(xy[j : j + 3])
            if CITY.contains(piece):
                lines.append(piece)
                names.append(name)
                classes.append(
                    "ARTERIAL" if i in (2, 5, 11, 15) else "COLLECTOR" if i in (0, 7, 9, 13, 17) else "LOCAL"
                )
    size = len(lines)
    speeds = {"ARTERIAL": [40, 45, 55], "COLLECTOR": [30, 35, 40], "LOCAL": [20, 25, 30]}
    fields = {
        "SEG_ID": range(1001, 1001 + size),
        "FULLNAME": names,
        "FUNC_CLASS": classes,
        "SPD_LMT": [int(rng.choice(speeds[kind])) for kind in classes],
        "PCI": rng.integers(18, 100, size),
        "SURF_TYPE": rng.choice(["ASPHALT", "CONCRETE", "BRICK", "DIRT"], size, p=[0.6, 0.17, 0.13, 0.1]),
        "EVAC_RTE": ["Y" if name in ("COASTAL HWY", "VICTORY BLVD", "FERRY RD") else "N" for name in names],
    }
    return layer(fields, lines)


def facilities(rng):
    names = NAMES.split(",")
    kinds = ["Fire Station"] * 8 + ["Library"] * 6 + ["Community Center"] * 12 + ["Health Clinic"] * 8 + ["School"] * 22
    fields = {
        "FAC_NAME": [
            f"Fire Station {i + 1}" if k == "Fire Station" else f"{names[i * 7 % 30]} {k}" for i, k in enumerate(kinds)
        ],
        "FAC_TYPE": kinds,
        "YEAR_BUILT": rng.integers(1925, 2022, 56),
        "CAPACITY": rng.integers(3, 90, 56) * 10,
        "GENERATOR": rng.choice(["Yes", "No"], 56),
    }
    return layer(fields, scatter(rng, 56, 350))


def code_cases(rng):
    size = 520
    kinds = ["OVERGROWN LOT", "JUNK VEHICLE", "ILLEGAL DUMPING", "UNSAFE STRUCTURE", "STANDING WATER"]
    fields = {
        "CASE_NO": [f"CE-{24000 + i}" for i in range(size)],
        "VIOL_TYPE": rng.choice(kinds, size, p=[0.3, 0.2, 0.2, 0.13, 0.17]),
        "STATUS": rng.choice(["OPEN", "CLOSED", "IN COURT"], size, p=[0.38, 0.5, 0.12]),
        "OPEN_DT": pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 1095, size), "D"),
        "FINE_AMT": rng.choice([0, 75, 150, 250, 400, 600, 1000], size),
        "INSPECTOR": rng.choice(np.array(["BOUDREAUX", "GAINES", "PRUITT", "WASHINGTON", None], object), size),
    }
    return layer(fields, scatter(rng, size))


def parks(rng):
    fields = {
        "PARK_NAME": [f"{name} Park" for name in PARKS.split(",")],
        "PARK_TYPE": [["Regional", "Pocket", "Athletic", "Nature Preserve"][i % 4] for i in range(26)],
        "PLAYGROUND": rng.choice(["Y", "N"], 26),
    }
    radii = [(250, 400), (40, 80), (120, 200), (180, 350)]
    centres = scatter(rng, 26, 1000, 500)
    return layer(fields, [blob(rng, centre, rng.uniform(*radii[i % 4])) for i, centre in enumerate(centres)])


def flood_zones(rng):
    zones = ["AE", "AE", "X", "VE", "A"] * 4
    fields = {
        "FLD_AR_ID": [f"13999C_{i + 1}" for i in range(20)],
        "FLD_ZONE": zones,
        "STATIC_BFE": [float(rng.integers(8, 17)) if zone in ("AE", "VE") else None for zone in zones],
    }
    return layer(fields, [blob(rng, centre, rng.uniform(420, 700), 16) for centre in scatter(rng, 20, 1700, 250)])


def census(rng):
    people = rng.integers(900, 8200, 30)
    homes = (people / rng.uniform(2.1, 2.9, 30)).astype(int)
    fields = {
        "NBHD_ID": IDS,
        "TOT_POP": people,
        "HOUSEHOLDS": homes,
        "MED_HH_INC": rng.integers(24000, 108000, 30),
        "POP_65UP": (people * rng.uniform(0.07, 0.3, 30)).astype(int),
        "HH_NO_VEH": (homes * rng.uniform(0.02, 0.24, 30)).astype(int),
    }
    return pd.DataFrame(fields)


def write_layers(folder):
    """Write the files into `folder` and return their paths."""
    rng = np.random.default_rng(1733)
    files = {
        "Neighborhoods.gpkg": neighborhoods(rng).to_crs(2239),
        "ST_CL.gpkg": streets(rng).to_crs(2239),
        "Public_Facilities.gpkg": facilities(rng).to_crs(4326),
        "CE_CASES.gpkg": code_cases(rng).to_crs(3857),
        "Parks.gpkg": parks(rng).to_crs(26917),
        "S_FLD_HAZ_AR.gpkg": flood_zones(rng).to_crs(4269),
        "acs22_nbhd.csv": census(rng),
    }
    return save_files(folder, files)
