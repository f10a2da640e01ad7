"""Talk around a request is set aside, and conditions in clauses of their own are not."""

import pytest

from geoai_qgis.engine.ground import ground
from geoai_qgis.engine.layers.profile import Profile
from tests.support.guided import best
from tests.support.valley import text
from tests.understanding.test_loose_talk import DALE

BUFFER = "buffer wells 5 m"


@pytest.mark.parametrize(
    ("request_", "remark"),
    [
        ("buffer the wells by 5 m, the vet can't come sooner", "the vet can't come sooner"),
        ("buffer the wells by 5 m (don't ask why)", "don't ask why"),
        ("buffer the wells by 5 m, inquest at 4", "inquest at 4"),
        ("buffer the wells by 5 m for the harvest fair", "for the harvest fair"),
        ("buffer the wells by 5 m, it's for the 2031 almanac", "it's for the 2031 almanac"),
        ("buffer the wells by 5 m, the keeper wants a poster", "the keeper wants a poster"),
        ("farm lobby rang again. buffer the wells by 5 m", "farm lobby rang again"),
        ("buffer the wells by 5 m, planning a timber yard", "planning a timber yard"),
        (
            "Our insurers dislike broken promises. Please buffer the wells by 5 m.",
            "Our insurers dislike broken promises",
        ),
    ],
)
def test_a_remark_is_set_aside_and_said_to_be(request_, remark):
    assert best(request_, layers=DALE) == (BUFFER, [])
    assert ground(request_, DALE).background == (remark,)


@pytest.mark.parametrize(
    "clause",
    [
        "only if brackish",
        "they must be brackish",
        "the brackish ones",
        "brackish",
        "smoothen the edges",
        "then zap everything",
        "I want brackish water",
        "calculate the salinity index",
        "the auditor wants hectares",
        "the warden wants the 3 deepest",
        "poi tieni quelli asciutti",
    ],
)
def test_a_clause_that_may_ask_for_something_is_read(clause):
    assert not ground(f"buffer the wells by 5 m, {clause}", DALE).background


@pytest.mark.parametrize(
    ("request_", "steps"),
    [
        ("buffer the, um, wells by, like, 5 m", BUFFER),
        ("count broken wells per parcel (not the sound ones)", "filter wells STATE = Broken; count_in parcels it"),
        ("Find the broken wells. They need a depth over 50.", "filter wells STATE = Broken; filter it DEPTH_FT > 50"),
        (
            "Find the wells in a parcel. Keep those with a depth over 50. Drop the capped ones.",
            "by_location wells parcels; filter it DEPTH_FT > 50; filter it capped != Y",
        ),
        ("Count the wells per parcel. Ignore the broken ones.", "filter wells STATE != Broken; count_in parcels it"),
        ("Count the wells per parcel. Only count capped wells.", "filter wells capped = Y; count_in parcels it"),
        (
            "Wells within 5 m of a parcel. The parcel must be vacant.",
            "filter parcels USE = Vacant; near wells it 5 m",
        ),
        ("Show the parcels. Leave out any under 2 ha.", "measure parcels; filter it area_ha >= 2"),
        ("how many wells are there, whatever the status of them", "summarize wells count"),
    ],
)
def test_a_later_clause_narrows_what_an_earlier_one_names(request_, steps):
    assert best(request_, layers=DALE) == (steps, [])


def test_a_code_in_capitals_is_no_hesitation():
    layers = [Profile("wells", "wells", "point", 9, (text("OWNER", "UH", "OH", "CITY"),))]
    assert best("buffer the UH wells by 5 m", layers=layers) == ("filter wells OWNER = UH; buffer it 5 m", [])
