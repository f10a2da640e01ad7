"""A layer's features as they were at one moment, readable from any thread."""

from __future__ import annotations

import base64
import hashlib
import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Optional

from qgis.core import Qgis, QgsExpressionContext, QgsFeatureRequest, QgsGeometry, QgsRectangle
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime, QVariant

from geoai_qgis.plugin.layers.choices import Part
from geoai_qgis.plugin.layers.databases import Database
from geoai_qgis.protocol.filters import pushed_filter
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.layers import GEOMETRY_FIELD, LayerSpec, Needs, RowsWanted, Source
from geoai_qgis.protocol.rows import BYTES, Batch, write_batches
from geoai_qgis.protocol.sources import file_version, source_lost
from geoai_qgis.protocol.text import tr

#: Encoding a batch holds the GIL, and with it every Python slot on the main thread, so batches are small.
_BATCH_VALUES = 10_000
#: With more rows alive at once Python's collector starts, and a full collection in QGIS holds the GIL for too long.
_BATCH_ROWS = 128
#: Up to this many features, reading them all is a cheap way to see whether any has changed.
_COMPARED = 20_000
#: QGIS 3.34 calls the features of a layer in edit mode invalid, and gives them all the same.
_INVALID_WHILE_EDITING = Qgis.versionInt() < 34000


@dataclass(frozen=True)
class Features:
    spec: LayerSpec
    source: Any  # a QgsVectorLayerFeatureSource, or a feature source of Processing
    part: Optional[Part] = None
    context: Optional[QgsExpressionContext] = None  # for the part's filter
    database: Optional[Database] = None  # where the layer shows one just as it is
    signals_suffice: bool = False  # for a large layer, in place of reading it again for each request
    file: tuple[str, str] = ("", "")  # the path and its version
    editing: bool = True  # is its layer in edit mode, for all that is known?

    def survey(self, host: Host) -> Source:
        """The count, and a stamp that changes with the rows, for a layer of which the main thread cannot tell."""
        found = self.database.survey() if self.database else (-1, "")
        if found is None:
            raise source_lost(self.spec.title)
        count, stamp = found
        if self.spec.count >= 0:
            count = self.spec.count
        elif count < 0 or self.part:
            nothing = RowsWanted(self.spec.id, Needs(fields=()), geometry=False)
            count = sum(len(batch.ids) for batch in self._batches(nothing, host))
        if self.spec.volatile and not stamp:
            if count <= _COMPARED:
                content = hashlib.sha256()
                for batch in self._batches(RowsWanted(self.spec.id), host):
                    content.update(json.dumps([batch.ids, batch.columns], default=_plain).encode())
                    content.update(b"".join(batch.shapes))
                stamp = content.hexdigest()
            elif not self.signals_suffice:
                stamp = uuid.uuid4().hex
        return Source("", count=count, stamp=stamp)

    def write(self, wanted: RowsWanted, path: Path, host: Host) -> None:
        with path.open("wb") as file:
            write_batches(file, self._batches(wanted, host), _plain)

    def _batches(self, wanted: RowsWanted, host: Host) -> Iterator[Batch]:
        spec, needed = self.spec, wanted.needs.fields
        columns = {
            field.name: index
            for index, field in enumerate(spec.fields)
            if needed is None or field.name in needed or (field.name == "geometry" and GEOMETRY_FIELD in needed)
        }
        spatial = wanted.geometry and spec.geometry != "none"
        features = self.source.getFeatures(self._request(wanted, list(columns.values()), spatial))
        size, done, shown = max(min(_BATCH_VALUES // (len(spec.fields) + 1), _BATCH_ROWS), 1), 0, 0
        try:
            self._check_source(features.isValid() or (self.editing and _INVALID_WHILE_EDITING))
            while batch := list(islice(features, size)):
                host.check_stop()
                rows = [feature.attributes() for feature in batch] if columns else []
                yield Batch(
                    [feature.id() for feature in batch],
                    {name: [row[index] for row in rows] for name, index in columns.items()},
                    [feature.geometry().asWkb().data() for feature in batch] if spatial else [],
                )
                done += len(batch)
                if done - shown >= _COMPARED:
                    shown, fraction = done, min(done / spec.count, 1.0) if spec.count > 0 else None
                    host.progress(Progress("describe", tr("Reading {layer}", layer=spec.title), fraction))
            self._check_source(True)
        finally:
            features.close()

    def _request(self, wanted: RowsWanted, attributes: list[int], spatial: bool) -> QgsFeatureRequest:
        request = QgsFeatureRequest()
        filters = [pushed_filter(wanted.needs.where, self.spec.fields, like="ILIKE")]
        if self.part and self.part.extent:
            request.setFilterRect(QgsRectangle(*self.part.extent))
            request.setFlags(QgsFeatureRequest.Flag.ExactIntersect)
        elif not spatial:
            request.setFlags(QgsFeatureRequest.Flag.NoGeometry)
        if self.part and self.part.expression:
            filters.append(self.part.expression + "\n")  # it may end in a comment
            request.setExpressionContext(self.context)
        if any(filters):
            request.setFilterExpression(" AND ".join(f"({text})" for text in filters if text))
        if len(attributes) < len(self.spec.fields):
            request.setSubsetOfAttributes(attributes)
        if wanted.limit is not None:
            request.setLimit(wanted.limit)
        return request

    def _check_source(self, readable: bool) -> None:
        """QGIS answers with no features, not with an error, when a source has gone."""
        path, version = self.file
        if not readable or (path and file_version(path) != version):
            raise source_lost(self.spec.title)


def _plain(value: Any) -> Any:
    if isinstance(value, QVariant):
        return None if value.isNull() else value.value()
    if isinstance(value, QDate):
        return value.toString(Qt.DateFormat.ISODate) or None
    if isinstance(value, (QDateTime, QTime)):
        return value.toString(Qt.DateFormat.ISODateWithMs) or None
    if isinstance(value, QByteArray):
        return None if value.isNull() else {BYTES: base64.b64encode(value.data()).decode()}
    return value.asWkt() if isinstance(value, QgsGeometry) else str(value)
