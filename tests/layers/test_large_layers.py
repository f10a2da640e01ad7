"""The thresholds are lowered, so that a few thousand rows take the path of millions."""

import importlib
import random
import subprocess
import sys

import geopandas as gpd
import numpy as np
import pytest
import shapely

from geoai_qgis.engine.layers import (
    TooLarge,
    converted,
    excerpts,
    files,
    from_files,
    from_frames,
    from_specs,
    layer,
    memory,
    opening,
    read_arrow,
)
from geoai_qgis.engine.plans import load_catalogue, validate
from geoai_qgis.operations.conditions import passing
from geoai_qgis.protocol.home import PACKAGE, home
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Field, LayerSpec, Needs, Source
from geoai_qgis.protocol.plans import Condition, Plan, Step

COUNT = 6000
USES = ["House", " house ", "Shop", "shop's", "Café", "CAFÉ", "100%", "a_b", "", None]


@pytest.fixture(autouse=True)
def low_thresholds(monkeypatch):
    monkeypatch.setattr(layer, "WHOLE", 1000)
    monkeypatch.setattr(layer, "SAMPLE", 400)
    monkeypatch.setattr(importlib.import_module("geoai_qgis.engine.layers.excerpts"), "LARGE", 1000)


@pytest.fixture(scope="module")
def lots():
    numbers = np.arange(COUNT)
    data = {"n": numbers, "use": USES * (COUNT // 10), "share": numbers / 10, "sold": "2024-05-01"}
    frame = gpd.GeoDataFrame(
        data, geometry=shapely.points(numbers % 100 * 50 + 5e5, numbers // 100 * 50 + 56e5), crs=32611
    )
    frame.loc[77, "use"] = "Lighthouse"
    return frame


@pytest.fixture
def path(lots, tmp_path):
    lots.to_file(tmp_path / "lots.gpkg")
    return tmp_path / "lots.gpkg"


@pytest.fixture
def reads(monkeypatch):
    seen, read = [], files.FileReader.read
    monkeypatch.setattr(
        files.FileReader, "read", lambda self, wanted, host: seen.append(wanted) or read(self, wanted, host)
    )
    return seen


@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
def test_a_large_layer_is_described_from_a_sample_spread_over_it(lots, tmp_path, reads, suffix):
    lots.to_file(tmp_path / f"lots{suffix}")
    profile = from_files([tmp_path / f"lots{suffix}"])[0].profile(Host())
    assert [wanted.limit for wanted in reads] == [400]
    assert (profile.sampled, profile.count, profile.extent) == (True, COUNT, tuple(lots.total_bounds))
    assert (profile.fields[0].distinct, profile.fields[0].unique) == (400, None)
    assert profile.fields[0].mean == pytest.approx(COUNT / 2, rel=0.05)


def test_a_value_that_the_sample_missed_is_not_refused(path):
    profile = from_files([path])[0].profile(Host())
    assert "Lighthouse" not in profile.fields[1].values
    where = [{"field": "use", "test": "=", "value": "Lighthouse"}]
    plan = validate(Plan((Step("filter", {"layer": "lots", "where": where}, "kept"),)), [profile], load_catalogue())
    assert "Lighthouse" in repr(plan)


def test_only_needed_columns_and_rows_are_read_and_none_twice(path, reads):
    where = (Condition("n", "<", 10),)
    first = from_files([path])[0]
    frame = read_arrow(first.arrow(Host(), Needs(("use",), where)))
    assert (list(frame.columns), len(frame) <= 11) == (["n", "use", "geometry"], True)
    assert [finding.code for finding in first.findings] == ["filtered_at_source"]
    reads.clear()
    second = from_files([path])[0]
    second.profile(Host())
    second.arrow(Host(), Needs(("use",), (*where, Condition("use", "=", "Shop"))))
    assert reads == []
    wider = read_arrow(second.arrow(Host(), Needs(("share",), where)))
    assert [(wanted.needs.fields, wanted.geometry) for wanted in reads] == [(("share",), False)]
    assert list(wider["share"]) == [n / 10 for n in wider["n"]]
    assert len(second.frame(Host())) == COUNT


def test_a_layers_own_filter_holds_in_its_sample_its_count_and_its_rows(path):
    source = Source(str(path), where="n < 5 OR n >= 4000 -- the outer ones")
    (filtered,) = from_specs(
        [LayerSpec(str(path), "lots", "1", "point", fields=(Field("n", "integer"),), source=source)]
    )
    profile = filtered.profile(Host())
    assert (profile.count, profile.sampled, 5 in profile.fields[0].values) == (2005, True, False)
    assert list(read_arrow(filtered.arrow(Host(), Needs(where=(Condition("n", "between", [3, 4000]),))))["n"]) == [
        3,
        4,
        4000,
    ]


def test_a_pushed_filter_never_loses_a_row_that_the_plan_would_keep(lots, path):
    chance = random.Random(4)
    conditions = [Condition("use", test, use) for test in ("=", "contains", "starts with", "!=") for use in USES[:8]]
    conditions += [Condition("use", "in", ["shop", "HOUSE"]), Condition("use", "not blank"), Condition("use", "blank")]
    conditions += [Condition("share", test, chance.randrange(COUNT) / 10) for test in ("=", ">", ">=", "<", "<=", "!=")]
    conditions += [
        Condition("n", "between", [50, 5]),
        Condition("sold", ">", "2020"),
        Condition("sold", "during", "2024"),
    ]
    (source,) = from_files([path])
    narrowed = 0
    for condition in conditions:
        converted._conversions.clear()
        read = set(read_arrow(source.arrow(Host(), Needs(("n",), (condition,))))["n"])
        assert read >= set(lots["n"][passing(lots[condition.field], condition.test, condition.value)]), condition
        narrowed += len(read) < COUNT
    assert narrowed > 15


def test_a_layer_too_large_is_refused_before_it_is_read_unless_a_filter_makes_it_fit(path, reads):
    (source,) = from_files([path])
    with pytest.raises(TooLarge, match="selected features, the visible extent or a filter"):
        source.arrow(Host(), memory_mb=1)
    assert [wanted.limit for wanted in reads] == [400]
    assert len(read_arrow(source.arrow(Host(), Needs(where=(Condition("n", "<=", 99),)), memory_mb=1))) == 100


@pytest.mark.parametrize("name", ["lots.csv", "lots.parquet"])
def test_a_file_that_is_read_all_at_once_is_refused_unread_if_it_cannot_fit(name, lots, tmp_path, monkeypatch):
    (lots.to_csv if name.endswith("csv") else lots.to_parquet)(tmp_path / name)
    monkeypatch.setattr(memory, "allowed_bytes", lambda _: 100_000)
    monkeypatch.setattr(opening, "_parquet", None)
    monkeypatch.setattr(opening.tables, "read", lambda *_, **__: pytest.fail("It was read."))
    with pytest.raises(TooLarge, match="lots needs about"):
        from_files([tmp_path / name])[0].profile(Host())


def test_excerpts_overlap_also_across_crss(lots):
    corner = lots.iloc[-3:]
    ponds = corner.set_geometry(corner.buffer(10)).to_crs(4326)
    layers = from_frames([("lots", lots, ""), ("ponds", ponds, "")])
    parts = {name: read_arrow(path) for name, path in excerpts(layers, Host()).items()}
    assert (len(parts["lots"]), len(parts["ponds"])) == (2000, 3)
    assert len(parts["lots"].sjoin(parts["ponds"].to_crs(lots.crs))) == 3
    assert excerpts(layers[1:], Host()) is None


def test_the_copies_are_bounded_and_the_least_used_goes_first(lots, monkeypatch):
    monkeypatch.setattr(converted, "IN_USE_SECONDS", 0)
    monkeypatch.setattr(converted, "MOST_FILES", 2)
    a, b, c = from_frames([("part", lots[start : start + 5], "") for start in (10, 20, 30)])
    paths = [source.arrow(Host()) for source in (a, b, a, c)]
    assert [path.exists() for path in paths] == [True, False, True, True]
    assert list(b.frame(Host())["n"]) == [20, 21, 22, 23, 24]


def test_copies_go_with_their_process_and_a_killed_ones_with_the_next(lots):
    mine = from_frames([("part", lots[40:45], "")])[0].arrow(Host())
    (home() / "layers" / "killed").mkdir()
    code = (
        "import pandas; from geoai_qgis.engine.layers import from_frames; from geoai_qgis.protocol.host import Host;"
        "assert from_frames([('t', pandas.DataFrame({'n': [1]}), '')])[0].arrow(Host()).exists()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=PACKAGE.parent)
    assert [entry for entry in (home() / "layers").iterdir() if entry.is_dir()] == [mine.parent]
