"""What every stage of a request works with."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from geoai_qgis.engine.context.descriptors import ADescriptor, PublicDescriptor
from geoai_qgis.engine.layers import Layer
from geoai_qgis.operations.definition import Catalogue
from geoai_qgis.protocol.answers import Exchange, Finding, Program
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.settings import Settings


@dataclass(frozen=True)
class Options:
    """What the dock never sets."""

    result_types: tuple[str, ...] = ()  # empty: any
    descriptor: ADescriptor = field(default_factory=PublicDescriptor)
    hidden_fields: frozenset[str] = frozenset()  # of any layer
    in_process: bool = False  # run without the sandbox, and keep the live result
    keep_arrow: bool = False  # leave layers and tables as Arrow files, which lose nothing
    keep_origins: bool = True  # store the ids of the input's features that a result holds, to highlight them


@dataclass(frozen=True)
class Scene:
    layers: tuple[Layer, ...]
    settings: Settings
    project: Project
    host: Host
    options: Options
    catalogue: Catalogue
    key: str = field(default="", repr=False)

    def layer(self, name: str) -> Layer | None:
        return next((layer for layer in self.layers if layer.name == name), None)


@dataclass
class Turn:
    """What a request has gathered so far. Its answer carries this, however it ends."""

    request: str
    scratch: Path = field(init=False)
    model: str = ""
    read_as: str = ""  # the request as the model reworded it, if it did
    program: Program | None = None  # the last one tried
    notes: tuple[Finding, ...] = ()
    doubts: tuple[Finding, ...] = ()  # about any result
    exchanges: list[Exchange] = field(default_factory=list)
