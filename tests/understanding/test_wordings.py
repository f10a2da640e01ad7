"""Kinds of wording on untidy data: the plan that fits best is the right one, and is not doubted."""

import pytest

from geoai_qgis.engine.checks.coverage import as_asked
from geoai_qgis.engine.ground import ground
from geoai_qgis.protocol.answers import Finding
from tests.support.guided import best
from tests.support.harbour import HARBOUR

FILTERS = {
    "a number stored with its unit": ("streets faster than 25 mph", "filter lane_centerlines maxspeed > 25"),
    "a unit that names the field": ("the 30mph streets", "filter lane_centerlines maxspeed = 30"),
    "a field's words run together": ("quarters with over 2,000 residents", "filter quarters TOTALPOP > 2000"),
    "a value without its vowels": ("gravel streets", "filter lane_centerlines surface = GRVL"),
    "a paraphrase": ("deadly rescues", "filter call_log outcome = Fatal"),
    "a paraphrase of the opposite": ("unlit streets", "filter lane_centerlines lit != Yes"),
    "a flag said to be no": ("streets where lit = no", "filter lane_centerlines lit = no"),
    "a number between field and layer": ("tier 2 rescues", "filter call_log tier = 2"),
    "a year with no field": ("rescues before 2019", "filter call_log call_year < 2019"),
    "a day in words": ("quarters surveyed since 3 March 2021", "filter quarters surveyed >= 2021-03-03"),
    "the start of a code": ("rescues in HB1", "filter call_log postcode starts with HB1"),
    "a sign that is part of a value": ("city museums of grade A+", "filter city_museums GRADE = A+"),
    "a shortened street": ("show Const Ave", "filter lane_centerlines FULLNAME = CONSTITUTION AVE"),
    "a size that a point states": ("city museums over 2,000 sq ft", "filter city_museums SQFT > 2000"),
    "a field that is not had": ("quarters that don't have a manager", "filter quarters MANAGER blank None"),
    "a flag that is missing": ("streets missing a lamp", "filter lane_centerlines has_lamp != Y"),
    "the whole area is no value": ("streets in the county", "copy lane_centerlines"),
    "a word that the request explains": ("loose streets (GRVL)", "filter lane_centerlines surface = GRVL"),
    "a list of numbers": ("rescues of tier 1 or 3", "filter call_log tier in [1, 3]"),
    "half a large number": ("city museums with SQFT under half a million", "filter city_museums SQFT < 500000"),
    "then for than": ("quarters smaller then a hectare", "measure quarters; filter it area_ha < 1"),
}
LAYERS = {
    "water is no street name": ("buffer the water by 5 m", "buffer hydro_poly 5 m"),
    "roads are no trail's centrelines": ("buffer the roads by 5 m", "buffer lane_centerlines 5 m"),
    "a layer is not its own field": ("rescues in a flood zone", "by_location call_log flood_map"),
    "both of a kind": (
        "buffer the museums by a mile and a half",
        "merge city_museums county_museums; buffer it 1.5 mi",
    ),
    "one of a kind": ("city museums within 1 km of the county ones", "near city_museums county_museums 1 km"),
}
PLANS = {
    "a stem": ("dissolve quarters by managing body", "dissolve quarters MANAGER"),
    "one field in two words": (
        "total km of streets for each surface type",
        "measure lane_centerlines; group it surface length_km sum",
    ),
    "one by one": ("count the rescues quarter by quarter", "count_in quarters call_log"),
    "a table's field": ("quarters with more than 10 boats", "join quarters tally; filter it boats > 10"),
    "two fields compared": (
        "quarters where boats outnumber berths",
        "join quarters tally; calculate it excess; filter it excess > 0",
    ),
    "what is taken from": (
        "buffer the trails by 9 m and remove the result from the quarters",
        "buffer trail_centerlines 9 m; erase quarters it",
    ),
    "a verb at the end": ("the quarters, with the water cut away", "erase quarters hydro_poly"),
    "an aside about cutting": ("streets in the quarters, cut off at the boundary", "clip lane_centerlines quarters"),
    "a question that names its answer last": (
        "Along the trails, which rescues are within 5 m?",
        "near call_log trail_centerlines 5 m",
    ),
    "a number of things is no identifier": ("total piers in the quarters", "summarize quarters no_of_piers sum"),
    "an afterthought": (
        "count the rescues in each quarter, deadly rescues only",
        "filter call_log outcome = Fatal; count_in quarters it",
    ),
    "a rate from a table": (
        "rescues per 100 boats for each quarter",
        "join quarters tally; count_in it call_log; calculate it rate",
    ),
    "a share that is compared": (
        "quarters where boats are over 80% of berths",
        "join quarters tally; calculate it percent; filter it percent > 80",
    ),
    "two zones put together": (
        "buffer the trails by 9 m and the water by 5 m, and union the two",
        "buffer trail_centerlines 9 m; buffer hydro_poly 5 m; union it it",
    ),
    "a difference said twice": ("difference: quarters minus water", "erase quarters hydro_poly"),
    "a distance said twice": (
        "parts of the trails within 9 m of the water, cut at the 9 m line",
        "buffer hydro_poly 9 m; clip trail_centerlines it",
    ),
    "points take their polygon's fields": ("spatial join quarters onto rescues", "spatial_join call_log quarters"),
    "parts of the whole area": (
        "parts of the town more than 1 km from the trails",
        "buffer trail_centerlines 1 km; erase quarters it",
    ),
    "a field named as its layer is": ("dissolve flood zones by flood_zone", "dissolve flood_map FLOOD_ZONE"),
    "an everyday word as a field": ("sum the fines of the rescues", "summarize call_log fine_amount sum"),
    "a ranking said before its place": (
        "the 2 quarters with the most piers that are outside the flood zone",
        "by_location quarters flood_map; top it no_of_piers 2",
    ),
    "a fraction's name as a layer's": ("the 3 quarters with the most piers", "top quarters no_of_piers 3"),
    "a fraction of a unit": ("buffer the trails by three quarters of a mile", "buffer trail_centerlines 0.75 mi"),
    "a zone's overlaps count once": (
        "buffer the trails by 9 m, clip to the quarters and give the total area",
        "buffer trail_centerlines 9 m; clip it quarters; dissolve it; measure it; summarize it area_m2 sum",
    ),
    "a yardstick that is had": ("which rescues have a trail within 5 m of them", "near call_log trail_centerlines 5 m"),
    "k for kilometres": ("2k rings around the rescues", "buffer call_log 2 km"),
    "a unit with an article": ("add an acreage column to the quarters", "measure quarters"),
    "a collapse to centres": ("collapse each quarter to its centre", "centroids quarters"),
    "the nearest to each": ("how far is the nearest trail from each rescue", "nearest call_log trail_centerlines"),
    "a margin added": (
        "the quarters, with the water plus 9 m around it cut away",
        "buffer hydro_poly 9 m; erase quarters it",
    ),
    "a strip taken out": (
        "take a 9 m no-build strip along the trails out of the quarters",
        "buffer trail_centerlines 9 m; erase quarters it",
    ),
    "the rest": (
        "drop the gravel streets and buffer the rest by 5 m",
        "filter lane_centerlines surface != GRVL; buffer it 5 m",
    ),
    "a place said first": (
        "in the flood zone, find the rescues and draw 5 m buffers on them",
        "by_location call_log flood_map; buffer it 5 m",
    ),
    "a mask said first": ("use the quarters as a stencil on the trails", "clip trail_centerlines quarters"),
    "a layer made out of": (
        "make a layer out of the rescues within 5 m of a trail",
        "near call_log trail_centerlines 5 m",
    ),
    "top as a verb": ("which quarters top 9 hectares", "measure quarters; filter it area_ha > 9"),
    "the nearest as a yardstick": (
        "rescues where the nearest trail is more than 5 m off",
        "near call_log trail_centerlines 5 m",
    ),
    "what a zone contains": (
        "buffer the trails by 5 m and select the rescues it contains",
        "buffer trail_centerlines 5 m; by_location call_log it",
    ),
    "buffers merged": (
        "buffer the trails by 5 m, merge the buffers and keep what falls in the quarters",
        "buffer trail_centerlines 5 m; dissolve it; clip it quarters",
    ),
    "a division by the area": (
        "divide TOTALPOP by the area in acres and list the quarters above 9",
        "measure quarters; calculate it density; filter it density > 9",
    ),
    "a share of each": (
        "what percentage of each quarter is water",
        "dissolve hydro_poly; intersect it quarters; measure it; "
        "summarize_in quarters it area_m2; measure it; calculate it percent",
    ),
}
FOLLOW_UPS = {
    "none": (
        ("count the rescues in each quarter", "which have none?"),
        "count_in quarters call_log; filter it count = 0",
    ),
    "a yardstick alone": (
        ("deadly rescues", "which are within 50 m of water?"),
        "filter call_log outcome = Fatal; near it hydro_poly 50 m",
    ),
    "a further layer": (
        ("buffer city museums by 5 m", "the county ones too"),
        "merge city_museums county_museums; buffer it 5 m",
    ),
    "the verb again": (
        ("count the rescues in each quarter", "count city museums instead"),
        "count_in quarters city_museums",
    ),
    "a zone after a distance": (
        ("rescues within 50 m of a trail", "and 9 m round those"),
        "near call_log trail_centerlines 50 m; buffer it 9 m",
    ),
    "the counted layer again": (
        ("count the rescues in each quarter", "lose the quarters with fewer than four"),
        "count_in quarters call_log; filter it count >= 4",
    ),
    "a value taken back": (
        ("rescues in flood zone 3", "scratch that, zone 2"),
        "filter flood_map FLOOD_ZONE = Flood Zone 2; by_location call_log it",
    ),
    "a contrast": (("buffer the trails by 5 m", "feet, not metres"), "buffer trail_centerlines 5 ft"),
    "a value by its number": (
        ("rescues in flood zone 3", "and zone 2?"),
        "filter flood_map FLOOD_ZONE = Flood Zone 2; by_location call_log it",
    ),
}
REQUESTS = FILTERS | LAYERS | PLANS


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_gets_the_right_steps(kind):
    request, steps = REQUESTS[kind]
    assert best(request) == (steps, [])


