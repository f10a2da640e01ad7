"""Which files may leave a worker's folder. GDAL goes by a file's content and not its name, so this does too."""

from __future__ import annotations

import contextlib
import json
import re
import sqlite3
import zipfile
from collections.abc import Callable
from pathlib import Path

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.run import spreadsheets
from geoai_qgis.protocol.text import tr

_HEAD_BYTES = 64 * 1024
#: What makes GDAL take a file for a pointer to other files or to a server.
_POINTER = re.compile(
    rb"<(OGRVRT|VRTDataset|GDAL_|GDALTileIndex|OGRWFS|WFS_Capabilities|wfs:|WMS_|WMT_|WCS_|MRF_META|TileMap)"
    rb"|gdal_streamed_alg|PDS_VERSION_ID|IsisCube|DatasetHeader Begin",
    re.IGNORECASE,
)
_XML_REFERENCE = re.compile(rb"<!ENTITY|<(\w+:)?NetworkLink|<(\w+:)?href", re.IGNORECASE)
_ACTIVE_SVG = re.compile(
    rb"<!ENTITY|<(\w+:)?(script|foreignObject)"
    rb"""|<[^<>]*\s(on\w+\s*=|[\w:]*href\s*=\s*["'](?!#|data:image/))"""
)
_OWN_INDEX = re.compile(r'CREATE VIRTUAL TABLE "(?:[^"]|"")+" USING rtree\([\w, ]+\)')
_PLAIN_TABLE = re.compile(r"CREATE (TABLE|(UNIQUE )?INDEX|TRIGGER)\b", re.IGNORECASE)
#: QGIS loads these tables, and they can hold Python.
_QGIS_TABLES = ("layer_styles", "qgis_projects")
_PNG = b"\x89PNG\r\n\x1a\n"


def admit_result(path: Path, kind: str) -> int | None:
    """Raises `Rejected`. Gives the number of rows of a layer or table."""
    if kind in ("layer", "table"):
        rows = _arrow_rows(path, geometries=int(kind == "layer"))
        if rows is not None:
            return rows
    elif _passes(path):
        return None
    raise Rejected(tr("The worker's result was damaged, so it was discarded."), "Return the result, and write no file.")


def admit_export(path: Path, name: str) -> None:
    """Raises `Rejected`. A table for spreadsheets is rewritten so that none of its text is a formula."""
    if path.suffix.lower() not in _CHECKS:
        types = " ".join(_CHECKS)
        raise Rejected(
            tr("The code wrote {name}, but only these types can be exported: {types}", name=name, types=types),
            f"Only these file types can be written: {types}",
        )
    if not _passes(path):
        raise Rejected(
            tr("The code wrote {name}, which is not what its name says or points to other data.", name=name),
            "A written file must hold the format that its extension names, and must not refer to other files.",
        )


def _passes(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    beginning, check = _CHECKS[path.suffix.lower()]
    if _POINTER.search(head) or not re.match(beginning, head.removeprefix(b"\xef\xbb\xbf")):
        return False
    try:
        return check is None or check(path)
    except (ValueError, RecursionError, sqlite3.Error, zipfile.BadZipFile):
        return False


def _arrow_rows(path: Path, geometries: int) -> int | None:
    import pyarrow as pa

    try:
        with pa.memory_map(str(path)) as file:
            table = pa.ipc.open_file(file).read_all()
            table.validate(full=True)
        # pandas would act on what a schema's metadata tells it.
        if table.schema.metadata or any(isinstance(field.type, pa.ExtensionType) for field in table.schema):
            return None
        marks = [field.metadata for field in table.schema if field.metadata]
        for mark in marks:
            # A CRS as text could be a path or an address, which GDAL would open.
            crs = json.loads(mark[b"ARROW:extension:metadata"]).get("crs", {})
            if mark[b"ARROW:extension:name"] != b"geoarrow.wkb" or not isinstance(crs, dict):
                return None
    except (pa.ArrowException, OSError, ValueError, KeyError, AttributeError):
        return None
    return int(table.num_rows) if len(marks) == geometries else None


def _plain_geopackage(path: Path) -> bool:
    """Views and virtual tables can read other files."""
    with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        entries = database.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
    return all(
        name.lower() not in _QGIS_TABLES and (_PLAIN_TABLE.match(sql) or _OWN_INDEX.fullmatch(sql))
        for name, sql in entries
    )


def _plain_json(path: Path) -> bool:
    """GDAL fetches a CRS that is given as a link, and the assets of a STAC catalogue."""

    def look(pairs: list[tuple[str, object]]) -> dict[str, object]:
        members = {key.lower(): value for key, value in pairs}
        crs = members.get("crs")
        linked = isinstance(crs, dict) and str(crs.get("type")).lower().startswith(("link", "url"))
        if linked or "stac_version" in members or members.get("type") == "gdal_streamed_alg":
            raise ValueError
        return {"type": members.get("type")}

    json.loads(path.read_bytes(), object_pairs_hook=look)
    return True


def _without(pattern: re.Pattern[bytes]) -> Callable[[Path], bool]:
    return lambda path: not pattern.search(path.read_bytes())


_TEXT = rb"(?!\s*[<{]|SQLite format|PK\x03\x04|II\*|MM\x00|\xff\xfe|\xfe\xff)"
_XML = rb"\s*(<\?xml[^>]*>\s*)?"

#: By extension: how the file must begin, and what else it must pass.
_CHECKS: dict[str, tuple[bytes, Callable[[Path], bool] | None]] = {
    ".gpkg": (rb"SQLite format 3\x00", _plain_geopackage),
    ".geojson": (rb"\s*\{", _plain_json),
    ".json": (rb"", _plain_json),
    ".fgb": (rb"fgb\x03", None),
    ".parquet": (rb"PAR1", None),
    ".kml": (_XML + rb"<kml", _without(_XML_REFERENCE)),
    ".gpx": (_XML + rb"<gpx", _without(_XML_REFERENCE)),
    ".shp": (rb"\x00\x00\x27\x0a", None),
    ".shx": (rb"\x00\x00\x27\x0a", None),
    ".dbf": (rb"\x03", None),
    ".prj": (rb"[A-Z_]+\[", None),
    ".cpg": (rb"[\w -]*\s*\Z", None),
    ".csv": (_TEXT, spreadsheets.defuse_csv),
    ".xlsx": (rb"PK\x03\x04", spreadsheets.defuse_workbook),
    ".txt": (_TEXT, None),
    ".md": (_TEXT, None),
    ".html": (rb"(?i)\s*<(!doctype html|html|head|body|table|div|h\d|p|style|meta)\b", None),
    ".png": (re.escape(_PNG), None),
    ".jpg": (rb"\xff\xd8\xff", None),
    ".jpeg": (rb"\xff\xd8\xff", None),
    ".svg": (_XML + rb"(<!DOCTYPE svg[^>\[]*>\s*)?<svg", _without(_ACTIVE_SVG)),
    ".pdf": (rb"%PDF-", None),
}
