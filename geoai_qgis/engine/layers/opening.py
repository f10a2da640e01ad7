"""The ways into the engine: layers of a QGIS project, files and frames."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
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
    return _named([layer for path in paths for layer in _in_file(_existing(path))])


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
    if set(options) - {"layer", "encoding"} or "://" in str(path) or isinstance(options.get("layer"), int):
        with files.reading(str(path)):
            return gpd.read_file(path, **options)
    file = _existing(path)
    layer = options.get("layer") or _only_layer(file)
    source = Source(str(file), layer, options.get("encoding") or "")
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


def _in_file(path: Path) -> list[tuple[LayerSpec, Reader]]:
    suffix, version = path.suffix.lower(), file_version(str(path))
    if suffix in _PARQUET:
        spec = LayerSpec(str(path), path.stem, version, file=str(path))
        return [(spec, _read_whole(spec, lambda: _as_it_is(_parquet(path))))]
    is_table = suffix in tables.SUFFIXES
    names = tables.sheets(path) if is_table else _layer_names(path)
    layers: list[tuple[LayerSpec, Reader]] = []
    for name in names:
        title = name if len(names) > 1 else path.stem
        if is_table:
            spec = LayerSpec(f"{path}|{name}", title, version, file=str(path))
            layers.append((spec, _read_whole(spec, partial(tables.read, path, layer=name))))
        else:
            source = Source(str(path), name)
            spec = files.spec_of(source, title)
            layers.append((spec, files.FileReader(spec, source)))
    return layers


def _read_whole(spec: LayerSpec, load: Callable[[], tuple[pd.DataFrame, Sequence[Finding]]]) -> Reader:
    def if_it_fits() -> tuple[pd.DataFrame, Sequence[Finding]]:
        with files.reading(spec.file):
            check_whole_file(spec)
        return load()

    return FrameReader(spec.title, if_it_fits)


def _layer_names(path: Path) -> list[str]:
    with files.reading(str(path)):
        if files.open_options(str(path)):
            names = files.geopackage_tables(path)
        else:
            names = [str(name) for name, _ in pyogrio.list_layers(path)]
    names = [name for name in names if name not in _NOT_DATA]
    if not names:
        raise GeoAIError(tr("{file} holds no vector layer or table.", file=path.name))
    return names


def _only_layer(path: Path) -> str:
    names = _layer_names(path)
    if len(names) > 1:
        message = tr(
            "{file} holds several layers: {names}. Choose one with layer=.", file=path.name, names=", ".join(names)
        )
        raise GeoAIError(message)
    return names[0]


def _parquet(path: Path, **options: Any) -> pd.DataFrame:
    with files.reading(str(path)):
        spatial = b"geo" in (pyarrow.parquet.read_schema(path).metadata or {})
        return gpd.read_parquet(path, **options) if spatial else pd.read_parquet(path, **options)
