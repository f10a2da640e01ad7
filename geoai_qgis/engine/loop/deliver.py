"""Results leave the run's scratch folder: layers for the results folder, and exported files for the workspace."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from geoai_qgis.engine.layers import store_output
from geoai_qgis.engine.loop.exports import export
from geoai_qgis.engine.loop.scene import Scene
from geoai_qgis.protocol.answers import Finding, Output, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Progress
from geoai_qgis.protocol.text import tr

_NAMELESS = re.compile(r"result|res|out|output|g?df(_?\d)?|\w")


def deliver(
    scene: Scene, program: Program, outputs: Sequence[Output]
) -> tuple[tuple[Output, ...], tuple[Finding, ...]]:
    scene.host.progress(Progress("save", tr("Saving the result")))
    if len(outputs) == 1 and not scene.options.keep_arrow:
        outputs = [_named(outputs[0], program)]
    if not scene.options.keep_origins:
        outputs = [replace(output, origin=None) for output in outputs]
    exports, findings = export(scene, [output for output in outputs if output.kind == "file"])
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
        _discard(stored)
        raise
    return (*stored, *exports), tuple(findings)


def _discard(outputs: Sequence[Output]) -> None:
    for output in outputs:
        for path in filter(None, (output.path, output.origin.ids_path if output.origin else "")):
            Path(path).unlink(missing_ok=True)


def _named(output: Output, program: Program) -> Output:
    """A layer is named after the code's variable, unless that name would say nothing in the Layers panel."""
    sources = [each for each in program.inputs if not output.origin or each.name == output.origin.input]
    nameless = not program.plan and _NAMELESS.fullmatch(output.name)
    if nameless and output.kind in ("layer", "table") and len(sources) == 1:
        return replace(output, name=f"{sources[0].layer}_result")
    return output