@pytest.mark.parametrize("kind", FOLLOW_UPS)
def test_a_follow_up_gets_the_right_steps(kind):
    requests, steps = FOLLOW_UPS[kind]
    assert best(*requests) == (steps, [])


@pytest.mark.parametrize(
    "request_",
    [
        "The pilots keep asking about wrecks, so buffer the trails by 5 m",
        "Buffer the trails by 5 m, since the board wants the most detail",
        "For the annual audit: buffer the trails by 5 m",
        "Buffer the trails by 5 m. It's for Friday's meeting.",
    ],
)
def test_a_reason_is_set_aside_and_said_to_be(request_):
    assert best(request_) == ("buffer trail_centerlines 5 m", [])
    assert ground(request_, HARBOUR).background


def test_a_reason_that_holds_a_condition_is_read():
    assert "surface = GRVL" in best("We are short of gravel streets, so buffer the streets by 5 m")[0]


def test_an_unknown_thing_is_not_passed_over_for_its_yardstick():
    assert "otters" in best("otters within 50 m of the trails")[1][0]


@pytest.mark.parametrize(
    ("request_", "severity"),
    [
        ("residents of the quarters that touch the water", "note"),
        ("how many residents live in the flood zone", "doubt"),
        ("residents who live in the flood zone, where the trails cross", "doubt"),
    ],
)
def test_whole_polygons_in_a_total_are_doubted_unless_asked_for(request_, severity):
    (finding,) = as_asked([Finding("partly_covered", "doubt", "")], ground(request_, HARBOUR))
    assert finding.severity == severity


def test_a_date_in_a_remark_on_blanks_is_no_filter():
    assert best("gravel streets (ignoring any missing since 2020-01-01)")[0] == "filter lane_centerlines surface = GRVL"


def test_a_word_that_was_left_out_is_still_doubted_after_a_correction():
    steps, doubts = best("buffer the haunted trails by 5 m", "make it 9 m")
    assert steps == "buffer trail_centerlines 9 m"
    assert ["haunted" in doubt for doubt in doubts] == [True]


def test_a_follow_up_of_which_nothing_is_understood_is_doubted():
    assert "cobbled" in " ".join(best("gravel streets", "no wait, cobbled")[1])


def test_a_count_given_for_a_sum_is_doubted():
    assert "“sum”" in " ".join(best("sum the county museums")[1])
