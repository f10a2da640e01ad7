"""Alder Ford, a made-up town: the sample project, and the data of "Test this model"."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from shapely.ops import substring

#: The town is drawn in metres around this point of UTM zone 14.
CENTRE = (540_000, 4_465_000)
#: Every CRS is on WGS 84, so no transformation needs a grid file. EPSG:32664 is in US feet.
METRES, DEGREES, MERCATOR, FEET = "EPSG:32614", "EPSG:4326", "EPSG:3857", "EPSG:32664"
BLOCK = 200.0
COLUMNS, ROWS = range(-10, 11), range(-7, 8)

AVENUES = (
    "Aspen Birch Cedar Dogwood Elm Fir Ginkgo Hazel Ironwood Juniper Main "
    "Larch Maple Nutmeg Oak Pine Quince Rowan Spruce Teak Walnut"
)
STREETS = "Anvil Baker Cooper Draper Ferry Glover Harvest Market Mason Orchard Potter Quarry Saddler Tanner Weaver"
DISTRICTS = {
    "Old Town": (0, 0), "Westfield": (-7, 2), "Northgate": (-2, 5), "Hillcrest": (5, 4),
    "Eastbrook": (7, -1), "Foundry": (3, -5), "Southmead": (-3, -5), "Millside": (-7, -3),
}  # fmt: skip
SCHOOLS = (
    "Bluestem Meadowlark Cottonwood Prairie Sandhill Sunflower Heron "
    "Pioneer Lakeview Goldenrod Redbud Summit Riverside Union"
)
PARKS = "Founders Bandstand Kestrel Lantern Clover Jubilee Windmill Bramble Firefly Acorn"


def write_town(folder: str | Path) -> list[Path]:
    """Write the town, the same each time. The paths are in drawing order, lowest first, and the table is last."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    *layers, (table_name, table) = _Town().frames()
    for name, frame in layers:
        paths.append(folder / f"{name}.gpkg")
        paths[-1].unlink(missing_ok=True)
        frame.to_file(paths[-1], layer=name, engine="pyogrio", use_arrow=True)
    paths.append(folder / f"{table_name}.csv")
    table.to_csv(paths[-1], index=False)
    return paths


def _bend(points: np.ndarray) -> np.ndarray:
    """From the square grid that the town is planned on to the ground, where streets curve and lean."""
    x, y = points[:, 0], points[:, 1]
    x, y = x + 70 * np.sin(y / 620) + 0.10 * y, y + 85 * np.sin(x / 800 + 0.6) - 0.06 * x
    return np.column_stack([x + CENTRE[0], y + CENTRE[1]]).round(2)


def _layer(shapes: Sequence[Any], crs: str, **columns: Any) -> gpd.GeoDataFrame:
    bent = shapely.transform(shapely.segmentize(np.array(shapes, dtype=object), 50), _bend)
    return gpd.GeoDataFrame(columns, geometry=bent, crs=METRES).to_crs(crs)


def _road_class(index: int) -> str:
    return "Arterial" if index in (0, -6, 7) else "Collector" if index % 3 == 0 else "Local"


