"""Serves `protocol.commands.operations`."""

from __future__ import annotations

import ast
from dataclasses import replace
from pathlib import Path

from geoai_qgis.engine.conversation import Conversation
from geoai_qgis.engine.layers import from_specs
from geoai_qgis.engine.plans import compile_plan, store
from geoai_qgis.engine.plans.own import GEOMETRIES, as_operation, from_answer
from geoai_qgis.engine.run.imports import check_imports
from geoai_qgis.engine.scratch import scratch_folder
from geoai_qgis.protocol.answers import Answer, Finding
from geoai_qgis.protocol.commands.base import Done
from geoai_qgis.protocol.commands.operations import (
    DeleteOperation,
    DraftOperation,
    ExportOperation,
    ListOperations,
    OwnOperation,
    OwnOperations,
    ReadOperation,
    SaveOperation,
    TryOperation,
)
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.plans import Plan, Step
from geoai_qgis.protocol.text import tr, trn


def save(command: SaveOperation, host: Host) -> OwnOperations:
    store.save_operation(command.operation, command.replaces)
    return store.stored_operations()


def delete(command: DeleteOperation, host: Host) -> OwnOperations:
    store.delete_operation(command.name)
    return store.stored_operations()


def export(command: ExportOperation, host: Host) -> Done:
    store.write_operation(command.operation, Path(command.path))
    return Done()


def try_out(command: TryOperation, host: Host) -> Answer:
    """A test leaves nothing behind: its outputs tell their kind and size, and have no files."""
    operation = as_operation(command.operation)
    check_imports(ast.parse(operation.code), command.settings.libraries)
    wanted = [parameter.name for parameter in operation.parameters if parameter.kind == "layer"]
    if len(wanted) != len(command.layers):
        raise GeoAIError(
            trn(
                "The code needs {count} layer. Choose it for the input.",
                "The code needs {count} layers. Choose one for each input.",
                len(wanted),
            )
        )
    layers = from_specs(command.layers)
    args = command.values | {name: layer.name for name, layer in zip(wanted, layers, strict=True)}
    profiles = [layer.profile(host) for layer in layers]
    program = compile_plan(Plan((Step(operation.name, args, "result"),)), profiles, {operation.name: operation})
    settings = replace(command.settings, review_program=False)  # the user has the code in front of them
    with scratch_folder() as folder:
        project = replace(command.project, workspace=str(folder), results=str(folder))
        answer = Conversation(layers, settings, project=project, host=host).run(replace(program, plan=None))
    findings = (*answer.findings, *_mismatches(command.operation, answer))
    outputs = tuple(replace(output, path="", origin=None) for output in answer.outputs)
    status = "needs_review" if len(findings) > len(answer.findings) else answer.status
    return replace(answer, status=status, outputs=outputs, findings=findings)


def _mismatches(operation: OwnOperation, answer: Answer) -> list[Finding]:
    """Plans are validated against the output that an operation declares, so that must be the one it gives."""
    kind = operation.output if operation.output in ("table", "value", "figure") else "layer"
    geometry = GEOMETRIES.get(operation.output)
    fitting = (o.kind == kind and (geometry in (None, o.geometry) or not o.rows) for o in answer.outputs)
    if answer.status == "failed" or any(fitting):
        return []
    return [Finding("output", "doubt", tr("The code does not give the kind of output that is chosen above."))]


HANDLERS = {
    ListOperations: lambda command, host: store.stored_operations(),
    ReadOperation: lambda command, host: store.read_operation(Path(command.path)),
    DraftOperation: lambda command, host: from_answer(command.answer),
    SaveOperation: save,
    DeleteOperation: delete,
    ExportOperation: export,
    TryOperation: try_out,
}
