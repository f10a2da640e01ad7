import random

import pytest
from qgis.core import QgsGeometry, QgsVectorLayer, QgsWkbTypes
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime

from tests.support.features import column, memory_layer, saved, shapes

POINT = "Point (500000 5600000)"
TEXTS = ["", " a ", "NULL", "007", 'it\'s "so"', "two\nlines", "北京", "مدرسة", "школа", "👩‍🔬", "=1+1", "[1]"]


def moment(text):
    return QDateTime.fromString(text, Qt.DateFormat.ISODateWithMs)


@pytest.fixture(params=["memory", "geopackage"])
def stored(request, tmp_path):
    """Both routes: the plugin's rows, and the engine reading the file."""
    paths = (tmp_path / f"{number}.gpkg" for number in range(99))
    return lambda layer: layer if request.param == "memory" else saved(layer, next(paths))


def test_every_type_and_its_null_come_back(send, stored):
    values = {
        "text:string": ("北京 مدرسة", "北京 مدرسة"),
        "big:long": (2**53 + 1, 2**53 + 1),
        "real:double": (-0.125, -0.125),
        "flag:boolean": (False, False),
        "day:date": (QDate(1612, 2, 29), "1612-02-29"),
        "naive:datetime": (moment("2024-03-01T00:00:00.000"), "2024-03-01T00:00:00.000"),
        "utc:datetime": (moment("2024-03-01T10:20:30.456Z"), "2024-03-01T10:20:30.456Z"),
        "blob:binary": (QByteArray(b"\0\xff"), b"\0\xff"),
        "nothing:integer": (None, None),
        "never:date": (None, None),
    }
    rows = [(*(given for given, _ in values.values()), POINT), (*[None] * len(values), POINT)]
    source = stored(memory_layer("Point", " ".join(values), rows))
    result = send(source).layer
    for field, (_, expected) in values.items():
        name = field.split(":")[0]
        assert column(result, name) == [expected, None], name
        assert result.fields().field(name).type() == source.fields().field(name).type() or name == "nothing"
    assert result.fields().field("nothing").isNumeric()


def test_a_zone_keeps_its_clock_time_and_its_moment(send):
    trip = send(memory_layer("Point", "at:datetime", [(moment("2024-03-01T10:00:00+05:30"), POINT)]))
    assert column(trip.layer, "at") == ["2024-03-01T10:00:00.000+05:30"]


def test_several_zones_become_utc_and_that_is_said(send):
    rows = [(moment("2024-03-01T10:00:00+02:00"), POINT), (moment("2024-03-01T10:00:00-07:00"), POINT)]
    trip = send(memory_layer("Point", "at:datetime", rows))
    assert column(trip.layer, "at") == ["2024-03-01T08:00:00.000Z", "2024-03-01T17:00:00.000Z"]
    assert "time_zones" in trip.codes


def test_a_time_arrives_as_a_time_and_is_reported_as_text_in_the_result(send):
    layer = memory_layer("Point", "opens:time", [(QTime(8, 30, 5), POINT), (None, POINT)])
    assert send(layer, "rows['opens'][0].minute").value == 30
    trip = send(layer)
    assert column(trip.layer, "opens") == ["08:30:05", None]
    assert "field_as_text" in trip.codes


def test_lists_and_json_come_back(send):
    rows = [(["a", "é"], [1, 2], {"k": [1, "x"]}, POINT), (None, None, None, POINT)]
    layer = memory_layer("Point", "tags:string[] sizes:integer[] extra:map", rows)
    assert send(layer, "len(rows['tags'][0])").value == 2
    first = send(layer).layer
    for result in (first, send(first).layer):
        assert column(result, "tags") == [["a", "é"], None]
        assert column(result, "sizes") == [[1, 2], None]
        assert column(result, "extra") == [{"k": [1, "x"]}, None]


def test_fields_that_differ_only_in_case_both_survive(send):
    layer = memory_layer("Point", "name:string NAME:string", [("lower", "upper", POINT)])
    assert send(layer, "rows['NAME'][0]").value == "upper"
    trip = send(layer)
    assert (column(trip.layer, "name"), column(trip.layer, "NAME_2")) == (["lower"], ["upper"])
    assert "field_renamed" in trip.codes


def test_fields_named_like_the_geometry_column_keep_their_names(send, tmp_path):
    layer = memory_layer("Point", "geometry:string geom:string wkb_geometry:string", [("round", "flat", "odd", POINT)])
    for source in (layer, saved(layer, tmp_path / "g.geojson"), send(layer).layer):
        result = send(source).layer
        assert [column(result, name) for name in ("geometry", "geom", "wkb_geometry")] == [["round"], ["flat"], ["odd"]]
        assert shapes(result) == [POINT]


@pytest.mark.parametrize(
    ("kind", "ids"), [("integer", [7, 7]), ("integer", [9, 2]), ("integer", [2, 9]), ("string", ["x", "y"])]
)
def test_any_fid_field_keeps_its_values_and_the_order_of_rows(send, kind, ids):
    assert column(send(memory_layer("Point", f"fid:{kind}", [(fid, POINT) for fid in ids])).layer, "fid") == ids


