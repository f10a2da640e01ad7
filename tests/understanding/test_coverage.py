from dataclasses import replace

import pytest

from geoai_qgis.engine.checks.coverage import check_coverage
from geoai_qgis.engine.plans import compile_plan, load_catalogue, read_plan, validate
from geoai_qgis.protocol.answers import Answer, Input, Program
from tests.support.valley import VALLEY, text

REQUEST = "Dry wells within 500 m of main roads"
DRY = 'wells = wells[wells["STATUS"] == "Dry"]'
NEAR = "return wells[wells.distance(main_roads.union_all()) <= 500]"
JOINED = 'hit = wells.sjoin(main_roads, predicate="dwithin", distance=500)'
HAVERSINE = "km = 2 * 6371 * np.arcsin(np.sqrt(haversine(wells, lakes)))"
TWO_DISTANCES = "wells within 200 m of main roads and within 1 km of lakes"
TWO_TESTS = "return wells[wells.dwithin(main_roads.union_all(), {}) & (wells.distance(lakes.union_all()) <= {})]"
MASKS = ['dry = wells["STATUS"] == "Dry"', "close = wells.distance(main_roads.union_all()) <= 500"]


def code(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return Program(f"def execute(wells, main_roads, lakes):\n{body}", tuple(Input(p.name, p.name) for p in VALLEY[:3]))


def plan(*steps):
    catalogue = load_catalogue()
    return compile_plan(validate(read_plan({"steps": list(steps)}), VALLEY, catalogue), VALLEY, catalogue)


def keep(field, test, value):
    return {"op": "filter", "layer": "wells", "where": [{"field": field, "test": test, "value": value}], "name": "a"}


def near(distance="500 m", side="within", layer="a"):
    return {"op": "near", "layer": layer, "other": "main_roads", "distance": distance, "keep": side, "name": "b"}


def doubts(request, program, history=(), relation="new", profiles=VALLEY):
    return {f.code for f in check_coverage(request, profiles, history, program, relation) if f.severity == "doubt"}


@pytest.mark.parametrize(
    ("request_", "lines"),
    [
        (REQUEST, [DRY, NEAR]),
        (REQUEST, ["wells = wells.query(\"STATUS == 'Dry'\")", NEAR]),
        (REQUEST, ['wells = wells[wells.STATUS.str.lower().str.contains("dry")]', NEAR]),
        (REQUEST, [DRY, JOINED, "return hit[~hit.index.duplicated()]"]),
        ("Dry wells within half a km of main roads", [DRY, NEAR]),
        ("buffer lakes by half a mile", ["return lakes.buffer(0.5 * 1609.344)"]),
        ("buffer lakes by 100 ft", ["return lakes.to_crs(2263).buffer(100)"]),
        ("wells not within 500 m of main roads", [JOINED, "return wells[~wells.index.isin(hit.index)]"]),
        ("wells at least 100 deep", ['return wells[wells["DEPTH_M"] > 99]']),
        ("five largest lakes", ['return lakes.assign(a=lakes.area).sort_values("a").tail(5)']),
        ("wells within 3 km of a lake", [HAVERSINE, "return wells[km <= 3]"]),
        ("wells within 500 m of a lake", [HAVERSINE, "return wells[km <= 0.5]"]),
        ("wells within 500 m of a lake", [HAVERSINE, "return wells[km * 1000 <= 500]"]),
        (REQUEST, [*MASKS, "return wells[dry & close]"]),
        (REQUEST, ['out = (wells.STATUS != "Dry") | (wells.distance(main_roads.union_all()) > 500)',
                   "return wells.loc[~out]"]),
        ("wells that are dry or within 500 m of main roads", [*MASKS, "return wells[dry | close]"]),
        ("dry wells and wells within 500 m of main roads", [*MASKS, "return wells[dry | close]"]),
        ("dry or active wells within 500 m of main roads",
         [*MASKS, 'return wells[(dry | (wells.STATUS == "Active")) & close]']),
        ("average depth of the wells", ["return wells.DEPTH_M.sum() / len(wells)"]),
        ("total depth of the wells", ["return wells.DEPTH_M.sum()"]),
        (TWO_DISTANCES, [TWO_TESTS.format(200, 1000)]),
        ("show the first few lakes", ["return lakes.head()"]),
        ("buffer lakes inward by 5 m", ["return lakes.buffer(-5)"]),
        ("erase the lakes from the main roads", ['return gpd.overlay(main_roads, lakes, how="difference")']),
        ("wells within 500 m of main roads", ["zone = main_roads.buffer(500)", "return gpd.clip(wells, zone)"]),
        ("lakes over 5 ha", ["return lakes[lakes.area > 50_000]"]),
        ("plot the wells", ['return wells.plot(color=["red" if s == "Dry" else "blue" for s in wells.STATUS])']),
        ("the waterless wells", [DRY, "return wells"]),
        ("Sélectionne les puits à sec à moins de 500 mètres des routes", [DRY, NEAR]),
        ("Wähle die trockenen Brunnen im Umkreis von 0,5 km der Straßen", [DRY, NEAR]),
        ("Selecciona los pozos secos a menos de 500 metros de las carreteras", [DRY, NEAR]),
        ("Les puits à plus de 500 m des routes", [NEAR.replace("<=", ">")]),
    ],
)  # fmt: skip
def test_sound_code_raises_no_doubt(request_, lines):
    assert doubts(request_, code(*lines)) == set()


@pytest.mark.parametrize(
    ("request_", "lines", "expected"),
    [
        (REQUEST, [NEAR], "unused_filter"),
        (REQUEST, ['"""Dry wells, by STATUS."""', NEAR], "unused_filter"),
        (REQUEST, [DRY.replace("Dry", "Active"), NEAR], "unused_filter"),
        (REQUEST, [DRY, NEAR.replace("500", "50")], "unused_number"),
        (REQUEST, [DRY, NEAR.replace("<=", ">")], "sense_reversed"),
        (REQUEST, [DRY.replace("==", "!="), NEAR], "sense_reversed"),
        (REQUEST, [DRY, JOINED, "return wells[~wells.index.isin(hit.index)]"], "sense_reversed"),
        (REQUEST, [DRY, NEAR.replace("main_roads", "lakes")], "unused_layer"),
        (REQUEST, [DRY, "wells = wells[wells.DEPTH_M > 40]", NEAR], "unasked_filter"),
        ("the wells", ['mask = wells["STATUS"] == "Dry"', "wells = wells[mask]", "return wells"], "unasked_filter"),
        ("wells more than 500 m from main roads", [JOINED, "return hit[~hit.index.duplicated()]"], "sense_reversed"),
        ("wells over 1 km from any lake", ["d = wells.distance(lakes.union_all())", "return wells[d <= 1000]"],
         "sense_reversed"),
        (REQUEST, [DRY, NEAR + ".head(100)"], "unasked_filter"),
        ("five largest lakes", ['return lakes.assign(a=lakes.area).sort_values("a").head(5)'], "sense_reversed"),
        ("wells within 500 m of main roads", ["return main_roads[main_roads.distance(wells.union_all()) < 500]"],
         "sense_reversed"),
        ("erase the lakes from the main roads", ['return gpd.overlay(main_roads, lakes, how="intersection")'],
         "sense_reversed"),
        ("buffer lakes by 500 m", ["return lakes.buffer(-500)"], "sense_reversed"),
        ("wells outside the lakes", ["return wells.sjoin(lakes)"], "sense_reversed"),
        ("wells within 500 m of a lake", [HAVERSINE, "return wells[km <= 500]"], "unused_number"),
        ("wells within 3 km of a lake", [HAVERSINE, "return wells[km > 3]"], "sense_reversed"),
        (REQUEST, [*MASKS, "return wells[dry | close]"], "sense_reversed"),
        ("wells that are dry or within 500 m of main roads", [*MASKS, "return wells[dry & close]"], "sense_reversed"),
        (REQUEST, [*MASKS, "return wells[~dry & close]"], "sense_reversed"),
        ("wells within 500 m of main roads", [*MASKS, "return wells[dry & close]"], "unasked_filter"),
        ("average depth of the wells", ["return wells.DEPTH_M.sum()"], "unused_statistic"),
        ("total depth of the wells", ["return wells.DEPTH_M.mean()"], "unused_statistic"),
        (TWO_DISTANCES, [TWO_TESTS.format(1000, 200)], "unused_number"),
        ("buffer lakes by 2 km", ["return lakes.buffer(2)"], "unused_number"),
        ("wells with a depth of at least 100", ['return wells[wells["DEPTH_M"] > 100]'], "sense_reversed"),
        ("Les puits à moins de 500 m des routes", [NEAR.replace("500", "50")], "unused_number"),
    ],
)  # fmt: skip
def test_code_that_answers_another_question_is_doubted(request_, lines, expected):
    assert expected in doubts(request_, code(*lines))


def test_plans_are_held_to_the_request_too():
    dry = keep("STATUS", "=", "Dry")
    assert doubts(REQUEST, plan(dry, near("0.5 km"))) == set()
    assert doubts(REQUEST, plan(near(layer="wells"))) == {"unused_filter"}
    assert doubts(REQUEST, plan(dry, near("50 m"))) == {"unused_number"}
    assert doubts(REQUEST, plan(dry, near(side="beyond"))) == {"sense_reversed"}


def test_a_filter_in_the_layers_description_counts_as_asked_for():
    described = (replace(VALLEY[0], description="Only the dry ones are of interest."), *VALLEY[1:])
    assert doubts("wells within 500 m of main roads", code(DRY, NEAR), profiles=described) == set()


def test_a_later_value_overrides_an_earlier_one_and_the_rest_still_holds():
    history = [Answer(REQUEST, "ok", program=code(DRY, NEAR))]
    closer = NEAR.replace("500", "300")
    assert doubts("make it 300 m", code(DRY, closer), history, "corrects") == set()
    assert doubts("make it 300 m", code(DRY, NEAR), history, "corrects") == {"unused_number"}
    assert doubts("make it 300 m", code(closer), history, "corrects") == {"unused_filter"}
    assert doubts("sorry, active ones", code(DRY.replace("Dry", "Active"), NEAR), history, "corrects") == set()
    assert doubts("buffer the lakes by 10 m", code("return lakes.buffer(10)"), history, "new") == set()


def test_a_second_reading_is_a_note_whose_follow_up_is_itself_covered():
    first = plan(keep("STATUS", "=", "Capped"))
    (note,) = check_coverage("capped wells", VALLEY, (), first, "new")
    assert (note.severity, note.follow_up) == ("note", "Use capped = 'Y' instead")
    history = [Answer("capped wells", "ok", program=first)]
    assert doubts(note.follow_up, plan(keep("capped", "=", "Y")), history, "corrects") == set()


def test_a_field_whose_name_begins_another_word_is_not_taken_as_used():
    wells = replace(VALLEY[0], fields=(text("STATUS", "Capped", "Dry"), text("cap", "Y", "N")))
    program = code('return wells[wells["STATUS"].str.lower() == "capped"]')
    assert [f.code for f in check_coverage("capped wells", [wells], (), program, "new")] == ["two_readings"]


def test_advice_quotes_the_request_and_never_the_data():
    findings = check_coverage("Marlow wells", VALLEY, (), code("return wells"), "new")
    assert [finding.code for finding in findings] == ["unused_filter"]
    assert "Cooperative" not in findings[0].advice


def test_a_model_may_find_a_condition_in_what_looks_like_a_remark():
    assert not doubts("wells within 500 m of main roads, parched specimens please", code(DRY, NEAR))
