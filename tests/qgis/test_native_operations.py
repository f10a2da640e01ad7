"""Each operation against QGIS's own algorithm, on the same generated layers."""

import json
import math
import random

import pytest
from qgis.core import Qgis, QgsFeature, QgsGeometry, QgsVectorLayer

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
    "summarize_in": case("summarize_in", "zones points", {"field": "size", "statistic": "mean"},
        "native:joinbylocationsummary", {"id": "id", "mean_size": "size_mean"}, JOIN="@points", JOIN_FIELDS=["size"],
        SUMMARIES=[6]),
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
    "reproject": case("reproject", "blobs", {"crs": "EPSG:3857"}, "native:reprojectlayer", ID, TARGET_CRS="EPSG:3857"),
    "points": case("points", "zones", {"x": "size", "y": "id", "crs": "EPSG:32633"},
        "native:createpointslayerfromtable", ID, XFIELD="size", YFIELD="id", TARGET_CRS="EPSG:32633"),
    "rename": case("rename_field", "points", {"field": "size", "to": "s"}, "native:renametablefield",
        {"s": "s"}, "names", FIELD="size", NEW_NAME="s"),
    "drop": case("drop_fields", "points", {"fields": ["size"]}, "native:deletecolumn", ID, "names", COLUMN=["size"]),
    "copy": case("copy", "lines", {}, "native:savefeatures", ID, "names"),
}  # fmt: skip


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
    }


@pytest.fixture(scope="module")
def folder(qgis_app, tmp_path_factory):
    import processing

    folder, chance = tmp_path_factory.mktemp("native"), random.Random(7)
    for name, shapes in generated(chance).items():
        fields = "field=id:integer&field=size:double&field=kind:string&field=same:integer"
        layer = QgsVectorLayer(f"{shapes[0].split()[0]}?crs=EPSG:32633&{fields}", name, "memory")
        for number, shape in enumerate(shapes):
            feature = QgsFeature(layer.fields())
            feature.setAttributes([number, chance.uniform(0, 100), chance.choice("abc"), 1])
            feature.setGeometry(QgsGeometry.fromWkt(shape))
            layer.dataProvider().addFeature(feature)
        processing.run("native:savefeatures", {"INPUT": layer, "OUTPUT": str(folder / f"{name}.gpkg")})
    cases = json.dumps({name: given[:3] for name, given in CASES.items()})
    run_in_engine("-m", "tests.support.run_operations", str(folder), input=cases, check=True)
    return folder


def rows(layer, fields):
    def plain(value):
        return None if value is None or str(value) == "NULL" else round(value, 4) if isinstance(value, float) else value

    return [(tuple(plain(feature[name]) for name in fields), feature.geometry()) for feature in layer.getFeatures()]


def alike(ours, theirs):
    if ours.isNull() or theirs.isNull():
        return ours.isNull() and theirs.isNull()
    if ours.area() > 0:  # QGIS's rings are rounder than its buffers
        return ours.symDifference(theirs).area() < 0.003 * ours.area()
    return ours.hausdorffDistance(theirs) < 1e-3 and abs(ours.length() - theirs.length()) < 1e-3


@pytest.mark.parametrize("name", CASES)
def test_an_operation_agrees_with_qgis(name, folder):
    import processing

    def located(value):
        if isinstance(value, list):
            return [located(item) for item in value]
        return str(folder / f"{value[1:]}.gpkg") if str(value).startswith("@") else value

    if name == "nearest" and Qgis.QGIS_VERSION_INT // 100 == 340:
        pytest.skip("QGIS 3.40.3 joins point 56 to a line 172 m away, although the other line is 165 m away")
    *_, algorithm, parameters, fields, compare = CASES[name]
    output = str(folder / "saved.gpkg") if name == "copy" else "memory:"
    native = processing.run(algorithm, {**{k: located(v) for k, v in parameters.items()}, "OUTPUT": output})["OUTPUT"]
    native = QgsVectorLayer(native) if isinstance(native, str) else native
    layer = QgsVectorLayer(str(folder / f"ours_{name}.gpkg"))
    ours, theirs = rows(layer, fields), rows(native, fields.values())
    assert ours
    assert layer.crs() == native.crs() or not layer.isSpatial()
    if compare == "names":
        assert layer.fields().names() == native.fields().names()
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
        twin = next((row for row in theirs if row[0] == values and alike(shape, row[1])), None)
        assert twin, values
        theirs = [row for row in theirs if row is not twin]
