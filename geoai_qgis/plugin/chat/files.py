"""Where result files live, and how they follow the project when it is saved."""

from __future__ import annotations

import itertools
import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Optional

from qgis.core import QgsDataProvider, QgsMapLayer, QgsProject

from geoai_qgis.plugin.chat.scratch import Scratch
from geoai_qgis.plugin.chat.unused import unused_files
from geoai_qgis.plugin.layers.outline import file_of
from geoai_qgis.plugin.preferences import current_settings
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home
from geoai_qgis.protocol.layers import Project
from geoai_qgis.protocol.text import tr


class ResultFiles:
    def __init__(self, project: QgsProject) -> None:
        self._project = project
        self._scratch = Scratch()
        self._folders: set[Path] = set()  # only their files are ever copied: a project file can name any path
        self._spared: list[Path] = []

    def workspace(self) -> Path:
        """Where exports land. A relative setting starts from the project's folder."""
        return Path(self._project.absolutePath() or home() / "workspace", Path(_setting()).expanduser())

    def results(self) -> Path:
        if not (self._project.fileName() or _setting()):
            return self._scratch.folder()
        folder = self.workspace() / "geoai_results"
        self._folders.add(folder.resolve())
        return folder

    def placed(self, project: Project) -> Project:
        """With the folders that a run is to write in."""
        try:
            return replace(project, workspace=str(self.workspace()), results=str(self.results()))
        except OSError as error:
            message = tr(
                "Results cannot be written in {folder}: {reason}. "
                "Free some space, or choose a workspace in the options.",
                folder=error.filename,
                reason=error.strerror,
            )
            raise GeoAIError(message) from None

    def gather(self, paths: Iterable[str]) -> dict[str, str]:
        """Copy results into the folder of the project that is being saved, and point its layers at the copies.

        Returns each new path by the old. What cannot be moved stays where it is, and is spared by the clean-up.
        """
        target = self.results()
        layers: dict[Path, list[QgsMapLayer]] = {}
        for layer in self._project.mapLayers().values():
            if name := file_of(layer):
                layers.setdefault(Path(name), []).append(layer)
        moved = {}
        for path in {*map(Path, paths), *layers}:
            if path.parent == target or not path.is_file():
                continue
            folders = path.resolve().parents
            if target.resolve() in folders or not (self._scratch.holds(path) or self._folders.intersection(folders)):
                continue
            # Changing a layer's source would drop its unsaved edits.
            copy = None if any(layer.isEditable() for layer in layers.get(path, ())) else _copy(path, target)
            if copy is None:
                self._scratch.pin([path])
                continue
            for layer in layers.get(path, ()):
                _point_at(layer, copy)
            moved[str(path)] = str(copy)
        return moved

    def spare(self, paths: Iterable[str]) -> None:
        """Keep these scratch files while the plugin runs, although no chat or layer refers to them."""
        self._spared += map(Path, paths)

    def unused(self, paths: Iterable[str]) -> list[Path]:
        """The saved project's result files that neither these paths nor any layer or project beside it refer to."""
        return unused_files(self.results(), self._used(paths), Path(self._project.absolutePath()))

    def sweep(self, paths: Iterable[str]) -> None:
        """Delete the scratch files that neither these paths nor the project's layers refer to."""
        self._scratch.sweep(self._used(paths))

    def close(self) -> None:
        self._scratch.pin(self._layer_files())  # the project may yet be saved, with no plugin to move them
        self._scratch.release()

    def _used(self, paths: Iterable[str]) -> list[Path]:
        return [*map(Path, paths), *self._layer_files(), *self._spared]

    def _layer_files(self) -> list[Path]:
        return [Path(name) for layer in self._project.mapLayers().values() if (name := file_of(layer))]


def _setting() -> str:
    try:
        return current_settings().workspace
    except GeoAIError:
        return ""  # damaged settings must not keep a project from being saved


def _point_at(layer: QgsMapLayer, path: Path) -> None:
    _old, bar, options = layer.source().partition("|")
    crs, metadata = layer.crs(), layer.metadata()
    layer.setDataSource(f"{path}{bar}{options}", layer.name(), layer.providerType(), QgsDataProvider.ProviderOptions())
    layer.setCrs(crs)
    layer.setMetadata(metadata)


def _copy(path: Path, folder: Path) -> Optional[Path]:
    names = itertools.chain([path.name], (f"{path.stem}_{number}{path.suffix}" for number in itertools.count(2)))
    copy = next(folder / name for name in names if not (folder / name).exists())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if Path(f"{path}-wal").exists():  # the latest edits may be in the journal only
            with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as destination:
                source.backup(destination)
        else:
            shutil.copy2(path, copy)
    except (OSError, sqlite3.Error):
        if copy.is_file():
            copy.unlink()
        return None
    return copy
