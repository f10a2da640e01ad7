"""Rows read by GDAL straight from a file into Arrow."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyogrio
import pyogrio.errors
import pyogrio.raw

from geoai_qgis.engine.layers.columns import as_json, assemble, datetimes, engine_name, is_text
from geoai_qgis.engine.layers.reader import Reader, Rows
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.filters import pushed_filter, quoted
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Field, FieldType, Geometry, LayerSpec, RowsWanted, Source
from geoai_qgis.protocol.sources import file_version
from geoai_qgis.protocol.text import tr

_BLOCKS = 40  # a sample is this many runs of rows, spread over the file
_TYPES: dict[str, FieldType] = {
    "OFTString": "text", "OFTInteger": "integer", "OFTInteger64": "integer", "OFTReal": "decimal",
    "OFTDate": "date", "OFTTime": "time", "OFTDateTime": "datetime",
    "OFSTBoolean": "boolean", "OFSTJSON": "other",
}  # fmt: skip


class Unreadable(GeoAIError):
    """GDAL cannot read the file, or not as the layer that it is said to hold."""


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, pa.ArrowException, OSError) as error:
        raise Unreadable(
            tr("{file} cannot be read: {reason}", file=Path(path).name, reason=_why(error, path))
        ) from error
    except UnicodeError as error:
        message = tr(
            "The text in {file} is not in the encoding that the file declares. "
            "Put the right one, such as CP1252 or GBK, in a .cpg file beside it.",
            file=Path(path).name,
        )
        raise Unreadable(message) from error


def _why(error: Exception, path: str) -> str:
    """GDAL's words, unless they leave the user with nothing to do."""
    words = str(error).replace(path, Path(path).name).split("; It might help")[0]
    if "SHAPE_RESTORE_SHX" in words:
        return tr("its .shx file is missing. Keep all the files of a Shapefile in one folder.")
    if "not recognized as" in words:
        return tr(
            "it is damaged, or is no vector layer or table. "
            "Give a file such as a GeoPackage, Shapefile, GeoJSON, Parquet, CSV or Excel workbook."
        )
    return words


def open_options(path: str) -> dict[str, Any]:
    """Merely reading a GeoPackage in WAL mode leaves -wal and -shm files beside it, unless it is opened as fixed."""
    if not Path(path).is_file() or Path(path + "-wal").exists():
        return {}
    with open(path, "rb") as file:
        header = file.read(20)
    return {"IMMUTABLE": "YES"} if header.startswith(b"SQLite format 3") and header[18:] == b"\2\2" else {}


def geopackage_tables(path: Path) -> list[str]:
    """For a file that must be opened as fixed, which pyogrio's own listing cannot do."""
    query = "SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', 'attributes')"
    return pyogrio.raw.read_arrow(path, sql=query, IMMUTABLE="YES")[1]["table_name"].to_pylist()


def _arguments(source: Source) -> dict[str, Any]:
    return {"layer": source.layer or None, "encoding": source.encoding or None, **open_options(source.path)}


def _information(source: Source, **options: Any) -> dict[str, Any]:
    with reading(source.path), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Measured")
        return pyogrio.read_info(source.path, **options, **_arguments(source))


def spec_of(source: Source, title: str) -> LayerSpec:
    info = _information(source, force_feature_count=True)
    fields = [
        Field(name, "other" if kind.endswith("List") else _TYPES.get(subtype) or _TYPES.get(kind, "other"))
        for name, kind, subtype in zip(info["fields"], info["ogr_types"], info["ogr_subtypes"], strict=True)
    ]
    key = info["fid_column"]
    if key and key.lower() not in ("fid", "ogc_fid") and key not in info["fields"]:
        fields.insert(0, Field(key, "integer"))
    return LayerSpec(
        id=f"{source.path}|{source.layer}",
        title=title,
        version=file_version(source.path),
        geometry=_geometry(info["geometry_type"]),
        count=info["features"],
        fields=tuple(fields),
        crs=info["crs"] or "",
        extent=info["total_bounds"],
        description=(info["layer_metadata"] or {}).get("DESCRIPTION", ""),
        source=source,
    )


def count_rows(source: Source) -> int:
    info = _information(source, force_feature_count=True)
    if not source.where:
        return info["features"]
    table = quoted(info["layer_name"])
    query = f"SELECT count(*) FROM {table} WHERE ({source.where}\n)"  # nosec B608: the layer's own filter, read-only
    with reading(source.path):
        return pyogrio.raw.read_arrow(source.path, sql=query, **open_options(source.path))[1].column(0)[0].as_py()


