"""All that saved Processing scripts and console scripts use. Users keep those for years: these names stay."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Union

from qgis.core import QgsVectorLayer

from geoai_qgis.plugin.processing.script import Algorithm, check_format
from geoai_qgis.protocol.saved import FORMAT

__all__ = ["Algorithm", "layer", "run"]


@dataclass(frozen=True)
class ProjectLayer:
    name: str
    id: str


def layer(name: str, id: str = "") -> ProjectLayer:
    """The project's layer of that name, or "<name> (selected)". `id` tells twins apart and finds a renamed layer."""
    return ProjectLayer(name, id)


def run(
    code: str,
    layers: Mapping[str, Union[ProjectLayer, QgsVectorLayer]],
    *,
    request: str = "",
    format: int = FORMAT,
) -> Any:
    """Run `execute` in the sandbox, on the layers given by its parameters' names, and add its layers to the project.

    Gives the layer, the value or the file's path; or a list of them. Call it on the main thread.
    """
    from geoai_qgis.plugin.export.rerun import rerun  # saved scripts load this module while QGIS starts

    check_format(format)
    wanted = {name: (item.name, item.id) if isinstance(item, ProjectLayer) else item for name, item in layers.items()}
    return rerun(code, wanted, request)
