"""What a layer needs from wherever its rows are."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa

from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import ID_COLUMN, RowsWanted, Source

GEOMETRY = "geometry"


@dataclass(frozen=True)
class Rows:
    """Fields, then `ID_COLUMN`, then `GEOMETRY` as WKB where there is one; and what could not be kept."""

    table: pa.Table
    findings: tuple[Finding, ...] = ()


class Reader(Protocol):
    def read(self, wanted: RowsWanted, host: Host) -> Rows:
        """At least the wanted fields and rows."""

    def survey(self, host: Host) -> Source | None:
        """The count and a stamp of the rows, where the layer's spec does not settle them."""
        return None


def field_names(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if name not in (ID_COLUMN, GEOMETRY)]
