"""Profiles of an invented harbour town, named as untidily as open data is."""

from geoai_qgis.engine.layers.profile import FieldProfile, Profile
from tests.support.valley import number, text

ROW = FieldProfile("OBJECTID", "integer", values=tuple(range(1, 9)), distinct=8, unique=True, minimum=1, maximum=8)
CODES = ("Q1", "Q2", "Q3")
HARBOUR = (
    Profile(
        "lane_centerlines",
        "Street_Centerlines",
        "line",
        300,
        (
            ROW,
            text("FULLNAME", "WATER ST", "MARKET ST", "CONSTITUTION AVE", "QUAY RD", unique=True),
            text("maxspeed", "20 mph", "30 mph", "50 mph"),
            text("surface", "GRVL", "ASPH"),
            text("osm_type", "way", "rel"),
            text("keeper", "County", "Port"),
            text("has_lamp", "Y", "N"),
            text("lit", "Yes", "no", "YES", "No"),
        ),
    ),
    Profile("trail_centerlines", "trail_centerlines", "line", 20, ()),
    Profile("hydro_poly", "Hydro_Poly", "polygon", 9, (ROW, text("KIND", "Dock", "Cemetery"))),
    Profile("city_museums", "city_museums", "point", 8, (number("SQFT", 500, 9000), text("GRADE", "A", "A+", "B"))),
    Profile("county_museums", "county_museums", "point", 6, ()),
    Profile(
        "call_log",
        "CAD_2024",
        "point",
        900,
        (
            FieldProfile("rescue_id", "integer", distinct=900, unique=True),
            number("tier", 1, 3),
            number("fine_amount", 0, 500),
            number("call_year", 2015, 2024),
            text("outcome", "Fatal", "Slight"),
            text("postcode", "HB1 2AA", "HB2 9ZZ"),
            FieldProfile("EditDate", "date"),
        ),
    ),
    Profile(
        "quarters",
        "quarters",
        "polygon",
        3,
        (
            text("code", *CODES, unique=True),
            number("TOTALPOP", 900, 4000),
            number("no_of_piers", 0, 9),
            text("MANAGER", "Port", "Crown"),
            FieldProfile("surveyed", "date"),
        ),
    ),
    Profile("flood_map", "Flood_Map", "polygon", 30, (text("FLOOD_ZONE", "Flood Zone 2", "Flood Zone 3"),)),
    Profile(
        "tally",
        "tally_2021",
        "none",
        3,
        (text("code", *CODES, unique=True), number("boats", 0, 90), number("berths", 1, 90)),
    ),
)