@pytest.mark.parametrize("wkt", ["Point Z (1 2 3)", "Point M (1 2 4)", "LineString ZM (0 0 1 2, 1 1 3 4)"])
def test_z_and_m_come_back(send, stored, wkt):
    geometry = QgsGeometry.fromWkt(wkt)
    result = send(stored(memory_layer(QgsWkbTypes.displayString(geometry.wkbType()), "n:integer", [(1, wkt)]))).layer
    assert (result.wkbType(), shapes(result)) == (geometry.wkbType(), [geometry.asWkt()])


def test_null_and_empty_geometries_keep_their_rows(send, stored):
    source = stored(
        memory_layer("LineString", "n:integer", [(1, None), (2, "LineString EMPTY"), (3, "LineString (0 0, 1 1)")])
    )
    result = send(source).layer
    assert (column(result, "n"), shapes(result)) == ([1, 2, 3], shapes(source))


def test_curves_become_segments_and_that_is_said(send, stored):
    trip = send(
        stored(
            memory_layer("CompoundCurve", "n:integer", [(1, "CompoundCurve (CircularString (0 0, 100 100, 200 0))")])
        )
    )
    assert next(trip.layer.getFeatures()).geometry().length() == pytest.approx(314.16, rel=1e-3)
    assert "curves_segmented" in trip.codes


def test_mixed_geometry_is_split_into_layers(send, tmp_path):
    wkts = ["Point (9 9)", "LineString (0 0, 1 1)", "GeometryCollection (Point (5 5), LineString (2 2, 3 3))"]
    (tmp_path / "mixed.csv").write_text("n,WKT\n" + "".join(f'{n},"{wkt}"\n' for n, wkt in enumerate(wkts, 1)))
    (tmp_path / "mixed.csvt").write_text("Integer,WKT")
    trip = send(QgsVectorLayer(f"{tmp_path / 'mixed.csv'}|geometrytype=Unknown", "mixed", "ogr"))
    by_kind = {output.geometry: layer for output, layer in zip(trip.answer.outputs, trip.layers)}
    assert {kind: column(layer, "n") for kind, layer in by_kind.items()} == {"point": [1, 3], "line": [2, 3]}
    assert shapes(by_kind["line"]) == ["MultiLineString ((0 0, 1 1))", "MultiLineString ((2 2, 3 3))"]
    assert "geometry_split" in trip.codes


def test_a_layer_with_no_features_keeps_its_fields_and_kind(send, stored):
    result = send(stored(memory_layer("Polygon", "name:string day:date at:datetime", []))).layer
    assert (result.featureCount(), result.fields().names()) == (0, ["fid", "name", "day", "at"])
    assert QgsWkbTypes.displayString(result.wkbType()) == "Polygon"


def random_layer(chance):
    makers = {
        "string": lambda: chance.choice(TEXTS) + chance.choice(TEXTS),
        "integer": lambda: chance.randint(-(2**31), 2**31 - 1),
        "long": lambda: chance.randint(-(2**63) + 1, 2**63 - 1),
        "double": lambda: chance.uniform(-1, 1) * 10 ** chance.randint(-200, 200),
        "boolean": lambda: chance.random() < 0.5,
        "date": lambda: QDate(1500, 1, 1).addDays(chance.randint(0, 400_000)),
        "datetime": lambda: moment("1970-01-01T00:00:00Z").addMSecs(chance.randint(-(10**12), 10**13)),
    }

    def ring():
        x, y, size = chance.uniform(4e5, 6e5), chance.uniform(5e6, 6e6), chance.uniform(1, 500)
        return f"({x} {y}, {x + size} {y}, {x} {y + size}, {x} {y})"

    kind, make = chance.choice(
        [
            ("Point", lambda: f"Point ({chance.uniform(4e5, 6e5)} {chance.uniform(5e6, 6e6)})"),
            ("LineString", lambda: f"LineString {ring()}"),
            ("MultiPolygon", lambda: f"MultiPolygon (({ring()}), ({ring()}))"),
        ]
    )
    names = chance.sample(["name", "größe", "名称", "select", "a-b", "Geometry", "index", "x.y"], chance.randint(1, 7))
    kinds = [chance.choice(list(makers)) for _ in names]
    blank = chance.choice([0, 0.3, 0.9])
    rows = [
        [None if chance.random() < blank else maker() for maker in (*(makers[k] for k in kinds), make)]
        for _ in range(chance.randint(1, 30))
    ]
    return memory_layer(kind, " ".join(f"{name}:{k}" for name, k in zip(names, kinds)), rows)


@pytest.mark.parametrize("seed", range(6))
def test_a_random_layer_comes_back_as_it_went(send, stored, seed):
    source = stored(random_layer(random.Random(seed)))
    result = send(source).layer
    assert result.featureCount() == source.featureCount() > 0
    for name in source.fields().names():
        assert column(result, name) == column(source, name), name
    assert shapes(result) == shapes(source)
