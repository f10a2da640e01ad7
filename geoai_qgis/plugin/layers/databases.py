"""Asking PostgreSQL how many rows a layer has and whether they have changed, away from the main thread."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Optional

from qgis.core import QgsDataSourceUri, QgsProviderConnectionException, QgsProviderRegistry, QgsVectorLayer

from geoai_qgis.plugin.layers.outline import virtual_fields
from geoai_qgis.protocol.filters import quoted


@dataclass(frozen=True)
class Database:
    uri: str = field(repr=False)  # it may hold a password

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> Optional[Database]:
        as_stored = not (layer.isEditable() or layer.vectorJoins() or virtual_fields(layer))
        return cls(layer.source()) if as_stored and layer.providerType() == "postgres" else None

    def survey(self) -> Optional[tuple[int, str]]:
        """The count, and a stamp that changes with the rows where there is one. None: the table is lost."""
        for stamped in (True, False):  # a user who may read only some columns may not read the stamp's
            with suppress(QgsProviderConnectionException):
                return self._ask(stamped)
        return None

    def _ask(self, stamped: bool) -> tuple[int, str]:
        uri = QgsDataSourceUri(self.uri)
        connection = QgsProviderRegistry.instance().providerMetadata("postgres").createConnection(self.uri, {})
        if uri.table().startswith("("):
            table, stamped = f"{uri.table()} AS query", False
        else:
            table = ".".join(quoted(name) for name in (uri.schema(), uri.table()) if name)
        if stamped:
            name = table.replace("\\", "\\\\").replace("'", "''")
            kind = f"SELECT relkind::text FROM pg_class WHERE oid = to_regclass(E'{name}')"  # nosec B608: escaped above
            stamped = connection.executeSql(kind) in ([["r"]], [["p"]])
        # Every write gives a row the number of its transaction, so their sum moves with any change. A view has none.
        stamp = "coalesce(sum(xmin::text::bigint), 0)::text" if stamped else "''::text"
        where = uri.sql() or "TRUE"
        query = f"SELECT count(*), {stamp} FROM {table} WHERE ({where})"  # nosec B608: the layer's own table and filter
        ((count, transactions),) = connection.executeSql(query)
        return int(count), f"{count} {transactions}" if stamped else ""
