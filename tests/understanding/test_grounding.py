from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoai_qgis.engine.ground import ground
from tests.support.valley import VALLEY, number, text


def conditions(request, profiles=VALLEY):
    best = [found.readings[0] for subject in ground(request, profiles).subjects for found in subject.filters]
    return [(r.layer, r.condition.field, r.condition.test, r.condition.value) for r in best]


@pytest.mark.parametrize(
    ("typed", "number", "unit"),
    [
        ("1,000 ft", 1000, "ft"), ("0,5 km", 0.5, "km"), ("half a mile", 0.5, "mi"), ("60m", 60, "m"),
        ("a quarter of a mile", 0.25, "mi"), ("1/4 mile", 0.25, "mi"), ("two hundred and fifty metres", 250, "m"),
        ("1 500 m", 1500, "m"), ("1,250.5 feet", 1250.5, "ft"), ("one and a half km", 1.5, "km"), ("a mile", 1, "mi"),
        (".75 km", 0.75, "km"), ("100-yard", 100, "yd"), ("2½ miles", 2.5, "mi"), ("-20 m", -20, "m"),
    ],
)  # fmt: skip
def test_numbers_are_read_as_people_type_them(typed, number, unit):
    (quantity,) = ground(f"buffer the lakes by {typed}", VALLEY).quantities
    assert (quantity.numbers, quantity.unit) == ((number,), unit)


def test_a_point_groups_thousands_in_german():
    (quantity,) = ground("Puffere die lakes um 1.000 Meter", VALLEY).quantities
    assert quantity.numbers == (1000,)


@pytest.mark.parametrize("words", ["main roads", "the road", "streets", "highways", "main_roads", "main raods"])
def test_a_layer_is_found_through_plurals_synonyms_and_typos(words):
    assert ground(f"buffer {words} by 5 m", VALLEY).layers == ("main_roads",)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("dry wells", ("wells", "STATUS", "=", "Dry")),
        ("wells that are not active", ("wells", "STATUS", "!=", "Active")),
        ("non-active wells", ("wells", "STATUS", "!=", "Active")),
        ("dry or active wells", ("wells", "STATUS", "in", ["Dry", "Active"])),
        ("Marlow wells", ("wells", "OWNER", "contains", "Marlow")),
        ("wells deeper than 100 m", ("wells", "DEPTH_M", ">", 100)),
        ("wells with a depth of no more than 0.1 km", ("wells", "DEPTH_M", "<=", 100)),
        ("wells with depth between 10 and 20", ("wells", "DEPTH_M", "between", [10, 20])),
        ("roads with 20k vehicles or more", ("main_roads", "AADT", ">=", 20000)),
        ("wells drilled last month", ("wells", "drilled", "during", "last month")),
        ("wells drilled before 1990", ("wells", "drilled", "<", "1990-01-01")),
        ("wells with no owner", ("wells", "OWNER", "blank", None)),
        ("parishes 1 and 3", ("parishes", "parish_no", "in", [1, 3])),
        ("wells in Mirror Pool", ("lakes", "NAME", "=", "Mirror Pool")),
        ("parishes in the centre region", ("parishes", "region", "=", "Centre")),
    ],
)
def test_filters_are_read_with_their_layer_field_and_test(request_, expected):
    assert conditions(request_) == [expected]


def test_a_word_for_an_operation_is_not_taken_for_a_value():
    assert conditions("mark the centre of every parish") == []


def test_a_value_wins_over_part_of_its_own_layers_name():
    sites = replace(VALLEY[0], name="sites", title="clinicsAndDepots", fields=(text("kind", "clinic", "depot"),))
    assert conditions("show the depots", [sites]) == [("sites", "kind", "=", "depot")]


def test_a_fields_own_name_wins_over_a_value_spelled_the_same():
    roads = replace(VALLEY[1], fields=(text("lanes", "two", "four"), text("cycleway", "lane", "track")))
    assert conditions("count by lanes", [roads]) == []


def test_a_colour_is_not_taken_for_a_value_of_another_layer():
    buses = replace(VALLEY[0], name="buses", title="buses", fields=(text("route", "Red", "Green"),))
    assert conditions("plot the lakes in red", [*VALLEY, buses]) == []
    assert conditions("red route buses", [*VALLEY, buses]) == [("buses", "route", "=", "Red")]


