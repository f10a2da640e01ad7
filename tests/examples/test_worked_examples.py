"""Every shipped example, given as the model's reply to its own request, passes the whole loop with no doubt."""

import json
import zlib
from datetime import date, timedelta
from itertools import cycle, islice

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from geoai_qgis.engine.conversation import Conversation, Options
from geoai_qgis.engine.layers import from_frames
from geoai_qgis.protocol.home import resource_folder
from geoai_qgis.protocol.layers import Project

FILES = sorted((resource_folder("templates") / "examples").glob("*.json"))
EXAMPLES = [example for path in FILES for example in json.loads(path.read_text(encoding="utf-8"))["examples"]]

ROWS = 16
VALUES = {
    "fruit": ["Apple", "Pear", "Cherry"],
    "planted": [1985, 1995, 2005, 2015],
    "keeper": ["Abbey", None, "Co-op"],
    "surface": ["Gravel", "Dirt"],
    "material": ["Lead", "Iron", "Plastic"],
    "county": ["Nordmark", "Sudmark"],
    "species": ["Beech", "Larch"],
    "maker": ["Aero", "Boreas"],
    "season": [2020] * 8 + [2021] * 8,
    "orchard_no": range(1, 17),
    "megawatts": [2.0, 3.5],
    "lon": np.linspace(9.0, 9.1, ROWS),
    "lat": np.linspace(48.0, 48.1, ROWS),
    "easting": np.linspace(500_000, 504_000, ROWS),
    "northing": np.linspace(5_320_000, 5_324_000, ROWS),
}
NEW_YORK = ("lots", "hydrants")
WORLD = ("airports", "seas")


def invent(layer):
    """A layer as an example describes it. Layers of one region overlap, and the parishes tile theirs."""
    name = layer["name"]
    random = np.random.RandomState(zlib.crc32(name.encode()))
    makers = {
        "text": lambda field: [f"{field[0].upper()}x{letter}" for letter in "abcdefghijklmnop"],
        "integer": lambda _: random.choice(np.arange(20, 400), ROWS, replace=False),
        "decimal": lambda _: random.uniform(1, 60, ROWS),
        "date": lambda _: [date.today() - timedelta(days=10 * row) for row in range(ROWS)],
    }
    table = pd.DataFrame(
        {
            field: list(islice(cycle(VALUES[field]), ROWS)) if field in VALUES else makers[kind](field)
            for field, kind in layer["fields"].items()
        }
    )
    if layer["geometry"] == "none":
        return table
    starts = random.uniform(300, 3700, (ROWS, 2))
    if name == "parishes":
        shapes = [shapely.box(x, y, x + 1000, y + 1000) for x in range(0, 4000, 1000) for y in range(0, 4000, 1000)]
    elif layer["geometry"] == "line":
        shapes = shapely.linestrings(np.stack([starts, starts + random.uniform(-900, 900, (ROWS, 2))], axis=1))
    else:
        radius = 120 if name == "orchards" else 280
        shapes = (
            shapely.points(starts) if layer["geometry"] == "point" else shapely.buffer(shapely.points(starts), radius)
        )
    scale, origin, crs = (
        (0.03, (-60, -60), 4326)
        if name in WORLD
        else (1, (585_000, 4_505_000), 32618)
        if name in NEW_YORK
        else (1, (500_000, 5_320_000), 25832)
    )
    placed = shapely.transform(np.array(shapes), lambda points: points * scale + origin)
    return gpd.GeoDataFrame(table, geometry=placed, crs=crs).to_crs(layer["crs"])


def test_there_are_at_least_sixty_examples_of_both_forms():
    assert len({example["request"] for example in EXAMPLES}) >= 60
    assert 0.4 <= sum("plan" in example for example in EXAMPLES) / len(EXAMPLES) <= 0.6


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["request"][:50])
def test_an_example_answers_its_request_with_no_doubt(example, model_server, tmp_path):
    steps = example["plan"]["steps"] if "plan" in example else []
    model_server.default = {"relation": "new", "steps": steps, "code": example.get("code", ""), "question": ""}
    layers = from_frames([(layer["name"], invent(layer), "") for layer in example["layers"]])
    project = Project(workspace=str(tmp_path), results=str(tmp_path))
    # Code has to work inside the sandbox. Plans only call the operations, and are quicker without it.
    options = Options(in_process="plan" in example)
    answer = Conversation(layers, model_server.settings(), project=project, options=options).ask(example["request"])
    doubts = [finding.message for finding in answer.findings if finding.severity == "doubt"]
    assert answer.status == "ok", (answer.message, doubts)
    assert answer.outputs
    assert 0 not in [output.rows for output in answer.outputs]
