"""Rows that only QGIS can give: memory layers, databases, edits, filters, joins and selections."""

from __future__ import annotations

import base64
import datetime
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from geoai_qgis.engine.layers.columns import assemble, datetimes, engine_name, json_column
from geoai_qgis.engine.layers.files import FileReader, Unreadable, count_rows
from geoai_qgis.engine.layers.reader import Reader, Rows
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import ID_COLUMN, Field, LayerSpec, RowsWanted, Source
from geoai_qgis.protocol.rows import BYTES, read_batches
from geoai_qgis.protocol.text import tr

_TYPES = {"integer": pa.int64(), "decimal": pa.float64(), "boolean": pa.bool_()}
_MISFIT = (pa.ArrowException, OverflowError, ValueError, TypeError)


@dataclass(frozen=True)
class QgisReader(Reader):
    spec: LayerSpec

    def survey(self, host: Host) -> Source | None:
        if (source := self.spec.source) and source.path.lower().endswith((".gpkg", ".shp")):
            with suppress(Unreadable):  # QGIS's count may be a guess, or from before another program wrote
                return Source("", count=count_rows(source))
        if not (self.spec.volatile or self.spec.count < 0):
            return None
        return host.fetch_rows(RowsWanted(self.spec.id, survey=True))

    def read(self, wanted: RowsWanted, host: Host) -> Rows:
        if source := self.spec.source:
            # QGIS has its own GDAL, and it shows the layer. A filter that ours cannot run is a ValueError.
            with suppress(Unreadable, ValueError):
                return FileReader(self.spec, source).read(wanted, host)
        path = Path(host.fetch_rows(wanted).path)
        try:
            return self._load(path, wanted, host)
        finally:
            path.unlink(missing_ok=True)

    def _load(self, path: Path, wanted: RowsWanted, host: Host) -> Rows:
        spec, needed = self.spec, wanted.needs.fields
        fields = [field for field in spec.fields if needed is None or engine_name(field.name) in needed]
        ids: list[int] = []
        values: dict[str, list[Any]] = {field.name: [] for field in fields}
        chunks = []
        with path.open("rb") as file:
            for batch in read_batches(file):
                host.check_stop()
                ids += batch.ids
                chunks.append(pa.array([shape or None for shape in batch.shapes], pa.large_binary()))
                for name, column in values.items():
                    column += batch.columns[name]
        findings: list[Finding] = []
        columns = [(field.name, _column(spec.title, field, values.pop(field.name), findings)) for field in fields]
        shapes = None
        if wanted.geometry and spec.geometry != "none":
            shapes = pa.chunked_array([pa.concat_arrays(chunks)] if chunks else [], pa.large_binary())
        rows = assemble(spec.title, columns, pa.chunked_array([ids], pa.int64()), shapes, spec.crs, findings)
        # QGIS gives a selection in no particular order.
        return Rows(rows.table.sort_by(ID_COLUMN), rows.findings) if spec.selection_of else rows


def _column(title: str, field: Field, values: list[Any], findings: list[Finding]) -> pa.ChunkedArray:
    if field.type == "other":
        return _structured(values)
    try:
        if field.type in _TYPES:
            return _typed(values, _TYPES[field.type])
        text = _text(values)
        if field.type == "date":
            return text.cast(pa.date32())
        if field.type == "time":
            return pa.chunked_array([[_time(value) for value in values]], pa.time32("ms"))
        if field.type == "datetime":
            text, notes = datetimes(title, field.name, text)
            findings += notes
        return text
    except _MISFIT:
        # Memory layers and edit buffers hold whatever they are given, such as "Autogenerate" in a key field.
        message = tr(
            "{field} of {layer} has values that do not fit its type, so it was read as text.",
            field=field.name,
            layer=title,
        )
        findings.append(Finding("field_as_text", "note", message))
        return _text(values)


def _typed(values: list[Any], kind: pa.DataType) -> pa.ChunkedArray:
    try:
        return pa.chunked_array([pa.array(values)]).cast(kind)
    except _MISFIT:
        return _text(values).cast(kind)


def _time(value: str | None) -> datetime.time | None:
    return None if value is None else datetime.time.fromisoformat(value)


def _text(values: list[Any]) -> pa.ChunkedArray:
    try:
        return pa.chunked_array([pa.array(values, pa.string())])
    except _MISFIT:
        texts = [v if v is None or isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values]
        return pa.chunked_array([[t and t.encode(errors="replace").decode() for t in texts]], pa.string())


def _structured(values: list[Any]) -> pa.ChunkedArray:
    """Bytes and lists of one type stay what they are. Anything else becomes JSON text, as it is in a file."""
    present = [value for value in values if value is not None]
    if present and all(isinstance(value, dict) and list(value) == [BYTES] for value in present):
        return pa.chunked_array([[value and base64.b64decode(value[BYTES]) for value in values]], pa.binary())
    if present and all(isinstance(value, list) for value in present):
        kinds = {type(item) for value in present for item in value} - {type(None)}
        if len(kinds) == 1 and kinds <= {str, int, float, bool}:
            return pa.chunked_array([pa.array(values)])
    return _text(values) if all(isinstance(value, str) for value in present) else json_column(values)
