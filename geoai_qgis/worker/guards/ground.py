"""How coordinates relate to the ground."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from pyproj import CRS

from geoai_qgis.operations.planes import ELLIPSOID
from geoai_qgis.operations.projection import same_crs, transformer_between, unit_metres

LONLAT = CRS.from_epsg(4326)


@dataclass(frozen=True)
class Scale:
    """The metres on the ground for one unit of a CRS, at each of some points, in the two extreme directions."""

    least: np.ndarray
    most: np.ndarray

    def factors(self, power: int) -> np.ndarray:
        """Of lengths (power 1) or of areas (power 2)."""
        return self.least * self.most if power == 2 else np.concatenate([self.least, self.most])


def on_earth(crs: CRS | None) -> bool:
    return crs is not None and (crs.is_geographic or crs.is_projected)


def crs_name(crs: CRS) -> str:
    authority = crs.to_authority(min_confidence=100)
    if authority:
        return ":".join(authority)
    return crs.coordinate_operation.method_name if crs.name == "unknown" and crs.coordinate_operation else crs.name


def transform(points: np.ndarray, source: CRS, target: CRS) -> np.ndarray:
    if source.srs == target.srs:
        return points
    # pyproj takes an array of one point for a scalar, which NumPy refuses.
    x, y = points.T.tolist() if len(points) == 1 else points.T
    return np.column_stack(transformer_between(source.srs, target.srs).transform(x, y))


def to_lonlat(points: np.ndarray, crs: CRS) -> np.ndarray:
    """On the CRS's own datum: near enough for scale and whereabouts, and quick, with no datum shift to look up."""
    datum = crs.geodetic_crs
    usual = datum and datum.axis_info[0].unit_name.lower() == "degree" and datum.prime_meridian
    return transform(points, crs, datum if datum and usual and usual.longitude == 0 else LONLAT)


def scale_at(points: np.ndarray, crs: CRS) -> Scale:
    """Measured by stepping one way and the other, so it holds for any projection, and for degrees."""
    step = 1e-5 if crs.is_geographic else 1.0
    start = to_lonlat(points, crs)
    columns = []
    for offset in ((step, 0), (0, step)):
        azimuth, _, metres = ELLIPSOID.inv(*start.T.tolist(), *to_lonlat(points + offset, crs).T.tolist())
        columns.append(np.array([np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))]) * metres / step)
    jacobians = np.array(columns).transpose(2, 0, 1)
    extremes = np.linalg.svd(jacobians[np.isfinite(jacobians).all(axis=(1, 2))], compute_uv=False)
    return Scale(least=extremes[:, 1], most=extremes[:, 0])


def interchangeable(points: np.ndarray, one: CRS, other: CRS) -> bool:
    """Do these coordinates mean the same place in both, to within the few metres between modern datums?"""
    if same_crs(one, other):
        return True
    return bool(np.abs(transform(points[:4], one, other) - points[:4]).max() * unit_metres(one) < 3)
