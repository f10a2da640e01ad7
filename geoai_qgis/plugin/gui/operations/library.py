"""The state of the editor: the stored operations, the one that is open, and the engine's work on them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Optional

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from geoai_qgis.plugin.chat.task import FetchRows, Task
from geoai_qgis.plugin.client import shared_client
from geoai_qgis.plugin.layers import Snapshot
from geoai_qgis.plugin.preferences import current_settings
from geoai_qgis.protocol.answers import Answer
from geoai_qgis.protocol.commands import operations as commands
from geoai_qgis.protocol.commands.base import Command
from geoai_qgis.protocol.commands.operations import OwnOperation, OwnOperations, OwnParameter
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

STARTER = OwnOperation(
    "",
    parameters=(OwnParameter("layer", "layer"), OwnParameter("distance", "distance", "100 m")),
    output="polygons",
    code="""from geoai_qgis import operations as ops


def execute(layer, distance):
    # A layer arrives as a GeoDataFrame in its own CRS, and a distance as text.
    flat = layer.to_crs(layer.estimate_utm_crs())
    flat.geometry = flat.buffer(ops.metres(distance), cap_style="square")
    return flat.to_crs(layer.crs)
""",
)


class Library(QObject):
    listed = pyqtSignal()
    opened = pyqtSignal(object)  # with the OwnOperation to show
    said = pyqtSignal(str, str)  # `info`, `ok` or `error`, and the text
    tested = pyqtSignal(object)  # with an Answer
    asked = pyqtSignal(object)  # with a Question
    busy_changed = pyqtSignal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.stored: tuple[OwnOperation, ...] = ()
        self.saved: Optional[OwnOperation] = None  # the stored form of the one that is open
        self._task: Optional[Task] = None

    @property
    def busy(self) -> bool:
        return self._task is not None

    def load(self, answer: Optional[Answer]) -> None:
        def loaded(found: OwnOperations) -> None:
            self._list(found)
            if answer:
                hint = tr("Give it a name and a description that fit any layers, then test and save it.")
                self._call(commands.DraftOperation(answer), lambda draft: self._offer(draft, hint))
            else:
                self.open(self.stored[0] if self.stored else None)
            if found.problems:
                self.said.emit("error", "\n".join(found.problems))

        self._call(commands.ListOperations(), loaded)

    def open(self, operation: Optional[OwnOperation]) -> None:
        """None starts a new one."""
        self.saved = operation
        self.opened.emit(operation or STARTER)
        self.listed.emit()
        self.said.emit("info", "")

    def is_changed(self, edited: OwnOperation) -> bool:
        return replace(edited, enabled=True) != replace(self.saved or STARTER, enabled=True)

    def save(self, edited: OwnOperation) -> None:
        operation = replace(edited, enabled=self.saved.enabled if self.saved else True)

        def stored(found: OwnOperations) -> None:
            self.saved = operation
            self._list(found)
            self.said.emit("ok", tr("{name} is saved.", name=operation.name))

        self._call(commands.SaveOperation(operation, self.saved.name if self.saved else ""), stored)

    def switch(self, operation: OwnOperation, enabled: bool) -> None:
        switched = replace(operation, enabled=enabled)

        def stored(found: OwnOperations) -> None:
            self.saved = switched if self.saved == operation else self.saved
            self._list(found)

        self._call(commands.SaveOperation(switched, operation.name), stored)

    def delete(self, name: str) -> None:
        def deleted(found: OwnOperations) -> None:
            self._list(found)
            self.open(self.stored[0] if self.stored else None)

        self._call(commands.DeleteOperation(name), deleted)

    def read(self, path: str) -> None:
        hint = tr("Read the code, and save the operation if you trust it.")
        self._call(commands.ReadOperation(path), lambda operation: self._offer(operation, hint))

    def export(self, edited: OwnOperation, path: str) -> None:
        message = tr("Exported to {file}.", file=path)
        self._call(commands.ExportOperation(edited, path), lambda _: self.said.emit("ok", message))

    def test(self, edited: OwnOperation, layers: Sequence[Optional[QgsVectorLayer]], values: Mapping[str, str]) -> None:
        try:
            sources = [(layer.name(), layer, layer) for layer in layers if layer is not None]
            if len(sources) < len(layers):
                raise GeoAIError(tr("Choose a layer for each input. Add one to the project if none fits."))
            snapshot, settings = Snapshot.of_sources(sources, QgsProject.instance()), current_settings()
        except GeoAIError as error:
            self.said.emit("error", str(error))
            return
        self.said.emit("info", tr("Testing…"))
        command = commands.TryOperation(edited, snapshot.specs, snapshot.project, settings, dict(values))
        self._call(command, self.tested.emit, snapshot.fetch_rows)

    def stop(self) -> None:
        if self._task:
            self._task.stop()
            self._end(lambda _: self.said.emit("info", tr("Stopped.")), None)

    def _offer(self, operation: OwnOperation, hint: str) -> None:
        self.open(None)
        self.opened.emit(operation)
        self.said.emit("info", hint)

    def _list(self, found: OwnOperations) -> None:
        self.stored = found.operations
        self.listed.emit()

    def _call(self, command: Command[Any], then: Callable[[Any], None], rows: Optional[FetchRows] = None) -> None:
        try:
            client = shared_client()
        except GeoAIError as error:
            self._fail(error)
            return
        self._task = Task(lambda host: client.call(command, host), rows)
        self._task.succeeded.connect(lambda result: self._end(then, result))
        self._task.failed.connect(lambda error: self._end(self._fail, error))
        self._task.asked.connect(self.asked)
        self._task.start()
        self.busy_changed.emit(True)

    def _end(self, then: Callable[[Any], None], outcome: object) -> None:
        self._task = None
        self.busy_changed.emit(False)
        then(outcome)

    def _fail(self, error: GeoAIError) -> None:
        self.listed.emit()  # a tick that could not be stored goes back
        self.said.emit("error", str(error))
