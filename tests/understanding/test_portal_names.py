"""Layers, fields and phrases as open-data portals and their users have them."""

import pytest

from geoai_qgis.engine.ground import ground
from geoai_qgis.engine.guided import Reading
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from geoai_qgis.engine.plans import load_catalogue
from tests.support.guided import best
from tests.support.valley import number, text

CODE = text("code", "T1", "T2", "T3", unique=True)
NUMBER = FieldProfile("PARISH_NO", "integer", values=(1, 2, 3), distinct=3, unique=True, minimum=1, maximum=3)
FEN = (
    Profile(
        "pumps",
        "pumps",
        "point",
        90,
        (
            text("SPORT", "Basketball", "Harbour"),
            text("SIZE", "Large", "Small"),
            number("FLOW", 1, 900),
            FieldProfile("fitted", "date"),
        ),
    ),
    Profile("dykes", "dykes", "line", 40, (text("PATROL_RTE", "Y", "N"),)),
    Profile("meres", "meres", "polygon", 20, (number("GIS_ACRES", 1, 900),)),
    Profile(
        "parishes",
        "parishes",
        "polygon",
        3,
        (CODE, NUMBER, text("NAME", "Ashby", "Burton", "Crake", unique=True), text("REEVE", "Ada Moss", "Ira Penn")),
    ),
    Profile(
        "census",
        "census",
        "none",
        3,
        (CODE, number("TOT_POP", 90, 4000), number("POP_75UP", 5, 900), number("POP_5_11", 5, 900)),
    ),
)
JOINED = "join parishes census"
REQUESTS = {
    "people shared out over a zone": (
        "estimate by area weighting the population within 300 m of a pump",
        f"{JOINED}; buffer pumps 300 m; dissolve it; area_weighted_sum it it TOT_POP; summarize it sum_TOT_POP sum",
    ),
    "a share whose whole goes unsaid": ("the percent aged 75 and up in each parish", f"{JOINED}; calculate it percent"),
    "a band of ages": ("parishes with over 40 people aged 5 to 11", f"{JOINED}; filter it POP_5_11 > 40"),
    "a list with no spaces": ("parishes 1,2,3", "filter parishes PARISH_NO in [1, 2, 3]"),
    "a range of dates": (
        "pumps fitted from November to February 2020",
        "filter pumps fitted between ['2019-11-01', '2020-02-29']",
    ),
    "on or after a day": ("pumps fitted on or after 2 May 2020", "filter pumps fitted >= 2020-05-02"),
    "a unit that a field is named after": (
        "how many acres of parish are there",
        "measure parishes; summarize it area_acre sum",
    ),
    "a flag that ends in a general word": (
        "buffer the patrol routes by 5 m",
        "filter dykes PATROL_RTE = Y; buffer it 5 m",
    ),
    "a value that is an everyday word": ("large pumps", "filter pumps SIZE = Large"),
    "those of a place": (
        "buffer the pumps of Ashby parish by 5 m",
        "filter parishes NAME = Ashby; by_location pumps it; buffer it 5 m",
    ),
    "someone's place": (
        "Ada Moss needs the pumps in her parish",
        "filter parishes REEVE = Ada Moss; by_location pumps it",
    ),
    "a verb with its particle": ("take the dykes and trim off whatever is in a mere", "erase dykes meres"),
    "what is taken from comes first": ("cut out of the parishes all the meres", "erase parishes meres"),
    "a verb that nothing lists": (
        "take the centres of the meres, then pluck the pumps within 9 m of those points",
        "centroids meres; near pumps it 9 m",
    ),
    "not a single one": ("parishes that don't have a single pump", "by_location parishes pumps"),
    "a typo in a small word": ("count the pumps in evry parish", "count_in parishes pumps"),
    "another spelling": ("harbor pumps", "filter pumps SPORT = Harbour"),
    "one ranking said twice": ("top 3 highest pumps by flow", "top pumps FLOW 3"),
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_gets_the_right_steps(kind):
    request, steps = REQUESTS[kind]
    assert best(request, layers=FEN) == (steps, [])


@pytest.mark.parametrize(
    ("request_", "word"),
    [
        ("baseball pumps", "baseball"),
        ("which pumps are inside a sanctuary", "sanctuary"),
        ("buffer the voles and pumps by 5 m", "voles"),
        ("the number of pumps inside each city", "each city"),
    ],
)
def test_a_word_that_matches_nothing_is_doubted(request_, word):
    assert word in " ".join(Reading(request_, FEN, [], load_catalogue()).troubles)


def test_a_word_of_a_table_s_name_is_not_a_field_that_begins_with_it():
    fields = (CODE, number("NSO_YR", 2020, 2021), number("TOT_POP", 90, 4000))
    layers = (FEN[3], Profile("nso_est", "nso_parish_est", "none", 3, fields))
    steps, _ = best("join the NSO figures to the parishes and total the people", layers=layers)
    assert steps == "join parishes nso_est; summarize it TOT_POP sum"


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("City_Limits", "cities"),
        ("Municipal_Boundaries", "towns"),
        ("tl_2022_16_bg", "block groups"),
        ("zcta520", "zip codes"),
        ("trafsig", "traffic signals"),
        ("HER_CONS_AREA", "conservation areas"),
        ("SURV_RPTS", "survey reports"),
        ("rockslide_hazard_areas", "slide zones"),
    ],
)
def test_a_layer_is_found_by_its_everyday_name(title, words):
    table = Profile("city_budget", "City_Budget", "none", 9, (text("GRADE", "Listed Building", "Other"),))
    grounding = ground(f"buffer the {words} by 5 m", [Profile("it", title, "polygon", 9, ()), table, FEN[0]])
    assert (grounding.layers, grounding.unknown) == (("it",), ())
