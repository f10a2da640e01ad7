"""Which imports code may have, and which it forgot. A courtesy to the model: the sandbox is the boundary."""

from __future__ import annotations

import ast
import symtable
from collections.abc import Iterator, Sequence

from geoai_qgis.engine.form import Rejected
from geoai_qgis.operations.definition import IMPORT
from geoai_qgis.protocol.text import tr

#: Always allowed. `os` and `pathlib` are here because exports make folders.
_STANDARD = (
    "__future__", "bisect", "calendar", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "difflib",
    "enum", "fractions", "functools", "heapq", "html", "io", "itertools", "json", "math", "numbers", "operator", "os",
    "pathlib", "random", "re", "statistics", "string", "textwrap", "time", "typing", "unicodedata", "warnings",
    "zoneinfo",
)  # fmt: skip
_COMES_WITH = {"folium": ("branca",), "matplotlib": ("mpl_toolkits",), "contextily": ("xyzservices",)}
_OPERATIONS = "geoai_qgis.operations"

_ALIASES = {
    "gpd": "geopandas", "pd": "pandas", "np": "numpy", "plt": "matplotlib.pyplot", "mpl": "matplotlib",
    "mpatches": "matplotlib.patches", "mcolors": "matplotlib.colors", "cx": "contextily", "ctx": "contextily",
}  # fmt: skip
_MODULES = (
    "geopandas", "pandas", "numpy", "shapely", "pyproj", "folium", "contextily",
    "math", "re", "json", "os", "itertools", "collections", "statistics", "typing",
)  # fmt: skip
_MEMBERS = {
    "geopandas": ("GeoDataFrame", "GeoSeries"),
    "pandas": ("DataFrame", "Series"),
    "shapely": ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "box"),
    "shapely.ops": ("unary_union", "nearest_points"),
    "pyproj": ("CRS", "Transformer"),
    "matplotlib.figure": ("Figure",),
    "matplotlib.axes": ("Axes",),
    "folium": ("Map",),
    "pathlib": ("Path",),
    "typing": ("Any", "Dict", "List", "Optional", "Tuple", "Union"),
}
_USUAL_IMPORTS = {
    **{alias: f"import {module} as {alias}" for alias, module in _ALIASES.items()},
    **{module: f"import {module}" for module in _MODULES},
    **{name: f"from {module} import {name}" for module, names in _MEMBERS.items() for name in names},
    "matplotlib": "import matplotlib.figure",
    "ops": IMPORT,
}


def missing_imports(code: str) -> list[str]:
    """Import lines for the customary names that the code uses and never defines."""
    module = symtable.symtable(code, "", "exec")
    defined = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    missing = (set(_global_names(module)) - defined) & set(_USUAL_IMPORTS)
    return sorted((_USUAL_IMPORTS[name] for name in missing), key=lambda line: (line.startswith("from"), line))


def check_imports(tree: ast.Module, libraries: Sequence[str]) -> None:
    """Raises `Rejected`."""
    allowed = {*_STANDARD, *libraries, *(extra for name in libraries for extra in _COMES_WITH.get(name, ()))}
    allowed = {name.partition(".")[0] for name in allowed}
    for module in _imported(tree):
        top = module.partition(".")[0] or module
        if top not in allowed and not f"{module}.".startswith(f"{_OPERATIONS}."):
            names = ", ".join(libraries)
            raise Rejected(
                tr("The code imports {name}, which is not among the allowed libraries: {names}", name=top, names=names),
                f"Importing {top} is not allowed. Use only these libraries: {names}.",
            )


def _global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global() and symbol.is_referenced())
    for child in scope.get_children():
        yield from _global_names(child)


def _imported(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)
