"""Words that several layers, fields and values of one project share, and values that are spelled in other ways."""

import random

import pytest

from geoai_qgis.engine.ground import ground
from geoai_qgis.engine.guided import Reading
from geoai_qgis.engine.guided.doubts import doubts
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.engine.plans import load_catalogue
from tests.support.guided import best
from tests.support.valley import number, text

WARD = FieldProfile("WARD", "integer", values=(1, 2, 3), distinct=3, unique=True, nulls=0, minimum=1, maximum=3)
BOROUGH = (
    Profile("wards", "Wards", "polygon", 3, (WARD, text("SECTOR", "Northeast", "Southwest"))),
    Profile("votes", "Votes_by_Ward", "none", 3, (WARD, number("BALLOTS", 90, 900))),
    Profile("meres", "Meres_and_Ponds", "polygon", 30, (text("CLASS", "Drain", "Regional"), text("NAME", "A", "B"))),
    Profile(
        "stops", "Transit_Stops", "point", 90,
        (text("MODE", "Bus", "Tram"), text("LIT", "Yes", "No", "Partial"), text("DAY", "MON", "TUE", "WED"),
         text("SEAT", "Bench - Outdoor", "Bench - Covered", "Stool - Outdoor"), text("ADA_ACCESS", "Y", "N"),
         number("GROSS_SF", 9, 90)),
    ),
    Profile(
        "drains", "Drains", "line", 400,
        (number("DIAM", 4, 60), number("DEPTH_IN", 4, 60), text("WORK", "Remove", "Flush"), number("DR_WIDTH", 1, 9),
         text("DRAIN_COND", "G", "F", "P"), text("LINER", "CIPP", "HDP"), text("STATUS", "OPEN", "SHUT"),
         FieldProfile("OPEN_DT", "date"), text("STREET", "N MILL ST", "S MILL ST", "B-27", unique=True),
         text("GRATE", "Both", "One side", "None")),
    ),
    Profile("mishaps", "Mishaps_2019_2023", "point", 90,
            (text("CAUSE", "Badger", "Fog"), text("TENURE", "Not fenced", "Fenced jointly", "Open"),
             FieldProfile("WHEN_DT", "date"))),
)  # fmt: skip
REQUESTS = {
    "a value inside a layer's other name": ("the bus stops", "filter stops MODE = Bus"),
    "a table named after a layer": ("count the mishaps by ward", "count_in wards mishaps"),
    "both nouns of a title": ("meres or ponds over 2 ha", "measure meres; filter it area_ha > 2"),
    "a value that is another layer's name": ("drain and regional meres", "filter meres CLASS in ['Drain', 'Regional']"),
    "an ordinal": ("the 2nd ward", "filter wards WARD = 2"),
    "a point of the compass": ("the NE sector", "filter wards SECTOR = Northeast"),
    "a day of the week": ("Tuesday stops", "filter stops DAY = TUE"),
    "a value's words in another order": ("stops with an outdoor bench", "filter stops SEAT = Bench - Outdoor"),
    "a yes/no field with a third value": ("unlit stops", "filter stops LIT = No"),
    "another form of a value's word": ("drains due for flushing", "filter drains WORK = Flush"),
    "a grade by its initial": ("drains in poor condition", "filter drains DRAIN_COND = P"),
    "a code by its initials": ("high density polymer drains", "filter drains LINER = HDP"),
    "a street spelled out": ("drains on North Mill Street", "filter drains STREET = N MILL ST"),
    "a code with a hyphen": ("drains on B-27", "filter drains STREET = B-27"),
    "inches alone are a diameter": ("drains 30 inches and larger", "filter drains DIAM >= 30"),
    "inches of a named field": ("drains with a depth over 30 inches", "filter drains DEPTH_IN > 30"),
    "a field after its layer": ("average drain width", "summarize drains DR_WIDTH mean"),
    "a verb that names a date": ("drains opened during 2020", "filter drains OPEN_DT during 2020"),
    "other than": ("stops other than trams", "filter stops MODE != Tram"),
    "a value after a verb of touching": ("mishaps that hit a badger", "filter mishaps CAUSE = Badger"),
    "a word that one value denies": ("fenced mishaps", "filter mishaps TENURE = Fenced jointly"),
    "dropping by a count": (
        "count the stops in each ward, then drop the wards with fewer than 9",
        "count_in wards stops; filter it count >= 9",
    ),
    "none is a value and no blank": ("drains with no grate", "filter drains GRATE = None"),
    "one flag said twice": ("stops that aren't ADA accessible", "filter stops ADA_ACCESS != Y"),
    "a year in a title's range": ("the 2021 mishaps", "filter mishaps WHEN_DT during 2021"),
    "grouping by where they lie": ("tally the stops by the ward they fall in", "count_in wards stops"),
    "an area that points record": ("total square feet of the stops", "summarize stops GROSS_SF sum"),
    "an adjective that a number defines": ("tiny meres, like under 2 ha", "measure meres; filter it area_ha < 2"),
    "a place that is pointed back to": (
        "I'm off to the Northeast sector, which stops are in there",
        "filter wards SECTOR = Northeast; by_location stops it",
    ),
    "one total of a weighted sum": (
        "estimate the total ballots in the meres, weighting the wards by area",
        "join wards votes; dissolve meres; area_weighted_sum it it BALLOTS; summarize it sum_BALLOTS sum",
    ),
    "the attribute table": ("how far is each stop from the nearest mere? put it in the table", "nearest stops meres"),
    "shapes that are not to stay apart": (
        "buffer the stops by 90 m, not a lot of separate circles",
        "buffer stops 90 m; dissolve it",
    ),
    "a rule and the cut that follows from it": (
        "we can't dig within 90 m of a drain, so cut that strip out of the meres",
        "buffer drains 90 m; erase meres it",
    ),
    "a one that is no distance": ("quick one, 0.5 km buffer on the meres", "buffer meres 0.5 km"),
    "a one before a larger distance": ("quick one, 3 km buffer on the meres", "buffer meres 3 km"),
    "buffers for something in a place": (
        "create 90 m buffers for the stops in the Northeast sector",
        "filter wards SECTOR = Northeast; by_location stops it; buffer it 90 m",
    ),
}