def test_codes_flags_and_underscored_values_are_read():
    fields = (text("LU_CD", "RES", "COM"), text("treated", "Yes", "No", "<Null>"), text("use", "bike_shed", "barn"))
    lots = replace(VALLEY[2], name="lots", title="lots", fields=fields)
    assert conditions("residential lots", [lots]) == [("lots", "LU_CD", "=", "RES")]
    assert conditions("untreated lots", [lots]) == [("lots", "treated", "!=", "Yes")]
    assert conditions("show the bike sheds", [lots]) == [("lots", "use", "=", "bike_shed")]


def test_part_of_a_long_description_is_a_value_and_part_of_an_address_is_not():
    hazard = text("DESC", "1% Chance (100-Year Floodplain)", "0.2% Chance (500-Year Floodplain)")
    zones = replace(VALLEY[2], name="floodplain", title="floodplain", fields=(hazard,))
    wells = replace(VALLEY[0], fields=(text("ADDRESS", "1 High St", "2 Mill Rd"), number("YR_DUG", -9999, 2020)))
    assert conditions("the 100-year floodplain", [zones, wells]) == [
        ("floodplain", "DESC", "=", zones.fields[0].values[0])
    ]
    assert conditions("high wells", [zones, wells]) == []


def test_a_layers_name_is_not_swallowed_by_the_names_of_its_features():
    wells = replace(VALLEY[0], fields=(*VALLEY[0].fields, text("NAME", "Old Marlow Well", "Top Well", unique=True)))
    assert conditions("Marlow wells", [wells]) == [("wells", "OWNER", "contains", "Marlow")]


def test_a_street_is_found_with_its_suffix_written_out():
    roads = replace(VALLEY[1], fields=(text("NAME", "Lake St", "Mill Ave"),))
    assert conditions("buffer Lake Street by 5 m", [roads, VALLEY[2]]) == [("main_roads", "NAME", "=", "Lake St")]


def test_a_selection_is_a_layer_of_its_own():
    chosen = replace(VALLEY[2], name="selected_lakes", title="selected lakes", selection_of="lakes")
    subjects = ground("lakes within 60 m of the selected lake", [*VALLEY, chosen]).subjects
    assert [subject.layers for subject in subjects] == [("lakes",), ("selected_lakes",)]
    assert ground("buffer the selection by 5 m", [*VALLEY, chosen]).layers == ("selected_lakes",)
    assert ground("select dry wells, then copy the selection", [*VALLEY, chosen]).layers == ("wells",)


@pytest.mark.parametrize(
    ("request_", "word"),
    [
        ("wells near the lakes", "near"),
        ("wells close to a road", "close to"),
        ("buffer the hospitals by 1 km", "hospitals"),
        ("wells where flow_rate is over 5", "flow_rate"),
        ("dissolve parishes by the bishop field", "bishop"),
        ("lakes with a salinity above 3", "salinity"),
    ],
)
def test_a_missing_layer_field_or_distance_gets_a_question(request_, word):
    assert f"“{word}”" in ground(request_, VALLEY).question


@pytest.mark.parametrize(
    "request_",
    ["the nearest lake to each well", "add a flow_rate column to the wells", "do something clever", "plot it in blue"],
)
def test_other_requests_get_no_question(request_):
    assert ground(request_, VALLEY).question == ""


def test_a_layer_with_a_cryptic_name_may_hold_anything():
    cryptic = replace(VALLEY[2], name="tl_2020", title="tl_2020")
    assert ground("buffer the hospitals by 1 km", [*VALLEY, cryptic]).question == ""


WORDS = "wells lakes dry not no or and within between 5 1,0 1e999 m ha half of by ( ) , ' depth over last month 1/0 ½ k"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=6), max_size=12))
def test_any_text_is_grounded_within_the_layers_at_hand(words):
    grounding = ground(" ".join(words), VALLEY)
    assert set(grounding.layers) <= {profile.name for profile in VALLEY}
    assert isinstance(grounding.masked, str)
