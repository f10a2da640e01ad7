"""The layers of Alder, a Canadian city: all content is invented and model-written."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from answers import save_files
from shapely import affinity

UTM = 26917  # NAD83 / UTM zone 17N, in which everything is drawn
WEST, SOUTH, WIDTH, HEIGHT = 531_000, 4_851_000, 13_000, 10_000
CORNERS = [(0, 0.12), (0.3, 0), (0.92, 0.03), (1, 0.45), (0.95, 0.94), (0.5, 1), (0.04, 0.9)]
CITY = shapely.Polygon([(WEST + x * WIDTH, SOUTH + y * HEIGHT) for x, y in CORNERS])
STEMS = ["Birch", "Cartier", "Dunmore", "Elgin", "Fenwick", "Glencoe", "Huron", "Kinross", "Laurier", "Tamarack"]


def names(rng: np.random.Generator, endings: list[str], count: int) -> list[str]:
    return rng.permutation([f"{stem} {ending}" for stem in STEMS for ending in endings])[:count].tolist()


def draw(rng: np.random.Generator, shares: dict[str | None, float], count: int) -> list[str | None]:
    values = list(shares)
    return [values[index] for index in rng.choice(len(values), count, p=list(shares.values()))]


def scatter(rng: np.random.Generator, count: int, gap: float, margin: float) -> list[shapely.Point]:
    """Points at least `gap` metres from one another and `margin` metres inside the city limit."""
    inside = CITY.buffer(-margin)
    points: list[shapely.Point] = []
    while len(points) < count:
        point = shapely.Point(WEST + rng.uniform(0, WIDTH), SOUTH + rng.uniform(0, HEIGHT))
        if inside.contains(point) and (shapely.distance(point, points) >= gap).all():
            points.append(point)
    return points


def districts(rng: np.random.Generator, count: int, gap: float) -> list[shapely.Polygon]:
    seeds = scatter(rng, count, gap, 300)
    cells = shapely.voronoi_polygons(shapely.MultiPoint(seeds), extend_to=CITY).geoms
    return [next(cell for cell in cells if cell.contains(seed)).intersection(CITY) for seed in seeds]


def neighbourhoods(rng: np.random.Generator) -> gpd.GeoDataFrame:
    shapes = districts(rng, 44, 1100)
    middle = CITY.centroid
    centres = [shape.centroid for shape in shapes]
    fields = {
        "NBHD_ID": range(101, 145),
        "NBHD_NAME": names(rng, ["Heights", "Village", "Mills", "Crossing", "Landing"], 44),
        "PLANNING_DISTRICT": [
            "Central"
            if centre.distance(middle) < 2500
            else ("North" if centre.y > middle.y else "South") + ("east" if centre.x > middle.x else "west")
            for centre in centres
        ],
        "OP_DESIGNATION": draw(rng, {"Residential": 0.5, "Mixed Use": 0.2, "Employment": 0.18, "Rural": 0.12}, 44),
    }
    return gpd.GeoDataFrame(fields, geometry=shapes, crs=UTM)


def wards(rng: np.random.Generator) -> gpd.GeoDataFrame:
    councillors = ["M. Tremblay", "H. Gill", "S. MacLeod", "A. Wong", "J. Roy", "P. Okafor", "L. Silva", "D. Friesen"]
    fields = {"WARD_NO": range(1, 9), "WARD_NAME": [f"Ward {n}" for n in range(1, 9)], "COUNCILLOR": councillors}
    return gpd.GeoDataFrame(fields, geometry=districts(rng, 8, 2900), crs=UTM)


def parks(rng: np.random.Generator) -> gpd.GeoDataFrame:
    radii = {"Parkette": 45, "Neighbourhood Park": 105, "Community Park": 200, "Natural Area": 270}
    classes = draw(rng, {"Parkette": 0.25, "Neighbourhood Park": 0.4, "Community Park": 0.2, "Natural Area": 0.15}, 70)
    shapes = []
    for centre, kind in zip(scatter(rng, 70, 760, 400), classes, strict=True):
        angles = (np.arange(7) + rng.uniform(-0.3, 0.3, 7)) * 2 * np.pi / 7
        reach = radii[str(kind)] * rng.uniform(0.75, 1.15) * rng.uniform(0.8, 1.2, 7)
        outline = shapely.Polygon(np.column_stack([reach * np.cos(angles), reach * np.sin(angles)]))
        shapes.append(affinity.translate(outline, centre.x, centre.y))
    endings = ["Park", "Green", "Common", "Woods", "Meadow", "Grove", "Memorial Park", "Fields"]
    fields = {
        "PARK_ID": [f"PK-{n:03}" for n in range(1, 71)],
        "PARK_NAME": names(rng, endings, 70),
        "PARK_CLASS": classes,
        "OFF_LEASH": draw(rng, {"Y": 0.2, "N": 0.8}, 70),
        "OUTDOOR_RINK": draw(rng, {"Y": 0.3, "N": 0.7}, 70),
        "YEAR_OPENED": rng.integers(1925, 2023, 70),
    }
    return gpd.GeoDataFrame(fields, geometry=shapes, crs=UTM)


def roads(rng: np.random.Generator) -> gpd.GeoDataFrame:
    """A bent grid of ten avenues and eight streets, cut at the crossings."""
    grid = np.stack(np.meshgrid(np.linspace(0.07, 0.91, 10) * WIDTH, np.linspace(0.12, 0.88, 8) * HEIGHT), axis=-1)
    grid += rng.uniform(-240, 240, grid.shape) + np.array([WEST, SOUTH])
    routes = [*grid, *grid.transpose(1, 0, 2)]
    titles = [f"{stem} St" for stem in STEMS[:8]] + [f"{stem} Ave" for stem in reversed(STEMS)]
    classes = rng.permutation(["Arterial"] * 5 + ["Collector"] * 6 + ["Local"] * 7).tolist()
    usual = {"Arterial": ([60, 70, 80], 24_000), "Collector": ([50, 60], 9000), "Local": ([30, 40, 50], 2000)}
    records = []
    for nodes, title, kind in zip(routes, titles, classes, strict=True):
        speeds, traffic = usual[kind]
        for index in range(len(nodes) - 1):
            start, end = nodes[index : index + 2]
            records.append(
                {
                    "SEGMENT_ID": 5001 + len(records),
                    "STREET_NAME": title,
                    "ROAD_CLASS": kind,
                    "SPEED_LIMIT": int(rng.choice(speeds)),
                    "AADT": int(traffic * rng.uniform(0.45, 1.6)),
                    "BIKE_FACILITY": draw(rng, {"Cycle Track": 0.14, "Painted Lane": 0.24, "None": 0.62}, 1)[0],
                    "geometry": shapely.LineString([start, (start + end) / 2 + rng.uniform(-70, 70, 2), end]),
                }
            )
    return gpd.GeoDataFrame(records, crs=UTM)


def stops(rng: np.random.Generator, streets: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    served = streets.iloc[rng.choice(len(streets), 120)]
    points = [
        line.offset_curve(rng.choice([-1, 1]) * rng.uniform(8, 16)).interpolate(rng.uniform(0.1, 0.9), normalized=True)
        for line in served.geometry
    ]
    fields = {
        "STOP_ID": range(2001, 2121),
        "STOP_NAME": [f"{rng.integers(10, 2400)} {street}" for street in served.STREET_NAME],
        "SHELTER": draw(rng, {"Yes": 0.4, "No": 0.6}, 120),
        "ACCESSIBLE": draw(rng, {"Yes": 0.7, "No": 0.3}, 120),
        "WKDY_BOARDINGS": rng.lognormal(4.4, 0.9, 120).astype(int),
    }
    return gpd.GeoDataFrame(fields, geometry=points, crs=UTM)


def permits(rng: np.random.Generator) -> gpd.GeoDataFrame:
    kinds = draw(rng, {"New Construction": 0.3, "Addition": 0.2, "Alteration": 0.35, "Demolition": 0.15}, 260)
    new = np.array(kinds) == "New Construction"
    issued = pd.Timestamp("2021-01-04") + pd.to_timedelta(rng.integers(0, 1450, 260), unit="D")
    builders = {"Northline Homes Ltd": 0.25, "Gagnon & Fils Inc": 0.2, "Redpine Contracting": 0.35, None: 0.2}
    fields = {
        "PERMIT_NO": [f"BP-{year}-{n:04}" for n, year in enumerate(issued.year, 1)],
        "WORK_TYPE": kinds,
        "PERMIT_STATUS": draw(rng, {"Issued": 0.4, "Closed": 0.45, "Cancelled": 0.15}, 260),
        "ISSUE_DATE": issued,
        "CONST_VALUE": (rng.lognormal(11.2, 0.9, 260) * np.where(new, 14, 1)).astype(int),
        "UNITS_CREATED": np.where(new, rng.integers(1, 40, 260), 0),
        "CONTRACTOR": draw(rng, builders, 260),
    }
    return gpd.GeoDataFrame(fields, geometry=scatter(rng, 260, 40, 30), crs=UTM)


def census(rng: np.random.Generator, areas: gpd.GeoDataFrame) -> pd.DataFrame:
    density = areas.OP_DESIGNATION.map({"Residential": 2600, "Mixed Use": 3800, "Employment": 450, "Rural": 120})
    people = (density * areas.area / 1e6 * rng.uniform(0.6, 1.4, len(areas))).astype(int)
    fields = {
        "NBHD_ID": areas.NBHD_ID,
        "POP_2021": people,
        "POP_65_PLUS": (people * rng.uniform(0.08, 0.3, len(areas))).astype(int),
        "PRIVATE_DWELLINGS": (people / rng.uniform(1.9, 3.1, len(areas))).astype(int),
        "MEDIAN_HH_INCOME": rng.integers(104, 280, len(areas)) * 500 + 200,
    }
    return pd.DataFrame(fields)


def off_edges(points: gpd.GeoDataFrame, edges: shapely.Geometry) -> gpd.GeoDataFrame:
    """Without the points so near a boundary that a change of datum could move them across it."""
    return points[points.distance(edges) > 3]


def write_layers(folder: Path) -> list[Path]:
    """Write the seven layers, in the mix of CRSs that a portal's downloads have."""
    rng = np.random.default_rng(1867)
    areas, streets, electoral, green = neighbourhoods(rng), roads(rng), wards(rng), parks(rng)
    edges = pd.concat([areas.boundary, electoral.boundary, green.boundary]).union_all()
    layers = {
        "Neighbourhood_Boundaries": (areas, UTM),
        "Electoral_Wards": (electoral, UTM),
        "Parks_and_Open_Space": (green, 3857),
        "Road_Centrelines": (streets, UTM),
        "Transit_Stops": (off_edges(stops(rng, streets), edges), 4326),
        "Building_Permits": (off_edges(permits(rng), edges), 4326),
    }
    # Short edges stay where they are in any CRS.
    files = {
        f"{name}.gpkg": layer.set_geometry(layer.segmentize(200)).to_crs(crs) for name, (layer, crs) in layers.items()
    }
    return save_files(folder, files | {"Census_2021_Neighbourhood_Profiles.csv": census(rng, areas)})
