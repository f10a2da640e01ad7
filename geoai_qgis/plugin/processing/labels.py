"""How Processing is told about names and geometry types."""

from __future__ import annotations

from qgis.core import QgsProcessing

_Type = QgsProcessing.SourceType

SOURCE_TYPES = {
    "point": _Type.TypeVectorPoint,
    "line": _Type.TypeVectorLine,
    "polygon": _Type.TypeVectorPolygon,
    "mixed": _Type.TypeVectorAnyGeometry,
    "none": _Type.TypeVector,
}


def label(name: str) -> str:
    """A name as a parameter's label. Processing's dialogs would read `<` as markup."""
    words = " ".join(name.replace("_", " ").replace("<", "‹").split())
    return words[:1].upper() + words[1:]
