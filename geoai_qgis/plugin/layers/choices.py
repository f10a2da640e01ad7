"""What the user has said about a layer. It is kept in the layer's custom properties, and so in the project file."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from typing import Any, Literal, Optional

from qgis.core import QgsMapLayer

from geoai_qgis.protocol.codec import Malformed, decode, encode
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.layers import Extent
from geoai_qgis.protocol.text import tr

_CHOICES = "geoai/choices"
_RESULT = "geoai/result"
_VERSION = 1


class UnreadableChoices(GeoAIError):
    """Which fields are hidden is unknown, so the layer must not be used."""


@dataclass(frozen=True)
class Part:
    """The part of a layer to use in place of the whole."""

    kind: Literal["selection", "extent", "filter"]
    extent: Optional[Extent] = None  # in the layer's CRS
    expression: str = ""

    def text(self) -> str:
        if self.kind == "filter":
            return tr("the features where {expression}", expression=self.expression)
        return tr("the selected features") if self.kind == "selection" else tr("the features in the chosen extent")


@dataclass(frozen=True)
class Choices:
    version: int = _VERSION
    active: Optional[bool] = None  # None: it follows the layer's check box
    description: Optional[str] = None  # None: the layer's abstract
    hidden: tuple[str, ...] = ()
    part: Optional[Part] = None


def choices_of(layer: QgsMapLayer) -> Choices:
    try:
        choices = decode(Choices, json.loads(layer.customProperty(_CHOICES) or "{}"))
        if choices.version <= _VERSION:
            return choices
    except (Malformed, ValueError, TypeError):
        pass
    message = tr("Its GeoAI settings are damaged or from a newer version. Update the plugin, or add the layer again.")
    raise UnreadableChoices(message)


def change_choices(layer: QgsMapLayer, **changes: Any) -> None:
    layer.setCustomProperty(_CHOICES, json.dumps(encode(replace(choices_of(layer), **changes))))


def description_of(layer: QgsMapLayer) -> str:
    written = choices_of(layer).description
    if written is not None:
        return written
    if is_result(layer):
        return ""  # its abstract is the account, which quotes data that the privacy level may keep from the model
    server = layer.serverProperties()  # it has held the older kind of abstract since QGIS 3.38
    return str(layer.metadata().abstract() or (server if hasattr(server, "abstract") else layer).abstract())


def mark_result(layer: QgsMapLayer, name: str) -> None:
    layer.setCustomProperty(_RESULT, name)


def result_name(layer: QgsMapLayer) -> str:
    """The name of the output that the layer shows."""
    return str(layer.customProperty(_RESULT) or "")


def is_result(layer: QgsMapLayer) -> bool:
    return bool(result_name(layer))
