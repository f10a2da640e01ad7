"""Model-written plans on the City of Calgary's data, against answers computed with plain GeoPandas."""

import pytest

from geoai_qgis.engine.layers import from_files
from geoai_qgis.protocol.host import Host
from tests.support.frames import compiled, run, step, where

LOCAL = "+proj=aeqd +lat_0=51.03 +lon_0=-114.08 +datum=WGS84"
MEASURES = {
    "rows": len,
    "area": lambda result: result.to_crs(LOCAL).make_valid().union_all().area,
    "length": lambda result: result.to_crs(LOCAL).length.sum(),
    "total": lambda result: result.iloc[:, -1].sum(),
    "value": lambda result: result,
}
WARD = step("filter", "wards", "ward", where=where("ward_num", "=", 7))
PEOPLE = step("join", "communities", "people", other="census_2016", key="comm_code", other_key="comm_code")
HOMES = step("filter", "communities", "homes", where=where("class", "=", "residential"))


@pytest.fixture(scope="module")
def calgary(shared_data):
    layers = from_files(sorted((shared_data / "calgary").iterdir()))
    return [layer.profile(Host()) for layer in layers], {layer.name: layer.frame(Host()) for layer in layers}


@pytest.mark.parametrize(
    ("measure", "expected", "steps"),
    [
        (
            "rows",
            213,
            [
                step("filter", "schools", "a", where=where("grades", "=", "Elementary")),
                step("near", "a", other="major_roads", distance="500 m"),
            ],
        ),
        ("rows", 34, [step("near", "schools", other="wetlands", distance="300 m")]),
        ("rows", 457, [step("near", "schools", other="wetlands", distance="400 m", keep="beyond")]),
        ("rows", 74, [step("by_location", "communities", other="wetlands")]),
        ("rows", 65, [HOMES, step("by_location", "homes", other="schools", relation="disjoint")]),
        (
            "rows",
            14,
            [
                PEOPLE,
                step("measure", "people", "a", unit="km2"),
                step("calculate", "a", "b", field="d", expression="res_cnt / area_km2"),
                step("filter", "b", where=where("d", ">", 5000)),
            ],
        ),
        ("area", 247_325_152, [step("buffer", "schools", distance="500 m")]),
        ("area", 104_407_873, [step("buffer", "major_roads", distance="150 ft")]),
        ("area", 852_634_207, [step("dissolve", "communities", by="sector")]),
        ("area", 179_094_374, [step("buffer", "schools", "a", distance="400 m"), step("dissolve", "a")]),
        (
            "area",
            175_732_956,
            [HOMES, step("buffer", "schools", "a", distance="800 m"), step("erase", "homes", other="a")],
        ),
        (
            "area",
            36_402_159,
            [
                step("buffer", "schools", "a", distance="500 m"),
                step("buffer", "wetlands", "b", distance="500 m"),
                step("intersect", "a", other="b"),
            ],
        ),
        ("length", 85_663, [WARD, step("clip", "major_roads", other="ward")]),
        ("total", 506, [step("count_in", "wards", other="schools")]),
        ("total", 699.982, [step("measure", "wetlands", unit="ha")]),
        ("total", 104_958.354, [step("nearest", "schools", other="major_roads")]),
        (
            "value",
            240.448,
            [
                step("filter", "communities", "a", where=where("class", "=", "Industrial")),
                step("clip", "major_roads", "b", other="a"),
                step("measure", "b", "c", unit="km"),
                step("summarize", "c", statistic="sum", field="length_km"),
            ],
        ),
    ],
    ids=lambda value: value[-1]["op"] if isinstance(value, list) else "",
)
def test_known_answers_come_with_no_doubt(measure, expected, steps, calgary):
    result, account = run(compiled(calgary[0], *steps), calgary[1])
    assert MEASURES[measure](result) == pytest.approx(expected, rel=0 if measure == "rows" else 0.003)
    assert not [finding for finding in account.findings if finding.severity == "doubt"]


def test_the_people_of_a_ward(calgary):
    def ask(*steps):
        result, account = run(compiled(calgary[0], WARD, PEOPLE, *steps), calgary[1])
        codes = {finding.code: finding.severity for finding in account.findings}
        assert "rule" in codes
        return result if isinstance(result, int) else result.sum_res_cnt.sum(), codes.get("partly_covered")

    touching = (
        step("by_location", "people", "a", other="ward"),
        step("summarize", "a", statistic="sum", field="res_cnt"),
    )
    assert ask(*touching) == (178_937, "doubt")
    assert ask(step("summarize_in", "ward", other="people", field="res_cnt")) == (82_529, "doubt")
    ward, people = calgary[1]["wards"].query("ward_num == '7'"), calgary[1]["communities"].to_crs(LOCAL)
    shares = people.intersection(ward.to_crs(LOCAL).union_all()).area / people.area
    expected = (shares * people.comm_code.map(calgary[1]["census_2016"].set_index("comm_code").res_cnt)).sum()
    assert ask(step("area_weighted_sum", "ward", other="people", field="res_cnt")) == (
        pytest.approx(expected, rel=0.002),
        None,
    )
