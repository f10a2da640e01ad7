"""The ways into the engine: layers of a QGIS project, files and frames."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import geopandas as gpd
import pandas as pd
import pyarrow.parquet
import pyogrio

from geoai_qgis.engine.layers import files, tables
from geoai_qgis.engine.layers.fetched import QgisReader
from geoai_qgis.engine.layers.frames import FrameReader, fingerprint, to_frame
from geoai_qgis.engine.layers.layer import Layer
from geoai_qgis.engine.layers.memory import check_whole_file
from geoai_qgis.engine.layers.names import python_names
from geoai_qgis.engine.layers.reader import Reader
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec, RowsWanted, Source
from geoai_qgis.protocol.sources import file_version
from geoai_qgis.protocol.text import tr

_PARQUET = (".parquet", ".geoparquet")
_NOT_DATA = ("layer_styles", "qgis_projects")
#: Files that belong to another of the same name, and come along with `roads.*`.
_COMPANION = re.compile(r"(?i)(\.shp)?\.(shx|dbf|prj|cpg|qix|qpj|sbn|sbx|qml|qmd|xml|csvt|gfs|xsd)$|\.gpkg-(wal|shm)$")
_IN_ARCHIVES = (".shp", ".gpkg", ".geojson", ".fgb", ".gdb", ".tab", ".kml", ".gml")


def from_specs(specs: Sequence[LayerSpec]) -> tuple[Layer, ...]:
    titles = {spec.id: spec.title for spec in specs}
    # Whole layers are named first, so that making a selection never renames one.
    ordered = sorted(range(len(specs)), key=lambda index: bool(specs[index].selection_of))
    wanted = [
        f"selected {titles[spec.selection_of]}" if spec.selection_of in titles else spec.title
        for spec in (specs[index] for index in ordered)
    ]
    names = dict(zip(ordered, python_names(wanted), strict=True))
    by_id = {spec.id: names[index] for index, spec in enumerate(specs)}
    return tuple(
        Layer(names[index], spec, QgisReader(spec), by_id.get(spec.selection_of, ""))
        for index, spec in enumerate(specs)
    )


def from_files(paths: Iterable[str | PathLike[str]]) -> tuple[Layer, ...]:
    """A layer is named by its file's stem, or by its own name where the file holds several."""
    given = list(dict.fromkeys(map(_existing, paths)))
    main = {path.with_suffix("") for path in given if not _COMPANION.search(path.name)}
    wanted = [path for path in given if not (_COMPANION.search(path.name) and _owner(path) in main)]
    return _named([layer for path in wanted for layer in _in_file(path)])


def from_frames(frames: Iterable[tuple[str, pd.DataFrame, str | None]]) -> tuple[Layer, ...]:
    """From (title, frame, description)."""
    layers: list[tuple[LayerSpec, Reader]] = []
    for title, frame, description in frames:
        version = fingerprint(frame)
        spec = LayerSpec(f"frame {version}", title, version, count=len(frame), description=description or "")
        # Copy-on-write makes this cheap, and the layer stays the version that it says it is.
        layers.append((spec, FrameReader(title, partial(_as_it_is, frame.copy(deep=False)), is_loaded=True)))
    return _named(layers)


