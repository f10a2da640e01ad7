"""The generated town."""

import geopandas as gpd
import pandas as pd
import pytest
from geopandas.testing import assert_geodataframe_equal

from geoai_qgis.engine.sample import write_town


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    *layers, table = write_town(tmp_path_factory.mktemp("town"))
    return {path.stem: gpd.read_file(path) for path in layers} | {table.stem: pd.read_csv(table)}


def test_writing_over_an_earlier_town_gives_the_same_town(town, tmp_path):
    write_town(tmp_path)
    for path in write_town(tmp_path)[:-1]:
        assert_geodataframe_equal(gpd.read_file(path), town[path.stem])


def test_layers_are_valid_and_in_degrees_metres_and_feet(town):
    layers = [frame for frame in town.values() if isinstance(frame, gpd.GeoDataFrame)]
    assert all(frame.is_valid.all() and not frame.is_empty.any() for frame in layers)
    assert {frame.crs.axis_info[0].unit_name for frame in layers} == {"degree", "metre", "US survey foot"}


def test_every_school_lies_in_one_district_that_the_census_covers(town):
    districts = town["districts"].merge(town["district_census"], on="district_id")
    joined = town["schools"].to_crs(districts.crs).sjoin(districts, predicate="within")
    assert sorted(joined["school"]) == sorted(town["schools"]["school"])
