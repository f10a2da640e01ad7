"""Profiles of an invented valley, for tests that need names and values but no rows."""

from geoai_qgis.engine.layers.profile import FieldProfile, Profile


def text(name, *values, unique=False):
    return FieldProfile(name, "text", values=values, distinct=len(values), unique=unique, nulls=0)


def number(name, low, high):
    return FieldProfile(name, "integer", minimum=low, maximum=high, distinct=50, nulls=0)


CODES = ("P1", "P2", "P3")
VALLEY = (
    Profile(
        "wells", "wells", "point", 400,
        (text("STATUS", "Capped", "Active", "Dry"), number("DEPTH_M", 5, 300), text("capped", "Y", "N"),
         text("OWNER", "Valley Water Board", "Marlow Farming Cooperative"), FieldProfile("drilled", "date")),
    ),
    Profile("main_roads", "Main Roads", "line", 90, (text("surface", "Gravel", "Asphalt"), number("AADT", 100, 40000))),
    Profile("lakes", "lakes", "polygon", 12, (text("NAME", "Long Tarn", "Mirror Pool", unique=True),)),
    Profile(
        "parishes", "parishes", "polygon", 3,
        (text("code", *CODES, unique=True), text("region", "North", "Centre"), number("parish_no", 1, 3)),
    ),
    Profile("livestock", "livestock", "none", 3, (text("code", *CODES, unique=True), number("cattle", 0, 9000))),
)  # fmt: skip