def read_table(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """One layer or table, with a warning for each finding.

    Options are those of `tables.read` for text and Excel, and of GeoPandas for the rest.
    """
    suffix = Path(path).suffix.lower()
    if suffix in tables.SUFFIXES:
        return _warning_of(*tables.read(_existing(path), **options))
    if suffix in _PARQUET:
        return _parquet(_existing(path), **options)
    is_virtual = re.search(r"://|^/vsi|\.zip!", str(path))
    if set(options) - {"layer", "encoding"} or is_virtual or isinstance(options.get("layer"), int):
        with files.reading(str(path)):
            return gpd.read_file(path, **options)
    file = _existing(path)
    source = replace(_one_source(file, options.get("layer")), encoding=options.get("encoding") or "")
    spec = files.spec_of(source, file.stem)
    rows = files.FileReader(spec, source).read(RowsWanted(spec.id), Host())
    return _warning_of(to_frame(rows.table), rows.findings)


def _as_it_is(frame: pd.DataFrame) -> tuple[pd.DataFrame, Sequence[Finding]]:
    return frame, ()


def _warning_of(frame: pd.DataFrame, findings: Sequence[Finding]) -> pd.DataFrame:
    for finding in findings:
        warnings.warn(finding.message, stacklevel=4)
    return frame


def _named(layers: Sequence[tuple[LayerSpec, Reader]]) -> tuple[Layer, ...]:
    names = python_names([spec.title for spec, _ in layers])
    return tuple(Layer(name, spec, reader) for name, (spec, reader) in zip(names, layers, strict=True))


def _existing(path: str | PathLike[str]) -> Path:
    file = Path(path).expanduser().absolute()
    if not file.exists():
        raise GeoAIError(tr("There is no file {path}. Check the name and the folder.", path=path))
    return file


def _owner(companion: Path) -> Path:
    return companion.parent / _COMPANION.sub("", companion.name)


def _in_file(path: Path) -> list[tuple[LayerSpec, Reader]]:
    suffix, version = path.suffix.lower(), file_version(str(path))
    if suffix in _PARQUET:
        spec = LayerSpec(str(path), path.stem, version, file=str(path))
        return [(spec, _read_whole(spec, lambda: _as_it_is(_parquet(path))))]
    is_table = suffix in tables.SUFFIXES
    sources = [Source(str(path), name) for name in tables.sheets(path)] if is_table else _sources(path)
    layers: list[tuple[LayerSpec, Reader]] = []
    for source in sources:
        title = source.layer if len(sources) > 1 else path.stem
        if is_table:
            spec = LayerSpec(f"{path}|{source.layer}", title, version, file=str(path))
            layers.append((spec, _read_whole(spec, partial(tables.read, path, layer=source.layer))))
        else:
            spec = replace(files.spec_of(source, title), version=version, file=str(path))
            layers.append((spec, files.FileReader(spec, source)))
    return layers


def _read_whole(spec: LayerSpec, load: Callable[[], tuple[pd.DataFrame, Sequence[Finding]]]) -> Reader:
    def if_it_fits() -> tuple[pd.DataFrame, Sequence[Finding]]:
        with files.reading(spec.file):
            check_whole_file(spec)
        return load()

    return FrameReader(spec.title, if_it_fits)


def _sources(path: Path) -> list[Source]:
    sources = [Source(each, name) for each in _members(path) or [str(path)] for name in _layer_names(each)]
    if not sources:
        raise GeoAIError(tr("{file} holds no vector layer or table.", file=path.name))
    return sources


def _members(path: Path) -> list[str]:
    """The data in a ZIP archive, by GDAL's names. By itself GDAL does not look into an archive's folders."""
    if path.suffix.lower() != ".zip":
        return []
    try:
        with zipfile.ZipFile(path) as archive:
            names = [PurePosixPath(name) for name in archive.namelist()]
    except (zipfile.BadZipFile, OSError):
        return []  # GDAL will say what is wrong
    entries = {entry for name in names for entry in (name, *name.parents) if entry.suffix.lower() in _IN_ARCHIVES}
    return [f"/vsizip/{path}/{entry}" for entry in sorted(entries) if not entry.name.startswith(".")]


def _layer_names(path: str) -> list[str]:
    with files.reading(path):
        if files.open_options(path):
            names = files.geopackage_tables(Path(path))
        else:
            names = [str(name) for name, _ in pyogrio.list_layers(path)]
    return [name for name in names if name not in _NOT_DATA]


def _one_source(path: Path, layer: str | None) -> Source:
    sources = _sources(path)
    chosen = [source for source in sources if not layer or source.layer.casefold() == layer.casefold()]
    if len(chosen) != 1:
        names = ", ".join(source.layer for source in sources)
        raise GeoAIError(tr("{file} holds the layers {names}. Choose one with layer=.", file=path.name, names=names))
    return chosen[0]


def _parquet(path: Path, **options: Any) -> pd.DataFrame:
    with files.reading(str(path)):
        spatial = b"geo" in (pyarrow.parquet.read_schema(path).metadata or {})
        return gpd.read_parquet(path, **options) if spatial else pd.read_parquet(path, **options)
