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
            number("slope", 0, 30),
            number("age", 0, 90),
            text("SHADE", "yes/oui", "no/non"),
            text("REFIT", "Not Started", "Done"),
            FieldProfile("SQ_FOOTAGE", "integer", minimum=100, maximum=9000),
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
    Profile("council", "council", "polygon", 6, (number("DISTRICT", 1, 6),)),
    Profile("youth_centres", "youth_centres", "point", 6, (FieldProfile("OPENED", "date"),)),
    Profile("roads", "roads", "line", 60, (text("CLASS", "Arterial A", "Arterial B", "Lane C"),)),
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
    "a title with no noun": (
        "council districts with fewer than 3 depots",
        "count_in council depots; filter it count < 3",
    ),
    "a verb that is a flag's name": ("shaded depots", "filter depots SHADE = yes/oui"),
    "a value with a negation": ("depots whose refit hasn't started", "filter depots REFIT = Not Started"),
    "a synonym of the title that is a category": (
        "the arterials",
        "filter roads CLASS in ['Arterial A', 'Arterial B']",
    ),
    "a centre is no layer of centres": ("a point in the centre of every parish", "centroids parishes"),
    "a comparative that is not listed": ("depots with a slope steeper than 9", "filter depots slope > 9"),
    "an age or older": ("depots with an age of 40 or older", "filter depots age >= 40"),
    "a size that a point states in two words": ("depots over 900 square feet", "filter depots SQ_FOOTAGE > 900"),
    "a year before a layer": ("the 2019 youth centres", "filter youth_centres OPENED during 2019"),
    "one shape for each": ("one parish polygon per fiscal region", "dissolve parishes FISCAL_RG"),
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
