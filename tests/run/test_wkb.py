import pytest
import shapely

from geoai_qgis.worker import wkb


@pytest.mark.parametrize(
    "other", ["POINT (3 4)", "POINT EMPTY", "POINT Z (1 2 3)", "POINT M (1 2 3)", "LINESTRING (0 0, 1 1)", None]
)
def test_the_short_cut_for_points_agrees_with_shapely(other):
    shapes = shapely.from_wkt(["POINT (9 9)", "POINT (-1.5 2e9)", other, "POINT (5 6)"])
    assert wkb.encode(shapes).to_pylist() == shapely.to_wkb(shapes, flavor="iso").tolist()