class _Town:
    def __init__(self) -> None:
        # RandomState's stream is frozen across numpy versions; Generator's is not.
        self.random = np.random.RandomState(7)
        along = np.linspace(-2500, 2500, 126)
        self.river = shapely.LineString(np.column_stack([along, 0.22 * along - 430 + 190 * np.sin(along / 430)]))
        self.blocks = {
            (column, row): shapely.box(column * BLOCK, row * BLOCK, (column + 1) * BLOCK, (row + 1) * BLOCK)
            for column, row in product(COLUMNS[:-1], ROWS[:-1])
            if math.hypot((column + 0.5) / 10.4, (row + 0.5) / 7.6) < 1
        }
        self.outline = shapely.union_all(list(self.blocks.values()))
        dry = [block for block in self.blocks.values() if block.distance(self.river) > 30]
        self.school_blocks = self._spread(dry, 14)
        self.park_blocks = self._spread([block for block in dry if block not in self.school_blocks], 10)

    def frames(self) -> list[tuple[str, Any]]:
        makers = (
            self.districts, self.flood_zones, self.parks, self.buildings, self.rivers,
            self.roads, self.bus_stops, self.schools, self.district_census,
        )  # fmt: skip
        return [(make.__name__, make()) for make in makers]

    def _spread(self, blocks: list[Any], count: int) -> list[Any]:
        """Blocks at random, no two of them close together."""
        chosen: list[Any] = []
        for index in self.random.permutation(len(blocks)):
            if len(chosen) < count and all(blocks[index].distance(other) > 1.2 * BLOCK for other in chosen):
                chosen.append(blocks[index])
        return chosen

    def _dates(self, count: int, first: int, last: int, blank: float = 0.0) -> pd.Series:
        days = self.random.randint(0, 365 * (last - first), count)
        dates = pd.Series(pd.Timestamp(first, 1, 1) + pd.to_timedelta(days, unit="D"))
        return dates.mask(self.random.rand(count) < blank).astype("date32[pyarrow]")

    def districts(self) -> gpd.GeoDataFrame:
        members: dict[str, list[Any]] = {name: [] for name in DISTRICTS}
        for cell, block in self.blocks.items():
            members[min(DISTRICTS, key=lambda name: math.dist(DISTRICTS[name], cell))].append(block)
        return _layer(
            [shapely.union_all(blocks) for blocks in members.values()],
            METRES,
            district_id=[f"D{number}" for number in range(1, 9)],
            district=list(DISTRICTS),
            character=["Historic", "Suburban", "Suburban", "Suburban", "Mixed", "Industrial", "Mixed", "Historic"],
            founded=[1871, 1954, 1968, 1987, 1923, 1902, 1946, 1884],
        )

    def flood_zones(self) -> gpd.GeoDataFrame:
        inner = self.river.buffer(90, cap_style="flat")
        outer = self.river.buffer(210, cap_style="flat").difference(self.river.buffer(90))
        return _layer([inner, outer], METRES, risk=["High", "Moderate"], return_years=[100, 500])

    def parks(self) -> gpd.GeoDataFrame:
        insets = self.random.uniform(12, 45, 10)
        return _layer(
            [block.buffer(-inset - 20).buffer(20, 4) for block, inset in zip(self.park_blocks, insets, strict=True)],
            MERCATOR,
            park=[f"{name} Park" for name in PARKS.split()],
            kind=["Garden", "Sports", "Nature", "Playground", "Sports"] * 2,
            dogs_allowed=self.random.rand(10) < 0.6,
            inspected=self._dates(10, 2022, 2026, blank=0.2),
        )

    def buildings(self) -> gpd.GeoDataFrame:
        shapes, uses = [], []
        for cell, block in self.blocks.items():
            if block in self.park_blocks or block in self.school_blocks:
                continue
            central, works = math.hypot(*cell) < 2.6, math.dist(cell, DISTRICTS["Foundry"]) < 2.1
            for across, up in product((45, 100, 155), (50, 150)):
                use = "Industrial" if works else "Commercial" if self.random.rand() < 0.08 + 0.6 * central else ""
                half = self.random.uniform(15, 24, 2) if use else self.random.uniform(8, 16, 2)
                middle = np.array(block.bounds[:2]) + np.array([across, up]) + self.random.uniform(-3, 3, 2)
                shape = shapely.box(*(middle - half), *(middle + half))
                if self.random.rand() < 0.85 and shape.distance(self.river) > 45:
                    shapes.append(shape)
                    uses.append(use or "Residential")
        count = len(shapes)
        floors = self.random.randint(1, np.where(np.array(uses) == "Commercial", 7, 4))
        built = pd.Series(self.random.randint(1890, 2024, count), dtype="Int64")
        return _layer(
            shapes,
            FEET,
            building_id=np.arange(1001, 1001 + count),
            use=uses,
            floors=floors,
            year_built=built.mask(self.random.rand(count) < 0.04),
            assessed_value=(shapely.area(shapes) * floors * self.random.uniform(180, 420, count)).round(-3),
        )

    def rivers(self) -> gpd.GeoDataFrame:
        mouth = np.array(self.river.coords[88])
        up = np.linspace(0, 1750, 50)
        creek = shapely.LineString(mouth + np.column_stack([0.2 * up + 60 * np.sin(up / 170), up]))
        return _layer([self.river, creek], DEGREES, river=["Alder River", "Mill Creek"], width_m=[38.0, 6.5])

    def _lines(self) -> list[tuple[str, str, Any]]:
        """Each road whole: its name, class and line. Arterials run on out of town."""
        lines = [
            (f"{name} Avenue", _road_class(column), shapely.LineString([(column * BLOCK, y) for y in (-1700, 1700)]))
            for name, column in zip(AVENUES.split(), COLUMNS, strict=True)
        ] + [
            (f"{name} Street", _road_class(2 * row), shapely.LineString([(x, row * BLOCK) for x in (-2400, 2400)]))
            for name, row in zip(STREETS.split(), ROWS, strict=True)
        ]
        town = self.outline.buffer(1, join_style="mitre")
        banks = self.river.buffer(45)
        reach = {"Collector": town, "Local": town.difference(banks)}
        return [(name, kind, line.intersection(reach.get(kind, line))) for name, kind, line in lines]

    def roads(self) -> gpd.GeoDataFrame:
        rows = [
            (name, kind, substring(part, start, end, normalized=True))
            for name, kind, line in self._lines()
            for part in shapely.get_parts(line)
            if part.length > 100
            for start, end in pairwise(np.linspace(0, 1, math.ceil(part.length / 1200) + 1))
        ]
        names, kinds, shapes = zip(*rows, strict=True)
        return _layer(
            shapes,
            METRES,
            road=names,
            category=kinds,
            speed_limit=[{"Arterial": 60, "Collector": 50, "Local": 30}[kind] for kind in kinds],
            resurfaced=self._dates(len(rows), 2004, 2026, blank=0.1),
        )

    def bus_stops(self) -> gpd.GeoDataFrame:
        routes = {"Market Street": "Red", "Main Avenue": "Blue", "Elm Avenue": "Green", "Potter Street": "Gold"}
        rows = [
            (f"{name} {number}", routes[name], shapely.Point(stop.x + 9, stop.y + 9))
            for name, _, line in self._lines()
            if name in routes
            for number, along in enumerate(np.arange(330, line.length, 400), start=1)
            if self.outline.intersects(stop := line.interpolate(along))
        ]
        names, lines, shapes = zip(*rows, strict=True)
        return _layer(
            shapes,
            MERCATOR,
            stop=names,
            route=lines,
            shelter=self.random.rand(len(rows)) < 0.55,
            boardings=self.random.randint(15, 480, len(rows)),
        )

    def schools(self) -> gpd.GeoDataFrame:
        levels = ["Elementary"] * 8 + ["Middle"] * 4 + ["High"] * 2
        sizes = {"Elementary": 310, "Middle": 520, "High": 980}
        pupils = pd.Series([round(sizes[level] * self.random.uniform(0.6, 1.4)) for level in levels], dtype="Int64")
        offsets = self.random.uniform(-35, 35, (14, 2))
        return _layer(
            shapely.points(shapely.get_coordinates(shapely.centroid(self.school_blocks)) + offsets),
            DEGREES,
            school=[f"{name} School" for name in SCHOOLS.split()],
            level=levels,
            operator=["Private" if index % 5 == 2 else "Public" for index in range(14)],
            pupils=pupils.mask(pupils.index == 5),
            opened=self._dates(14, 1925, 2020),
        )

    def district_census(self) -> pd.DataFrame:
        residents = self.random.randint(2200, 6400, 8)
        income = pd.Series(self.random.randint(41, 96, 8) * 1000, dtype="Int64")
        return pd.DataFrame(
            {
                "district_id": [f"D{number}" for number in range(1, 9)],
                "residents": residents,
                "households": (residents / self.random.uniform(2.1, 2.9, 8)).astype(int),
                "median_income": income.mask(income.index == 5),
            }
        )
