import pandas as pd
import pytest

from tests.support.frames import box, profiles_of, site


@pytest.fixture(scope="module")
def frames():
    return {
        "trees": site(
            "POINT (10 10)", "POINT (60 20)", "POINT (150 30)", "POINT (400 400)",
            species=["Oak", "Elm", "Oak", None], height=[12.0, 5.0, 20.0, None], tag=["1", "2", "10", "11"],
            planted=pd.to_datetime(["2001-05-01", "2015-01-01", None, "2020-07-07"]),
        ).to_crs(4326),
        "paths": site("LINESTRING (0 0, 200 0)", "LINESTRING (50 -50, 50 90)", surface=["gravel", "paved"]),
        "blocks": site(box(0, 0, 100, 100), box(100, 0, 200, 100), block=[1, 2], people=[10, 30]).to_crs(3857),
        "park": site(box(20, -10, 130, 110), name=["Green"]),
        "survey": pd.DataFrame({"block": ["1", "2"], "score": [3.5, 4.5], "lon": [15.0, 15.1], "lat": [45.0, 45.1]}),
    }  # fmt: skip


@pytest.fixture(scope="module")
def profiles(frames):
    return profiles_of(frames)
