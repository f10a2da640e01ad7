"""What another Python may inherit from QGIS's environment."""

from __future__ import annotations

import os

#: QGIS sets these for its own Python, GDAL and PROJ. The engine has other versions of all three.
_QGIS_ONLY = ("PYTHON", "PROJ_", "GDAL_", "GEOTIFF_")


def inherited_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.upper().startswith(_QGIS_ONLY)}
