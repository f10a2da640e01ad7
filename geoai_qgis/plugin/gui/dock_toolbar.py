"""The dock's toolbar: chats, the log and the options."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.gui import QgisInterface
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QApplication, QMenu, QToolBar, QToolButton, QWidget

from geoai_qgis.plugin.chat.conversation import DockConversation
from geoai_qgis.plugin.chat.task import Task
from geoai_qgis.plugin.gui.log_dialog import LogDialog
from geoai_qgis.plugin.gui.messages import confirm
from geoai_qgis.plugin.gui.parts import add_entry, caption, icon, tool
from geoai_qgis.plugin.preferences import current_settings
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.local_models import size_text
from geoai_qgis.protocol.text import tr


class DockToolbar(QToolBar):
    def __init__(self, conversation: DockConversation, iface: QgisInterface, profiles: QWidget) -> None:
        super().__init__()
        self._conversation = conversation
        self._iface = iface
        self.setIconSize(iface.iconSize(True))
        self._add_button(tool("mActionFileNew", tr("New Chat"), self._new_chat))
        self.chats_menu = self._add_menu("mIconHistory", tr("Earlier Chats"), self._fill_chats)
        self._add_button(tool("mMessageLogRead", tr("What Was Sent"), lambda: LogDialog(conversation, self).show()))
        self.addSeparator()
        self.addWidget(profiles)
        self.options_menu = self._add_menu("mActionOptions", tr("Options"), self._fill_options)

    def _add_button(self, button: QToolButton) -> None:
        self.iconSizeChanged.connect(button.setIconSize)
        button.setIconSize(self.iconSize())
        self.addWidget(button)

    def _add_menu(self, icon_name: str, name: str, fill: Callable[[], None]) -> QMenu:
        button = tool(icon_name, name, lambda: None)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(button)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(fill)
        button.setMenu(menu)
        self._add_button(button)
        return menu

    def _new_chat(self) -> None:
        self._conversation.stop()
        self._conversation.chats.start_new()

    def _fill_chats(self) -> None:
        chats, menu, idle = self._conversation.chats, self.chats_menu, not self._conversation.busy
        for chat in reversed(chats.earlier):
            if chat.turns:
                add_entry(menu, QIcon(), caption(chat.turns[0].answer.request), partial(chats.reopen, chat), idle)
        if not chats.earlier:
            menu.addAction(tr("No earlier chats in this project")).setEnabled(False)
        menu.addSeparator()
        has_chats = bool(chats.earlier or chats.current.turns or chats.problem)
        add_entry(menu, icon("mActionDeleteSelected"), tr("Delete All Chats…"), self._delete_chats, idle and has_chats)
        saved = bool(chats.project.fileName())
        add_entry(menu, QIcon(), tr("Delete Unused Result Files…"), self._delete_unused, idle and saved)

    def _delete_chats(self) -> None:
        if confirm(self, tr("Delete this project's chats? Result layers stay.")):
            self._conversation.chats.delete_all()

    def _delete_unused(self) -> None:
        chats = self._conversation.chats
        try:
            unused = chats.unused_files()
            if not unused:
                self._conversation.confirmed.emit(tr("Every result file is in use."))
                return
            question = tr(
                "No chat, no layer and no project in this project's folder uses {count} of the files in {folder} "
                "({size}). A project that is kept elsewhere may. Delete them for good?",
                count=len(unused),
                folder=unused[0].parent,
                size=size_text(max(1, sum(path.stat().st_size for path in unused) / 1e6)),
            )
            if confirm(self, question, "\n".join(path.name for path in unused)):
                for path in unused:
                    path.unlink()
        except OSError as error:
            message = tr("The files could not be cleaned up: {reason}", reason=error)
            self._conversation.warned.emit(message)

    def _fill_options(self) -> None:
        from geoai_qgis.plugin.gui.operations import open_operations
        from geoai_qgis.plugin.gui.options import show_options

        menu = self.options_menu
        try:
            settings = current_settings()
        except GeoAIError as error:
            self._conversation.warned.emit(str(error))
        else:
            for name, text in (
                ("review_prompt", tr("Review Before Sending")),
                ("review_program", tr("Review Before Running")),
            ):
                switch = add_entry(
                    menu, QIcon(), text, partial(self._conversation.switch_review, name, not getattr(settings, name))
                )
                switch.setCheckable(True)
                switch.setChecked(getattr(settings, name))
            menu.addSeparator()
        add_entry(menu, icon("mActionOptions"), tr("Models and Privacy…"), lambda: show_options(self._iface))
        add_entry(
            menu, icon("processingAlgorithm"), tr("Operations…"), lambda: open_operations(self._iface.mainWindow())
        )
        menu.addSeparator()
        add_entry(menu, icon("mActionEditCopy"), tr("Copy Diagnostics"), self._copy_diagnostics)

    def _copy_diagnostics(self) -> None:
        from geoai_qgis.plugin.diagnostics import report

        task = Task(lambda _host: report())
        task.succeeded.connect(self._diagnosed)
        task.failed.connect(lambda error: self._conversation.warned.emit(str(error)))
        task.start()
        self._conversation.confirmed.emit(tr("Gathering diagnostics…"))

    def _diagnosed(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._conversation.confirmed.emit(tr("Diagnostics are on the clipboard. They hold no keys."))
