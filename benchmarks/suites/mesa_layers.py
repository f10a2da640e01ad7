"""Seeded layers of Mesa Alta, an invented city, for suites whose requests are model-written."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from answers import save_files
from shapely.affinity import rotate

UTM = 32613
WEST, SOUTH, WIDTH, HEIGHT = 452000, 3842000, 12000, 9000
CITY = shapely.box(WEST, SOUTH, WEST + WIDTH, SOUTH + HEIGHT).buffer(-1500).buffer(1500, 3)
STEMS = ["Juniper", "Cholla", "Sandstone", "Coyote", "Yucca", "Alamo", "Mirador", "Ocotillo", "Piedra", "Sage"]


def names(endings):
    return [f"{stem} {ending}" for ending in endings for stem in STEMS]


def pick(rng, size, weights):
    options = list(weights)
    shares = np.array(list(weights.values()))
    return [options[index] for index in rng.choice(len(options), size, p=shares / shares.sum())]


def scatter(rng, size, gap=0):
    """Points inside the city, denser towards its middle and at least `gap` metres apart."""
    inside, points = CITY.buffer(-350), []
    while len(points) < size:
        x, y = rng.beta(1.3, 1.3, 2)
        point = shapely.Point(WEST + x * WIDTH, SOUTH + y * HEIGHT)
        if inside.contains(point) and (not points or shapely.distance(point, points).min() >= gap):
            points.append(point)
    return points


def addresses(rng, size):
    return [f"{rng.integers(100, 9900)} {rng.choice(names(['St', 'Ave']))}" for _ in range(size)]


def neighborhoods(rng):
    seeds = scatter(rng, 40, 950)
    cells = shapely.voronoi_polygons(shapely.MultiPoint(seeds), extend_to=CITY).geoms
    shapes = [next(cell for cell in cells if cell.contains(seed)).intersection(CITY) for seed in seeds]
    fields = {
        "NBHD_ID": range(101, 141),
        "NBHD_NAME": names(["Heights", "Flats", "Ridge", "Village"]),
        "COUNCIL_DIST": [1 + int((p.x - WEST) * 3 / WIDTH) + 3 * int(p.y > SOUTH + HEIGHT / 2) for p in seeds],
        "HISTORIC": pick(rng, 40, {"Y": 3, "N": 7}),
        "ASSOC_STATUS": pick(rng, 40, {"Active": 6, "Inactive": 3, None: 1}),
        "last_edited_user": pick(rng, 40, {"gisadmin": 3, "planning2": 1}),
    }
    return gpd.GeoDataFrame(fields, geometry=shapes, crs=UTM)


def housing(rng, areas):
    units = rng.integers(450, 3400, len(areas))
    fields = {
        "NBHD_ID": areas.NBHD_ID,
        "total_pop": (units * rng.uniform(1.8, 2.9, len(areas))).astype(int),
        "housing_units": units,
        "vacant_units": (units * rng.uniform(0.02, 0.17, len(areas))).astype(int),
        "median_rent": rng.integers(720, 1950, len(areas)),
        "survey_year": 2023,
    }
    return pd.DataFrame(fields).sample(frac=1, random_state=3)


def streets(rng):
    xs, ys = np.linspace(WEST + 550, WEST + WIDTH - 550, 14), np.linspace(SOUTH + 550, SOUTH + HEIGHT - 550, 11)
    nodes = np.stack(np.meshgrid(xs, ys), axis=-1) + rng.normal(0, 110, (11, 14, 2))
    records = []
    for name, route in zip(names(["Ave", "Rd", "Blvd"]), [*nodes, *nodes.swapaxes(0, 1)], strict=False):
        kind = pick(rng, 1, {"ARTERIAL": 3, "COLLECTOR": 3, "LOCAL": 4})[0]
        for index in range(len(route) - 1):
            line = shapely.LineString(route[index : index + 2])
            speed = {"ARTERIAL": 40, "COLLECTOR": 30, "LOCAL": 20}[kind] + 5 * int(rng.integers(0, 3))
            if CITY.contains(line):
                records.append({"ST_NAME": name, "FUNC_CLASS": kind, "SPEED_MPH": speed, "geometry": line})
    frame = gpd.GeoDataFrame(records, crs=UTM)
    size = len(frame)
    return frame.assign(
        SEG_ID=range(70001, 70001 + size),
        PCI=rng.integers(18, 100, size),
        BIKE_LANE=pick(rng, size, {"Y": 3, "N": 7}),
        MAINT_BY=pick(rng, size, {"CITY": 8, "COUNTY": 1, None: 1}),
    )


def parks(rng):
    shapes = []
    for centre in scatter(rng, 50, 750):
        dx, dy = rng.uniform(35, 240, 2)
        plot = shapely.box(centre.x - dx, centre.y - dy, centre.x + dx, centre.y + dy)
        shapes.append(rotate(plot, rng.uniform(0, 90)))
    fields = {
        "park_name": names(["Park", "Commons", "Green", "Field", "Grove"]),
        "category": pick(rng, 50, {"Recreation": 5, "Sports Complex": 2, "Nature Preserve": 3}),
        "playground": pick(rng, 50, {"Y": 1, "N": 1}),
        "dogs_allowed": pick(rng, 50, {"Y": 4, "N": 5, None: 1}),
        "year_opened": rng.integers(1935, 2022, 50),
        "maint_crew": pick(rng, 50, {"A": 1, "B": 1, "C": 1}),
    }
    return gpd.GeoDataFrame(fields, geometry=shapes, crs=UTM)


def facilities(rng):
    kinds = ["FIRE STATION"] * 11 + ["LIBRARY"] * 8 + ["POOL"] * 7 + ["SENIOR CENTER"] * 6 + ["POLICE STATION"] * 4
    labels = [
        f"{stem} {kind.title()}" for stem, kind in zip(names(["East", "West", "Hill", "Plaza"]), kinds, strict=False)
    ]
    fields = {
        "FAC_NAME": labels,
        "FAC_TYPE": kinds,
        "ADDRESS": addresses(rng, 36),
        "YR_BUILT": rng.integers(1950, 2023, 36),
        "ASSET_NO": [f"GS-{number}" for number in range(410, 446)],
    }
    return gpd.GeoDataFrame(fields, geometry=scatter(rng, 36, 600), crs=UTM)


def stops(rng, roads):
    served = roads[roads.FUNC_CLASS != "LOCAL"].geometry.to_numpy()
    kerbs = [line.offset_curve(rng.choice([-9, 9])) for line in rng.choice(served, 210)]
    fields = {
        "stop_id": [f"S{number}" for number in range(2001, 2211)],
        "shelter": pick(rng, 210, {"Y": 4, "N": 6}),
        "bench": pick(rng, 210, {"Y": 6, "N": 4, None: 0.5}),
        "avg_daily_boardings": rng.lognormal(3.9, 0.9, 210).astype(int),
        "fare_zone": pick(rng, 210, {"A": 2, "B": 1}),
    }
    points = [kerb.interpolate(rng.uniform(0.08, 0.92), normalized=True) for kerb in kerbs]
    return gpd.GeoDataFrame(fields, geometry=points, crs=UTM)


def permits(rng):
    fields = {
        "PermitNum": [f"BP-{number:05}" for number in range(3120, 3500)],
        "WorkType": pick(rng, 380, {"NEW": 5, "REMODEL": 6, "DEMO": 3, "SOLAR": 4, "ROOF": 3}),
        "Status": pick(rng, 380, {"Issued": 4, "Finaled": 3, "Expired": 2, "In Review": 1}),
        "Valuation": (rng.lognormal(11, 1.1, 380) // 100 * 100).astype(int),
        "SiteAddress": addresses(rng, 380),
        "ContractorLic": [None if rng.random() < 0.15 else f"GB{rng.integers(10000, 99999)}" for _ in range(380)],
    }
    return gpd.GeoDataFrame(fields, geometry=scatter(rng, 380), crs=UTM)


def write_layers(folder):
    """Write the files into `folder` and return their paths."""
    rng = np.random.default_rng(5812)
    areas, roads = neighborhoods(rng), streets(rng)
    files = {
        "Neighborhoods.gpkg": areas.to_crs(2258),
        "PW_Street_Centerlines.shp": roads.to_crs(2258),
        "parks.geojson": parks(rng).to_crs(4326),
        "City_Facilities.shp": facilities(rng).to_crs(3857),
        "bus_stops.geojson": stops(rng, roads).to_crs(4326),
        "Bldg_Permits.gpkg": permits(rng),
        "nbhd_housing_stats.csv": housing(rng, areas),
    }
    return save_files(folder, files)
