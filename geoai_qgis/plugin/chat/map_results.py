"""Answers on the map: putting them there, swapping one version for another, and undoing what they did."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qgis.core import QgsProject
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, pyqtSignal

from geoai_qgis.plugin.chat.turns import Chat, Turn
from geoai_qgis.plugin.layers import (
    add_output,
    add_results,
    apply_actions,
    remove_results,
    result_layer,
    select_in_source,
)
from geoai_qgis.protocol.answers import MapAction, Output, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr


class MapResults(QObject):
    changed = pyqtSignal()  # what can be undone
    warned = pyqtSignal(str)

    def __init__(self, project: QgsProject, canvas: QgsMapCanvas) -> None:
        super().__init__()
        self.canvas = canvas
        self._project = project
        self._undo: dict[str, Callable[[], None]] = {}

    def show(self, chat: Chat, turn: Turn) -> Chat:
        """Put this answer on the map in place of its other versions. If that fails, they stay."""
        rivals = chat.rivals(turn)
        spared = [layer.name() for rival in rivals for layer in remove_results(rival.answer, self._project)]
        try:
            layers = add_results(turn.answer, self._project)
        except GeoAIError as error:
            self.warned.emit(str(error))
            for rival in rivals:
                self._attempt(add_results, rival.answer, self._project)
            return chat
        for name in spared:
            self.warned.emit(tr("{layer} has unsaved edits, so it stays on the map.", layer=name))
        for rival in rivals:
            self.undo(rival)
            chat = chat.updated(replace(rival, replaced=True))
        if turn.answer.actions and not self.can_undo(turn) and (turn.replaced or not turn.from_project):
            undo = self._attempt(apply_actions, turn.answer, layers, self._project, self.canvas)
            if undo:
                self._undo[turn.id] = undo
        return chat.updated(replace(turn, replaced=False))

    def can_undo(self, turn: Turn) -> bool:
        return turn.id in self._undo

    def undo(self, turn: Turn) -> None:
        if self.can_undo(turn):
            self._undo.pop(turn.id)()
            self.changed.emit()

    def forget_undo(self) -> None:
        self._undo.clear()

    def title(self, output: Output) -> str:
        """What the Layers panel calls it."""
        layer = result_layer(output, self._project)
        words = output.name.replace("_", " ")
        return layer.name() if layer is not None else words[:1].upper() + words[1:]

    def zoom_to(self, turn: Turn, output: Output) -> None:
        layer = add_output(output, turn.answer, self._project)
        zoom = replace(turn.answer, actions=(MapAction("zoom", output=output.name),))
        apply_actions(zoom, [layer], self._project, self.canvas)

    def select(self, turn: Turn, output: Output) -> None:
        select_in_source(output, turn.answer.program or Program(""), self._project)

    def add_table(self, turn: Turn, output: Output) -> None:
        add_output(output, turn.answer, self._project)

    def _attempt(self, action: Callable[..., Any], *arguments: object) -> Any:
        try:
            return action(*arguments)
        except GeoAIError as error:
            self.warned.emit(str(error))
            return None
