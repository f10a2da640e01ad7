"""Asking a layer's database how many rows it has and whether they have changed, away from the main thread."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from qgis.core import QgsDataSourceUri, QgsProviderConnectionException, QgsProviderRegistry, QgsVectorLayer

from geoai_qgis.plugin.layers.outline import virtual_fields
from geoai_qgis.protocol.filters import quoted


@dataclass(frozen=True)
class Database:
    provider: str
    uri: str = field(repr=False)  # it may hold a password

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> Optional[Database]:
        as_stored = not (layer.isModified() or layer.vectorJoins() or virtual_fields(layer))
        if as_stored and layer.providerType() in ("postgres", "ogr", "spatialite"):
            return cls(layer.providerType(), layer.source())
        return None

    def survey(self) -> tuple[int, str]:
        """The count or -1, and a stamp that changes with the rows, where the database can give one."""
        if self.provider == "postgres":
            try:
                return self._survey_postgres()
            except QgsProviderConnectionException:
                return -1, ""
        provider = QgsProviderRegistry.instance().createProvider(self.provider, self.uri)
        return (provider.featureCount() if provider and provider.isValid() else -1), ""

    def _survey_postgres(self) -> tuple[int, str]:
        uri = QgsDataSourceUri(self.uri)
        connection = QgsProviderRegistry.instance().providerMetadata("postgres").createConnection(self.uri, {})
        if uri.table().startswith("("):
            table, is_stored = f"{uri.table()} AS query", False
        else:
            table = ".".join(quoted(name) for name in (uri.schema(), uri.table()) if name)
            query = "SELECT relkind::text FROM pg_class WHERE oid = to_regclass($geoai${}$geoai$)"
            is_stored = "$geoai$" not in table and connection.executeSql(query.format(table)) in ([["r"]], [["p"]])
        # Every write gives a row the number of its transaction, so their sum moves with any change. A view has none.
        stamp = "coalesce(sum(xmin::text::bigint), 0)::text" if is_stored else "''"
        where = uri.sql() or "TRUE"
        query = f"SELECT count(*), {stamp} FROM {table} WHERE ({where})"  # nosec B608: the layer's own table and filter
        ((count, transactions),) = connection.executeSql(query)
        return int(count), f"{count} {transactions}" if is_stored else ""