@pytest.mark.parametrize("case", REQUESTS)
def test_the_plan_that_fits_best_is_the_right_one(case):
    request, steps = REQUESTS[case]
    assert best(request, layers=BOROUGH) == (steps, [])


@pytest.mark.parametrize(
    ("said", "numbers"), [("one and 5", [1, 5]), ("one, two and 5", [1, 2, 5]), ("one, 2 and five", [1, 2, 5])]
)
def test_numbers_share_a_unit_however_they_are_written(said, numbers):
    quantities = ground(f"buffer the meres by {said} km", BOROUGH).quantities
    assert [(*quantity.numbers, quantity.unit) for quantity in quantities] == [(number, "km") for number in numbers]


@pytest.mark.parametrize(
    ("request_", "word"),
    [
        ("count the drains by make", "by make"),
        ("mishaps in the sleet", "sleet"),
        ("drains marked for demolition", "demolition"),
        ("stops in the towns", "towns"),
    ],
)
def test_words_that_an_answer_leaves_out_are_doubted(request_, word):
    assert word in " ".join(Reading(request_, BOROUGH, [], load_catalogue()).troubles)


def test_a_negation_in_an_afterthought_does_not_turn_a_relation_around():
    steps, _ = best("the stops in the Northeast sector, not the hamlets", layers=BOROUGH)
    assert steps == "filter wards SECTOR = Northeast; by_location stops it"


def test_a_phrase_stays_with_the_layer_that_explains_most_of_it():
    trees = Profile("trees", "Trees", "point", 90, (text("KIND", "London Plane", "Oak"),))
    layers = [trees, Profile("plans", "Plan_Zones", "polygon", 9, ())]
    assert best("buffer the plane trees by 5 m", layers=layers) == (
        "filter trees KIND contains plane; buffer it 5 m",
        [],
    )


def test_a_phrase_that_a_field_abbreviates_is_not_paraphrased():
    wards = Profile("hoods", "hoods", "polygon", 9, (number("COUNCIL_DIST", 1, 9), text("NAME", "Ward Lea", "Lea")))
    assert best("council district 4", layers=[wards]) == ("filter hoods COUNCIL_DIST = 4", [])


def test_a_kind_of_road_is_not_taken_for_all_roads_in_silence():
    streets = Profile("streets", "streets", "line", 9, (text("CLASS", "F1", "F2"),))
    assert "all of streets" in best("buffer the motorways by 5 m", layers=[streets])[1][0]
    assert not best("buffer the roads by 5 m", layers=[streets])[1]


def test_a_value_that_is_only_a_synonym_is_noted():
    shops = Profile("places", "places", "point", 90, (text("USE", "Pharmacy", "Bakery"),))
    menu = Reading("buffer the drugstores by 5 m", [shops], [], load_catalogue()).menu
    assert [f.message for f in doubts(menu.options[0], menu)] == ["“drugstores” was read as “Pharmacy”."]


def test_no_mix_of_titles_stops_a_request_from_being_read():
    parts = ("WARDSPRECINCTS", "OPENSPACE", "POLY", "by", "and", "inv", "2020", "_", "%", "type", "wells", "学校")
    rng = random.Random(7)
    for _ in range(200):
        titles = ["_".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(3)]
        layers = [Profile(f"layer_{at}", title, "polygon", 9, ()) for at, title in enumerate(titles)]
        assert "drains" in ground("buffer the drains by 5 m", [*layers, BOROUGH[4]]).layers, titles


def test_a_name_that_begins_with_no_is_not_what_no_name_means():
    mills = Profile("mills", "mills", "point", 90, (text("NAME", "No Man's Mill", "Old Mill"),))
    assert best("mills with no name", layers=[mills])[0] == "filter mills NAME blank None"


def test_a_plural_noun_is_no_form_of_a_shorter_value():
    posts = Profile("posts", "posts", "point", 90, (text("CARRIES", "Sign", "Lamp"),))
    assert "signals" in " ".join(best("posts with signals", layers=[posts])[1])


def test_a_negation_stays_where_a_cut_does_not_restate_it():
    grounding = ground("stops not yet within 90 m of a drain, so take those and buffer them by 5 m", BOROUGH)
    assert grounding.quantities[0].test == ">"
