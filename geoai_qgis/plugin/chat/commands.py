"""What the dock asks of the engine, gathered on the main thread so that a task can send it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from geoai_qgis.plugin.chat.project_chats import ProjectChats
from geoai_qgis.plugin.chat.task import FetchRows
from geoai_qgis.plugin.chat.turns import Turn
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.keys import key_for
from geoai_qgis.plugin.layers import ActiveLayers, Snapshot, source_layer_id
from geoai_qgis.plugin.preferences import current_settings
from geoai_qgis.protocol.answers import Answer, Program
from geoai_qgis.protocol.commands.chat import AddExample, Ask, Run
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import LayerSpec
from geoai_qgis.protocol.text import tr


@dataclass(frozen=True)
class Work:
    call: Callable[[Host], Any]
    fetch_rows: FetchRows


def asking(request: str, history: Sequence[Turn], layers: ActiveLayers, chats: ProjectChats, again: bool) -> Work:
    if not layers.layers():
        raise GeoAIError(tr("No layer is in use. Add a vector layer to the project, or tick one under Layers."))
    settings, client = current_settings(), shared_client()
    if not all(map(chats.is_reviewed, history)):
        # A follow-up repeats the earlier steps, so code from the project file could come back in the answer.
        settings = replace(settings, review_program=True)
    key = key_for(settings.profile)
    snapshot = Snapshot(layers.layers(), chats.project)
    answers = tuple(replace(turn.answer, exchanges=()) for turn in history if _informs(turn.answer))
    command = Ask(request, snapshot.specs, chats.files.placed(snapshot.project), settings, answers, key, again)
    return Work(lambda host: client.call(command, host), snapshot.fetch_rows)


def rerunning(turn: Turn, chats: ProjectChats) -> Work:
    answer, client = turn.runnable, shared_client()
    program = answer.program or Program("")
    snapshot, specs = _inputs(program, chats)
    settings = replace(current_settings(), review_program=True)
    command = Run(program, specs, chats.files.placed(snapshot.project), settings, request=answer.request)
    return Work(lambda host: replace(client.call(command, host), relation=answer.relation), snapshot.fetch_rows)


def keeping_example(turn: Turn, chats: ProjectChats) -> Work:
    answer, client = replace(turn.runnable, exchanges=()), shared_client()
    snapshot, specs = _inputs(answer.program or Program(""), chats)
    history = tuple(replace(earlier.runnable, exchanges=()) for earlier in chats.current.leading_to(turn.parent))
    return Work(lambda host: client.call(AddExample(answer, specs, history), host), snapshot.fetch_rows)


def _informs(answer: Answer) -> bool:
    """A request that failed before there was any code says nothing about the next one."""
    return answer.status != "failed" or answer.program is not None


def _inputs(program: Program, chats: ProjectChats) -> tuple[Snapshot, tuple[LayerSpec, ...]]:
    """The program's own layers, whether or not they are ticked now."""
    layers = {given.layer_id: chats.project.mapLayer(source_layer_id(given.layer_id)) for given in program.inputs}
    usable = {layer.id(): layer for layer in layers.values() if layer is not None and layer.isValid()}
    snapshot = Snapshot(usable.values(), chats.project)
    specs = {spec.id: spec for spec in snapshot.specs}
    for given in program.inputs:
        if given.layer_id not in specs:
            raise GeoAIError(tr("This answer needs {layer}, which is not in the project now.", layer=given.title))
    return snapshot, tuple(specs[given.layer_id] for given in program.inputs)
