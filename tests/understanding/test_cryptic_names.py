"""Names and values that are cut short, run together or coded are found by their everyday words."""

import pytest

from geoai_qgis.engine.form import Unclear
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from tests.support.guided import best
from tests.support.valley import number, text


def key(name):
    return FieldProfile(name, "integer", values=tuple(range(1, 7)), distinct=6, unique=True, minimum=1, maximum=6)


ESTATE = (
    Profile("gs_conduit", "GS_Conduit", "line", 50, (number("DIAM", 50, 900), text("MATL", "WI", "GS", "PE"))),
    Profile("mta_routes", "MTA_Routes", "line", 9, (text("SVC", "Night", "Day"),)),
    Profile("usgs_shoreline", "USGS_Shoreline", "line", 9, ()),
    Profile(
        "depots",
        "depots",
        "point",
        40,
        (
            text("USE", "MAINT YARD", "FUEL STN", "RES"),
            text("HEATED", "YES", "NO", "UNK"),
            number("depot_id", 1, 900),
            number("tier", 1, 5),
        ),
    ),
    Profile("pol_comm_dist", "POL_COMM_DIST", "polygon", 8, ()),
    Profile(
        "parishes",
        "parishes",
        "polygon",
        6,
        (key("PAR_ID"), text("SURV_DIST", "Hill", "Vale"), text("FISCAL_RG", "Up", "Down"), text("risk", "HZ1", "HZ2")),
    ),
    Profile("herds", "herds", "none", 6, (key("UNIT_NO"), number("goats", 0, 90))),
)

REQUESTS = {
    "a layer known by its fields": ("buffer the pipes by 2 m", "buffer gs_conduit 2 m"),
    "a general word that is all a title says": ("depots within 9 m of a route", "near depots mta_routes 9 m"),
    "two words run together": ("buffer the shorelines by 2 m", "buffer usgs_shoreline 2 m"),
    "a title cut short": ("count the depots in each command district", "count_in pol_comm_dist depots"),
    "a field cut short": ("dissolve parishes by surveying district", "dissolve parishes SURV_DIST"),
    "two letters of a word": ("dissolve parishes by fiscal region", "dissolve parishes FISCAL_RG"),
    "a value cut short": ("the maintenance yards", "filter depots USE = MAINT YARD"),
    "a value's initials": ("wrought iron pipes", "filter gs_conduit MATL = WI"),
    "initials and a number": ("parishes of hazard zone 2", "filter parishes risk = HZ2"),
    "a flag that may be unknown": ("heated depots", "filter depots HEATED = YES"),
    "whole numbers as keys": ("parishes with over 9 goats", "join parishes herds; filter it goats > 9"),
    "two values of one field": (
        "pipes within 9 m of a maintenance yard and a fuel station",
        "filter depots USE = MAINT YARD; near gs_conduit it 9 m; filter depots USE = FUEL STN; near it it 9 m",
    ),
    "a range": ("depots of tiers 2 to 4", "filter depots tier between [2, 4]"),
    "areas made of smaller ones": ("build the fiscal regions out of the parishes", "dissolve parishes FISCAL_RG"),
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_gets_the_right_steps(kind):
    request, steps = REQUESTS[kind]
    assert best(request, layers=ESTATE) == (steps, [])


def test_another_layers_code_is_no_reading_of_an_adjective():
    steps, doubts = best("buffer the reserve routes by 2 m", layers=ESTATE)
    assert (steps, ["reserve" in doubt for doubt in doubts]) == ("buffer mta_routes 2 m", [True])


def test_a_yardstick_of_everyday_words_that_is_no_layer_gets_a_question():
    with pytest.raises(Unclear, match="No layer in use matches “way out”"):
        best("depots within 9 m of a way out", layers=ESTATE)
