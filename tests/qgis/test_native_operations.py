"""Each operation against QGIS's own algorithm, on the same generated layers."""

import json
import math
import random
from collections import Counter

import pytest
from qgis.core import Qgis, QgsFeature, QgsGeometry, QgsHistogram, QgsVectorLayer
from qgis.PyQt.QtCore import QDate

from tools.desktop import run_in_engine

X, Y = 500_000, 5_000_000


def case(op, inputs, keywords, algorithm, fields=None, compare="shapes", **parameters):
    """`fields` pairs ours with QGIS's. A parameter such as `@points` is that layer."""
    return (
        op,
        inputs.split(),
        keywords,
        algorithm,
        {"INPUT": "@" + inputs.split()[0], **parameters},
        fields or {},
        compare,
    )


ID = {"id": "id"}
BOTH = {"id": "id", "id_2": "id_2"}
CASES = {
    "filter": case("filter", "points", {"where": [["size", ">=", 40], ["kind", "in", ["a", "b"]]]},
        "native:extractbyexpression", ID, EXPRESSION="size >= 40 and kind in ('a', 'b')"),
    **{
        f"filter_{number}": case("filter", "records", {"where": [test]}, "native:extractbyexpression", ID,
            EXPRESSION=expression)
        for number, (test, expression) in enumerate([
            (["size", "between", [20, 60]], "size >= 20 and size <= 60"),
            (["floors", "not in", [1, 2]], "floors is null or floors not in (1, 2)"),
            (["kind", "contains", "OAK"], "kind ilike '%oak%'"),
            (["kind", "starts with", "oak"], "kind ilike 'oak%'"),
            (["kind", "blank"], "coalesce(kind, '') = ''"),
            (["seen", "during", "last year"], "year(seen) = year(now()) - 1"),
            (["seen", "<", "400 days ago"], "seen < to_date(to_date(now()) - to_interval('400 days'))"),
        ])
    },
    **{
        relation: case("by_location", f"{layer} {other}", {"relation": relation}, "native:extractbylocation", ID,
            INTERSECT=f"@{other}", PREDICATE=[code])
        for relation, layer, other, code in [
            ("intersects", "lines", "blobs", 0), ("contains", "blobs", "points", 1), ("disjoint", "points", "blobs", 2),
            ("touches", "zones", "corner", 4), ("inside", "blobs", "corner", 6),
        ]
    },
    "near": case("near", "points lines", {"distance": "30 m"}, "native:extractwithindistance", ID, REFERENCE="@lines",
        DISTANCE=30),
    "buffer_points": case("buffer", "points", {"distance": "100 ft"}, "native:buffer", ID, DISTANCE=30.48, SEGMENTS=16),
    "buffer_lines": case("buffer", "lines", {"distance": "20 m"}, "native:buffer", ID, DISTANCE=20, SEGMENTS=16),
    "shrink": case("buffer", "zones", {"distance": "-20 m"}, "native:buffer", ID, DISTANCE=-20, SEGMENTS=16),
    "rings": case("rings", "points", {"distances": ["10 m", "20 m"]}, "native:multiringconstantbuffer",
        {"id": "id", "distance_m": "distance"}, RINGS=2, DISTANCE=10),
    "clip_lines": case("clip", "lines blobs", {}, "native:clip", ID, OVERLAY="@blobs"),
    "clip_polygons": case("clip", "zones blobs", {}, "native:clip", ID, OVERLAY="@blobs"),
    "erase": case("erase", "zones blobs", {}, "native:difference", ID, OVERLAY="@blobs"),
    "intersect": case("intersect", "zones blobs", {}, "native:intersection", BOTH, OVERLAY="@blobs"),
    "crossings": case("intersect", "lines river", {}, "native:lineintersections", compare="cover", INTERSECT="@river"),
    "union": case("union", "zones island", {}, "native:union", BOTH, OVERLAY="@island"),
    "symmetric": case("symmetric_difference", "zones island", {}, "native:symmetricaldifference", BOTH,
        OVERLAY="@island"),
    "dissolve": case("dissolve", "blobs", {"by": "kind"}, "native:dissolve", {"kind": "kind"}, FIELD=["kind"]),
    "dissolve_coverage": case("dissolve", "zones", {}, "native:dissolve"),
    "merge": case("merge", "zones island", {}, "native:mergevectorlayers", {"id": "id", "size": "size"},
        LAYERS=["@zones", "@island"]),
    "spatial_join": case("spatial_join", "points zones", {}, "native:joinattributesbylocation", BOTH, JOIN="@zones",
        METHOD=1),
    "largest_overlap": case("spatial_join", "blobs zones", {}, "native:joinattributesbylocation", BOTH, JOIN="@zones",
        METHOD=2),
    "every_match": case("spatial_join", "lines blobs", {"matches": "every"}, "native:joinattributesbylocation", BOTH,
        JOIN="@blobs", METHOD=0),
    "join": case("join", "points zones", {"key": "id", "other_key": "id"}, "native:joinattributestable",
        {"id": "id", "size_2": "size_2"}, FIELD="id", INPUT_2="@zones", FIELD_2="id"),
    "area": case("measure", "blobs", {"unit": "m2"}, "qgis:exportaddgeometrycolumns", {"id": "id", "area_m2": "area"}),
    "length": case("measure", "lines", {"unit": "m"}, "qgis:exportaddgeometrycolumns",
        {"id": "id", "length_m": "length"}),
    "calculate": case("calculate", "points", {"field": "v", "expression": 'round("size" / 7 + id ^ 2, 1)'},
        "native:fieldcalculator", {"id": "id", "v": "v"}, FIELD_NAME="v", FORMULA='round("size" / 7 + id ^ 2, 1)'),
    "count_in": case("count_in", "blobs points", {}, "native:countpointsinpolygon", {"id": "id", "count": "NUMPOINTS"},
        POLYGONS="@blobs", POINTS="@points"),
    **{
        f"{statistic}_in": case("summarize_in", "zones points", {"field": "size", "statistic": statistic},
            "native:joinbylocationsummary", {"id": "id", f"{statistic}_size": f"size_{statistic}"}, JOIN="@points",
            JOIN_FIELDS=["size"], SUMMARIES=[code])
        for statistic, code in [("min", 2), ("max", 3), ("sum", 5), ("mean", 6), ("median", 7)]
    },
    "nearest": case("nearest", "points river", {}, "native:joinbynearest", {**BOTH, "distance_m": "distance"},
        INPUT_2="@river"),
    "nearest_point": case("nearest", "blobs lone", {}, "native:joinbynearest", {**BOTH, "distance_m": "distance"},
        INPUT_2="@lone"),
    "group": case("group", "points", {"by": "kind", "statistic": "median", "field": "size"},
        "qgis:statisticsbycategories", {"kind": "kind", "median_size": "median"}, VALUES_FIELD_NAME="size",
        CATEGORIES_FIELD_NAME=["kind"]),
    "summarize": case("summarize", "points", {"statistic": "sum", "field": "size"}, "qgis:statisticsbycategories",
        {"value": "sum"}, VALUES_FIELD_NAME="size", CATEGORIES_FIELD_NAME=["same"]),
    "top": case("top", "points", {"field": "size"}, "native:orderbyexpression", ID, "order", EXPRESSION="size",
        ASCENDING=False),
    "centroids": case("centroids", "blobs", {}, "native:centroids", ID),
    "inner_points": case("centroids", "blobs", {"at": "inside"}, "native:pointonsurface", ID),
    "hulls": case("convex_hull", "lines", {}, "native:convexhull", ID),
    "one_hull": case("convex_hull", "points", {}, "qgis:minimumboundinggeometry", TYPE=3),
    "boxes": case("bounding_box", "blobs", {}, "native:boundingboxes", ID),
    "one_box": case("bounding_box", "points", {}, "native:polygonfromlayerextent"),
    "voronoi": case("voronoi", "points", {}, "native:voronoipolygons", ID, "within", BUFFER=20),
    "grid": case("grid", "zones", {"size": "125 m"}, "native:creategrid", TYPE=2, EXTENT="@zones", HSPACING=125,
        VSPACING=125, CRS="EPSG:32633"),
    "hexagons": case("grid", "zones", {"size": "125 m", "shape": "hexagon"}, "native:creategrid", compare="cell",
        TYPE=4, EXTENT="@zones", HSPACING=125, VSPACING=125, CRS="EPSG:32633"),
    "simplify": case("simplify", "river", {"distance": "15 m"}, "native:simplifygeometries", ID, TOLERANCE=15),
    "explode": case("explode", "island", {}, "native:multiparttosingleparts", ID),
    "repair": case("repair", "bow", {}, "native:fixgeometries", ID, METHOD=1),
    "duplicates": case("remove_duplicates", "twice", {}, "native:deleteduplicategeometries"),
    "duplicate_values": case("remove_duplicates", "points", {"fields": ["kind"]}, "native:removeduplicatesbyattribute",
        ID, FIELDS=["kind"]),
    "all_duplicates": case("find_duplicates", "records", {"fields": ["seen"]}, "native:extractbyexpression", ID,
        EXPRESSION="seen is not null and count(id, group_by:=seen) > 1"),
    "invalid": case("by_validity", "knots", {}, "native:extractbyexpression", ID, EXPRESSION="not is_valid($geometry)"),
    "valid": case("by_validity", "knots", {"keep": "valid"}, "native:extractbyexpression", ID,
        EXPRESSION="is_valid($geometry)"),
    "reproject": case("reproject", "blobs", {"crs": "EPSG:3857"}, "native:reprojectlayer", ID, TARGET_CRS="EPSG:3857"),
    "points": case("points", "zones", {"x": "size", "y": "id", "crs": "EPSG:32633"},
        "native:createpointslayerfromtable", ID, XFIELD="size", YFIELD="id", TARGET_CRS="EPSG:32633"),
    "rename": case("rename_field", "points", {"field": "size", "to": "s"}, "native:renametablefield",
        {"s": "s"}, "names", FIELD="size", NEW_NAME="s"),
    "drop": case("drop_fields", "points", {"fields": ["size"]}, "native:deletecolumn", ID, "names", COLUMN=["size"]),
    "copy": case("copy", "lines", {}, "native:savefeatures", ID, "names"),
}  # fmt: skip
#: What the engine runs: those cases, and the calls that the tests below add.
CALLS = {name: given[:3] for name, given in CASES.items()}
NO_COUNTERPART = dict.fromkeys(
    ["highlight", "zoom", "color_categories", "color_graduated", "label"],
    "It computes no data: the plugin carries it out on the map, through QGIS's own classes.",
)


