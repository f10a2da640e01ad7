"""Spoken turns of phrase, and the doubts that catch those that are misread."""

import pytest

from geoai_qgis.engine.guided import Reading, is_foreign
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.plans import load_catalogue
from tests.support.guided import best
from tests.support.valley import number, text

DALE = (
    Profile(
        "wells",
        "wells",
        "point",
        90,
        (
            text("STATE", "Broken", "Sound"),
            text("capped", "Y", "N"),
            number("DEPTH_FT", 10, 900),
            number("CLAIM_AMT", 100, 9_000_000),
            number("DRILL_YR", 1990, 2024),
            text("STATUS", "In Use", "Out of Action"),
            text("keeper", "Ann", "Bo"),
            number("WAIT_MIN", 1, 60),
        ),
    ),
    Profile("day_care", "day_care", "point", 30, (text("WORK", "New Build", "Alteration"), number("staff", 1, 40))),
    Profile(
        "forest_rds",
        "forest_rds",
        "line",
        200,
        (text("CLASS", "A Road", "B Road"), text("LIGHT", "DARKNESS", "DAYLIGHT"), number("DIAM_IN", 2, 40)),
    ),
    Profile("brooks", "brooks", "line", 40, (text("FISH_BEARING", "Y", "N"),)),
    Profile("parcels", "parcels", "polygon", 300, (text("USE", "Vacant", "Farm"), number("HT_M", 2, 60))),
    Profile(
        "delivery_areas",
        "delivery_areas",
        "polygon",
        12,
        (text("DELIV_DAY", "MON", "TUE"), number("asthma_pct", 1, 30), number("score", 1, 9)),
    ),
)
REQUESTS = {
    "a denial without its apostrophe": ("wells that havent been capped", "filter wells capped != Y"),
    "millions of money": ("wells with a claim over $2m", "filter wells CLAIM_AMT > 2000000"),
    "grand": ("wells with a claim under 55 grand", "filter wells CLAIM_AMT < 55000"),
    "a currency by itself": ("total claim $ of the wells", "summarize wells CLAIM_AMT sum"),
    "a teen": ("day care with more than thirteen staff", "filter day_care staff > 13"),
    "broken things": ("broken wells", "filter wells STATE = Broken"),
    "broken shapes": ("deal with the broken polygons of the parcels", "repair parcels"),
    "empty for vacant": ("the empty parcels", "filter parcels USE = Vacant"),
    "a value in everyday words": (
        "count the new build day care",
        "filter day_care WORK = New Build; summarize it count",
    ),
    "a flag in an everyday word": ("brooks that have fish", "filter brooks FISH_BEARING = Y"),
    "an adjective of a value": ("roads in the dark", "filter forest_rds LIGHT = DARKNESS"),
    "an article is no class": ("wells within 5 m of a road", "near wells forest_rds 5 m"),
    "a class is no article": ("wells within 5 m of an A road", "filter forest_rds CLASS = A Road; near wells it 5 m"),
    "centres that are places": ("buffer the day care centres by 5 m", "buffer day_care 5 m"),
    "a depth before “to”": ("any wells deeper than 30.48 m to look at?", "filter wells DEPTH_FT > 100"),
    "from a year on": ("wells drilled from 2021 on", "filter wells DRILL_YR >= 2021"),
    "erased out of": ("erase the parcels out of the delivery areas", "erase delivery_areas parcels"),
    "taken off": ("the delivery areas with the parcels taken off", "erase delivery_areas parcels"),
    "lines rubbed out": ("rub out the borders between the parcels", "dissolve parcels"),
    "a field that begins as its layer": ("one shape per delivery day", "dissolve delivery_areas DELIV_DAY"),
    "lengths that are parts": ("the lengths of road within 5 m of a well", "buffer wells 5 m; clip forest_rds it"),
    "miles that are cut": (
        "miles of road that run through the parcels",
        "clip forest_rds parcels; measure it; summarize it length_mi sum",
    ),
    "how far, by its unit": ("how many metres is each well from a brook", "nearest wells brooks"),
    "a field of which any value will do": ("count the wells, whatever their state", "summarize wells count"),
    "singled out": ("single out the capped wells", "filter wells capped = Y"),
    "a range of years": ("wells drilled from 1994 through 1998", "filter wells DRILL_YR between [1994, 1998]"),
    "a range with a dash": ("wells drilled 2002–2003", "filter wells DRILL_YR between [2002, 2003]"),
    "a range of depths": ("wells 100 to 300 ft deep", "filter wells DEPTH_FT between [100, 300]"),
    "a range of sizes": ("2-5 ha parcels", "measure parcels; filter it area_ha between [2, 5]"),
    "a band": ("wells 100-200 m from a brook", "near wells brooks 200 m; near it brooks 100 m"),
    "from a year on, and more": (
        "wells drilled from 2002 on within 50 m of a brook",
        "filter wells DRILL_YR >= 2002; near it brooks 50 m",
    ),
    "filled in by nobody": ("wells where nobody filled in the keeper", "filter wells keeper blank None"),
    "not filled in": ("wells where the keeper hasn't been filled in", "filter wells keeper blank None"),
    "still blank": ("wells whose keeper is still blank", "filter wells keeper blank None"),
    "filled in": ("wells with the keeper filled in", "filter wells keeper not blank None"),
    "cut out of them": ("parcels with the delivery areas cut out of them", "erase parcels delivery_areas"),
    "knocked out": ("parcels with the delivery areas knocked out", "erase parcels delivery_areas"),
    "take off": ("take the delivery areas off the parcels", "erase parcels delivery_areas"),
    "a particle that ends its clause": (
        "chop the delivery areas out and show what's left of the parcels",
        "erase parcels delivery_areas",
    ),
    "less for minus": ("parcels less the delivery areas", "erase parcels delivery_areas"),
    "a value that begins “out of”": ("out of action wells", "filter wells STATUS = Out of Action"),
    "min for minutes": ("wells with a wait of 12 min or less", "filter wells WAIT_MIN <= 12"),
    "a hull is drawn last": (
        "convex hull of the wells in the parcels",
        "by_location wells parcels; convex_hull it",
    ),
    "combined, as the first word": (
        "Combined depth of wells in the parcels",
        "by_location wells parcels; summarize it DEPTH_FT sum",
    ),
    "duplicates that are found to be removed": ("find the duplicate wells and lose them", "remove_duplicates wells"),
    "duplicates that are shown": ("duplicate wells", "find_duplicates wells"),
    "duplicates that are counted": (
        "how many duplicates are in the wells",
        "find_duplicates wells; summarize it count",
    ),
    "duplicates that are not wanted": ("the wells without duplicates", "remove_duplicates wells"),
    "duplicates that are cleaned up": ("clean up the duplicate wells", "remove_duplicates wells"),
    "to duplicate is to copy": ("duplicate the wells", "copy wells"),
    "invalid shapes that are shown": ("which parcels have invalid geometry", "by_validity parcels"),
    "invalid shapes that are to be mended": ("fix any invalid parcels", "repair parcels"),
    "another word for a value": ("active wells", "filter wells STATUS = In Use"),
    "the tallest": ("the 3 tallest parcels", "top parcels HT_M 3"),
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_gets_the_right_steps(kind):
    request, steps = REQUESTS[kind]
    assert best(request, layers=DALE) == (steps, [])


@pytest.mark.parametrize(
    ("first", "then", "steps"),
    [
        ("wells within 50 m of a brook", "change the distance from 50 m to 80 m", "near wells brooks 80 m"),
        ("wells with a depth over 50", "raise it from 50 to 80", "filter wells DEPTH_FT > 80"),
        ("wells drilled in 2001", "what about 2003 to 2005", "filter wells DRILL_YR between [2003, 2005]"),
        (
            "wells within 50 m of a brook and within 90 m of a road",
            "ok, go from 50 to 20 m",
            "near wells brooks 20 m; near it forest_rds 90 m",
        ),
    ],
)
def test_a_change_is_told_from_a_range(first, then, steps):
    assert best(first, then, layers=DALE) == (steps, [])


def reading(request):
    return Reading(request, DALE, [], load_catalogue())


@pytest.mark.parametrize(
    ("request_", "argument", "value"),
    [
        ("the convex hull of the parcels", "around", "all"),
        ("stretch a rubber band round the parcels", "around", "all"),
        ("a convex hull for each parcel", "around", "each"),
        ("invalid parcels", "keep", "invalid"),
        ("drop the invalid parcels", "keep", "valid"),
        ("parcels that aren't invalid", "keep", "valid"),
        ("remove duplicate wells by depth", "fields", ["DEPTH_FT"]),
        ("wells with a duplicate depth", "fields", ["DEPTH_FT"]),
        ("bounding boxes of the parcels", "around", "each"),
        ("the 3 worst delivery areas for asthma", "order", "largest"),
        ("the 3 delivery areas with the worst score", "order", "smallest"),
    ],
)
def test_a_word_decides_an_argument(request_, argument, value):
    assert reading(request_).menu.options[0].steps[-1].args[argument] == value


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("rubble within 5 m of a brook", "rubble"),
        ("how many wells are there of each vintage", "of each vintage"),
        ("buffer the wells that taste brackish by 5 m", "brackish"),
        ("take the wells, keep the brackish ones and buffer them by 5 m", "brackish"),
        ("buffer the empty wells by 5 m", "empty"),
        ("wells in a vacant parcel or within 200 m of a brook", "or within 200 m"),
        ("wells per 1000 hikers in each parcel", "1000"),
        ("how many active brooks are there", "active"),
    ],
)
def test_what_a_plan_leaves_out_is_doubted(request_, words):
    assert words in " ".join(reading(request_).troubles)


@pytest.mark.parametrize(
    ("request_", "foreign"),
    [
        ("Quels puits sont près de la route ?", True),
        ("Conta i pozzi in ogni particella", True),
        ("井戸を道路から選択", True),
        ("The ranger reckons some wells are whiffy, so buffer them by 5 m", False),
    ],
)
def test_another_language_is_told_from_unusual_english(request_, foreign):
    assert is_foreign(reading(request_).grounding) is foreign
