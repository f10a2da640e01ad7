"""Everyday words for the less common operations, and for taking something back."""

import pytest

from geoai_qgis.engine.ground.crs_names import named_crs
from geoai_qgis.engine.guided import Reading
from geoai_qgis.engine.guided.doubts import doubts
from geoai_qgis.engine.guided.form import TRAINED_TRUST
from geoai_qgis.engine.guided.option import Option
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans import compile_plan, load_catalogue, validate
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.plans import Plan, Step
from tests.support.guided import best
from tests.support.valley import text
from tests.understanding.test_shared_words import BOROUGH

EXCESS = "calculate drains excess; filter it excess {} 0"
REQUESTS = {
    "drains where the diameter is above the width": EXCESS.format(">"),
    "drains with less depth than diameter": EXCESS.format(">"),
    "drains where DIAM <= DR_WIDTH": EXCESS.format(">="),
    "count the mishaps in 300 m hexagons": "grid mishaps; count_in it mishaps",
    "count the meres in 300 m hexagons": "grid meres; count_in it meres",
    "how many 300 m hexagons cover the mishaps": "grid mishaps; summarize it count",
    "what length of drain passes through each ward?": (
        "intersect drains wards; measure it; summarize_in wards it length_m"
    ),
    "the ground common to the wards and the meres": "intersect meres wards",
    "run a union overlay on the wards and the meres": "union meres wards",
    "exclude trams from the stops": "filter stops MODE != Tram",
    "list the columns of the drains": "describe drains",
    "are some stops entered twice?": "find_duplicates stops",
    "delete the columns ADA_ACCESS and LIT from the stops": "drop_fields stops",
    "the drains, without the liner column": "drop_fields drains",
    "make the meres valid": "repair meres",
    "meres with bad geometry": "by_validity meres",
    "break the meres into separate pieces": "explode meres",
    "make the tram stops stand out": "filter stops MODE = Tram; highlight it",
    "put the mere names on the map": "label meres NAME",
    "share the ballots out over the meres by area": "join wards votes; area_weighted_sum meres it BALLOTS",
    "stops with a mere 90 m away at most": "near stops meres 90 m",
    "stops with a mere 90 m away or closer": "near stops meres 90 m",
    "drains that fall short of 12 in diameter": "filter drains DIAM < 12",
    "the stops in a mere, leaving the tram ones aside": "by_location stops meres; filter it MODE != Tram",
    "centre the map on the meres": "zoom meres",
}
ARGUMENTS = [
    ("drains where the diameter is below the width", 0, "expression", '"DR_WIDTH" - "DIAM"'),
    ("drains with more depth than diameter", 0, "expression", '"DEPTH_IN" - "DIAM"'),
    ("drains that share a street", -1, "fields", ["STREET"]),
    ("meres with the same name", -1, "fields", ["NAME"]),
    ("transform the meres to 27700", -1, "crs", "EPSG:27700"),
    ("project the meres to Web Mercator", -1, "crs", "EPSG:3857"),
    ("reproject the meres to WGS84, then buffer them by 5 m", 0, "crs", "EPSG:4326"),
    ("convert the meres to ETRS89 / UTM zone 32N", -1, "crs", "EPSG:25832"),
    ("transform the meres into UTM 56 south", -1, "crs", "EPSG:32756"),
    ("shade the drains by diameter in 7 classes", -1, "classes", 7),
    ("change the LINER column name to LINING", -1, "to", "LINING"),
    ("sort the drains by diameter, smallest first", -1, "order", "smallest"),
    ("sort the drains by diameter from the largest to the smallest", -1, "order", "largest"),
    ("drains in order of diameter, low to high", -1, "order", "smallest"),
    ("buffer the stops 100, 200 and 500 m", -1, "distances", ["100 m", "200 m", "500 m"]),
]
FOLLOW_UPS = [
    ("buffer the tram stops by 50 m", "forget the mode filter", "buffer stops 50 m"),
    ("buffer the tram stops by 50 m", "any mode, not just trams", "buffer stops 50 m"),
    ("buffer the stops by 50 m and dissolve them", "undo the last step", "buffer stops 50 m"),
    ("tram stops within 50 m of regional meres", "remove the last step", "filter stops MODE = Tram"),
    ("count the tram stops in each ward", "undo the last step", "filter stops MODE = Tram"),
    ("the tram stops", "add the ward that each one is in", "filter stops MODE = Tram; spatial_join it wards"),
]


