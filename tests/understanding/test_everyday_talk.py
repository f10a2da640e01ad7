"""Courtesies, shorthand, and words that match the data only by chance."""

import pytest

from geoai_qgis.engine.ground import ground
from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from tests.support.guided import best
from tests.support.valley import number, text

CODES = ("H1", "H2", "H3")
SEAT = FieldProfile("BOARD_DIST", "integer", values=(1, 2, 3), distinct=3, minimum=1, maximum=3)
MOOR = (
    Profile(
        "tram_stops",
        "tram_stops",
        "point",
        200,
        (text("roof", "Y", "N"), number("TramsPerHour", 1, 20), FieldProfile("last_audit", "date")),
    ),
    Profile(
        "dog_fouling",
        "dog_fouling",
        "point",
        300,
        (text("status", "Open", "Closed"), text("via", "APP", "TEL"), number("wash_cost", 5, 900)),
    ),
    Profile(
        "open_land", "open_land", "polygon", 20, (text("CATCHMENT", "Wharfe", "Aire"), text("WATERSHED", "W", "A"))
    ),
    Profile(
        "halls",
        "halls",
        "point",
        40,
        (text("USE", "Recreation Center", "Pumping Station", "Auditorium"), number("capacity", 10, 900)),
    ),
    Profile(
        "lanes",
        "lanes",
        "line",
        60,
        (text("NAME", "Upper Mill Lane", "Lower Mill Lane", "Upper Moor Lane", "Fell Lane", unique=True),),
    ),
    Profile(
        "hamlets",
        "hamlets",
        "polygon",
        3,
        (text("code", *CODES, unique=True), text("NAME", "Ashby", "Burton", "Crake", unique=True), SEAT),
    ),
    Profile("grazing_districts", "Grazing_Districts", "polygon", 9, ()),
    Profile(
        "census",
        "census",
        "none",
        3,
        (
            text("code", *CODES, unique=True),
            number("population", 90, 4000),
            number("pop_75plus", 5, 900),
            number("jobless_rate", 1, 30),
        ),
    ),
)
BUFFER = "buffer lanes 5 m"
REQUESTS = {
    "a greeting and a farewell": ("Dear team, please buffer the lanes by 5 m. Best wishes, Ngaio", BUFFER),
    "a courtesy with a negation": ("If you don't mind, buffer the lanes by 5 m", BUFFER),
    "what is not to be done": ("buffer the lanes by 5 m, don't dissolve them", BUFFER),
    "a form of an idle word": ("mind drawing a 5 m buffer, showing the lanes", BUFFER),
    "shorthand": ("lanes buf 5m > dissolve into 1 shape", f"{BUFFER}; dissolve it"),
    "the rest is not wanted": ("just the closed dog fouling, none of the others", "filter dog_fouling status = Closed"),
    "a value that begins a layer's name": ("dog fouling that is still open", "filter dog_fouling status = Open"),
    "a word that begins as a code does": ("I'd appreciate the dog fouling", "copy dog_fouling"),
    "a field named like another layer": ("dissolve hamlets by board district", "dissolve hamlets BOARD_DIST"),
    "a number of that field": (
        "halls in board district 2",
        "filter hamlets BOARD_DIST = 2; by_location halls it",
    ),
    "a field named like an operation": ("dissolve the open land on watershed", "dissolve open_land WATERSHED"),
    "an age": ("hamlets with over 300 people aged 75 and over", "join hamlets census; filter it pop_75plus > 300"),
    "a rate in percent": (
        "hamlets with a jobless rate above 9 per cent",
        "join hamlets census; filter it jobless_rate > 9",
    ),
    "a plus before the unit": ("halls 2+ km from a lane", "near halls lanes 2 km"),
    "a couple of hundred": ("buffer the lanes by a couple of hundred feet", "buffer lanes 200 ft"),
    "a currency": ("dog fouling over 90 quid", "filter dog_fouling wash_cost > 90"),
    "a flag and less": ("roofless tram stops", "filter tram_stops roof != Y"),
    "a flag and no": ("no-roof tram stops", "filter tram_stops roof != Y"),
    "a count that is no field": (
        "hamlets with more than five tram stops",
        "count_in hamlets tram_stops; filter it count > 5",
    ),
    "a value cut short": ("buffer the pumping stns by 5 m", "filter halls USE = Pumping Station; buffer it 5 m"),
    "an adjective cut short": ("audit halls", "filter halls USE = Auditorium"),
    "a name run together": ("buffer the dogfouls by 5 m", "buffer dog_fouling 5 m"),
    "a list with a plus": ("hamlets Ashby + Crake", "filter hamlets NAME in ['Ashby', 'Crake']"),
    "names that share their end": (
        "show Upper or Lower Mill Lane",
        "filter lanes NAME in ['Upper Mill Lane', 'Lower Mill Lane']",
    ),
    "a blank date": ("tram stops where the last audit date is blank", "filter tram_stops last_audit blank None"),
    "what a place holds": ("how many people can the halls hold in total", "summarize halls capacity sum"),
    "room for people": ("halls with room for over 100 people", "filter halls capacity > 100"),
    "people beside a place that holds something else": (
        "how many people live in the hamlets that hold a hall",
        "join hamlets census; by_location it halls; summarize it population sum",
    ),
    "a list in brackets": (
        "halls in the hamlets (board district 1, 2)",
        "filter hamlets BOARD_DIST in [1, 2]; by_location halls it",
    ),
    "a list that ends a sentence": (
        "take the hamlets in board district 1, 2. buffer them by 5 m",
        "filter hamlets BOARD_DIST in [1, 2]; buffer it 5 m",
    ),
    "steps with brackets": ("1) buffer the lanes by 5 m, 2) dissolve them", f"{BUFFER}; dissolve it"),
    "a field that says its unit": ("add area_ha to the hamlets", "measure hamlets"),
    "a tool's keyword": ("select halls COMPLETELY_WITHIN the open land", "by_location halls open_land"),
    "a tool's input": ("erase, with the hamlets as the input and open land as the overlay", "erase hamlets open_land"),
    "parts that go": ("remove the parts of the hamlets that are in open land", "erase hamlets open_land"),
    "parts that stay": ("cut out only the stretches of lane in the hamlets", "clip lanes hamlets"),
    "small ones discarded": ("get rid of the hamlets under 9 ha", "measure hamlets; filter it area_ha >= 9"),
    "a count said last": ("the hamlets, with a count of halls on each", "count_in hamlets halls"),
    "one ranking in two words": (
        "the most crowded hamlets: work out people per acre and give the top 2",
        "join hamlets census; measure it; calculate it density; top it density 2",
    ),
    "a ranking before its use": (
        "take the 2 largest hamlets and find the halls within 5 m of them",
        "measure hamlets; top it area_m2 2; near halls it 5 m",
    ),
    "times as a sign": ("add a column to the halls, capacity times 52", "calculate halls result"),
    "numbered steps": (
        "Step 1: buffer the lanes by 5 m. Step 2: erase that from the hamlets",
        f"{BUFFER}; erase hamlets it",
    ),
    "far, said twice": ("halls well clear of the lanes, say over 1 km away", "near halls lanes 1 km"),
    "ground that no layer holds": ("shade in all the ground within 5 m of a lane", BUFFER),
    "a share in words": (
        "hamlets where people aged 75 and over are more than a fifth of the population",
        "join hamlets census; calculate it percent; filter it percent > 20",
    ),
    "each verb with its own layer": (
        "buffer the lanes by 5 m, clip that to the hamlets, and erase the open land from it",
        f"{BUFFER}; clip it hamlets; erase it open_land",
    ),
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_gets_the_right_steps(kind):
    request, steps = REQUESTS[kind]
    assert best(request, layers=MOOR) == (steps, [])


@pytest.mark.parametrize(
    "request_",
    [
        "Alderman Okoro judges the fair on Saturday. Buffer the lanes by 5 m",
        "Gritting rota time: buffer the lanes by 5 m",
        "Following a petition from the ramblers, could you buffer the lanes by 5 m?",
        "The auditor would like the lanes buffered by 5 m",
    ],
)
def test_an_occasion_is_set_aside_and_said_to_be(request_):
    assert best(request_, layers=MOOR) == (BUFFER, [])
    assert ground(request_, MOOR).background


@pytest.mark.parametrize(
    "request_",
    [
        "Take the roofless tram stops. Buffer the lanes by 5 m",
        "Only the haunted ones matter here. Buffer the lanes by 5 m",
        "Find the otters and badgers. They must be within 5 m of a lane",
    ],
)
def test_a_first_sentence_that_may_be_part_of_the_request_is_read(request_):
    assert not ground(request_, MOOR).background


@pytest.mark.parametrize(
    ("request_", "word"),
    [
        ("halls with a sauna within 5 m of a lane", "sauna"),
        ("halls standing empty within 5 m of a lane", "empty"),
        ("buffer the unlit lanes by 5 m", "unlit"),
        ("buffer the wash halls by 5 m", "wash"),
        ("add a column of moods to the hamlets", "column"),
        ("buffer the ivy-covered halls by 5 m", "ivy"),
        ("buffer the green halls by 5 m", "green"),
        ("how many listed halls are there", "listed"),
        ("halls within 5 m of the wide lanes", "wide"),
        ("big hamlets", "big"),
        ("halls within 5 m of a long lane", "long"),
        ("buffer the new halls by 5 m", "new"),
        ("buffer the registered halls by 5 m", "registered"),
        ("the 3 hamlets with the biggest harvest", "harvest"),
        ("the 2 lanes with the longest queues", "queues"),
    ],
)
def test_what_a_plan_leaves_out_is_doubted(request_, word):
    assert f"“{word}”" in " ".join(best(request_, layers=MOOR)[1])


@pytest.mark.parametrize(
    "request_",
    [
        "highlight yellow halls",
        "make 5 m wide lane buffers",
        "how wide lanes are",
        "large hamlets over 5 ha",
        "merge the hamlets into one big hamlet",
        "make a new halls layer",
    ],
)
def test_a_style_or_a_measure_picks_no_features(request_):
    assert not ground(request_, MOOR).unknown


def test_a_size_with_no_number_does_not_turn_a_count_into_an_area():
    steps, doubts = best("how many large hamlets are there", layers=MOOR)
    assert steps == "summarize hamlets count"
    assert "“large”" in " ".join(doubts)


def test_a_size_that_a_number_defines_is_counted():
    steps = "measure hamlets; filter it area_ha > 5; summarize it count"
    assert best("how many large hamlets over 5 ha are there", layers=MOOR) == (steps, [])
