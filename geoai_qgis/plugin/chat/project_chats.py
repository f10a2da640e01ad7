"""The chats of the open project: loaded with it, saved with it, and gone when it closes."""

from __future__ import annotations

from pathlib import Path
from typing import Optional

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal

from geoai_qgis.plugin.chat import PROJECT_ENTRY
from geoai_qgis.plugin.chat.files import ResultFiles
from geoai_qgis.plugin.chat.storage import Unreadable, read_chats, write_chats
from geoai_qgis.plugin.chat.turns import Chat, Turn


class ProjectChats(QObject):
    changed = pyqtSignal()
    interrupted = pyqtSignal()  # the project is going away, so work on its layers has to stop

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self.project = project
        self.files = ResultFiles(project)
        self.current = Chat()
        self.earlier: tuple[Chat, ...] = ()
        self.problem = ""  # why the stored chats could not be read
        self.busy = False
        self._held = False
        self._reviewed: set[str] = set()  # code from the project file that the user has approved
        self._connections = [
            (project.cleared, self._closed),
            (project.layersAdded, self._release),
            (project.readProject, self._load),
            (project.writeProject, self._save),
        ]
        for signal, slot in self._connections:
            signal.connect(slot)
        self._load()

    def close(self) -> None:
        """Leave the chats in the project, where the plugin finds them when it is loaded again."""
        for signal, slot in self._connections:
            signal.disconnect(slot)
        self._write()
        self.files.sweep(self._paths())
        self.files.close()

    def set_current(self, chat: Chat) -> None:
        self.current = chat
        self.project.setDirty(True)
        self.changed.emit()

    def start_new(self) -> None:
        if self.current.turns:
            self.earlier = (*self.earlier, self.current)
            self.set_current(Chat())

    def reopen(self, chat: Chat) -> None:
        self.earlier = tuple(other for other in (*self.earlier, self.current) if other is not chat and other.turns)
        self.set_current(chat)

    def delete_all(self) -> None:
        """Result layers stay in the project."""
        self.earlier, self.problem = (), ""
        self.project.removeEntry(*PROJECT_ENTRY)
        self.set_current(Chat())
        self.files.sweep(())

    def unused_files(self) -> list[Path]:
        return self.files.unused(self._paths())

    def is_reviewed(self, turn: Turn) -> bool:
        program = turn.answer.program
        return not turn.from_project or program is None or program.code in self._reviewed

    def mark_reviewed(self, turn: Turn) -> None:
        if turn.answer.program:
            self._reviewed.add(turn.answer.program.code)

    def _release(self) -> None:
        self._held = False

    def _load(self, *_document: object) -> None:
        self._release()
        try:
            chats, self.problem = read_chats(self.project), ""
        except Unreadable as error:
            chats, self.problem = (), str(error)
        self.earlier, self.current = chats[:-1], chats[-1] if chats else Chat()
        if chats:
            self.files.results()  # so that Save As knows this folder for one of its own
        self.files.sweep(self._paths())
        self.changed.emit()

    def _closed(self) -> None:
        # Someone who closes the project in the middle of a request has not finished with the chat.
        # It stays until another project is opened. QGIS clears a project twice on the way to a new one.
        self._held = self._held or self.busy
        self.current = self.current if self._held else Chat()
        self.earlier, self.problem = (), ""
        self.interrupted.emit()
        self.files.sweep(self._paths())
        self.changed.emit()

    def _save(self, *_document: object) -> None:
        """QGIS calls this before it writes the layers, so their new sources are what gets saved."""
        if moved := self.files.gather(self._paths()):
            chats = [chat.with_paths(lambda path: moved.get(path, path)) for chat in (*self.earlier, self.current)]
            self.earlier, self.current = tuple(chats[:-1]), chats[-1]
            self.files.sweep(self._paths())
            self.changed.emit()
        self._write()

    def _write(self) -> None:
        if not self.problem:
            write_chats(self.project, (*self.earlier, self.current))

    def _paths(self) -> set[str]:
        return {path for chat in (*self.earlier, self.current) for turn in chat.turns for path in turn.paths()}


_shared: Optional[ProjectChats] = None


def project_chats() -> ProjectChats:
    """The one keeper of the project's chats and result files, for the dock and the console alike."""
    global _shared
    if _shared is None:
        _shared = ProjectChats(QgsProject.instance())
    return _shared


def close_project_chats() -> None:
    global _shared
    chats, _shared = _shared, None
    if chats is not None:
        chats.close()
