import pytest
import shapely

from geoai_qgis.engine.layers import read_arrow
from geoai_qgis.worker import wkb
from geoai_qgis.worker.frames import PART_ROWS


@pytest.mark.parametrize(
    "other", ["POINT (3 4)", "POINT EMPTY", "POINT Z (1 2 3)", "POINT M (1 2 3)", "LINESTRING (0 0, 1 1)", None]
)
def test_the_short_cut_for_points_agrees_with_shapely(other):
    shapes = shapely.from_wkt(["POINT (9 9)", "POINT (-1.5 2e9)", other, "POINT (5 6)"])
    assert wkb.encode(shapes).to_pylist() == shapely.to_wkb(shapes, flavor="iso").tolist()


def test_a_result_written_in_parts_keeps_each_geometry_with_its_row(run):
    count = 2 * PART_ROWS + 5
    report = run(f"""
        n = np.arange({count})
        shapes = shapely.points(500000 + n, 5650000)
        shapes[:100] = shapely.box(500000 + n[:100], 5650000, 6e5, 5.7e6)
        return gpd.GeoDataFrame({{"n": n, "geometry": shapes, "twice": 2 * n}}, crs=schools.crs)[::-1]
    """)
    result = read_arrow(report.outputs[0].path)
    assert (result.bounds.minx - 500000).tolist() == result.n.tolist() == list(range(count))[::-1]
