"""Python names for layers."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections.abc import Sequence

from geoai_qgis.engine.layers.columns import free_name

#: A parameter of one of these names would hide something that the code needs.
_RESERVED = {
    *keyword.kwlist, *dir(builtins),
    "execute", "ops", "gpd", "pd", "np", "plt", "geopandas", "pandas", "numpy", "shapely", "pyproj", "folium",
}  # fmt: skip
_LONGEST = 60


def python_names(titles: Sequence[str]) -> list[str]:
    names: list[str] = []
    for title in titles:
        names.append(free_name(_identifier(title), names))
    return names


def _identifier(title: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", title))
    letters = "".join(_unaccented(letter) for letter in words.lower())
    name = "".join(letter if f"a{letter}".isidentifier() else "_" for letter in letters)
    name = re.sub("_+", "_", name)[:_LONGEST].strip("_") or "layer"
    if not name.isidentifier():
        return f"layer_{name}"
    return f"{name}_layer" if name in _RESERVED else name


def _unaccented(letter: str) -> str:
    """Latin letters lose their accents. In other scripts the marks are part of the word."""
    base = unicodedata.normalize("NFD", letter)[0]
    return base if base.isascii() else letter
