"""Results leave the run's scratch folder: layers for the results folder, and exported files for the workspace."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePath

from geoai_qgis.engine.layers import store_output
from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.protocol.answers import Finding, Output
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Progress
from geoai_qgis.protocol.text import tr

#: These belong with the `.shp` of the same name, and keep or change their name with it.
_SHAPEFILE = (".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix")


def deliver(scene: Scene, outputs: Sequence[Output]) -> tuple[tuple[Output, ...], tuple[Finding, ...]]:
    scene.host.progress(Progress("save", tr("Saving the result")))
    exports, findings = _export(scene, [output for output in outputs if output.kind == "file"])
    stored: list[Output] = []
    folder = scene.project.results
    try:
        for output in outputs:
            if output.kind == "value":
                stored.append(output)
            elif output.kind != "file":
                scene.host.check_stop()
                folder = folder or tempfile.mkdtemp(prefix="geoai-results-")
                if scene.options.keep_arrow:
                    stored.append(replace(output, path=str(shutil.move(output.path, folder)), origin=None))
                else:
                    parts, notes = store_output(output, Path(folder))
                    stored += parts
                    findings += notes
    except GeoAIError:
        discard(stored)
        raise
    return (*stored, *exports), tuple(findings)


def discard(outputs: Sequence[Output]) -> None:
    for output in outputs:
        for path in filter(None, (output.path, output.origin.ids_path if output.origin else "")):
            Path(path).unlink(missing_ok=True)


def _export(scene: Scene, files: Sequence[Output]) -> tuple[list[Output], list[Finding]]:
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
    """The file appears whole or not at all."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as drafts:
            os.replace(shutil.copyfile(source, Path(drafts, target.name)), target)
    except OSError as error:
        raise GeoAIError(
            tr(
                "{file} cannot be written: {reason}. Free some space or choose another workspace.",
                file=target,
                reason=error.strerror or error,
            )
        ) from None