def for_calls(op, inputs, *variants):
    """Run a test for each set of keywords, with the `name` of the result that the operation gave."""
    calls = {f"{op}_{number}": (op, inputs.split(), keywords) for number, keywords in enumerate(variants)}
    CALLS.update(calls)
    return pytest.mark.parametrize(("name", "keywords"), [(name, call[2]) for name, call in calls.items()])


def generated(chance):
    def path(corners):
        return ", ".join(f"{X + x} {Y + y}" for x, y in corners)

    def square(x, y, side):
        return f"(({path([(x, y), (x + side, y), (x + side, y + side), (x, y + side), (x, y)])}))"

    def spot():
        return chance.uniform(0, 1000), chance.uniform(0, 1000)

    def blob(x, y):
        radii = [chance.uniform(40, 90) for _ in range(12)]
        corners = [(x + r * math.cos(n * math.pi / 6), y + r * math.sin(n * math.pi / 6)) for n, r in enumerate(radii)]
        return f"POLYGON (({path([*corners, corners[0]])}))"

    def line(x, y):
        return f"LINESTRING ({path([(x + 60 * n, y + chance.uniform(-80, 80)) for n in range(5)])})"

    return {
        "points": [f"POINT ({path([spot()])})" for _ in range(150)],
        "lone": [f"POINT ({path([(x, -300)])})" for x in (0, 900)],
        "twice": [f"POINT ({path([(n % 4, 0)])})" for n in range(9)],
        "lines": [line(*spot()) for _ in range(25)],
        "river": [
            f"LINESTRING ({path([(x + 60 * math.sin(y / 70), y) for y in range(-50, 1100, 9)])})" for x in (300, 700)
        ],
        "blobs": [blob(*spot()) for _ in range(40)],
        "zones": [f"POLYGON {square(x, y, 200)}" for x in range(0, 1000, 200) for y in range(0, 1000, 200)],
        "corner": [f"POLYGON {square(0, 0, 400)}"],
        "island": [f"MULTIPOLYGON ({square(-90, -90, 330)}, {square(750, 750, 400)})"],
        "bow": [f"POLYGON (({path([(0, 0), (9, 9), (9, 0), (0, 9), (0, 0)])}))"],
        "knots": [f"POLYGON {square(0, 0, 9)}", f"POLYGON (({path([(0, 0), (9, 20), (9, 0), (0, 9), (0, 0)])}))"],
    }