@pytest.mark.parametrize("request_", REQUESTS)
def test_the_plan_that_fits_best_is_the_right_one(request_):
    assert best(request_, layers=BOROUGH) == (REQUESTS[request_], [])


@pytest.mark.parametrize(("request_", "step", "name", "value"), ARGUMENTS)
def test_the_wording_sets_the_argument(request_, step, name, value):
    reading = Reading(request_, BOROUGH, [], load_catalogue())
    assert (reading.menu.options[0].steps[step].args[name], reading.troubles) == (value, [])


@pytest.mark.parametrize(("first", "then", "steps"), FOLLOW_UPS)
def test_a_follow_up_takes_something_back_or_adds_a_place(first, then, steps):
    assert best(first, then, layers=BOROUGH) == (steps, [])


@pytest.mark.parametrize(
    "request_",
    [
        "drains where the diameter is not above the width",
        "raise the diameter of the drains by 10 percent",
        "meres with a repeated number",
    ],
)
def test_what_cannot_be_planned_is_doubted(request_):
    assert best(request_, layers=BOROUGH)[1]


def test_a_comparison_of_two_fields_by_at_least_ranks_nothing():
    menu = Reading("drains where the diameter is at least the width", BOROUGH, [], load_catalogue()).menu
    assert [step.op for step in menu.options[0].steps] == ["calculate", "filter"]
    assert not [o for o in menu.options if o.cost < 2 and "top" in (step.op for step in o.steps)]


@pytest.mark.parametrize("request_", ["lanes whose name contains Mill", "lanes with Mill in the name"])
def test_the_name_is_the_field_that_is_called_after_its_layer(request_):
    lanes = Profile("lanes", "lanes", "line", 30, (text("lane", "Mill Row", "Mill End", "Kiln Row"),))
    assert best(request_, layers=[lanes]) == ("filter lanes lane contains Mill", [])


def allowed(*requests):
    """The plans that a trained model may choose for the last request."""
    history, catalogue = [], load_catalogue()
    for request in requests[:-1]:
        plan = validate(Plan(Reading(request, BOROUGH, history, catalogue).menu.options[0].steps), BOROUGH, catalogue)
        history.append(Answer(request, "ok", program=compile_plan(plan, BOROUGH, catalogue)))
    options = Reading(requests[-1], BOROUGH, history, catalogue).menu.options
    return [option for option in options if option.cost <= TRAINED_TRUST]


def test_a_correction_brings_no_second_edit_that_nothing_asks_for():
    options = allowed("buffer the tram stops by 50 m", "undo the last step")
    assert [option.sentence for option in options] == ["remove the last step"]


def test_the_nearest_is_found_for_the_layer_that_follows_each():
    options = allowed("which stop is closest to each mere and how far in km")
    assert {option.steps[-1].args["layer"] for option in options if option.steps[-1].op == "nearest"} == {"meres"}


def test_no_plan_measures_in_another_unit_than_the_one_asked_for():
    steps = [step for option in allowed("area of meres in each ward in hectares") for step in option.steps]
    assert {step.args["unit"] for step in steps if step.op == "measure"} == {"ha"}


def test_a_zone_that_the_datum_lacks_is_not_taken_for_a_similar_one():
    assert named_crs("convert the meres to NAD27 UTM zone 45S") is None


def test_a_format_without_a_file_name_is_noted_with_a_way_to_export():
    menu = Reading("save the tram stops as a shapefile", BOROUGH, [], load_catalogue()).menu
    (note,) = doubts(menu.options[0], menu)
    assert (note.code, note.severity) == ("no_file", "note")
    steps, found = best("save the tram stops as a shapefile", note.message.partition("“")[2][:-1], layers=BOROUGH)
    assert (steps, found) == ("filter stops MODE = Tram; export it", [])


def test_a_large_number_is_no_number_of_classes():
    steps = [step for option in allowed("shade the drains by diameter, 45000") for step in option.steps]
    assert 45000 not in [step.args.get("classes") for step in steps]


def test_a_division_that_is_left_out_is_a_doubt():
    menu = Reading("divide the diameter of the drains by the depth", BOROUGH, [], load_catalogue()).menu
    copy = Option(steps=(Step("copy", {"layer": "drains"}, "copied"),), used=frozenset(range(9)))
    assert [finding.message for finding in doubts(copy, menu) if "“divide”" in finding.message]
