"""Layers as the plugin presents them to the engine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

from geoai_qgis.protocol.plans import Condition

FieldType = Literal["text", "integer", "decimal", "boolean", "date", "time", "datetime", "other"]
Geometry = Literal["point", "line", "polygon", "mixed", "none"]
Extent = tuple[float, float, float, float]

#: The column of an Arrow input that holds each row's feature id. The worker sets it aside before code runs.
ID_COLUMN = "geoai_fid"

#: The key, in an Arrow input's metadata, of the `Geometry` that the layer declares. A layer with no rows shows none.
GEOMETRY_KIND = b"geoai:geometry"

#: What a field named `geometry` is called in the engine, where that name is taken. Results get the old name back.
GEOMETRY_FIELD = "geometry_attribute"


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType
    alias: str = ""
    comment: str = ""
    hidden: bool = False  # never shown to the model, at any privacy level


@dataclass(frozen=True)
class Source:
    """A file that holds a layer's rows."""

    path: str
    layer: str = ""  # the table within the file, where it has several
    encoding: str = ""  # of a Shapefile's text; empty: what the file says
    where: str = ""  # the layer's own filter on a GeoPackage table, in SQL
    count: int = -1  # these two answer `RowsWanted.survey`, which writes no file
    stamp: str = ""  # changes whenever the rows do


@dataclass(frozen=True)
class LayerSpec:
    """An active layer. Without a `source`, the engine fetches its rows through `Host.fetch_rows`."""

    id: str
    title: str  # as the user sees it; the engine derives the Python name from it
    version: str  # changes whenever the rows, fields or CRS do
    geometry: Geometry = "none"
    count: int = -1  # -1: unknown
    fields: tuple[Field, ...] = ()
    crs: str = ""  # an authority code or WKT; it overrides what the source says
    extent: Optional[Extent] = None
    description: str = ""
    selection_of: str = ""  # the id of the layer whose selected features these are
    source: Optional[Source] = None
    narrowed: str = ""  # says which part this is, where the user chose a part of a layer too large to load
    file: str = ""  # that the layer comes from, also where it cannot be read directly; never written to
    volatile: bool = False  # its rows can change under the same `version`, so a survey must vouch for a copy of them


@dataclass(frozen=True)
class Needs:
    """What a program reads of a layer. Giving it more is slower, and never wrong."""

    fields: Optional[tuple[str, ...]] = None  # None: all
    where: tuple[Condition, ...] = ()  # all of them hold for every row that matters


@dataclass(frozen=True)
class RowsWanted:
    layer_id: str
    needs: Needs = Needs()
    limit: Optional[int] = None  # a sample, for describing the layer
    geometry: bool = True
    survey: bool = False  # no rows: only their count and stamp, which the main thread could not wait for


@dataclass(frozen=True)
class Project:
    """The setting of a conversation. The model never sees these paths."""

    crs: str = ""
    map_units: str = ""
    workspace: str = ""  # exported files land here; empty: the current folder
    results: str = ""  # result files land here; empty: a temporary folder
    unusable: tuple[str, ...] = ()  # titles of raster, mesh and broken layers