def records(chance):
    """The values of a layer with blanks in each type of field."""
    for number in range(150):
        kind = chance.choice(["Oak", "Oak", "Oak", "red oak", "Érable, rouge", "Elm", ""])
        seen = QDate.currentDate().addDays(-chance.randrange(900))
        values = [round(chance.uniform(0, 100), 3), kind, chance.choice([1, 2, 2, 2, 3, 10]), seen]
        yield [number, *(value if chance.random() > 0.1 else None for value in values)]


def save(path, fields, shapes, values):
    layer = QgsVectorLayer(f"{shapes[0].split()[0]}?crs=EPSG:32633&field={'&field='.join(fields)}", "", "memory")
    for shape, row in zip(shapes, values):
        feature = QgsFeature(layer.fields())
        feature.setAttributes(row)
        feature.setGeometry(QgsGeometry.fromWkt(shape))
        layer.dataProvider().addFeature(feature)
    native("native:savefeatures", layer, OUTPUT=str(path))


@pytest.fixture(scope="module")
def folder(qgis_app, tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("native"), random.Random(7)
    layers, fields = generated(chance), ["id:integer", "size:double", "kind:string"]
    for name, shapes in layers.items():
        values = [[number, chance.uniform(0, 100), chance.choice("abc"), 1] for number in range(len(shapes))]
        save(folder / f"{name}.gpkg", [*fields, "same:integer"], shapes, values)
    save(folder / "records.gpkg", [*fields, "floors:integer", "seen:date"], layers["points"], records(chance))
    run_in_engine("-m", "tests.support.run_operations", str(folder), input=json.dumps(CALLS), check=True)
    return folder


def opened(folder, name):
    return QgsVectorLayer(str(folder / f"{name}.gpkg"))


def results(algorithm, **parameters):
    import processing

    return processing.run(algorithm, parameters)


def native(algorithm, layer, **parameters):
    """The layer that an algorithm gives."""
    output = results(algorithm, **{"INPUT": layer, "OUTPUT": "memory:", **parameters})["OUTPUT"]
    return QgsVectorLayer(output) if isinstance(output, str) else output


def plain(value):
    if isinstance(value, QDate):
        return value.toPyDate() if value.isValid() else None
    return None if value is None or str(value) == "NULL" else value


def rows(layer, fields):
    return [(tuple(plain(feature[name]) for name in fields), feature.geometry()) for feature in layer.getFeatures()]


def pairs(layer, key, value):
    return dict(values for values, _ in rows(layer, [key, value]))


def alike(ours, theirs):
    if ours.isNull() or theirs.isNull():
        return ours.isNull() and theirs.isNull()
    if ours.area() > 0:  # QGIS's rings are rounder than its buffers
        return ours.symDifference(theirs).area() < 0.003 * ours.area()
    return ours.hausdorffDistance(theirs) < 1e-3 and abs(ours.length() - theirs.length()) < 1e-3


@pytest.mark.parametrize("name", CASES)
def test_an_operation_agrees_with_qgis(name, folder):
    def located(value):
        if isinstance(value, list):
            return [located(item) for item in value]
        return str(folder / f"{value[1:]}.gpkg") if str(value).startswith("@") else value

    if name == "nearest" and Qgis.QGIS_VERSION_INT // 100 == 340:
        pytest.skip("QGIS 3.40.3 joins point 56 to a line 172 m away, although the other line is 165 m away")
    *_, algorithm, parameters, fields, compare = CASES[name]
    output = str(folder / "saved.gpkg") if name == "copy" else "memory:"
    given = {key: located(value) for key, value in parameters.items()}
    layer, expected = opened(folder, f"ours_{name}"), native(algorithm, given.pop("INPUT"), **given, OUTPUT=output)
    ours, theirs = rows(layer, fields), rows(expected, fields.values())
    assert ours
    assert layer.crs() == expected.crs() or not layer.isSpatial()
    if compare == "names":
        assert layer.fields().names() == expected.fields().names()
    if compare == "order":
        assert [values for values, _ in ours] == [values for values, _ in theirs]
    if compare == "cell":  # the lattices start from different corners
        assert ours[0][1].area() == pytest.approx(theirs[0][1].area())
        return
    if compare == "cover":  # QGIS gives a row for each crossing, and we one for each pair
        ours, theirs = ([((), QgsGeometry.unaryUnion([shape for _, shape in side]))] for side in (ours, theirs))
    if compare == "within":  # the diagrams end at different margins
        frame = QgsGeometry.fromWkt(f"LINESTRING ({X} {Y}, {X + 1000} {Y + 1000})").boundingBox()
        ours, theirs = ([(v, s.intersection(QgsGeometry.fromRect(frame))) for v, s in side] for side in (ours, theirs))
    assert len(ours) == len(theirs)
    for values, shape in ours:
        twin = next((row for row in theirs if row[0] == pytest.approx(values, abs=1e-4) and alike(shape, row[1])), None)
        assert twin, values
        theirs = [row for row in theirs if row is not twin]


@for_calls("area_weighted_sum", "blobs zones", {"field": "size"})
def test_values_are_shared_out_as_an_intersection_and_a_sum_give(name, keywords, folder):
    def calculated(layer, field, formula):
        return native("native:fieldcalculator", layer, FIELD_NAME=field, FORMULA=formula)

    zones = calculated(opened(folder, "zones"), "density", '"size" / area($geometry)')
    pieces = native("native:intersection", opened(folder, "blobs"), OVERLAY=zones)
    shared = calculated(pieces, "share", '"density" * area($geometry)')
    totals = native("qgis:statisticsbycategories", shared, VALUES_FIELD_NAME="share", CATEGORIES_FIELD_NAME=["id"])
    ours = pairs(opened(folder, f"ours_{name}"), "id", "sum_size")
    assert ours == pytest.approx(pairs(totals, "id", "sum"), abs=0.05)  # QGIS keeps the slivers


FORMATS = [".gpkg", ".geojson", ".shp", ".fgb", ".kml", ".csv", ".xlsx"]


@for_calls("export", "records", *({"file": f"{ending[1:]}/records{ending}"} for ending in FORMATS))
def test_an_export_reads_back_as_the_file_that_qgis_saves(name, keywords, folder, tmp_path):
    ours, source = folder / keywords["file"], opened(folder, "records")
    theirs, options = tmp_path / ours.name, "GEOMETRY=AS_WKT" if ours.suffix == ".csv" else ""
    source = native("native:deletecolumn", source, COLUMN=["fid"])
    if ours.suffix in (".geojson", ".kml"):
        source = native("native:reprojectlayer", source, TARGET_CRS="EPSG:4326")
    results("native:savefeatures", INPUT=source, OUTPUT=str(theirs), LAYER_OPTIONS=options)

    typed = "|option:AUTODETECT_TYPE=YES" if ours.suffix == ".csv" else ""
    layers = [QgsVectorLayer(f"{path}{typed}") for path in (ours, theirs)]
    fields = ["size", "kind", "floors", "seen"]  # KML has an id of its own
    if ours.suffix == ".kml" and "seen" not in layers[1].fields().names():  # older versions of GDAL lose dates there
        fields.remove("seen")
    found, expected = (Counter((values, shape.asWkt(6)) for values, shape in rows(layer, fields)) for layer in layers)
    assert layers[0].crs() == layers[1].crs()
    assert layers[0].featureCount() == source.featureCount()
    assert found == expected


@for_calls("describe", "records", {})
@pytest.mark.parametrize("field", ["size", "floors", "kind", "seen"])
def test_a_description_has_the_basic_statistics_and_the_unique_values(name, keywords, field, folder):
    layer = opened(folder, "records")
    [ours] = opened(folder, f"ours_{name}").getFeatures(f"\"field\" = '{field}'")
    basic = results("qgis:basicstatisticsforfields", INPUT_LAYER=layer, FIELD_NAME=field)
    unique = native("qgis:listuniquevalues", layer, FIELDS=[field])
    counts = pairs(native("qgis:statisticsbycategories", layer, CATEGORIES_FIELD_NAME=[field]), field, "count")
    counts = {str(value): count for value, count in counts.items() if value not in (None, "")}

    assert ours["type"] == {"size": "decimal", "floors": "integer", "kind": "text", "seen": "date"}[field]
    assert (ours["blank"], ours["filled"]) == (basic["EMPTY"], layer.featureCount() - basic["EMPTY"])
    assert ours["distinct"] == len({value for (value,), _ in rows(unique, [field])} - {None, ""})
    assert counts[ours["commonest"]] == max(counts.values())
    if field == "seen":
        assert [ours["minimum"], ours["maximum"]] == [basic[key].toString("yyyy-MM-dd") for key in ("MIN", "MAX")]
    elif field != "kind":
        figures = [float(ours[key]) for key in ("minimum", "maximum", "mean")]
        assert figures == pytest.approx([basic["MIN"], basic["MAX"], basic["MEAN"]])


@for_calls("bar_chart", "points", {"by": "kind"}, {"by": "kind", "field": "size"},
    {"by": "kind", "field": "size", "statistic": "mean"})  # fmt: skip
def test_bars_are_as_long_as_the_statistics_by_categories(name, keywords, folder):
    layer, statistic = opened(folder, "points"), keywords.get("statistic", "sum" if "field" in keywords else "count")
    table = native("qgis:statisticsbycategories", layer, VALUES_FIELD_NAME="size", CATEGORIES_FIELD_NAME=["kind"])
    assert pairs(opened(folder, f"ours_{name}"), "label", "width") == pytest.approx(pairs(table, "kind", statistic))


@for_calls("histogram", "records", {"field": "size", "bins": 7}, {"field": "size"})
def test_a_histogram_has_the_bins_and_counts_of_qgiss(name, keywords, folder):
    """Its algorithm only writes a web page. This class counts for the histograms in its dialogs."""
    bars = [values for values, _ in rows(opened(folder, f"ours_{name}"), ["left", "height"])]
    bins, histogram = keywords.get("bins", len(bars)), QgsHistogram()
    filled = native("native:extractbyexpression", opened(folder, "records"), EXPRESSION="size is not null")
    assert histogram.setValues(filled, "size")  # it would take a blank for 0
    assert [left for left, _ in bars] == pytest.approx(histogram.binEdges(bins)[:-1], abs=1e-3)
    assert [height for _, height in bars] == histogram.counts(bins)


def test_each_operation_is_compared_or_has_a_reason_not_to_be(folder):
    catalogue = json.loads((folder / "catalogue.json").read_text())
    compared = {op for op, _, _ in CALLS.values()}
    assert set(catalogue["operations"]) - compared == set(NO_COUNTERPART)
    assert set(catalogue["formats"]) == set(FORMATS)
