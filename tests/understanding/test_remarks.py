"""Talk around a request is set aside, and conditions in clauses of their own are not."""

import re
from itertools import product

import numpy as np
import pytest

from geoai_qgis.engine.ground import ground, remarks
from geoai_qgis.engine.ground.small_talk import chances, talk_in
from geoai_qgis.engine.layers.profile import Profile
from tests.support.guided import best
from tests.support.valley import text
from tests.understanding.test_loose_talk import DALE
from tools.small_talk import MESSAGES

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


@pytest.mark.parametrize(
    "request_",
    [
        "the parcels committee is breathing down my neck so buffer the wells by 5 m",
        "buffer the wells by 5 m bc the parcels inspector keeps ringing me",
        "buffer the wells by 5 m, otherwise the parcel owners will never leave me alone",
        "buffer the wells by 5 m thanks you're the best",
        "the 9 o'clock meeting ran long, anyway buffer the wells by 5 m",
    ],
)
def test_small_talk_is_set_aside_although_it_has_words_of_the_data_or_of_an_order(request_):
    assert best(request_, layers=DALE) == (BUFFER, [])
    assert ground(request_, DALE).background


@pytest.mark.parametrize(
    ("request_", "taken_for_talk", "kept"),
    [
        ("buffer the wells, the vet said 5 m", "the vet said 5 m", "5 m"),
        ("buffer the wells by 5 m, melted into one for the vet", "melted into one for the vet", "melted"),
        ("for each parcel, the vet needs a count of wells", "for each parcel, the vet needs", "each parcel"),
        ("vet rang, broken wells within 5 m of a parcel", "vet rang, broken", "broken"),
        ("wells with no pump in a parcel, vet rang", "no pump in a parcel, vet rang", "no pump"),
        ("the vet is off to the parcels, which wells are in there", "the vet is off to the parcels,", "parcels"),
    ],
)
def test_what_a_request_needs_stays_although_the_tagger_errs(monkeypatch, request_, taken_for_talk, kept):
    start = request_.index(taken_for_talk)
    monkeypatch.setattr(remarks, "talk_in", lambda text: [(start, start + len(taken_for_talk))])
    assert kept in ground(request_, DALE).scan.request


def test_the_tagger_s_chances_are_those_of_all_paths():
    rng = np.random.default_rng(3)
    scores, steps = rng.normal(size=(4, 3)), rng.normal(size=(3, 3))
    expected = np.zeros_like(scores)
    for path in product(range(3), repeat=4):
        expected[range(4), path] += np.exp(scores[range(4), path].sum() + steps[path[:-1], path[1:]].sum())
    assert chances(scores, steps) == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


def test_the_tagger_s_weights_still_fit_its_features():
    """They have to be trained again, with `make tagger`, when the features or many listed words change."""
    messages = MESSAGES.read_text(encoding="utf-8").splitlines()[::20]
    wrong = 0
    for message in messages:
        wrong += bool(talk_in(re.sub(r"[\[\]]", "", message))) != ("[" in message)
    assert wrong <= 0.05 * len(messages)


@pytest.mark.parametrize(
    ("request_", "steps"),
    [
        ("count the wells per parcel, broken ones too", "count_in parcels wells"),
        ("count the sound wells, broken ones don't count", "filter wells STATE = Sound; summarize it count"),
    ],
)
def test_a_clause_that_changes_nothing_is_no_filter(request_, steps):
    assert best(request_, layers=DALE) == (steps, [])


def test_a_code_in_capitals_is_no_hesitation():
    layers = [Profile("wells", "wells", "point", 9, (text("OWNER", "UH", "OH", "CITY"),))]
    assert best("buffer the UH wells by 5 m", layers=layers) == ("filter wells OWNER = UH; buffer it 5 m", [])
