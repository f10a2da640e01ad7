"""Files that the code wrote land in the workspace, and replace nothing without consent."""

from __future__ import annotations

import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePath

from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.protocol.answers import Finding, Output
from geoai_qgis.protocol.drafts import draft_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

#: These belong with the `.shp` of the same name, and keep or change their name with it.
_SHAPEFILE = (".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix")


def export(scene: Scene, files: Sequence[Output]) -> tuple[list[Output], list[Finding]]:
    groups: dict[PurePath, list[Output]] = defaultdict(list)
    for file in files:
        name = PurePath(file.name)
        groups[name.with_suffix(".shp") if name.suffix.lower() in _SHAPEFILE else name].append(file)
    workspace = Path(scene.project.workspace).absolute()
    # Every question is asked first, so that Stop leaves nothing half done.
    stems = {name: _free_stem(scene, workspace, name, group) for name, group in groups.items()}
    exported, findings = [], []
    for name, group in groups.items():
        for file in group:
            relative = PurePath(file.name).with_stem(stems[name])
            _copy(Path(file.path), workspace / relative)
            exported.append(replace(file, name=relative.as_posix(), path=str(workspace / relative)))
        if stems[name] != name.stem:
            message = tr(
                "{file} exists and was not replaced. The export is in {other}.",
                file=name.as_posix(),
                other=name.with_stem(stems[name]).as_posix(),
            )
            findings.append(Finding("export_renamed", "note", message))
    return exported, findings


def _free_stem(scene: Scene, workspace: Path, name: PurePath, group: Sequence[Output]) -> str:
    if not (workspace / name.parent).resolve().is_relative_to(workspace.resolve()):
        raise GeoAIError(tr("{file} would lie outside the workspace. Export under another name.", file=name))

    def taken(stem: str) -> list[Path]:
        paths = [workspace / PurePath(file.name).with_stem(stem) for file in group]
        return [path for path in paths if os.path.lexists(path)]

    existing = taken(name.stem)
    if not existing:
        return name.stem
    inputs = {Path(layer.path).resolve() for layer in scene.layers if layer.path}
    replaceable = all(path.is_file() and path.resolve() not in inputs for path in existing)
    if replaceable and scene.host.allow_overwrite(str(workspace / name)):
        return name.stem
    return next(stem for number in count(2) if not taken(stem := f"{name.stem}_{number}"))


def _copy(source: Path, target: Path) -> None:
    try:
        with draft_of(target) as draft:
            shutil.copyfile(source, draft)
    except OSError as error:
        raise GeoAIError(
            tr(
                "{file} cannot be written: {reason}. Free some space or choose another workspace.",
                file=target,
                reason=error.strerror or error,
            )
        ) from None