def _geometry(name: str | None) -> Geometry:
    words: dict[str, Geometry] = {"Point": "point", "Line": "line", "Polygon": "polygon"}
    return next((kind for word, kind in words.items() if word in name), "mixed") if name else "none"


@dataclass(frozen=True)
class FileReader(Reader):
    spec: LayerSpec
    source: Source

    def read(self, wanted: RowsWanted, host: Host) -> Rows:
        spec, needed = self.spec, wanted.needs.fields
        fields = [field for field in spec.fields if needed is None or engine_name(field.name) in needed]
        with reading(self.source.path), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Measured")
            parts = [self._part(fields, wanted.geometry, host, options) for options in self._selections(wanted)]
            meta, table = parts[0][0], pa.concat_tables(table for _, table in parts)
            # Looked up by position, since a field may have the name that GDAL gives to the id or the geometry.
            ids = table.column(0)
            shapes = table.columns[-1] if wanted.geometry and meta["geometry_type"] else None
            found = {meta["fid_column"]: ids, **dict(zip(meta["fields"], table.columns[1:], strict=False))}
            columns, findings = [], []
            for field in fields:
                if field.name not in found:
                    message = tr("{layer} no longer has the field {field}.", layer=spec.title, field=field.name)
                    raise Unreadable(message)
                column = found[field.name]
                if is_text(column.type):
                    _check_text(column)
                    if field.type == "datetime":
                        column, notes = datetimes(spec.title, field.name, column)
                        findings += notes
                    elif field.type == "other":
                        column = as_json(column)
                columns.append((field.name, column))
        return assemble(spec.title, columns, ids, shapes, spec.crs, findings)

    def _part(
        self, fields: list[Field], geometry: bool, host: Host, options: dict[str, Any]
    ) -> tuple[dict[str, Any], pa.Table]:
        with pyogrio.raw.open_arrow(
            self.source.path,
            columns=[field.name for field in fields],
            read_geometry=geometry,
            return_fids=True,
            use_pyarrow=True,
            datetime_as_string=True,
            skip_features=options.get("skip", 0),
            where=options.get("where"),
            batch_size=options.get("most", 65536),
            **_arguments(self.source),
        ) as (meta, stream):
            batches = []
            for batch in stream:
                host.check_stop()
                batches.append(batch)
                if "most" in options:
                    break
            return meta, pa.Table.from_batches(batches, stream.schema)

    def _selections(self, wanted: RowsWanted) -> list[dict[str, Any]]:
        suffix, count, limit = Path(self.source.path).suffix.lower(), self.spec.count, wanted.limit
        own = self.source.where and f"({self.source.where}\n)"  # it may end in a comment
        if limit is None or 0 <= count <= limit:
            where = pushed_filter(wanted.needs.where, self.spec.fields, like="LIKE") if suffix == ".gpkg" else ""
            return [{"where": " AND ".join(filter(None, (own, where))) or None}]
        if own:
            return [{"where": own, "most": limit}]
        size = max(limit // _BLOCKS, 1)
        if suffix == ".gpkg" and (info := _information(self.source))["fid_column"]:
            return [{"where": _spread_keys(quoted(info["layer_name"]), quoted(info["fid_column"]), size)}]
        if suffix == ".shp":
            return [{"skip": count * block // _BLOCKS, "most": size} for block in range(_BLOCKS)]
        return [{"most": limit}]  # other formats cannot jump to a row


def _spread_keys(table: str, key: str, size: int) -> str:
    """A filter for runs of rows spread over a GeoPackage table, which SQLite finds without a scan."""
    keys = f"SELECT {key} FROM {table}"  # nosec B608: both names are quoted
    low, high = f"({keys} ORDER BY 1 LIMIT 1)", f"({keys} ORDER BY 1 DESC LIMIT 1)"
    starts = (f"{low} + ({high} - {low}) * {block} / {_BLOCKS}" for block in range(_BLOCKS))
    runs = ("SELECT * FROM " + f"({keys} WHERE {key} >= {start} ORDER BY 1 LIMIT {size})" for start in starts)  # nosec B608: as above
    return f"{key} IN ({' UNION ALL '.join(runs)})"


def _check_text(column: pa.ChunkedArray) -> None:
    """GDAL passes on bytes in an undeclared encoding as if they were UTF-8."""
    try:
        column.validate(full=True)
    except pa.ArrowInvalid as error:
        raise UnicodeError from error
